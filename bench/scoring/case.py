"""A case's figures: how much of the way from stock to its ideal the default closes."""

from dataclasses import dataclass

GOAL = 0.8
# An ideal counts if it takes at most this much of stock's time.
WORTH = 0.99


@dataclass(frozen=True)
class Case:
    name: str
    # Multiples of stock's warm time.
    ideal: float = 1
    chosen: float = 1
    # Why it has no figures. That misses the goal.
    error: str = ""

    @property
    def closed(self) -> float | None:
        """None if the ideal gains too little to count."""
        return None if self.ideal > WORTH else (1 - self.chosen) / (1 - self.ideal)

    @property
    def is_met(self) -> bool:
        return self.closed is not None and self.closed >= GOAL

    @property
    def is_missed(self) -> bool:
        """A case whose ideal gains too little is neither met nor missed."""
        return bool(self.error) or (self.closed is not None and not self.is_met)
