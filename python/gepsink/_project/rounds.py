"""Which plans each round of tuning builds, and which of them has won."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from gepsink._program import GepsinkError
from gepsink._project.lock import STOCK
from gepsink._project.records import Key, Record

# No gain counts that is smaller, however well the runs agree.
LEAST_NOISE = 0.01

# For each round, and each kernel in it, the time of one launch in each run.
Times = Mapping[int, Mapping[str, Sequence[float]]]


def amd_stand_ins(
    processors: Collection[str], gpu: str, settings: str
) -> Iterator[str]:
    """Patterns of the processors whose code it may run, the likeliest first.

    A profile has the GPU's own name, even if HSA_OVERRIDE_GFX_VERSION makes it run
    another's code. That variable may have been set where `settings` doesn't show it.
    """
    stated = re.findall(r"HSA_OVERRIDE_GFX_VERSION=\W?(\d+)\.(\d+)\.(\d+)", settings)
    yield from (f"gfx{a}{int(b):x}{int(c):x}" for a, b, c in reversed(stated))
    yield re.escape(gpu)
    major, minor = re.escape(gpu[:-2]), re.escape(gpu[-2:-1])
    yield rf"{major}-{minor}-generic"
    yield rf"{major}(-\d)?-generic"
    # Of gfx9, only one family can stand in for itself.
    for start in [gpu[:-1]] + [gpu[:-2]] * (len(gpu) > len("gfx942")):
        yield from (re.escape(it) for it in sorted(processors) if it.startswith(start))


def running(processors: Collection[str], gpu: str, command: str = "") -> set[str]:
    """Those of a build's processors whose code the GPU runs under that command."""

    def number(name: str) -> int:
        found = re.fullmatch(r"sm_(\d+)[a-z]?", name)
        return int(found[1]) if found else 0

    if gpu.startswith("sm_"):
        # The driver takes the newest code that is not too new.
        older = [
            number(it) for it in processors if 0 < number(it) <= (number(gpu) or 999)
        ]
        found = {it for it in processors if number(it) == max(older, default=None)}
    else:
        settings = " ".join([*map("=".join, os.environ.items()), command])
        fitting = (
            {it for it in processors if re.fullmatch(pattern, it)}
            for pattern in amd_stand_ins(processors, gpu, settings)
        )
        found = next(filter(None, fitting), set())
    if not found:
        raise GepsinkError(
            f"the GPU is {gpu}, but gepsink saw code only for "
            f"{', '.join(sorted(processors))}"
        )
    return found


def ranked(record: Record) -> list[str]:
    """By the model: the chosen plan, others that the rule allows, and the rest."""
    tried = sorted(
        record["tried"], key=lambda it: (bool(it["objection"]), it["modelled_time"])
    )
    names = dict.fromkeys([record["plan_name"], *(it["plan_name"] for it in tried)])
    return [name for name in names if name != STOCK]


@dataclass
class Group:
    """Functions that no profile tells apart: they share a kernel, or a name."""

    kernels: set[str]
    plans: dict[Key, list[str]]

    def round(self, number: int) -> dict[Key, str]:
        """Round 0 is stock, and so is a round past a function's last plan."""
        return {
            key: plans[number - 1] if 0 < number <= len(plans) else STOCK
            for key, plans in self.plans.items()
        }

    def drop(self, key: Key, plan: str) -> None:
        """Its round has stock in its place."""
        if key in self.plans:
            self.plans[key] = [STOCK if it == plan else it for it in self.plans[key]]

    @property
    def rounds(self) -> int:
        return max(map(len, self.plans.values()))


def groups(
    records: Mapping[Key, Record], ran: Collection[str], most_plans: int
) -> list[Group]:
    """Only those with a kernel that `ran`."""
    by_kernel: dict[str, Group] = {}
    for key, record in records.items():
        group = Group(
            {it for it in record["kernels"] if it in ran},
            {key: ranked(record)[:most_plans]},
        )
        for other in [by_kernel[it] for it in group.kernels if it in by_kernel]:
            group.kernels |= other.kernels
            group.plans |= other.plans
        by_kernel |= dict.fromkeys(group.kernels, group)
    return list({id(group): group for group in by_kernel.values()}.values())


def turns(rounds: int, repeats: int) -> Iterator[int]:
    """There and back again, so that a GPU that warms up favours no round."""
    for repeat in range(repeats):
        yield from sorted(range(rounds + 1), reverse=repeat % 2 == 1)


def noise(stock: Sequence[float], plan: Sequence[float]) -> float:
    """The sum of both spreads, as a share of stock's time."""
    spread = max(stock) - min(stock) + max(plan) - min(plan)
    return max(LEAST_NOISE, spread / (median(stock) or 1))


def is_clearly_less(one: Sequence[float], other: Sequence[float]) -> bool:
    return median(one) < median(other) * (1 - noise(other, one))


def timed(group: Group, times: Times) -> list[int]:
    """The rounds that can be compared with stock."""

    def is_timed(number: int) -> bool:
        """A kernel that a run left out may have been spared by a wrong result."""
        runs = max(map(len, times[number].values()), default=0)
        return all(len(times[number].get(it, ())) == runs > 0 for it in group.kernels)

    planned = (
        n for n in range(1, group.rounds + 1) if group.round(n) != group.round(0)
    )
    return [n for n in planned if is_timed(0) and is_timed(n)]


def winner(group: Group, times: Times, launches: Mapping[str, int]) -> int:
    """The fastest round that beats stock by more than noise, and slows no kernel."""

    def total(number: int) -> list[float]:
        runs = zip(
            *([launches[it] * t for t in times[number][it]] for it in group.kernels),
            strict=True,
        )
        return list(map(sum, runs))

    def wins(number: int) -> bool:
        loses = (
            is_clearly_less(times[0][it], times[number][it]) for it in group.kernels
        )
        return is_clearly_less(total(number), total(0)) and not any(loses)

    winners = filter(wins, timed(group, times))
    return min(winners, key=lambda number: median(total(number)), default=0)
