"""Judges what a launch left in its buffers. Each check returns a fault, or None."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# Flat, and of NumPy or PyTorch: only what both spell alike is used.
Array = Any


@dataclass(frozen=True)
class Input:
    """Both are integers, so that every bit counts."""

    before: Array
    after: Array


@dataclass(frozen=True)
class Output:
    """It was all NaN before the launch, unless the kernel updates it in place."""

    values: Array
    # An integer for each value.
    bits: Array
    # It is to be updated in place, and the launch left it as it was.
    is_stale: bool = False


@dataclass(frozen=True)
class Run:
    """The buffers after one launch, by their parameters' names."""

    inputs: Mapping[str, Input]
    outputs: Mapping[str, Output]
    # The buffers whose guards changed.
    overrun: Sequence[str] = ()


def stray_write(run: Run) -> str | None:
    if run.overrun:
        return f"wrote outside {run.overrun[0]}"
    for name, buffer in run.inputs.items():
        if (buffer.before != buffer.after).any():
            return f"wrote to the input {name}"
    return None


def useless_output(run: Run) -> str | None:
    """Outputs that are NaN, unwritten or constant would agree whatever a plan did."""
    for name, output in run.outputs.items():
        values, size = output.values, len(output.values)
        if count := size - int((abs(values) < math.inf).sum()):
            return f"{count} of {size} values of {name} are unwritten or not finite"
        if values.min() == values.max():
            return f"every value of {name} is {float(values.min())}"
        if output.is_stale:
            return f"no value of {name} is updated"
    return None


def difference(stock: Run, run: Run) -> str | None:
    for name, got in run.outputs.items():
        want = stock.outputs[name]
        if count := int((want.bits != got.bits).sum()):
            most = float(abs(want.values - got.values).max())
            return f"{count} values of {name} differ from stock's, by up to {most:.3g}"
    return None
