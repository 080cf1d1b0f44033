"""bench/scale: its inputs and its verdicts. No test here measures a time."""

import pytest

from scaling.growth import (
    DEFAULT,
    FACTOR,
    PASSES,
    Growth,
    Scaled,
    is_met,
    page_section,
    size_of,
)
from scaling.shapes import SHAPES, module
from tools.toolchain import llvm_tool, run

LINEAR = Growth(1, 10)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_valid_and_grows(shape):
    small, large = (module(shape, size) for size in (200, 2000))
    for text in (small, module(shape, size_of(shape, DEFAULT) // FACTOR)):
        run([llvm_tool("opt"), "-disable-output"], stdin=text)
    assert len(large) > 5 * len(small)


def test_only_trials_may_grow_as_the_back_end_does():
    assert not Scaled("print<gepsink>", Growth(1, 21), LINEAR).is_met
    assert Scaled(DEFAULT, Growth(1, 59), LINEAR, back_end=30).is_met
    assert not Scaled(DEFAULT, Growth(1, 61), LINEAR, back_end=30).is_met
    assert not Scaled(DEFAULT, LINEAR, Growth(1, 21), back_end=30).is_met


def test_a_pass_that_fails_is_a_miss():
    found = [Scaled(passes, LINEAR, LINEAR) for passes in PASSES]
    assert is_met(found) and not is_met(found[1:])
    assert page_section({"a": found, "b": found[1:]}).endswith(
        "| a | 10× | 10× | 10.0 | 10 | 10× | 10× | yes |\n| b | a pass failed |"
    )
