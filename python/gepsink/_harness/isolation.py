"""Runs work on the GPU in a process of its own.

After a fault, a driver refuses its process all later calls, and only the end of the
process stops a kernel that hangs. The parent never opens the GPU, so it may fork.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection

from gepsink._harness.contest import Record
from gepsink._harness.driver import DriverError

Work = Callable[[], Iterable[Record]]
GRACE_SECONDS = 10


def error(cause: str) -> Record:
    return {"kind": "error", "cause": cause}


def serve(work: Work, pipe: Connection) -> None:
    try:
        for record in work():
            pipe.send(record)
    except DriverError as cause:
        pipe.send(error(str(cause)))
    pipe.send(None)


def isolated(work: Work, seconds: float) -> Iterator[Record]:
    """Yield the work's records as they come. If it fails, an error is the last."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(
        target=serve, args=(work, theirs)
    )
    process.start()
    theirs.close()
    end = time.monotonic() + seconds
    try:
        while (left := end - time.monotonic()) > 0 and ours.poll(left):
            if (record := ours.recv()) is None:
                process.join(GRACE_SECONDS)
                return
            yield record
        yield error(f"no end after {seconds:g} seconds")
    except EOFError:
        process.join(GRACE_SECONDS)
        yield error(f"its process ended with status {process.exitcode}")
    finally:
        process.kill()
        process.join(GRACE_SECONDS)
        ours.close()
