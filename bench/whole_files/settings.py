"""The settings of a build, and a few combinations that hold every pair of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, product

PROCESSORS = ("gfx90a", "gfx942", "gfx1100", "sm_80", "sm_90", "sm_120")
LEVELS = (1, 2, 3)
SWITCHES = list(product((False, True), repeat=3))


@dataclass(frozen=True)
class Settings:
    processor: str
    level: int
    debug: bool
    cap: bool
    rdc: bool

    @property
    def is_cuda(self) -> bool:
        return self.processor.startswith("sm_")

    def __str__(self) -> str:
        switches = {"-g": self.debug, "cap": self.cap, "rdc": self.rdc}
        words = [word for word, is_on in switches.items() if is_on]
        return " ".join([self.processor, f"-O{self.level}", *words])


def pairs(rows: Iterable[Settings]) -> set[object]:
    # The language counts too, since each switch does something else in HIP and in CUDA.
    return {
        (settings.is_cuda, pair)
        for settings in rows
        for pair in combinations(vars(settings).items(), 2)
    }


def variety(rows: list[Settings]) -> tuple[int, int]:
    """Pairs rank first, and then whole combinations of the switches."""
    switches = {(row.is_cuda, row.debug, row.cap, row.rdc) for row in rows}
    return len(pairs(rows)), len(switches)


def covering() -> list[Settings]:
    """Each processor at each level, with the switches that add the most new pairs."""
    chosen: list[Settings] = []
    for processor in PROCESSORS:
        choices = [
            [Settings(processor, level, *switches) for switches in SWITCHES]
            for level in LEVELS
        ]
        chosen += max(product(*choices), key=lambda new: variety([*chosen, *new]))
    return chosen
