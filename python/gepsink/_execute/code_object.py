"""Compile a kernel to a code object or a cubin, and ask the executor what it is."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gepsink import _program
from gepsink._kernels.ir import AMDGPU, NVPTX, Target, read_target
from gepsink._toolchain.process import ToolError, run
from gepsink._toolchain.tools import Tools

Triple = tuple[int, int, int]

PROGRAM = "gepsink-execute"
PROCESSORS = AMDGPU, NVPTX
# HIP's and CUDA's limits.
MAX_GRID = (1 << 31) - 1, 65535, 65535


@dataclass(frozen=True)
class CodeObject:
    """One kernel of a linked code object or a cubin."""

    data: bytes = field(repr=False)
    disassembler: Path
    # The rest is the executor's description.
    processor: str
    symbol: str
    digest: str
    registers: int
    wave_size: int
    max_threads: int
    required_block: list[int] | None
    max_grid_threads: int  # in one dimension
    group_axes: list[bool]
    is_opencl: bool
    parameters: list[object]
    variables: dict[str, object]

    def uses_group_id(self, axis: int) -> bool:
        return self.group_axes[axis]

    def max_groups(self, axis: int, block: Triple) -> int:
        return min(MAX_GRID[axis], self.max_grid_threads // block[axis])


def needs(tools: Tools, target: Target) -> list[Callable[[], Path]]:
    """Each looks up a tool without which the target's kernels cannot be executed."""
    names = ["opt", "llc", *(() if target.is_nvptx else ("ld.lld", "llvm-objdump"))]
    llvm = [partial(tools.llvm_tool, name) for name in names]
    return [*llvm, tools.nvidia_tools] if target.is_nvptx else [*llvm]


def load(tools: Tools, file: Path, symbol: str | None = None) -> CodeObject:
    """`symbol` names the kernel, if the file has several."""
    chosen = [f"--kernel={symbol}"] if symbol else []
    command = [str(_program.path(PROGRAM)), "--describe", *chosen, "--", str(file)]
    fields = json.loads(run(command).stdout)
    if fields["processor"] == NVPTX:
        disassembler = tools.nvidia_tools() / "nvdisasm"
    else:
        disassembler = tools.llvm_tool("llvm-objdump")
    return CodeObject(file.read_bytes(), disassembler, **fields)


def compile_kernel(
    tools: Tools,
    ir: str,
    target: Target | None = None,
    ptxas_options: Sequence[str] = ("-O3",),
) -> CodeObject:
    """Run llc -O3, and ld.lld or ptxas, on a module with one kernel.

    A candidate needs stock's target, since opt drops the comment with llc's options.
    """
    target = target or read_target(ir)
    if target.name not in PROCESSORS:
        known = " and ".join(PROCESSORS)
        raise ToolError(f"only {known} can be executed, not {target.cpu}")
    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        compiled, linked = Path(scratch, "compiled"), Path(scratch, "linked")
        llc = [str(tools.llvm_tool("llc")), "-O3", *target.options, f"-o={compiled}"]
        if target.is_nvptx:
            run(llc, stdin=ir)
            ptxas = [str(tools.nvidia_tools() / "ptxas"), f"-arch={target.cpu}"]
            run([*ptxas, *ptxas_options, compiled, "-o", linked])
        else:
            run([*llc, "-filetype=obj"], stdin=ir)
            run([tools.llvm_tool("ld.lld"), "-shared", compiled, "-o", linked])
        return load(tools, linked)
