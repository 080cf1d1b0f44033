"""The buffers that a kernel is given, and the bytes that they start with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Element = Literal["fp64", "fp32", "fp16", "bf16"]
WIDTHS: dict[Element, int] = {"fp64": 8, "fp32": 4, "fp16": 2, "bf16": 2}
# Repeated, this byte is a NaN of every element type.
POISON = 0xFF
SCALES = (0.001, 0.02)


def encode(values: NDArray[np.float32], element: Element) -> Bytes:
    if element == "bf16":
        return (values.view(np.uint32) >> 16).astype(np.uint16).view(np.uint8)
    return values.astype(f"f{WIDTHS[element]}", copy=False).view(np.uint8)


def decode(data: Bytes, element: Element) -> NDArray[np.floating[Any]]:
    """The values, in no fewer than 32 bits."""
    if element == "bf16":
        return (data.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    width = WIDTHS[element]
    return data.view(f"f{width}").astype(f"f{max(width, 4)}", copy=False)


@dataclass(frozen=True)
class Numbers:
    """An input, uniform between two bounds."""

    element: Element
    count: int
    low: float = -1
    high: float = 1

    def contents(self, random: np.random.Generator) -> Bytes:
        values = random.random(self.count, dtype=np.float32)
        values *= self.high - self.low
        values += self.low
        return encode(values, self.element)


@dataclass(frozen=True)
class Updated(Numbers):
    """Numbers that the kernel changes in place, and so an output."""


@dataclass(frozen=True)
class Computed:
    """An input with a structure, such as indices."""

    values: Callable[[], NDArray[Any]]

    def contents(self, random: np.random.Generator) -> Bytes:
        return self.values().view(np.uint8)


@dataclass(frozen=True)
class Blocks:
    """An input of quantized blocks, in which any bits are valid but for fp16 scales."""

    size: int
    count: int
    scale_offsets: tuple[int, ...] = ()

    def contents(self, random: np.random.Generator) -> Bytes:
        blocks = random.integers(256, size=(self.count, self.size), dtype=np.uint8)
        for offset in self.scale_offsets:
            scales = Numbers("fp16", self.count, *SCALES).contents(random)
            blocks[:, offset : offset + 2] = scales.reshape(-1, 2)
        return blocks.ravel()


@dataclass(frozen=True)
class Output:
    """A buffer that the kernel writes in full and never reads."""

    element: Element
    count: int

    def contents(self, random: np.random.Generator) -> Bytes:
        return np.full(self.count * WIDTHS[self.element], POISON, np.uint8)


Buffer = Numbers | Computed | Blocks | Output
