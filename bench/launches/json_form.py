"""A launch as JSON. Each part is an object with its class as "kind", and its fields."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from launches.contents import Blocks, Computed, Poison, Uniform, Values
from launches.description import Buffer, Launch, Pointer, Scalar, Shared, Struct

KINDS = {
    kind.__name__: kind
    for kind in (
        *(Launch, Scalar, Buffer, Pointer, Shared, Struct),
        *(Uniform, Values, Poison, Blocks, Computed),
    )
}


def to_json(part: Any) -> Any:
    """A mapping becomes a list of pairs, which keeps its order and its keys' type."""
    if is_dataclass(part):
        values = {each.name: to_json(getattr(part, each.name)) for each in fields(part)}
        return {"kind": type(part).__name__, **values}
    if isinstance(part, Mapping):
        return {"pairs": [[key, to_json(value)] for key, value in part.items()]}
    return list(part) if isinstance(part, tuple) else part


def from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return tuple(value) if isinstance(value, list) else value
    if "pairs" in value:
        return {key: from_json(each) for key, each in value["pairs"]}
    values = {key: from_json(each) for key, each in value.items() if key != "kind"}
    return KINDS[value["kind"]](**values)


def file_beside(kernel: Path) -> Path:
    return kernel.with_suffix(".launch.json")


def save(launch: Launch, file: Path) -> None:
    file.write_text(json.dumps(to_json(launch)) + "\n")


def load(file: Path) -> Launch:
    try:
        return Launch(**vars(from_json(json.loads(file.read_text()))))
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{file} is no launch: {error!r}") from None
