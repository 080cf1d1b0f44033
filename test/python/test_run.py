"""The benchmark: what it builds and executes."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import kernels
from conftest import PLUGIN
from corpus import builder, catalog
from corpus.program import Stock
from launches import json_form
from launches.description import Launch
from launches.shorthand import output
from scoring import benchmark, executor, run, tuned
from scoring.benchmark import STOCK, STORE, score_kernel
from scoring.cases import CASES
from scoring.ir_program import build_ir
from scoring.results import (
    DEFAULT,
    INVENTED,
    PROMISED,
    REAL,
    SETTINGS,
    WITHOUT_TRIALS,
    Case,
    Executed,
    Failure,
    Group,
    load,
)
from tools import measure, memo
from tools.toolchain import ToolError

pytestmark = pytest.mark.slow

STORES_ONE = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
SETTING = next(iter(SETTINGS))


def test_a_run_executes_both_targets_and_redraws_identically(bench, folder) -> None:
    for target in ("gfx942", "sm_90"):
        case = CASES / f"index-split-and-rejoined.{target}.ll"
        shutil.copy(case, folder / f"red.{target}.ll")
    (folder / "red.bad.ll").write_text("not IR")
    first = bench("run", "--plugin", PLUGIN, "--json=all.json", "--output=first", ".")
    assert first.returncode == 1, first.stderr
    scores = load(folder / "all.json").scores
    assert [it.target for it in scores] == ["gfx942", "sm_90"]
    for score in scores:
        ran = score.launches[INVENTED]
        assert score.changed and score.plan != STOCK and not ran.differences
        assert ran.warm < 1 and ran.instructions < 1
    assert "red.bad.ll | `stock`" in (folder / "first/results.md").read_text()

    bench("run", "--from-json", "--json=all.json", "--output=second")
    for name in ("results.md", "results.svg"):
        drawn = (folder / "first" / name).read_bytes()
        assert (folder / "second" / name).read_bytes() == drawn


def test_redrawing_needs_results(bench) -> None:
    result = bench("run", "--from-json", "--json=missing.json")
    assert result.returncode == 2
    assert "missing.json holds no results" in result.stderr


@pytest.fixture
def edited(folder: Path, monkeypatch):
    """Score a kernel that stores 1, as if a build had made a change to its text."""
    monkeypatch.setattr(memo, "CACHE", folder)
    file = folder / "red.k.ll"

    def score(old: str, new: str, build=DEFAULT, ir=STORES_ONE, words=1):
        launch = Launch((2, 1, 1), (64, 1, 1), {"p": output("i32", words)})
        json_form.save(launch, json_form.file_beside(file))
        modules = {STOCK: ir, build: ir.replace(old, new)}
        builds = {name: build_ir(it, Stock()) for name, it in modules.items()}
        return score_kernel(Group.LIGHT, (file, builds))

    return score


def test_a_wrong_build_differs_on_both_launches(edited) -> None:
    (score,) = edited("i32 1,", "i32 2,")
    differences = {kind: it.differences for kind, it in score.launches.items()}
    assert differences == {INVENTED: ["argument 0"], REAL: ["p"]}


def test_a_build_that_faults_fails_unless_it_is_the_peer_s(edited) -> None:
    trap = "  ret", "  call void @llvm.trap()\n  ret"
    (failure,) = edited(*trap)
    assert isinstance(failure, Failure) and failure.stage == DEFAULT
    assert edited(*trap, SETTING) == []


def test_a_changed_kernel_whose_stock_does_not_run_has_no_figures(edited) -> None:
    (score,) = edited("; store", "store", ir=STORES_ONE.replace("  store", "  ; store"))
    assert score.changed and not score.launches
    assert score.obstacles[INVENTED] == "no launch found: nothing is written"


@pytest.mark.parametrize(
    ("build", "words", "runs"),
    [(PROMISED, 2**29 - 1, True), (PROMISED, 2**29, False), (DEFAULT, 2**29, True)],
)
def test_no_build_gets_a_launch_that_breaks_its_promise(edited, build, words, runs):
    (score,) = edited("", "", build, words=words)
    assert (REAL in score.launches, REAL in score.obstacles) == (runs, not runs)


@pytest.mark.parametrize("plan", [0, 3])
def test_other_code_is_run_but_is_a_change_only_with_a_plan(folder: Path, plan) -> None:
    record = {"plan": plan, "plan_name": "", "before": None}
    other = build_ir(STORES_ONE.replace("i32 1,", "i32 2,"), Stock())
    builds = {
        STOCK: build_ir(STORES_ONE, Stock()),
        DEFAULT: replace(other, record=record),
    }
    (score,) = score_kernel(Group.LIGHT, (folder / "red.k.ll", builds))
    assert score.differs and score.changed == bool(plan)


def test_only_new_code_is_executed(edited, monkeypatch) -> None:
    first = edited("i32 1,", "i32 2,")
    monkeypatch.setattr(executor, "run_stock_code", lambda *_: pytest.fail("it ran"))
    assert edited("i32 1,", "i32 2,") == first
    (same,) = edited("  ret", "  %dead = add i32 1, 2\n  ret")
    assert not same.changed and same.launches[REAL] == Executed()
    with pytest.raises(pytest.fail.Exception):
        edited("i32 1,", "i32 3,")


@pytest.fixture
def measure_all(folder: Path, monkeypatch):
    """Run the benchmark on tiny sets. It also gives the variants that were built."""
    sets, built = [], []
    for name, sources in {"CORPUS": ["candle", "broken"], "SCIENCE": ["silx"]}.items():
        (folder / name / "gfx942").mkdir(parents=True)
        for source in sources:
            (folder / name / f"gfx942/{source}.unit.k.ll").write_text(STORES_ONE)
        sets.append(replace(getattr(catalog, name), folder=folder / name))
        monkeypatch.setattr(catalog, name, sets[-1])

    def build_many(files, variant, jobs):
        built.append((variant, os.environ.get(STORE)))
        builds = benchmark.build_from_ir(files, Stock(), jobs)
        return builds | {it: ToolError("no") for it in files if "broken" in it.name}

    monkeypatch.setattr(catalog, "SETS", sets)
    monkeypatch.setattr(measure, "HEAVY_REGISTERS", 1)
    monkeypatch.setattr(builder, "build_all", lambda *_: 0)
    monkeypatch.setattr(run, "build_many", build_many)
    monkeypatch.setattr(run, "build_tuned", build_many)
    monkeypatch.setattr(run, "measure_cases", lambda *_: [Case("k", 1, 1, 1)])
    monkeypatch.setenv(STORE, str(folder / "trials"))

    def measure_all(*options: str):
        given = [f"--plugin={PLUGIN}", f"--json={folder}/all.json", *options]
        monkeypatch.setattr("sys.argv", ["run", *given])
        return run.measure_all(run.parse_arguments()), built

    return measure_all


def test_each_group_gets_its_builds(measure_all, folder: Path) -> None:
    results, built = measure_all()
    assert [(it.source, it.build) for it in results.scores] == [
        *[("silx", build) for build in (DEFAULT, PROMISED)],
        *[("candle", build) for build in (DEFAULT, WITHOUT_TRIALS, *SETTINGS)],
    ]
    assert built[2][0].parameters == (PROMISED,)
    assert {store for _, store in built} == {str(folder / "trials")}
    assert results.whole == [Group.SCIENCE, Group.HEAVY] and results.cases
    assert [it.file for it in results.failures] == ["gfx942/broken.unit.k.ll"]
    assert load(folder / "all.json") == results


def test_tuned_stock_can_be_left_out(measure_all) -> None:
    results, _ = measure_all("--heavy", "--no-tuned")
    assert [it.build for it in results.scores] == [DEFAULT, WITHOUT_TRIALS]
    assert results.options == ["--heavy", "--no-tuned"]


def test_a_setting_that_fails_is_tried_once(folder: Path, monkeypatch) -> None:
    files, tries = [folder / "good.ll", folder / "endless.ll"], []
    for file in files:
        file.write_text(file.name)
    monkeypatch.setattr(memo, "CACHE", folder)
    monkeypatch.setattr(tuned, "build_many", lambda it, *_: dict.fromkeys(it, "built"))
    monkeypatch.setattr(
        tuned, "in_fresh_process", lambda it: tries.append(it) or {"endless.ll": "no"}
    )
    for _ in range(2):
        builds = tuned.build_tuned(files, Stock(4), 1)
        assert [str(builds[file]) for file in files] == ["built", "no"]
    assert len(tries) == 1


def test_a_part_has_only_its_own_goals(measure_all) -> None:
    assert measure_all("--science")[0].whole == [Group.SCIENCE]
    part, _ = measure_all("--science", "--match=silx")
    assert not part.whole and not part.cases
    assert part.options == ["--science", "--match", "silx"]
