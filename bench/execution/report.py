"""Print comparisons: a row for each kernel that changed, and what went wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from execution.kernels import Comparison, Failure, NotRun
from tools.sections import grid

COUNTS = ("instructions", "vector_alu", "scratch_accesses", "resident_waves")


@dataclass(frozen=True)
class Results:
    kernels: Sequence[Comparison]
    failures: Sequence[Failure]
    not_run: Sequence[NotRun]

    @property
    def differing(self) -> list[Comparison]:
        return [kernel for kernel in self.kernels if kernel.differences]


def rows(kernels: Sequence[Comparison]) -> Iterator[list[str]]:
    for it in (kernel for kernel in kernels if not kernel.same_code):
        times = (f"{ratio:.3f}" for ratio in (it.warm_ratio, it.streamed_ratio))
        counts = ("{:.10g} → {:.10g}".format(*it.pair(count)) for count in COUNTS)
        yield [Path(it.file).stem, *times, *counts, f"{it.coverage:.0%}"]


def print_report(results: Results) -> None:
    if kernels := results.kernels:
        counts = (count.replace("_", " ").capitalize() for count in COUNTS)
        print(
            grid(["Kernel"], ["Warm", "Streamed", *counts, "Coverage"], rows(kernels))
        )
        warm = geometric_mean(it.warm_ratio for it in kernels)
        streamed = geometric_mean(it.streamed_ratio for it in kernels)
        print(f"\n== ran: {len(kernels)} kernels, changed or not")
        print(f"  mean modelled time: {warm:.3f} warm, {streamed:.3f} streamed")
    for title, others in (("not run", results.not_run), ("FAILED", results.failures)):
        if others:
            print(f"\n== {title}: {len(others)} kernels")
        for other in others:
            print(f"  {Path(other.file).stem}: {other.reason}")
    print(f"\n== output differs: {len(results.differing)} kernels")
    for it in results.differing:
        doubts = "".join(f" (in stock too: {hazard})" for hazard in it.hazards)
        print(f"  {Path(it.file).stem}: {', '.join(it.differences)}{doubts}")
