"""The page results.md."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from gepsink._markdown import code
from reports import cases, times
from reports.sections import percent, table
from scoring.goals import goals
from scoring.results import TARGETS, Group, Results
from tools.toolchain import write_atomically

INTRODUCTION = """
**No GPU has timed these kernels.** [The executor](executor.md) runs a few workgroups
of each on the CPU, and its model gives two times. *Warm time* is for data that stays in
the caches, and *streamed time* for data that comes from memory. A real launch lies
between them. [benchmark.md](benchmark.md) has the kernels and the method. The run's
JSON file has the figures of each kernel and each source.

![The change in warm and streamed time of each changed kernel](results.svg)
"""
# The last section is that of bench/whole-files. Each command leaves the other's part.
BUILD_TIMES = "Build times"


def goal_rows(results: Results) -> Iterator[list[object]]:
    for goal, figure in goals(results):
        met = "-" if goal.target is None else "yes" if goal.is_met(figure) else "NO"
        floor = goal.show(goal.floor) + ", PAST" * (not goal.holds(figure))
        yield [goal.name, goal.show(figure), goal.show(goal.target), met, floor]


def count_rows(results: Results) -> Iterator[list[object]]:
    for target in TARGETS:
        scores = results.select(target=target, group=Group.HEAVY)
        if not (pairs := [score.counts for score in scores if score.counts]):
            continue
        ratios = (new["registers"] / old["registers"] for old, new in pairs)
        spills = (sum(pair[side]["spill_bytes"] for pair in pairs) for side in (0, 1))
        yield [
            *[target, len(pairs), percent(geometric_mean(ratios) - 1)],
            " → ".join(map(str, spills)),
            sum(new["occupancy"] > old["occupancy"] for old, new in pairs),
        ]


def cost_rows(results: Results) -> Iterator[list[object]]:
    for target in TARGETS:
        files = [score.file for score in results.select(target=target)]
        if costs := [results.costs[file] for file in files if file in results.costs]:
            seconds = [cost.time_multiple for cost in costs]
            memory = [cost.memory_multiple for cost in costs]
            figures = (
                it(each) for each in (seconds, memory) for it in (geometric_mean, max)
            )
            yield [target, *(f"{figure:.2f}" for figure in figures)]


def markdown(results: Results) -> str:
    command = code(shlex.join(["bench/run", *results.options]))
    text = f"# Results\n\nWritten by {command} with LLVM {results.llvm}.\n"
    text += INTRODUCTION + times.summary(results)
    text += table(
        "Goals",
        ["Goal"],
        ["Figure", "Target", "Met", "Floor"],
        goal_rows(results),
        "Less is better. A run fails if a figure is past its floor.",
    )
    text += times.exceptions(results)
    text += table(
        "Builds that failed",
        ["Kernel", "Build", "Error"],
        [],
        ([it.file, code(it.stage), it.message] for it in results.failures),
    )
    text += table(
        "Static counts of the heavy kernels",
        ["Target"],
        ["Kernels", "Registers", "Total spill bytes", "Occupancy rises"],
        count_rows(results),
    )
    text += cases.section(results.cases, only_missed=True)
    return text + table(
        "Cost of `opt` on the heavy kernels",
        ["Target"],
        ["Processor time", "Highest", "Peak memory", "Highest"],
        cost_rows(results),
        "These are multiples of compiling and measuring stock once.",
    )


def parts(file: Path) -> tuple[str, str]:
    """What bench/run wrote, and what bench/whole-files wrote."""
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    kernels, heading, rest = text.partition(f"\n## {BUILD_TIMES}\n")
    return kernels, heading + rest


def write(results: Results, file: Path) -> None:
    write_atomically(file, markdown(results) + parts(file)[1])


def write_build_times(text: str, file: Path) -> None:
    write_atomically(file, f"{parts(file)[0]}\n## {BUILD_TIMES}\n\n{text}\n")
