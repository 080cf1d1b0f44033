"""Checks a job's variants against stock, and times those that agree.

What it finds comes out as records, so that a fault or a hang loses only the rest.
"""

import math
import time
from collections.abc import Iterator, Mapping
from typing import Any

from gepsink._harness import driver, outputs
from gepsink._harness.job import CONTROL, MODES, WARM, Job
from gepsink._harness.stopwatch import MOST_LAUNCHES, Stopwatch
from gepsink._harness.workload import Kernel, Workload

Record = dict[str, Any]
# A turn is long enough that the timer's resolution does not matter.
TURN_MILLISECONDS = 1
# A slow kernel gets fewer rounds: it has this long for each one that was asked for.
ROUND_SECONDS, FEWEST_ROUNDS = 0.15, 5


def check(workload: Workload, kernels: Mapping[str, Kernel]) -> Iterator[Record]:
    buffers, initial = workload.buffers, workload.snapshot()
    expected, is_usable = None, True
    for label, kernel in kernels.items():
        yield {"kind": "start", "variant": label}
        fault: str | None = "stock is unusable"
        is_exact = True
        if is_usable:
            run = workload.run_afresh(kernel)
            if fault := outputs.stray_write(buffers, initial, run):
                workload.reset(buffers)
            elif expected:
                fault = outputs.difference(buffers, initial, expected, run)
                is_exact = run.contents == expected.contents
            else:
                fault = outputs.useless_output(buffers, initial, run)
            if not expected or label == CONTROL:
                expected, is_usable = expected or run, not fault
        yield {
            "kind": "check",
            "variant": label,
            "fault": fault,
            "is_exact": is_exact,
            "is_sampled": workload.is_sampled,
            "registers": workload.driver.attribute(kernel.function, driver.REGISTERS),
            "scratch": workload.driver.attribute(kernel.function, driver.SCRATCH_BYTES),
        }


def time_in_turns(
    stopwatch: Stopwatch, kernels: Mapping[str, Kernel], rounds: int
) -> Iterator[Record]:
    """Each round starts one variant later, so that drift in the clocks favors none."""
    labels = list(kernels)
    [once] = stopwatch.turn(kernels[labels[0]], WARM, 1).milliseconds
    count = math.ceil(TURN_MILLISECONDS / max(once, TURN_MILLISECONDS / MOST_LAUNCHES))
    end = time.monotonic() + ROUND_SECONDS * rounds
    for number in range(rounds):
        if number >= FEWEST_ROUNDS and time.monotonic() > end:
            return
        first = number % len(labels)
        for mode in MODES:
            for label in labels[first:] + labels[:first]:
                turn = stopwatch.turn(kernels[label], mode, count)
                place = {"variant": label, "mode": mode, "round": number}
                yield {"kind": "turn", **place, **vars(turn)}


def contest(job: Job, rounds: int) -> Iterator[Record]:
    workload = Workload(driver.open_gpu(), job.launch)
    kernels = {v.label: workload.load(v.binary, job.symbol) for v in job.contestants}
    sound = {}
    for record in check(workload, kernels):
        yield record
        if record["kind"] == "check" and not record["fault"]:
            sound[record["variant"]] = kernels[record["variant"]]
    if CONTROL in sound:
        yield from time_in_turns(Stopwatch(workload), sound, rounds)
