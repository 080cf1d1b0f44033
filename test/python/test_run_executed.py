"""The benchmark's executed figures, and the goals that it holds."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

import kernels
from conftest import PLUGIN, ROOT
from execution import cache
from reports import chart, marks, tables
from scoring import executor, run
from scoring.comparison import Comparison, Executed, Failure, Work
from scoring.measure import Measured
from scoring.results import DEFAULT, PIPELINES, Kernel, Results, load, save
from scoring.scorer import Scorer
from tools import memo

HEAVY = Measured(200, 1000, 2, 1000, 500, llc_seconds=1)
LIGHT = Measured(32, 0, 8, 100, 0, llc_seconds=1)
STOCK = Work(modelled_time=1000, instructions=100, vector_alu=50, scratch_accesses=8)


def kernel(
    file: str,
    stock: Measured,
    time: float | None = None,
    differences: tuple[str, ...] = (),
    **changes: int,
) -> Kernel:
    """Only the default mode changes it. It is executed if it is given a time."""
    same = Comparison(file, file.partition("/")[0], stock, stock, 1, False, None)
    changed = replace(same, candidate=replace(stock, **changes))
    if time:
        same = replace(same, executed=Executed(STOCK, STOCK, True, []))
        work = Work(time, 90, 40, 2)
        changed = replace(
            changed, executed=Executed(STOCK, work, False, [*differences])
        )
    return dict.fromkeys(PIPELINES, same) | {DEFAULT: changed}


# Each just meets its goals.
PASSING = {
    "heavy": kernel("gfx942/candle.a.ll", HEAVY, 749, spill_bytes=250),
    "light": kernel("gfx942/candle.b.ll", LIGHT, 1050),
    "science": kernel("gfx942/silx.c.ll", HEAVY, 993),
    "nvidia": kernel("sm_90/candle.a.ll", HEAVY, spill_bytes=29),
}


def results(**changes: Kernel) -> Results:
    return Results("22", False, "", [*(PASSING | changes).values()], [], complete=True)


@pytest.fixture
def redraw(folder: Path, monkeypatch, capsys):
    """Return the exit status of bench/run on some results, its errors and its page."""

    def main(figures: Results) -> tuple[int, list[str], str]:
        save(figures, folder / "results.json")
        options = [f"--json={folder}/results.json", f"--output={folder}"]
        monkeypatch.setattr(sys, "argv", ["run", "--from-json", *options])
        monkeypatch.setattr(chart, "draw", lambda *_: None)
        status = run.main()
        page = (folder / "results.md").read_text()
        return status, capsys.readouterr().err.splitlines(), page

    return main


def test_the_page_leads_with_the_model_and_its_limits(redraw) -> None:
    status, errors, page = redraw(results())
    assert (status, errors) == (0, [])
    parts = [
        "from a model, not from a GPU",
        "It leaves out caches",
        "| Heavy kernels | `gepsink` | 1 of 1 | 1 | -25.1% | 0 | 0 | -10.0% | -20.0% |",
        "| 8 → 2 (-75%) |",
        "| Corpus | LLVM's best | 2 of 2 | 0 | +0.0% | 0 | 0 | +0.0% | +0.0% | 16 |",
        "| Corpus | `gepsink` | 2 of 2 | 2 | -11.3% | 0 | 0 |",
        "| Science set | `gepsink` | 1 of 1 | 1 | -0.7% | 0 | 0 |",
        "| Total spill bytes, corpus, sm_90 | -97.10% | -97.00% | yes |",
        "change in static counts",
    ]
    assert sorted(parts, key=page.index) == parts
    assert "candle.b.ll" not in page


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"light": kernel("gfx942/candle.b.ll", LIGHT, 1051)},
            "Kernels over 5% slower by the model, gfx942 is 1, not at most 0",
        ),
        (
            {"heavy": kernel("gfx942/candle.a.ll", HEAVY, 751, spill_bytes=250)},
            "Modelled time, heavy kernels, gfx942 is -24.90%, not at most -25.00%",
        ),
        (
            {"science": kernel("gfx942/silx.c.ll", HEAVY, 995)},
            "Modelled time, science set, gfx942 is -0.50%, not at most -0.60%",
        ),
        (
            {"science": kernel("gfx942/silx.c.ll", HEAVY)},
            "Modelled time, science set, gfx942 is -, not at most -0.60%",
        ),
        (
            {"more": kernel("sm_90/silx.c.ll", LIGHT, occupancy=7)},
            "Kernels that spill more or hold fewer waves is 1, not at most 0",
        ),
        (
            {"heavy": kernel("gfx942/candle.a.ll", HEAVY, 749, spill_bytes=251)},
            "Total spill bytes, corpus, gfx942 is -74.90%, not at most -75.00%",
        ),
        (
            {"nvidia": kernel("sm_90/candle.a.ll", HEAVY, spill_bytes=31)},
            "Total spill bytes, corpus, sm_90 is -96.90%, not at most -97.00%",
        ),
    ],
)
def test_a_missed_goal_fails_only_a_complete_run(redraw, changes, message) -> None:
    status, errors, page = redraw(results(**changes))
    assert (status, errors) == (1, [f"error: a goal is missed: {message}"])
    assert page.count("| NO |") == 1
    status, errors, page = redraw(replace(results(**changes), complete=False))
    assert (status, errors) == (0, [])
    assert "Goals" not in page


def test_slower_kernels_and_other_outputs_are_listed_as_text(redraw) -> None:
    slow = kernel("gfx942/candle.*a|b*.ll", LIGHT, 1490)
    wrong = kernel("gfx942/candle.wrong.ll", LIGHT, 900, ("argument 1",))
    status, errors, page = redraw(replace(results(a=slow, b=wrong), complete=False))
    assert r"| gfx942/candle.\*a\|b\*.ll | `gepsink` | - | +49.0% |" in page
    assert "| gfx942/candle.wrong.ll | `gepsink` | argument 1 | -10.0% |" in page
    assert slow[DEFAULT].worse
    assert status == 1
    assert errors == ["error: gfx942/candle.wrong.ll gives another output with gepsink"]


def test_the_chart_leads_with_each_changed_kernel_s_time() -> None:
    figure = chart.figure_of(results(light=kernel("gfx942/candle.b.ll", LIGHT, 1200)))
    drawn = [
        (mark.get_label(), round(x), round(row))
        for mark in figure.axes[0].collections
        for x, row in mark.get_offsets().tolist()
    ]
    assert drawn == [
        (marks.SPILLS.label, -25, 0),
        (marks.SPILLS.label, -25, 1),
        (marks.WORSE.label, 20, 1),
        (marks.SCIENCE.label, -1, 2),
    ]


def test_a_run_executes_gfx942_and_names_what_it_cannot(bench, folder: Path) -> None:
    for target in ("gfx942", "sm_90"):
        gain = ROOT / f"test/Inputs/gain.{target}.ll"
        (folder / f"red.{target}.ll").write_text(gain.read_text())
    idle = kernels.ir("amdgcn-amd-amdhsa", "gfx942").replace("  store", "  ; store")
    (folder / "red.idle.ll").write_text(idle)
    result = bench("run", "--plugin", PLUGIN, "--json=all.json", "--output=.", ".")
    assert result.returncode == 0, result.stderr
    amd, _, nvidia = (each[DEFAULT] for each in load(folder / "all.json").kernels)
    assert nvidia.executed is None and not nvidia.obstacle
    assert not amd.executed.same_code and not amd.executed.differences
    assert amd.executed.candidate.instructions < amd.executed.stock.instructions
    assert f", modelled time {amd.executed.time_ratio - 1:+.1%}\n" in result.stdout
    page = (folder / "results.md").read_text()
    assert "| Corpus | `gepsink` | 1 of 2 | 1 |" in page
    assert "red.idle.ll | no launch found: nothing is written |" in page


@pytest.fixture
def score_store(folder: Path, monkeypatch):
    """Score a kernel that stores 1, as if a pipeline had made a change to its text."""
    monkeypatch.setattr(memo, "CACHE", folder)
    monkeypatch.setattr(cache, "CACHE", folder)
    (folder / "k.ll").write_text(kernels.ir("amdgcn-amd-amdhsa", "gfx942"))
    scorer = Scorer(None, {"edit": "verify"}, executor=executor.with_execution)
    real = scorer.plain

    def score(old: str, new: str) -> Comparison | Failure:
        def edited(name: str, ir: str):
            output = real(name, ir)
            return replace(output, ir=output.ir.replace(old, new))

        monkeypatch.setattr(scorer, "plain", edited)
        result = scorer.score(folder / "k.ll")
        return result if isinstance(result, Failure) else result["edit"]

    return score


def test_a_wrong_candidate_differs_and_a_faulting_one_fails(score_store) -> None:
    assert score_store("i32 1,", "i32 2,").executed.differences == ["argument 0"]
    failure = score_store("  ret", "  call void @llvm.trap()\n  ret")
    assert failure.stage == "edit" and failure.message.startswith("in the executor: ")


def test_only_new_code_is_executed(score_store, monkeypatch) -> None:
    first = score_store("i32 1,", "i32 2,").executed
    score_store("", "")
    monkeypatch.setattr(executor, "execute", lambda *_: pytest.fail("it was executed"))
    assert score_store("i32 1,", "i32 2,").executed == first
    assert score_store("  ret", "  %dead = add i32 1, 2\n  ret").executed.same_code


def test_the_page_says_whether_costs_were_timed_again() -> None:
    assert "timed once" in tables.markdown(replace(results(), retimed=False))
    assert "timed once" not in tables.markdown(results())
