"""bench/ranking: the planner's model beside the executor's."""

import re

import pytest

from conftest import PLUGIN
from corpus.program import Planned
from scoring.ir_program import build_ir
from surveys.ranking import EVERY_PLAN, Surveyed, Timed, pairs, tried
from tools.plans import plan_names
from tools.toolchain import ROOT

pytestmark = pytest.mark.slow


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
    listed = set(plan_names(PLUGIN, file.read_text()))
    default, everything = (
        tried(build_ir(file.read_text(), Planned(parameters, PLUGIN)))
        for parameters in ((), (f"trials={EVERY_PLAN}",))
    )
    assert len(default) < len(listed)
    assert {it["plan_name"] for it in everything} == listed


@pytest.mark.parametrize("target", ["gfx942", "sm_90"])
def test_both_models_find_the_plan_without_divisions_faster(bench, folder, target):
    file = ROOT / f"bench/cases/ordinary/index-split-and-rejoined.{target}.ll"
    result = bench("ranking", f"--plugin={PLUGIN}", "--page=page.md", file)
    assert result.returncode == 0, result.stderr
    assert "Stock runs in 1 of 1 kernels" in result.stdout
    row = rf"\| {target} \| 1 \| .* \| 100.0% of \d+ \| \S+% \| \S+% \|"
    assert re.search(row, result.stdout)
    assert re.search(row, (folder / "page.md").read_text())
