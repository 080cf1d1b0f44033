"""Prepare the compilation of a science kernel for either target."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from corpus.clang_frontend import compile_cuda, compile_opencl
from tools.toolchain import AMDGPU

HIP_EXTRAS = Path(__file__).resolve().with_name("hip_extras.h")


def cuda(source: str, *options: str) -> Callable[[str], str]:
    """Prepare a compilation of CUDA source, which for AMDGPU counts as HIP."""

    def compile_for(target: str) -> str:
        extras = ["-include", str(HIP_EXTRAS)] if target == AMDGPU else []
        return compile_cuda(source, [*extras, *options], target)

    return compile_for


def opencl(source: str, macros: str, *options: str) -> Callable[[str], str]:
    """Prepare a compilation of OpenCL source; spaces separate the macros."""
    definitions = [f"-D{macro}" for macro in macros.split()]
    return partial(compile_opencl, source, ["-cl-std=CL1.2", *definitions, *options])
