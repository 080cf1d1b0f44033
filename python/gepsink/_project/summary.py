"""What the report says of a build, as plain text and for the page."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import geometric_mean

from gepsink._project.naming import Names
from gepsink._project.records import Obstacle, Record, latest
from gepsink._project.shares import Shares
from gepsink._report import COLUMNS, changes, printable

TITLES = ["Function", "Source", "Processor", "Plan", *COLUMNS, "Modelled time"]
MODEL = (
    "Modelled time is a plan's time over stock's by a model, and no measurement:"
    " gepsink tune measures."
)
ALL_COLD = "The profile left out every function: is it this program's?"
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
ESTIMATED = "A bound with ? is from an estimate, since the function had no trial."
WIDTH = 160
LEAST_FOR_NAMES = 20
LONGEST_PLACE = 24


def gain(record: Record) -> float | None:
    """The plan's modelled time, if it has a plan and figures."""
    return record["modelled_time"] if record["plan"] else None


def place(thing: Record | Obstacle) -> str:
    file = os.path.normpath(thing["file"] or "-").removeprefix(os.getcwd() + os.sep)
    return f"{file}:{thing['line']}" if thing["line"] else file


def short_place(thing: Record | Obstacle) -> str:
    whole = place(thing)
    return whole if len(whole) <= LONGEST_PLACE else os.path.basename(whole)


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


def bound(record: Record) -> str:
    name = record.get("bound_by") or ""
    return name + "?" * bool(name and not record["after"])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def processor_totals(processor: str, own: Sequence[Record]) -> Iterator[str]:
    planned = [record for record in own if record["plan"]]
    yield f"{processor}: {counted(len(own), 'function')}, {len(planned)} with a plan."
    if times := list(filter(None, map(gain, planned))):
        every = times + [1] * (len(own) - len(planned))
        which = "all" if len(every) == len(own) else f"the {len(every)} that have one"
        yield (
            f"Modelled time of {which}: {geometric_mean(every):.3f} (geometric mean);"
            f" of those with a plan: {geometric_mean(times):.3f}."
        )
    pairs = [(a, b) for it in own if (a := it["before"]) and (b := it["after"])]
    sums = []
    for title, figure in COLUMNS.items():
        before, after = (sum(pair[side][figure] for pair in pairs) for side in (0, 1))
        if figure != "occupancy" and before:
            sums.append(f"{title.lower()} {before:.10g} -> {after:.10g}")
    if sums:
        yield f"The {len(pairs)} with figures have {', '.join(sums)}."
    if bounds := Counter(filter(None, (it.get("bound_by") for it in own))):
        yield f"Bound by {', '.join(f'{k}: {n}' for k, n in bounds.most_common())}."


def fitted(rows: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """The lines of each row. The first has the titles.

    A name that is too long gets a line of its own, and any other cell wraps.
    """
    columns = zip(*rows, strict=True)
    first, *rest = (max(map(len, [*title.split(), *its])) for title, *its in columns)
    rest = [min(width, WIDTH) for width in rest]
    while (room := WIDTH - sum(rest) - 2 * len(rest)) < min(first, LEAST_FOR_NAMES):
        rest[rest.index(max(rest))] -= 1
    widths = [min(first, room), *rest]
    for name, *cells in rows:
        above = wrapped(name, "") if len(name) > widths[0] else []
        parts = map(textwrap.wrap, ["" if above else name, *cells], widths)
        lines = zip_longest(*parts, fillvalue="")
        yield above + ["  ".join(map(str.ljust, it, widths)).rstrip() for it in lines]


class Summary:
    def __init__(self, records: Sequence[Record], profile: Path | None) -> None:
        self.records, shown = records, list(latest(records).values())
        self.names = Names(shown)
        self.shares = Shares(profile, shown) if profile else None
        self.titles = [*TITLES, "Bound by", *["Real share"] * bool(profile)]

        def rank(it: Record) -> tuple[float, float, bool, str, str]:
            share, name = self.share(it) or 0, self.names.of(it)
            return -share, gain(it) or 1, not it["plan"], name, it["target"]

        # One for each function and processor. What takes or gains most comes first.
        self.shown = sorted(shown, key=rank)

    def share(self, record: Record) -> float | None:
        return self.shares.of(record) if self.shares else None

    def cells(self, record: Record) -> list[str]:
        ratio, share = gain(record), self.share(record)
        return [
            *(self.names.of(record), short_place(record)),
            *(record["target"], record["plan_name"], *changes(record)),
            f"{ratio:.3f}" if ratio else "",
            bound(record),
            "-" if share is None else f"{share:.1%}",
        ][: len(self.titles)]

    def totals(self) -> Iterator[str]:
        for processor in sorted({record["target"] for record in self.shown}):
            own = [record for record in self.shown if record["target"] == processor]
            yield " ".join(processor_totals(processor, own))
        yield from self.shares.totals() if self.shares else ()
        spent, spared = (
            sum(it["trial_seconds"] for it in self.records if it["cached"] == is_cached)
            for is_cached in (False, True)
        )
        hits = counted(sum(record["cached"] for record in self.records), "decision")
        yield (
            f"Trials took {spent:.1f} s."
            + f" A cache had {hits}, and spared {spared:.1f} s." * (spared > 0)
        )
        if all(record["why"]["kind"] == "cold" for record in self.shown):
            yield ALL_COLD
        if any(map(gain, self.shown)):
            yield MODEL
        if any(bound(record).endswith("?") for record in self.shown):
            yield ESTIMATED
        if not all(record["line"] for record in self.shown):
            yield "For source lines, compile with -gline-tables-only or -g."

    def text(self) -> str:
        """What was in a function's way stands under its row."""
        rows = [[*map(printable, self.cells(it))] for it in self.shown]
        notes = ["", *("; ".join(in_the_way(it)) for it in self.shown)]
        lines = []
        for row, note in zip(fitted([self.titles, *rows]), notes, strict=True):
            lines += row + wrapped(note, "    ")
        lines += ["", *(line for it in self.totals() for line in wrapped(it, ""))]
        return "\n".join(lines)


def wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent="    ",
        break_on_hyphens=False,
    )
