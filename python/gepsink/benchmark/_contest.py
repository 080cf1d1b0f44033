"""Checks a kernel's variants against stock, and times those that agree."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from gepsink.benchmark._variants import Variant, original

if TYPE_CHECKING:
    from gepsink.benchmark._device import Workload

# A turn is long enough that the timer's resolution does not matter.
TURN_MILLISECONDS = 20
MOST_LAUNCHES_IN_A_TURN = 500


@dataclass
class Outcome:
    """Variants with the same machine code share one. It has times or a fault."""

    variant: Variant
    fault: str | None = None
    milliseconds: list[float] = field(default_factory=list)


def time_in_turns(
    timers: Sequence[Callable[[int], float]], rounds: int
) -> list[list[float]]:
    """Each round starts one variant later, so drift in the clocks favors none."""
    warm_up = [timer(1) for timer in timers]
    count = math.ceil(min(TURN_MILLISECONDS / warm_up[0], MOST_LAUNCHES_IN_A_TURN))
    times: list[list[float]] = [[] for _ in timers]
    for first in range(rounds):
        for turn in range(first, first + len(timers)):
            index = turn % len(timers)
            times[index].append(timers[index](count))
    return times


def check(workload: "Workload", stock: Outcome, plans: Sequence[Outcome]) -> None:
    expected = workload.run_afresh(stock.variant.kernel)

    def difference(outcome: Outcome) -> str | None:
        return workload.difference(
            expected, workload.run_afresh(outcome.variant.kernel)
        )

    stock.fault = workload.useless_output(expected)
    if not stock.fault and difference(stock):
        stock.fault = "two runs of stock differ"
    for plan in plans:
        plan.fault = "stock is unusable" if stock.fault else difference(plan)


def contest(
    workload: "Workload", variants: list[Variant], rounds: int
) -> list[Outcome]:
    """Return an outcome for each variant."""
    outcomes = {v.code: Outcome(v) for v in variants if original(v, variants) is v}
    stock, *plans = outcomes.values()
    check(workload, stock, plans)
    if not stock.fault:
        workload.run_afresh(stock.variant.kernel)  # undoes any write to an input
        sound = [outcome for outcome in outcomes.values() if not outcome.fault]
        timers = [partial(workload.milliseconds, o.variant.kernel) for o in sound]
        for outcome, times in zip(sound, time_in_turns(timers, rounds), strict=True):
            outcome.milliseconds = times
    return [outcomes[variant.code] for variant in variants]
