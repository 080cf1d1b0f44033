"""The ELF reader, on what LLVM's assembler writes."""

from gepsink._elf import machine_code
from tools.toolchain import llvm_tool, run

SECTIONS = """
.text
.ascii "first..."
.data
.ascii "data"
.section .debug_str
.ascii "debug"
.section .text.other, "ax"
.ascii "second"
"""


def test_machine_code_is_the_executable_sections(folder):
    file = folder / "code.o"
    options = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj"]
    run([llvm_tool("llvm-mc"), *options, "-o", file], stdin=SECTIONS)
    assert machine_code(file.read_bytes()) == b"first...second"
