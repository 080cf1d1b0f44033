"""Spearman's rank correlation, which `statistics` lacks before Python 3.12."""

from collections.abc import Sequence
from statistics import StatisticsError, correlation

# Any two points correlate perfectly, one way or the other.
FEWEST_POINTS = 3


def ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    ordered = sorted(values)
    return [ordered.index(value) + (ordered.count(value) + 1) / 2 for value in values]


def spearman(points: Sequence[tuple[float, float]]) -> float | None:
    """None for too few points, or if either coordinate never changes."""
    if len(points) < FEWEST_POINTS:
        return None
    try:
        return correlation(ranks([x for x, _ in points]), ranks([y for _, y in points]))
    except StatisticsError:
        return None
