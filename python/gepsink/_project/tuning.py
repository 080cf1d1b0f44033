"""Builds and times the rounds, and keeps what it has done so that it can resume."""

import json
import shutil
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gepsink._program import GepsinkError
from gepsink._project import bisection, profilers, rounds
from gepsink._project.files import replace
from gepsink._project.lock import STOCK
from gepsink._project.profile import Profile, stable
from gepsink._project.records import Key, Record, key_of, latest, short_name
from gepsink._project.steering import Ran, Steering, run, shell
from gepsink._report import say

STATE = "state.json"


@dataclass(frozen=True)
class Settings:
    build: str | None
    run: str
    folder: str
    plans: int
    repeats: int
    # What the build makes. With copies of these, each round is built only once.
    keep: list[str]
    test: str | None
    timeout: int | None
    # Of this file. One of another version is not resumed.
    version: int = 2


@dataclass
class State:
    gpu: str
    processor: str
    records: list[Record]
    # Those that the build command compiles, and not the run.
    built: list[list[str]]
    # How often the run launches each kernel.
    launches: dict[str, int]
    # For each turn so far, the nanoseconds of one launch of each kernel.
    turns: list[dict[str, float]] = field(default_factory=list)
    # The rounds that have passed the test.
    tested: list[int] = field(default_factory=list)
    # The plans that have failed it, each with its function.
    dropped: list[tuple[list[str], str]] = field(default_factory=list)


def copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)


def work_folder(lock: Path) -> Path:
    """It outlasts an interruption."""
    return lock.with_name(lock.name + ".tuning")


class Tuning:
    def __init__(
        self, settings: Settings, programs: list[str], lock: Path, steering: Steering
    ) -> None:
        self.settings, self.programs, self.steering = settings, programs, steering
        self.lock, self.work = lock, work_folder(lock)
        self.state = self.resume() or self.survey()
        self.records = latest(self.state.records)
        self.processors = rounds.running(
            {key.processor for key in self.records}, self.state.processor, settings.run
        )
        self.own = {
            k: it for k, it in self.records.items() if k.processor in self.processors
        }
        self.groups = rounds.groups(self.own, self.state.launches, settings.plans)
        if not self.groups:
            raise GepsinkError("the run launches no kernel that gepsink has compiled")
        for key, plan in self.state.dropped:
            for group in self.groups:
                group.drop(Key(*key), plan)
        self.rounds = max(group.rounds for group in self.groups)
        self.turns = list(rounds.turns(self.rounds, settings.repeats))
        self.save()

    def save(self) -> None:
        self.work.mkdir(exist_ok=True)
        replace(
            self.work / STATE, json.dumps([asdict(self.settings), asdict(self.state)])
        )

    def resume(self) -> State | None:
        if not (self.work / STATE).exists():
            return None
        try:
            settings, fields = json.loads((self.work / STATE).read_text())
            state = State(**fields)
        except (ValueError, TypeError):
            raise GepsinkError(
                f"{self.work / STATE} is damaged: give --restart"
            ) from None
        if settings != asdict(self.settings):
            raise GepsinkError(
                f"{self.work} holds an unfinished tuning with other commands or"
                " options: give those, or --restart"
            )
        say(f"resuming after {len(state.turns)} runs")
        self.steering.expected = {Key(*key) for key in state.built}
        return state

    def profile(self, processors: list[str]) -> Profile:
        program, steering = profilers.choose(self.programs, processors), self.steering
        return profilers.profile(
            program, self.settings.run, steering.variables, steering.scratch
        )

    @staticmethod
    def by_lock_symbol(
        profile: Profile, records: list[Record]
    ) -> dict[str, tuple[int, int]]:
        """The hashes in a static kernel's symbol may differ from round to round."""
        symbols = {record["lock_symbol"] for record in records}
        found: dict[str, tuple[int, int]] = {}
        for name, (count, time) in profile.kernels.items():
            if (symbol := stable(name)) in symbols:
                before = found.get(symbol, (0, 0))
                found[symbol] = before[0] + count, before[1] + time
        return found

    def survey(self) -> State:
        """This run also warms the GPU up."""
        say("building with trials, to rank the plans")
        self.steering.steer(None, "unlocked", f"known={self.lock.absolute()}")
        self.steering.build()
        built = self.steering.records()
        records = []
        if built and self.test().status != 0:
            say("the model's plans fail the test: building stock, to run that")
            records = self.steering.all_records()
            self.steering.steer(dict.fromkeys(built, STOCK))
            self.steering.build()
        say("running, to see which kernels are used")
        profile = self.profile([key.processor for key in built])
        records = records or self.steering.all_records()
        launches = {k: it[0] for k, it in self.by_lock_symbol(profile, records).items()}
        return State(*profile.gpu, records, [*map(list, built)], launches)

    def plans(self, number: int) -> dict[Key, str]:
        plans = dict.fromkeys(self.records, STOCK)
        for group in self.groups:
            plans |= group.round(number)
        return plans

    def test(self) -> Ran:
        command = shell(self.settings.test or ":")
        return run(command, self.steering.variables, self.settings.timeout)

    def drop_failing(self, plans: dict[Key, str]) -> None:
        """These plans have failed the test together. It leaves any build in place."""
        suspects = [key for key, plan in plans.items() if plan != STOCK]
        results = {frozenset(suspects): True}

        def fails(planned: list[Key]) -> bool:
            if (chosen := frozenset(planned)) not in results:
                say(f"testing {len(chosen)} of those {len(suspects)} plans")
                self.steering.steer(
                    {k: plans[k] if k in chosen else STOCK for k in plans}
                )
                self.steering.build()
                results[chosen] = self.test().status != 0
            return results[chosen]

        if not (found := bisection.culprits(suspects, fails)):
            raise GepsinkError("the test now fails with no plan at all")
        # Such a round has other plans from now on.
        self.state.tested = [
            number
            for number in self.state.tested
            if all(self.plans(number)[key] != plans[key] for key in found)
        ]
        for key in found:
            say(f"dropped: {self.describe(key, plans[key])}, which fails the test")
            self.state.dropped.append(([*key], plans[key]))
            for group in self.groups:
                group.drop(key, plans[key])
        self.save()

    def describe(self, key: Key, plan: str) -> str:
        return bisection.describe({**self.records[key], "plan_name": plan})

    def vet(self, number: int, progress: str) -> None:
        """The round is in place, and afterwards has only plans that pass the test."""
        while self.settings.test and number not in self.state.tested:
            say(f"{progress}: testing")
            if (ran := self.test()).status == 0:
                self.state.tested.append(number)
                return
            if number == 0:
                ran.require("with no plan at all, the test")
            (self.work / f"round-{number}" / "whole").unlink(missing_ok=True)
            self.drop_failing(self.plans(number))
            self.prepare(number, progress)

    def passes_together(self, plans: dict[Key, str]) -> bool:
        """Winners are from different rounds, so no round has had them all."""
        plans = self.plans(0) | plans
        if not self.settings.test or plans in map(self.plans, self.state.tested):
            return True
        say("testing the winners together")
        self.steering.steer(plans)
        self.steering.build()
        if not (passes := self.test().status == 0):
            self.drop_failing(plans)
        return passes

    def prepare(self, number: int, progress: str) -> None:
        """Put that round's build in place."""
        self.steering.steer(self.plans(number))
        kept, paths = self.work / f"round-{number}", list(map(Path, self.settings.keep))
        if (kept / "whole").exists():
            for index, path in enumerate(paths):
                copy(kept / str(index), path)
        elif self.settings.build:
            say(f"{progress}: building")
            self.steering.build()
            for index, path in enumerate(paths):
                kept.mkdir(exist_ok=True)
                copy(path, kept / str(index))
            if paths:
                (kept / "whole").touch()

    def measure(self) -> rounds.Times:
        in_place = None
        for turn in range(len(self.state.turns), len(self.turns)):
            number = self.turns[turn]
            name = f"round {number}" if number else STOCK
            progress = f"[{turn + 1}/{len(self.turns)}] {name}"
            if number != in_place:
                self.prepare(number, progress)
                self.vet(number, progress)
                in_place = number
            say(f"{progress}: running")
            profile = self.profile([self.state.processor])
            if profile.gpu.name != self.state.gpu:
                raise GepsinkError(
                    f"the tuning began on {self.state.gpu}, not {profile.gpu.name}:"
                    " give --restart"
                )
            for record in self.steering.records().values():
                if (
                    record["why"]["kind"] == "changed"
                    and key_of(record) not in self.records
                ):
                    raise GepsinkError(
                        f"{short_name(record)} has changed since the survey:"
                        " give --restart"
                    )
            kernels = self.by_lock_symbol(profile, self.state.records)
            self.state.turns.append(
                {k: time / count for k, (count, time) in kernels.items()}
            )
            self.save()
        times: dict[int, dict[str, list[float]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for number, launches in zip(self.turns, self.state.turns, strict=True):
            for kernel, time in launches.items():
                times[number][kernel].append(time)
        return times
