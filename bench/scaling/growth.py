"""Measure how each pass's time and memory grow when its input grows tenfold.

opt runs with 2 GiB of address space and an 8 MiB stack. What opt takes to read,
verify and write the module is taken off. The exit status is 1 if a pass fails or
grows faster than the target allows.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gepsink._markdown import code, heading, row
from scaling.shapes import SHAPES, module
from tools.toolchain import PLUGIN, SetupError, ToolError, llvm_tool, run

SIZES = (5_000, 50_000)
# print<gepsink> builds every plan, as gepsink does before its trials.
PASSES = (
    "sink-gep-const-offset",
    "merge-gep-const-offset",
    "split-gep-const-offset",
    "gepsink<trials=0>",
    "print<gepsink>",
    "print<gep-subscripts>",
)
# Ten times the data no longer fits the processor's caches, and is sorted.
MAX_GROWTH = 20
# A smaller difference between two runs is noise, and counts as this much.
LEAST_SECONDS = 0.02
LEAST_MEBIBYTES = 4.0
REPEATS = 3
LIMITED = ["prlimit", f"--as={2 << 30}", f"--stack={8 << 20}", "--cpu=120"]


def usage(plugin: Path, passes: str, file: Path) -> tuple[float, float]:
    """Return opt's processor seconds and peak MiB."""
    options = [f"-load-pass-plugin={plugin}", f"-passes={passes}", "-o", os.devnull]
    child = subprocess.Popen(
        [*LIMITED, llvm_tool("opt"), *options, file], stderr=subprocess.DEVNULL
    )
    _, status, used = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise ToolError(f"opt failed with status {child.returncode}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def least_usage(plugin: Path, passes: str, file: Path) -> tuple[float, float]:
    return min(usage(plugin, passes, file) for _ in range(REPEATS))


def measure(plugin: Path, shape: str, folder: Path) -> bool:
    """Print a row for each pass; return whether all are within the target."""
    files = [folder / f"{size}.bc" for size in SIZES]
    for size, file in zip(SIZES, files, strict=True):
        run([llvm_tool("opt"), "-o", file], stdin=module(shape, size))
    idle = [least_usage(plugin, "no-op-function", file) for file in files]
    succeeded = True
    for passes in PASSES:
        try:
            busy = [least_usage(plugin, passes, file) for file in files]
        except ToolError as error:
            print(row([shape, code(passes), error]), flush=True)
            succeeded = False
            continue
        cells = []
        for index, least in enumerate((LEAST_SECONDS, LEAST_MEBIBYTES)):
            small, large = (
                max(own[index] - base[index], least)
                for own, base in zip(busy, idle, strict=True)
            )
            cells += [f"{small:.3g}", f"{large:.3g}", f"{large / small:.1f}"]
            succeeded &= large / small <= MAX_GROWTH
        print(row([shape, code(passes), *cells]), flush=True)
    return succeeded


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin", type=Path, default=PLUGIN, metavar="LIB.so")
    parser.add_argument("--shape", action="append", choices=SHAPES, help="default: all")
    arguments = parser.parse_args()
    columns = [
        title
        for unit in ("s", "MiB")
        for title in (*(f"{unit} at {size:,}" for size in SIZES), "Growth")
    ]
    print(heading(["Shape", "Pass"], columns))
    try:
        with tempfile.TemporaryDirectory() as folder:
            plugin, shapes = arguments.plugin.resolve(), arguments.shape or SHAPES
            results = [measure(plugin, shape, Path(folder)) for shape in shapes]
    except (SetupError, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0 if all(results) else 1
