"""One pipeline's scores as plain text."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from gepsink._kernels.figures import FIGURES
from scoring.comparison import Comparison, Failure, mean_change
from scoring.overhead import print_overhead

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
