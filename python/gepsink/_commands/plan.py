"""Plan the addresses of the kernels in a file of LLVM IR, and show what that saves."""

import argparse
import json
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from gepsink import __version__, _files
from gepsink._options import spell
from gepsink._program import GepsinkError
from gepsink._report import Row, printable, tabulate

# A log gets progress only from a run that has taken this long.
PATIENCE_SECONDS = 2
# Every other argument is a parameter of the pass.
OWN = ("file", "output", "json", "processor")


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def plan_name(text: str) -> str:
    """The program knows which names there are. This keeps a name one parameter."""
    if text.isdecimal():
        return str(int(text))
    if not re.fullmatch(r"[A-Za-z][\w+-]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number or a name")
    return text


def parse_arguments(words: Sequence[str], epilog: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "gepsink",
        description=__doc__,
        epilog=epilog,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("file", type=Path, help="a .ll or .bc file for AMDGPU or NVPTX")
    add("-o", dest="output", type=Path, metavar="FILE", help="write the rewritten IR")
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--processor", default="", help="such as gfx942 or sm_90, if the IR names none")
    add("--trials", type=count, metavar="N", help="plans to compile for a kernel (4)")
    add(
        "--plan",
        type=plan_name,
        metavar="PLAN",
        help="apply this plan, by its number or its name; 0 is stock",
    )
    add("--assume-no-wrap", action="store_true", help="promise that no index wraps")
    add(
        "--assume-small-buffers",
        action="store_true",
        help="promise that no access is 2 GiB or more away from its pointer",
    )
    add("--any-processor", action="store_true", help="plan for an unchecked GPU too")
    add("--ptxas-options", metavar="TEXT", help="those that the real ptxas will get")
    add("--ptxas", metavar="PATH", help="default: CUDA's, or else Triton's")
    add("--timeout", type=count, metavar="SECONDS", help="for one trial (300)")
    add("--cache", metavar="DIR", help="remember decisions there")
    add("--report", metavar="DIR", help="write a record of each decision there")
    add("--lock", metavar="FILE", help="apply its plans, with no trial")
    add("--refresh", action="store_true", help="run trials for what that file lacks")
    add("--profile", metavar="FILE", help="plan the kernels that take 95%% of its time")
    for name, verb in {"only": "plan only", "skip": "leave alone"}.items():
        text = f"{verb} functions of such a name"
        add(f"--{name}", action="append", default=[], metavar="GLOB", help=text)
    add("--version", action="version", version=f"gepsink {__version__}")
    return parser.parse_args(words)


def plan_file(arguments: argparse.Namespace) -> list[Row]:
    arguments.ptxas_options = arguments.ptxas_options or None
    parameters = spell({k: v for k, v in vars(arguments).items() if k not in OWN})
    if arguments.output:
        if not arguments.output.parent.is_dir():
            raise GepsinkError(f"cannot write {arguments.output}: no such folder")
        if arguments.output in (Path("-"), Path("/dev/stdout")):
            raise GepsinkError("standard output is for the table: give -o a file")
    start = time.monotonic()

    def progress(name: str, number: int, total: int) -> None:
        if sys.stderr.isatty() or time.monotonic() - start > PATIENCE_SECONDS:
            print(f"[{number}/{total}] {printable(name)}", file=sys.stderr)

    file, output = arguments.file, arguments.output and arguments.output.resolve()
    rows, warnings = _files.plan_file(
        file, str(file), output, parameters, arguments.processor, progress
    )
    sys.stderr.write(warnings)
    return rows


def main(words: Sequence[str], epilog: str) -> int:
    arguments = parse_arguments(words, epilog)
    try:
        rows = plan_file(arguments)
    except (GepsinkError, OSError) as error:
        lines = map(printable, str(error).splitlines())
        print("gepsink: error:", "\n".join(lines), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(json.dumps(rows, indent=2) if arguments.json else tabulate(rows))
    return 0
