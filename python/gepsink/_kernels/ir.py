"""What a module's text says about its target and its kernels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gepsink._toolchain.process import ToolError, run
from gepsink._toolchain.tools import Tools

# The processors for which source is compiled.
AMDGPU = "gfx942"
NVPTX = "sm_90"

NAME = r'@([\w.$-]+|"[^"]*")'


@dataclass(frozen=True)
class Target:
    """The processor that a module names, and the options that select it."""

    cpu: str
    is_nvptx: bool
    options: tuple[str, ...]

    @property
    def name(self) -> str:
        """The name to report under: sm_90a is sm_90 with extra instructions."""
        return self.cpu.removesuffix("a") if self.is_nvptx else self.cpu


def read_target(ir: str) -> Target:
    """Take the target from a module's text.

    The NVPTX back end ignores function attributes when it picks the processor
    and the PTX version, so they are repeated as options. A comment line that
    starts with "; llc-options:" adds further ones.
    """
    triple = re.search(r'^target triple = "(amdgcn|nvptx64)-', ir, re.MULTILINE)
    cpu = re.search(r'"target-cpu"="(\w+)"', ir)
    if not triple or not cpu:
        raise ToolError("the file needs an amdgcn or nvptx64 triple and a target-cpu")
    options = [f"-mcpu={cpu[1]}"]
    if ptx_versions := re.findall(r"\+ptx(\d+)", ir):
        options.append(f"-mattr=+ptx{max(map(int, ptx_versions))}")
    if extra := re.search(r"^; llc-options:(.*)", ir, re.MULTILINE):
        options += extra[1].split()
    return Target(cpu[1], triple[1] == "nvptx64", tuple(options))


def llc_options_comment(ir: str) -> str:
    """Return the comment that read_target needs and opt drops."""
    return "".join(re.findall(r"^; llc-options:.*\n", ir, re.MULTILINE))


def symbol_of(name: str) -> str:
    """Undo the quoting of a global's name."""
    spelled = name.strip('"').encode()
    plain = re.sub(
        rb"\\(\\|[0-9A-F]{2})",
        lambda escape: b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)]),
        spelled,
    )
    return plain.decode(errors="surrogateescape")


def kernel_symbols(ir: str) -> list[str]:
    # Before LLVM 20, clang marks NVPTX kernels with metadata.
    marked = re.findall(rf'!{{ptr {NAME}, !"kernel", i32 1', ir)
    return [
        symbol_of(name)
        for head, name in re.findall(rf"^define ([^\n@]*){NAME}\(", ir, re.MULTILINE)
        if re.search(r"\b(amdgpu|ptx)_kernel ", head) or name in marked
    ]


def isolate(tools: Tools, module: str, symbols: Iterable[str]) -> str:
    """Strip a module down to the given kernels and what they use."""
    # opt takes glob patterns, between commas.
    patterns = (re.sub(r"[][*?{}\\]", r"\\\g<0>", s).replace(",", "?") for s in symbols)
    command: list[str | Path] = [
        tools.llvm_tool("opt"),
        "-S",
        "-passes=internalize,globaldce,strip-dead-prototypes",
        f"-internalize-public-api-list={','.join(patterns)}",
    ]
    return llc_options_comment(module) + run(command, stdin=module).stdout


def demangle(tools: Tools, symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    return run([tools.llvm_tool("llvm-cxxfilt"), "--no-params", symbol]).stdout.strip()
