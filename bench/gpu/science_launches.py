"""Kernels of the science set, with the grids and blocks that their libraries use."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arguments import Argument, Launch, Struct
from buffers import WIDTHS, Buffer, Computed, Element, Numbers, Output, Updated

i32 = np.int32
Shape = tuple[int, ...]
THREADS = 128


def one_thread_each(name: str, file: str, count: int, **arguments: Argument) -> Launch:
    grid = (math.ceil(count / THREADS), 1, 1)
    return Launch(name, file, grid, (THREADS, 1, 1), arguments)


# gprMax's kernels are compiled for this model. A field has one more point on each axis.
CELLS, MATERIALS, POLES = (300, 200, 150), 12, 2
POINTS = math.prod(cells + 1 for cells in CELLS)
FIELD = Numbers("fp32", POINTS)
COMPONENTS = ("Ex", "Ey", "Ez", "Hx", "Hy", "Hz")


def layered_materials() -> NDArray[np.uint32]:
    """The material of each component at each point: layers of equal depth along x."""
    planes = CELLS[0] + 1
    layers = np.arange(planes, dtype=np.uint32) * MATERIALS // planes
    return np.tile(np.repeat(layers, POINTS // planes), len(COMPONENTS))


def gprmax_update(kernel: str, **dispersive: Argument) -> Launch:
    launch = one_thread_each(
        f"gprmax.{kernel}",
        f"gprmax.fdtd.{kernel}",
        POINTS,
        **{f"N{axis}": i32(cells) for axis, cells in zip("XYZ", CELLS, strict=True)},
        **dispersive,
        ID=Computed(layered_materials),
        **{name: Updated("fp32", POINTS) for name in COMPONENTS[:3]},
        **dict.fromkeys(COMPONENTS[3:], FIELD),
    )
    # Below 1, so that the fields stay finite however often they are updated.
    coefficients = Numbers("fp32", 5 * MATERIALS, 0.1, 0.4)
    return replace(launch, constants={"updatecoeffsE": coefficients})


def gprmax() -> Iterator[Launch]:
    yield gprmax_update("update_electric")
    yield gprmax_update(
        "update_electric_dispersive_A",
        MAXPOLES=i32(POLES),
        updatecoeffsdispersive=Numbers("fp32", 3 * POLES * MATERIALS, 0.1, 0.4),
        **{f"T{axis}": Updated("fp32", POLES * POINTS) for axis in "xyz"},
    )
    yield one_thread_each(
        "gprmax.store_snapshot",
        "gprmax.fdtd.store_snapshot",
        math.prod(CELLS),
        p=i32(0),
        **{f"{axis}s": i32(0) for axis in "xyz"},
        **{f"n{axis}": i32(cells) for axis, cells in zip("xyz", CELLS, strict=True)},
        **{f"{kind}{axis}": i32(1) for kind in "ds" for axis in "xyz"},
        **dict.fromkeys(COMPONENTS, FIELD),
        **{f"snap{name}": Output("fp32", math.prod(CELLS)) for name in COMPONENTS},
    )


def c_array(buffer: Buffer, element: Element, shape: Shape) -> Struct:
    """CuPy's CArray, contiguous: its size, its shape, and its strides in bytes."""
    strides = (WIDTHS[element] * math.prod(shape[i + 1 :]) for i in range(len(shape)))
    return Struct(buffer, (math.prod(shape), *shape, *strides))


def numbers(element: Element, shape: Shape, low: float = -1) -> Struct:
    return c_array(Numbers(element, math.prod(shape), low), element, shape)


def ndimage(kernel: str, element: Element, shape: Shape, **inputs: Argument) -> Launch:
    """The shape is the result's."""
    size = math.prod(shape)
    return one_thread_each(
        f"cupy.{kernel}",
        f"cupy.ndimage.{kernel}",
        size,
        **inputs,
        y=c_array(Output(element, size), element, shape),
        _ind=Struct(None, (size, *shape, *[0] * len(shape))),
    )


def cupy() -> Iterator[Launch]:
    image, volume = (4000, 6000), (200, 300, 300)
    yield ndimage(
        "correlate_2d",
        "fp32",
        image,
        x=numbers("fp32", image),
        w=numbers("fp32", (5, 5)),
    )
    yield ndimage(
        "correlate_3d_i64_f64",
        "fp64",
        volume,
        x=numbers("fp64", volume),
        w=numbers("fp64", (3, 3, 3)),
    )
    yield ndimage(
        "min_or_max_2d_i64",
        "fp32",
        image,
        x=numbers("fp32", image),
        w=numbers("fp32", (7, 7), low=0.5),  # no zero, so the footprint is whole
        s=numbers("fp32", (7, 7)),
    )
    # The kernel is compiled for this result's shape. Corners map to corners.
    small = tuple(size // 2 for size in volume)
    factors = (np.array(small) - 1) / (np.array(volume) - 1)
    yield ndimage(
        "zoom3_3d_f64",
        "fp64",
        volume,
        x=numbers("fp64", small),
        zoom=c_array(Computed(factors.copy), "fp64", (1, 1, 3)),
    )


def poisson_pattern(side: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The row starts and the columns of a seven-point stencil on a cube."""
    rows = np.arange(side**3, dtype=np.int32)[:, None]
    steps = np.array([-(side**2), -side, -1, 0, 1, side, side**2], np.int32)
    moved = rows // np.maximum(abs(steps), 1) % side + np.sign(steps)
    inside = (moved >= 0) & (moved < side)
    starts = np.concatenate([[0], np.cumsum(inside.sum(axis=1))])
    return starts.astype(np.uint32), (rows + steps)[inside].astype(np.uint32)


def sparse_matrix(side: int) -> dict[str, Argument]:
    def part(index: int) -> Callable[[], NDArray[np.uint32]]:
        return lambda: poisson_pattern(side)[index]

    return {
        "row_indices": Computed(part(0)),
        "column_indices": Computed(part(1)),
        "elements": Numbers("fp64", 7 * side**3 - 6 * side**2, 1, 2),
    }


def dense_matrix(name: str, buffer: Buffer, shape: Shape) -> dict[str, Argument]:
    """A whole matrix of ViennaCL's, without padding."""
    rows, columns = shape
    layout = {"row_start": 0, "col_start": 0, "row_inc": 1, "col_inc": 1}
    layout |= {"row_size": rows, "col_size": columns}
    layout |= {"internal_rows": rows, "internal_cols": columns}
    return {name: buffer, **{f"{name}_{key}": i32(n) for key, n in layout.items()}}


def viennacl() -> Iterator[Launch]:
    """ViennaCL launches 128 blocks of 128 threads, whatever the size."""
    grid = block = (128, 1, 1)
    side = 128
    yield Launch(
        "viennacl.smooth_jacobi",
        "viennacl.linalg.compressed_matrix_smooth_jacobi_kernel_double",
        grid,
        block,
        arguments={
            **sparse_matrix(side),
            "weight": np.float64(2 / 3),
            "x_old": Numbers("fp64", side**3),
            "x_new": Output("fp64", side**3),
            "rhs": Numbers("fp64", side**3),
            "size": i32(side**3),
        },
    )
    side = 40
    shape = (side**3, 128)
    yield Launch(
        "viennacl.sparse_times_dense",
        "viennacl.linalg.compressed_matrix_d_mat_mul_kernel_mat_mult_matrix_index_"
        "viennacl_row_major_mat_mult_matrix_index_vi",
        grid,
        block,
        arguments={
            **sparse_matrix(side),
            **dense_matrix("d_mat", Numbers("fp64", math.prod(shape)), shape),
            **dense_matrix("result", Output("fp64", math.prod(shape)), shape),
        },
    )


def silx() -> Launch:
    """One pass of a Gaussian blur of SIFT's."""
    side, taps = 4096, 15
    return Launch(
        "silx.vertical_convolution",
        "silx.sift_convolution.vertical_convolution",
        grid=(side // THREADS, side, 1),
        block=(THREADS, 1, 1),
        arguments={
            "input": Numbers("fp32", side * side),
            "output": Output("fp32", side * side),
            "filter": Numbers("fp32", taps, 0, 1),
            "hlen": i32(taps),
            "IMAGE_W": i32(side),
            "IMAGE_H": i32(side),
        },
    )


SCIENCE_LAUNCHES = (*gprmax(), *cupy(), *viennacl(), silx())
