"""The records that `report=DIR` leaves. docs/reference.md describes them."""

import hashlib
import json
import math
import types
import typing
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from gepsink._program import GepsinkError
from gepsink._project.files import numbered_lines, replace
from gepsink._report import Row

VERSION = 1


class Obstacle(TypedDict):
    kind: str
    message: str
    shape: str | None
    file: str
    line: int | None


class Line(TypedDict):
    symbol: str
    processor: str
    fingerprint: str


class Extras(TypedDict, total=False):
    # Older records lack these three.
    short_name: str
    signature: str
    bound_by: str | None
    # The plan that the build's lock file named, unless that was stock.
    pinned: str
    # The lines of that file that it had under other symbols.
    former: list[Line]
    # Only in the builds of `gepsink bisect`.
    ir: str


class Record(Row, Extras):
    version: int
    name: str
    file: str
    line: int | None
    lock_symbol: str
    # Empty if the function could not be read.
    fingerprint: str
    promises: list[str]
    kernels: list[str]
    obstacles: list[Obstacle]
    trial_seconds: float
    cached: bool


class Key(NamedTuple):
    """What a lock file pins a plan for."""

    symbol: str
    processor: str
    fingerprint: str


def key_of(record: Record) -> Key:
    return Key(record["lock_symbol"], record["target"], record["fingerprint"])


def short_name(record: Record) -> str:
    return record.get("short_name", record["name"])


FIELDS: dict[Any, dict[str, Any]] = {}


def fault(value: Any, kind: Any) -> str | None:
    """The path to the first part of `value` that is not as `kind` declares."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else fault(value, parts[0])
    if typing.is_typeddict(kind) and isinstance(value, dict):
        fields = FIELDS.get(kind) or FIELDS.setdefault(
            kind, typing.get_type_hints(kind)
        )
        for name, inner in fields.items():
            if name in value or name in kind.__required_keys__:
                found = fault(value[name], inner) if name in value else ""
                if found is not None:
                    return f".{name}{found}"
        return None
    if origin in (list, dict) and isinstance(value, origin):
        items = value.values() if isinstance(value, dict) else value
        faults = (fault(item, parts[-1]) for item in items)
        return next((found for found in faults if found is not None), None)
    if kind is float:
        return None if type(value) in (int, float) and 0 <= value < math.inf else ""
    return None if type(value) is kind else ""


def parse(place: str, line: str) -> Record:
    try:
        record: Record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise GepsinkError(f"{place}: the record is damaged: {cause}") from None
    version = record.get("version") if isinstance(record, dict) else None
    if type(version) is int and version > VERSION:
        raise GepsinkError(
            f"{place}: the record is of version {version}, from a newer release;"
            f" this gepsink reads version {VERSION}"
        )
    found = fault(record, Record) if version == VERSION else ".version"
    if found := found or ("" if "kind" in record["why"] else ".why"):
        raise GepsinkError(
            f"{place}: the record is damaged: it has no valid {found[1:]}"
        )
    return record


def read_folder(folder: Path) -> list[Record]:
    """The oldest come first. A function has one for each file that has it."""
    files = [file for file in folder.iterdir() if file.suffix == ".jsonl"]
    records = []
    for file in sorted(files, key=lambda file: (file.stat().st_mtime_ns, file.name)):
        lines = list(numbered_lines(file)) or [(f"{file}:1", "")]
        records += [parse(*line) for line in lines]
    return records


def read(folders: Iterable[Path]) -> list[Record]:
    records = []
    for folder in folders:
        if not folder.is_dir():
            raise GepsinkError(f"{folder} is not a folder")
        if not (found := read_folder(folder)):
            raise GepsinkError(
                f"{folder} has no records: compile GPU code with report={folder},"
                " at -O1 or more"
            )
        records += found
    return records


def latest(records: Iterable[Record]) -> dict[Key, Record]:
    return dict(sorted({key_of(record): record for record in records}.items()))


def write(folder: str, row: Row, is_cached: bool) -> None:
    """For a Triton kernel, which has a file of its own."""
    record = typing.cast(Record, row)
    name = hashlib.sha256(json.dumps(key_of(record)).encode()).hexdigest()[:32]
    line = json.dumps({**record, "cached": record["cached"] or is_cached})
    Path(folder).mkdir(parents=True, exist_ok=True)
    replace(Path(folder, f"{name}.jsonl"), line + "\n")
