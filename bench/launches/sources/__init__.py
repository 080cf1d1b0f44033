"""The launches of each source's kernels, as that library's host code makes them.

Each module's `launches(target)` maps KERNEL of SOURCE.KERNEL.ll to its launch.
"""

# Of an MI300X and an H100 SXM. Some libraries size their grids by them.
COMPUTE_UNITS = {"gfx942": 304, "sm_90": 132}
