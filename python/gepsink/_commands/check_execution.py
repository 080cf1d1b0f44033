"""The part of `gepsink check` that executes the kernels of a module."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from gepsink._execute import code_object, rewrites
from gepsink._execute.evidence import Evidence
from gepsink._execute.user_launch import Wishes, gather_for
from gepsink._execute.verdict import Tally, judge_all
from gepsink._kernels.ir import (
    Target,
    demangle,
    isolate,
    kernel_symbols,
    llc_options_comment,
    read_target,
)
from gepsink._kernels.user_file import read_ir
from gepsink._report import printable
from gepsink._toolchain.llvm import EXECUTOR_VERSION
from gepsink._toolchain.process import SetupError, run
from gepsink._toolchain.tools import Tools, missing


def parse_checker_options(words: Sequence[str]) -> argparse.Namespace:
    """The checker has accepted these words."""
    parser = argparse.ArgumentParser("gepsink check", add_help=False)
    add = parser.add_argument
    add("files", nargs="*", type=Path)
    add("--passes", default=rewrites.DEFAULT)
    add("--after", type=Path)
    add("--runs")
    for name in ("--arg", "--block", "--grid"):
        add(name, action="append", default=[])
    for name in ("--every-pass", "--trace-only", "--verbose"):
        add(name, action="store_true")
    return parser.parse_intermixed_args(words)


def read_module(tools: Tools, file: Path) -> str | None:
    """None if it holds no kernel for one of the executor's processors."""
    try:
        ir = read_ir(tools, file)
    except SetupError:
        return None
    if read_target(ir).name not in code_object.PROCESSORS or not kernel_symbols(ir):
        return None
    # As in the checker, so that an argument has the same name in both.
    named = run([tools.llvm_tool("opt"), "-S", "-passes=instnamer"], stdin=ir).stdout
    return llc_options_comment(ir) + named


def lacks(tools: Tools, target: Target) -> list[str]:
    if tools.llvm.major != EXECUTOR_VERSION:
        return [f"it needs LLVM {EXECUTOR_VERSION}, not {tools.llvm.major}"]
    return missing(
        [*code_object.needs(tools, target), partial(tools.llvm_tool, "llvm-cxxfilt")]
    )


@dataclass(frozen=True)
class Execution:
    tools: Tools
    options: argparse.Namespace
    wishes: Wishes

    def rewrites_of(self, ir: str) -> Mapping[str, str]:
        if self.options.after:
            return {"--after": read_ir(self.tools, self.options.after)}
        if self.options.every_pass:
            return rewrites.rewrite(self.tools, ir, rewrites.OTHER_PASSES, True)
        return rewrites.rewrite(self.tools, ir, [self.options.passes])

    def gather(self, subject: str, ir: str) -> Evidence:
        evidence = gather_for(self.tools, ir, self.wishes)
        for case in evidence.cases if self.options.verbose else ():
            share = f"{case.outcome.coverage:.0%} of the code"
            print(printable(f"{subject}: {share} runs {case.describe(ir)}"))
        return evidence

    def check_module(self, file: Path, ir: str) -> Tally:
        tally, modules = Tally(), self.rewrites_of(ir)
        for symbol in kernel_symbols(ir) if modules else ():
            subject = f"{file}: {demangle(self.tools, symbol)}"
            alone = partial(isolate, self.tools, symbols=[symbol])
            kernel = alone(ir)
            changed = {
                name: candidate
                for name, module in modules.items()
                if (candidate := alone(module)) != kernel
            }
            gather = partial(self.gather, subject, kernel)
            tally.add(judge_all(self.tools, kernel, gather, changed), subject)
        return tally


def execute(tools: Tools, words: Sequence[str], steps: int) -> bool:
    """Print what the executor finds, and return whether a rewrite is wrong."""
    options = parse_checker_options(words)
    modules = {file: ir for file in options.files if (ir := read_module(tools, file))}
    lacking = {file: lacks(tools, read_target(ir)) for file, ir in modules.items()}
    for reason in dict.fromkeys(chain.from_iterable(lacking.values())):
        line = f"warning: the executor is left out: {reason}"
        print(printable(line), file=sys.stderr)
    if not (modules := {file: ir for file, ir in modules.items() if not lacking[file]}):
        return False
    wishes = Wishes.parse(options.arg, options.block, options.grid, steps)
    execution, total = Execution(tools, options, wishes), Tally()
    for file, ir in modules.items():
        total.add(execution.check_module(file, ir))
    print("\n".join(map(printable, total.lines())))
    return bool(total.faults)
