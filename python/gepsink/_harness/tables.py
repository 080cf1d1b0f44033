"""The results as Markdown. Every ratio is a time over stock's, so less is better."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import geometric_mean, median

from gepsink._harness.job import FORCED, MODES, PLANNER, STOCK
from gepsink._harness.results import Outcome, Result, spearman, spread
from gepsink._markdown import heading, row

HEADING = heading(
    ["Kernel", "Variant", "Plan"],
    [
        *("Registers", "Scratch", "Warm (µs)", "Streamed (µs)", "Spread"),
        *("Warm", "Streamed", "Executor: warm", "Executor: streamed", "Planner"),
    ],
    ["Output"],
)
NOTABLE = 0.05


def shown(number: float | None, form: str = ".3f") -> str:
    return "-" if number is None else format(number, form)


def verdict(result: Result, outcome: Outcome) -> str:
    if outcome.fault:
        return f"FAILED: {outcome.fault}"
    text = "finite" if outcome is result.outcomes[0] else "agrees"
    text += " in sum" * (not outcome.is_exact) + " where sampled" * outcome.is_sampled
    return text + "; the host was late" * outcome.is_late


def rows(result: Result) -> Iterator[str]:
    for outcome in result.outcomes:
        variant, times = outcome.variant, outcome.milliseconds.values()
        spreads = [each for each in map(spread, times) if each is not None]
        yield row(
            [
                *(result.name, variant.label, variant.plan),
                *(shown(outcome.registers, "d"), shown(outcome.scratch, "d")),
                *(
                    shown(1000 * median(each) if each else None, ".1f")
                    for each in times
                ),
                shown(max(spreads, default=None), ".1%"),
                *(shown(result.ratio(outcome, mode)) for mode in MODES),
                *(shown(variant.models.get(model)) for model in (*MODES, PLANNER)),
                verdict(result, outcome),
            ]
        )


def means(results: Sequence[Result]) -> Iterator[str]:
    """A variant with stock's machine code counts as 1."""
    ratios: dict[tuple[str, str], list[float]] = defaultdict(list)
    for result in results:
        for outcome in result.outcomes:
            for name in outcome.variant.names:
                for mode in MODES:
                    ratio = result.ratio(outcome, mode)
                    if ratio and name != STOCK and not name.startswith(FORCED):
                        ratios[name, mode].append(ratio)
    counts = ["Over 5% quicker", "Over 5% slower"]
    yield heading(["Variant", "Caches"], ["Kernels", "Mean", "Best", "Worst", *counts])
    for key, values in ratios.items():
        numbers = map(shown, (geometric_mean(values), min(values), max(values)))
        quicker = sum(value < 1 - NOTABLE for value in values)
        slower = sum(value > 1 + NOTABLE for value in values)
        yield row([*key, len(values), *numbers, quicker, slower])


def agreement(results: Sequence[Result]) -> Iterator[str]:
    """Stock is 1 on both sides, which would pad the agreement, so it is left out."""
    lines = []
    for mode in MODES:
        for title, model in (("executor", mode), (PLANNER, PLANNER)):
            points = [
                (measured, modelled)
                for result in results
                for outcome in result.outcomes[1:]
                if (measured := result.ratio(outcome, mode))
                and (modelled := outcome.variant.models.get(model))
            ]
            if points:
                error = median(abs(y / x - 1) for x, y in points)
                figures = len(points), shown(error, ".1%"), shown(spearman(points))
                lines.append(row([title, mode, *figures]))
    if lines:
        yield heading(
            ["Model", "Caches"], ["Plans", "Median error", "Rank correlation"]
        )
        yield from lines


def failures(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        faults = (f"{o.variant.label}: {o.fault}" for o in result.outcomes if o.fault)
        if result.has_failed:
            yield f"{result.name}: {result.error or next(faults)}"
