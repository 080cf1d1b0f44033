"""The readers of machine code against the final object, for kernels with callees."""

import re

import pytest

from gepsink._kernels.figures import read_figures
from gepsink._kernels.machine_code import MachineCode, disassemble
from gepsink._toolchain.process import ToolError, run
from tools import packages
from tools.toolchain import llvm_tool

AMD_CALLEES = """
    define amdgpu_kernel void @"a \\22kernel, (odd)"(i32 %n) {
      %stack = alloca i32, i32 %n, addrspace(5)
      store volatile i32 1, ptr addrspace(5) %stack
      call void @"one function"()
      ret void
    }
    define internal void @"one function"() {
      %stack = alloca [10 x i32], addrspace(5)
      store volatile i32 1, ptr addrspace(5) %stack
      call void @other()
      ret void
    }
    define hidden void @other() {
      call void @"one function"()
      call void asm sideeffect "", "~{v90},~{a20}"()
      ret void
    }
"""

# The loaded values are all live across the barrier, so a register cap makes them spill.
NVIDIA_CALLEES = """
    @tile = addrspace(3) global [10000 x i32] poison
    define weak ptx_kernel void @k(ptr addrspace(1) %p) "nvvm.maxntid"="64" {
      call void @callee(ptr addrspace(1) %p)
      ret void
    }
    define void @callee(ptr addrspace(1) %p) noinline {
      %values = load volatile <64 x i32>, ptr addrspace(1) %p
      store volatile i32 1, ptr addrspace(3) @tile
      call void asm sideeffect "bar.sync 0;", "~{memory}"()
      %sums = add <64 x i32> %values, splat (i32 1)
      store volatile <64 x i32> %sums, ptr addrspace(1) %p
      ret void
    }
"""


def llc(ir, triple, processor, *options):
    command = [llvm_tool("llc"), f"-mtriple={triple}", f"-mcpu={processor}", *options]
    return run(command, stdin=ir).stdout


@pytest.mark.parametrize("processor", ["gfx908", "gfx90a", "gfx942", "gfx1100"])
def test_amd_figures_are_those_of_the_objects_metadata(processor, tmp_path):
    target, path = ("amdgcn-amd-amdhsa", processor), tmp_path / "kernel.o"
    llc(AMD_CALLEES, *target, "-filetype=obj", "-o", path)
    notes = run([llvm_tool("llvm-readelf"), "--notes", path]).stdout
    figures = read_figures(processor, MachineCode(llc(AMD_CALLEES, *target)))
    assert f".vgpr_count:     {figures.registers}\n" in notes
    assert f".private_segment_fixed_size: {figures.spill_bytes}\n" in notes


def test_a_call_through_a_pointer_depends_on_other_modules():
    ir = "define amdgpu_kernel void @k(ptr %f) {\ncall void %f()\nret void\n}"
    with pytest.raises(ToolError, match="defined elsewhere"):
        read_figures("gfx942", MachineCode(llc(ir, "amdgcn-amd-amdhsa", "gfx942")))


@pytest.mark.parametrize("processor", ["sm_80", "sm_90"])
@pytest.mark.parametrize("options", ["", "-c", "-c -maxrregcount 32", "-O1 -lineinfo"])
def test_nvidia_figures_are_those_of_the_linked_program(processor, options, tmp_path):
    if (cuda := packages.cuda_for_linking()) is None:
        pytest.skip("nvlink needs micromamba")
    source, cubin = tmp_path / "kernel.ptx", tmp_path / "kernel.cubin"
    source.write_text(llc(NVIDIA_CALLEES, "nvptx64-nvidia-cuda", processor))
    common = ["-v", "-arch", processor]
    ptxas = [cuda / "bin/ptxas", *common, *options.split(), source, "-o", cubin]
    report = final = run(ptxas).stderr
    listing = disassemble(cuda / "bin/nvdisasm", cubin)
    if "-c" in options:
        nvlink = [cuda / "bin/nvlink", *common, cubin, "-o", tmp_path / "linked"]
        final = run(nvlink).stderr

    figures = read_figures(processor, MachineCode(source.read_text(), report, listing))
    assert f"sed {figures.registers} registers" in final
    spills = re.findall(r"(\d+) bytes spill stores", report)
    assert figures.spill_bytes == sum(map(int, spills))
    # The callee's tile leaves room for four or five blocks of two warps.
    assert figures.occupancy == {"sm_80": 2, "sm_90": 2.5}[processor]
