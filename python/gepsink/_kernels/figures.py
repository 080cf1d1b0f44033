"""A kernel's figures, and whether they are WORSE. gepsink-plan answers both."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from gepsink import _program
from gepsink._kernels.machine_code import MachineCode
from gepsink._toolchain.process import TIMEOUT_SECONDS, ToolError

# The figures that are shown.
FIGURES = ("registers", "spill_bytes", "occupancy", "instructions", "loop_instructions")


@dataclass(frozen=True)
class Figures:
    registers: int
    spill_bytes: int
    # The waves that are resident, for each SIMD.
    occupancy: float
    instructions: int
    loop_instructions: int
    # The most that the registers allow. Only the rule reads it.
    wave_limit: int = field(default=0, kw_only=True, compare=False)


@dataclass(frozen=True)
class Launch:
    threads: int
    shared_bytes: int


def ask(request: str, **given: object) -> Any:
    try:
        return _program.ask(request, TIMEOUT_SECONDS, **given)
    except _program.GepsinkError as error:
        raise ToolError(str(error)) from None


def read_figures(
    processor: str, code: MachineCode, launch: Launch | None = None
) -> Figures:
    answer = ask(
        "figures",
        processor=processor,
        launch=asdict(launch) if launch else None,
        code=asdict(code),
    )
    # So that it prints as 2 or 2.5.
    if answer["occupancy"] == (whole := int(answer["occupancy"])):
        answer["occupancy"] = whole
    return Figures(**answer)


def is_worse(stock: Figures, plan: Figures) -> bool:
    """Whether it spills more, or holds fewer waves."""
    before, after = (
        {each.name: getattr(figures, each.name) for each in fields(Figures)}
        for figures in (stock, plan)
    )
    return bool(ask("worse", pairs=[{"stock": before, "plan": after}])[0])
