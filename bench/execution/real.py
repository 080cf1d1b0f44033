"""Turn a kernel's real launch into the executor's form."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gepsink._execute.launch import Request
from launches.contents import encode
from launches.description import (
    Argument,
    Buffer,
    Launch,
    Pointer,
    Scalar,
    Shared,
    Struct,
)

STEP_LIMIT = 3_000_000


class Translator:
    """It writes the patterns of buffers to files in a folder."""

    def __init__(self, launch: Launch, folder: Path) -> None:
        self.launch, self.folder, self.files = launch, folder, 0

    def contents(self, name: str, buffer: Buffer) -> dict[str, Any]:
        if isinstance(buffer.contents, Struct):
            return self.value(name, buffer.contents)
        self.files += 1
        file = self.folder / str(self.files)
        file.write_bytes(self.launch.pattern(name, {}))
        return {"file": str(file)}

    def value(self, name: str, argument: Argument) -> dict[str, Any]:
        match argument:
            case Scalar(element, value):
                bits = encode([value], element)
                return {f"i{8 * len(bits)}": int.from_bytes(bits, "little")}
            case Buffer(size=size):
                contents = self.contents(name, argument)
                return {"buffer": {"name": name, "size": size, "contents": contents}}
            case Pointer(buffer, offset):
                return {"pointer": {"to": buffer, "offset": offset}}
            case Shared(size):
                return {"shared": size}
            case Struct(members=members):
                inner = {
                    at: self.value(f"{name}.{at}", it) for at, it in members.items()
                }
                return {"struct": inner}


@contextmanager
def request_for(launch: Launch) -> Iterator[Request]:
    """The executor chooses the workgroups. The files that this names go at the end."""
    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        translator = Translator(launch, Path(scratch))
        constants = launch.constants.items()
        yield {
            "block": launch.block,
            "grid": launch.grid,
            "arguments": [translator.value(*it) for it in launch.arguments.items()],
            "variables": {
                name: translator.contents(name, it) for name, it in constants
            },
            "shared_bytes": launch.shared_bytes,
            "step_limit": STEP_LIMIT,
        }
