"""What the sections of results.md are made of."""

from collections.abc import Iterable, Sequence

from gepsink import _markdown


def table(
    title: str,
    labels: Sequence[str],
    numbers: Sequence[str],
    rows: Iterable[Sequence[object]],
    introduction: str = "",
) -> str:
    """A section with one table, or nothing if there are no rows."""
    if not (body := list(rows)):
        return ""
    lines = [f"\n## {title}\n", *[f"{introduction}\n"] * bool(introduction)]
    lines += [_markdown.heading(labels, numbers), *map(_markdown.row, body)]
    return "\n".join([*lines, ""])


def percent(change: float | None) -> str:
    if change is None:
        return "-"
    return f"{change:+.1%}" if round(change, 3) else "0.0%"
