"""The lock file. docs/reference.md describes it; src/project/lock.rs reads it too."""

import bisect
import contextlib
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gepsink._program import GepsinkError
from gepsink._project.files import in_turn, replace
from gepsink._project.records import Key, Record, short_name
from gepsink._report import printable

HEADER, VERSION = "gepsink-lock", 1
LEGEND = "# symbol processor plan fingerprint"
BYTE_ORDER_MARK = "\ufeff"
STOCK = "stock"
PLAIN_SYMBOL = re.compile(r"[\w.$@-]+", re.ASCII)
LINE = re.compile(
    r'\s*(?P<symbol>"(?:[^"\\]|\\.)*"|[^"\s]\S*)\s+(?P<processor>[^#\s]+)'
    r"\s+(?P<plan>[a-z][\w+]*)"
    r"\s+(?P<fingerprint>[0-9a-f]{16})\s*(?:#(?P<note>.*))?\s*",
    re.IGNORECASE,
)
# The name with which `pin` starts a comment, if it is a lambda's or a region's.
NUMBERED = re.compile(r"^(\s*# )\S+(: lambda [\d.]+| \(line \d+\)( omp_\S*\w)?)")


class Pin(NamedTuple):
    plan: str
    note: str = ""


def pin(record: Record, plan: str, remark: str = "") -> Pin:
    """Its note helps those who review the file."""
    name = short_name(record) * (record["name"] != record["lock_symbol"])
    return Pin(plan, "; ".join(filter(None, [name, remark])))


def check_header(place: str, line: str) -> None:
    found = re.fullmatch(rf"{HEADER}\s+(\d{{1,9}})\s*(#.*)?", line, re.IGNORECASE)
    if found and int(found[1]) > VERSION:
        raise GepsinkError(
            f"{place}: it is of version {found[1]}, from a newer release;"
            f" this gepsink reads version {VERSION}"
        )
    if not found or int(found[1]) != VERSION:
        raise GepsinkError(f"{place}: a lock file starts with '{HEADER} {VERSION}'")


def parse_line(place: str, line: str) -> tuple[Key, Pin]:
    if not (found := LINE.fullmatch(line)):
        cause = "a line has a symbol, a processor, a plan and a fingerprint"
        raise GepsinkError(f"{place}: {cause}")
    try:
        symbol = json.loads(found[1]) if found[1].startswith('"') else found[1]
    except ValueError:
        raise GepsinkError(f"{place}: its quoted symbol is malformed") from None
    key = Key(symbol, found["processor"].lower(), found["fingerprint"].lower())
    return key, Pin(found["plan"].lower(), (found["note"] or "").strip())


def word_for(symbol: str) -> str:
    return symbol if PLAIN_SYMBOL.fullmatch(symbol) else json.dumps(symbol)


def spell(key: Key, pin: Pin) -> str:
    word = word_for(key.symbol)
    comment = f"  # {printable(pin.note)}" if pin.note else ""
    return f"{word} {key.processor} {pin.plan} {key.fingerprint}{comment}"


class Text:
    """A file that is being edited. Every byte that no edit concerns stays as it is."""

    def __init__(self, name: str = "", text: str = "") -> None:
        """A text that is empty pins nothing."""
        self.start = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
        text = text.removeprefix(self.start)
        text = text if text.strip() else f"{HEADER} {VERSION}\n{LEGEND}\n"
        # Each has its own end.
        self.lines = io.StringIO(text, newline="").readlines()
        self.end = self.lines[0].removeprefix(self.lines[0].rstrip("\r\n")) or "\n"
        # As they were read, with the indices of their lines. A merge may repeat a line.
        self.pins: dict[Key, Pin] = {}
        self.indices: dict[Key, list[int]] = defaultdict(list)
        self.added: dict[Key, str] = {}
        # For the user.
        self.changes: list[str] = []
        self.outcome = f"no change to {name}"

        filled = {n: line.strip() for n, line in enumerate(self.lines) if line.strip()}
        header, *rest = [n for n, it in filled.items() if it[0] != "#"] or filled
        check_header(f"{name}:{header + 1}", filled[header])
        for index in rest:
            place = f"{name}:{index + 1}"
            key, new = parse_line(place, filled[index])
            if self.pins.setdefault(key, new).plan != new.plan:
                raise GepsinkError(
                    f"{place}: an earlier line gives this function another plan"
                )
            self.indices[key].append(index)

    def add(self, key: Key, pin: Pin) -> None:
        self.added[key] = spell(key, pin)
        self.changes.append(f"added: {self.added[key]}")

    def change(self, key: Key, plan: str, fingerprint: str, remark: str = "") -> None:
        """The line keeps its place and its comment, which `remark` joins."""
        for index in self.indices[key]:
            old = self.lines[index].rstrip("\r\n")
            found = LINE.fullmatch(old)
            assert found, "it was read"
            new = old[: found.start("plan")] + plan
            new += old[found.end("plan") : found.start("fingerprint")] + fingerprint
            new += old[found.end("fingerprint") :]
            if remark not in (found["note"] or ""):
                joint = "  # " if found["note"] is None else "; "
                new = new.rstrip() + joint + printable(remark)
            self.lines[index] = new + self.lines[index].removeprefix(old)
            self.changes.append(f"changed: {old.strip()}\n     to: {new.strip()}")

    def rename(self, old: Key, new: Key, name: str) -> None:
        """The line keeps its plan and its comment, but for a name with a number."""
        self.pins[new], self.indices[new] = self.pins.pop(old), self.indices.pop(old)
        for index in self.indices[new]:
            line = self.lines[index]
            found = LINE.fullmatch(line.rstrip("\r\n"))
            assert found, "it was read"
            start, rest = (
                line[: found.start("symbol")],
                line[found.end("fingerprint") :],
            )
            middle = line[found.end("symbol") : found.start("fingerprint")]
            rest = NUMBERED.sub(lambda it: it[1] + printable(name), rest, count=1)
            words = [start, word_for(new.symbol), middle, new.fingerprint, rest]
            self.lines[index] = "".join(words)
            now = self.lines[index].strip()
            self.changes.append(f"renamed: {line.strip()}\n     to: {now}")

    def remove(self, key: Key) -> None:
        for index in self.indices[key]:
            self.changes.append(f"removed: {self.lines[index].strip()}")
            self.lines[index] = ""

    def top(self) -> int:
        """The index before the first pin, and before the comments right above that."""
        if not self.pins:
            return len(self.lines)
        index = min(indices[0] for indices in self.indices.values())
        while (above := self.lines[index - 1].strip())[:1] == "#" and above != LEGEND:
            index -= 1
        return index

    def __str__(self) -> str:
        """A new line follows the one that sorts before it."""
        keys, top, before = sorted(self.pins), self.top(), defaultdict(list)
        for key, line in sorted(self.added.items()):
            rank = bisect.bisect(keys, key)
            index = self.indices[keys[rank - 1]][-1] + 1 if rank else top
            before[index].append(line + self.end)
        lines: list[str] = []
        for index, line in enumerate([*self.lines, ""]):
            if before[index] and not lines[-1].endswith(("\r", "\n")):
                lines.append(self.end)
            lines += filter(None, [*before[index], line])
        return self.start + "".join(lines)


def contents(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise GepsinkError(f"{path} is not a plain file")
    try:
        return path.read_bytes().decode("utf-8", "surrogateescape")
    except FileNotFoundError:
        return ""


def read(path: Path) -> dict[Key, Pin]:
    """A file that is missing pins nothing."""
    return Text(str(path), contents(path)).pins


@contextlib.contextmanager
def editing(path: Path) -> Iterator[Text]:
    """Objects depend on the file, so it is written only if it has changed."""
    with in_turn(path):
        old = contents(path)
        text = Text(str(path), old)
        yield text
        if (new := str(text)) != old:
            replace(path, new)
            text.outcome = f"wrote {path}"


def write(path: Path, pins: Mapping[Key, Pin]) -> None:
    """For a file that is the caller's own."""
    text = Text()
    for key, pin in pins.items():
        if key.fingerprint:
            text.add(key, pin)
    replace(path, str(text))
