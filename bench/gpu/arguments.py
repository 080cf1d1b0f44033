"""What a launch consists of."""

from dataclasses import dataclass, field

import numpy as np

from buffers import Buffer, Numbers

Scalar = np.int32 | np.uint64 | np.float32 | np.float64


@dataclass(frozen=True)
class Struct:
    """Passed by value: the address of its buffer, if it has one, then 64-bit words."""

    buffer: Buffer | None
    words: tuple[int, ...]

    @property
    def size(self) -> int:
        return 8 * (len(self.words) + (self.buffer is not None))


Argument = Buffer | Scalar | Struct


@dataclass(frozen=True)
class Launch:
    name: str
    file: str  # in the corpus or the science set, without ".ll"
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    arguments: dict[str, Argument]  # in order, named as in the source
    # The variables in constant memory that the host fills.
    constants: dict[str, Numbers] = field(default_factory=dict)

    @property
    def buffers(self) -> dict[str, Buffer]:
        held = {
            name: argument.buffer if isinstance(argument, Struct) else argument
            for name, argument in self.arguments.items()
        }
        return {name: each for name, each in held.items() if isinstance(each, Buffer)}
