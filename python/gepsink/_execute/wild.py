"""Stretch an ordinary launch: other sizes, blocks and data, and far workgroups.

Nothing says which argument is a size and which a stride. So a change is made to all
of them, and taken back from those with which the kernel stops working. Stock has
defined behaviour on every launch that is kept, so any other output is a wrong one.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from gepsink._execute.code_object import Triple
from gepsink._execute.launch import Launch, Value
from gepsink._execute.machine import Outcome
from gepsink._execute.referee import Referee
from gepsink._execute.search import Given
from gepsink._execute.signature import Kind

# Steps that one change may spend on its trials. No limit depends on the host's speed.
BUDGET = 600_000
# A launch of more steps is shortened first, so that the budget buys more trials.
SHORT = 40_000
# How much longer than the launch that it came from a wave may run.
STEP_GROWTH, STEP_SLACK = 4, 3_000
# The share of its coverage that a launch must keep. An edge, or a zero, runs less code.
KEPT_COVERAGE, LEAST_COVERAGE = 0.85, 0.6
# Nearly all of a region, which leaves a gap that no 32-bit index can cross.
REACH = (1 << 32) - 8192, 1 << 35
BISECTIONS, MAX_GROUPS = 12, 24
OFFSET = 3, 1, 2
SMALL = 5, 3, 7, 11, 6, 13, 9
# By the dimensions that the kernel reads. The first have several waves, and use all.
OTHER_BLOCKS: dict[int, tuple[Triple, ...]] = {
    1: ((256, 1, 1), (192, 1, 1), (128, 1, 1), (64, 1, 1)),
    2: ((64, 4, 1), (32, 8, 1), (64, 2, 1), (16, 16, 1), (32, 2, 1), (16, 4, 1)),
    3: ((64, 2, 2), (32, 4, 2), (16, 4, 4), (64, 2, 1), (32, 2, 1), (8, 4, 2)),
}
# Contents in which neighbouring words differ, in place of those in which they may not.
NOISIER = {
    "zeros": "flags",
    "flags": "small-ints",
    "small-bytes": "floats",
    "positive-floats": "floats",
    "large-floats": "floats",
}

SPARSER = {"floats": "flags", "small-ints": "small-bytes"}
# For buffers that hold sizes or indices, of 32 or 64 bits.
SMALLER = dict.fromkeys(("ramp", "steep-ramp", "long-ramp"), "small-longs")
ALL = slice(None)

# The new values of some slots.
Changes = Sequence[tuple[int, Value]]


def scattered(farthest: Sequence[int], count: int) -> Iterator[Triple]:
    chance = random.Random(sum(farthest))
    for _ in range(count):
        x, y, z = (chance.randint(0, end) for end in farthest)
        yield x, y, z


class Stretcher:
    """Each method returns its launch with as much of a change as the kernel bears."""

    def __init__(self, referee: Referee, given: Given) -> None:
        self.referee, self.given = referee, given
        self.code, self.slots = referee.stock.code, referee.stock.signature.slots
        self.outcomes: dict[Launch, Outcome] = {}
        self.objections: dict[Launch, str] = {}
        self.deadline = 0

    def outcome(self, launch: Launch) -> Outcome:
        if launch not in self.outcomes:
            self.outcomes[launch] = self.referee.run(launch)
        return self.outcomes[launch]

    def objection(self, launch: Launch) -> str:
        if launch not in self.objections:
            outcome = self.outcome(launch)
            self.objections[launch] = self.referee.objection(launch, outcome)
        return self.objections[launch]

    def works(
        self, launch: Launch, origin: Launch, kept: float, words: int = 1
    ) -> bool:
        """Whether it runs that share of `origin`'s code, and writes so many words."""
        if self.referee.steps > self.deadline:
            return False
        outcome = self.outcome(launch)
        is_busy = outcome.coverage >= kept * self.outcome(origin).coverage
        return is_busy and outcome.words_written >= words and not self.objection(launch)

    def begin(self, launch: Launch) -> Launch:
        """Open a budget, and keep a runaway loop from using it up."""
        self.deadline = self.referee.steps + BUDGET
        outcome = self.outcome(launch)
        limit = STEP_GROWTH * outcome.steps // outcome.waves + STEP_SLACK
        return replace(launch, step_limit=min(limit, launch.step_limit))

    def change(
        self,
        origin: Launch,
        changes: Changes,
        words: int = 1,
        kept: float = KEPT_COVERAGE,
    ) -> Launch:
        launch, pending = origin, [changes] if changes else []
        limit = self.begin(origin).step_limit
        while pending:
            some, values = pending.pop(0), list(launch.values)
            for slot, value in some:
                values[slot] = value
            trial = replace(launch, values=tuple(values), step_limit=limit)
            if self.works(trial, origin, kept, words):
                launch = trial
            elif len(some) > 1:
                pending += [some[: len(some) // 2], some[len(some) // 2 :]]
        return launch

    def change_integers(
        self, launch: Launch, new: Callable[[int, int], int], words: int = 1
    ) -> Launch:
        """`new` takes a value and its slot."""
        changes = []
        for index, (slot, old) in enumerate(
            zip(self.slots, launch.values, strict=True)
        ):
            if slot.kind is Kind.INTEGER and index not in self.given.values:
                value = new(int(old), index)
                if value != old and abs(value) < 256**slot.size // 2:
                    changes.append((index, value))
        return self.change(launch, changes, words)

    def shortened(self, launch: Launch) -> Launch:
        for _ in range(2):
            if self.outcome(launch).steps > SHORT:
                launch = self.change_integers(
                    launch, lambda n, _: n // 4 if n >= 32 else n
                )
        return launch

    def noisy(self, launch: Launch) -> Launch:
        for _ in range(2):
            values = enumerate(map(str, launch.values))
            changes = [(slot, NOISIER[old]) for slot, old in values if old in NOISIER]
            launch = self.change(launch, changes)
        return launch

    def refilled(self, launch: Launch, new: Mapping[str, str], which: slice) -> Launch:
        """`which` picks from the buffers whose contents are in `new`."""
        # Data of few values could hide from the referee that the kernel reads junk.
        if self.referee.final_objection(launch, self.outcome(launch)):
            return launch
        values = enumerate(map(str, launch.values))
        changes = [(slot, new[old]) for slot, old in values if old in new]
        return self.change(launch, changes[which], kept=LEAST_COVERAGE)

    def reshaped(self, launch: Launch) -> Launch:
        code, signature = self.code, self.referee.stock.signature
        if self.given.block or code.required_block or signature.required_block:
            return launch
        start = self.begin(launch)
        for block in OTHER_BLOCKS[signature.thread_dimensions]:
            fits = math.prod(block) <= code.max_threads
            fits &= all(launch.grid[n] <= code.max_groups(n, block) for n in range(3))
            trial = replace(start, block=block)
            if (
                fits
                and block != launch.block
                and self.works(trial, launch, KEPT_COVERAGE)
            ):
                return trial
        return launch

    def shifted(self, launch: Launch) -> Launch:
        """Give OpenCL's ids an offset, and each float argument a value of its own."""
        if self.code.is_opencl:
            trial = replace(self.begin(launch), offset=OFFSET)
            launch = trial if self.works(trial, launch, KEPT_COVERAGE) else launch
        slots = enumerate(zip(self.slots, launch.values, strict=True))
        floats = [(i, float(old)) for i, (it, old) in slots if it.kind is Kind.FLOAT]
        return self.change(launch, [(i, old * (1 + i % 31 / 32)) for i, old in floats])

    def small(self, launch: Launch) -> Launch:
        """With small sizes and a large total, every index of an array varies."""
        least = min(self.outcome(launch).words_written, self.code.wave_size)
        return self.change_integers(launch, lambda _, i: SMALL[i % len(SMALL)], least)

    def odd(self, launch: Launch) -> Launch:
        return self.change_integers(launch, lambda n, i: n + n // 3 + 2 * (i % 5) | 1)

    def widened(self, launch: Launch, bits: int) -> Launch:
        """A loop in steps of the whole grid must soon end, even at a large size."""
        if self.given.grid or not self.code.uses_group_id(0):
            return launch
        x, y, z = launch.grid
        x = max(x, (1 << bits) // launch.block[0] * 3 // 4 + 1)
        trial = replace(self.begin(launch), grid=(x, y, z))
        return trial if self.works(trial, launch, KEPT_COVERAGE) else launch

    def large(self, launch: Launch, bits: int) -> Launch:
        """Multiples of 64 keep the alignment that kernels often assume of strides."""
        changed = self.change_integers(
            self.widened(launch, bits),
            lambda n, i: n if n >> bits else (1 << bits) + 64 * (2 * i + 37),
        )
        return launch if changed.values == launch.values else changed

    def negative(self, launch: Launch) -> Launch:
        return self.change_integers(launch, lambda n, _: -n)

    def at(self, launch: Launch, *groups: Triple) -> Launch:
        x, y, z = (
            max(size, *(group[axis] + 1 for group in groups))
            for axis, size in enumerate(launch.grid)
        )
        return replace(launch, grid=(x, y, z), groups=tuple(dict.fromkeys(groups)))

    def far(self, origin: Launch) -> Launch:
        """Run the farthest workgroup that still works, and some on the way there."""
        start, best, ids = self.begin(origin), origin, [0, 0, 0]
        for axis in filter(self.code.uses_group_id, range(3)):
            self.deadline = self.referee.steps + BUDGET
            end = self.code.max_groups(axis, origin.block)
            low, high = 0, self.given.grid[axis] if self.given.grid else end
            for turn in range(BISECTIONS):
                middle = math.isqrt((low + 1) * high) if turn else high - 1
                if low < (middle := min(middle, high - 1)):
                    x, y, z = (middle if n == axis else ids[n] for n in range(3))
                    trial = self.at(start, (x, y, z))
                    if self.works(trial, origin, LEAST_COVERAGE):
                        best, low, ids[axis] = trial, middle, middle
                    else:
                        high = middle
        if best is origin:
            return origin
        count = min(1 + SHORT // self.outcome(best).steps, MAX_GROUPS)
        for some in (count, 1):
            all_of_them = self.at(best, *scattered(ids, some), *best.groups)
            if not self.objection(all_of_them):
                return all_of_them
        return best

    def launches(self, ordinary: Launch) -> dict[str, Launch]:
        wide = replace(ordinary, reach=REACH, invented=True)
        base = self.noisy(self.shortened(wide))
        odd = self.shifted(self.odd(base))
        large = self.large(self.large(odd, 20), 13)
        small = self.small(large)
        launches = {
            "odd sizes": odd,
            "far workgroups": self.far(odd),
            "small sizes": small,
            "large sizes": self.far(large),
            "very large sizes": self.far(self.large(odd, 30)),
            "negative arguments": self.far(self.negative(large)),
            "another block": self.reshaped(odd),
            # A root of a negative sum is NaN, whatever was read.
            "positive data": self.refilled(odd, {"floats": "positive-floats"}, ALL),
            "zeros in some data": self.refilled(odd, SPARSER, slice(0, None, 2)),
            "zeros in other data": self.refilled(odd, SPARSER, slice(1, None, 2)),
            "small integers": self.refilled(small, SMALLER, ALL),
        }
        names = {wide: ""}
        for name, launch in launches.items():
            names.setdefault(launch, name)
        return {name: launch for launch, name in names.items() if name}
