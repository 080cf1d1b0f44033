"""Turn a user's source or IR file into optimized IR, with or without the plugin."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gepsink._kernels.clang import (
    EMIT_IR,
    PORTABLE,
    Clang,
    allow_inlining,
    optimizer_options,
)
from gepsink._kernels.ir import AMDGPU, NVPTX, llc_options_comment, read_target
from gepsink._toolchain.process import SetupError, ToolError, run
from gepsink._toolchain.tools import Need, Tools

SOURCE_SUFFIXES = (".cl", ".cu", ".hip")
IR_SUFFIXES = (".ll", ".bc")


def run_tool(
    tools: Tools, name: str, options: Sequence[str | Path], stdin: str = ""
) -> str:
    """Run clang or opt, and pass its remarks on to the user."""
    command = [tools.llvm_tool(name), *options]
    result = run(command, stdin=stdin, env=tools.environment())
    sys.stderr.write(result.stderr)
    return result.stdout


@dataclass(frozen=True)
class Source:
    clang: Clang
    file: Path
    options: Sequence[str]

    def needs(self, target: str) -> list[Need]:
        tools = self.clang.tools
        needs: list[Need] = [partial(tools.llvm_tool, "clang")]
        if self.file.suffix == ".cl":
            needs.append(partial(self.clang.libclc, target))
        if target == NVPTX:
            library = tools.libdevice if self.file.suffix == ".cl" else tools.cuda
            needs += [library, tools.nvidia_tools]
        return needs

    def compile(self, target: str, plugin: Path | None = None) -> str:
        """Without a plugin, this is stock."""
        clang = partial(run_tool, self.clang.tools, "clang")
        file, options = self.file.absolute(), self.options
        load = [f"-fpass-plugin={plugin}"] if plugin else []
        if file.suffix == ".cl":
            ir = clang([*self.clang.opencl_options(target), *options, file])
            optimizer = [*optimizer_options(target), *EMIT_IR]
            return clang([*optimizer, *options, *load, "-"], allow_inlining(ir))
        cuda = [*self.clang.cuda_options(target), *EMIT_IR]
        return clang([*cuda, *PORTABLE, *options, *load, file])


def read_ir(tools: Tools, file: Path) -> str:
    """Read a module. Functions that name no processor get their target's default."""
    try:
        ir = run_tool(tools, "opt", ["-S", file.absolute(), "-o", "-"])
        triple = re.search(r'^target triple = "(amdgcn|nvptx64)-', ir, re.MULTILINE)
        if not triple:
            raise ToolError("its target triple must be amdgcn or nvptx64")
        if not re.search("^define ", ir, re.MULTILINE):
            raise ToolError("it defines no kernel")
        if '"target-cpu"=' not in ir:
            cpu = AMDGPU if triple[1] == "amdgcn" else NVPTX
            ir = run_tool(tools, "opt", ["-S", f"-mcpu={cpu}"], ir)
        read_target(ir)
        return llc_options_comment(file.read_text("utf-8", "replace")) + ir
    except (ToolError, OSError) as error:
        raise SetupError(f"{file}: {error}") from None


def plan_ir(tools: Tools, ir: str, plugin: Path | None = None) -> str:
    """Without a plugin, this is stock."""
    if not plugin:
        return ir
    options = ["-S", f"-load-pass-plugin={plugin}", "-passes=gepsink"]
    options += read_target(ir).options
    return llc_options_comment(ir) + run_tool(tools, "opt", options, ir)
