"""The page results.md."""

import shlex
from collections.abc import Iterator
from statistics import geometric_mean

from gepsink._markdown import code
from scoring import times
from scoring.goals import goals
from scoring.results import GAINS, NEAR, TARGETS, Group, Results
from tools.sections import percent, section, table

INTRODUCTION = """
**No GPU has timed these kernels.** The executor runs a few workgroups of each on the
CPU, and its model gives two times. *Warm time* is for data that stays in the caches,
and *streamed time* for data that comes from memory. A real launch lies between them.
[benchmarks.md](benchmarks.md) has the kernels and the method, and the run's JSON file
has every figure.

![The change in warm and streamed time of each changed kernel](results.svg)
"""
GOALS = """\
Less is better. A run fails if a figure is past its floor. `bench/scoring/goals.py` has
floors for further figures."""


def goal_rows(results: Results) -> Iterator[list[object]]:
    """A goal without a target is shown only if it is past its floor."""
    for goal, figure in goals(results):
        met = "-" if goal.target is None else "yes" if goal.is_met(figure) else "NO"
        floor = goal.show(goal.floor) + ", PAST" * (not goal.holds(figure))
        if goal.target is not None or not goal.holds(figure):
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


def cases_section(results: Results) -> str:
    if not (cases := results.cases):
        return ""
    counted = sum(case.has_room for case in cases)
    missed = [
        f"{code(it.name)} ({percent(it.chosen - 1)} against {percent(it.ideal - 1)})"
        for it in cases
        if it.is_missed
    ]
    text = (
        f"In {counted} of the {len(cases)} kernels in `bench/cases`, an ideal version "
        f"gains {1 - GAINS:.0%} of warm time or more. gepsink closes {NEAR:.0%} of the "
        f"way to it in {counted - len(missed)}."
    )
    return section(
        "Cases", text + f"\nThe others are {', '.join(missed)}." * bool(missed)
    )


def markdown(results: Results) -> str:
    command = code(shlex.join(["bench/run", *results.options]))
    text = f"# Results\n\nWritten by {command} with LLVM {results.llvm}.\n"
    text += INTRODUCTION + times.summary(results)
    columns = ["Figure", "Target", "Met", "Floor"]
    text += table("Goals", ["Goal"], columns, goal_rows(results), GOALS)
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
    return text + cases_section(results)
