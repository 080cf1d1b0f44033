"""The sections of results.md that give the executor's times."""

from collections.abc import Iterator, Sequence

from gepsink._markdown import Markup, code
from scoring.results import (
    DEFAULT,
    GAINS,
    INVENTED,
    PARAMETERS,
    PEER,
    PROMISED,
    REAL,
    SLOWER,
    TARGETS,
    WITHOUT_TRIALS,
    Group,
    Results,
    Score,
    summarize,
)
from tools.sections import percent, section, table

OVER = f"Over {SLOWER - 1:.0%} slower"
LITTLE = f"Gain under {1 - GAINS:.0%}"
COLUMNS = ["Kernels", "Changed", LITTLE, "Warm", "Streamed"]
COLUMNS += [f"Real: {it.lower()}" for it in ("Kernels", LITTLE, "Warm", "Streamed")]
COLUMNS += [OVER]
# The rows under a group's own.
OTHER_BUILDS = {
    PROMISED: Markup(f"The same with {code(PROMISED)}"),
    WITHOUT_TRIALS: Markup(f"The same with {code(WITHOUT_TRIALS)}"),
    PEER: "The same by tuned stock, without gepsink",
}
LEGEND = f"""\
Times are changes from stock, as geometric means over all kernels, changed or not. Less
is better. The first five figures are for invented launches, and the next four for the
kernels that have a real one. *{LITTLE}* counts changed kernels, by warm time.
*{OVER}* counts both times and launches. No rule is fitted on a *held-out* source."""


def cells(scores: Sequence[Score]) -> list[object]:
    invented, real = (summarize(scores, launch) for launch in (INVENTED, REAL))
    return [
        *[invented.ran, invented.changed, invented.gain_little],
        *map(percent, [invented.warm, invented.streamed]),
        *[real.ran, real.gain_little],
        *map(percent, [real.warm, real.streamed]),
        sum(score.is_slower for score in scores),
    ]


def group_rows(results: Results, target: str) -> Iterator[list[object]]:
    for group in Group:
        for build, label in {DEFAULT: group.value, **OTHER_BUILDS}.items():
            if scores := results.select(build, target, group):
                yield [label, *cells(scores)]
    scores = results.select(target=target)
    if len({score.group for score in scores}) > 1:
        yield ["All", *cells(scores)]
    if held_out := [score for score in scores if score.is_held_out]:
        yield ["All held-out sources", *cells(held_out)]


def offender_rows(results: Results) -> Iterator[list[object]]:
    for score in (it for it in results.scores if it.build in PARAMETERS):
        for launch, run in score.launches.items():
            if run.is_slower or run.differences:
                buffers = ", ".join(run.differences) or "-"
                if run.differences and run.hazards:
                    buffers += f" (in stock: {', '.join(run.hazards)})"
                times = map(percent, (run.warm - 1, run.streamed - 1))
                yield [score.file, code(score.build), launch, buffers, *times]


def summary(results: Results) -> str:
    rows = ([it, *row] for it in TARGETS for row in group_rows(results, it))
    return table("Modelled times", ["Target", "Set"], COLUMNS, rows, LEGEND)


def exceptions(results: Results) -> str:
    title = "Slower kernels and other outputs"
    builds = [it for it in results.scores if it.build in PARAMETERS and it.changed]
    ran = sum(bool(score.launches) for score in builds)
    differ = sum(score.differs for score in builds)
    count = (
        f"Of {ran} changed builds that ran, {differ} write another output than stock."
    )
    for target in TARGETS:
        if idle := sum(not score.launches for score in results.select(target=target)):
            count += f" On {target}, {idle} changed kernels run on no launch."
    labels = ["Kernel", "Build", "Launch", "Differs in"]
    text = table(title, labels, ["Warm", "Streamed"], offender_rows(results), count)
    return text or section(title, f"{count} None is {OVER.lower()}.")
