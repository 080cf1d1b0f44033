"""Compile the corpus's Triton kernels in Triton, with and without the wheel.

Run it with a Python that has the gepsink wheel. It prints Markdown. The exit status is
1 if a kernel is WORSE, fell back to stock on an error, or did not survive the round
trip through the wheel's LLVM.
"""

import argparse
import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from statistics import geometric_mean
from typing import Any

from corpus import triton_frontend, triton_sources
from gepsink._elf import machine_code
from gepsink._kernels.figures import Figures, is_worse
from gepsink._markdown import heading, row
from surveys.triton_measure import measure_kernel
from tools.command import add_match
from tools.toolchain import AMDGPU, NVPTX

MODES: dict[str, dict[str, Any]] = {
    "default": {},
    "assume_no_wrap": {"assume_no_wrap": True},
}


@dataclass
class Results:
    """For one target and mode."""

    pairs: list[tuple[Figures, Figures]] = field(default_factory=list)
    # Seconds without and with gepsink.
    cold: list[tuple[float, float]] = field(default_factory=list)
    warm: list[tuple[float, float]] = field(default_factory=list)
    errors: int = 0

    @property
    def worse(self) -> int:
        # The launch's shared memory is in the figures already.
        return sum(is_worse(*pair) for pair in self.pairs)


def timed(compile: Callable[[], Any]) -> tuple[Any, float, float]:
    """Return the kernel, and the seconds with an empty cache and with a warm one."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        for _ in range(6):
            start = time.perf_counter()
            kernel = compile()
            seconds.append(time.perf_counter() - start)
    return kernel, seconds[0], min(seconds[1:])


def survives_round_trip(stock: Any, compile: Callable[[], Any]) -> bool:
    """Send the IR through the wheel's LLVM unchanged, and compare the binaries."""
    from triton import knobs

    from gepsink._program import ask
    from gepsink.triton._text import Translation

    arch = stock.metadata.target.arch
    processor = arch if isinstance(arch, str) else f"sm_{arch}"
    request = partial(ask, timeout=60, processor=processor)
    translation = Translation(
        stock.asm["llir"],
        processor,
        lambda texts: request("intrinsics", declarations=texts),
    )
    caller = {
        "hidden": "",
        "compiler": "",
        "launch": {"threads": 1, "shared_bytes": 0},
        "small_arguments": [],
    }
    offer = request(
        "choose",
        module=translation.copy,
        kernel=translation.name,
        parameters=["plan=0"],
        caller=caller,
    )

    def replace_ir(*arguments: Any) -> tuple[str, str]:
        if arguments:
            stages, make = arguments[1], arguments[1]["llir"]
            stages["llir"] = lambda *given: (
                make(*given) and translation.restore(offer["compile"][0][1])
            )
        return "", ""

    with knobs.runtime.scope():
        knobs.runtime.add_stages_inspection_hook = replace_ir
        kernel = timed(compile)[0]
    if not isinstance(arch, str):
        # A cubin holds its PTX as debug data, with the blocks' names in comments.
        return machine_code(kernel.kernel) == machine_code(stock.kernel)
    return bool(kernel.kernel == stock.kernel)


def change(results: Results, figure: str) -> str:
    ratios = [getattr(b, figure) / getattr(a, figure) for a, b in results.pairs]
    return f"{geometric_mean(ratios) - 1:+.1%}"


def print_results(version: str, table: dict[tuple[str, str], Results]) -> None:
    numbers = ["Kernels", "Registers", "Instructions"]
    numbers += ["Spill bytes", "Occupancy rises", "WORSE", "Errors"]
    numbers += ["Cold time, geomean", "Cold time, max", "Warm time (ms)"]
    print(heading(["Triton", "Target", "Options"], numbers))
    for (target, mode), results in table.items():
        pairs = results.pairs
        spills = (sum(pair[side].spill_bytes for pair in pairs) for side in (0, 1))
        cold = [after / before for before, after in results.cold]
        warm = (1000 * geometric_mean(side) for side in zip(*results.warm, strict=True))
        cells = [
            *[version, target, mode, len(pairs)],
            *[change(results, "registers"), change(results, "instructions")],
            " → ".join(map(str, spills)),
            sum(after.occupancy > before.occupancy for before, after in pairs),
            *[results.worse, results.errors],
            *[f"{geometric_mean(cold):.1f}×", f"{max(cold):.1f}×"],
            " → ".join(f"{each:.2f}" for each in warm),
        ]
        print(row(cells))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("version", help="of Triton, such as 3.9.0")
    add_match(parser, "kernels whose name")
    parser.add_argument("--round-trip-only", action="store_true")
    arguments = parser.parse_args()
    triton = triton_frontend.import_triton(arguments.version)
    # Users have line information, and it must survive too.
    del os.environ["TRITON_DISABLE_LINE_INFO"]
    gepsink = importlib.import_module("gepsink.triton")

    table: dict[tuple[str, str], Results] = {}
    trips = []
    for target in (AMDGPU, NVPTX):
        is_first = True
        for library, kernel in triton_sources.kernels():
            if not arguments.match.search(kernel.name):
                continue
            print(kernel.name, target, file=sys.stderr, flush=True)
            compile = triton_frontend.compiler(triton, library, kernel, target)
            if is_first:  # This loads the back end.
                is_first = not timed(compile)
            stock, stock_cold, stock_warm = timed(compile)
            trips.append(survives_round_trip(stock, compile))
            if not trips[-1]:
                print(f"The round trip changed {kernel.name} on {target}.")
            if arguments.round_trip_only:
                continue
            before = measure_kernel(stock)
            for mode, options in MODES.items():
                with gepsink.enable(**options):
                    planned, cold, warm = timed(compile)
                results = table.setdefault((target, mode), Results())
                results.pairs.append((before, measure_kernel(planned)))
                results.cold.append((stock_cold, cold))
                results.warm.append((stock_warm, warm))
                results.errors += planned.metadata.gepsink_report["reason"].startswith(
                    "error"
                )
    if table:
        print_results(arguments.version, table)
    print(f"\nRound trip: {sum(trips)} of {len(trips)} binaries are identical.")
    failures = [results.errors or results.worse for results in table.values()]
    return 0 if trips and all(trips) and not any(failures) else 1
