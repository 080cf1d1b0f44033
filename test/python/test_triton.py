"""The wheel beside each Triton that it supports."""

import ast
import os

import numpy as np
import pytest

from conftest import ROOT
from tools import packages

NEWER = ("3.7.1", "3.8.0", "3.9.0")
VERSIONS = ["3.6.0", *(pytest.param(each, marks=pytest.mark.slow) for each in NEWER)]
SCENARIOS = ROOT / "test/python/triton_scenarios.py"
LONG = ("test_every_target", "test_other_gpus", "test_threads", "test_this_tritons")


def scenarios():
    """They are read from the source, because this Python has no Triton."""
    found = [
        pytest.param(
            f"{group.name}.{test.name}",
            id=test.name.removeprefix("test_"),
            marks=[pytest.mark.slow] * test.name.startswith(LONG),
        )
        for group in ast.parse(SCENARIOS.read_text()).body
        if isinstance(group, ast.ClassDef)
        for test in group.body
        if isinstance(test, ast.FunctionDef) and test.name.startswith("test")
    ]
    assert found, f"{SCENARIOS} has no class with tests"
    return found


@pytest.mark.parametrize("scenario", scenarios())
@pytest.mark.parametrize("version", VERSIONS)
def test_scenario(in_triton, version, scenario):
    result = in_triton(version, "-B", SCENARIOS, scenario)
    assert result.returncode == 0, result.stderr
    assert "Ran 1 test" in result.stderr


@pytest.mark.parametrize("version", VERSIONS)
def test_a_real_kernel_survives_the_round_trip_and_is_not_worse(in_triton, version):
    script = ROOT / "bench/through-triton"
    path = [packages.wheel("triton", version), packages.wheel("numpy", np.__version__)]
    words = "-B", script, version, "--match=fla_h_bwd"
    result = in_triton(version, *words, PYTHONPATH=os.pathsep.join(map(str, path)))
    assert "Round trip: 2 of 2" in result.stdout, result.stderr
    assert result.returncode == 0, result.stdout
