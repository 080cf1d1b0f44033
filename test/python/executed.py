"""Compile and run a kernel whose first parameter is its output."""

from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.launch import Launch
from gepsink._execute.signature import read_signature
from tools.pinned import TOOLS
from tools.toolchain import llvm_tool, run

PRELUDE = """
#define KERNEL __attribute__((nvptx_kernel)) void
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
"""


def from_c(source):
    """For sm_90."""
    options = ["--target=nvptx64-nvidia-cuda", "-march=sm_90", "-O2"]
    options += ["-Xclang", "-target-feature", "-Xclang", "+ptx87"]
    options += ["-ffp-contract=off", "-fno-math-errno", "-S", "-emit-llvm"]
    command = [llvm_tool("clang"), *options, "-xc", "-", "-o", "-"]
    return run(command, stdin=PRELUDE + source).stdout


def launch_of(threads, blocks=1, *values):
    groups = tuple((x, 0, 0) for x in range(blocks))
    return Launch((threads, 1, 1), (blocks, 1, 1), groups, ("zeros", *values))


def start(ir, level=3):
    code = compile_kernel(TOOLS, ir, ptxas_options=[f"-O{level}"])
    return machine.start(code, read_signature(ir))


def words(ir, launch, count, level=3):
    """The first words that the kernel leaves in its output."""
    with start(ir, level) as loaded:
        reply = loaded.ask(launch, read={"argument 0": count})
    assert not reply["fault"], reply["fault"]
    return reply["words"]["argument 0"]


def longs(ir, launch, count, level=3):
    found = words(ir, launch, 2 * count, level)
    return [low | high << 32 for low, high in zip(found[::2], found[1::2], strict=True)]
