"""The benchmark: what it compiles, and the tables and chart that it writes."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import kernels
from conftest import PLUGIN
from gepsink._kernels.figures import Figures
from reports import chart, marks, tables
from scoring import measure, run, scorer
from scoring.comparison import Comparison
from scoring.measure import Measured
from scoring.overhead import Overhead, Usage
from scoring.results import DEFAULT, PIPELINES, Results, load, save
from tools import memo

HEAVY = Measured(200, 100, 2, 1000, 500, llc_seconds=1)
LIGHT = Measured(32, 0, 16, 100, 0, llc_seconds=1)
OVERHEAD = Overhead(Usage(6, 150), Usage(1, 50), Usage(1, 80), Usage(2, 100))


def kernel(file: str, stock: Measured, **changes: int) -> dict[str, Comparison]:
    """A kernel that only the default mode changes."""
    same = Comparison(file, file.partition("/")[0], stock, stock, 1, False, None)
    changed = replace(
        same,
        candidate=replace(stock, **changes),
        overhead=OVERHEAD if stock.heavy else None,
    )
    return dict.fromkeys(PIPELINES, same) | {DEFAULT: changed}


RESULTS = Results(
    llvm="22.1.0",
    heavy_only=False,
    match="",
    kernels=[
        kernel("sm_90/red.a.ll", HEAVY, registers=50, occupancy=9, spill_bytes=0),
        kernel("sm_90/blue.b.ll", HEAVY, instructions=810),
        kernel("sm_90/blue.c.ll", LIGHT, occupancy=12, instructions=110),
        kernel("gfx942/red.a.ll", LIGHT),
    ],
    failures=[],
)


@pytest.mark.parametrize(
    "row",
    [
        "| sm_90 | `gepsink` | 2 | -50.0% | -10.0% | +0.0% | 200 → 100 (-50%) | 1 | 0 ",
        "| sm_90 | `gepsink` | 3 | -37.0% | -3.8% | +0.0% | 200 → 100 (-50%) | 1 | 1 |",
        "| sm_90 | LLVM's best | 2 | +0.0% | +0.0% | +0.0% | 200 | 0 | 0 |",
        "| sm_90 | blue | `gepsink` | 1 | +0.0% | -19.0% | +0.0% | 100 | 0 | 0 |",
        "| gfx942 | red | `gepsink` | 1 | +0.0% | +0.0% | - | 0 | 0 | 0 |",
        "| sm_90 | `gepsink` | 3.00× | 3.00× | 1.50× | 1.50× | 500% | 500% |",
    ],
)
def test_the_tables_hold_each_group(row: str) -> None:
    assert f"\n{row}" in tables.markdown(RESULTS)


def test_a_partial_run_says_so() -> None:
    text = tables.markdown(replace(RESULTS, heavy_only=True, match="a|b"))
    header = (
        "# Results\n\nWritten by `bench/run --heavy --match 'a|b'` with LLVM 22.1.0.\n"
    )
    assert text.startswith(header)
    assert "## Heavy kernels" in text and "## Corpus" not in text


def test_the_chart_has_one_mark_for_each_kernel() -> None:
    drawn = [
        (mark.get_label(), round(x), round(y))
        for axes in chart.figure_of(RESULTS).axes
        for mark in axes.collections
        for x, y in mark.get_offsets().tolist()
    ]
    assert drawn == [
        (marks.LIGHT.label, 0, 0),
        (marks.HEAVY.label, 0, -19),
        (marks.OCCUPANCY.label, -75, 0),
        (marks.WORSE.label, 0, 10),
    ]


def test_results_survive_json(folder: Path) -> None:
    save(RESULTS, folder / "results.json")
    assert load(folder / "results.json") == RESULTS
    assert "wave_limit" not in (folder / "results.json").read_text()


@pytest.mark.parametrize(
    ("changes", "is_worse"),
    [
        ({"spill_bytes": 104}, True),
        ({"occupancy": 1}, True),
        ({"registers": 250, "instructions": 2000, "loop_instructions": 1000}, False),
    ],
)
def test_of_the_static_counts_only_two_make_a_kernel_worse(changes, is_worse) -> None:
    assert kernel("sm_90/red.a.ll", HEAVY, **changes)[DEFAULT].worse == is_worse


def test_json_from_before_the_executor_is_judged_anew(folder: Path) -> None:
    """It held verdicts by a rule that capped instructions."""
    save(RESULTS, file := folder / "results.json")
    fields = json.loads(file.read_text())
    del fields["complete"], fields["retimed"]
    for each in (each for kernel in fields["kernels"] for each in kernel.values()):
        del each["executed"], each["obstacle"]
        each["worse"] = True
    file.write_text(json.dumps(fields))
    assert load(file) == RESULTS
    assert "These are static counts, not times." in tables.markdown(load(file))


def test_the_json_of_the_first_release_is_judged_and_labelled() -> None:
    results = load(Path(__file__).with_name("results-0.1.0.json"))
    row = "| sm_90 | `gepsink` | 1 | -20.0% | +9.0% | +0.0% | 0 | 1 | 0 |"
    assert row in tables.markdown(results)
    assert "from release 0.1.0" in tables.markdown(results)
    assert "from release 0.1.0" not in tables.markdown(RESULTS)


def test_a_run_reports_failures_and_redraws_identically(bench, folder: Path) -> None:
    (folder / "red.good.ll").write_text(kernels.ir("amdgcn-amd-amdhsa", "gfx942"))
    (folder / "red.bad.ll").write_text("not IR")
    first = bench("run", "--plugin", PLUGIN, "--json=all.json", "--output=first", ".")
    assert first.returncode == 1, first.stderr
    assert len(json.loads((folder / "all.json").read_text())["kernels"]) == 1
    assert "red.bad.ll | `stock`" in (folder / "first/results.md").read_text()

    (folder / "red.good.ll").unlink()
    bench("run", "--from-json", "--json=all.json", "--output=second")
    for name in ("results.md", "results.svg"):
        drawn = (folder / "first" / name).read_bytes()
        assert (folder / "second" / name).read_bytes() == drawn


@pytest.mark.parametrize("options", [[], ["--no-cost"]])
def test_a_heavy_kernel_s_cost_can_be_left_out(folder, monkeypatch, options) -> None:
    (folder / "red.k.ll").write_text(kernels.ir("amdgcn-amd-amdhsa", "gfx942"))
    monkeypatch.setattr(measure, "HEAVY_REGISTERS", 1)
    monkeypatch.setattr(
        "sys.argv", ["run", f"--plugin={PLUGIN}", *options, str(folder)]
    )
    page = tables.markdown(run.measure_all(run.parse_arguments()))
    assert ("## Cost of `opt`" in page) == (not options)


def test_redrawing_needs_results(bench) -> None:
    result = bench("run", "--from-json", "--json=missing.json")
    assert result.returncode == 2
    assert "missing.json holds no results" in result.stderr


@pytest.fixture
def compiled(folder: Path, monkeypatch) -> list[str]:
    """The modules that are compiled, with a cache that starts empty."""
    modules, real = [], measure.timed_llc
    monkeypatch.setattr(memo, "CACHE", folder)
    monkeypatch.setattr(
        measure, "timed_llc", lambda ir, to: modules.append(ir) or real(ir, to)
    )
    return modules


def test_equal_ir_is_compiled_once(folder: Path, compiled) -> None:
    ir = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    (folder / "k.ll").write_text(ir.replace("  ret", "  %dead = add i32 1, 2\n  ret"))
    pipelines = {"same": "verify", "changed": "dce", "changed alike": "adce"}
    scorer.Scorer(None, pipelines).score(folder / "k.ll")
    assert ["%dead" in ir for ir in compiled] == [True, False]


def test_only_a_stock_pipeline_s_output_is_cached(
    folder, compiled, monkeypatch
) -> None:
    (folder / "k.ll").write_text(kernels.ir("amdgcn-amd-amdhsa", "gfx942"))
    pipelines = {"peer": "dce", "ours": "adce"}
    twice = scorer.Scorer(None, pipelines, stock_pipelines=["peer"])
    twice.score(folder / "k.ll")
    commands, real = [], scorer.run_opt
    monkeypatch.setattr(
        scorer, "run_opt", lambda opt, *rest: commands.append(opt) or real(opt, *rest)
    )
    twice.score(folder / "k.ll")
    assert commands == [twice.commands["ours"]]


def test_cached_code_is_read_anew(compiled, monkeypatch) -> None:
    ir = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    assert measure.measure_stock(ir).registers != 99
    monkeypatch.setattr(measure, "read_figures", lambda *_: Figures(99, 0, 1, 1, 0))
    assert measure.measure_stock(ir).registers == 99
    assert len(compiled) == 1
