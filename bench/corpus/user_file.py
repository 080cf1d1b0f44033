"""Turn a user's source or IR file into optimized IR, with or without the plugin."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from corpus import clang_frontend
from scoring.measure import read_target
from tools import packages
from tools.toolchain import AMDGPU, NVPTX, SetupError, ToolError, llvm_tool, run

SOURCE_SUFFIXES = (".cl", ".cu", ".hip")
IR_SUFFIXES = (".ll", ".bc")
PORTABLE_SHIM = clang_frontend.SHIM / "portable"

# From the plugin, or None for stock, to a module's text.
Compiler = Callable[[Path | None], str]


def run_tool(name: str, options: Sequence[str | Path], stdin: str = "") -> str:
    """Run clang or opt, and pass its remarks on to the user."""
    command = [llvm_tool(name), *options]
    result = run(command, stdin=stdin, env=packages.nvidia_environment())
    sys.stderr.write(result.stderr)
    return result.stdout


def compile_source(
    file: Path, options: Sequence[str], target: str, plugin: Path | None
) -> str:
    load = [f"-fpass-plugin={plugin}"] if plugin else []
    if file.suffix == ".cl":
        front_end = clang_frontend.opencl_front_end_options(target)
        ir = run_tool("clang", [*front_end, *options, file])
        optimizer = clang_frontend.opencl_optimizer_options(target)
        return run_tool(
            "clang",
            [*optimizer, *options, *load, "-"],
            clang_frontend.allow_inlining(ir),
        )
    shim = [f"-I{PORTABLE_SHIM}", "-include", "hip/hip_runtime.h"]
    return run_tool(
        "clang", [*clang_frontend.cuda_options(target), *shim, *options, *load, file]
    )


def llc_options_comment(ir: str) -> str:
    """Return the comment that read_target needs and opt drops."""
    return "".join(re.findall(r"^; llc-options:.*\n", ir, re.MULTILINE))


def read_ir(file: Path) -> str:
    """Read a module. Functions that name no processor get their target's default."""
    ir = run_tool("opt", ["-S", file, "-o", "-"])
    triple = re.search(r'^target triple = "(amdgcn|nvptx64)-', ir, re.MULTILINE)
    if not triple:
        raise ToolError("its target triple must be amdgcn or nvptx64")
    if '"target-cpu"=' not in ir:
        cpu = AMDGPU if triple[1] == "amdgcn" else NVPTX
        ir = run_tool("opt", ["-S", f"-mcpu={cpu}"], ir)
    return llc_options_comment(file.read_text(errors="replace")) + ir


def compile_ir(ir: str, plugin: Path | None) -> str:
    if not plugin:
        return ir
    options = ["-S", f"-load-pass-plugin={plugin}", "-passes=gepsink"]
    options += read_target(ir).options
    return llc_options_comment(ir) + run_tool("opt", options, ir)


def compilers(file: Path, options: Sequence[str]) -> dict[str, Compiler]:
    """Return a compiler for each target: both for source, the module's own for IR."""
    if not file.is_file():
        raise SetupError(f"{file} is not a file")
    if file.suffix in SOURCE_SUFFIXES:
        return {
            target: partial(compile_source, file.absolute(), options, target)
            for target in (AMDGPU, NVPTX)
        }
    if file.suffix not in IR_SUFFIXES:
        suffixes = ", ".join(SOURCE_SUFFIXES + IR_SUFFIXES)
        raise SetupError(f"{file}: the name must end in one of {suffixes}")
    if options:
        raise SetupError(f"{file} is IR, so clang options don't apply to it")
    try:
        ir = read_ir(file.absolute())
        if not re.search("^define ", ir, re.MULTILINE):
            raise ToolError("it defines no kernel")
        return {read_target(ir).name: partial(compile_ir, ir)}
    except (ToolError, OSError) as error:
        raise SetupError(f"{file}: {error}") from None
