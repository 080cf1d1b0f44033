"""Measure how each pass's time and memory grow when its input grows tenfold.

opt runs with 2 GiB of address space and an 8 MiB stack. What opt takes to read,
verify and write the module is taken off. The exit status is 1 if a pass fails or
grows faster than the target allows.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gepsink._markdown import code, heading, row
from scaling.shapes import SHAPES, module
from tools import sections
from tools.command import add_page, add_plugin, status_of
from tools.toolchain import ToolError, llvm_tool, run

FACTOR = 10
LARGE, SMALL = 50_000, 2_000
DEFAULT = "gepsink"
# Each with the larger of its two sizes. The default's trials run LLVM's back end, which
# takes too long on large inputs. print<gepsink> builds all of its plans there.
PASSES = {
    "sink-gep-const-offset": LARGE,
    "merge-gep-const-offset": LARGE,
    "split-gep-const-offset": LARGE,
    "gepsink<trials=0>": LARGE,
    "print<gepsink>": LARGE,
    "print<gep-subscripts>": LARGE,
    DEFAULT: SMALL,
}
# LLVM's own analysis of divergence takes quadratic time and memory on this shape.
LARGEST = {"dominating-tests": SMALL}
# At SMALL, llc alone takes from 20 seconds to minutes on these shapes, or crashes.
LARGEST_WITH_TRIALS = {
    "rows": 1_000,
    "loops": 100,
    "nest": 40,
    "hoisted": 1_000,
    "counters": 500,
}
# Ten times the data no longer fits the processor's caches, and is sorted.
MAX_GROWTH = 20
# A smaller difference between two runs is noise, and counts as this much.
LEAST_SECONDS = 0.02
LEAST_MEBIBYTES = 4.0
REPEATS = 3
LIMITED = ["prlimit", f"--as={2 << 30}", f"--stack={8 << 20}", "--cpu=120"]


@dataclass(frozen=True)
class Growth:
    """Of time or memory, from the smaller input to the larger."""

    small: float
    large: float

    @property
    def ratio(self) -> float:
        return self.large / self.small

    def cells(self) -> list[str]:
        return [f"{self.small:.3g}", f"{self.large:.3g}", f"{self.ratio:.1f}"]


@dataclass(frozen=True)
class Scaled:
    passes: str
    time: Growth
    memory: Growth
    # llc's growth in time, for a pass that runs the back end too.
    back_end: float = FACTOR

    @property
    def is_met(self) -> bool:
        allowed = MAX_GROWTH * max(self.back_end / FACTOR, 1)
        return self.time.ratio <= allowed and self.memory.ratio <= MAX_GROWTH


def usage(command: Sequence[str | Path]) -> tuple[float, float]:
    """Return the processor seconds and peak MiB of a program, with its trials."""
    child = subprocess.Popen(
        [*LIMITED, *command, "-o", os.devnull], stderr=subprocess.DEVNULL
    )
    _, status, used = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        name = Path(command[0]).name
        raise ToolError(f"{name} failed with status {child.returncode}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def size_of(shape: str, passes: str) -> int:
    largest = LARGEST_WITH_TRIALS if passes == DEFAULT else LARGEST
    return largest.get(shape, PASSES[passes])


def measure(plugin: Path, shape: str, passes: str, folder: Path) -> Scaled:
    sizes = size_of(shape, passes) // FACTOR, size_of(shape, passes)
    files = [folder / f"{shape}.{size}.bc" for size in sizes]
    for size, file in zip(sizes, files, strict=True):
        if not file.exists():
            run([llvm_tool("opt"), "-o", file], stdin=module(shape, size))

    def least(*command: str | Path) -> list[tuple[float, float]]:
        return [min(usage([*command, it]) for _ in range(REPEATS)) for it in files]

    def beyond_idle(busy: list[tuple[float, float]]) -> Iterator[Growth]:
        for index, noise in enumerate((LEAST_SECONDS, LEAST_MEBIBYTES)):
            pairs = zip(busy, idle, strict=True)
            yield Growth(*(max(own[index] - base[index], noise) for own, base in pairs))

    opt = llvm_tool("opt"), f"-load-pass-plugin={plugin}"
    idle = least(*opt, "-passes=no-op-function")
    time, memory = beyond_idle(least(*opt, f"-passes={passes}"))
    if passes != DEFAULT:
        return Scaled(passes, time, memory)
    llc_time, _ = beyond_idle(least(llvm_tool("llc")))
    return Scaled(passes, time, memory, llc_time.ratio)


def measure_shape(plugin: Path, shape: str, folder: Path) -> list[Scaled]:
    """Print a row for each pass, and return those that did not fail."""
    found = []
    for passes in PASSES:
        labels = [shape, code(passes), f"{size_of(shape, passes):,}"]
        try:
            found.append(it := measure(plugin, shape, passes, folder))
        except ToolError as error:
            print(row([*labels, error]), flush=True)
        else:
            met = "yes" if it.is_met else "NO"
            print(row([*labels, *it.time.cells(), *it.memory.cells(), met]), flush=True)
    return found


def is_met(found: Sequence[Scaled]) -> bool:
    return len(found) == len(PASSES) and all(it.is_met for it in found)


def page_row(shape: str, found: Sequence[Scaled]) -> list[str]:
    if len(found) < len(PASSES):
        return [shape, "a pass failed"]
    *others, default = found
    return [
        shape,
        f"{max(it.time.ratio for it in others):.0f}×",
        f"{max(it.memory.ratio for it in others):.0f}×",
        f"{max(it.time.large for it in others):.1f}",
        f"{max(it.memory.large for it in others):.0f}",
        *[f"{default.time.ratio:.0f}×", f"{default.back_end:.0f}×"],
        "yes" if is_met(found) else "NO",
    ]


def page_section(shapes: dict[str, list[Scaled]]) -> str:
    columns = ["Time", "Memory", "Most seconds", "Most MiB"]
    columns += ["Time with trials", "Time of llc", "Met"]
    return (
        "Written by `bench/scale`: the growth for a tenfold input. The first four "
        "figures are the worst of the passes without trials,\n"
        f"up to size {LARGE:,}. `dominating-tests` goes up to {SMALL:,}. The default "
        "pass and llc do too, or less far where llc is slow.\n"
        f"The target is {MAX_GROWTH}×, or with trials {MAX_GROWTH / FACTOR:g} times "
        "llc's growth if that is more.\n\n"
        + sections.grid(["Shape"], columns, (page_row(*it) for it in shapes.items()))
    )


def scale(arguments: argparse.Namespace) -> int:
    columns = [
        it for unit in ("s", "MiB") for it in (f"{unit} at a tenth", unit, "Growth")
    ]
    print(heading(["Shape", "Pass"], ["Size", *columns, "Met"]))
    with tempfile.TemporaryDirectory() as folder:
        shapes = {
            shape: measure_shape(arguments.plugin, shape, Path(folder))
            for shape in arguments.shape or SHAPES
        }
    if arguments.page:
        sections.write(arguments.page, sections.Added.SCALE, page_section(shapes))
    return 0 if all(map(is_met, shapes.values())) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="default: all")
    add_plugin(parser)
    add_page(parser)
    return status_of(scale, parser.parse_args())
