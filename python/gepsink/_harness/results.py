"""What a job's records add up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import StatisticsError, correlation, fmean, median, quantiles

from gepsink._harness.contest import Record
from gepsink._harness.job import MODES, Job, Variant

# Any two points correlate perfectly, one way or the other.
FEWEST_POINTS = 3


@dataclass
class Outcome:
    variant: Variant
    fault: str | None = "not run"
    registers: int | None = None
    scratch: int | None = None
    # For each mode, the mean time of a launch in each round.
    milliseconds: dict[str, list[float]] = field(
        default_factory=lambda: {mode: [] for mode in MODES}
    )
    is_late: bool = False
    # Whether the bits that were read back are stock's, and whether some were not read.
    is_exact: bool = True
    is_sampled: bool = False


@dataclass
class Result:
    name: str
    outcomes: list[Outcome]  # stock is first, and the control second
    error: str | None = None

    @property
    def has_failed(self) -> bool:
        return bool(self.error) or any(outcome.fault for outcome in self.outcomes)

    def ratio(self, outcome: Outcome, mode: str) -> float | None:
        """Over stock's time in the same round, which had much the same clocks."""
        times = outcome.milliseconds[mode], self.outcomes[0].milliseconds[mode]
        ratios = [own / stock for own, stock in zip(*times, strict=False)]
        return median(ratios) if ratios else None


def collect(job: Job, records: Iterable[Record]) -> Result:
    outcomes = {variant.label: Outcome(variant) for variant in job.contestants}
    result, running = Result(job.name, list(outcomes.values())), ""
    for record in records:
        kind, label = record["kind"], record.get("variant", "")
        if kind == "check":
            outcome = outcomes[label]
            outcome.fault, outcome.registers = record["fault"], record["registers"]
            outcome.scratch, outcome.is_exact = record["scratch"], record["is_exact"]
            outcome.is_sampled = record["is_sampled"]
        elif kind == "turn":
            outcome = outcomes[label]
            outcome.milliseconds[record["mode"]].append(fmean(record["milliseconds"]))
            outcome.is_late |= record["is_late"]
        elif kind == "error":
            result.error = record["cause"]
            if running:
                outcomes[running].fault = result.error
        running = label if kind == "start" else ""
    return result


def spread(times: Sequence[float]) -> float | None:
    """The interquartile range, over the median."""
    if len(times) < 2:
        return None
    low, middle, high = quantiles(times, method="inclusive")
    return (high - low) / middle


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
