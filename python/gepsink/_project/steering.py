"""Runs the user's own commands, with plans that the caller picks."""

import contextlib
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gepsink._options import OVERRIDE
from gepsink._program import GepsinkError
from gepsink._project import lock, records
from gepsink._project.records import Key, Record
from gepsink._report import say

LINES_SHOWN = 15
REBUILD = (
    "The build command must compile every GPU file each time, with gepsink loaded and"
    " at -O1 or more, as with make -B or cmake --build DIR --clean-first"
)
# A compiler cache must neither serve objects with other plans, nor store ours.
NO_COMPILER_CACHE = {"CCACHE_DISABLE": "1", "SCCACHE_NO_CACHE": "1"}
# sccache before 0.9 can't be turned off, so each build gets a key of its own. It ends
# with the text of OVERRIDE, by which src/driver/compiler_cache.rs knows it.
SCCACHE_KEY = "SCCACHE_C_CUSTOM_CACHE_BUSTER"


@dataclass(frozen=True)
class Ran:
    # None if it was stopped.
    status: int | None
    last_lines: str

    def require(self, what: str) -> None:
        if self.status != 0:
            how = f"failed with status {self.status}" if self.status else "hung"
            raise GepsinkError(f"{what} {how}:\n{self.last_lines}")


def shell(command: str) -> list[str]:
    return ["sh", "-c", command]


def run(
    words: Sequence[str],
    variables: Mapping[str, str],
    timeout: float | None = None,
    noise: re.Pattern[str] | None = None,
) -> Ran:
    """Whatever it has started ends with it if it is stopped.

    Lines that `noise` matches are not among the last ones.
    """
    status = None
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, **variables},
            start_new_session=True,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = process.wait(timeout)
        finally:
            if status is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        log.seek(0)
        lines = [it for it in log if it.strip() and not (noise and noise.match(it))]
        return Ran(status, "".join(lines[-LINES_SHOWN:]).rstrip())


@dataclass
class Steering:
    """With no build command, kernels are compiled as the program runs, as in Triton."""

    command: str | None
    scratch: Path
    # What the first build compiled. Each later one must too.
    expected: set[Key] | None = None
    variables: dict[str, str] = field(default_factory=dict)
    # Whether a build has had other plans than the user's.
    has_steered: bool = False

    def steer(self, plans: Mapping[Key, str] | None, *parameters: str) -> None:
        """These hold from now on. Without `plans`, the build chooses them."""
        report = self.scratch / "report"
        shutil.rmtree(report, ignore_errors=True)
        report.mkdir()
        items = [f"report={report}", *parameters]
        if plans is not None:
            pins = {key: lock.Pin(plan) for key, plan in plans.items()}
            lock.write(self.scratch / "steered.lock", pins)
            items.append(f"lock={self.scratch / 'steered.lock'}")
        forced = "\n".join(items)
        self.variables = {
            OVERRIDE: forced,
            SCCACHE_KEY: f"{secrets.token_hex(16)} {forced}",
            **NO_COMPILER_CACHE,
        }
        if not self.command:
            self.variables["GEPSINK_ENABLE"] = "1"

    def records(self) -> dict[Key, Record]:
        """Those of the commands since `steer`."""
        return records.latest(records.read_folder(self.scratch / "report"))

    def build(self) -> None:
        if not self.command:
            return
        self.has_steered = True
        run(shell(self.command), self.variables).require("the build")
        compiled = self.records()
        if self.expected is None:
            self.expected = set(compiled)
        if missing := sorted(self.expected - set(compiled)):
            symbol = missing[0].symbol
            if any(key[:2] == missing[0][:2] for key in compiled):
                raise GepsinkError(f"{symbol} has changed since the first build")
            raise GepsinkError(f"the build did not compile {symbol} again. {REBUILD}")

    def all_records(self) -> list[Record]:
        """There is at least one. Each copy of a static kernel has its own symbol."""
        if not (found := records.read_folder(self.scratch / "report")):
            advice = (
                REBUILD
                if self.command
                else "Give --build, unless it uses Triton and has the wheel"
            )
            raise GepsinkError(f"gepsink saw no GPU function. {advice}")
        return found

    def restore(self) -> None:
        """Build as the user would, so that no trial's plans stay behind."""
        if self.command:
            run(shell(self.command), {}).require("the last build")


@contextlib.contextmanager
def steered(build: str | None, shared: Path | None = None) -> Iterator[Steering]:
    """Commands on other machines need its files in a `shared` folder."""
    with tempfile.TemporaryDirectory(prefix=".gepsink-", dir=shared) as scratch:
        steering = Steering(build, Path(scratch).absolute())
        try:
            yield steering
        except BaseException:
            if steering.has_steered:
                say("warning: your objects may have a trial's plans: build them anew")
            raise
