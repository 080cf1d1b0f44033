"""Compile the kernels in one file, with the vendors' own headers and libraries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpus.amrex.kernels import KERNELS, THREADS
from corpus.builder import Unit
from corpus.clang_frontend import ClangProgram
from gepsink._kernels.clang import OPTIMIZE
from tools import packages
from tools.pinned import CLANG
from tools.toolchain import AMDGPU

HERE = Path(__file__).resolve().parent
HEADERS = "MultiFab MultiFabUtil_C LO_BCTYPES MLABecLap_K MLMG_K MLNodeLinOp_K"
HEADERS += " MLNodeLap_K MLPoisson_K"
# In place of the package's configuration, which is for the CPU.
MACROS = f"AMREX_CONFIG_3D_H_ AMREX_USE_GPU AMREX_GPU_MAX_THREADS={THREADS} BL_NO_FORT"
# rocPRIM's host code reads a member that HIP 6.2 has renamed.
HIP_PRELUDE = "#include <hip/hip_runtime.h>\n#define gcnArch major"
# A fused loop also has a kernel for a single box, which is not taken.
SELECT = r"^_ZN5amrex13launch_globalILi\d+EZNS_(6detail|(?!.*ParallelFor_doit)).*\drun_"


def amrex() -> Path:
    def download(scratch: Path) -> Path:
        packages.from_conda_forge(scratch / "root", "amrex=26.10")
        return scratch / "root"

    return packages.unpacked("amrex", "26.10", download)


def hip_options() -> list[str]:
    rocm, rocprim = packages.rocm(), packages.debian_package("librocprim-dev", "5.3.3")
    options = [*OPTIMIZE, "-x", "hip", f"--offload-arch={AMDGPU}", "-cuid=gepsink"]
    options += [
        "--offload-device-only",
        "--no-gpu-bundle-output",
        "-munsafe-fp-atomics",
    ]
    options += [f"--rocm-path={rocm}", "--hip-version=6.2.0"]
    options += [f"-isystem{rocm}/include", f"-isystem{rocprim}/usr/include"]
    macros = "NDEBUG AMREX_USE_HIP AMREX_AMDGCN_WAVEFRONT_SIZE=64 __HIP_PLATFORM_AMD__"
    # HIP 6.2's headers need a macro that clang 22 no longer defines.
    macros += " __AMDGCN_WAVEFRONT_SIZE=64"
    return [*options, *(f"-D{macro}" for macro in macros.split())]


@dataclass(frozen=True)
class Multigrid(ClangProgram):
    def job(self, target: str, front_end: Sequence[str]) -> tuple[list[str], str]:
        if target == AMDGPU:
            options = hip_options()
        else:
            options = [*CLANG.cuda_options(target), "-DAMREX_USE_CUDA"]
        options += ["-std=c++20", f"-I{amrex()}/include", f"-I{HERE}/include"]
        options += [f"-D{macro}" for macro in MACROS.split()]
        lines = [HIP_PRELUDE] * (target == AMDGPU)
        lines += [f"#include <AMReX_{name}.H>" for name in HEADERS.split()]
        lines += ["using namespace amrex;", *(kernel.source() for kernel in KERNELS)]
        return [*options, *front_end], "\n".join(lines)


def name_of(symbol: str) -> str:
    """The symbol has the name of the function that launches it, after its length."""
    return next(
        it.name for it in KERNELS if f"{len(it.name) + 4}run_{it.name}" in symbol
    )


def units() -> Iterator[Unit]:
    kernels = {kernel.name: kernel for kernel in KERNELS}
    yield Unit(
        "multigrid",
        Multigrid(),
        SELECT,
        name_of=name_of,
        launch=lambda name, target: kernels[name].launch(target),
    )
