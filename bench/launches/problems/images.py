# mypy: no-warn-return-any
"""Images, keypoints and the geometry of tomography."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BORDER = 5


def smooth(width: int) -> NDArray[Any]:
    """Blurred noise, as a difference of Gaussians is. Its rows may be repeated."""
    noise = np.random.default_rng(0).normal(size=(131, width))
    down, across = np.ix_(*map(np.fft.fftfreq, noise.shape))
    blurred = np.fft.ifft2(np.fft.fft2(noise) * np.exp(-200 * (down**2 + across**2)))
    return np.asarray(2 * blurred.real / blurred.real.std())


def candidates(count: int, side: int) -> NDArray[Any]:
    """SIFT's value, row, column and layer, in the order of the rows."""
    rows, columns = np.random.default_rng(0).integers(BORDER, side - BORDER, (2, count))
    return np.stack([np.full(count, 4), np.sort(rows), columns, np.ones(count)], axis=1)


def refined(count: int, side: int) -> NDArray[Any]:
    """The same with a scale in place of the layer."""
    points = candidates(count, side)
    points[:, 3] = np.random.default_rng(1).uniform(1.8, 2.3, count)
    return points


def oriented(count: int, side: int) -> NDArray[Any]:
    """Column, row, scale and angle."""
    _, rows, columns, scales = refined(count, side).T
    angles = np.random.default_rng(2).uniform(-np.pi, np.pi, count)
    return np.stack([columns, rows, scales, angles], axis=1)


def features(count: int, size: int, view: int) -> NDArray[Any]:
    """The same descriptors in each view, in another order and with other noise."""
    random = np.random.default_rng(view)
    exact = np.random.default_rng(0).integers(128, size=(count, size))
    return random.permutation(exact) + random.integers(16, size=exact.shape)


def row_starts(rows: int, entries: int) -> NDArray[Any]:
    return np.arange(rows + 1) * entries


def lit_pixels(side: int, entries: int) -> NDArray[Any]:
    """So many columns of each row, in order."""
    step = side // entries
    return np.arange(entries) * step + np.random.default_rng(0).integers(
        step, size=(side, entries)
    )


def angles(count: int) -> NDArray[Any]:
    return np.linspace(0, np.pi, count, endpoint=False)


def cosines(count: int) -> NDArray[Any]:
    return np.asarray(np.cos(angles(count)))


def sines(count: int) -> NDArray[Any]:
    return np.asarray(np.sin(angles(count)))


def walks(count: int, side: int, table: int) -> NDArray[Any]:
    """How Joseph's method crosses a slice at each angle, for both axes.

    The tables are the first pixel, the step along a ray and the step to the next ray.
    """
    last = side - 1
    by_quadrant = np.array(
        [
            [(0, 0), (1, 0), (0, 1)],
            [(last, 0), (0, 1), (-1, 0)],
            [(last, last), (-1, 0), (0, -1)],
        ]
    )
    cosine = cosines(count).astype(np.float32)
    quadrant = np.where(abs(cosine) > 0.70710678, np.where(cosine > 0, 0, 2), 1)
    return by_quadrant[quadrant, table].T
