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
from statistics import geometric_mean

from scoring.comparison import FIGURES, Comparison, Failure, mean_change
from scoring.measure import HEAVY_REGISTERS
from scoring.overhead import print_overhead
from scoring.scorer import Scorer, find_files, is_light
from tools.toolchain import SetupError

CANDIDATE = "candidate"
RANKED_KERNELS = 5


def print_group(title: str, group: Sequence[Comparison]) -> None:
    print(f"\n== {title}: {len(group)} kernels")
    if not group:
        return
    print(f"{'':<20}{'geomean':>9}{'wins':>7}{'ties':>7}{'losses':>7}")
    for figure in FIGURES:
        mean = mean_change(group, figure)
        change = "-" if mean is None else f"{mean:+.2%}"
        wins = sum(kernel.gain(figure) > 0 for kernel in group)
        losses = sum(kernel.gain(figure) < 0 for kernel in group)
        ties = len(group) - wins - losses
        label = figure.replace("_", " ")
        print(f"{label:<20}{change:>9}{wins:>7}{ties:>7}{losses:>7}")

    spilled_before = sum(kernel.stock.spill_bytes for kernel in group)
    spilled_after = sum(kernel.candidate.spill_bytes for kernel in group)
    print(f"total spill bytes: {spilled_before} -> {spilled_after}")
    times = [kernel.opt_seconds / kernel.stock.llc_seconds for kernel in group]
    typical, longest = geometric_mean(times), max(times)
    print(f"opt time / stock llc time: geomean {typical:.2f}, max {longest:.2f}")
    print_overhead([kernel.overhead for kernel in group if kernel.overhead])
    print(f"WORSE: {sum(kernel.worse for kernel in group)} kernels")

    ranked = sorted(group, key=lambda kernel: kernel.cost)
    print_kernels("best", [kernel for kernel in ranked if kernel.cost < 1])
    print_kernels("worst", [kernel for kernel in reversed(ranked) if kernel.cost > 1])


def print_kernels(title: str, kernels: Sequence[Comparison]) -> None:
    print(f"{title}:" if kernels else f"{title}: none")
    for kernel in kernels[:RANKED_KERNELS]:
        changes = [
            "{} {} -> {}".format(figure.replace("_", " "), *kernel.pair(figure))
            for figure in FIGURES
            if kernel.gain(figure)
        ]
        print(f"  {Path(kernel.file).stem}{' (WORSE)' if kernel.worse else ''}")
        print(f"      {', '.join(changes)}")


def print_all_and_heavy(
    title: str, group: Sequence[Comparison], heavy_only: bool
) -> None:
    if not heavy_only:
        print_group(f"{title}, all", group)
    print_group(f"{title}, heavy", [kernel for kernel in group if kernel.stock.heavy])


def print_report(
    comparisons: Sequence[Comparison],
    failures: Sequence[Failure],
    heavy_only: bool,
    by_source: bool,
) -> None:
    print("Geomeans leave out kernels where the figure is 0 before or after.")
    for target in sorted({kernel.target for kernel in comparisons}):
        group = [kernel for kernel in comparisons if kernel.target == target]
        print_all_and_heavy(target, group, heavy_only)
        if by_source:
            for source in sorted({kernel.source for kernel in group}):
                part = [kernel for kernel in group if kernel.source == source]
                print_all_and_heavy(f"{target}, {source}", part, heavy_only)
    print(f"\n== FAILED: {len(failures)} kernels")
    for failure in failures:
        print(f"  {failure.file}: {failure.stage}: {failure.message}")


def write_json(
    path: Path,
    passes: str,
    comparisons: Sequence[Comparison],
    failures: Sequence[Failure],
) -> None:
    kernels = [
        {**asdict(kernel), "heavy": kernel.stock.heavy, "worse": kernel.worse}
        for kernel in comparisons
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
    scorer = Scorer(arguments.plugin, {CANDIDATE: arguments.passes})

    def task(file: Path) -> dict[str, Comparison] | Failure | None:
        if arguments.heavy and is_light(file):
            return None
        return scorer.score(file, [CANDIDATE] if arguments.overhead else [])

    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(task, files))
    comparisons = [result[CANDIDATE] for result in results if isinstance(result, dict)]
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
