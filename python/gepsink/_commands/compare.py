"""Print the figures of each kernel in a file, with and without the plugin.

Source (.cl, .cu, .hip) is compiled for gfx942 and sm_90, and IR (.ll, .bc) for
its own target. The exit status is 1 if a target or a kernel failed to compile,
2 if the run could not start, and otherwise 0.
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from gepsink._commands import common
from gepsink._kernels import machine_code, user_file
from gepsink._kernels.clang import Clang
from gepsink._kernels.figures import FIGURES, Figures, read_figures
from gepsink._kernels.ir import demangle, isolate, kernel_symbols, read_target
from gepsink._kernels.user_file import IR_SUFFIXES, SOURCE_SUFFIXES
from gepsink._report import printable
from gepsink._toolchain.process import SetupError, ToolError
from gepsink._toolchain.tools import Need, Tools, missing, require

# llc itself resolves intrinsics and __nvvm_reflect, and ptxas links the others.
UNDEFINED_FUNCTION = re.compile(
    r"^declare [^\n@]*@(?!llvm\.|__nvvm_reflect|(?:vprintf|malloc|free|__assertfail)\()"
    r"([\w.]+)\(",
    re.MULTILINE,
)

# From the plugin, or None for stock, to a module's text.
Compiler = Callable[[Path | None], str]


def measure_kernel(tools: Tools, module: str, symbol: str) -> Figures:
    ir, target = isolate(tools, module, [symbol]), read_target(module)
    if callee := UNDEFINED_FUNCTION.search(ir):
        raise ToolError(f"it calls {demangle(tools, callee[1])}, which is not defined")
    if len(kernel_symbols(ir)) != 1:
        raise ToolError("it can't be parted from the file's other kernels")
    assembly = machine_code.run_llc(tools, ir, target)
    return read_figures(target.cpu, machine_code.finish(tools, assembly, target))


def print_table(title: str, stock: Figures, candidate: Figures) -> None:
    print(f"\n{printable(title)}\n{'':<20}{'stock':>9}{'gepsink':>9}{'change':>9}")
    for figure in FIGURES:
        before, after = getattr(stock, figure), getattr(candidate, figure)
        change = f"{after / before - 1:+.1%}" if before and before != after else ""
        label = figure.replace("_", " ")
        print(f"  {label:<18}{before:>9}{after:>9}{change:>9}".rstrip(), flush=True)


def compare_target(tools: Tools, target: str, compiler: Compiler) -> bool:
    """Print a table for each kernel; return whether all of them compiled."""
    try:
        stock = compiler(None)
        if not (symbols := kernel_symbols(stock)):
            raise ToolError("the file defines no kernel (a template needs an instance)")
        candidate = compiler(tools.plugin())
    except ToolError as error:
        common.print_error(error, target)
        return False
    succeeded = True
    for symbol in symbols:
        title = f"{demangle(tools, symbol)} on {target}"
        try:
            before = measure_kernel(tools, stock, symbol)
            print_table(title, before, measure_kernel(tools, candidate, symbol))
        except ToolError as error:
            common.print_error(error, title)
            succeeded = False
    return succeeded


def compilers(
    clang: Clang, file: Path, processor: str | None, options: Sequence[str]
) -> dict[str, Compiler]:
    """Return a compiler for each target: both for source, the module's own for IR."""
    tools = clang.tools
    common.require_file(file)
    names = ("opt", "llc", "llvm-cxxfilt")
    needs: list[Need] = [*(partial(tools.llvm_tool, n) for n in names), tools.plugin]
    if file.suffix in SOURCE_SUFFIXES:
        source = user_file.Source(clang, file, options)
        targets = common.usable_targets([source], processor, needs)
        return {target: partial(source.compile, target) for target in targets}
    if file.suffix not in IR_SUFFIXES:
        suffixes = ", ".join(SOURCE_SUFFIXES + IR_SUFFIXES)
        raise SetupError(f"{file}: the name must end in one of {suffixes}")
    if options or processor:
        subject = "clang options don't" if options else "--processor doesn't"
        raise SetupError(f"{file} is IR, so {subject} apply to it")
    # What else it needs is known only once opt has read it.
    if missing(needs[:1]):
        require(needs)
    ir = user_file.read_ir(tools, file)
    target = read_target(ir)
    require([*needs, tools.nvidia_tools] if target.is_nvptx else needs)
    return {target.name: partial(user_file.plan_ir, tools, ir)}


def compare(arguments: argparse.Namespace, clang_options: Sequence[str]) -> int:
    tools = common.tools_of(arguments)
    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        clang = Clang(tools, Path(scratch))
        targets = compilers(clang, arguments.file, arguments.processor, clang_options)
        results = [compare_target(tools, *target) for target in targets.items()]
    return 0 if all(results) else 1


def main(words: Sequence[str], example: Path | None = None) -> int:
    """With an example, FILE is optional."""
    parser = argparse.ArgumentParser(
        "gepsink compare",
        description=__doc__,
        usage="%(prog)s [OPTION...] FILE [-- CLANG_OPTION...]",
    )
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        default=example,
        metavar="FILE",
        help="default: %(default)s" if example else "source or IR",
    )
    common.add_tool_options(parser)
    own, clang_options = common.split_clang_options(words)
    arguments = parser.parse_args(own)
    if not arguments.file:
        parser.error("no FILE is given")
    return common.exit_status(partial(compare, arguments, clang_options))
