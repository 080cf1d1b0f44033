"""What happened to the kernels of this process, for `report` and for warnings."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from gepsink import _switch
from gepsink._project import records
from gepsink._report import Row
from gepsink._warnings import warn_once

STARTED = time.time()
# By the hash of each kernel that has been compiled or loaded. Its own row comes first.
rows: dict[str, list[Row]] = {}


@dataclass
class Held:
    rows: list[Row] = field(default_factory=list)
    decided: float = 0


held: ContextVar[Held | None] = ContextVar("held", default=None)


@contextlib.contextmanager
def withheld() -> Iterator[Held]:
    """The rows of this thread go to the caller, whose kernel may never be launched."""
    token = held.set(found := Held())
    try:
        yield found
    finally:
        held.reset(token)


def record(kernel_hash: str, found: list[Row], decided: float) -> None:
    """The kernel may be new, or come from a cache or another process."""
    if callers := held.get():
        callers.rows, callers.decided = found, decided
        return
    rows[kernel_hash] = found
    for row in found:
        kind, cause = row["why"]["kind"], row["why"].get("cause", row["reason"])
        subject = {
            "error": row["kernel"],
            **dict.fromkeys(("no-trial", "unchecked-processor"), row["target"]),
            **dict.fromkeys(("changed", "not-in-lock", "no-edits"), "the lock file"),
        }.get(kind)
        if subject:
            warn_once(subject, f"gepsink left {row['kernel']} as it was: {cause}")
    if folder := _switch.current and _switch.current.get("report"):
        try:
            for row in found:
                records.write(folder, row, is_cached=decided < STARTED)
        except OSError as error:
            warn_once(folder, f"gepsink can't write its report to {folder}: {error}")
