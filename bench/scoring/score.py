"""Compare the machine code of kernels with and without a pass pipeline.

Stock is llc -O3 (and ptxas -O3 for NVPTX); the candidate runs opt first.
The exit status is 1 if any kernel failed or timed out, 2 if the run could not
start, and otherwise 0. The figures affect it only with --fail-on-worse.
"""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from reports.text import print_report
from scoring.comparison import Comparison, Failure, as_json
from scoring.measure import HEAVY_REGISTERS
from scoring.scorer import Scorer, find_files, is_light
from tools.toolchain import SetupError


def write_json(
    path: Path,
    passes: str,
    comparisons: Sequence[Comparison],
    failures: Sequence[Failure],
) -> None:
    kernels = [
        as_json(kernel) | {"heavy": kernel.stock.heavy} for kernel in comparisons
    ]
    report = {
        "passes": passes,
        "kernels": kernels,
        "failures": [asdict(failure) for failure in failures],
    }
    path.write_text(json.dumps(report, indent=2) + "\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin", type=Path, metavar="LIB.so", help="a pass plugin")
    parser.add_argument(
        "--passes", required=True, metavar="PIPELINE", help="opt's pipeline"
    )
    parser.add_argument(
        "--heavy",
        action="store_true",
        help=f"only kernels for which stock uses {HEAVY_REGISTERS} or more registers",
    )
    parser.add_argument(
        "--match",
        default="",
        metavar="REGEX",
        help="only files whose FOLDER/NAME.ll contains a match",
    )
    parser.add_argument(
        "--by-source",
        action="store_true",
        help="also report on each source, which is a file's name up to its first dot",
    )
    parser.add_argument(
        "--overhead",
        action="store_true",
        help="also measure the processor time and peak memory that the passes cost",
    )
    parser.add_argument(
        "--fail-on-worse",
        action="store_true",
        help="exit with status 1 if any kernel is WORSE",
    )
    parser.add_argument(
        "--json", type=Path, metavar="OUT", help="also write every kernel's figures"
    )
    parser.add_argument(
        "--jobs",
        type=int,
        default=1,
        metavar="N",
        help="kernels at a time (default: 1)",
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="DIR_OR_FILE")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"--json: {arguments.json.parent} is not a folder")
    try:
        arguments.match = re.compile(arguments.match)
    except re.error as error:
        parser.error(f"--match: {error}")
    return arguments


def score(arguments: argparse.Namespace) -> int:
    files = find_files(arguments.paths, arguments.match)
    scorer = Scorer(arguments.plugin, arguments.passes)

    def task(file: Path) -> Comparison | Failure | None:
        if arguments.heavy and is_light(file):
            return None
        return scorer.score(file, arguments.overhead)

    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(task, files))
    comparisons = [result for result in results if isinstance(result, Comparison)]
    failures = [result for result in results if isinstance(result, Failure)]
    if not comparisons and not failures:
        raise SetupError("none of the kernels is heavy")
    print_report(comparisons, failures, arguments.heavy, arguments.by_source)
    if arguments.json:
        write_json(arguments.json, arguments.passes, comparisons, failures)
    worse = [
        kernel for kernel in comparisons if kernel.worse and arguments.fail_on_worse
    ]
    for kernel in worse:
        print(f"error: {kernel.file} is WORSE on {kernel.target}", file=sys.stderr)
    return 1 if failures or worse else 0


def main() -> int:
    try:
        return score(parse_arguments())
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
