"""What builds may cost, as multiples of stock's processor time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from whole_files.builds import Times
from whole_files.judge import Verdict
from whole_files.rows import STREAMS

NO_GAIN = "Cold, a file in which nothing gains"
# On a shared machine, one build's time can be half off. What disturbs it only adds.
RUNS = 3


@dataclass(frozen=True)
class Limit:
    """The most for the geometric mean, and for any one row."""

    mean: float
    worst: float | None = None

    def __str__(self) -> str:
        return ", at most ".join(f"{it:g}" for it in (self.mean, self.worst) if it)


# Each kind's target and floor. A missed target is shown, and fails nothing. A floor is
# above what was last measured by as much as timings vary.
LIMITS = {
    "Cold, HIP": (Limit(2.5, 5), Limit(3.2, 5)),
    "Cold, CUDA": (Limit(2.5, 5), Limit(2, 3.5)),
    NO_GAIN: (Limit(1.3), Limit(1.3)),
    "Warm cache": (Limit(1.15), Limit(1.2)),
    "Locked": (Limit(1.15), Limit(1.2)),
}


@dataclass(frozen=True)
class Cost:
    kind: str
    mean: float
    worst: float
    wall_mean: float

    def is_within(self, limit: Limit) -> bool:
        return self.mean <= limit.mean and self.worst <= (limit.worst or self.worst)

    @property
    def is_met(self) -> bool:
        return self.is_within(LIMITS[self.kind][0])

    @property
    def holds(self) -> bool:
        return self.is_within(LIMITS[self.kind][1])


def quickest(runs: Iterable[Verdict]) -> list[Verdict]:
    """One for each row, with the least times that each of its builds took."""

    def least(one: Times, other: Times) -> Times:
        return min(one, other, key=lambda it: it.processor_seconds)

    found: dict[str, Verdict] = {}
    for new in runs:
        old = found.get(new.row, new)
        found[new.row] = replace(
            old,
            stock_times=least(old.stock_times, new.stock_times),
            planned_times=least(old.planned_times, new.planned_times),
            again={kind: least(it, new.again[kind]) for kind, it in old.again.items()},
        )
    return list(found.values())


def builds(verdict: Verdict) -> dict[str, Times]:
    language = "CUDA" if re.search(r" sm_\d", verdict.row) else "HIP"
    cold = NO_GAIN if verdict.row.startswith(f"{STREAMS} ") else f"Cold, {language}"
    return {cold: verdict.planned_times, **verdict.again}


def costs(verdicts: Sequence[Verdict]) -> Iterator[Cost]:
    for kind in LIMITS:
        pairs = [
            (builds(v)[kind], v.stock_times) for v in verdicts if kind in builds(v)
        ]
        ratios = [new.processor_seconds / old.processor_seconds for new, old in pairs]
        walls = [new.wall_seconds / old.wall_seconds for new, old in pairs]
        if pairs:
            yield Cost(kind, geometric_mean(ratios), max(ratios), geometric_mean(walls))
