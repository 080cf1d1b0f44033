"""The finite-difference time-domain solver gprMax, in CUDA."""

import re
import runpy
from collections.abc import Iterator

from corpus.builder import Unit
from corpus.science.frontend import cuda
from tools import packages

# A model of 300 x 200 x 150 cells, with 12 materials of up to two Debye poles.
SIZES = {
    f"N{axis}_{array}": cells + (array != "SNAPS")
    for axis, cells in zip("XYZ", (300, 200, 150), strict=True)
    for array in ("FIELDS", "ID", "T", "SNAPS")
} | {
    "NY_MATCOEFFS": 5,
    "NY_MATDISPCOEFFS": 6,
    "N_updatecoeffsE": 60,
    "N_updatecoeffsH": 60,
    "NY_RXCOORDS": 3,
    "NY_RXS": 3000,
    "NZ_RXS": 8,
    "NY_SRCINFO": 4,
    "NY_SRCWAVES": 3001,
}
# Module: its kernels. The PML updates come for six faces, of which one is enough.
KERNELS = {
    "fields_updates": "update_electric update_magnetic "
    "update_electric_dispersive_A update_electric_dispersive_B",
    "pml_updates_electric_HORIPML": "order1_xminus",
    "pml_updates_magnetic_HORIPML": "order2_yplus",
    "pml_updates_electric_MRIPML": "order2_zplus",
    "planewave_updates": "update_1d_magnetic update_1d_electric_pml",
    "snapshots": "store_snapshot",
    "source_updates": "update_hertzian_dipole",
    "store_outputs": "store_outputs",
    "subgrid_hsg": "update_is update_electric_os",
    "subgrid_precursors": "gather_taps bilinear_interp",
    "eigenmode": "update_eigenmode_magnetic accumulate_eigenmode_dft",
    "tfsf_injection": "inject_std_ylow_H",
    "virtual_waveguide": "couple_electric",
}


def units() -> Iterator[Unit]:
    folder = packages.wheel("gprmax", "4.0.1") / "gprMax/cuda_opencl"
    values = SIZES | {
        "REAL": "float",
        "COMPLEX": "float",
        "CUDA_IDX": "size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;",
        "TFSF_IDX": "int t = blockIdx.x * blockDim.x + threadIdx.x;",
        "METAL_DFT_PARAMETERS": "",
    }
    # Render the two Jinja templates, with DRUDELORENTZ false.
    source = "".join(
        (folder / f"knl_common_{name}.tmpl").read_text() for name in ("base", "cuda")
    )
    source = re.sub(r"(?s){% if .*?{% (else|endif) %}|{%.*?%}", "", source)
    source = re.sub(r"{{(\w+)}}", lambda name: str(values[name[1]]), source)
    for module, names in KERNELS.items():
        kernels = runpy.run_path(str(folder / f"knl_{module}.py"))
        for name in names.split():
            head, body = kernels[name]["args_cuda"], kernels[name]["func"]
            source += head.substitute(values, FUNC=f"{module}_{name}")
            source += f"{{{body.substitute(values)}}}\n"
    yield Unit("fdtd", cuda(source))
