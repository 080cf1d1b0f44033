"""The cases, each with its floor."""

from dataclasses import replace

import pytest

import kernels
from conftest import PLUGIN
from corpus.program import Planned, Stock
from scoring import cases, run
from scoring.cases import CASES, FIGURES, measure_case
from scoring.results import Case, Failure, Results

REJOINED = "index-split-and-rejoined"


def errors(*found):
    return list(run.errors(Results("22", [], cases=list(found))))


def test_every_case_has_its_figures():
    files = (it.relative_to(CASES).with_suffix("") for it in CASES.rglob("*.ll"))
    assert set(map(str, files)) == set(FIGURES)


@pytest.mark.parametrize(
    ("ideal", "chosen", "is_missed"),
    [(0.5, 0.59, False), (0.5, 0.61, True), (0.995, 1, False)],
)
def test_a_case_is_judged_by_what_its_ideal_gains(ideal, chosen, is_missed):
    assert Case("k", ideal, 1, chosen).is_missed == is_missed


@pytest.mark.parametrize("target", ["gfx942", "sm_90"])
def test_the_default_holds_a_floor_that_stock_is_past(target):
    case = measure_case(PLUGIN, f"{REJOINED}.{target}")
    assert not errors(case)
    (error,) = errors(replace(case, chosen=1))
    assert error.startswith(f"past its floor: the case {case.name} takes 1.000")


def test_the_promise_goes_by_the_folder_and_another_output_fails(folder, monkeypatch):
    ir, asked, real = kernels.ir("amdgcn-amd-amdhsa", "gfx942"), [], cases.build_ir

    def wrongly(ir, variant):
        if isinstance(variant, Planned):
            asked.append(variant.parameters)
            ir = ir.replace("i32 1,", "i32 2,")
        return real(ir, Stock())

    monkeypatch.setattr(cases, "CASES", folder)
    monkeypatch.setattr(cases, "build_ir", wrongly)
    (folder / "needs-promise").mkdir()
    for name in ("k", "needs-promise/k"):
        (folder / f"{name}.ll").write_text(ir)
        found = measure_case(PLUGIN, name)
        assert found == Failure(name, found.stage, "it differs in argument 0")
    assert asked == [(), ("assume-small-buffers",)]
