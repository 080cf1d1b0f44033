"""Figures of a kernel that Triton compiled, from the binary that it will launch."""

import contextlib
import importlib
import io
import tempfile
from pathlib import Path
from typing import Any

from gepsink._kernels.figures import Figures, Launch, read_figures
from gepsink._kernels.machine_code import MachineCode, disassemble


def nvidia_code(kernel: Any) -> MachineCode:
    triton = importlib.import_module("triton")
    ptx, target = kernel.asm["ptx"], kernel.metadata.target
    with triton.knobs.nvidia.scope(), contextlib.redirect_stdout(io.StringIO()) as log:
        triton.knobs.nvidia.dump_ptxas_log = True
        backend = triton.compiler.make_backend(target)
        backend.make_cubin(ptx, {}, kernel.metadata, target.arch)
    with tempfile.NamedTemporaryFile() as file:
        file.write(kernel.kernel)
        file.flush()
        sass = disassemble(Path(triton.knobs.nvidia.nvdisasm.path), Path(file.name))
    return MachineCode(ptx, log.getvalue(), sass)


def measure_kernel(kernel: Any) -> Figures:
    metadata, target = kernel.metadata, kernel.metadata.target
    launch = Launch(metadata.num_warps * target.warp_size, metadata.shared)
    if "amdgcn" in kernel.asm:
        return read_figures(target.arch, MachineCode(kernel.asm["amdgcn"]), launch)
    return read_figures(f"sm_{target.arch}", nvidia_code(kernel), launch)
