# mypy: no-warn-return-any
"""A periodic box of water with as many atoms as DHFR, and OpenMM's lists for it.

Molecules sit on a lattice in random orientations. Their order snakes through the box,
so that a block of 32 atoms is compact, as it is after OpenMM's sorting.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
ATOMS, TILE, BLOCKS, EXCLUSION_TILES = 23558, 32, 737, 2100
PADDED, MOLECULES = TILE * BLOCKS, ATOMS // 3
SITES, BOX, CUTOFF, PADDED_CUTOFF, PME_SIDE = 20, 6.223, 0.9, 0.99, 56
OH, HH = 0.09572, 0.15139
ELLIPSOID_NEIGHBORS, CCMA_WIDTH = 64, 12


@cache
def sites() -> Array:
    """Cubes of eight, back and forth along each row and each plane."""
    half = SITES // 2
    x, y, z = np.indices((half, half, half)).reshape(3, -1)
    z = np.where((x * half + y) % 2, half - 1 - z, z)
    y = np.where(x % 2, half - 1 - y, y)
    corners = np.indices((2, 2, 2)).reshape(3, -1).T
    return np.reshape(2 * np.stack([x, y, z], axis=1)[:, None] + corners, (-1, 3))


@cache
def positions() -> Array:
    """Each atom's place and charge."""
    frames = np.linalg.qr(np.random.default_rng(0).normal(size=(SITES**3, 3, 3)))[0]
    height = (OH**2 - (HH / 2) ** 2) ** 0.5
    shape = np.array([(0, 0, 0), (height, HH / 2, 0), (height, -HH / 2, 0)])
    places = (sites()[:, None] + 0.5) * BOX / SITES + shape @ frames
    charges = np.tile([-0.834, 0.417, 0.417], SITES**3)
    return np.column_stack([places.reshape(-1, 3), charges])[:PADDED].astype("f4")


def grid_order() -> Array:
    """Each atom and its cell in the PME grid, sorted by the cell."""
    cell = (positions()[:ATOMS, :3] / BOX * PME_SIDE).astype(int) % PME_SIDE
    index = cell @ [PME_SIDE**2, PME_SIDE, 1]
    return np.stack([np.argsort(index, kind="stable"), np.sort(index)], axis=1)


def bounds() -> tuple[Array, Array]:
    blocks = positions().reshape(BLOCKS, TILE, 4)
    return blocks.min(axis=1), blocks.max(axis=1)


def half_sizes() -> Array:
    low, high = bounds()
    return np.asarray((high - low) / 2 * [1, 1, 1, 0])


def centers() -> Array:
    """The fourth number is the radius."""
    radii = np.linalg.norm(half_sizes(), axis=1)
    return np.column_stack([np.mean(bounds(), axis=0)[:, :3], radii])


def sorted_blocks() -> Array:
    sizes = half_sizes().sum(axis=1)
    return np.stack([np.sort(sizes), np.argsort(sizes)], axis=1)


def sorted_centers() -> Array:
    return centers().take(sorted_blocks()[:, 1].astype(int), axis=0)


def sorted_half_sizes() -> Array:
    return half_sizes().take(sorted_blocks()[:, 1].astype(int), axis=0)


def exclusion_tiles() -> Array:
    """Each block with itself, and with those just before it."""
    pairs = [(x, x - gap) for gap in range(3) for x in range(gap, BLOCKS)]
    return np.array(sorted(pairs[:EXCLUSION_TILES]))


def excluded() -> Array:
    table = np.zeros((BLOCKS, BLOCKS), bool)
    table[tuple(exclusion_tiles().T)] = True
    return table | table.T


def exclusion_indices() -> Array:
    return excluded().nonzero()[1]


def exclusion_starts() -> Array:
    return np.concatenate([[0], excluded().sum(axis=1).cumsum()])


def nearest_image(deltas: Array) -> Array:
    return deltas - np.float32(BOX) * np.rint(deltas / np.float32(BOX))


@cache
def neighbors() -> list[Array]:
    """For each block, the atoms of later blocks that are near it, in whole tiles."""
    places, skipped, lists = positions()[:, :3], excluded(), []
    for x, (center, size) in enumerate(zip(centers(), half_sizes(), strict=True)):
        later = np.arange((x + 1) * TILE, ATOMS)
        gaps = abs(nearest_image(places[later] - center[:3])) - size[:3]
        close = later[(gaps < PADDED_CUTOFF).all(axis=1) & ~skipped[x, later // TILE]]
        deltas = nearest_image(places[close, None] - places[x * TILE :][:TILE])
        near = close[((deltas**2).sum(axis=2) < PADDED_CUTOFF**2).any(axis=1)]
        lists.append(np.append(near, np.full(-len(near) % TILE, ATOMS)))
    return lists


def interacting_atoms() -> Array:
    return np.concatenate(neighbors())


def interacting_tiles() -> Array:
    return np.repeat(np.arange(BLOCKS), [len(atoms) // TILE for atoms in neighbors()])


def interaction_count() -> Array:
    return np.array([len(interacting_tiles())])


def ramp(count: int, start: int = 0, step: int = 1, repeats: int = 1) -> Array:
    return start + step * (np.arange(count) // repeats)


def clusters(count: int) -> Array:
    """A molecule's three atoms, and -1."""
    return np.column_stack([np.arange(3 * count).reshape(-1, 3), np.full(count, -1)])


def site_parents(count: int, first: int, total: int) -> Array:
    """The last `total` atoms are virtual sites, which hang on the others' molecules."""
    molecules = (first + np.arange(count)) % ((ATOMS - total) // 3)
    return 3 * molecules[:, None] + np.arange(3)


def virtual_sites(count: int, first: int, total: int) -> Array:
    own = ramp(count, ATOMS - total + first)
    return np.column_stack([own, site_parents(count, first, total)])


def coupled_constraints(count: int) -> Array:
    """A banded matrix by columns. A row ends with the number of constraints."""
    rows, place = np.arange(count), np.arange(CCMA_WIDTH + 1)[:, None]
    lengths = np.random.default_rng(0).integers(4, CCMA_WIDTH + 1, count)
    return np.where(place < lengths, (rows + place - lengths // 2) % count, count)


def frames() -> Array:
    """AMOEBA's x, y and z atoms and kind of axes: a bisector for O, z then x for H."""
    first = 3 * np.arange(MOLECULES)[:, None, None] * [1, 0, 1, 0]
    whole = (first + [(2, -1, 1, 1), (2, -1, 0, 0), (1, -1, 0, 0)]).reshape(-1, 4)
    return np.concatenate([whole, [(-1, -1, -1, 5)] * (ATOMS % 3)])


def ellipsoid_axes() -> Array:
    return frames()[:, [2, 0]]


def ellipsoid_positions() -> Array:
    """One ellipsoid stands for each molecule."""
    return positions()[: 3 * MOLECULES : 3]


def ellipsoid_neighbors() -> Array:
    """Each pair within the cutoff is listed once. -1 fills the lists up."""
    owner = np.full((SITES,) * 3, -1)
    own = sites()[:MOLECULES]
    owner[tuple(own.T)] = np.arange(MOLECULES)
    steps = np.indices((7, 7, 7)).reshape(3, -1).T[: 7**3 // 2] - 3
    steps = steps[np.linalg.norm(steps, axis=1) * BOX / SITES < CUTOFF]
    near = owner[tuple(((own[:, None] + steps) % SITES).T)].T
    return np.pad(
        near, [(0, 0), (0, ELLIPSOID_NEIGHBORS - len(steps))], constant_values=-1
    )
