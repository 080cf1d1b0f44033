"""Print the times as a Markdown table, a kernel at a time."""

from collections.abc import Sequence
from statistics import fmean, geometric_mean

from gepsink._harness import columns
from gepsink._harness.contest import Outcome
from gepsink._markdown import heading, row
from manifest import Entry
from ranks import spearman

# Both are times over stock's, so less is better.
RATIOS = ("Measured / stock", "Model / stock")
Timed = tuple[Entry, Sequence[Outcome]]


def shown(number: float | None) -> str:
    return "-" if number is None else f"{number:.3f}"


def measured_ratio(outcome: Outcome, stock: Outcome) -> float | None:
    return None if outcome.fault else 1 / outcome.speedup(stock)


def print_header(entry: Entry) -> None:
    figures = [key.replace("_", " ").capitalize() for key in entry.variants[0].figures]
    numbers = [*figures, "Blocks", *columns.NUMBERS]
    notes = [*columns.NOTES, *RATIOS]
    print(heading(["Kernel", "Variant"], numbers, notes), flush=True)


def print_rows(
    entry: Entry, resident_blocks: Sequence[int], outcomes: Sequence[Outcome]
) -> None:
    for variant, blocks, outcome in zip(
        entry.variants, resident_blocks, outcomes, strict=True
    ):
        figures = [f"{figure:.10g}" for figure in variant.figures.values()]
        timed = columns.cells(outcome, outcomes[0], decimals=3, hide_trivial=False)
        timed += map(
            shown, (measured_ratio(outcome, outcomes[0]), variant.modelled_time)
        )
        print(row([entry.launch, variant.label, *figures, blocks, *timed]), flush=True)


def print_means(passed: Sequence[Timed], total: int) -> None:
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


def points(entry: Entry, outcomes: Sequence[Outcome]) -> list[tuple[float, float]]:
    """The measured and the modelled ratio of each variant with both, stock's first."""
    return [
        (measured, variant.modelled_time)
        for variant, outcome in zip(entry.variants, outcomes, strict=True)
        if (measured := measured_ratio(outcome, outcomes[0])) and variant.modelled_time
    ]


def print_correlation(passed: Sequence[Timed]) -> None:
    kernels = {entry.launch: points(entry, outcomes) for entry, outcomes in passed}
    # Stock is 1 on both sides, which would pad the agreement between kernels.
    plans = [point for variants in kernels.values() for point in variants[1:]]
    if not plans:
        print("\nThe manifest has no modelled times, so there is no rank correlation.")
        return
    within = {name: spearman(variants) for name, variants in kernels.items()}
    print("\n" + heading(["Kernel"], ["Variants", "Rank correlation"]))
    for name, variants in kernels.items():
        print(row([name, len(variants), shown(within[name])]))
    known = [value for value in within.values() if value is not None]
    print(
        "\nRank correlation (Spearman) of measured and modelled time: "
        f"{shown(spearman(plans))} over all {len(plans)} plans, and "
        f"{shown(fmean(known) if known else None)} within a kernel, "
        f"as the mean of {len(known)}."
    )
