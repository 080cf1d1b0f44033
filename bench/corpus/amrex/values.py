"""The values that AMReX's lambdas capture: their C++ types, and their bytes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from launches.contents import Uniform, width
from launches.description import (
    POINTER_BYTES,
    Buffer,
    Pointer,
    Role,
    Scalar,
    Struct,
    align,
)
from launches.shorthand import NULL, f64, i32, i64

Member = Scalar | Buffer | Struct
# Some are divisors.
POSITIVE = Uniform(0.5, 1.5)


def record(*parts: Member) -> Struct:
    """Lay out a C++ class, whose members may be classes."""
    members: dict[int, Scalar | Buffer | Pointer] = {}
    end, widest = 0, 1
    for part in parts:
        inner = part.members if isinstance(part, Struct) else {0: part}
        alignment = max(
            width(it.element) if isinstance(it, Scalar) else POINTER_BYTES
            for it in inner.values()
        )
        start = align(end, alignment)
        members |= {start + offset: it for offset, it in inner.items()}
        end = start + (part.size if isinstance(part, Struct) else alignment)
        widest = max(widest, alignment)
    return Struct(align(end, widest), members)


def in_memory(entries: Sequence[Struct]) -> Buffer:
    table = record(*entries)
    return Buffer("u8", table.size, "input", table)


@dataclass(frozen=True)
class Box:
    low: tuple[int, ...]
    end: tuple[int, ...]  # exclusive

    @property
    def lengths(self) -> list[int]:
        return [end - low for low, end in zip(self.low, self.end, strict=True)]

    @property
    def points(self) -> int:
        return math.prod(self.lengths)

    def indexer(self) -> Struct:
        """BoxIndexer, which takes a point's number to its coordinates."""
        x, y, _ = self.lengths
        count = Scalar("u64", self.points)
        return record(count, divider(x), divider(x * y), *map(i32, self.low))


def divider(divisor: int) -> Struct:
    """FastDivmodU64: the divisor, a multiplier, a shift, and whether to round up."""
    shift = divisor.bit_length() - 1
    down = (1 << shift + 64) // divisor
    up = ((1 << shift + 64) + (1 << shift)) // divisor
    multiplier, rounds = (0, False) if divisor == 1 << shift else (up, up == down)
    wide = Scalar("u64", divisor), Scalar("u64", multiplier)
    return record(*wide, i32(shift), i32(rounds))


@dataclass(frozen=True)
class Field:
    """An array for each box of cells."""

    nodal: str = ""  # the axes along which it has a point more
    ghosts: int = 0
    components: int = 1
    is_coarse: bool = False
    role: Role = "input"
    element: str = "fp64"
    contents: Uniform = POSITIVE
    # It is only the layer of cells on one side, such as "-x": in the box, or beyond it.
    side: str = ""
    is_beyond: bool = False

    def box(self, cells: Box, ghosts: int = 0) -> Box:
        scale = 2 if self.is_coarse else 1
        low = [it // scale - ghosts for it in cells.low]
        end = [
            it // scale + ghosts + (axis in self.nodal)
            for it, axis in zip(cells.end, "xyz", strict=True)
        ]
        if self.side:
            n, is_low = "xyz".index(self.side[1]), self.side[0] == "-"
            low[n] = low[n] - self.is_beyond if is_low else end[n] - 1 + self.is_beyond
            end[n] = low[n] + 1
        return Box(tuple(low), tuple(end))

    def array(self, cells: Box) -> Struct:
        """Array4: the pointer, three strides, and the bounds of four indices."""
        box = self.box(cells, self.ghosts)
        x, y, z = box.lengths
        count = box.points * self.components
        return record(
            Buffer(self.element, count, self.role, self.contents),
            *map(i64, (x, x * y, x * y * z)),
            *map(i32, (*box.low, 0, *box.end, self.components)),
        )

    def arrays(self, boxes: Sequence[Box]) -> Struct:
        """MultiArray4: a table on the device, and its copy on the host."""
        return record(in_memory([self.array(box) for box in boxes]), NULL)

    @property
    def element_type(self) -> str:
        name = "Real" if self.element == "fp64" else "int"
        return f"{name} const" if self.role == "input" else name


@dataclass(frozen=True)
class Constant:
    type: str
    value: Member


def real(value: float) -> Constant:
    return Constant("Real", f64(value))


def integer(value: int) -> Constant:
    return Constant("int", i32(value))
