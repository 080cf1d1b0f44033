"""The description of a real launch, and the launches of the benchmark's kernels."""

import struct as packing
from dataclasses import replace

import numpy as np
import pytest

from corpus import builder, catalog, triton_frontend, triton_sources
from execution.real import request_for
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.stock import run_stock_code
from gepsink._kernels.ir import read_target
from gepsink._kernels.machine_code import run_llc
from launches import json_form
from launches.catalog import real_launch, written_launches
from launches.contents import Blocks, decode
from launches.description import Buffer, Launch, Pointer, Scalar, Shared
from launches.problems import sparse, water
from launches.shorthand import NULL, f32, f64, i32, i64, listed, numbers, output, struct
from launches.signature import checked_symbol
from launches.sources import heavy
from tools.pinned import TOOLS

pytestmark = pytest.mark.slow

TARGETS = ["gfx942", "sm_90"]
X = numbers("fp32", 8)
VIEW = struct(i32(-1), X, Scalar("u8", 1), Pointer("x", -4))
NESTED = Launch(
    (1, 1, 1),
    (32, 1, 1),
    {
        "x": numbers("i32", 1000, 2, 5),
        "table": Buffer("u8", VIEW.size, "input", VIEW),
        "first": Shared(4),
        "second": Shared(4),
    },
    constants={"weights": listed("bf16", [1, -2])},
)
ADDRESSES = {"x": 0x1000, "table": 0x2000, "table.8": 0x3000}
KERNELS = {
    "sm_90": """target triple = "nvptx64-nvidia-cuda"
@table = addrspace(4) externally_initialized global [4 x float] zeroinitializer
define ptx_kernel void @k(ptr addrspace(1) %a, i32 %b, ptr byval({ptr, i64}) align 8 %c,
    ptr addrspace(3) %d, ptr addrspace(1) %e) "target-cpu"="sm_90" "nvvm.maxntid"="64" {
  ret void
}""",
    "gfx942": """target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) externally_initialized global [4 x float] zeroinitializer
define amdgpu_kernel void @k(ptr addrspace(1) %a, i32 %b,
    ptr addrspace(4) byref({ptr, i64}) %c, ptr addrspace(3) %d, ptr addrspace(1) %e)
    "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" {
  ret void
}""",
}
FITTING = Launch(
    (1, 1, 1),
    (8, 8, 1),
    {"a": X, "b": i32(1), "c": struct(X, i64(8)), "d": Shared(4), "e": NULL},
    constants={"table": numbers("fp32", 4)},
)


def assembly(ir):
    return run_llc(TOOLS, ir, read_target(ir))


def test_a_struct_in_memory_holds_its_buffers_addresses():
    assert list(NESTED.buffers) == list(ADDRESSES)
    expected = packing.pack("<i4xQB7xQ", -1, 0x3000, 1, 0x1000 - 4)
    assert NESTED.pattern("table", ADDRESSES) == expected


def test_shared_arguments_follow_the_static_memory():
    values = NESTED.argument_bytes(ADDRESSES, shared_start=1)
    assert packing.unpack("<4Q", b"".join(values)) == (0x1000, 0x2000, 128, 256)
    assert 1 + NESTED.dynamic_shared_bytes >= 256 + 4


def test_contents_are_valid_and_the_same_each_time():
    assert set(decode(NESTED.pattern("x", {}), "i32")) == {2, 3, 4}
    assert NESTED.pattern("x", {}) == NESTED.pattern("x", {})
    assert list(decode(NESTED.pattern("weights", {}), "bf16")) == [1, -2]
    blocks = Blocks(6, (4,)).pattern("u8", np.random.default_rng())
    scales = decode(blocks, "fp16")[2::3]
    assert 0 < scales.min() < scales.max() < 1


def test_a_launch_beside_a_kernel_is_found(folder):
    kernel = folder / "source.unit.kernel.ll"
    assert real_launch(kernel) is None
    json_form.save(NESTED, json_form.file_beside(kernel))
    assert real_launch(kernel) == NESTED
    json_form.file_beside(kernel).write_text('{"kind": "Lunch"}')
    with pytest.raises(ValueError, match="kernel.launch.json is no launch"):
        real_launch(kernel)


@pytest.mark.parametrize("target", TARGETS)
def test_a_launch_must_fit_its_kernel(target):
    text = assembly(KERNELS[target])
    assert checked_symbol(FITTING, text) == "k"
    wrong = [("a", i64(8)), ("b", X), ("b", f64(1)), ("c", struct(X)), ("d", X)]
    for name, argument in wrong + [("b", f32(1))] * (target == "sm_90"):
        launch = replace(FITTING, arguments={**FITTING.arguments, name: argument})
        with pytest.raises(ValueError, match=f"^{name} does not fit"):
            checked_symbol(launch, text)
    for change, message in (
        ({"arguments": {"a": output("fp32", 1)}}, "1 arguments for 5 parameters"),
        ({"constants": {"table": X}}, "no constant table of 32 bytes"),
        ({"block": (8, 8, 2)}, "has over 64 threads"),
    ):
        with pytest.raises(ValueError, match=message):
            checked_symbol(replace(FITTING, **change), text)


def test_the_sparse_formats_hold_one_matrix():
    side, size = 4, 64
    line = 2 * np.eye(side) - np.eye(side, k=1) - np.eye(side, k=-1)
    one = np.eye(side)
    laplacian = sum(
        np.kron(np.kron(a, b), c)
        for a, b, c in ((line, one, one), (one, line, one), (one, one, line))
    )
    matrix = np.zeros((size, size))
    matrix[tuple(sparse.coordinates(side).T)] = sparse.values(side)
    assert (matrix == laplacian).all()
    assert sparse.count(side, sparse.LOWER) == np.count_nonzero(np.tril(laplacian))
    x = np.arange(size)
    products = sparse.padded_values(side, 32) * x[sparse.padded_columns(side, 32)]
    assert (products.sum(axis=1).ravel() == laplacian @ x).all()


def test_the_neighbour_list_has_the_pairs_within_the_cutoff():
    places, block = water.positions()[: water.ATOMS, :3], 100
    own = places[block * water.TILE :][: water.TILE]
    distances = np.linalg.norm(water.nearest_image(places[:, None] - own), axis=2)
    near = np.flatnonzero(distances.min(axis=1) < water.PADDED_CUTOFF)
    # The next two blocks are in the tiles with exclusions.
    expected = set(near[near >= (block + 3) * water.TILE])
    assert set(water.neighbors()[block]) - {water.ATOMS} == expected != set()


def built_files(target, source):
    [kernels] = [each for each in catalog.SETS if source in each.sources]
    units = [unit for unit in kernels.sources[source]() if target in unit.targets]
    return builder.build_source(source, units, kernels.folder / target)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("source", catalog.SCIENCE.sources)
def test_each_science_kernel_s_launch_fits_and_writes_only_its_outputs(source, target):
    for file in built_files(target, source):
        ir, launch = file.read_text(), real_launch(file)
        if target == "gfx942" and file.stem.endswith(".descriptor_gpu2"):
            assert launch is None
            continue
        checked_symbol(launch, assembly(ir))
        with request_for(launch) as request:
            stock = run_stock_code(compile_kernel(TOOLS, ir), request)
        assert not stock.obstacle, file.stem
        roles = {launch.buffers[name].role for name in stock.outcome.outputs}
        assert "input" not in roles, file.stem


@pytest.mark.parametrize("target", TARGETS)
def test_triton_s_launches_have_the_shared_memory_that_it_asks_for(target):
    for library, kernel in triton_sources.kernels():
        if kernel.name in heavy.TRITON_SHARED_BYTES[target]:
            ir, metadata = triton_frontend.lower(library, kernel, target)
            launch = written_launches(target)[f"triton.{kernel.name}"]
            assert launch.shared_bytes == metadata["shared"]
            checked_symbol(launch, assembly(ir))
