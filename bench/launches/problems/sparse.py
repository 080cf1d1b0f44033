"""The seven-point Laplacian on a cube of `side` points, in each sparse format."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDTH = 7
# Which of a row's seven entries a matrix has.
WHOLE, LOWER, STRICTLY_LOWER = 7, 4, 3
SLICE_ROWS = 32


def count(side: int, part: int = WHOLE) -> int:
    """The entries that are not zero."""
    has_diagonal = part >= LOWER
    return has_diagonal * side**3 + (part - has_diagonal) * (side**3 - side**2)


@cache
def stencil(side: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each row, seven columns, and whether each is inside the cube."""
    rows = np.arange(side**3, dtype=np.int32)[:, None]
    steps = np.array([-(side**2), -side, -1, 0, 1, side, side**2], np.int32)
    moved = rows // np.maximum(abs(steps), 1) % side + np.sign(steps)
    return rows + steps, (moved >= 0) & (moved < side)


def starts(side: int, part: int = WHOLE) -> NDArray[Any]:
    return np.concatenate([[0], stencil(side)[1][:, :part].sum(axis=1).cumsum()])


def columns(side: int, part: int = WHOLE) -> NDArray[Any]:
    places, inside = stencil(side)
    return np.extract(inside[:, :part], places[:, :part])


def rows(side: int, part: int = WHOLE) -> NDArray[Any]:
    return np.repeat(np.arange(side**3, dtype=np.int32), np.diff(starts(side, part)))


def values(side: int, part: int = WHOLE) -> NDArray[Any]:
    return np.where(rows(side, part) == columns(side, part), np.int8(6), np.int8(-1))


def coordinates(side: int) -> NDArray[Any]:
    return np.stack([rows(side), columns(side)], axis=1)


def group_boundaries(side: int, groups: int) -> NDArray[Any]:
    """Whole rows, with about as many entries in each group."""
    first = starts(side)
    return first[np.searchsorted(first, np.linspace(0, first[-1], groups + 1))]


def row_blocks(side: int, most_rows: int) -> NDArray[Any]:
    return np.append(np.arange(0, side**3, most_rows), side**3)


def padded(side: int, entries: NDArray[Any], rows_at_once: int) -> NDArray[Any]:
    """ELL: zeros fill each row up, and `rows_at_once` rows are stored by columns."""
    table = np.zeros((side**3, WIDTH), entries.dtype)
    table[np.arange(WIDTH) < np.diff(starts(side))[:, None]] = entries
    return table.reshape(-1, rows_at_once, WIDTH).transpose(0, 2, 1)


def padded_columns(side: int, rows_at_once: int) -> NDArray[Any]:
    return padded(side, columns(side), rows_at_once)


def padded_values(side: int, rows_at_once: int) -> NDArray[Any]:
    return padded(side, values(side), rows_at_once)


def slice_starts(side: int) -> NDArray[Any]:
    return np.arange(side**3 // SLICE_ROWS) * SLICE_ROWS * WIDTH


def block_diagonal(side: int, blocks: int) -> NDArray[Any]:
    """Which strictly lower entries join two rows of one block."""
    size = side**3 // blocks
    own, other = rows(side, STRICTLY_LOWER), columns(side, STRICTLY_LOWER)
    return np.asarray(own // size == other // size)


def block_starts(side: int, blocks: int) -> NDArray[Any]:
    kept = rows(side, STRICTLY_LOWER)[block_diagonal(side, blocks)]
    return np.searchsorted(kept, np.arange(side**3 + 1))


def block_columns(side: int, blocks: int) -> NDArray[Any]:
    return np.extract(block_diagonal(side, blocks), columns(side, STRICTLY_LOWER))
