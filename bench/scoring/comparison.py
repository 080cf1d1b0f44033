"""A kernel's figures before and after a pipeline."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from gepsink._kernels.figures import FIGURES
from scoring.measure import Measured
from scoring.overhead import Overhead

# Added to both sides when ranking, so that 0 -> 4 bytes is not an infinite loss.
SPILL_SMOOTHING_BYTES = 256


@dataclass(frozen=True)
class Failure:
    file: str
    stage: str
    message: str


@dataclass(frozen=True)
class Comparison:
    file: str
    target: str
    stock: Measured
    candidate: Measured
    opt_seconds: float
    # If so, the launch may hold occupancy below what the registers allow.
    dynamic_shared_memory: bool
    overhead: Overhead | None
    # It breaks a promise: it spills more, or holds fewer waves.
    worse: bool = field(init=False)

    def __post_init__(self) -> None:
        worse = self.gain("spill_bytes") < 0 or self.gain("occupancy") < 0
        object.__setattr__(self, "worse", worse)

    @property
    def source(self) -> str:
        """The project that the kernel is from: files are named SOURCE.KERNEL.ll."""
        return Path(self.file).name.partition(".")[0]

    def pair(self, figure: str) -> tuple[float, float]:
        return getattr(self.stock, figure), getattr(self.candidate, figure)

    def gain(self, figure: str) -> float:
        """Positive if the candidate is better, negative if stock is."""
        before, after = self.pair(figure)
        return after - before if figure == "occupancy" else before - after

    @property
    def cost(self) -> float:
        """One number to rank by: the geomean of the five ratios. Lower is better."""
        ratios = []
        for figure in FIGURES:
            smoothing = SPILL_SMOOTHING_BYTES if figure == "spill_bytes" else 1
            before, after = (value + smoothing for value in self.pair(figure))
            ratios.append(before / after if figure == "occupancy" else after / before)
        return geometric_mean(ratios)


def mean_change(group: Iterable[Comparison], figure: str) -> float | None:
    """The geomean of after / before, less one, over the kernels where neither is 0."""
    pairs = (kernel.pair(figure) for kernel in group)
    ratios = [after / before for before, after in pairs if before and after]
    return geometric_mean(ratios) - 1 if ratios else None


def as_json(record: Any) -> dict[str, Any]:
    """Return the fields of a dataclass, less the figure that is not shown."""
    return asdict(
        record, dict_factory=lambda items: {k: v for k, v in items if k != "wave_limit"}
    )
