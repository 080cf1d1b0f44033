"""Tell the launches on which a different output proves a fault from the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.launch import Launch, Request
from gepsink._execute.machine import Machine, Outcome
from gepsink._execute.sanitizer import sanitize
from gepsink._execute.signature import read_signature
from gepsink._kernels.ir import read_target
from gepsink._toolchain.tools import Tools


@dataclass
class Referee:
    """Says whether all correct compilations of a kernel must agree on a launch."""

    stock: Machine
    sanitized: Machine
    steps: int = 0

    def run(self, launch: Launch) -> Outcome:
        outcome = self.stock.run(launch)
        self.steps += outcome.steps
        return outcome

    def objection(self, launch: Launch, outcome: Outcome) -> str:
        # Of the other hazards, the sanitized copy knows which the IR allows.
        if outcome.fault or outcome.races:
            return outcome.fault or "lanes race"
        if outcome.stray_constants:
            return "it reads past the end of its constants"
        # The checks take some instructions for each of stock's.
        checked = self.sanitized.run(replace(launch, step_limit=16 * launch.step_limit))
        self.steps += checked.steps
        if checked.fault.startswith("trap"):
            return "undefined behaviour"
        return checked.fault and f"the sanitized copy faults: {checked.fault}"

    def final_objection(self, launch: Launch, outcome: Outcome) -> str:
        """This also runs the launch with other junk in registers, LDS and scratch."""
        if objection := self.objection(launch, outcome):
            return objection
        refilled = self.run(replace(launch, fill=0x3D))
        is_same = not refilled.fault and refilled.outputs == outcome.outputs
        return "" if is_same else "it reads what nothing has written"


class StrictMachine(Machine):
    """Stock, with each objection as a fault, for a search to steer clear of."""

    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self.code, self.signature = referee.stock.code, referee.stock.signature

    def run(self, launch: Launch | Request) -> Outcome:
        assert isinstance(launch, Launch)
        start, outcome = self.referee.steps, self.referee.run(launch)
        fault = self.referee.final_objection(launch, outcome)
        return replace(outcome, fault=fault, steps=self.referee.steps - start)


@contextmanager
def start_referee(tools: Tools, ir: str) -> Iterator[Referee]:
    signature, target = read_signature(ir), read_target(ir)
    code, checked = (
        compile_kernel(tools, m, target) for m in (ir, sanitize(tools, ir))
    )
    with (
        machine.start(code, signature) as one,
        machine.start(checked, signature) as other,
    ):
        yield Referee(one, other)
