"""Show what happened to each function of a build that had report=DIR."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from gepsink._commands.project import exit_status, new_parser
from gepsink._project import page, records, summary
from gepsink._project.files import replace


def show(arguments: argparse.Namespace) -> int:
    report = summary.Summary(records.read(arguments.folders), arguments.profile)
    if arguments.html:
        replace(arguments.html, page.page(report))
    if arguments.json:
        rows = [
            {**it, "share_of_time": report.share(it)} if report.shares else it
            for it in report.shown
        ]
        print(json.dumps(rows, indent=2), flush=True)
    else:
        print(
            f"wrote {arguments.html}" if arguments.html else report.text(), flush=True
        )
    return 0


def main(words: Sequence[str]) -> int:
    parser = new_parser("report", __doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR")
    add(
        "--json",
        action="store_true",
        help="print a list with a row for each function and processor",
    )
    add(
        "--html",
        nargs="?",
        const=Path("gepsink-report.html"),
        type=Path,
        metavar="FILE",
        help="write one page, with a chart and a sortable table (gepsink-report.html)",
    )
    add(
        "--profile",
        type=Path,
        metavar="FILE",
        help="sort by the stock program's times, from rocprofv3 or nsys;"
        " a folder may hold those of many ranks",
    )
    arguments = parser.parse_args(words)
    return exit_status(lambda: show(arguments))
