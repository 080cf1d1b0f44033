"""What a buffer starts with: a pattern of bytes, which repeats to the buffer's end.

So a buffer of many gigabytes costs no more to describe than a small one.
"""

import importlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# NumPy lacks bf16, which is the upper half of an fp32.
DTYPES = {
    "bf16": "<u2",
    **{f"fp{8 * size}": f"<f{size}" for size in (2, 4, 8)},
    **{f"{sign}{8 * size}": f"<{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)},
}
# Primes, so that no round error in an index finds the same value again.
PERIOD, BLOCK_PERIOD = 65521, 1021
SCALES = (0.001, 0.02)


def width(element: str) -> int:
    if element not in DTYPES:
        raise ValueError(f"{element!r} is none of the types {', '.join(DTYPES)}")
    return np.dtype(DTYPES[element]).itemsize


def is_float(element: str) -> bool:
    return element[0] not in "iu"


def encode(values: ArrayLike, element: str) -> bytes:
    if element == "bf16":
        values = np.asarray(values, "<f4").view("<u4") >> 16
    return np.asarray(values).astype(DTYPES[element]).tobytes()


def decode(data: bytes, element: str) -> NDArray[Any]:
    values = np.frombuffer(data, DTYPES[element])
    return (values.astype("<u4") << 16).view("<f4") if element == "bf16" else values


@dataclass(frozen=True)
class Uniform:
    """Random numbers. Integers are below `high`."""

    low: float = -1
    high: float = 1

    def pattern(self, element: str, random: np.random.Generator) -> bytes:
        if is_float(element):
            return encode(random.uniform(self.low, self.high, PERIOD), element)
        return encode(random.integers(int(self.low), int(self.high), PERIOD), element)


@dataclass(frozen=True)
class Values:
    values: tuple[float, ...]

    def pattern(self, element: str, random: np.random.Generator) -> bytes:
        return encode(self.values, element)


@dataclass(frozen=True)
class Poison:
    """All bits are set: a NaN of every floating type."""

    def pattern(self, element: str, random: np.random.Generator) -> bytes:
        return b"\xff" * width(element)


@dataclass(frozen=True)
class Blocks:
    """Quantized blocks of `size` bytes. Any bits are valid, but for fp16 scales."""

    size: int
    scale_offsets: tuple[int, ...] = ()

    def pattern(self, element: str, random: np.random.Generator) -> bytes:
        blocks = random.integers(256, size=(BLOCK_PERIOD, self.size), dtype=np.uint8)
        for offset in self.scale_offsets:
            scales = random.uniform(*SCALES, (BLOCK_PERIOD, 1)).astype("<f2")
            blocks[:, offset : offset + 2] = scales.view(np.uint8)
        return blocks.tobytes()


@dataclass(frozen=True)
class Computed:
    """Data with a structure: what MODULE.FUNCTION in `launches.problems` returns."""

    function: str
    arguments: tuple[int, ...] = ()

    def pattern(self, element: str, random: np.random.Generator) -> bytes:
        module, _, name = self.function.partition(".")
        problem = importlib.import_module(f"launches.problems.{module}")
        return encode(getattr(problem, name)(*self.arguments), element)


ZEROS = Values((0,))
