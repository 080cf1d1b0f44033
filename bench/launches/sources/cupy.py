"""CuPy gives each element of the result a thread, in blocks of 128.

It takes its kernels with 64-bit indices only for an array of 2 GiB or more, so the
launches of those have one.
"""

import math
from collections.abc import Sequence

from launches.contents import width
from launches.description import Buffer, Launch, Struct
from launches.shorthand import computed, covering, i64, listed, numbers, output, struct

Shape = tuple[int, ...]
IMAGE, VOLUME = (4000, 6000), (200, 300, 300)


def steps(shape: Shape) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def array(buffer: Buffer, shape: Shape, strides: Sequence[int] = ()) -> Struct:
    """A CArray. The strides are given in elements, and default to contiguous ones."""
    in_bytes = (width(buffer.element) * step for step in strides or steps(shape))
    return struct(buffer, *map(i64, (math.prod(shape), *shape, *in_bytes)))


def image(element: str, shape: Shape, low: float = -1) -> Struct:
    return array(numbers(element, math.prod(shape), low), shape)


def vector(element: str, dimensions: int, *values: float) -> Struct:
    return array(listed(element, values), (*[1] * (dimensions - 1), len(values)))


def elementwise(shape: Shape, **arrays: Struct) -> Launch:
    size = math.prod(shape)
    indexer = struct(*map(i64, (size, *shape, *[0] * len(shape))))
    return Launch(*covering([size], [128]), {**arrays, "_ind": indexer})


def to_new_array(element: str, shape: Shape, **inputs: Struct) -> Launch:
    result = array(output(element, math.prod(shape)), shape)
    return elementwise(shape, **inputs, y=result)


def filtered(element: str, shape: Shape, window: Shape, **more: Struct) -> Launch:
    """No weight is zero, so a footprint is whole."""
    x, w = image(element, shape), image(element, window, low=0.5)
    return to_new_array(element, shape, x=x, w=w, **more)


def filters() -> dict[str, Launch]:
    heights = image("fp32", (7, 7))
    return {
        "correlate_2d": filtered("fp32", IMAGE, (5, 5)),
        "correlate_3d": filtered("fp32", VOLUME, (1, 17, 1)),
        "correlate_3d_i64_f64": filtered("fp64", (700, 640, 640), (3, 3, 3)),
        "correlate_4d_i64": filtered("fp32", (40, 200, 280, 280), (1, 1, 3, 1)),
        "min_or_max_3d": filtered("fp32", VOLUME, (3, 3, 3)),
        "min_or_max_2d_i64": filtered("fp32", (24000, 24000), (7, 7), s=heights),
        "rank_2d": filtered("fp32", IMAGE, (3, 3)),
    }


def interpolations() -> dict[str, Launch]:
    """Each kernel but map1_3d is compiled for the shape of its result."""

    def resampled(
        element: str, old: Shape, new: Shape, **given: Sequence[float]
    ) -> Launch:
        vectors = {name: vector(element, len(new), *v) for name, v in given.items()}
        return to_new_array(element, new, x=image(element, old), **vectors)

    def halved(shape: Shape) -> Shape:
        return tuple(size // 2 for size in shape)

    cos, sin = math.cos(0.1), math.sin(0.1)
    photo, scan, video = (2000, 3000), (1200, 1500, 1500), (1080, 1920)
    series, count = (40, 300, 500, 500), math.prod(VOLUME)
    corners = [(size // 2 - 1) / (size - 1) for size in VOLUME]
    coordinates = computed("fp32", 3 * count, "grids.warped", *VOLUME)
    return {
        "affine3_2d": resampled(
            "fp32", photo, photo, mat=(cos, sin, -145, -sin, cos, 107)
        ),
        "affine1_3d_i64": resampled(
            "fp32", scan, scan, mat=(1, 0, 0, 0.3, 0, cos, sin, -71, 0, -sin, cos, 79)
        ),
        "zoom3_3d_f64": resampled("fp64", halved(VOLUME), VOLUME, zoom=corners),
        "shift5_2d_f64": resampled("fp64", video, video, shift=(3.25, -7.5)),
        "zoom_shift0_4d_i64": resampled(
            "fp32", halved(series), series, shift=[0.5] * 4, zoom=[0.5] * 4
        ),
        "map1_3d": to_new_array(
            "fp32",
            VOLUME,
            x=image("fp32", VOLUME),
            coords=array(coordinates, (1, 3, count)),
        ),
    }


def arithmetic() -> dict[str, Launch]:
    """On views whose axes CuPy cannot merge."""

    def cropped(element: str, shape: Shape, is_result: bool = False) -> Struct:
        """The array has two more elements on each axis but the first."""
        whole = (shape[0], *(size + 2 for size in shape[1:]))
        buffer = (output if is_result else numbers)(element, math.prod(whole))
        return array(buffer, shape, steps(whole))

    clips, climate = (16, 64, 48, 112, 112), (32, 96, 300, 300)
    # A copy from channels last into a padded array with channels first.
    n, d, h, w, c = steps((clips[0], *clips[2:], clips[1]))
    permuted = array(numbers("fp32", math.prod(clips)), clips, (n, c, d, h, w))
    low, high = (
        array(numbers("fp64", climate[1], *bounds), climate, (0, 1, 0, 0))
        for bounds in ((-1, 0), (0, 1))
    )
    term = cropped("fp32", VOLUME)
    return {
        "copy_5d_strided_i64": elementwise(
            clips, a=permuted, y=cropped("fp32", clips, True)
        ),
        "add_3d_strided": elementwise(
            VOLUME, a=term, b=term, y=cropped("fp32", VOLUME, True)
        ),
        "clip_4d_strided_i64_f64": elementwise(
            climate,
            a=cropped("fp64", climate),
            b=low,
            c=high,
            y=cropped("fp64", climate, True),
        ),
    }


def launches(target: str) -> dict[str, Launch]:
    named = filters() | interpolations() | arithmetic()
    return {f"ndimage.{name}": launch for name, launch in named.items()}
