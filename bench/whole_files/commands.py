"""The commands that take a row's file to its final device object."""

from pathlib import Path

from gepsink._kernels.clang import SHIM
from tools import packages
from tools.toolchain import llvm_tool
from whole_files.rows import HERE, OURS, Row, ggml
from whole_files.settings import Settings

# In the folder in which the commands run.
OBJECT = "final.o"
RELOCATABLE = "relocatable.o"

CUDA_CAP = ["-Xcuda-ptxas", "-maxrregcount=40"]
# HIP has no option of its own for this. The cap doubles where there are accumulators.
HIP_CAP = ["-Xclang", "-default-function-attr", "-Xclang", "amdgpu-num-vgpr=48"]
HIP_HEADERS = HERE / "include"
CUDA_HEADERS = SHIM / "cuda"


def commands(row: Row, config: Path | None) -> list[list[str]]:
    """Stock's have no config file, and differ in nothing else."""
    settings = row.settings
    clang = [str(llvm_tool("clang")), *[f"--config={config}"] * bool(config)]
    clang += [f"--offload-arch={settings.processor}", "--offload-device-only"]
    clang += [f"-O{settings.level}", *["-g"] * settings.debug]
    clang += ["-fgpu-rdc"] * settings.rdc
    # Without -cuid, the names of static kernels would depend on the command.
    options = ["-c", "-std=c++17", "-DNDEBUG", "-cuid=gepsink", "-Rpass=gepsink"]
    options += file_options(row)
    steps = cuda_commands if settings.is_cuda else hip_commands
    return steps(settings, clang, [*options, str(row.source)])


def file_options(row: Row) -> list[str]:
    """What ggml's own build would pass."""
    if row.file in OURS:
        return []
    options = [f"-I{ggml() / folder}" for folder in ("include", "src")]
    if not row.settings.is_cuda:
        return [*options, "-DGGML_USE_HIP"]
    # nvcc's -use_fast_math, and a macro that only nvcc defines.
    architecture = row.settings.processor.removeprefix("sm_")
    options += ["-ffast-math", "-fno-finite-math-only"]
    return [*options, f"-D__CUDA_ARCH_LIST__={architecture}0"]


def cuda_commands(
    settings: Settings, clang: list[str], options: list[str]
) -> list[list[str]]:
    cuda = packages.whole_cuda()
    first = [*clang, f"--cuda-path={cuda}", "-Wno-unknown-cuda-version"]
    first += ["-idirafter", str(CUDA_HEADERS), "-Xcuda-ptxas", "-v"]
    first += [*CUDA_CAP * settings.cap, "-x", "cuda", *options]
    if not settings.rdc:
        return [[*first, "-o", OBJECT]]
    link = [str(cuda / "bin/nvlink"), "-v", f"-arch={settings.processor}"]
    return [[*first, "-o", RELOCATABLE], [*link, RELOCATABLE, "-o", OBJECT]]


def hip_commands(
    settings: Settings, clang: list[str], options: list[str]
) -> list[list[str]]:
    rocm = packages.rocm()
    clang = [*clang, f"--rocm-path={rocm}", "--hip-version=6.2.0"]
    # HIP 6.2's headers need a macro that clang 22 no longer defines.
    lanes = 64 if settings.processor.startswith("gfx9") else 32
    first = [*clang, "-D__HIP_PLATFORM_AMD__", f"-D__AMDGCN_WAVEFRONT_SIZE={lanes}"]
    first += [f"-isystem{rocm / 'include'}", f"-isystem{HIP_HEADERS}"]
    first += [*HIP_CAP * settings.cap, "-x", "hip", *options]
    final = ["--no-gpu-bundle-output", "-o", OBJECT]
    if not settings.rdc:
        return [[*first, *final]]
    remarks = ["-Xoffload-linker", "--plugin-opt=-pass-remarks=gepsink"]
    return [
        [*first, "--gpu-bundle-output", "-o", RELOCATABLE],
        [*clang, "--hip-link", *remarks, RELOCATABLE, *final],
    ]
