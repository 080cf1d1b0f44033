"""Runs gepsink-plan, the Rust program that the wheel carries."""

import contextlib
import functools
import json
import math
import select
import subprocess
import tempfile
from collections.abc import Iterator
from importlib.metadata import files
from pathlib import Path
from typing import IO, Any

NAME = "gepsink-plan"
# Limits are counted in short waits, so that time spent suspended is not among them.
TICK_SECONDS = 0.1
# For a request that plans nothing.
PATIENCE_SECONDS = 120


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
    raise GepsinkError(
        f"{name} is missing: run gepsink's install script again with the packages"
        " llvm-22-dev, zlib1g-dev and libzstd-dev, or install the gepsink wheel"
    )


class Conversation:
    """Requests and answers are lines of JSON."""

    def __init__(self, process: subprocess.Popen[bytes], messages: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self.process, self.messages = process, messages
        self.requests, self.answers = process.stdin, process.stdout

    def send(self, value: object, is_last: bool = False) -> None:
        # If the program has ended, its messages say why.
        with contextlib.suppress(BrokenPipeError):
            self.requests.write(json.dumps(value).encode() + b"\n")
            self.requests.flush()
            if is_last:
                self.requests.close()

    def end(self) -> str:
        """Wait for the program's end, and return its warnings or raise its error."""
        status = self.process.wait()
        self.messages.seek(0)
        said = self.messages.read().decode(errors="replace")
        if status != 0:
            raise GepsinkError(said.strip() or f"{NAME} ended with status {status}")
        return said

    def exchange(self, value: object, timeout: float, is_last: bool = False) -> Any:
        """Send something that has one answer, and return that."""
        self.send(value, is_last)
        watch = select.poll()
        watch.register(self.answers, select.POLLIN)
        ticks = range(math.ceil(timeout / TICK_SECONDS))
        if not any(watch.poll(TICK_SECONDS * 1000) for _ in ticks):
            raise GepsinkError(f"{NAME} did not finish in {timeout:g} s")
        if not (line := self.answers.readline()).endswith(b"\n"):
            raise GepsinkError(self.end() or f"{NAME} gave no answer")
        return json.loads(line)


@contextlib.contextmanager
def conversation(*arguments: Path, **options: Any) -> Iterator[Conversation]:
    """The program ends with the block. `options` are for `Popen`."""
    pipe, command = subprocess.PIPE, [path(), *arguments]
    with tempfile.TemporaryFile() as messages:
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=messages, **options
        )
        try:
            yield Conversation(process, messages)
        finally:
            process.kill()
            # This closes the pipes, of which one may hold a request that was not read.
            with contextlib.suppress(BrokenPipeError), process:
                pass


def ask(request: str, timeout: float = PATIENCE_SECONDS, **fields: object) -> Any:
    """Return the one answer to a request."""
    with conversation() as program:
        return program.exchange({"request": request, **fields}, timeout, is_last=True)
