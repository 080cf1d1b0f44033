"""Find launches that just pass a rewrite's guard, and others that just fail it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.evidence import Case, Evidence
from gepsink._execute.launch import Launch
from gepsink._execute.referee import Referee, start_referee
from gepsink._execute.signature import Kind, read_signature
from gepsink._execute.wild import REACH, STEP_GROWTH, STEP_SLACK
from gepsink._kernels.ir import read_target
from tools.pinned import TOOLS

GUARD = re.compile(r"br i1 (%\S+), label %gepsink\.general, label %\S+")
PROBE = r"""br i1 \1, label %probe.fails, label %probe.passes
probe.passes:
  ret void
probe.fails:
  call void @llvm.trap()
  unreachable"""
INSIDE, OUTSIDE = "a guard that just passes", "a guard that just fails"
MAX_ARGUMENTS = 8

# Sets one number of a launch.
Knob = Callable[[int], Launch]


def with_blocks(launch: Launch, count: int) -> Launch:
    groups = tuple(dict.fromkeys([(0, 0, 0), (count - 1, 0, 0)]))
    return replace(launch, grid=(count, *launch.grid[1:]), groups=groups)


class Finder:
    """The probe runs only the guard, and traps if any workgroup fails it."""

    def __init__(self, referee: Referee, probe: machine.Machine) -> None:
        self.referee, self.probe = referee, probe

    def straddle(self, knob: Knob, most: int) -> list[Launch]:
        """Two launches, or none if the number does not decide the guard."""

        def passes(number: int) -> bool:
            return not self.probe.run(knob(number)).fault

        # A product may wrap back into range, so go up from below.
        powers = [*(1 << bits for bits in range(most.bit_length())), most]
        high = next((number for number in powers if not passes(number)), 1)
        low = (high + 1) // 2
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if passes(middle) else (low, middle)
        return [knob(low), knob(high)] if low < high else []

    def defined(self, pair: list[Launch]) -> list[Case]:
        """Both, or neither."""
        cases = []
        for name, launch in zip((INSIDE, OUTSIDE), pair, strict=False):
            outcome = self.referee.run(launch)
            if self.referee.final_objection(launch, outcome):
                return []
            cases.append(Case(name, launch, outcome))
        return cases

    def cases(self, ordinary: Launch) -> Iterator[Case]:
        most = self.probe.code.max_groups(0, ordinary.block)
        grids = self.straddle(partial(with_blocks, ordinary), most)
        yield from self.defined(grids)
        # At a large size, only a large grid soon ends a loop over it.
        wide = grids[0] if grids else with_blocks(ordinary, most // 8)
        slots = enumerate(self.referee.stock.signature.slots)
        integers = [(at, slot) for at, slot in slots if slot.kind is Kind.INTEGER]
        for index, slot in integers[:MAX_ARGUMENTS]:
            for launch in (wide, ordinary):
                knob = partial(launch.with_value, index)
                if found := self.defined(self.straddle(knob, 256**slot.size // 2 - 1)):
                    yield from found
                    break


def with_boundary(
    ir: str, gather: Callable[[], Evidence], rewrites: Iterable[str]
) -> Evidence:
    """Add launches for the first of the rewritten modules that has a guard."""
    evidence = gather()
    guarded = next(filter(GUARD.search, rewrites), None)
    if guarded is None or evidence.doubt:
        return evidence
    first = evidence.cases[0]
    limit = STEP_GROWTH * first.outcome.steps // first.outcome.waves + STEP_SLACK
    ordinary = replace(first.launch, reach=REACH, step_limit=limit)
    code = compile_kernel(TOOLS, GUARD.sub(PROBE, guarded), read_target(ir))
    with (
        start_referee(TOOLS, ir) as referee,
        machine.start(code, read_signature(ir)) as probe,
    ):
        return Evidence([*evidence.cases, *Finder(referee, probe).cases(ordinary)])
