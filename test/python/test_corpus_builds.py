"""The benchmark's kernels, built by clang and by Triton as their users would."""

from pathlib import Path

import pytest

from conftest import PLUGIN
from corpus import binaries, builder, catalog
from corpus.clang_frontend import Cuda, OpenCl, attribute_options, clang
from corpus.program import Planned, Stock
from gepsink._elf import machine_code
from gepsink._kernels.clang import EMIT_IR
from gepsink._kernels.ir import isolate
from tools import memo
from tools.pinned import TOOLS
from tools.toolchain import AMDGPU, NVPTX, ToolError

pytestmark = pytest.mark.slow

WIDE = "-DWIDE=unsigned long"
BODY = """(GLOBAL float *out, GLOBAL const float *in, WIDE n, WIDE m) {
  WIDE i = ID, row = i / n % m, column = i % n;
  out[i] = in[row * n + column] + in[column * m + row] + in[i / n / m];
}
"""
OPENCL = OpenCl(
    f"kernel void ours{BODY} kernel void other{BODY}",
    [WIDE, "-DGLOBAL=global", "-DID=(uint)get_global_id(0)"],
)
CUDA = Cuda(
    f'extern "C" {{ __global__ void ours{BODY} __global__ void other{BODY} }}',
    [WIDE, "-DGLOBAL=", "-DID=blockIdx.x * 256 + threadIdx.x"],
)
FORCED = Planned(("plan=narrow",), PLUGIN)


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path: Path) -> None:
    monkeypatch.setattr(memo, "CACHE", tmp_path)


def build(program, target, variant, *symbols):
    modules = [f"define ptx_kernel void @{it}() {{}}" for it in symbols or ["ours"]]
    return binaries.build_together(program, target, variant, modules)


@pytest.mark.parametrize(
    ("program", "target"),
    [(OPENCL, AMDGPU), (OPENCL, NVPTX), (CUDA, AMDGPU), (CUDA, NVPTX)],
)
def test_clang_plans_only_the_kernels_that_are_asked_for(program, target) -> None:
    (stock,), (one,) = (build(program, target, it) for it in (Stock(), FORCED))
    both = build(program, target, FORCED, "ours", "other")
    assert (stock.symbol, stock.record) == ("ours", None)
    assert [it.record["kernel"] for it in both] == ["ours", "other"]
    assert one.record["plan_name"] == "narrow"
    assert len({machine_code(it.binary) for it in (stock, one, both[0])}) == 3


@pytest.mark.parametrize("target", [AMDGPU, NVPTX])
def test_another_kernel_may_call_a_missing_built_in(target) -> None:
    other = """
        __attribute__((overloadable)) float lacking(float);
        kernel void third(global float *x) { *x = lacking(*x); }
    """
    program = OpenCl(OPENCL.source + other, OPENCL.options)
    assert b"ours" in build(program, target, Stock())[0].binary
    assert "declare" in isolate(TOOLS, program.ir(target), ["third"])


def test_stock_is_compiled_once_for_each_source_and_setting(monkeypatch) -> None:
    calls = []
    monkeypatch.setattr(Cuda, "binary", lambda *given: calls.append(given) or b"code")
    changed = Cuda(f"{CUDA.source}\n", CUDA.options)
    for program, variant in [(CUDA, Stock()), (CUDA, Stock(2)), (changed, Stock())] * 2:
        assert build(program, AMDGPU, variant)[0].binary == b"code"
    assert len(calls) == 3


@pytest.mark.parametrize("program", [OPENCL, CUDA])
def test_the_peers_attributes_reach_the_kernel(program) -> None:
    options, source = program.job(AMDGPU, attribute_options(Stock(2, "max-ilp")))
    ir = isolate(TOOLS, clang([*options, *EMIT_IR], source), ["ours"])
    assert '"amdgpu-sched-strategy"="max-ilp"' in ir
    assert '"amdgpu-waves-per-eu"="2' in ir


def test_bad_requests_are_named(tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="which sm_90 lacks"):
        build(CUDA, NVPTX, Stock(waves_per_eu=2))
    with pytest.raises(ToolError, match="did not see absent"):
        build(CUDA, AMDGPU, FORCED, "absent")
    with pytest.raises(ValueError, match="mine.k.ll is no kernel of the benchmark's"):
        binaries.build_files([tmp_path / "mine.k.ll"], Stock())


def test_triton_builds_each_variant(tmp_path: Path) -> None:
    file = tmp_path / AMDGPU / "triton.liger_rope.ll"
    builder.build_unit(catalog.unit_of(file), file.stem, file.parent, known={})
    variants = (Stock(), Stock(strategy="max-ilp"), Planned(("plan=1",)))
    stock, peer, planned = (binaries.build_many([file], it)[file] for it in variants)
    assert (stock.symbol, stock.stock_ir) == ("_triton_rope", file.read_text())
    assert planned.record["plan"] == 1
    assert len({machine_code(it.binary) for it in (stock, peer, planned)}) == 3
