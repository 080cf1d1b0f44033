"""Runs gepsink-plan, the Rust program that the wheel carries."""

import functools
import json
import subprocess
from importlib.metadata import files
from pathlib import Path
from typing import Any

NAME = "gepsink-plan"


class GepsinkError(Exception):
    """The message is a cause that a user can read."""


@functools.cache
def path(name: str = NAME) -> Path:
    # pip install --target moves scripts without correcting its record of them.
    if (moved := Path(__file__).parents[1] / "bin" / name).exists():
        return moved
    for file in files("gepsink") or []:
        if file.name == name:
            return Path(str(file.locate())).resolve()
    raise GepsinkError(f"{name} is missing: install the gepsink wheel again")


def failure(status: int, stderr: str) -> GepsinkError:
    return GepsinkError(stderr.strip() or f"{NAME} ended with status {status}")


def ask(request: str, timeout: float, **fields: object) -> Any:
    """Return the one answer to a request."""
    try:
        result = subprocess.run(
            [path()],
            input=json.dumps({"request": request, **fields}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GepsinkError(f"{NAME} did not finish in {timeout:g} s") from None
    if result.returncode != 0:
        raise failure(result.returncode, result.stderr)
    return json.loads(result.stdout)
