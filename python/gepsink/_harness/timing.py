"""Times variants in turns, and says what the times mean."""

import math
from collections.abc import Callable, Sequence
from statistics import median, quantiles

ROUNDS = 21
# A turn is long enough that the timer's resolution does not matter.
TURN_MILLISECONDS = 20
MOST_LAUNCHES_IN_A_TURN = 500

# Gives the milliseconds of one launch, out of so many in a row.
Timer = Callable[[int], float]


def time_in_turns(timers: Sequence[Timer], rounds: int) -> list[list[float]]:
    """Return each timer's time in each round. The first sets the length of a turn.

    Each round starts one timer later, so drift in the clocks favors none.
    """
    warm_up = [timer(1) for timer in timers]
    count = math.ceil(min(TURN_MILLISECONDS / warm_up[0], MOST_LAUNCHES_IN_A_TURN))
    times: list[list[float]] = [[] for _ in timers]
    for first in range(rounds):
        for turn in range(first, first + len(timers)):
            index = turn % len(timers)
            times[index].append(timers[index](count))
    return times


def spread(times: Sequence[float]) -> float:
    """The noise: the interquartile range, over the median."""
    if len(times) == 1:
        return 0
    low, middle, high = quantiles(times, method="inclusive")
    return (high - low) / middle


def speedup(stock: Sequence[float], times: Sequence[float]) -> float:
    """Times of one round are compared, because they had much the same clocks."""
    return median(before / after for before, after in zip(stock, times, strict=True))
