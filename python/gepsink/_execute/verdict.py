"""Say whether some rewrites of a kernel write what stock writes."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from gepsink._execute import machine
from gepsink._execute.code_object import CodeObject, compile_kernel
from gepsink._execute.comparison import (
    STEP_ALLOWANCE,
    check_same_arguments,
    differences,
)
from gepsink._execute.evidence import Case, Evidence
from gepsink._execute.signature import read_signature
from gepsink._kernels.ir import read_target
from gepsink._toolchain.process import ToolError
from gepsink._toolchain.tools import Tools

# These faults are the interpreter's limits, and say nothing of the code.
LIMITS = ("unsupported", "too much memory")


@dataclass
class Tally:
    rewrites: int = 0  # those that ran, with machine code of their own
    launches: int = 0
    faults: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)

    def add(self, other: "Tally", subject: str = "") -> None:
        prefix = subject and f"{subject}: "
        self.rewrites += other.rewrites
        self.launches += other.launches
        self.faults += [prefix + line for line in other.faults]
        self.unjudged += [prefix + line for line in other.unjudged]

    def lines(self) -> list[str]:
        total = (
            f"executor: {len(self.faults)} differences in {self.launches} launches of "
            f"{self.rewrites} rewrites; {len(self.unjudged)} not judged"
        )
        return [*self.unjudged, *self.faults, total]


class Judge:
    """Holds one kernel. It gathers evidence only once some machine code differs."""

    def __init__(self, tools: Tools, ir: str, gather: Callable[[], Evidence]) -> None:
        self.tools, self.ir, self.gather = tools, ir, gather
        self.target, self.signature = read_target(ir), read_signature(ir)
        self.seen = {compile_kernel(tools, ir, self.target).digest}

    @functools.cached_property
    def evidence(self) -> Evidence:
        return self.gather()

    def run(self, code: CodeObject) -> Iterator[tuple[Case, str]]:
        """Yield each case with what is wrong there, if anything is."""
        with machine.start(code, self.signature) as loaded:
            for case in self.evidence.cases:
                limit = STEP_ALLOWANCE * case.launch.step_limit
                outcome = loaded.run(replace(case.launch, step_limit=limit))
                if outcome.fault:
                    yield case, outcome.fault
                elif outcome.outputs == case.stocks_mistake:
                    yield case, ""
                elif buffers := differences(case.outcome, outcome):
                    yield case, f"other contents in {' and '.join(buffers)}"
                else:
                    yield case, ""

    def judge(self, candidate: str) -> Tally:
        """Raises a ToolError if stock cannot be run."""
        try:
            check_same_arguments(self.signature, read_signature(candidate))
            code = compile_kernel(self.tools, candidate, self.target)
        except ToolError as error:
            return Tally(faults=[f"DOES NOT COMPILE: {error}"])
        return self.judge_code(code)

    def judge_code(self, code: CodeObject) -> Tally:
        if code.digest in self.seen:
            return Tally()
        self.seen.add(code.digest)
        for count, (case, wrong) in enumerate(self.run(code), 1):
            if wrong.startswith(LIMITS):
                return Tally(unjudged=[f"not judged: {wrong}"])
            if wrong and (doubt := self.evidence.doubt):
                reason = f"the output differs, as it may in every launch found: {doubt}"
                return Tally(unjudged=[f"not judged: {reason}"])
            if wrong:
                inputs = case.describe(self.ir)
                return Tally(1, count, [f"OUTPUT DIFFERS: {wrong}, {inputs}"])
        return Tally(1, len(self.evidence.cases))


def judge_all(
    tools: Tools, ir: str, gather: Callable[[], Evidence], rewrites: Mapping[str, str]
) -> Tally:
    """The rewrites are modules, by name. All modules have one kernel."""
    tally = Tally()
    if rewrites:
        try:
            judge = Judge(tools, ir, gather)
            for name, candidate in rewrites.items():
                tally.add(judge.judge(candidate), name)
        except ToolError as error:
            tally.unjudged.append(f"not judged: {error}")
    return tally
