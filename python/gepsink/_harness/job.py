"""What is timed: one launch, of a kernel that was compiled in several ways."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

STOCK, CONTROL = "stock", "stock again"
# The data stays in the caches, or comes from memory.
WARM, STREAMED = MODES = ("warm", "streamed")
# A variant may have a time by the planner's model, and by the executor's for each mode.
PLANNER = "planner"
# Starts the names of plans that are forced, which only some kernels have.
FORCED = "plan="


def matches(text: str, name: str) -> bool:
    """A dot stands for any text, so cupy.rank finds cupy.ndimage.rank_2d."""
    return bool(re.search(".*".join(map(re.escape, text.split("."))), name))


class Buffer(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def element(self) -> str:
        """Such as fp32, bf16 or u8."""

    @property
    def role(self) -> str:
        """One of input, output, updated, and unordered for an order that varies."""


class Launch(Protocol):
    """What the harness reads of a launch, such as those of bench/launches."""

    @property
    def grid(self) -> tuple[int, int, int]: ...

    @property
    def block(self) -> tuple[int, int, int]: ...

    @property
    def dynamic_shared_bytes(self) -> int: ...

    @property
    def buffers(self) -> Mapping[str, Buffer]: ...

    @property
    def constants(self) -> Mapping[str, Buffer]: ...

    def pattern(self, name: str, addresses: Mapping[str, int]) -> bytes:
        """The bytes that repeat through a buffer or a constant."""

    def argument_bytes(
        self, addresses: Mapping[str, int], shared_start: int
    ) -> list[bytes]: ...


@dataclass
class Variant:
    """One distinct machine code, with the names of all the ways that give it."""

    names: list[str]
    binary: bytes
    plan: str = "-"
    # Times over stock's, for PLANNER, WARM and STREAMED.
    models: dict[str, float] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return ", ".join(self.names)


@dataclass(frozen=True)
class Job:
    name: str
    symbol: str
    launch: Launch
    variants: Sequence[Variant]  # stock is first

    @property
    def contestants(self) -> list[Variant]:
        """How far a second copy of stock is from the first shows the noise."""
        stock, *plans = self.variants
        return [stock, Variant([CONTROL], stock.binary), *plans]
