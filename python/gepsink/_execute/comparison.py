"""Run a candidate on stock's launch, and compare the two."""

from dataclasses import dataclass, replace

from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.launch import FIRST_BUFFER_REGION, Launch
from gepsink._execute.machine import Outcome
from gepsink._execute.model import Figures, figures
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
    """The figures are those of `launch`."""

    launch: Launch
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
    def time_ratio(self) -> float:
        return self.candidate.modelled_time / self.stock.modelled_time


def differences(stock: Outcome, candidate: Outcome, signature: Signature) -> list[str]:
    unmatched = set(map(tuple, stock.changes)) ^ set(map(tuple, candidate.changes))
    names = (
        f"argument {signature.slots[region - FIRST_BUFFER_REGION].argument}"
        if region >= FIRST_BUFFER_REGION
        else "global variables"
        for region in sorted({region for region, _, _ in unmatched})
    )
    return list(dict.fromkeys(names))


def check_same_arguments(stock: Signature, candidate: Signature) -> None:
    first, second = (
        [(slot.kind, slot.size, slot.offset, slot.argument) for slot in signature.slots]
        for signature in (stock, candidate)
    )
    if first != second:
        raise ToolError("the candidate's arguments are not stock's")


def with_allowance(launch: Launch) -> Launch:
    return replace(launch, step_limit=STEP_ALLOWANCE * launch.step_limit)


def compare(
    tools: Tools, stock_ir: str, candidate_ir: str, stock: Stock | None = None
) -> Comparison:
    """Each text is a module with one kernel. `stock` spares the search for a launch."""
    try:
        stock = stock or run_stock(tools, stock_ir)
    except ToolError as error:
        raise StockError(str(error)) from None
    if stock.obstacle:
        raise StockError(stock.obstacle)

    unchanged = Comparison(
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
    if digest(candidate_ir) == stock.printed_digest:
        return unchanged
    signature = read_signature(stock_ir)
    try:
        check_same_arguments(signature, read_signature(candidate_ir))
        code = compile_kernel(tools, candidate_ir, read_target(stock_ir).options)
        if code.digest == stock.code_digest:
            return unchanged
        with machine.start(code, signature) as loaded:
            outcome = loaded.run(with_allowance(stock.launch))
    except ToolError as error:
        raise CandidateError(str(error)) from None
    if outcome.fault:
        raise CandidateError(outcome.fault)
    return replace(
        unchanged,
        candidate=figures(code, signature, stock.launch, outcome),
        same_code=False,
        differences=differences(stock.outcome, outcome, signature),
    )
