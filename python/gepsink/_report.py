"""The table of what happened to each kernel."""

import sys
from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict


class Figures(TypedDict):
    registers: int
    spill_bytes: int
    occupancy: float
    instructions: int
    loop_instructions: int


class Tried(TypedDict):
    plan: int
    plan_name: str
    modelled_time: float
    # Why it can't replace stock, if it can't.
    objection: str | None


class Row(TypedDict):
    kernel: str
    target: str
    # 0 is stock.
    plan: int
    before: Figures | None
    after: Figures | None
    # Why the kernel is unchanged, or has no figures.
    reason: str
    plan_name: str
    # The reason as data: its "kind", and maybe a "plan", "cause" or "processor".
    why: dict[str, str]
    # The plan's time over stock's, by the planner's model. None without figures.
    modelled_time: float | None
    tried: list[Tried]


Figure = Literal["registers", "spill_bytes", "occupancy", "instructions"]
COLUMNS: dict[str, Figure] = {
    "Registers": "registers",
    "Spill bytes": "spill_bytes",
    "Occupancy": "occupancy",
    "Instructions": "instructions",
}


def printable(text: str) -> str:
    """A name may hold anything, and must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def changes(row: Row) -> list[str]:
    before, after = row["before"], row["after"]
    return [
        f"{before[figure]:.10g} -> {after[figure]:.10g}" if before and after else "-"
        for figure in COLUMNS.values()
    ]


def cells(row: Row) -> list[str]:
    plan = str(row["plan"] or "stock")
    name = row["plan_name"] if row["plan"] else ""
    ratio = row["modelled_time"]
    time = f"{ratio:.3f}" if row["plan"] and ratio is not None else ""
    return [
        row["kernel"],
        row["target"],
        plan,
        *changes(row),
        row["reason"],
        name,
        time,
    ]


class Report(str):
    """The table as text. `rows` has the same as data."""

    rows: list[Row]

    def __repr__(self) -> str:
        return str(self)


def align(lines: Iterable[Sequence[str]], widest: int = sys.maxsize) -> str:
    """A cell that is longer than `widest` pushes only its own line aside."""
    shown = [[printable(cell) for cell in line] for line in lines]
    columns = zip(*shown, strict=True)
    widths = [
        max(len(cell) for cell in column if len(cell) <= widest) for column in columns
    ]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in shown)


def tabulate(rows: Iterable[Row]) -> Report:
    rows = list(rows)
    titles = ["Kernel", "Target", "Plan", *COLUMNS, "Reason", "Name", "Modelled time"]
    report = Report(align([titles, *map(cells, rows)]))
    report.rows = rows
    return report
