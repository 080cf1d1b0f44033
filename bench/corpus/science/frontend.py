"""Prepare the compilation of a science kernel for either target."""

from pathlib import Path

from corpus.clang_frontend import Cuda, OpenCl

HIP_EXTRAS = Path(__file__).resolve().with_name("hip_extras.h")


def cuda(source: str, *options: str) -> Cuda:
    return Cuda(source, options, hip_options=["-include", str(HIP_EXTRAS)])


def opencl(source: str, macros: str, *options: str) -> OpenCl:
    """Spaces separate the macros."""
    definitions = [f"-D{macro}" for macro in macros.split()]
    return OpenCl(source, ["-cl-std=CL1.2", *definitions, *options])
