"""How near the default comes to each case's ideal."""

from collections.abc import Sequence

from reports.sections import percent, table
from scoring.case import GOAL, WORTH, Case

NO_BETTER = f"the ideal gains under {1 - WORTH:.0%}"


def verdict(case: Case) -> str:
    if case.is_missed:
        return f"NO: {case.error}" if case.error else "NO"
    return "yes" if case.is_met else NO_BETTER


def row(case: Case) -> list[str]:
    times = (None if case.error else time - 1 for time in (case.ideal, case.chosen))
    closed = "-" if case.closed is None else f"{case.closed:.0%}"
    return [case.name, verdict(case), *map(percent, times), closed]


def section(cases: Sequence[Case], only_missed: bool = False) -> str:
    if not cases:
        return ""
    met = sum(case.is_met for case in cases)
    missed = sum(case.is_missed for case in cases)
    summary = (
        f"In warm time, {met} of {len(cases)} close {GOAL:.0%} of the way from stock "
        f"to their ideal, and {missed} miss that. In {len(cases) - met - missed}, "
        f"{NO_BETTER}."
    )
    rows = [row(case) for case in cases if case.is_missed or not only_missed]
    columns = ["Case", "Met"], ["Ideal", "Chosen", "Closed"]
    return table("Cases", *columns, rows, summary) or f"\n## Cases\n\n{summary}\n"
