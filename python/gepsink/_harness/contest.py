"""Checks a kernel's variants against stock, and times those that agree."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from gepsink._harness import timing
from gepsink._harness.outputs import Run, difference, stray_write, useless_output


class Workload(Protocol):
    """A launch and its buffers. Every kernel gets the same inputs and addresses."""

    def run_afresh(self, kernel: Any) -> Run:
        """Launch once on the initial contents. No later launch changes the result."""

    def milliseconds(self, kernel: Any, count: int) -> float:
        """The time of one launch, out of `count` in a row."""


@dataclass
class Outcome:
    """A variant has either a fault, or a time for each round."""

    label: str
    fault: str | None = None
    milliseconds: list[float] = field(default_factory=list)

    def speedup(self, stock: "Outcome") -> float:
        return timing.speedup(stock.milliseconds, self.milliseconds)


def check(run: Callable[[Outcome], Run], stock: Outcome, *plans: Outcome) -> None:
    expected = run(stock)

    def fault(outcome: Outcome) -> str | None:
        result = run(outcome)
        return stray_write(result) or difference(expected, result)

    stock.fault = stray_write(expected) or useless_output(expected)
    if not stock.fault and fault(stock):
        stock.fault = "two runs of stock differ"
    for plan in plans:
        plan.fault = "stock is unusable" if stock.fault else fault(plan)


def contest(
    workload: Workload, kernels: Mapping[str, Any], rounds: int
) -> list[Outcome]:
    """Return an outcome for each kernel. They are given by label, with stock first."""

    def run(outcome: Outcome) -> Run:
        try:
            return workload.run_afresh(kernels[outcome.label])
        except RuntimeError as error:
            raise RuntimeError(f"{outcome.label}: {error}") from error

    outcomes = [Outcome(label) for label in kernels]
    check(run, *outcomes)
    if sound := [outcome for outcome in outcomes if not outcome.fault]:
        run(outcomes[0])  # undoes any stray write
        timers = [partial(workload.milliseconds, kernels[o.label]) for o in sound]
        times = timing.time_in_turns(timers, rounds)
        for outcome, milliseconds in zip(sound, times, strict=True):
            outcome.milliseconds = milliseconds
    return outcomes
