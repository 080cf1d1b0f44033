"""Print the times as a Markdown table, a kernel at a time."""

from collections.abc import Sequence
from statistics import geometric_mean

from gepsink._harness import columns
from gepsink._harness.contest import Outcome
from gepsink._markdown import heading, row
from manifest import Entry


def print_header(entry: Entry) -> None:
    figures = [key.replace("_", " ").capitalize() for key in entry.variants[0].figures]
    numbers = [*figures, "Blocks", *columns.NUMBERS]
    print(heading(["Kernel", "Variant"], numbers, columns.NOTES), flush=True)


def print_rows(
    entry: Entry, resident_blocks: Sequence[int], outcomes: Sequence[Outcome]
) -> None:
    for variant, blocks, outcome in zip(
        entry.variants, resident_blocks, outcomes, strict=True
    ):
        figures = [f"{figure:.10g}" for figure in variant.figures.values()]
        timed = columns.cells(outcome, outcomes[0], decimals=3, hide_trivial=False)
        print(row([entry.launch, variant.label, *figures, blocks, *timed]), flush=True)


def print_means(passed: Sequence[tuple[Entry, Sequence[Outcome]]], total: int) -> None:
    defaults, fastest = [], []
    for entry, outcomes in passed:
        speedups = [outcome.speedup(outcomes[0]) for outcome in outcomes]
        defaults.append(speedups[entry.default])
        fastest.append(max(speedups))
    default, best = geometric_mean(defaults), geometric_mean(fastest)
    print(
        f"\nGeometric mean speedup on {len(passed)} of {total} kernels: "
        f"{default:.3f} for the default, {best:.3f} for the fastest variant."
    )
