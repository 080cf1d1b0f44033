"""bench/ranking: the planner's model beside the executor's."""

import subprocess

from surveys.ranking import Surveyed, Timed, pairs
from tools.toolchain import ROOT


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


def test_both_models_find_the_scalar_plan_faster():
    command = [ROOT / "bench/ranking", ROOT / "test/trial/no-estimate-decides.ll"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "| gfx942 | 1 | 0.00% | 0.0% |" in result.stdout
    assert "| Over 20% | 1 | 100.0% |" in result.stdout
