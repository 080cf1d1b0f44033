"""Builds mock_driver.cpp as a vendor's library, beside its tool that reads clocks."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tools import packages
from tools.toolchain import run

# Triton's wheel has both vendors' headers.
VENDORS = {
    "sm_90": ("nvidia", "libcuda.so.1", "nvidia-smi", []),
    "gfx942": ("amd", "libamdhip64.so", "amd-smi", ["-DHIP", "-D__HIP_PLATFORM_AMD__"]),
}


@cache
def built(target):
    vendor, library, monitor, macros = VENDORS[target]
    folder = TemporaryDirectory()
    headers = packages.wheel("triton", "3.6.0") / f"triton/backends/{vendor}/include"
    source = Path(__file__).with_name("mock_driver.cpp")
    options = ["-std=c++17", "-shared", "-fPIC", "-w", f"-I{headers}", *macros]
    run(["c++", *options, source, "-o", Path(folder.name, library)])
    if vendor == "amd":  # so that a real driver of NVIDIA's is not found
        Path(folder.name, "libcuda.so.1").touch()
    Path(folder.name, monitor).write_text('#!/bin/sh\necho "$@"\nexec sleep 600\n')
    Path(folder.name, monitor).chmod(0o755)
    return folder


def variables(target="sm_90"):
    folder = built(target).name
    return {"LD_LIBRARY_PATH": folder, "PATH": f"{folder}:{os.environ['PATH']}"}
