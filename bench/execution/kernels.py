"""Compare one file of the benchmark with its candidate."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from execution.cache import recall_stock
from execution.real import request_for
from gepsink._execute import comparison
from gepsink._execute.code_object import PROCESSORS
from gepsink._execute.stock import Stock, run_stock
from gepsink._kernels.ir import Target, read_target
from launches.catalog import real_launch
from tools.kernel_files import make_opt_command
from tools.pinned import TOOLS
from tools.toolchain import ToolError, run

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


def run_passes(plugin: Path | None, passes: str) -> Transform:
    command = make_opt_command(plugin, passes)

    def transform(ir: str, target: Target) -> str:
        variables = TOOLS.environment() if target.is_nvptx else {}
        return run([*command, *target.options], stdin=ir, env=variables).stdout

    return transform


def is_executable(ir: str) -> bool:
    return any(f'"target-cpu"="{processor}' in ir for processor in PROCESSORS)


def compare_with(
    file: Path, ir: str, stock: Stock, transform: Transform
) -> Comparison | Failure | NotRun:
    if stock.obstacle:
        return NotRun(str(file), stock.obstacle)
    try:
        result = comparison.compare(TOOLS, ir, transform(ir, read_target(ir)), stock)
    except ToolError as error:
        return Failure(str(file), str(error))
    return Comparison(**vars(result), file=str(file))


def compare_file(
    file: Path, transform: Transform, real: bool = False
) -> Comparison | Failure | NotRun | None:
    """On its real launch, or an invented one. None means a file for another target."""
    try:
        ir = file.read_text()
        if not is_executable(ir):
            return None
        if not real:
            return compare_with(file, ir, recall_stock(file.stem, ir), transform)
        if not (launch := real_launch(file)):
            return NotRun(str(file), "it has no real launch")
        with request_for(launch) as request:
            return compare_with(file, ir, run_stock(TOOLS, ir, request), transform)
    except (ToolError, OSError, UnicodeDecodeError) as error:
        return NotRun(str(file), str(error))
