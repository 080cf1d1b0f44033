"""The columns that a table of variants gives to their outcomes."""

from statistics import median

from gepsink._harness.contest import Outcome
from gepsink._harness.timing import spread

NUMBERS = ("Time (ms)", "Spread", "Speedup")
NOTES = ("Output",)


def untimed_cells(reason: str) -> list[str]:
    return ["-"] * len(NUMBERS) + [reason]


def cells(
    outcome: Outcome, stock: Outcome, *, decimals: int, hide_trivial: bool
) -> list[str]:
    """Trivial are stock's speedup, which is 1, and the spread of one round."""
    if outcome.fault:
        return untimed_cells(f"FAILED: {outcome.fault}")
    times = outcome.milliseconds
    return [
        f"{median(times):.{decimals}f}",
        "-" if hide_trivial and len(times) == 1 else f"{spread(times):.1%}",
        "-" if hide_trivial and outcome is stock else f"{outcome.speedup(stock):.3f}",
        "finite" if outcome is stock else "identical",
    ]
