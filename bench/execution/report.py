"""Print comparisons, or write them as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from execution.kernels import Comparison, Failure, NotRun

HEADINGS = {
    "instructions": "instrs",
    "vector_alu": "VALU",
    "scratch_accesses": "scratch",
    "resident_waves": "waves",
    "warm_time": "warm",
    "streamed_time": "stream",
}
SLOWER = 1.05
RANKED_KERNELS = 5


@dataclass(frozen=True)
class Results:
    kernels: Sequence[Comparison]
    failures: Sequence[Failure]
    not_run: Sequence[NotRun]

    @property
    def differing(self) -> list[Comparison]:
        return [kernel for kernel in self.kernels if kernel.differences]

    def groups(self) -> dict[str, Sequence[Comparison]]:
        groups = {"all": self.kernels, "heavy": [k for k in self.kernels if k.heavy]}
        for source in sorted({kernel.source for kernel in self.kernels}):
            groups[source] = [k for k in self.kernels if k.source == source]
        return groups


def worse_ratio(kernel: Comparison) -> float:
    return max(kernel.warm_ratio, kernel.streamed_ratio)


def mean_ratio(group: Sequence[Comparison], figure: str) -> float | None:
    pairs = [kernel.pair(figure) for kernel in group]
    ratios = [after / before for before, after in pairs if before and after]
    return geometric_mean(ratios) if ratios else None


def summarize(group: Sequence[Comparison]) -> dict[str, Any]:
    return {
        "kernels": len(group),
        "changed": sum(not kernel.same_code for kernel in group),
        "differ": sum(bool(kernel.differences) for kernel in group),
        "slower": sum(worse_ratio(kernel) > SLOWER for kernel in group),
        "geomeans": {figure: mean_ratio(group, figure) for figure in HEADINGS},
    }


def print_table(results: Results) -> None:
    groups = results.groups()
    width = max(map(len, groups))
    counts = ("kernels", "changed", "differ", "slower")
    print("Geomeans of candidate / stock, without kernels where either figure is 0.")
    print(" " * width + "".join(f"{h:>8}" for h in (*counts, *HEADINGS.values())))
    for title, group in groups.items():
        summary = summarize(group)
        cells = [summary[count] for count in counts]
        cells += [
            f"{mean:.3f}" if mean else "-" for mean in summary["geomeans"].values()
        ]
        print(f"{title:<{width}}" + "".join(f"{cell:>8}" for cell in cells))


def print_kernel(kernel: Comparison) -> None:
    times = f"warm x{kernel.warm_ratio:.3f}, streamed x{kernel.streamed_ratio:.3f}"
    print(f"  {Path(kernel.file).stem}: {times}")
    changes = (
        "{} {:.10g} -> {:.10g}".format(
            heading, *(round(v, 2) for v in kernel.pair(figure))
        )
        for figure, heading in HEADINGS.items()
    )
    print(f"      {', '.join(changes)}")


def print_summary(results: Results) -> None:
    kernels = results.kernels
    print_table(results)
    scratch = [kernel.pair("scratch_accesses") for kernel in kernels]
    print(
        "total scratch accesses: {} -> {}".format(*map(sum, zip(*scratch, strict=True)))
    )
    print(f"median coverage: {median(kernel.coverage for kernel in kernels):.0%}")
    slower = sum(worse_ratio(kernel) > SLOWER for kernel in kernels)
    print(f"\n== more than {SLOWER - 1:.0%} slower: {slower} kernels; the worst:")
    ranked = sorted(kernels, key=worse_ratio, reverse=True)
    for kernel in ranked[:RANKED_KERNELS]:
        if worse_ratio(kernel) > 1:
            print_kernel(kernel)


def print_report(results: Results) -> None:
    if len(results.kernels) == 1:
        print_kernel(results.kernels[0])
        print(f"      coverage {results.kernels[0].coverage:.0%}")
    elif results.kernels:
        print_summary(results)
    for title, kernels in (("not run", results.not_run), ("FAILED", results.failures)):
        if kernels:
            print(f"\n== {title}: {len(kernels)} kernels")
        for kernel in kernels:
            print(f"  {Path(kernel.file).stem}: {kernel.reason}")
    print(f"\n== output differs: {len(results.differing)} kernels")
    for differing in results.differing:
        doubts = "".join(f" (in stock too: {hazard})" for hazard in differing.hazards)
        print(
            f"  {Path(differing.file).stem}: {', '.join(differing.differences)}{doubts}"
        )


def write_json(path: Path, candidate: str, results: Results) -> None:
    summary = {title: summarize(group) for title, group in results.groups().items()}
    report = {"candidate": candidate, "summary": summary, **asdict(results)}
    path.write_text(json.dumps(report, indent=2) + "\n")
