"""Gather the launches of a kernel on which any output but stock's is wrong."""

from dataclasses import dataclass, replace
from typing import Any

from gepsink._execute.launch import Launch
from gepsink._execute.machine import Outcome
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
    outcome: Outcome  # stock's

    def describe(self, ir: str) -> str:
        launch, names = self.launch, parameter_names(ir)
        parts = [f"block {launch.block}", f"grid {launch.grid}"]
        parts += [f"global offset {launch.offset}"] * any(launch.offset)
        parts += [f"workgroup {group}" for group in launch.groups]
        for slot, value in zip(read_signature(ir).slots, launch.values, strict=True):
            if slot.kind is not Kind.SHARED:
                member = f"+{slot.offset}" if slot.offset else ""
                parts.append(f"%{names[slot.argument]}{member} = {value}")
        return f"with {self.name}: {', '.join(parts)}"


@dataclass(frozen=True)
class Evidence:
    cases: list[Case]
    objection: str  # why the ordinary launch is not among them, if it is not

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Evidence":
        cases = [
            Case(it["name"], Launch.from_json(it["launch"]), Outcome(**it["outcome"]))
            for it in fields["cases"]
        ]
        return Evidence(cases, fields["objection"])


def cases_from(referee: Referee, ordinary: Launch, given: Given) -> Evidence:
    stretcher = Stretcher(referee, given)
    launches = {ORDINARY: ordinary, **stretcher.launches(ordinary)}
    cases = [Case(name, it, stretcher.outcome(it)) for name, it in launches.items()]
    objections = [referee.final_objection(it.launch, it.outcome) for it in cases]
    kept = [case for case, why in zip(cases, objections, strict=True) if not why]
    return Evidence(kept, objections[0])


def gather(
    tools: Tools, ir: str, ordinary: Launch, given: Given = NOTHING_GIVEN
) -> Evidence:
    """`ir` is a module with one kernel."""
    with start_referee(tools, ir) as referee:
        evidence = cases_from(referee, ordinary, given)
        if evidence.objection:
            other, outcome = search(StrictMachine(referee), replace(given, reach=REACH))
            if not outcome.fault and outcome.words_written:
                evidence.cases.extend(cases_from(referee, other, given).cases)
        return evidence
