"""Adds what the executor finds to a comparison. Its results are cached."""

import functools
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from execution import cache, kernels
from execution.kernels import Failure, NotRun, compare_file
from gepsink import _execute
from scoring.comparison import Comparison, Executed, Work
from tools.memo import recalled
from tools.toolchain import AMDGPU, ToolError


@functools.cache
def method_version() -> str:
    """Everything besides the modules that a result depends on."""
    files = sorted(Path(_execute.__file__).parent.glob("*.py"))
    files += [Path(kernels.__file__), Path(__file__)]
    return cache.method_version() + "".join(file.read_text() for file in files)


class StockDoesNotRun(Exception):
    """Raised past the cache, since the cause may be a passing one."""


def execute(file: Path, candidate: str) -> dict[str, Any]:
    result = compare_file(file, lambda _ir, _target: candidate)
    if isinstance(result, Failure):
        raise ToolError(f"in the executor: {result.reason}")
    if result is None:
        raise StockDoesNotRun(f"it is not for {AMDGPU}")
    if isinstance(result, NotRun):
        raise StockDoesNotRun(result.reason)
    before, after = (
        Work(
            modelled_time=it.warm_time,
            instructions=it.instructions,
            vector_alu=it.vector_alu,
            scratch_accesses=it.scratch_accesses,
        )
        for it in (result.stock, result.candidate)
    )
    return asdict(Executed(before, after, result.same_code, result.differences))


def with_execution(comparison: Comparison, ir: str, candidate: str) -> Comparison:
    """A candidate that faults where stock does not is a ToolError."""
    if comparison.target != AMDGPU:
        return comparison
    file = Path(comparison.file)
    inputs = [method_version(), file.stem, ir, candidate]
    try:
        found = recalled("executed", inputs, lambda: execute(file, candidate))
    except StockDoesNotRun as error:
        return replace(comparison, obstacle=str(error))
    return replace(comparison, executed=Executed.from_json(found))
