"""Runs work in forked copies of this process, where a crash or a hang harms nothing.

A fresh interpreter would not do: it takes longer to import Triton than to compile a
kernel, and would lack the user's settings.
"""

import contextlib
import gc
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Generic, NoReturn, TypeVar

from gepsink._program import TICK_SECONDS, GepsinkError

Result = TypeVar("Result")
POLL_SECONDS = 0.002


def end_with(parent: int) -> None:
    """Kill this process's group, and so any ptxas in it, once the parent is gone."""
    while os.getppid() == parent:
        time.sleep(TICK_SECONDS)
    os.killpg(0, signal.SIGKILL)


class Child(Generic[Result]):
    def __init__(self, work: Callable[[], Result], files: contextlib.ExitStack) -> None:
        self.output = files.enter_context(tempfile.TemporaryFile())
        self.messages = files.enter_context(tempfile.TemporaryFile())
        self.parent, self.seconds = os.getpid(), 0.0
        self.status: int | None = None
        self.id = os.fork()
        if self.id == 0:
            self.run(work)
        files.callback(self.stop)

    def run(self, work: Callable[[], Result]) -> NoReturn:
        try:
            # A finalizer would act on the parent's GPU or files.
            gc.disable()
            os.setpgid(0, 0)
            threading.Thread(target=end_with, args=[self.parent], daemon=True).start()
            for descriptor in (1, 2):
                os.dup2(self.messages.fileno(), descriptor)
            sys.stdout = sys.stderr = open(2, "w", closefd=False)
            warnings.simplefilter("ignore")
            result: Result | GepsinkError
            try:
                result = work()
            except Exception as error:
                result = GepsinkError(f"{type(error).__name__}: {error}")
            pickle.dump(result, self.output)
            self.output.flush()
        finally:
            os._exit(0)

    def has_ended(self) -> bool:
        if self.status is None:
            try:
                ended, status = os.waitpid(self.id, os.WNOHANG)
                self.status = os.waitstatus_to_exitcode(status) if ended else None
            except ChildProcessError:  # The program reaps its children itself.
                self.status = 0
        return self.status is not None

    def stop(self) -> None:
        if not self.has_ended():
            # Its group holds any ptxas that it started.
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(ProcessLookupError):
                    kill(self.id, signal.SIGKILL)
            with contextlib.suppress(ChildProcessError):
                os.waitpid(self.id, 0)

    def result(self) -> Result | GepsinkError:
        self.output.seek(0)
        if self.status == 0 and (data := self.output.read()):
            result: Result | GepsinkError = pickle.loads(data)
            return result
        self.messages.seek(0)
        message = self.messages.read().decode(errors="replace").strip()
        return GepsinkError(message or f"the compiler ended with status {self.status}")


def run_all(
    jobs: Mapping[str, Callable[[], Result]], timeout: float
) -> dict[str, Result]:
    """Run as many at once as there are cores. The first failure names its job."""
    waiting = list(jobs)
    running: dict[str, Child[Result]] = {}
    results: dict[str, Result] = {}
    with contextlib.ExitStack() as files:
        while waiting or running:
            while waiting and len(running) < len(os.sched_getaffinity(0)):
                name = waiting.pop(0)
                running[name] = Child(jobs[name], files)
            start = time.monotonic()
            time.sleep(POLL_SECONDS)
            passed = min(time.monotonic() - start, TICK_SECONDS)
            for name, child in list(running.items()):
                child.seconds += passed
                if child.has_ended():
                    result = running.pop(name).result()
                    if isinstance(result, GepsinkError):
                        raise GepsinkError(f"{name} did not compile: {result}")
                    results[name] = result
                elif child.seconds > timeout:
                    raise GepsinkError(f"{name} did not compile in {timeout:g} s")
    return {name: results[name] for name in jobs}
