"""Names that fit a table, and tell a function from its siblings."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from gepsink._project.records import Record, short_name

LONGEST = 48


def full_name(record: Record) -> str:
    return record.get("signature", record["name"])


def shortened(name: str) -> str:
    head, bracket, _ = name.partition("<")
    if len(name) <= LONGEST or not (head and bracket and name.endswith(">")):
        return name
    return (
        "::".join(head.split("::")[-1 if len(head) > LONGEST // 2 else 0 :]) + "<...>"
    )


def differences(names: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """For each, the words at which it parts from the others."""
    words = {name: re.findall(r"[\w$]+|[*&-]", name) for name in names}
    waiting: list[tuple[list[str], int, list[str]]] = [([*names], 0, [])]
    while waiting:
        group, at, said = waiting.pop()
        by_word = defaultdict(list)
        for name in group:
            by_word["".join(words[name][at : at + 1])].append(name)
        for word, part in by_word.items():
            more = said + [word] * (len(by_word) > 1 and word != "")
            if word and len(part) > 1:
                waiting.append((part, at + 1, more))
            else:
                yield from ((name, more) for name in part)


class Names:
    """Siblings are told apart by their lines, and then by their full names."""

    def __init__(self, records: Iterable[Record]) -> None:
        siblings: dict[str, dict[str, int | None]] = defaultdict(dict)
        for record in records:
            siblings[shortened(short_name(record))][full_name(record)] = record["line"]
        self.endings: dict[tuple[str, str], str] = {}
        for short, lines in siblings.items():
            by_line = defaultdict(list)
            for full, line in lines.items():
                by_line[line if "lambda" in short else None].append(full)
            for line, group in by_line.items():
                place = [f"line {line}"] * bool(line and len(by_line) > 1)
                for full, words in differences(group):
                    ending = ", ".join(place + words)
                    self.endings[short, full] = f" [{ending}]" * bool(ending)

    def of(self, record: Record) -> str:
        short = shortened(short_name(record))
        return short + self.endings[short, full_name(record)]
