"""Execute builds of a kernel beside stock's. The results are cached.

Code that is stock's is not run: it takes stock's time, on any launch. So only a kernel
that changes pays for the search for a launch.
"""

import hashlib
import json
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import launches
from corpus.binaries import Built
from execution import known_launches, real
from execution.cache import recall_stock
from gepsink import _execute, _program
from gepsink._execute import launch, search, signature
from gepsink._execute.code_object import PROGRAM, CodeObject, load
from gepsink._execute.comparison import StockError, compare_code
from gepsink._execute.launch import Request
from gepsink._execute.stock import Stock, run_stock_code
from launches import json_form
from launches.catalog import real_launch
from scoring.results import INVENTED, REAL, Executed
from tools.memo import recalled
from tools.pinned import TOOLS
from tools.toolchain import ToolError


def version(modules: Iterable[ModuleType], *more: Path) -> str:
    """A digest of some modules and files. A package counts with all of its own."""
    files = list(more)
    for path in (Path(str(module.__file__)) for module in modules):
        files += (
            sorted(path.parent.rglob("*.py")) if "__init__" in path.name else [path]
        )
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def method_version(kind: str) -> str:
    """Everything besides the code and the launch that a result depends on."""
    modules = [_execute, *[launches, real] * (kind == REAL)]
    return version(modules, Path(_program.path(PROGRAM)))


def invented_request(name: str, ir: str) -> Request:
    """A launch that works is kept when the executor changes, unlike its figures."""

    def find() -> Request:
        if (stock := recall_stock(name, ir)).obstacle:
            raise StockError(stock.obstacle)
        return stock.request

    inputs = [version([known_launches, launch, search, signature]), name, ir]
    request: Request = recalled("invented", inputs, find)
    return request


def load_binary(binary: bytes, symbol: str) -> CodeObject:
    with tempfile.NamedTemporaryFile(prefix="gepsink-") as file:
        Path(file.name).write_bytes(binary)
        return load(TOOLS, Path(file.name), symbol)


def load_built(built: Built) -> CodeObject:
    return load_binary(built.binary, built.symbol)


class Executor(ExitStack):
    """For one kernel, and its invented or its real launch."""

    def __init__(self, file: Path, stock: Built, kind: str) -> None:
        super().__init__()
        self.file, self.ir, self.kind = file, stock.stock_ir, kind
        self.code = load_built(stock)
        self.real = real_launch(file) if kind == REAL else None

    @cached_property
    def stock(self) -> Stock:
        try:
            if self.real:
                request = self.enter_context(real.request_for(self.real))
            else:
                request = invented_request(self.file.stem, self.ir)
            return run_stock_code(self.code, request)
        except ToolError as error:
            raise StockError(str(error)) from None

    def launch_text(self) -> str:
        if self.real:
            return json.dumps(json_form.to_json(self.real))
        return json.dumps(invented_request(self.file.stem, self.ir))

    def execute(self, candidate: CodeObject) -> dict[str, Any]:
        found = compare_code(self.stock, candidate)
        counts = (found.pair(figure) for figure in ("instructions", "vector_alu"))
        instructions, vector_alu = (new / old if old else 1 for old, new in counts)
        return asdict(
            Executed(
                found.warm_ratio,
                found.streamed_ratio,
                instructions,
                vector_alu,
                found.differences,
                found.hazards,
            )
        )

    def compare(self, candidate: CodeObject) -> Executed:
        """It raises StockError, or CandidateError. Neither is cached."""
        if candidate.digest == self.code.digest:
            return Executed()
        inputs = [method_version(self.kind), self.launch_text()]
        inputs += [self.code.digest, candidate.digest]
        return Executed(**recalled("executed", inputs, lambda: self.execute(candidate)))


def launch_kinds(file: Path) -> list[str]:
    return [INVENTED, *[REAL] * bool(real_launch(file))]
