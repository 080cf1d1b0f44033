"""Markdown tables. A cell is shown as the text that it is, unless it is `Markup`.

print(heading(["Kernel", "Pass"], ["Registers"]))
print(row([name, code("gepsink<trials=0>"), 96]))
"""

import re
from collections.abc import Iterable, Sequence

# Only what could become markup is escaped, so that a table also reads well as it is.
_MARKUP = re.compile(
    r"""[\\`*]
    | _(?!_*[^\W_])     # could end an emphasis, which one inside a name cannot
    | <(?=[A-Za-z/!?])  # a tag
    | &(?=\#?\w+;)      # an entity
    | \](?=\()          # a link
    | ~(?=.*~)          # a strikethrough
    """,
    re.VERBOSE,
)


class Markup(str):
    """A cell that is Markdown already."""


def code(text: str) -> Markup:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * ("`" in text)
    return Markup(f"{fence}{space}{text}{space}{fence}")


def row(cells: Iterable[object]) -> str:
    """One line, without its end."""
    return f"| {' | '.join(map(_cell, cells))} |"


def heading(
    labels: Sequence[str], numbers: Sequence[str] = (), notes: Sequence[str] = ()
) -> str:
    """The first two lines, from the columns' titles. Only `numbers` align right."""
    rule = ["---"] * len(labels) + ["---:"] * len(numbers) + ["---"] * len(notes)
    return f"{row([*labels, *numbers, *notes])}\n{row(rule)}"


def _cell(value: object) -> str:
    text = " ".join(str(value).splitlines())
    if not isinstance(value, Markup):
        text = _MARKUP.sub(r"\\\g<0>", text)
    return text.replace("|", r"\|")
