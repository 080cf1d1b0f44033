"""Measure what a pass pipeline costs to run, against a stock compilation.

Times are processor times, child processes included, so other work on the
machine disturbs them little.
"""

import multiprocessing
import resource
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

from gepsink._kernels import machine_code
from gepsink._kernels.ir import Target
from tools import packages
from tools.pinned import TOOLS
from tools.toolchain import run

# A difference of two times can be zero or negative, which a geomean can't take.
SMALLEST_SHARE = 0.001
# The targets: with trials against all of stock, and without against llc.
MAX_TIME_MULTIPLE = 6
MAX_SHARE_OF_LLC = 0.1
# One timing can be a third off, and the maximum over many kernels picks that one.
# So a kernel that misses its target is timed this often, and the least times count.
REPEATS = 5

T = TypeVar("T")


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_kilobytes: int


@dataclass(frozen=True)
class Overhead:
    """The usage of each program on one kernel."""

    opt: Usage
    no_op: Usage
    llc: Usage
    stock: Usage  # llc, and for NVPTX also ptxas and nvdisasm

    @property
    def share_of_llc(self) -> float:
        added = self.opt.seconds - self.no_op.seconds
        return max(added / self.llc.seconds, SMALLEST_SHARE)

    @property
    def time_multiple(self) -> float:
        return self.opt.seconds / self.stock.seconds

    @property
    def memory_multiple(self) -> float:
        return self.opt.peak_kilobytes / self.stock.peak_kilobytes

    @property
    def misses_target(self) -> bool:
        ran_trials = self.share_of_llc > 1
        if ran_trials:
            return self.time_multiple > MAX_TIME_MULTIPLE
        return self.share_of_llc > MAX_SHARE_OF_LLC


def confirmed(first: Overhead, measure: Callable[[], Overhead]) -> Overhead:
    """Return the first measurement, or the least of several if it misses its target."""
    if not first.misses_target:
        return first
    runs = [first, *(measure() for _ in range(REPEATS - 1))]
    programs = zip(*(vars(one).values() for one in runs), strict=True)
    return Overhead(*(min(usages, key=lambda u: u.seconds) for usages in programs))


def usage_of_children() -> Usage:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def in_fresh_process(task: Callable[[], T]) -> T:
    """Run a task in a process that has had no children: their usage never resets."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(task).result()


def run_opt(
    command: Sequence[str | Path], ir: str, target: Target
) -> tuple[str, Usage]:
    """Return opt's output, and a usage that is opt's alone only in a fresh process."""
    result = run(
        [*command, *target.options], stdin=ir, env=packages.nvidia_environment()
    )
    return result.stdout, usage_of_children()


def run_stock(ir: str, target: Target) -> tuple[Usage, Usage]:
    """Return the usage of llc, and of the whole compilation and measurement."""
    assembly = machine_code.run_llc(TOOLS, ir, target)
    llc = usage_of_children()
    machine_code.finish(TOOLS, assembly, target)
    return llc, usage_of_children()


def print_overhead(kernels: Sequence[Overhead]) -> None:
    if not kernels:
        return
    shares = [kernel.share_of_llc for kernel in kernels]
    times = [kernel.time_multiple for kernel in kernels]
    memories = [kernel.memory_multiple for kernel in kernels]
    for label, values, style in (
        ("opt time beyond no-op-function / stock llc time", shares, ".1%"),
        ("opt time / stock compile-and-measure", times, ".2f"),
        ("opt peak memory / stock compile-and-measure", memories, ".2f"),
    ):
        typical, largest = geometric_mean(values), max(values)
        print(f"{label}: geomean {typical:{style}}, max {largest:{style}}")
