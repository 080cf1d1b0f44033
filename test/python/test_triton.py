"""The wheel beside the oldest and the newest Triton that it supports."""

import pytest

from conftest import ROOT

VERSIONS = ["3.6.0", "3.9.0"]


@pytest.mark.parametrize("version", VERSIONS)
def test_scenarios(in_triton, version):
    result = in_triton(version, "-B", ROOT / "test/python/triton_scenarios.py")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("version", VERSIONS)
def test_a_real_kernel_survives_the_round_trip_and_is_not_worse(in_triton, version):
    script = ROOT / "bench/through-triton"
    result = in_triton(version, "-B", script, version, "--match=fla_h_bwd")
    assert "Round trip: 2 of 2" in result.stdout, result.stderr
    assert result.returncode == 0, result.stdout
