"""The results as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean, median, quantiles

from gepsink._report import Figures
from gepsink.benchmark._contest import Outcome
from gepsink.benchmark._variants import PLANNED, Variant

TITLES = ("Kernel", "Variant", "Plan", "Registers", "Instructions")
TITLES_OF_TIMES = ("Time (ms)", "Spread", "Speedup", "Output")


def line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def heading() -> str:
    titles = TITLES + TITLES_OF_TIMES
    return line(titles) + "\n" + line("---" for _ in titles)


def spread(times: Sequence[float]) -> str:
    if len(times) < 2:
        return "-"
    low, middle, high = quantiles(times, method="inclusive")
    return f"{(high - low) / middle:.1%}"


def speedup(stock: Outcome, outcome: Outcome) -> float:
    """Times of one round are compared, because they had the same clocks."""
    pairs = zip(stock.milliseconds, outcome.milliseconds, strict=True)
    return median(before / after for before, after in pairs)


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
    if outcome.variant is not variant:
        return ["-", "-", "-", f"same machine code as {outcome.variant.label}"]
    if outcome.fault:
        return ["-", "-", "-", f"FAILED: {outcome.fault}"]
    times = [f"{median(outcome.milliseconds):.4f}", spread(outcome.milliseconds)]
    if outcome is stock:
        return [*times, "-", "finite"]
    return [*times, f"{speedup(stock, outcome):.3f}", "identical"]


def rows(name: str, variants: list[Variant], outcomes: list[Outcome]) -> Iterator[str]:
    reports = (variant.report for variant in variants if variant.report)
    stock = next((report["before"] for report in reports if report["before"]), None)
    for variant, outcome in zip(variants, outcomes, strict=True):
        timed = timed_cells(variant, outcome, outcomes[0])
        yield line([name, variant.label, *static_cells(variant, stock), *timed])


def means(kernels: Sequence[list[Outcome]]) -> Iterator[str]:
    """A kernel that kept stock's code counts as 1, and one that failed is left out."""
    for index, label in enumerate(PLANNED, 1):
        pairs = [(each[0], each[index]) for each in kernels if not each[index].fault]
        if pairs:
            mean = geometric_mean(speedup(*pair) for pair in pairs)
            same = sum(stock is outcome for stock, outcome in pairs)
            yield (
                f"- Geometric mean speedup of {label}: {mean:.3f} "
                f"(kernels: {len(pairs)}; with stock's machine code: {same})"
            )
