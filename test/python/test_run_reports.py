"""The benchmark's page, chart, goals and JSON, from figures that are made up."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from scoring import chart, goals, page, run
from scoring.results import (
    DEFAULT,
    INVENTED,
    PEER,
    PROMISED,
    REAL,
    SETTINGS,
    Case,
    Executed,
    Failure,
    Group,
    Results,
    Score,
    load,
    save,
)
from tools import sections
from tools.sections import Added

COUNTS = {"registers": 200, "spill_bytes": 100, "occupancy": 2}
LEANER = {"registers": 100, "spill_bytes": 0, "occupancy": 4}
ONE, TWO, THREE, *_ = SETTINGS


def score(file, group, invented=None, real=None, build=DEFAULT, **more) -> Score:
    """A kernel without figures is unchanged, and has both launches."""
    launches = {INVENTED: invented, REAL: real}
    if changed := bool(invented or real or more.get("obstacles")):
        launches = {kind: run for kind, run in launches.items() if run}
    else:
        launches = dict.fromkeys(launches, Executed())
    target = file.partition("/")[0]
    return Score(file, target, group, build, "narrow", changed, launches, **more)


def heavy(executed, build=DEFAULT, **more) -> Score:
    return score("gfx942/candle.a.ll", Group.HEAVY, executed, build=build, **more)


RESULTS = Results(
    "22.1.0",
    ["--match", "a|b"],
    scores=[
        score("gfx942/cupy.a.ll", Group.SCIENCE, Executed(0.64, 0.81), Executed(0.81)),
        score("gfx942/silx.b.ll", Group.SCIENCE),
        score("gfx942/cupy.c.ll", Group.SCIENCE, obstacles={INVENTED: "it hangs"}),
        score("gfx942/cupy.a.ll", Group.SCIENCE, Executed(0.5), build=PROMISED),
        score("sm_90/cupy.a.ll", Group.SCIENCE, Executed(0.995), Executed(1, 1.06)),
        heavy(Executed(0.7, 0.6), counts=(COUNTS, LEANER)),
        heavy(Executed(0.8, 0.9), ONE),
        heavy(Executed(0.85, 0.95), TWO),
        heavy(Executed(0.1, 0.1, differences=["out"]), THREE),
    ],
    failures=[Failure("gfx942/candle.x.ll", "stock", "no libcall")],
    cases=[Case("k", 0.5, 0.95, 0.9)],
)


@pytest.mark.parametrize(
    "line",
    [
        "Written by `bench/run --match 'a|b'` with LLVM 22.1.0.",
        "Science set | 2 | 1 | 0 | -20.0% | -10.0% | 2 | 0 | -10.0% | 0.0% | 0 |",
        "| sm_90 | Science set | 1 | 1 | 1 | -0.5% | 0.0% | 1 | 1 | 0.0% | +6.0% | 1 |",
        "The same with `assume-small-buffers` | 1 | 1 | 0 | -50.0% | 0.0% | 0 |",
        "| gfx942 | The same by tuned stock, without gepsink | 1 | 1 |",
        "| gfx942 | All | 3 | 2 | 0 | -23.5% |",
        "| gfx942 | All held-out sources | 1 | 0 | 0 | 0.0% |",
        "| sm_90/cupy.a.ll | `gepsink` | real | - | 0.0% | +6.0% |",
        "Of 4 changed builds that ran, 0 write another output than stock.",
        "On gfx942, 1 changed kernels run on no launch.",
        "| gfx942/candle.x.ll | `stock` | no libcall |",
        "| gfx942 | 1 | -50.0% | 100 → 0 | 1 |",
        "The others are `k` (-10.0% against -50.0%).",
    ],
)
def test_the_page_holds_each_figure(line: str) -> None:
    assert line in page.markdown(RESULTS)


def test_the_peer_is_the_best_setting_with_stock_s_output() -> None:
    (peer,) = RESULTS.select(PEER)
    assert peer.launches == {INVENTED: Executed(0.8, 0.9)}


def test_the_peer_is_never_slower_than_stock() -> None:
    (peer,) = Results("22", [], scores=[heavy(Executed(1.2, 1.2), ONE)]).select(PEER)
    assert not peer.changed and peer.launches == {INVENTED: Executed()}


def test_results_survive_json_which_also_has_the_sources(folder: Path) -> None:
    save(RESULTS, folder / "results.json")
    assert load(folder / "results.json") == RESULTS
    rows = json.loads((folder / "results.json").read_text())["by_source"]
    found = {(it["source"], it["target"], it["build"], it["launch"]): it for it in rows}
    cupy = found["cupy", "gfx942", DEFAULT, INVENTED]
    assert (cupy["ran"], cupy["not_run"], round(cupy["warm"], 2)) == (1, 1, -0.36)


def test_the_chart_has_both_times_of_each_changed_kernel() -> None:
    drawn = [
        (axes.get_title("left"), mark.get_label(), round(x), round(y))
        for axes in chart.figure_of(RESULTS).axes
        for mark in axes.collections
        for x, y in mark.get_offsets().tolist()
    ]
    assert drawn == [
        ("gfx942", "warm time", -19, 0),
        ("gfx942", "streamed time", 0, 0),
        ("gfx942", "warm time", -30, 1),
        ("gfx942", "streamed time", -40, 1),
        ("sm_90", "warm time", 0, 0),
        ("sm_90", "streamed time", 6, 0),
    ]


def test_each_command_leaves_the_others_parts_of_the_page(folder: Path) -> None:
    file = folder / "results.md"
    sections.write(file, Added.SCALE, "linear")
    sections.write(file, None, page.markdown(replace(RESULTS, llvm="old")))
    sections.write(file, Added.BUILD_TIMES, "slow")
    sections.write(file, Added.BUILD_TIMES, "quick")
    sections.write(file, None, page.markdown(RESULTS))
    added = "\n## Build times\n\nquick\n\n## Scale\n\nlinear\n"
    assert file.read_text(encoding="utf-8") == page.markdown(RESULTS) + added


def test_a_check_s_totals_have_one_row_which_shows_a_failure(bench, folder) -> None:
    (folder / "totals").write_text("old")
    shown = f"cat '{folder}/totals'"
    for command, status in [(shown, 0), ("seq 3 | sort; exit 3", 3), (shown, 0)]:
        result = bench("record", "--page=page.md", "--lines=2", command)
        assert result.returncode == status, result.stderr
        (folder / "totals").write_text("new")
    assert (folder / "page.md").read_text().splitlines()[-3:] == [
        "| --- | --- |",
        f"| `{shown}` | new |",
        r"| `seq 3 \| sort; exit 3` | FAILED with status 3; 2; 3 |",
    ]


@pytest.mark.parametrize(
    ("streamed", "cells", "fails"),
    [
        (0.79, "-21.0% | -20.0% | yes | -15.0%", False),
        (0.81, "-19.0% | -20.0% | NO | -15.0%", False),
        (0.86, "-14.0% | -20.0% | NO | -15.0%, PAST", True),
        (None, "- | -20.0% | NO | -15.0%, PAST", True),
    ],
)
def test_only_a_floor_fails_and_only_a_whole_group(monkeypatch, streamed, cells, fails):
    goal = goals.time_goal(Group.HEAVY, "gfx942", "streamed", INVENTED, -0.2, -0.15)
    monkeypatch.setattr(goals, "GOALS", [goal])
    scores = [heavy(Executed(1, streamed))] if streamed else []
    results = Results("22", [], [Group.HEAVY], scores)
    assert f"| {goal.name} | {cells} |" in page.markdown(results)
    assert [goal.name in error for error in run.errors(results)] == [True] * fails
    part = replace(results, whole=[Group.SCIENCE])
    assert "## Goals" not in page.markdown(part) and not list(run.errors(part))


def test_the_goals_count_what_they_name() -> None:
    spilling = heavy(Executed(0.9), counts=(LEANER, LEANER | {"spill_bytes": 4}))
    crowded = heavy(Executed(0.9), counts=(LEANER, LEANER | {"occupancy": 3}))
    results = replace(RESULTS, scores=[*RESULTS.scores, spilling, crowded])
    assert goals.broken_gates(results) == 2
    assert (goals.slower(results, DEFAULT), goals.slower(results, PROMISED)) == (1, 0)
    assert goals.gain_little(results) == 1 / 5
    assert (goals.not_run(results), goals.missed_cases(results)) == (1, 1)


def test_another_output_fails_any_run_unless_it_is_the_peer_s() -> None:
    assert list(run.errors(RESULTS)) == ["builds that failed: 1"]
    wrong = Executed(differences=["out"], hazards=["lanes race"])
    results = Results("22", [], scores=[score("sm_90/a.*b*.ll", Group.LIGHT, wrong)])
    assert list(run.errors(results)) == [
        "sm_90/a.*b*.ll gives another output with gepsink"
    ]
    row = r"| sm_90/a.\*b\*.ll | `gepsink` | invented | out (in stock: lanes race) |"
    assert row in page.markdown(results)
