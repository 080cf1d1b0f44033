"""Compare one file of the benchmark with its candidate."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from execution.cache import recall_stock
from gepsink._execute import comparison
from gepsink._kernels.ir import Target, read_target
from scoring.measure import HEAVY_REGISTERS
from scoring.scorer import make_opt_command
from tools.pinned import TOOLS
from tools.toolchain import AMDGPU, ToolError, run

# Makes the candidate's IR from stock's.
Transform = Callable[[str, Target], str]


@dataclass(frozen=True)
class NotRun:
    """Stock cannot be run, so the kernel is left out."""

    file: str
    reason: str


@dataclass(frozen=True)
class Failure:
    """The candidate does not compile, or faults where stock does not."""

    file: str
    reason: str


@dataclass(frozen=True)
class Comparison(comparison.Comparison):
    file: str
    source: str
    heavy: bool


def run_passes(plugin: Path | None, passes: str) -> Transform:
    command = make_opt_command(plugin, passes)
    return lambda ir, target: run([*command, *target.options], stdin=ir).stdout


def is_executable(ir: str) -> bool:
    return f'"target-cpu"="{AMDGPU}"' in ir


def compare_file(
    file: Path, transform: Transform
) -> Comparison | Failure | NotRun | None:
    """None means that the file is for another target."""
    try:
        ir = file.read_text()
        if not is_executable(ir):
            return None
        stock = recall_stock(file.stem, ir)
    except (ToolError, OSError, UnicodeDecodeError) as error:
        return NotRun(str(file), str(error))
    if stock.obstacle:
        return NotRun(str(file), stock.obstacle)
    try:
        result = comparison.compare(TOOLS, ir, transform(ir, read_target(ir)), stock)
    except ToolError as error:
        return Failure(str(file), str(error))
    return Comparison(
        **vars(result),
        file=str(file),
        source=file.name.partition(".")[0],
        heavy=stock.figures.registers >= HEAVY_REGISTERS,
    )
