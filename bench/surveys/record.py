"""Run a long check, and put its totals in the page of results.

    bench/record --lines 3 'ci/fuzz --functions 8000'

bash runs the command in the checkout, with $corpus as the folder of the sets of
kernels. It has one row, which its next run replaces. The exit status is the command's.
"""

import argparse
import os
import subprocess
from pathlib import Path

from gepsink._markdown import code, heading, row
from tools import sections
from tools.command import add_page, positive
from tools.toolchain import CACHE, ROOT

INTRODUCTION = "Written by `bench/record`, from each command's last lines."


def run_shown(command: str) -> tuple[int, list[str]]:
    """Return its exit status, and the lines of its output that are not blank."""
    lines, variables = [], os.environ | {"corpus": str(CACHE)}
    with subprocess.Popen(
        ["bash", "-c", command],
        stdout=subprocess.PIPE,
        text=True,
        cwd=ROOT,
        env=variables,
    ) as child:
        for line in child.stdout or ():
            print(line, end="", flush=True)
            lines += [line.strip()] * bool(line.strip())
    return child.returncode, lines


def record(page: Path, command: str, result: str) -> None:
    known = sections.read(page).get(sections.Added.CHECKS, "").splitlines()
    own = row([code(command)])
    rows = [
        line for line in known if line.startswith("| `") and not line.startswith(own)
    ]
    rows = sorted([*rows, row([code(command), result])])
    lines = [INTRODUCTION, "", heading(["Command", "Result"]), *rows]
    sections.write(page, sections.Added.CHECKS, "\n".join(lines))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("command", metavar="COMMAND")
    add("--lines", type=positive, default=1, metavar="N", help="of totals (default: 1)")
    add_page(parser)
    parser.set_defaults(page=ROOT / "docs/results.md")
    arguments = parser.parse_args()
    status, lines = run_shown(arguments.command)
    parts = [f"FAILED with status {status}"] * bool(status) + lines[-arguments.lines :]
    record(arguments.page, arguments.command, "; ".join(parts))
    return status
