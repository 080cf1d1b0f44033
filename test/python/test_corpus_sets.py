"""Which kernels the benchmark takes, and the launches that come with them."""

import pytest

from corpus import binaries, builder, catalog, inductor
from corpus.amrex import values
from corpus.program import Stock
from execution.real import request_for
from gepsink._execute.code_object import load
from gepsink._execute.stock import run_stock_code
from launches.catalog import real_launch
from launches.contents import Poison, Uniform
from launches.description import Buffer, Scalar
from launches.shorthand import NULL, f64, i32
from tools.pinned import TOOLS
from tools.toolchain import AMDGPU, NVPTX, ToolError

GATHER = """
def gather(in_out_ptr0, in_ptr0, in_ptr1, out_ptr0, out_ptr1, ks0, xnumel):
    tmp0 = tl.load(in_ptr0 + (x0), xmask)
    tl.device_assert(0 <= tmp0, "index out of bounds: 0 <= tmp0 < 32000")
    tl.device_assert(0 <= tmp0, "index out of bounds: 0 <= tmp0 < ks0")
    tmp1 = tl.load(in_out_ptr0 + (tmp0), xmask) * tl.load(in_ptr1 + (x0), xmask)
    tl.store(in_out_ptr0 + (x0), tmp1, xmask)
    tl.store(out_ptr0 + (x0), tmp1, xmask)
    tl.atomic_add(out_ptr1 + (tmp0), tmp1, xmask)
"""


def test_a_third_of_the_sources_is_held_out() -> None:
    sets = (catalog.CORPUS, catalog.SCIENCE, catalog.INDUCTOR, catalog.AMREX)
    sources = [source for each in sets for source in each.sources]
    held = [source for source in sources if catalog.is_held_out(f"x/{source}.k.ll")]
    assert sorted(held) == sorted(catalog.HELD_OUT)
    assert len(sources) / 3 <= len(held) < len(sources) / 2


def test_inductors_kernels_are_picked_evenly_among_the_distinct_and_large() -> None:
    def launch(code: str, size: int = inductor.LEAST_BYTES):
        source = f"def k(p): {code}"
        return {"function": "k", "source": source, "arguments": {"p": {"bytes": size}}}

    distinct = [launch(f"tl.load(p + {name} * 2)") for name in "abcdefgh"]
    others = [launch("tl.load(p + a * 64)"), launch("tl.load(p)", 8), launch("zero")]
    assert inductor.pick([distinct[0], *others, *distinct]) == distinct[1::2]
    with pytest.raises(ToolError, match="only 3 kernels"):
        inductor.pick(distinct[:3] + others)


def test_an_inductor_launch_has_each_tensors_role_and_valid_indices() -> None:
    types = {"in_out_ptr0": "*bf16", "in_ptr0": "*i64", "in_ptr1": "*i1"}
    types |= {"out_ptr0": "*fp32", "out_ptr1": "*fp32"}
    tensors = {name: {"bytes": 800} for name in types}
    captured = {
        "source": GATHER,
        "signature": types | {"ks0": "i64", "xnumel": "i32"},
        "arguments": tensors | {"ks0": 90, "xnumel": 100},
        "grid": [7, 1, 1],
    }
    launch = inductor.real_launch(captured, threads=256, shared_bytes=64)
    assert (launch.grid, launch.block) == ((7, 1, 1), (256, 1, 1))
    assert launch.shared_bytes == 64
    assert list(launch.arguments.values()) == [
        Buffer("bf16", 400, "updated", Uniform(0.1, 1)),
        Buffer("i64", 100, "input", Uniform(0, 90)),
        Buffer("u8", 800, "input", Uniform(0, 2)),
        Buffer("fp32", 200, "output", Poison()),
        Buffer("fp32", 200, "unordered", Uniform(0.1, 1)),
        *(Scalar("i64", 90), Scalar("i32", 100), NULL, NULL),
    ]


def test_an_unchecked_index_gets_the_extent_that_wraps_it() -> None:
    source = """
        tmp1 = tl.full([1, 1], 7, tl.int32)
        tmp2 = (tl.full([1, 1], 32000, tl.int32)).to(tl.int32)
        tmp3 = tmp0 + tmp2
        tmp4 = tmp0 < 0
    """
    assert inductor.index_limit({"source": source, "arguments": {}}) == 32000


def test_a_class_within_a_class_keeps_its_padding() -> None:
    outer = values.record(i32(1), values.record(f64(2), i32(3)), i32(4))
    assert (outer.size, list(outer.members)) == (32, [0, 8, 16, 24])


@pytest.mark.parametrize("divisor", [1, 7, 64, 65, 129, 129 * 129])
def test_amrexs_multiplier_divides(divisor: int) -> None:
    members = values.divider(divisor).members.values()
    _, multiplier, shift, round_up = (each.value for each in members)
    for n in (0, divisor - 1, divisor, 129**3, 2**63 // divisor * divisor):
        high = (n + round_up) * multiplier >> 64 if multiplier else n
        assert high >> shift == n // divisor


@pytest.mark.slow
@pytest.mark.parametrize("target", [AMDGPU, NVPTX])
@pytest.mark.parametrize(("name", "count"), [("INDUCTOR", 48), ("AMREX", 12)])
def test_every_launch_runs_within_its_buffers(name, count, target, tmp_path) -> None:
    kernels = getattr(catalog, name)
    if kernels not in catalog.SETS:
        pytest.skip("it needs micromamba")
    assert builder.build_all(kernels.sources, kernels.folder) == 0
    obstacles = {}
    for file, built in binaries.build_many(kernels.files(target), Stock()).items():
        (tmp_path / "binary").write_bytes(built.binary)
        code = load(TOOLS, tmp_path / "binary", built.symbol)
        with request_for(real_launch(file)) as request:
            obstacles[file.stem] = run_stock_code(code, request).obstacle
    assert len(obstacles) == count
    stopped = {stem: obstacle for stem, obstacle in obstacles.items() if obstacle}
    # The executor lacks some instructions, which is no fault of a launch.
    assert all(it.startswith("unsupported") for it in stopped.values()), stopped
    assert len(stopped) <= 1, stopped
