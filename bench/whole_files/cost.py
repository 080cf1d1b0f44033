"""What builds may cost, as multiples of stock's processor time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from whole_files.builds import Times
from whole_files.judge import Verdict
from whole_files.rows import STREAMS

NO_GAIN = "Cold, a file in which nothing gains"
# The most for the geometric mean, and for any one row.
TARGETS = {
    "Cold, HIP": (2.5, 5.0),
    "Cold, CUDA": (2.5, 5.0),
    NO_GAIN: (1.3, None),
    "Warm cache": (1.15, None),
    "Locked": (1.15, None),
}


@dataclass(frozen=True)
class Cost:
    kind: str
    mean: float
    worst: float
    wall_mean: float

    @property
    def is_met(self) -> bool:
        mean, worst = TARGETS[self.kind]
        return self.mean <= mean and self.worst <= (worst or self.worst)


def builds(verdict: Verdict) -> dict[str, Times]:
    language = "CUDA" if re.search(r" sm_\d", verdict.row) else "HIP"
    cold = NO_GAIN if verdict.row.startswith(f"{STREAMS} ") else f"Cold, {language}"
    return {cold: verdict.planned_times, **verdict.again}


def costs(verdicts: Sequence[Verdict]) -> Iterator[Cost]:
    for kind in TARGETS:
        pairs = [
            (builds(v)[kind], v.stock_times) for v in verdicts if kind in builds(v)
        ]
        ratios = [new.processor_seconds / old.processor_seconds for new, old in pairs]
        walls = [new.wall_seconds / old.wall_seconds for new, old in pairs]
        if pairs:
            yield Cost(kind, geometric_mean(ratios), max(ratios), geometric_mean(walls))
