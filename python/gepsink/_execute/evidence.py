"""Gather the launches of a kernel on which any output but stock's is wrong."""

from dataclasses import dataclass, replace
from typing import Any

from gepsink._execute.launch import Launch
from gepsink._execute.machine import Outcome, Outputs
from gepsink._execute.referee import Referee, StrictMachine, start_referee
from gepsink._execute.search import NOTHING_GIVEN, Given, search
from gepsink._execute.signature import Kind, parameter_names, read_signature
from gepsink._execute.wild import REACH, Stretcher
from gepsink._toolchain.tools import Tools

ORDINARY = "an ordinary launch"


@dataclass(frozen=True)
class Case:
    name: str
    launch: Launch
    outcome: Outcome  # the right one, which is stock's unless the next is set
    stocks_mistake: Outputs | None = None  # what stock writes instead

    def describe(self, ir: str) -> str:
        launch, names = self.launch, parameter_names(ir)
        parts = [f"block {launch.block}", f"grid {launch.grid}"]
        parts += [f"global offset {launch.offset}"] * any(launch.offset)
        parts += [f"workgroups {' '.join(map(str, launch.groups))}"]
        for slot, value in zip(read_signature(ir).slots, launch.values, strict=True):
            if slot.kind is not Kind.SHARED:
                member = f"+{slot.offset}" if slot.offset else ""
                parts.append(f"%{names[slot.argument]}{member} = {value}")
        return f"with {self.name}: {', '.join(parts)}"


@dataclass(frozen=True)
class Evidence:
    cases: list[Case]
    # Set if no launch has a defined result. The one case then proves no fault.
    doubt: str = ""

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Evidence":
        cases = [
            Case(it["name"], Launch.from_json(it["launch"]), Outcome(**it["outcome"]))
            for it in fields["cases"]
        ]
        return Evidence(cases, fields["doubt"])


def defined_cases(referee: Referee, ordinary: Launch, given: Given) -> list[Case]:
    stretcher = Stretcher(referee, given)
    launches = {ORDINARY: ordinary, **stretcher.launches(ordinary)}
    cases = (Case(name, it, stretcher.outcome(it)) for name, it in launches.items())
    return [it for it in cases if not referee.final_objection(it.launch, it.outcome)]


def gather(
    tools: Tools, ir: str, ordinary: Launch, given: Given = NOTHING_GIVEN
) -> Evidence:
    """`ir` is a module with one kernel, which runs `ordinary` to its end."""
    with start_referee(tools, ir) as referee:
        cases = defined_cases(referee, ordinary, given)
        if not cases or cases[0].name != ORDINARY:
            other, outcome = search(StrictMachine(referee), replace(given, reach=REACH))
            if not outcome.fault and outcome.words_written:
                cases += defined_cases(referee, other, given)
        if cases:
            return Evidence(cases)
        outcome = referee.run(ordinary)
        doubt = referee.final_objection(ordinary, outcome)
        return Evidence([Case(ORDINARY, ordinary, outcome)], doubt)
