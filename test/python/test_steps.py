"""How ci/test and ci/slow sum their steps up."""

import os
import sys

import pytest

from conftest import ROOT, run


@pytest.mark.parametrize("start", ["step", "step_aside"])
@pytest.mark.parametrize(
    ("status", "ending", "result"),
    [
        (0, "\nAll passed.\n", 0),
        (77, "\nSKIPPED: sh -c exit 77\nThe other steps passed.\n", 0),
        (2, "\nFAILED: sh -c exit 2\n", 1),
    ],
)
def test_a_step_passes_or_is_named(start, status, ending, result):
    script = f"source ci/steps.sh; {start} sh -c 'exit {status}'; step true; sum_up"
    ran = run(["bash", "-euc", script], cwd=ROOT)
    assert (ran.returncode, ran.stdout[-len(ending) :]) == (result, ending)


def test_alive_is_skipped_without_its_tool(folder):
    variables = os.environ | {"PATH": str(folder), "PYTHONPATH": str(ROOT / "bench")}
    ran = run([sys.executable, ROOT / "check/scripts/alive.py"], env=variables)
    assert ran.returncode == 77, ran.stderr
