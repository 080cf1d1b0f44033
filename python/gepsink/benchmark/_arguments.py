"""The bytes that the harness gives a compiled Triton kernel."""

import math
import random
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field

# A prime, so that no round error in an index finds the same value again.
PERIOD = 65521
FORMATS = {"fp16": "e", "fp32": "f"}
# Triton ends every parameter list with two pointers that these kernels do not use.
SCRATCH_POINTERS = [bytes(8)] * 2


@dataclass(frozen=True)
class Buffer:
    """A contiguous tensor. An input holds normally distributed numbers."""

    shape: tuple[int, ...]
    is_output: bool = False
    element: str = "fp16"

    @property
    def size(self) -> int:
        return math.prod(self.shape) * struct.calcsize(FORMATS[self.element])

    @property
    def role(self) -> str:
        return "output" if self.is_output else "input"


@dataclass(frozen=True)
class CompiledLaunch:
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    dynamic_shared_bytes: int
    # Every integer fits in 32 bits.
    arguments: Mapping[str, Buffer | float]
    constants: Mapping[str, Buffer] = field(default_factory=dict)

    @property
    def buffers(self) -> dict[str, Buffer]:
        return {n: a for n, a in self.arguments.items() if isinstance(a, Buffer)}

    def pattern(self, name: str, addresses: Mapping[str, int]) -> bytes:
        buffer, source = self.buffers[name], random.Random(name)
        if buffer.is_output:
            return b"\xff"
        values = (source.gauss(0, 1) for _ in range(PERIOD))
        return struct.pack(f"<{PERIOD}{FORMATS[buffer.element]}", *values)

    def argument_bytes(
        self, addresses: Mapping[str, int], shared_start: int
    ) -> list[bytes]:
        return [
            struct.pack("<Q", addresses[name])
            if isinstance(value, Buffer)
            else struct.pack("<i" if isinstance(value, int) else "<f", value)
            for name, value in self.arguments.items()
        ] + SCRATCH_POINTERS
