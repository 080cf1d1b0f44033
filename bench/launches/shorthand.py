"""Short ways to write the usual arguments."""

import math
from collections.abc import Sequence

from launches.contents import ZEROS, Computed, Poison, Uniform, Values, width
from launches.description import (
    POINTER_BYTES,
    Buffer,
    Pointer,
    Role,
    Scalar,
    Struct,
    Triple,
    align,
)

NULL = Scalar("u64", 0)


def i32(value: int) -> Scalar:
    return Scalar("i32", value)


def i64(value: int) -> Scalar:
    return Scalar("i64", value)


def f32(value: float) -> Scalar:
    return Scalar("fp32", value)


def f64(value: float) -> Scalar:
    return Scalar("fp64", value)


def integers(**values: int) -> dict[str, Scalar]:
    return {name: i32(value) for name, value in values.items()}


def numbers(element: str, count: int, low: float = -1, high: float = 1) -> Buffer:
    return Buffer(element, count, "input", Uniform(low, high))


def updated(element: str, count: int, low: float = -1, high: float = 1) -> Buffer:
    return Buffer(element, count, "updated", Uniform(low, high))


def output(element: str, count: int) -> Buffer:
    return Buffer(element, count, "output", Poison())


def zeros(element: str, count: int, role: Role = "input") -> Buffer:
    return Buffer(element, count, role, ZEROS)


def listed(element: str, values: Sequence[float], role: Role = "input") -> Buffer:
    return Buffer(element, len(values), role, Values(tuple(values)))


def computed(
    element: str, count: int, function: str, *arguments: int, role: Role = "input"
) -> Buffer:
    return Buffer(element, count, role, Computed(function, arguments))


def struct(*members: Scalar | Buffer | Pointer) -> Struct:
    """Lay the members out as C does."""
    placed, end, alignment = {}, 0, 1
    for member in members:
        size = width(member.element) if isinstance(member, Scalar) else POINTER_BYTES
        placed[align(end, size)] = member
        end, alignment = align(end, size) + size, max(alignment, size)
    return Struct(align(end, alignment), placed)


def covering(sizes: Sequence[int], block: Sequence[int]) -> tuple[Triple, Triple]:
    """The grid and the block that give each point of these sizes a thread."""
    x, y, z = (*block, 1, 1)[:3]
    across, down, deep = (*sizes, 1, 1)[:3]
    return (math.ceil(across / x), math.ceil(down / y), math.ceil(deep / z)), (x, y, z)
