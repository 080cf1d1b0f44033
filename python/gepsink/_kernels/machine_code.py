"""Compile a module with llc -O3, and for NVPTX with ptxas -O3."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from gepsink._kernels.ir import Target
from gepsink._toolchain.process import run
from gepsink._toolchain.tools import Tools


@dataclass(frozen=True)
class MachineCode:
    """What the compilers printed. The last two are NVIDIA's."""

    assembly: str
    ptxas: str = ""
    nvdisasm: str = ""


def run_llc(tools: Tools, ir: str, target: Target) -> str:
    return run([tools.llvm_tool("llc"), "-O3", *target.options], stdin=ir).stdout


def disassemble(nvdisasm: Path, cubin: Path) -> str:
    return run([nvdisasm, "--print-code", "--no-dataflow", cubin]).stdout


def finish(tools: Tools, assembly: str, target: Target) -> MachineCode:
    """Take llc's output the rest of the way."""
    if not target.is_nvptx:
        return MachineCode(assembly)
    folder = tools.nvidia_tools()
    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        source, cubin = Path(scratch, "kernel.ptx"), Path(scratch, "kernel.cubin")
        source.write_text(assembly, encoding="utf-8")
        options = ["-O3", "-v", f"-arch={target.cpu}"]
        report = run([folder / "ptxas", *options, source, "-o", cubin]).stderr
        return MachineCode(assembly, report, disassemble(folder / "nvdisasm", cubin))
