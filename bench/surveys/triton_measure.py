"""Figures of a kernel that Triton compiled, read without the wheel's help."""

import contextlib
import importlib
import io
import tempfile
from dataclasses import dataclass, replace
from typing import Any

from scoring.comparison import Comparison
from scoring.measure import Figures, amdgpu_figures, figures_of_cubin
from tools.toolchain import run

SIMDS = 4


@dataclass(frozen=True)
class Measured:
    figures: Figures
    # In whole blocks that fit the registers and the shared memory of a compute unit.
    resident_waves: int


def nvidia_figures(kernel: Any) -> Figures:
    triton = importlib.import_module("triton")
    backend = triton.compiler.make_backend(kernel.metadata.target)
    with triton.knobs.nvidia.scope(), contextlib.redirect_stdout(io.StringIO()) as log:
        triton.knobs.nvidia.dump_ptxas_log = True
        backend.make_cubin(kernel.asm["ptx"], {}, kernel.metadata, 90)
    with tempfile.NamedTemporaryFile() as file:
        file.write(kernel.kernel)
        file.flush()
        nvdisasm = triton.knobs.nvidia.nvdisasm.path
        sass = run([nvdisasm, "--print-code", "--no-dataflow", file.name]).stdout
    return figures_of_cubin(log.getvalue(), sass, 0)


def measure_kernel(kernel: Any) -> Measured:
    """For gfx942 and sm_90."""
    warps, shared = kernel.metadata.num_warps, kernel.metadata.shared
    if "amdgcn" in kernel.asm:
        figures = amdgpu_figures(kernel.asm["amdgcn"], 0)
        blocks = 64 * 1024 // max(shared, 1)
    else:
        figures = nvidia_figures(kernel)
        blocks = min(32, 228 * 1024 // (shared + 1024))
    return Measured(figures, min(blocks, figures.occupancy * SIMDS // warps) * warps)


def is_worse(stock: Measured, candidate: Measured) -> bool:
    """Only real occupancy is a gain, and to lose even nominal occupancy is WORSE."""
    before, after = (
        replace(each.figures, occupancy=each.resident_waves)
        for each in (stock, candidate)
    )
    return (
        Comparison("", "", before, after, 0, False, None).worse
        or candidate.figures.occupancy < stock.figures.occupancy
    )
