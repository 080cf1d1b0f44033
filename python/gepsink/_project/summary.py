"""What the report says of a build, as plain text and for the page."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from gepsink._project.records import Obstacle, Record, latest
from gepsink._report import COLUMNS, align, changes

TITLES = [
    "Function",
    "Source",
    "Processor",
    "Plan",
    *COLUMNS,
    "Modelled time",
    "In the way",
]
MODEL = (
    "Modelled time is a plan's time over stock's by a model, and no measurement:"
    " gepsink tune measures."
)
OBSTACLES = {
    "NeedsBound": "a launch bound would help",
    "WideDivision": "a 64-bit division",
    "MayWrap": "an index may wrap",
    "MayBeLarge": "assume-small-buffers would help",
    "OffsetTooLarge": "offsets are too large",
    "NotInBounds": "no access always runs first",
    "CrossLane": "other lanes read a value",
    "Limit": "a work limit",
}
WIDEST_CELL = 48
LONGEST_PLACE = 40


def gain(record: Record) -> float | None:
    """The plan's modelled time, if it has a plan and figures."""
    return record["modelled_time"] if record["plan"] else None


def in_order(records: Sequence[Record]) -> list[Record]:
    """One for each function and processor. Those that gain most come first."""
    return sorted(
        latest(records).values(),
        key=lambda it: (gain(it) or 1, not it["plan"], it["name"], it["target"]),
    )


def place(thing: Record | Obstacle) -> str:
    file = os.path.normpath(thing["file"] or "-").removeprefix(os.getcwd() + os.sep)
    return f"{file}:{thing['line']}" if thing["line"] else file


def short_place(thing: Record | Obstacle) -> str:
    whole = place(thing)
    return whole if len(whole) <= LONGEST_PLACE else f".../{os.path.basename(whole)}"


def in_the_way(record: Record) -> Iterator[str]:
    if record["reason"]:
        yield record["reason"]
    for kind, count in Counter(it["kind"] for it in record["obstacles"]).items():
        first = next(it for it in record["obstacles"] if it["kind"] == kind)
        is_here = first["file"] == record["file"]
        where = f"line {first['line']}" if is_here else short_place(first)
        details = [
            where * (first["line"] not in (None, record["line"])),
            first["shape"],
        ]
        details += [f"and {count - 1} more"] * (count > 1)
        said = ", ".join(filter(None, details))
        yield OBSTACLES.get(kind, kind) + (f" ({said})" if said else "")


def cells(record: Record) -> list[str]:
    time = f"{ratio:.3f}" if (ratio := gain(record)) else ""
    first = [record["name"], short_place(record), record["target"], record["plan_name"]]
    return [*first, *changes(record), time, "; ".join(in_the_way(record))]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def totals(records: Sequence[Record]) -> Iterator[str]:
    shown = in_order(records)
    for processor in sorted({record["target"] for record in shown}):
        own = [record for record in shown if record["target"] == processor]
        planned = [record for record in own if record["plan"]]
        line = (
            f"{processor}: {counted(len(own), 'function')}, {len(planned)} with a plan."
        )
        pairs = [(a, b) for it in planned if (a := it["before"]) and (b := it["after"])]
        if times := list(filter(None, map(gain, planned))):
            which = "those" if len(times) == len(planned) else len(times)
            line += f" Modelled time of {which}:"
            line += f" {geometric_mean(times):.3f} (geometric mean)."
        for title, figure in COLUMNS.items():
            before, after = (
                sum(pair[side][figure] for pair in pairs) for side in (0, 1)
            )
            if figure != "occupancy" and before != after:
                line += f" {title}: {before:g} -> {after:g}."
        yield line
    spent, spared = (
        sum(it["trial_seconds"] for it in records if it["cached"] == is_cached)
        for is_cached in (False, True)
    )
    hits = counted(sum(record["cached"] for record in records), "decision")
    yield (
        f"Trials took {spent:.1f} s."
        + f" A cache had {hits}, and spared {spared:.1f} s." * (spared > 0)
    )
    if any(map(gain, shown)):
        yield MODEL
    if not all(record["line"] for record in shown):
        yield "For source lines, compile with -gline-tables-only or -g."


def text(records: Sequence[Record]) -> str:
    table = align([TITLES, *map(cells, in_order(records))], WIDEST_CELL)
    return "\n".join([table, "", align([line] for line in totals(records))])
