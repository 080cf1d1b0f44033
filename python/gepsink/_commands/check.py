"""Prove, trace and execute what the plugin does to the kernels of some files.

Source (.cl, .cu, .hip) is compiled for gfx942 and sm_90, and IR is checked for
its own target. The machine code for those two is executed on the CPU. The exit
status is 1 if a rewrite is wrong, 2 if the check could not run, and otherwise 0.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gepsink import _program
from gepsink._commands import check_execution, common, project
from gepsink._execute.launch import STEP_LIMIT
from gepsink._kernels.clang import Clang
from gepsink._kernels.user_file import SOURCE_SUFFIXES, Source
from gepsink._toolchain.process import SetupError, run
from gepsink._toolchain.tools import Need, require

CHECKER = "gepsink-check"
MAX_STEPS = 10**9
# So that a fault is told in the source's own lines and names.
READABLE = ["-gline-tables-only", "-fno-discard-value-names"]


def make_parser() -> argparse.ArgumentParser:
    """The options that it doesn't know are the checker's."""
    parser = argparse.ArgumentParser(
        "gepsink check",
        description=__doc__,
        usage="%(prog)s [OPTION...] FILE... [-- CLANG_OPTION...]",
        allow_abbrev=False,
        add_help=False,
    )
    parser.add_argument("-h", "--help", action="store_true", help="show this help")
    common.add_tool_options(parser)
    parser.add_argument("--z3", metavar="PATH", help="default: from PATH")
    parser.add_argument(
        "--no-execute", action="store_true", help="leave out the executor"
    )
    parser.add_argument(
        "--steps",
        type=int,
        default=STEP_LIMIT,
        metavar="N",
        help="instructions that a wave may execute (default: %(default)s)",
    )
    return parser


def print_help() -> int:
    print(make_parser().format_help())
    try:
        text = run([_program.path(CHECKER), "files", "--help"]).stdout
    except _program.GepsinkError as error:
        print(f"The checker has more options, but {error}.")
        return 0
    shown_above = ("--plugin ", "--opt ", "--z3 ", "-h, ")
    print("the checker's options:")
    for line in text.partition("Options:\n")[2].splitlines():
        if not line.lstrip().startswith(shown_above):
            print(line, flush=True)
    return 0


def compile_sources(
    sources: Sequence[Source], targets: Sequence[str], scratch: Path
) -> list[Path]:
    """Return the optimized IR for each target, as the plugin would see it in clang."""
    modules = []
    for number, source in enumerate(sources):
        (folder := scratch / str(number)).mkdir()
        for target in targets:
            modules.append(folder / f"{source.file.name}.{target}.ll")
            modules[-1].write_text(source.compile(target), encoding="utf-8")
    return modules


def check(
    arguments: argparse.Namespace, words: Sequence[str], clang_options: Sequence[str]
) -> int:
    names = [word for word in words if word.endswith(SOURCE_SUFFIXES)]
    if not names and (clang_options or arguments.processor):
        subject = "clang options apply" if clang_options else "--processor applies"
        raise SetupError(f"{subject} only to source files")
    for name in names:
        common.require_file(Path(name))
    tools = common.tools_of(arguments)
    tools.given_z3 = arguments.z3
    proves = "--trace-only" not in words
    needs: list[Need] = [partial(tools.llvm_tool, "opt"), tools.plugin]
    needs += [tools.z3] if proves else []

    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        clang = Clang(tools, Path(scratch))
        sources = [Source(clang, Path(n), [*READABLE, *clang_options]) for n in names]
        targets = []
        if sources:
            targets = common.usable_targets(sources, arguments.processor, needs)
        require(needs)
        command: list[str | Path] = [_program.path(CHECKER)]
        command += [f"--opt={tools.llvm_tool('opt')}", f"--plugin={tools.plugin()}"]
        command += [f"--z3={tools.z3()}"] if proves else []
        rest = [word for word in words if word not in names]
        rest += map(str, compile_sources(sources, targets, Path(scratch)))
        command += ["files", *rest]
        environment = {**os.environ, **tools.environment()}
        status = subprocess.run(command, env=environment, check=False).returncode
        if status not in (0, 1, 2):
            raise SetupError(f"{CHECKER} ended with status {status}")
        if status != 2 and not arguments.no_execute:
            status |= check_execution.execute(tools, rest, arguments.steps)
    return status


def main(words: Sequence[str]) -> int:
    own, clang_options = common.split_clang_options(words)
    parser = make_parser()
    arguments, others = parser.parse_known_args(own)
    if arguments.help:
        return project.exit_status(print_help)
    if not others:
        parser.error("no FILE is given")
    if not 1 <= arguments.steps <= MAX_STEPS:
        parser.error(f"--steps must be from 1 to {MAX_STEPS}")
    return common.exit_status(partial(check, arguments, others, clang_options))
