"""Find a launch for an unchanged kernel, and run it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gepsink._execute import machine
from gepsink._execute.code_object import CodeObject, compile_kernel
from gepsink._execute.launch import Launch, Request
from gepsink._execute.machine import Figures, Machine, Outcome
from gepsink._execute.search import search
from gepsink._execute.signature import NO_SLOTS, Signature, read_signature
from gepsink._kernels.ir import read_target
from gepsink._toolchain.process import run
from gepsink._toolchain.tools import Tools

ChooseLaunch = Callable[[Machine], tuple[Launch, Outcome]]


@dataclass(frozen=True)
class Stock:
    code_digest: str
    printed_digest: str  # of the IR as opt prints it when no pass changes it, if known
    request: Request  # the launch, in the executor's form
    launch: Launch | None  # the same, if it was searched for
    outcome: Outcome
    figures: Figures | None  # None if it faults

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Stock":
        return Stock(
            fields["code_digest"],
            fields["printed_digest"],
            fields["request"],
            fields["launch"] and Launch.from_json(fields["launch"]),
            Outcome(**fields["outcome"]),
            fields["figures"] and Figures(**fields["figures"]),
        )

    @property
    def obstacle(self) -> str:
        """Why the kernel cannot be compared, if it cannot."""
        cause = self.outcome.fault or "nothing is written" * (not self.outcome.outputs)
        return cause and f"no launch found: {cause}" if self.launch else cause


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def run_stock_code(
    code: CodeObject,
    choice: ChooseLaunch | Request = search,
    signature: Signature = NO_SLOTS,
    printed_digest: str = "",
) -> Stock:
    """`choice` is a launch, or finds one; only then is the signature needed."""
    with machine.start(code, signature) as loaded:
        launch = None
        if callable(choice):
            launch, _ = choice(loaded)
            choice = launch.request(code, signature)
        outcome, figures = loaded.measure(choice)
    return Stock(code.digest, printed_digest, choice, launch, outcome, figures)


def run_stock(tools: Tools, ir: str, choice: ChooseLaunch | Request = search) -> Stock:
    """`ir` is a module with one kernel."""
    code, options = compile_kernel(tools, ir), read_target(ir).options
    opt = [str(tools.llvm_tool("opt")), "-S", "-passes=verify", *options]
    printed = run(opt, stdin=ir).stdout
    return run_stock_code(code, choice, read_signature(ir), digest(printed))
