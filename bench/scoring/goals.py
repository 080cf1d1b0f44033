"""What the benchmark aims for, and the floors that fail a run."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

from scoring.results import (
    DEFAULT,
    GAINS,
    INVENTED,
    NEAR,
    PROMISED,
    REAL,
    SLOWER,
    Group,
    Results,
    summarize,
)
from tools.toolchain import AMDGPU, NVPTX

# These are the groups that need no micromamba.
ALWAYS = (Group.SCIENCE, Group.HEAVY, Group.LIGHT)


@dataclass(frozen=True)
class Goal:
    """Less is better. A figure of None, which no kernel gives, meets nothing."""

    name: str
    # It applies to a run that has all of their kernels.
    groups: Collection[Group]
    measure: Callable[[Results], float | None]
    # What is aimed for, if anything is. Missing it is shown, and fails nothing.
    target: float | None
    # A little worse than what was last measured. A run that is past it fails.
    floor: float
    style: str = "{:+.1%}"

    def is_met(self, figure: float | None) -> bool:
        return figure is not None and self.target is not None and figure <= self.target

    def holds(self, figure: float | None) -> bool:
        return figure is not None and figure <= self.floor

    def show(self, figure: float | None) -> str:
        return "-" if figure is None else self.style.format(figure)


def slower(results: Results, build: str) -> int:
    return sum(score.is_slower for score in results.select(build))


def gain_little(results: Results) -> float | None:
    summary = summarize(results.select(), INVENTED)
    return summary.gain_little / summary.changed if summary.changed else None


def broken_gates(results: Results) -> int:
    return sum(score.breaks_a_gate for score in results.select())


def not_run(results: Results) -> int:
    return sum(score.changed and not score.launches for score in results.select())


def missed_cases(results: Results) -> int | None:
    return sum(case.is_missed for case in results.cases) if results.cases else None


def time_goal(
    group: Group,
    processor: str,
    time: str,
    launch: str,
    target: float | None,
    floor: float,
    build: str = DEFAULT,
) -> Goal:
    def measure(results: Results) -> float | None:
        summary = summarize(results.select(build, processor, group), launch)
        return summary.warm if time == "warm" else summary.streamed

    name = group.value + f" with {build}" * (build != DEFAULT)
    name += f", {processor}, {time} time, {launch} launches"
    return Goal(name, [group], measure, target, floor)


OVER = f"over {SLOWER - 1:.0%} slower, warm or streamed, on any launch"
GOALS = [
    Goal(f"Kernels {OVER}", ALWAYS, partial(slower, build=DEFAULT), 0, 0, "{}"),
    Goal(
        f"Kernels with {PROMISED} that are {OVER}",
        [Group.SCIENCE],
        partial(slower, build=PROMISED),
        0,
        1,
        "{}",
    ),
    Goal(
        "Kernels that spill more or hold fewer waves", ALWAYS, broken_gates, 0, 0, "{}"
    ),
    Goal(
        f"Changed kernels that gain under {1 - GAINS:.0%} of warm time",
        ALWAYS,
        gain_little,
        0.2,
        0.13,
        "{:.0%}",
    ),
    time_goal(Group.HEAVY, AMDGPU, "streamed", INVENTED, -0.18, -0.18),
    time_goal(Group.HEAVY, NVPTX, "streamed", INVENTED, None, -0.085),
    time_goal(Group.SCIENCE, AMDGPU, "warm", INVENTED, -0.05, -0.044),
    time_goal(Group.SCIENCE, NVPTX, "warm", INVENTED, -0.05, -0.027),
    time_goal(Group.SCIENCE, AMDGPU, "warm", REAL, None, -0.025),
    time_goal(Group.SCIENCE, NVPTX, "warm", REAL, None, -0.024),
    time_goal(Group.SCIENCE, AMDGPU, "warm", INVENTED, None, -0.042, PROMISED),
    time_goal(Group.SCIENCE, NVPTX, "warm", INVENTED, None, -0.044, PROMISED),
    time_goal(Group.INDUCTOR, AMDGPU, "warm", REAL, None, -0.23),
    time_goal(Group.INDUCTOR, NVPTX, "warm", REAL, -0.25, -0.335),
    time_goal(Group.AMREX, AMDGPU, "warm", REAL, -0.08, -0.012),
    time_goal(Group.AMREX, NVPTX, "warm", REAL, -0.08, -0.055),
    Goal("Changed kernels that run on no launch", ALWAYS, not_run, None, 8, "{}"),
    Goal(
        f"Cases that close under {NEAR:.0%} of the way to their ideal",
        [Group.SCIENCE],
        missed_cases,
        0,
        3,
        "{}",
    ),
]


def goals(results: Results) -> Iterator[tuple[Goal, float | None]]:
    """Those that apply, each with its figure."""
    for goal in GOALS:
        if set(goal.groups) <= set(results.whole):
            yield goal, goal.measure(results)
