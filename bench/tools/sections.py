"""The page of results. Each script writes its own sections, and leaves the others."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from pathlib import Path

from gepsink import _markdown
from tools.toolchain import write_atomically


class Added(Enum):
    """The sections that follow those of bench/run, in their order."""

    BUILD_TIMES = "Build times"
    COLD_START = "torch.compile's cold start"
    SCALE = "Scale"
    RANKING = "The planner's model against the executor's"
    CHECKS = "Long checks"


def grid(
    labels: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[object]]
) -> str:
    return "\n".join([_markdown.heading(labels, numbers), *map(_markdown.row, rows)])


def section(title: str, *paragraphs: str) -> str:
    return "\n" + "\n\n".join([f"## {title}", *filter(None, paragraphs)]) + "\n"


def table(
    title: str,
    labels: Sequence[str],
    numbers: Sequence[str],
    rows: Iterable[Sequence[object]],
    introduction: str = "",
) -> str:
    """A section with one table, or nothing if there are no rows."""
    body = list(rows)
    return section(title, introduction, grid(labels, numbers, body)) if body else ""


def percent(change: float | None) -> str:
    if change is None:
        return "-"
    return f"{change:+.1%}" if round(change, 3) else "0.0%"


def read(page: Path) -> dict[Added | None, str]:
    """The text of each added section. None has that of bench/run."""
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    titles = "|".join(re.escape(it.value) for it in Added)
    first, *parts = re.split(f"\n## ({titles})\n", text)
    added = zip(map(Added, parts[::2]), map(str.strip, parts[1::2]), strict=True)
    return {None: first, **dict(added)}


def write(page: Path, part: Added | None, text: str) -> None:
    parts = read(page) | {part: text}
    added = (section(it.value, parts[it]) for it in Added if it in parts)
    write_atomically(page, parts[None] + "".join(added))
