"""The sections of results.md that give the executor's times."""

from collections.abc import Iterator, Sequence

from gepsink._markdown import Markup, code
from reports.sections import percent, table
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

OVER = f"Over {SLOWER - 1:.0%} slower"
LITTLE = f"Gain under {1 - GAINS:.0%}"
COLUMNS = ["Kernels", "Changed", LITTLE, "Warm", "Streamed"]
COLUMNS += [f"Real: {it.lower()}" for it in ("Kernels", LITTLE, "Warm", "Streamed")]
COLUMNS += [OVER]
# The rows under a group's own.
OTHER_BUILDS = {
    PROMISED: Markup(f"The same with {code(PROMISED)}"),
    WITHOUT_TRIALS: Markup(f"The same with {code(WITHOUT_TRIALS)}"),
    PEER: Markup("The same by [tuned stock](benchmark.md#method), without gepsink"),
}
LEGEND = f"""\
Times are changes from stock, as geometric means over all kernels, changed or not. Less
is better. The first five columns are for invented launches, and the next four for the
kernels that have a real one. *{LITTLE}* counts changed kernels, by
warm time. *{OVER}* counts both times and both launches."""
HELD_OUT = """\
The default again, split by whether a kernel's
[source is held out](benchmark.md#sources-that-are-held-out) from fitting the rule."""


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
    if len({score.group for score in results.select(target=target)}) > 1:
        yield ["All", *cells(results.select(target=target))]


def held_out_rows(results: Results) -> Iterator[list[object]]:
    for target in TARGETS:
        for label, is_held_out in {"Held out": True, "The others": False}.items():
            scores = results.select(target=target)
            if part := [it for it in scores if it.is_held_out == is_held_out]:
                yield [target, label, *cells(part)]


def offender_rows(results: Results) -> Iterator[list[object]]:
    for score in (it for it in results.scores if it.build in PARAMETERS):
        for launch, run in score.launches.items():
            if run.is_slower or run.differences:
                buffers = ", ".join(run.differences) or "-"
                if run.differences and run.hazards:
                    buffers += f" (in stock: {', '.join(run.hazards)})"
                times = map(percent, (run.warm - 1, run.streamed - 1))
                yield [score.file, code(score.build), launch, buffers, *times]


def obstacle_rows(results: Results) -> Iterator[list[object]]:
    for score in results.select():
        if not score.launches:
            yield [score.file, score.obstacles[INVENTED]]


def summary(results: Results) -> str:
    text = ""
    for target in TARGETS:
        rows = group_rows(results, target)
        text += table(target, ["Set"], COLUMNS, rows, "" if text else LEGEND)
    rows = held_out_rows(results)
    return text + table(
        "Held-out sources", ["Target", "Sources"], COLUMNS, rows, HELD_OUT
    )


def exceptions(results: Results) -> str:
    title = "Slower kernels and other outputs"
    builds = [it for it in results.scores if it.build in PARAMETERS and it.changed]
    ran = sum(bool(score.launches) for score in builds)
    differ = sum(score.differs for score in builds)
    count = (
        f"Of {ran} changed builds that ran, {differ} write another output than stock."
    )
    labels = ["Kernel", "Build", "Launch", "Differs in"]
    text = table(title, labels, ["Warm", "Streamed"], offender_rows(results), count)
    text = text or f"\n## {title}\n\n{count} None is {OVER.lower()}.\n"
    title = "Changed kernels that run on no launch"
    return text + table(title, ["Kernel", "Cause"], [], obstacle_rows(results))
