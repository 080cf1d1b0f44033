"""The waves that a kernel's resources allow, by the project's table of processors.

gepsink-plan reads figures from what the compilers print, and an object holds none of
that. So it is asked about a stand-in: an empty kernel that takes the same resources.
"""

import functools

from gepsink._kernels.figures import read_figures
from gepsink._kernels.machine_code import MachineCode
from tools.toolchain import llvm_tool, run
from whole_files.objects import Resources, numbers


@functools.cache
def occupancy(processor: str, kernel: Resources) -> float:
    if processor.startswith("sm_"):
        return read_figures(processor, nvptx_stand_in(kernel)).occupancy
    return read_figures(processor, amdgpu_stand_in(processor, kernel)).occupancy


def nvptx_stand_in(kernel: Resources) -> MachineCode:
    bound = f".maxntid {kernel.threads}\n" if kernel.threads else ""
    return MachineCode(
        assembly=f".visible .entry k()\n{bound}{{\nret;\n}}\n",
        ptxas="info : Compiling entry function 'k' for 'sm'\n"
        "info : Function properties for k\n 0 bytes spill stores\n"
        f"info : Used {kernel.registers} registers, {kernel.shared_bytes} bytes smem\n",
        nvdisasm="/*0000*/ EXIT ;\n.L_x_0:\n/*0010*/ BRA `(.L_x_0);\n",
    )


def amdgpu_stand_in(processor: str, kernel: Resources) -> MachineCode:
    counts = {
        "v": kernel.registers - kernel.accumulators,
        "a": kernel.accumulators,
        "s": kernel.scalar_registers - special_registers(processor),
    }
    last = [f"{file}{count - 1}" for file, count in counts.items() if count > 0]
    lds = f'"amdgpu-lds-size"="{kernel.shared_bytes}"'
    threads = f'"amdgpu-flat-work-group-size"="1,{kernel.threads}"'
    return MachineCode(compile_clobbers(processor, last, f"{lds} {threads}"))


@functools.cache
def special_registers(processor: str) -> int:
    """How many scalar registers are counted beyond the numbered ones."""
    numbered = 64
    assembly = compile_clobbers(processor, [f"s{numbered - 1}"], "")
    return numbers(r"; TotalNumSgprs: (\d+)", assembly)[0] - numbered


def compile_clobbers(processor: str, registers: list[str], attributes: str) -> str:
    clobbers = ",".join(f"~{{{name}}}" for name in ["vcc", "flat_scratch", *registers])
    ir = f"""
        define amdgpu_kernel void @k() {attributes} {{
          call void asm sideeffect "", "{clobbers}"()
          ret void
        }}"""
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={processor}"]
    return run([llvm_tool("llc"), *target], stdin=ir).stdout
