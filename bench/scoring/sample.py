"""Plan a small sample of real kernels, and compare llc's static counts with stock's.

It holds some of the corpus's Triton kernels, which need only two small downloads, and
the sources in examples/. They go to DIR/TARGET/, one .ll file a kernel. The exit status
is 1 if a kernel spills more or holds fewer waves, or a target's gain is past its floor;
2 if the run could not start; and otherwise 0.
"""

import argparse
import os
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from corpus import triton_sources
from corpus.builder import Unit, build_unit
from corpus.clang_frontend import Cuda, OpenCl
from corpus.program import Planned
from gepsink._kernels.clang import PORTABLE
from gepsink._kernels.figures import FIGURES, is_worse
from gepsink._kernels.ir import llc_options_comment
from gepsink._kernels.user_file import SOURCE_SUFFIXES
from scoring.ir_program import planned_ir
from tools import command
from tools.measure import Measured, measure_stock
from tools.sections import grid, percent
from tools.toolchain import AMDGPU, NVPTX, ROOT, ToolError

# For the mean change in registers: about half of what was last measured.
FLOORS = {AMDGPU: -0.02, NVPTX: -0.015}
TRITON_KERNELS = (
    "liger_rms_bwd",
    "liger_rope",
    "fla_h_fwd",
    "fla_gla_o",
    "fla_recurrent",
)


def units() -> Iterator[tuple[str, Unit]]:
    triton = {unit.name: unit for unit in triton_sources.triton()}
    for name in TRITON_KERNELS:
        yield f"triton.{name}", triton[name]
    for file in sorted((ROOT / "examples").iterdir()):
        if file.suffix in SOURCE_SUFFIXES:
            source, options = file.read_text(), [f"-I{file.parent}"]
            is_opencl = file.suffix == ".cl"
            program = (
                OpenCl(source, options)
                if is_opencl
                else Cuda(source, [*PORTABLE, *options])
            )
            yield f"examples.{file.stem}", Unit(file.stem, program)


def write_files(folder: Path) -> Iterator[Path]:
    for prefix, unit in units():
        for target in unit.targets:
            outcome = build_unit(unit, prefix, folder / target, known={})
            if not outcome.kept:
                raise ToolError(f"{target}/{prefix} gave no kernel: {outcome.dropped}")
            yield from (folder / target / name for name in outcome.kept)


@dataclass(frozen=True)
class Sampled:
    target: str
    name: str
    stock: Measured
    planned: Measured
    opt_seconds: float

    def cells(self) -> list[str]:
        pairs = ((getattr(self.stock, it), getattr(self.planned, it)) for it in FIGURES)
        counts = (f"{old:g}" + f" → {new:g}" * (new != old) for old, new in pairs)
        cost = self.opt_seconds / self.stock.llc_seconds
        return [self.target, self.name, *counts, f"{cost:.1f}"]


def sample(plugin: Path, file: Path) -> Sampled:
    """The counts are not the plugin's own, so they check its trials too."""
    ir, start = file.read_text(), time.perf_counter()
    planned = llc_options_comment(ir) + planned_ir(ir, Planned(plugin=plugin))
    seconds = time.perf_counter() - start
    counts = measure_stock(ir), measure_stock(planned)
    return Sampled(file.parent.name, file.stem, *counts, seconds)


def errors(kernels: Sequence[Sampled]) -> Iterator[str]:
    for it in kernels:
        if is_worse(it.stock, it.planned):
            yield f"{it.name} is WORSE on {it.target}"
    for target, floor in FLOORS.items():
        own = (it for it in kernels if it.target == target)
        change = (
            geometric_mean(it.planned.registers / it.stock.registers for it in own) - 1
        )
        if change > floor:
            shown = f"{percent(change)}, not at most {percent(floor)}"
            yield f"past its floor: registers on {target} change by {shown}"


def check(arguments: argparse.Namespace) -> int:
    files = list(write_files(arguments.folder))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        kernels = list(pool.map(partial(sample, arguments.plugin), files))
    columns = [*(it.replace("_", " ").capitalize() for it in FIGURES), "opt / llc time"]
    print(grid(["Target", "Kernel"], columns, sorted(it.cells() for it in kernels)))
    return command.fail_on(errors(kernels))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("ci/sample", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    command.add_plugin(parser)
    sys.exit(command.status_of(check, parser.parse_args()))
