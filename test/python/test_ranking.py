"""bench/ranking: the planner's model beside the executor's."""

import re
import subprocess

from conftest import PLUGIN
from surveys.ranking import EVERY_PLAN, Surveyed, Timed, decide, pairs
from tools.toolchain import ROOT, llvm_tool, run


def test_only_pairs_that_the_executor_tells_apart_count():
    plans = [
        Timed("stock", 1.0, 1.0),
        Timed("same", 1.0, 1.0),
        Timed("level", 0.9, 1.005),
        Timed("quick", 0.95, 0.5),
    ]
    found = pairs(Surveyed("k", "gfx942", 1.0, plans))
    assert [(it.faster.plan, it.slower.plan, it.agrees) for it in found] == [
        ("quick", "stock", True),
        ("quick", "level", False),
    ]


def test_every_plan_gets_a_trial():
    file = ROOT / "bench/cases/ordinary/stencil-in-three-stride-loops.gfx942.ll"
    opt = [llvm_tool("opt"), f"-load-pass-plugin={PLUGIN}", "-passes=print<gepsink>"]
    report = run([*opt, "-disable-output", file]).stderr
    listed = set(map(int, re.findall(r"^  plan ([1-9]\d*):", report, re.MULTILINE)))
    assert len(decide(file)["tried"]) < len(listed)
    assert {
        it["plan"] for it in decide(file, f"--trials={EVERY_PLAN}")["tried"]
    } == listed


def test_both_models_find_the_plan_without_divisions_faster():
    file = ROOT / "bench/cases/ordinary/index-split-and-rejoined.gfx942.ll"
    command = [ROOT / "bench/ranking", file]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "| gfx942 | 1 | 0.00% | 0.0% |" in result.stdout
    assert re.search(r"\| Over 20% \| \d+ \| 100.0% \|", result.stdout)
