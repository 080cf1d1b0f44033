"""bench/gpu/launch, on a mock of CuPy."""

import runpy
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

import manifest
import mock_cupy
from arguments import Launch
from buffers import Numbers, Output
from conftest import ROOT, run
from corpus_launches import LAUNCHES
from manifest import Entry, Manifest, Variant
from ranks import spearman

SCRIPT = ROOT / "bench/gpu/launch"
GRID, BLOCK, SHARED_BYTES = (2, 1, 1), (32, 4, 1), 64 << 10
ARGUMENTS = {"in": Numbers("fp32", 256), "out": Output("fp32", 256), "n": np.int32(256)}
KERNELS = ("first", "second")


@dataclass
class Machine:
    folder: Path
    cupy: mock_cupy.CuPy
    capture: pytest.CaptureFixture[str]

    def compile(self, **kernels: list[str]) -> None:
        """Each kernel has the texts of its cubins. The default is plan 1."""
        entries = []
        for kernel, texts in kernels.items():
            names = [["stock"], ["plan=1", "default"], ["plan=2"]]
            variants = []
            for number, text in enumerate(texts):
                file = f"{kernel}{number}.cubin"
                (self.folder / file).write_text(text)
                variants.append(Variant(names[number], file, "", {"spill_bytes": 7.0}))
            entries.append(Entry(kernel, mock_cupy.SYMBOL, SHARED_BYTES, variants))
        manifest.save(Manifest("22.1.0", entries), self.folder)

    def model(self, *times: list[float | None]) -> None:
        compiled = manifest.load(self.folder)
        for entry, ratios in zip(compiled.entries, times, strict=True):
            for variant, ratio in zip(entry.variants, ratios, strict=True):
                variant.modelled_time = ratio
        manifest.save(compiled, self.folder)

    def launch(self, *options: str) -> tuple[object, str]:
        sys.argv[1:] = [*options, str(self.folder)]
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(SCRIPT), run_name="__main__")
        return stop.value.code, "".join(self.capture.readouterr())


@pytest.fixture
def machine(
    folder: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> Iterator[Machine]:
    cupy = mock_cupy.CuPy()
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr(sys, "argv", ["launch"])
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for name in KERNELS:
        monkeypatch.setitem(LAUNCHES, name, Launch(name, "", GRID, BLOCK, ARGUMENTS))
    yield Machine(folder, cupy, capsys)
    sys.modules.pop("device", None)  # it holds the mock


def test_the_table_has_times_and_speedups(machine: Machine) -> None:
    machine.compile(
        first=["correct 4", "correct 2", "correct 1"], second=["correct 1", "correct 4"]
    )
    status, text = machine.launch("--rounds=3")
    assert status == 0
    assert text == (
        "Mock GPU, LLVM 22.1.0, medians of 3 rounds.\n\n"
        "| Kernel | Variant | Spill bytes | Blocks "
        "| Time (ms) | Spread | Speedup | Output | Measured / stock | Model / stock |\n"
        "| --- | --- | ---: | ---: | ---: | ---: | ---: | --- | --- | --- |\n"
        "| first | stock | 7 | 3 | 4.000 | 0.0% | 1.000 | finite | 1.000 | - |\n"
        "| first | plan=1, default | 7 | 3 | 2.000 | 0.0% | 2.000 | identical "
        "| 0.500 | - |\n"
        "| first | plan=2 | 7 | 3 | 1.000 | 0.0% | 4.000 | identical | 0.250 | - |\n"
        "| second | stock | 7 | 3 | 1.000 | 0.0% | 1.000 | finite | 1.000 | - |\n"
        "| second | plan=1, default | 7 | 3 | 4.000 | 0.0% | 0.250 | identical "
        "| 4.000 | - |\n"
        "\nGeometric mean speedup on 2 of 2 kernels: "
        "0.707 for the default, 2.000 for the fastest variant.\n"
        "\nThe manifest has no modelled times, so there is no rank correlation.\n"
    )
    assert {each[1:] for each in machine.cupy.launches} == {(GRID, BLOCK, SHARED_BYTES)}


def test_the_model_stands_beside_the_times(machine: Machine) -> None:
    machine.compile(
        first=["correct 4", "correct 2", "correct 1"],
        second=["correct 1", "correct 4", "correct 2"],
    )
    machine.model([1, 0.8, 0.9], [1, 1.5, None])
    status, text = machine.launch("--rounds=1")
    assert status == 0
    assert "| 2.000 | identical | 0.500 | 0.800 |\n" in text
    assert text.endswith(
        "| first | 3 | 0.500 |\n"
        "| second | 2 | - |\n"
        "\nRank correlation (Spearman) of measured and modelled time: "
        "0.500 over all 3 plans, and 0.500 within a kernel, as the mean of 1.\n"
    )


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ([1, 10, 100, 1e6], 1),
        ([4, 3, 2, 1], -1),
        ([1, 1, 2, 3], 0.9**0.5),
        ([5, 5, 5, 5], None),
    ],
)
def test_only_ranks_count_and_ties_share_one(second, expected) -> None:
    assert spearman(list(enumerate(second))) == pytest.approx(expected)


def test_each_round_starts_one_variant_later(machine: Machine) -> None:
    machine.compile(first=["correct 4", "correct 2", "correct 1"])
    machine.launch("--rounds=3")
    cubins = [each[0][-1] for each in machine.cupy.launches]
    turns = [(cubin, len(list(run))) for cubin, run in groupby(cubins)]
    # A turn is one launch that is not timed, and as many as take stock 20 ms.
    assert turns[-9:] == [(cubin, 1 + 5) for cubin in "012120201"]


@pytest.mark.parametrize(
    ("plan", "fault"),
    [
        ("one_bit_off", "1 values of out differ from stock's"),
        ("stops_short", "1 values of out differ from stock's"),
        ("overruns", "wrote outside out"),
        ("clobbers", "wrote to the input in"),
    ],
)
def test_a_wrong_plan_is_not_timed(machine: Machine, plan: str, fault: str) -> None:
    machine.compile(first=["correct 4", f"{plan} 1", "correct 2"])
    status, text = machine.launch("--rounds=1")
    assert status == 1
    assert f"| plan=1, default | 7 | 3 | - | - | - | FAILED: {fault}" in text
    assert "| plan=2 | 7 | 3 | 2.000 | 0.0% | 2.000 | identical |" in text
    assert "Geometric mean" not in text


@pytest.mark.parametrize(
    ("stock", "fault"),
    [
        ("stops_short", "1 of 256 values of out are unwritten or not finite"),
        ("reads_too_far", "1 of 256 values of out are unwritten or not finite"),
        ("overruns", "wrote outside out"),
        ("constant", "every value of out is 0.0"),
        ("racy", "two runs of stock differ"),
    ],
)
def test_agreeing_with_a_bad_stock_is_no_pass(
    machine: Machine, stock: str, fault: str
) -> None:
    machine.compile(first=[f"{stock} 4"] * 2, second=["correct 4", "correct 2"])
    status, text = machine.launch("--rounds=1")
    assert status == 1
    assert f"| first | stock | 7 | 3 | - | - | - | FAILED: {fault} |" in text
    assert "FAILED: stock is unusable" in text
    assert "on 1 of 2 kernels: 2.000 for the default" in text


def test_a_crash_names_its_variant_and_ends_the_run(machine: Machine) -> None:
    machine.compile(first=["correct 4", "crashes 4"], second=["correct 4"] * 2)
    status, text = machine.launch()
    assert status == 1
    assert "error: first: plan=1, default: CUDA_ERROR_ILLEGAL_ADDRESS" in text
    assert "second" not in text
    assert machine.launch("--match=second", "--rounds=1")[0] == 0


def test_a_run_that_is_out_of_time_still_sums_up(machine: Machine) -> None:
    variants = ["correct 4", "correct 2", "correct 1"]
    machine.compile(first=variants, second=variants)
    machine.model([1, 0.9, 0.8], [1, 0.9, 0.8])
    status, text = machine.launch("--rounds=1", "--minutes=0")
    assert status == 1
    assert "| second |" not in text and "on 1 of 2 kernels" in text
    assert "1.000 within a kernel" in text
    assert "error: --minutes=0 ran out before second\n" in text


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--rounds=0", "--rounds must be at least 1"),
        ("--minutes=-1", "--minutes must be 0 or more"),
        ("--match=nothing", "--match fits no kernel"),
        ("--match=renamed", "renamed is unknown"),
        ("--match=second", "second1.cubin is missing"),
    ],
)
def test_bad_input_is_refused(machine: Machine, option: str, message: str) -> None:
    machine.compile(**dict.fromkeys([*KERNELS, "renamed"], ["correct 4"] * 2))
    (machine.folder / "second1.cubin").unlink()
    status, text = machine.launch(option)
    assert (status, machine.cupy.launches) == (2, [])
    assert message in text


def test_it_needs_a_manifest(machine: Machine) -> None:
    status, text = machine.launch()
    assert status == 2
    assert "no usable manifest, so run bench/gpu/compile" in text


def test_it_needs_the_right_gpu(machine: Machine) -> None:
    machine.compile(first=["correct 4"] * 2)
    machine.cupy.devices[0]["major"] = 8
    status, text = machine.launch()
    assert status == 2
    assert "the cubins are for sm_90, and Mock GPU is sm_80" in text
    machine.cupy.devices.clear()
    status, text = machine.launch()
    assert status == 2
    assert "no usable GPU: cudaErrorNoDevice" in text


def test_it_needs_only_two_folders_and_cupy(folder: Path) -> None:
    """With -S, Python sees no installed package. CuPy brings NumPy."""
    for part in ("bench/gpu", "python"):
        shutil.copytree(ROOT / part, folder / part)
    (folder / "numpy").symlink_to(Path(np.__file__).parent)

    def help_with(cupy: str) -> tuple[int, str]:
        (folder / "cupy.py").write_text(cupy)
        command = [sys.executable, "-BS", folder / "bench/gpu/launch", "--help"]
        result = run(command, env={"PYTHONPATH": str(folder)})
        return result.returncode, result.stderr

    assert help_with("") == (0, "")
    assert help_with("raise ImportError('gone')") == (
        2,
        "error: this needs CuPy: gone\n",
    )
