"""python -m gepsink.benchmark, with the real Triton and a mock of the GPU's driver."""

import re

import pytest

import mock_gpu

COMMAND = ("-m", "gepsink.benchmark")


def test_it_checks_and_times_each_distinct_variant(in_triton):
    options = ["--match", "convolution", "--rounds", "2"]
    result = in_triton("3.6.0", *COMMAND, *options, **mock_gpu.variables("gfx942"))
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("Mock GPU, Triton 3.6.0")
    labels = re.findall(r"\| convolution \| (.*?) \|.* 250.0 \| 500.0 ", result.stdout)
    assert sorted(", ".join(labels).split(", ")) == [
        *("assume_no_wrap", "assume_small_buffers", "gepsink", "stock", "stock again")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "target", "name", "twins"),
    [
        ("3.6.0", "gfx942", "convolution", ["assume_small_buffers"]),
        ("3.9.0", "sm_90", "matmul", []),
    ],
)
def test_compile_only_reports_each_variant(in_triton, version, target, name, twins):
    result = in_triton(version, *COMMAND, "--compile-only", target, "--match", name)
    assert result.returncode == 0, result.stderr
    labels = re.findall(rf"{name} \((\w+)\) +{target} ", result.stdout)
    assert labels == ["gepsink", "assume_no_wrap", "assume_small_buffers"]
    assert "same machine code as stock" not in result.stdout
    assert (
        re.findall(r"\((\w+)\).*same machine code as gepsink", result.stdout) == twins
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "no usable GPU"),
        (["--match", "nothing"], "no kernel matches 'nothing'"),
        (["--rounds", "0"], "--rounds must be at least 1"),
    ],
)
def test_it_says_why_it_cannot_start(in_triton, options, message):
    no_gpu = mock_gpu.variables() | {"MOCK_NO_DEVICE": "1"}
    result = in_triton("3.6.0", *COMMAND, *options, **no_gpu)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
