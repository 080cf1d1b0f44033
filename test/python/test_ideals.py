"""bench/ideals: how near the default comes to each case's ideal."""

from pathlib import Path

import pytest

import kernels
from conftest import PLUGIN
from corpus.program import Planned
from reports.cases import section
from scoring import ideals
from scoring.case import Case
from scoring.ideals import CASES, IDEAL, NEEDS_PROMISE, measure_cases


@pytest.mark.parametrize(
    ("judged", "row", "is_missed"),
    [
        (Case("k", 0.5, 0.59), "yes | -50.0% | -41.0% | 82%", False),
        (Case("k", 0.5, 0.61), "NO | -50.0% | -39.0% | 78%", True),
        (Case("k", 0.995, 1), "the ideal gains under 1% | -0.5% | 0.0% | -", False),
        (Case("k", error="it hangs"), "NO: it hangs | - | - | -", True),
    ],
)
def test_a_case_is_judged_by_what_its_ideal_gains(judged, row, is_missed) -> None:
    assert f"\n| k | {row} |" in section([judged])
    assert judged.is_missed == is_missed
    assert ("| k |" in section([judged], only_missed=True)) == is_missed


def test_an_ideal_that_gains_nothing_is_not_counted_as_met() -> None:
    text = section([Case("a", 0.5, 0.5), Case("b", 0.5, 1), Case("c", 1, 0.5)])
    assert "1 of 3 close 80% of the way" in text
    assert "and 1 miss that. In 1, the ideal" in text


def test_every_case_has_an_ideal() -> None:
    mended = set(CASES.rglob(f"*{IDEAL}"))
    cases = set(CASES.rglob("*.ll")) - mended
    assert {file.with_suffix(IDEAL) for file in cases} == mended != set()


def test_the_command_measures_both_targets(bench) -> None:
    result = bench("ideals", "--plugin", PLUGIN, "--match=index-split-and-rejoined")
    assert result.returncode == 0, result.stdout + result.stderr
    assert ".gfx942 | yes | -" in result.stdout and ".sm_90 | yes | -" in result.stdout


def test_an_ideal_with_another_output_is_a_miss(bench, folder: Path) -> None:
    ir = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    (folder / "k.ll").write_text(ir)
    (folder / "k.ideal.ll").write_text(ir.replace("i32 1,", "i32 2,"))
    result = bench("ideals", "--plugin", PLUGIN, ".")
    assert result.returncode == 1, result.stderr
    assert "| k | NO: the ideal differs in argument 0 |" in result.stdout


def test_only_a_case_that_needs_the_promise_gets_it(folder: Path, monkeypatch) -> None:
    for place in (folder, folder / NEEDS_PROMISE):
        place.mkdir(exist_ok=True)
        for name in ("k.ll", "k.ideal.ll"):
            (place / name).write_text(kernels.ir("amdgcn-amd-amdhsa", "gfx942"))
    asked, real = [], ideals.build_ir
    monkeypatch.setattr(
        ideals, "build_ir", lambda *it: asked.append(it[1]) or real(*it)
    )
    cases = measure_cases(Path(PLUGIN), 1, [folder])
    assert cases == [Case("k"), Case("needs-promise/k")]
    parameters = [it.parameters for it in asked if isinstance(it, Planned)]
    assert parameters == [(), ("assume-small-buffers",)]
