"""The launches of the science set, run on the CPU at their full size."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

import cubins
import host_cupy
import science_launches as science
from arguments import Launch, Struct
from buffers import Numbers, Updated, decode
from gepsink._harness.contest import Outcome, check
from signature import checked_symbol
from variants import to_ptx

SCALE = """
@factor = addrspace(4) externally_initialized constant float 0.0
define ptx_kernel void @scale(ptr byval([2 x i64]) align 8 %0) {
  %data = load ptr, ptr %0
  %field = getelementptr i8, ptr %0, i64 8
  %step = load i32, ptr %field
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %index = mul i32 %lane, %step
  %from = getelementptr float, ptr %data, i32 %lane
  %to = getelementptr float, ptr %data, i32 %index
  %factor = load float, ptr addrspace(4) @factor
  %old = load float, ptr %from
  %new = fmul float %old, %factor
  store float %new, ptr %to
  ret void
}
"""


def scale(step: int = 1, factor: float = 2) -> Launch:
    arguments = {"x": Struct(Updated("fp32", 8), (step,))}
    constants = {"factor": Numbers("fp32", 1, factor, factor)}
    return Launch("scale", "", (1, 1, 1), (8, 1, 1), arguments, constants)


@pytest.fixture
def rehearse(folder: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator:
    """Return the harness's fault, the buffers before a launch, and its outputs."""
    monkeypatch.setitem(sys.modules, "cupy", host_cupy.CuPy())
    import device

    def run(launch: Launch, ir: str):
        (folder / "kernel.ll").write_text(ir)
        workload = device.Workload(launch, 0)
        kernel, runs = workload.load(folder / "kernel.ll", ""), []
        stock = Outcome("stock")
        check(lambda _: runs.append(workload.run_afresh(kernel)) or runs[-1], stock)
        given = {name: data[device.INSIDE] for name, data in workload.initial.items()}
        outputs = {name: output.values for name, output in runs[0].outputs.items()}
        return stock.fault, given | workload.constants, outputs

    yield run
    del sys.modules["device"]  # it holds the stand-in


def test_structs_and_constants_reach_the_kernel(rehearse) -> None:
    fault, given, outputs = rehearse(scale(), SCALE)
    assert fault is None
    assert list(outputs["x"]) == list(2 * decode(given["x"], "fp32"))


@pytest.mark.parametrize(
    ("launch", "fault"),
    [
        (scale(factor=1), "no value of x is updated"),
        (scale(step=0), "two runs of stock differ"),
        (scale(step=2), "wrote outside x"),
    ],
)
def test_a_useless_launch_is_noticed(rehearse, launch: Launch, fault: str) -> None:
    assert rehearse(launch, SCALE)[0] == fault


POINTS = tuple(cells + 1 for cells in science.CELLS)
IMAGE, VOLUME = (4000, 6000), (200, 300, 300)


def field(given, name):
    return given[name].view("f4").reshape(-1, *POINTS)


def electric_update(given, outputs):
    """Ex, inside the walls. Only the dispersive kernel is given poles."""
    inner = np.s_[..., :-1, 1:-1, 1:-1]
    material = given["ID"].view("u4").reshape(6, *POINTS)[0][inner]
    assert set(material[:, 0, 0]) == set(range(science.MATERIALS))
    c = given["updatecoeffsE"].view("f4").reshape(-1, 5).T[:, material]
    [ex], [hy], [hz] = (field(given, name) for name in ("Ex", "Hy", "Hz"))
    want = c[0] * ex[inner] + c[2] * (hz - np.roll(hz, 1, 1))[inner]
    want -= c[3] * (hy - np.roll(hy, 1, 2))[inner]
    if "Tx" in given:
        poles = given["updatecoeffsdispersive"].view("f4").reshape(-1, 6).T[::3]
        want -= c[4] * (poles[:, material] * field(given, "Tx")[inner]).sum(axis=0)
    return outputs["Ex"].reshape(POINTS)[inner], want


def snapshot(given, outputs):
    [hz] = field(given, "Hz")[:, :-1, :-1]
    return outputs["snapHz"], (hz[..., :-1] + hz[..., 1:]) / 2


def windows(values, shape, mode):
    """The values under each place of a window that is centered on each element."""
    padded = np.pad(values, [(size // 2, size // 2) for size in shape], mode)
    for place in np.ndindex(shape):
        ends = zip(place, values.shape, strict=True)
        yield padded[tuple(slice(start, start + size) for start, size in ends)]


def correlation(kind, shape, window, mode):
    def reference(given, outputs):
        under = windows(given["x"].view(kind).reshape(shape), window, mode)
        pairs = zip(given["w"].view(kind), under, strict=True)
        return outputs["y"], sum(weight * values for weight, values in pairs)

    return reference


def dilation(given, outputs):
    image = given["x"].view("f4").reshape(IMAGE)
    want, under = image.copy(), windows(image, (7, 7), "constant")
    for height, values in zip(given["s"].view("f4"), under, strict=True):
        np.maximum(want, values + height, out=want)
    return outputs["y"], want


def zoom(given, outputs):
    """A cubic B-spline on each axis, mirrored at the ends."""
    want = given["x"].view("f8").reshape([size // 2 for size in VOLUME])
    for size in VOLUME:
        last = size // 2 - 1
        d = abs(np.linspace(0, last, size)[:, None] - np.arange(-1, last + 2))
        weights = (np.maximum(2 - d, 0) ** 3 - 4 * np.maximum(1 - d, 0) ** 3) / 6
        padded = np.pad(want, [(1, 1), (0, 0), (0, 0)], "reflect")
        want = np.tensordot(padded, weights, (0, 1))
    return outputs["y"], want


def sparse(given):
    starts, columns = (
        given["row_indices"].view("u4"),
        given["column_indices"].view("u4"),
    )
    assert starts[-1] == len(columns) == len(given["elements"].view("f8"))
    return starts.astype(int), columns, given["elements"].view("f8")


def jacobi(given, outputs):
    starts, columns, elements = sparse(given)
    x, rhs = given["x_old"].view("f8"), given["rhs"].view("f8")
    diagonal = elements[columns == np.repeat(np.arange(len(x)), np.diff(starts))]
    residual = rhs - np.add.reduceat(elements * x[columns], starts[:-1])
    return outputs["x_new"], x + 2 / 3 * residual / diagonal


def sparse_times_dense(given, outputs):
    starts, columns, elements = sparse(given)
    dense = given["d_mat"].view("f8").reshape(len(starts) - 1, -1)
    products = elements[:, None] * dense[columns]
    return outputs["result"], np.add.reduceat(products, starts[:-1])


def blur(given, outputs):
    under = windows(given["input"].view("f4").reshape(4096, -1), (15, 1), "symmetric")
    pairs = zip(given["filter"].view("f4")[::-1], under, strict=True)
    return outputs["output"], sum(weight * values for weight, values in pairs)


REFERENCES = {
    "gprmax.update_electric": electric_update,
    "gprmax.update_electric_dispersive_A": electric_update,
    "gprmax.store_snapshot": snapshot,
    "cupy.correlate_2d": correlation("f4", IMAGE, (5, 5), "symmetric"),
    "cupy.correlate_3d_i64_f64": correlation("f8", VOLUME, (3, 3, 3), "constant"),
    "cupy.min_or_max_2d_i64": dilation,
    "cupy.zoom3_3d_f64": zoom,
    "viennacl.smooth_jacobi": jacobi,
    "viennacl.sparse_times_dense": sparse_times_dense,
    "silx.vertical_convolution": blur,
}


@pytest.mark.slow
@pytest.mark.parametrize("launch", science.SCIENCE_LAUNCHES, ids=lambda each: each.name)
def test_a_launch_passes_the_checks_and_solves_its_problem(rehearse, launch) -> None:
    cubins.build_missing_sources([launch])
    ir = cubins.ir_file(launch).read_text()
    checked_symbol(launch, to_ptx(ir))
    fault, given, outputs = rehearse(launch, ir)
    assert fault is None
    got, want = REFERENCES[launch.name](given, outputs)
    assert abs(got.ravel() - want.ravel()).max() < 1e-5 * abs(want).max()
