"""Run a candidate on stock's launch, and compare the two."""

from dataclasses import dataclass, replace

from gepsink._execute import machine
from gepsink._execute.code_object import CodeObject, compile_kernel
from gepsink._execute.launch import Launch
from gepsink._execute.machine import Figures, Outcome
from gepsink._execute.signature import Signature, read_signature
from gepsink._execute.stock import Stock, digest, run_stock
from gepsink._kernels.ir import read_target
from gepsink._toolchain.process import ToolError
from gepsink._toolchain.tools import Tools

# A candidate may take this many times stock's step limit before it counts as hung.
STEP_ALLOWANCE = 4


class StockError(ToolError):
    """Stock cannot be run, so nothing is known."""


class CandidateError(ToolError):
    """The candidate does not compile, or faults where stock does not."""


@dataclass(frozen=True)
class Comparison:
    launch: Launch | None  # None if it was given
    waves: int
    coverage: float
    words_written: int
    hazards: list[str]
    stock: Figures
    candidate: Figures
    same_code: bool
    differences: list[str]  # the buffers whose contents differ

    def pair(self, figure: str) -> tuple[float, float]:
        return getattr(self.stock, figure), getattr(self.candidate, figure)

    @property
    def warm_ratio(self) -> float:
        return self.candidate.warm_time / self.stock.warm_time

    @property
    def streamed_ratio(self) -> float:
        return self.candidate.streamed_time / self.stock.streamed_time


def differences(stock: Outcome, candidate: Outcome) -> list[str]:
    names = sorted({*stock.outputs, *candidate.outputs})
    return [it for it in names if stock.outputs.get(it) != candidate.outputs.get(it)]


def check_same_arguments(stock: Signature, candidate: Signature) -> None:
    first, second = (
        [(slot.kind, slot.size, slot.offset, slot.argument) for slot in signature.slots]
        for signature in (stock, candidate)
    )
    if first != second:
        raise ToolError("the candidate's arguments are not stock's")


def unchanged(stock: Stock) -> Comparison:
    if stock.obstacle or not stock.figures:
        raise StockError(stock.obstacle)
    return Comparison(
        launch=stock.launch,
        waves=stock.outcome.waves,
        coverage=stock.outcome.coverage,
        words_written=stock.outcome.words_written,
        hazards=stock.outcome.hazards,
        stock=stock.figures,
        candidate=stock.figures,
        same_code=True,
        differences=[],
    )


def compare_code(stock: Stock, candidate: CodeObject) -> Comparison:
    same = unchanged(stock)
    if candidate.digest == stock.code_digest:
        return same
    # The candidate may have dropped a variable that it does not read.
    variables = stock.request.get("variables", {}).items()
    request = {
        **stock.request,
        "variables": {
            name: it for name, it in variables if name in candidate.variables
        },
    }
    if "step_limit" in request:
        request["step_limit"] *= STEP_ALLOWANCE
    try:
        with machine.start(candidate) as loaded:
            outcome, figures = loaded.measure(request, same.stock.own_share)
    except ToolError as error:
        raise CandidateError(str(error)) from None
    if not figures:
        raise CandidateError(outcome.fault)
    changed = differences(stock.outcome, outcome)
    return replace(same, candidate=figures, same_code=False, differences=changed)


def compare(
    tools: Tools, stock_ir: str, candidate_ir: str, stock: Stock | None = None
) -> Comparison:
    """Each text is a module with one kernel. Without `stock`, a launch is invented."""
    try:
        stock = stock or run_stock(tools, stock_ir)
    except ToolError as error:
        raise StockError(str(error)) from None
    if stock.obstacle or digest(candidate_ir) == stock.printed_digest:
        return unchanged(stock)
    try:
        check_same_arguments(read_signature(stock_ir), read_signature(candidate_ir))
        code = compile_kernel(tools, candidate_ir, read_target(stock_ir))
    except ToolError as error:
        raise CandidateError(str(error)) from None
    return compare_code(stock, code)
