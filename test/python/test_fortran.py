"""Execute the stencil of examples/weather.f90, as flang and the plugin build it."""

import bisect
import itertools
import os
import struct

import pytest

from conftest import PLUGIN, ROOT, succeed
from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel, load
from gepsink._kernels.ir import read_target
from tools import packages
from tools.pinned import TOOLS
from tools.toolchain import LLVM_PREFIX, llvm_tool

FLANG = LLVM_PREFIX / "bin/flang"
RUNTIME = ROOT / "test/flows/Inputs/device_runtime.c"
SIZES = 21, 9, 7
CELLS = SIZES[0] * SIZES[1] * SIZES[2]
# In elements. A section like q(:, 9:1:-1, :) has a negative one, and fails the guard.
STRIDES = {
    "whole": (1, 21, 189),
    "transposed": (63, 7, 1),
    "reversed": (1, -21, 189),
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not FLANG.exists(), reason="it needs flang"),
]


def tool(folder, name, *arguments):
    return succeed([llvm_tool(name), *arguments], cwd=folder)


def for_gfx942(folder, flang):
    link = ["-fPIC", "-shared", "-nostdlib", "-Xoffload-linker", "runtime.o"]
    succeed([*flang, *link, "-o", "all.so"], cwd=folder)
    tool(folder, "llvm-objcopy", "--dump-section=.llvm.offloading=images", "all.so")
    tool(folder, "llvm-offload-binary", "images", "--image=file=image,kind=openmp")
    return load(TOOLS, folder / "image")


def for_sm_90(folder, flang):
    """The executor follows no pointer to code, so the planned body is inlined."""
    cuda = packages.cuda_for_linking() or pytest.skip("it needs micromamba")
    flang = ["env", f"PATH={cuda}/bin:{os.environ['PATH']}", *flang]
    only_ir = ["-S", "-emit-llvm", "--offload-device-only", "-o", "own.ll"]
    succeed([*flang, *only_ir], cwd=folder)
    tool(folder, "llvm-link", "--internalize", "own.ll", "runtime.o", "-o", "all.bc")
    inline = ["-passes=default<O2>", "-inline-threshold=100000"]
    tool(folder, "opt", *inline, "-S", "all.bc", "-o", "all.ll")
    ir = (folder / "all.ll").read_text()
    return compile_kernel(TOOLS, ir, read_target(ir))


@pytest.fixture(scope="module", params=["gfx942", "sm_90"])
def builds(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fortran")
    triple, build = {
        "gfx942": ("amdgcn-amd-amdhsa", for_gfx942),
        "sm_90": ("nvptx64-nvidia-cuda", for_sm_90),
    }[request.param]
    install = [ROOT / "install", "--plugin", PLUGIN, "--prefix", folder]
    succeed([*install, llvm_tool("clang")])
    common = ["-O2", "-nogpulib"]
    stub = [f"--target={triple}", "-ffreestanding", "-flto", "-c", RUNTIME]
    tool(folder, "clang", *common, *stub, "-o", "runtime.o")
    flang = [FLANG, *common, "-fopenmp", f"--offload-arch={request.param}"]
    flang.append(ROOT / "examples/weather.f90")
    config = f"--config={folder}/lib/gepsink-llvm22.cfg"
    plan = ["-Xflang", "-mllvm", "-Xflang", "-gepsink-plan=narrow+guard"]
    options = [], [config], [config, *plan]
    return [build(folder, [*flang, *it]) for it in options]


def value(name, position):
    """Small whole numbers, so that no sum is rounded. A larger buffer repeats them."""
    position %= CELLS
    return (position * position + ord(name) * position) % 13 - 6


def position(strides, point):
    axes = zip(strides, SIZES, point, strict=True)
    return sum(step * (at - (size - 1) * (step < 0)) for step, size, at in axes)


def descriptor(folder, name, strides):
    """It has the first element, and from byte 24 each lower bound, size and stride."""
    data = folder / name
    data.write_bytes(struct.pack(f"{CELLS}f", *(value(name, n) for n in range(CELLS))))
    span = 1 + sum(abs(step) * (n - 1) for step, n in zip(strides, SIZES, strict=True))
    buffer = {"contents": {"file": str(data)}, "size": 4 * span, "name": name}
    start = {"to": name, "offset": 4 * position(strides, (0, 0, 0))}
    fields = {"0": {"pointer": start}, "96": {"buffer": buffer}}
    axes = zip(SIZES, strides, strict=True)
    numbers = (n for size, step in axes for n in (1, size, 4 * step))
    fields |= {str(24 + 8 * at): {"i64": n} for at, n in enumerate(numbers)}
    return {"buffer": {"contents": {"struct": fields}, "size": 104}}


def expected(layouts, dt):
    def at(name, point, axis=0, by=0):
        moved = [index + by * (n == axis) for n, index in enumerate(point)]
        return value(name, position(layouts[name], moved))

    result = [value("n", n) for n in range(CELLS)]
    for point in itertools.product(*(range(2, size - 2) for size in SIZES)):
        change = 0
        for axis, wind in enumerate("uvw"):
            q = {by: at("q", point, axis, by) for by in (-2, -1, 1, 2)}
            speed = at(wind, point) + at(wind, point, axis, 1)
            change += speed * (8 * (q[1] - q[-1]) - q[2] + q[-2])
        result[position(layouts["n"], point)] = at("q", point) - dt * change
    return result


def execute(code, folder, strides, **others):
    """Check every element, and return how many instructions ran."""
    layouts = dict.fromkeys("qnuvw", strides) | others
    q, n, u, v, w = (descriptor(folder, *it) for it in layouts.items())
    unused, dt = {"i64": 0}, {"struct": {"0": {"f32": 2}}}
    launch = {
        "block": [128, 1, 1],
        "grid": [2, 1, 1],
        "groups": [[0, 0, 0], [1, 0, 0]],
        "arguments": [unused, unused, q, unused, unused, n, u, v, w, dt],
        "read": {"n": CELLS},
    }
    with machine.start(code) as loaded:
        reply = loaded.ask(launch)
    assert reply["fault"] == ""
    words = struct.pack(f"{CELLS}I", *reply["words"]["n"])
    assert list(struct.unpack(f"{CELLS}f", words)) == expected(layouts, 2)
    return reply["instructions"]


def test_stock_the_default_and_both_sides_of_a_guard_are_right(builds, folder):
    stock, default, guarded = (
        {name: execute(code, folder, it) for name, it in STRIDES.items()}
        for code in builds
    )
    assert stock["whole"] == stock["reversed"]
    assert default["whole"] < stock["whole"]
    assert guarded["whole"] != guarded["reversed"]


def test_a_stride_that_just_passes_the_guard_is_right_and_so_is_the_next(
    builds, folder
):
    def count(plane):
        return execute(builds[2], folder, STRIDES["whole"], q=(1, 21, plane))

    planes, narrow = range(189, 1 << 29), count(189)
    first = planes[bisect.bisect(planes, False, key=lambda it: count(it) != narrow)]
    assert first > 1 << 20
    assert count(first - 1) == narrow != count(first)
