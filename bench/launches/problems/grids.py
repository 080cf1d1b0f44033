"""Data on regular grids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def layers(planes: int, points: int, materials: int) -> NDArray[Any]:
    """The material at each point: layers of equal depth along the first axis."""
    in_plane = np.arange(planes, dtype=np.uint32) * materials // planes
    return np.repeat(in_plane, points // planes)


def warped(*shape: int) -> NDArray[Any]:
    """Each point's coordinates, moved smoothly by up to two cells."""
    axes = np.ix_(*(np.arange(size, dtype=np.float32) for size in shape))
    moved = [axes[n] + 2 * np.sin(axes[n - 1] / 20 + 1) for n in range(len(shape))]
    return np.stack([np.broadcast_to(each, shape) for each in moved])
