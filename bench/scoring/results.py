"""Every figure of one benchmark run, and its JSON form."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from enum import Enum
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from corpus import catalog
from corpus.program import Stock
from gepsink._report import Figures
from tools.toolchain import AMDGPU, NVPTX, SetupError, write_atomically

TARGETS = (AMDGPU, NVPTX)
INVENTED, REAL = LAUNCHES = ("invented", "real")

# The builds with gepsink, and their parameters.
DEFAULT, PROMISED, WITHOUT_TRIALS = "gepsink", "assume-small-buffers", "trials=0"
PARAMETERS = {DEFAULT: (), PROMISED: (PROMISED,), WITHOUT_TRIALS: (WITHOUT_TRIALS,)}
# What a user could try by hand. The peer is the best of these and stock.
PEER = "tuned stock"
SETTINGS = {
    f"waves {waves or 'unset'}, {strategy or 'default strategy'}": Stock(
        waves, strategy
    )
    for waves, strategy in product((None, 2, 4), (None, "max-ilp", "max-memory-clause"))
    if waves or strategy
}

# Multiples of stock's time.
SLOWER = 1.05
GAINS = 0.99
# Of the way from stock's time to that of a case's ideal.
NEAR = 0.8


class Group(str, Enum):
    """Each kernel is in one. They run in this order."""

    SCIENCE = "Science set"
    HEAVY = "Heavy kernels"
    INDUCTOR = "Inductor set"
    AMREX = "AMReX set"
    LIGHT = "Rest of the corpus"


@dataclass(frozen=True)
class Executed:
    """Multiples of stock's figures on one launch."""

    warm: float = 1
    streamed: float = 1
    instructions: float = 1
    vector_alu: float = 1
    # The buffers whose contents differ.
    differences: list[str] = field(default_factory=list)
    # What may make two correct builds differ, such as a race in stock.
    hazards: list[str] = field(default_factory=list)

    @property
    def is_slower(self) -> bool:
        return max(self.warm, self.streamed) > SLOWER


@dataclass(frozen=True)
class Score:
    """One build of one kernel, against stock."""

    file: str  # TARGET/SOURCE.KERNEL.ll
    target: str
    group: Group
    build: str
    plan: str
    # Whether a plan or a setting gave it other machine code than stock's.
    changed: bool
    # By the kind of launch: its figures, or why there are none.
    launches: dict[str, Executed] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
    # The static counts of stock and of this build. Only the default has them.
    counts: tuple[Figures, Figures] | None = None

    @property
    def source(self) -> str:
        return catalog.source_of(self.file)

    @property
    def is_held_out(self) -> bool:
        return catalog.is_held_out(self.file)

    @property
    def is_slower(self) -> bool:
        return any(run.is_slower for run in self.launches.values())

    @property
    def differs(self) -> bool:
        return any(run.differences for run in self.launches.values())

    @property
    def breaks_a_gate(self) -> bool:
        if not self.counts:
            return False
        old, new = self.counts
        return (
            new["spill_bytes"] > old["spill_bytes"]
            or new["occupancy"] < old["occupancy"]
        )


@dataclass(frozen=True)
class Failure:
    file: str
    stage: str
    message: str


@dataclass(frozen=True)
class Case:
    """A file of bench/cases. Its figures are multiples of stock's warm time."""

    name: str
    ideal: float
    floor: float
    chosen: float

    @property
    def has_room(self) -> bool:
        return self.ideal <= GAINS

    @property
    def is_missed(self) -> bool:
        return self.has_room and 1 - self.chosen < NEAR * (1 - self.ideal)


@dataclass(frozen=True)
class Summary:
    """Of those of some kernels that have one kind of launch."""

    ran: int
    not_run: int
    changed: int
    # Of the changed ones.
    gain_little: int
    slower: int
    differ: int
    # Changes from stock, as geometric means. None if no kernel ran.
    warm: float | None
    streamed: float | None
    vector_alu: float | None


def summarize(scores: Collection[Score], launch: str) -> Summary:
    runs = [it.launches[launch] for it in scores if launch in it.launches]
    changed = [
        it.launches[launch] for it in scores if it.changed and launch in it.launches
    ]

    def change(ratios: Iterable[float]) -> float | None:
        # A count can fall to 0, which a geometric mean can't take.
        return geometric_mean(filter(None, ratios)) - 1 if runs else None

    return Summary(
        ran=len(runs),
        not_run=sum(launch in it.obstacles for it in scores),
        changed=len(changed),
        gain_little=sum(run.warm > GAINS for run in changed),
        slower=sum(run.is_slower for run in runs),
        differ=sum(bool(run.differences) for run in runs),
        warm=change(run.warm for run in runs),
        streamed=change(run.streamed for run in runs),
        vector_alu=change(run.vector_alu for run in runs),
    )


def best_of(settings: Collection[Score]) -> Score:
    """One kernel's peer: on each launch, the best build that writes stock's output."""
    launches = {}
    for kind in {kind for score in settings for kind in score.launches}:
        runs = (it.launches[kind] for it in settings if kind in it.launches)
        sound = [Executed(), *(run for run in runs if not run.differences)]
        launches[kind] = min(sound, key=lambda run: run.warm * run.streamed)
    obstacles = {k: why for score in settings for k, why in score.obstacles.items()}
    launches = {kind: run for kind, run in launches.items() if kind not in obstacles}
    changed = any(run != Executed() for run in launches.values())
    one = replace(next(iter(settings)), build=PEER, plan="", changed=changed)
    return replace(one, launches=launches, obstacles=obstacles)


@dataclass(frozen=True)
class Results:
    llvm: str
    # Those options of bench/run that choose kernels.
    options: list[str]
    # The groups that were run in full, so that their goals apply.
    whole: list[Group] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)

    def peers(self) -> Iterator[Score]:
        kernels: dict[str, list[Score]] = {}
        for score in self.scores:
            if score.build in SETTINGS:
                kernels.setdefault(score.file, []).append(score)
        return map(best_of, kernels.values())

    def select(
        self, build: str = DEFAULT, target: str = "", group: Group | None = None
    ) -> list[Score]:
        return [
            score
            for score in (self.peers() if build == PEER else self.scores)
            if score.build == build
            and target in ("", score.target)
            and group in (None, score.group)
        ]

    def by_source(self) -> Iterator[dict[str, Any]]:
        parts: dict[tuple[str, str, str], list[Score]] = {}
        for score in (*self.scores, *self.peers()):
            parts.setdefault((score.source, score.target, score.build), []).append(
                score
            )
        for (source, target, build), launch in product(sorted(parts), LAUNCHES):
            summary = summarize(parts[source, target, build], launch)
            if summary.ran and build not in SETTINGS:
                names = {"source": source, "target": target, "build": build}
                yield names | {"launch": launch} | asdict(summary)


def save(results: Results, path: Path) -> None:
    fields = {"by_source": list(results.by_source()), **asdict(results)}
    write_atomically(path, json.dumps(fields, indent=1) + "\n")


def read_score(fields: dict[str, Any]) -> Score:
    fields["group"] = Group(fields["group"])
    fields["launches"] = {k: Executed(**run) for k, run in fields["launches"].items()}
    fields["counts"] = fields["counts"] and tuple(fields["counts"])
    return Score(**fields)


def load(path: Path) -> Results:
    try:
        fields = json.loads(path.read_text())
        return Results(
            fields["llvm"],
            fields["options"],
            [Group(group) for group in fields["whole"]],
            [read_score(score) for score in fields["scores"]],
            [Failure(**failure) for failure in fields["failures"]],
            [Case(**case) for case in fields["cases"]],
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(
            f"{path} holds no results of this version of bench/run: {error!r}"
        ) from None
