"""A kernel's figures before and after a pipeline, and when that is WORSE."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from scoring.measure import Figures
from scoring.overhead import Overhead

FIGURES = ("registers", "spill_bytes", "occupancy", "instructions", "loop_instructions")
# The extra instructions, in percent, that a kernel may pay for what it gains.
ALLOWANCE_FOR_NOTHING = 2
ALLOWANCE_FOR_A_GAIN = 10
ALLOWANCE_FOR_DOUBLED_OCCUPANCY = 25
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
    stock: Figures
    candidate: Figures
    opt_seconds: float
    # If so, the launch may hold occupancy below what the registers allow.
    dynamic_shared_memory: bool
    overhead: Overhead | None

    @property
    def source(self) -> str:
        """The project that the kernel is from: files are named SOURCE.KERNEL.ll."""
        return Path(self.file).name.partition(".")[0]

    def pair(self, figure: str) -> tuple[int, int]:
        return getattr(self.stock, figure), getattr(self.candidate, figure)

    def gain(self, figure: str) -> int:
        """Positive if the candidate is better, negative if stock is."""
        before, after = self.pair(figure)
        return after - before if figure == "occupancy" else before - after

    @property
    def allowance(self) -> int:
        before, after = self.pair("occupancy")
        if after > before and not self.dynamic_shared_memory:
            doubled = after >= 2 * before
            return ALLOWANCE_FOR_DOUBLED_OCCUPANCY if doubled else ALLOWANCE_FOR_A_GAIN
        spills_less = self.gain("spill_bytes") > 0
        return ALLOWANCE_FOR_A_GAIN if spills_less else ALLOWANCE_FOR_NOTHING

    @property
    def worse(self) -> bool:
        if self.gain("spill_bytes") < 0 or self.gain("occupancy") < 0:
            return True
        pairs = map(self.pair, ("instructions", "loop_instructions"))
        return any(100 * (new - old) > self.allowance * old for old, new in pairs)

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
