"""Find a launch for an unchanged kernel, and run it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.launch import Launch
from gepsink._execute.machine import Machine, Outcome
from gepsink._execute.model import Figures, figures
from gepsink._execute.search import search
from gepsink._execute.signature import read_signature
from gepsink._kernels.ir import AMDGPU, read_target
from gepsink._toolchain.process import ToolError, run
from gepsink._toolchain.tools import Tools

ChooseLaunch = Callable[[Machine], tuple[Launch, Outcome]]


@dataclass(frozen=True)
class Stock:
    code_digest: str
    printed_digest: str  # of the IR as opt prints it when no pass changes it
    launch: Launch
    outcome: Outcome
    figures: Figures

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Stock":
        return Stock(
            fields["code_digest"],
            fields["printed_digest"],
            Launch.from_json(fields["launch"]),
            Outcome(**fields["outcome"]),
            Figures(**fields["figures"]),
        )

    @property
    def obstacle(self) -> str:
        """Why the kernel cannot be compared, if it cannot."""
        if self.outcome.fault:
            return f"no launch found: {self.outcome.fault}"
        if not self.outcome.words_written:
            return "no launch found: nothing is written"
        return ""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def run_stock(tools: Tools, ir: str, choose: ChooseLaunch = search) -> Stock:
    """`ir` is a module with one kernel."""
    target = read_target(ir)
    if target.cpu != AMDGPU:
        raise ToolError(f"only {AMDGPU} can be executed, not {target.cpu}")
    signature = read_signature(ir)
    code = compile_kernel(tools, ir, target.options)
    opt = [str(tools.llvm_tool("opt")), "-S", "-passes=verify", *target.options]
    printed = run(opt, stdin=ir).stdout
    with machine.start(code, signature) as loaded:
        launch, outcome = choose(loaded)
    costs = figures(code, signature, launch, outcome)
    return Stock(code.digest, digest(printed), launch, outcome, costs)
