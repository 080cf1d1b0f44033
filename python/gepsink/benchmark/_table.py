"""The results as Markdown."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from gepsink import _markdown
from gepsink._harness import columns
from gepsink._harness.contest import Outcome
from gepsink._report import Figures
from gepsink.benchmark._variants import PLANNED, Variant

TITLES = ("Kernel", "Variant", "Plan", "Registers", "Instructions")


def heading() -> str:
    return _markdown.heading(TITLES + columns.NUMBERS + columns.NOTES)


def static_cells(variant: Variant, stock: Figures | None) -> list[str]:
    plan, figures = "-", stock
    if report := variant.report:
        plan, figures = str(report["plan"] or "stock"), report["after"]
        if not figures:
            plan += f" ({report['reason']})"
    if not figures:
        return [plan, "-", "-"]
    return [plan, str(figures["registers"]), str(figures["instructions"])]


def timed_cells(variant: Variant, outcome: Outcome, stock: Outcome) -> list[str]:
    if outcome.label != variant.label:
        return columns.untimed_cells(f"same machine code as {outcome.label}")
    return columns.cells(outcome, stock, decimals=4, hide_trivial=True)


def rows(name: str, variants: list[Variant], outcomes: list[Outcome]) -> Iterator[str]:
    reports = (variant.report for variant in variants if variant.report)
    stock = next((report["before"] for report in reports if report["before"]), None)
    for variant, outcome in zip(variants, outcomes, strict=True):
        timed = timed_cells(variant, outcome, outcomes[0])
        yield _markdown.row(
            [name, variant.label, *static_cells(variant, stock), *timed]
        )


def means(kernels: Sequence[list[Outcome]]) -> Iterator[str]:
    """A kernel that kept stock's code counts as 1, and one that failed is left out."""
    for index, label in enumerate(PLANNED, 1):
        pairs = [(each[0], each[index]) for each in kernels if not each[index].fault]
        if pairs:
            mean = geometric_mean(outcome.speedup(stock) for stock, outcome in pairs)
            same = sum(stock is outcome for stock, outcome in pairs)
            yield (
                f"- Geometric mean speedup of {label}: {mean:.3f} "
                f"(kernels: {len(pairs)}; with stock's machine code: {same})"
            )
