"""The options with which clang turns OpenCL, CUDA and HIP into optimized code."""

import re
from dataclasses import dataclass
from pathlib import Path

from gepsink._kernels.ir import AMDGPU, NVPTX
from gepsink._toolchain.process import run
from gepsink._toolchain.tools import Tools

SHIM = Path(__file__).resolve().parent / "shim"
OPTIMIZE = ["-O3", "-w"]
EMIT_IR = ["-S", "-emit-llvm", "-o", "-"]
OPENCL_TARGET_OPTIONS = {
    AMDGPU: ["--target=amdgcn-amd-amdhsa", f"-mcpu={AMDGPU}", "-nogpulib"],
    NVPTX: ["--target=nvptx64--nvidiacl", f"-march={NVPTX}"]
    + ["-Xclang", "-target-feature", "-Xclang", "+ptx80"],
}
# With these, the same source is CUDA and HIP.
PORTABLE = [f"-I{SHIM / 'portable'}", "-include", "hip/hip_runtime.h"]
LIBCLC = {AMDGPU: "amdgcn-amd-amdhsa.bc", NVPTX: "nvptx64--nvidiacl.bc"}


@dataclass(frozen=True)
class Clang:
    tools: Tools
    # Where the libraries that it compiles are kept.
    folder: Path

    def libclc(self, target: str) -> Path:
        return self.tools.llvm.libclc(LIBCLC[target])

    def subgroup_library(self, target: str) -> Path:
        """Compile, once, the sub-group functions that libclc lacks."""
        source = SHIM / "subgroups.cl"
        library = self.folder / f"subgroups.{target}.bc"
        if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
            self.folder.mkdir(parents=True, exist_ok=True)
            options = ["-O2", "-w", "-c", "-emit-llvm", "-cl-std=CL3.0"]
            options += OPENCL_TARGET_OPTIONS[target]
            run([self.tools.llvm_tool("clang"), *options, source, "-o", library])
        return library

    def opencl_options(self, target: str) -> list[str]:
        """These turn OpenCL C into unoptimized IR, with its built-ins linked."""
        libraries = [self.subgroup_library(target), self.libclc(target)]
        if target == NVPTX:
            libraries.append(self.tools.libdevice())
        options = [*OPTIMIZE, *EMIT_IR, *OPENCL_TARGET_OPTIONS[target], "-x", "cl"]
        options += ["-fgnu89-inline", "-Wno-error=incompatible-pointer-types"]
        options += ["-Xclang", "-disable-llvm-passes"]
        for library in libraries:
            options += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]
        return options

    def cuda_options(self, target: str) -> list[str]:
        """These compile CUDA device code; for AMDGPU, as HIP on top of shim/hip."""
        if target == NVPTX:
            language = ["-x", "cuda", f"--cuda-path={self.tools.cuda()}"]
            # A toolkit's own headers go before the shim's.
            language += ["-idirafter", str(SHIM / "cuda"), "-include", "assert.h"]
        else:
            language = ["-x", "hip", "-nogpuinc", "-nogpulib", "-fdeclspec"]
            language += [f"-I{SHIM / 'hip'}", "-include", "cuda_runtime.h"]
        common = ["--cuda-device-only", f"--offload-arch={target}", "-cuid=gepsink"]
        common += ["-std=c++17", "-DNDEBUG"]
        return [*OPTIMIZE, *common, *language]


def allow_inlining(ir: str) -> str:
    """Prepare the OpenCL front end's IR for the optimizer.

    On NVPTX, clang 22 moves each kernel's body into a noinline function. Undo
    that, and hide everything but the kernels.
    """
    ir = ir.replace(" noinline ", " ")
    visible_function = r"^define (?:dso_local |protected |hidden )+(?![^\n@]*_kernel )"
    return re.sub(visible_function, "define internal ", ir, flags=re.MULTILINE)


def optimizer_options(target: str) -> list[str]:
    """Options that optimize IR with every function inlined, as a driver would."""
    inline = ["-mllvm", "-inline-threshold=100000"]
    return [*OPTIMIZE, *OPENCL_TARGET_OPTIONS[target], *inline, "-x", "ir"]
