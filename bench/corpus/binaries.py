"""Build the sets' kernels as their users do: source by clang, and Triton's by Triton.

A kernel is named by its file of IR, SET/TARGET/SOURCE.UNIT[.KERNEL].ll.
"""

import base64
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path

from corpus import catalog
from corpus.program import Planned, Program, Stock, Variant
from gepsink._kernels.ir import kernel_symbols
from gepsink._project import records
from gepsink._project.records import Record
from tools.memo import recalled
from tools.toolchain import AMDGPU, ToolError


@dataclass(frozen=True)
class Built:
    binary: bytes  # a code object or a cubin, with all the kernels of the source file
    symbol: str
    stock_ir: str  # of this kernel alone
    record: Record | None  # what gepsink chose; None for stock


def stock_binary(program: Program, target: str, stock: Stock) -> bytes:
    if stock != Stock() and target != AMDGPU:
        raise ValueError(f"{stock} has attributes of AMDGPU's, which {target} lacks")
    text = recalled(
        "binaries",
        [*program.inputs(target), target, repr(stock)],
        lambda: base64.b64encode(program.binary(target, stock)).decode(),
    )
    return base64.b64decode(text)


def planned_binary(
    program: Program, target: str, planned: Planned, symbols: Sequence[str]
) -> tuple[bytes, dict[str, Record]]:
    """The file's other kernels get no trials."""
    with tempfile.TemporaryDirectory(prefix="gepsink-") as report:
        ours = [f"report={report}", *(f"only={symbol}" for symbol in symbols)]
        variant = replace(planned, parameters=(*planned.parameters, *ours))
        binary = program.binary(target, variant)
        found = {each["kernel"]: each for each in records.read_folder(Path(report))}
    if missing := [symbol for symbol in symbols if symbol not in found]:
        raise ToolError(f"gepsink did not see {missing[0]}")
    return binary, found


def build_together(
    program: Program, target: str, variant: Variant, modules: Sequence[str]
) -> list[Built]:
    """Compile a program once for some of its kernels, each given by stock's IR."""
    symbols = [kernel_symbols(module)[0] for module in modules]
    if isinstance(variant, Planned):
        binary, found = planned_binary(program, target, variant, symbols)
    else:
        binary, found = stock_binary(program, target, variant), {}
    return [
        Built(binary, symbol, module, found.get(symbol))
        for symbol, module in zip(symbols, modules, strict=True)
    ]


def build_files(files: Sequence[Path], variant: Variant) -> list[Built]:
    """They are all of one unit and target."""
    program, target = catalog.unit_of(files[0]).program, files[0].parent.name
    return build_together(program, target, variant, [it.read_text() for it in files])


def build_many(
    files: Iterable[Path], variant: Variant, jobs: int = 1
) -> dict[Path, Built | ToolError]:
    """Each source file is compiled once, for all of its kernels that are asked for."""
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for file in files:
        unit = (file.parent.name, *file.name.split(".")[:2])
        groups[unit].append(file)
    results: dict[Path, Built | ToolError] = {}
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        started = [
            (it, pool.submit(build_files, it, variant)) for it in groups.values()
        ]
        for group, future in started:
            try:
                results |= zip(group, future.result(), strict=True)
            except ToolError as error:
                results |= dict.fromkeys(group, error)
    return results
