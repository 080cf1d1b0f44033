"""bench/gpu/compile, with the real plugin, compilers and executor."""

import os
import pickle
import sys
from pathlib import Path

import pytest

import mock_gpu
from conftest import PLUGIN, ROOT, run, succeed
from gepsink._harness.job import Job, Variant
from gpu import jobs, manifest, packing
from gpu.variants import DEFAULT, has_small_buffers, loadable
from launches.signature import checked_symbol
from tools import packages

pytestmark = pytest.mark.slow


@pytest.fixture
def pack(folder):
    command = [sys.executable, "-m", "gpu.packing", f"--plugin={PLUGIN}", folder]
    variables = os.environ | {"PYTHONPATH": str(ROOT / "bench")}
    return lambda *options: run([*command, *options], env=variables)


def job(name, time, binary=b""):
    plan = Variant([DEFAULT], binary, models={"planner": time})
    return Job(name, "", None, [Variant(["stock"], b"shared"), plan])


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_a_packed_kit_runs(pack, folder, target):
    """A plan loses here, since one with a guard and one without never share a trial."""
    (folder / "binaries").mkdir()
    (folder / "binaries/stale.elf").touch()
    result = pack(f"--target={target}", "--match=cupy.correlate_4d", "--every-plan")
    assert (result.returncode, result.stderr) == (0, "")
    [packed] = manifest.load(folder).jobs
    stock, default, *others = packed.variants
    assert (packed.symbol, stock.names[0]) == ("correlate_4d_i64", "stock")
    assert default.names[0] == DEFAULT and default.binary != stock.binary
    assert set(default.models) == {"planner", "warm", "streamed"}
    assert any(each.names[0].startswith("plan=") for each in others)
    assert len(list((folder / "binaries").iterdir())) == len(packed.variants)

    command = [sys.executable, ROOT / "bench/gpu/launch", folder]
    result = run(command, env=os.environ | mock_gpu.variables(target))
    assert result.returncode == 0, result.stderr
    assert "| default | streamed | 1 | 1.000 |" in result.stdout


@pytest.mark.parametrize("version", ["3.6.0", "3.9.0"])
@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_the_triton_benchmark_s_arguments_fit(in_triton, folder, version, target):
    """The harness launches these itself, and must pass what Triton would."""
    script = f"""
import pickle
from gepsink.benchmark import _launches, _variants
_variants.pretend_gpu({target!r})
found = []
for launch in _launches.LAUNCHES:
    stock = _variants.compile_variant(launch, "stock")
    text = stock.kernel.asm.get("ptx") or stock.kernel.asm["amdgcn"]
    found.append((_variants.make_job(launch, [stock]), text))
pickle.dump(found, open("found", "wb"))
"""
    result = in_triton(version, "-c", script)
    assert result.returncode == 0, result.stderr
    for each, assembly in pickle.loads((folder / "found").read_bytes()):
        launch, addresses = (
            jobs.described(each.launch),
            dict.fromkeys(each.launch.buffers, 8),
        )
        assert checked_symbol(launch, assembly) == each.symbol
        assert launch.argument_bytes(addresses) == each.launch.argument_bytes(
            addresses, 0
        )


def test_a_pointer_to_shared_memory_becomes_a_plain_parameter(folder):
    def assemble(attributes):
        (folder / "k.ptx").write_text(f"""
            .version 8.0
            .target sm_90
            .address_size 64
            .visible .entry k(.param .u64 out, .param .u64 {attributes} in) {{
              .reg .b64 %r<3>;
              ld.param.u64 %r0, [out];
              ld.param.u64 %r1, [in];
              ld.shared.u64 %r2, [%r1];
              st.global.u64 [%r0], %r2;
            }}
        """)
        ptxas = packages.nvidia_tools() / "ptxas"
        succeed([ptxas, "-arch=sm_90", "k.ptx", "-o", "k.cubin"], cwd=folder)
        return (folder / "k.cubin").read_bytes()

    marked = assemble(".ptr .shared .align 8")
    assert loadable(marked) == assemble("") != marked


def test_a_launch_with_a_large_buffer_gets_no_promise():
    small, large = (
        Path(f"sm_90/cupy.ndimage.{name}.ll")
        for name in ("rank_2d", "correlate_4d_i64")
    )
    assert has_small_buffers(small) and not has_small_buffers(large)


def test_the_sources_take_turns_with_their_largest_changes():
    given = [job("a.1", 0.9), job("a.2", 0.5), job("a.3", 0.6), job("b.1", 0.95)]
    assert [each.name for each in packing.in_order(given)] == [
        "a.2",
        "b.1",
        "a.3",
        "a.1",
    ]


def test_a_full_kit_leaves_kernels_out(monkeypatch, capsys):
    monkeypatch.setattr(packing, "MOST_BINARY_BYTES", len("shared") + 4)
    given = [job("a", 1, b"aaa"), job("b", 1, b"bb"), job("c", 1, b"c")]
    assert [each.name for each in packing.within_size(given)] == ["a", "c"]
    assert capsys.readouterr().out == "b: left out, since the kit is full\n"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--match=nothing", "no kernel with 'nothing' in its name gets a plan"),
        ("--jobs=0", "--jobs: must be at least 1"),
        ("--plugin=missing.so", "the plugin missing.so is missing"),
    ],
)
def test_a_bad_option_keeps_the_earlier_kit(pack, folder, option, message):
    (folder / manifest.FILE).write_text("from an earlier run")
    result = pack(option)
    assert result.returncode == 2 and message in result.stderr
    assert (folder / manifest.FILE).exists()
