"""Runs jobs one after another, each in its own process, and reports as it goes."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TextIO

from gepsink._harness import tables
from gepsink._harness.contest import Record, contest
from gepsink._harness.driver import DriverError, open_gpu
from gepsink._harness.isolation import isolated
from gepsink._harness.job import Job
from gepsink._harness.results import Result, collect

# So the last kernel ends within ten minutes, even if it hangs.
ROUNDS, MINUTES, KERNEL_SECONDS = 21, 8, 60
TIMES, CLOCKS = "times.jsonl", "clocks.csv"
SENSORS = (
    "clocks.sm,clocks.mem,power.draw,temperature.gpu,clocks_throttle_reasons.active"
)
NVIDIA_MONITOR = (
    f"nvidia-smi --query-gpu=timestamp,index,{SENSORS} --format=csv -lms 200"
)
AMD_MONITOR = "amd-smi monitor --csv --watch 1"


@dataclass(frozen=True)
class Gpu:
    name: str
    processor: str


def parse(
    parser: argparse.ArgumentParser, arguments: Sequence[str] | None
) -> argparse.Namespace:
    """Add the options that `run` reads."""
    add = parser.add_argument
    add("--match", default="", metavar="TEXT", help="only names that contain this")
    add("--rounds", type=int, default=ROUNDS, metavar="N", help="default: %(default)s")
    add(
        "--minutes",
        type=float,
        default=MINUTES,
        metavar="N",
        help="start no further kernel after so long (default: %(default)s)",
    )
    add(
        "--timeout",
        type=float,
        default=KERNEL_SECONDS,
        metavar="SECONDS",
        help="give a kernel up after so long (default: %(default)s)",
    )
    add("--raw", type=Path, metavar="FOLDER", help=f"write {TIMES} and {CLOCKS} here")
    options = parser.parse_args(arguments)
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.minutes >= 0:
        parser.error("--minutes must be 0 or more")
    if not 0 < options.timeout <= 24 * 3600:
        parser.error("--timeout must be more than 0, and at most a day")
    return options


def find_gpu() -> Gpu:
    def identify() -> Iterator[Record]:
        driver = open_gpu()
        yield {"name": driver.name(), "processor": driver.processor()}

    [record, *_] = isolated(identify, KERNEL_SECONDS)
    if "cause" in record:
        raise DriverError(f"no usable GPU: {record['cause']}")
    return Gpu(**record)


def watch_clocks(gpu: Gpu, file: TextIO, stack: ExitStack) -> None:
    command = AMD_MONITOR if gpu.processor.startswith("gfx") else NVIDIA_MONITOR
    try:
        monitor = subprocess.Popen(command.split(), stdout=file)
    except OSError as error:
        print(f"warning: no clocks are recorded: {error}", file=sys.stderr)
    else:
        stack.enter_context(monitor)
        stack.callback(monitor.terminate)


def run_job(job: Job, options: argparse.Namespace, log: TextIO | None) -> Result:
    records = []
    for record in isolated(partial(contest, job, options.rounds), options.timeout):
        records.append(record)
        if log:
            now = datetime.now().astimezone().isoformat(timespec="milliseconds")
            line = json.dumps({"time": now, "kernel": job.name, **record})
            print(line, file=log, flush=True)
    return collect(job, records)


def run(jobs: Sequence[Job], gpu: Gpu, tools: str, options: argparse.Namespace) -> int:
    """Return the exit status."""
    end = time.monotonic() + 60 * options.minutes
    results: list[Result] = []
    with ExitStack() as stack:
        log = None
        if options.raw:
            options.raw.mkdir(parents=True, exist_ok=True)
            log = stack.enter_context((options.raw / TIMES).open("w"))
            watch_clocks(
                gpu, stack.enter_context((options.raw / CLOCKS).open("w")), stack
            )
        print(f"{gpu.name}, {tools}, at most {options.rounds} rounds.\n")
        print(tables.HEADING, flush=True)
        for job in jobs:
            if results and time.monotonic() >= end:
                break
            results.append(run_job(job, options, log))
            print(*tables.rows(results[-1]), sep="\n", flush=True)
    for table in (tables.means, tables.agreement):
        print("", *table(results), sep="\n", flush=True)
    errors = list(tables.failures(results))
    if left_out := ", ".join(job.name for job in jobs[len(results) :]):
        errors.append(f"--minutes={options.minutes:g} ran out before {left_out}")
    for error in errors:
        print(f"error: {error}", file=sys.stderr)
    return int(bool(errors))
