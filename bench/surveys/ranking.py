"""Compare the planner's model of time with the executor's, on every plan.

It also says what the default number of trials loses against trying every plan.
"""

import argparse
import itertools
import json
import re
import statistics
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from corpus import catalog
from execution.kernels import Comparison, Failure, compare_file, run_passes
from gepsink._kernels.ir import llc_options_comment, read_target
from gepsink._markdown import heading, row
from gepsink._report import Row
from scoring.scorer import find_files
from tools import packages
from tools.toolchain import AMDGPU, PLUGIN, SetupError, ToolError, run

# Far more trials than there are plans, so that no estimate keeps a plan from one.
EVERY_PLAN = 1000
# The executor calls two plans equal if their times are closer than this.
TIE = 1.01
WORST = 5


@dataclass(frozen=True)
class Timed:
    """Both times are over stock's."""

    plan: str
    modelled: float
    executed: float


@dataclass(frozen=True)
class Surveyed:
    kernel: str
    target: str
    # The default's modelled time over that with every plan tried.
    loss: float
    # With stock first. Only the executor's target has any.
    plans: list[Timed]


@dataclass(frozen=True)
class Pair:
    """The executor finds `faster` faster."""

    kernel: str
    faster: Timed
    slower: Timed

    @property
    def gap(self) -> float:
        return self.slower.executed / self.faster.executed

    @property
    def agrees(self) -> bool:
        return self.faster.modelled < self.slower.modelled


def decide(file: Path, *options: str) -> Row:
    command = [Path(sys.executable).with_name("gepsink"), file]
    result = run([*command, "--json", *options], env=packages.nvidia_environment())
    found: Row = json.loads(result.stdout)[0]
    return found


def executed(file: Path, plugin: Path, everything: Row) -> list[Timed]:
    plans = [Timed("stock", 1.0, 1.0)]
    for tried in everything["tried"]:
        passes = f"gepsink<plan={tried['plan_name']}>"
        result = compare_file(file, run_passes(plugin, passes))
        if isinstance(result, Failure):
            raise ToolError(f"{file.stem}, {passes}: {result.reason}")
        if not isinstance(result, Comparison):
            return []
        plans.append(
            Timed(tried["plan_name"], tried["modelled_time"], result.warm_ratio)
        )
    return plans


def survey(original: Path, plugin: Path) -> Surveyed:
    ir = original.read_text()
    target = read_target(ir).name
    with tempfile.TemporaryDirectory() as scratch:
        # The command takes no options for llc, and both models must see the same code.
        file = Path(scratch, original.name)
        file.write_text(ir.replace(llc_options_comment(ir), ""))
        everything = decide(file, f"--trials={EVERY_PLAN}")
        # The default may pass over a plan although it has trials left.
        default = decide(file) if everything["tried"] else everything
        plans = executed(file, plugin, everything) if target == AMDGPU else []
    loss = (default["modelled_time"] or 1) / (everything["modelled_time"] or 1)
    return Surveyed(original.stem, target, loss, plans)


def pairs(kernel: Surveyed) -> list[Pair]:
    """Those that the executor tells apart. Plans with equal times count once."""
    distinct = {(plan.executed, plan.modelled): plan for plan in reversed(kernel.plans)}
    ordered = [distinct[key] for key in sorted(distinct)]
    found = (Pair(kernel.kernel, *two) for two in itertools.combinations(ordered, 2))
    return [pair for pair in found if pair.gap > TIE]


def print_losses(kernels: Sequence[Surveyed]) -> None:
    print(heading(["Target"], ["Kernels", "Lost by the default search", "At most"]))
    for target in sorted({kernel.target for kernel in kernels}):
        losses = [kernel.loss for kernel in kernels if kernel.target == target]
        mean = statistics.geometric_mean(losses)
        print(row([target, len(losses), f"{mean - 1:.2%}", f"{max(losses) - 1:.1%}"]))


def print_agreement(kernels: Sequence[Surveyed]) -> None:
    every = [pair for kernel in kernels for pair in pairs(kernel)]
    print(heading(["The executor's gap"], ["Pairs of plans", "Ranked alike"]))
    for least in (TIE, 1.05, 1.2):
        if found := [pair.agrees for pair in every if pair.gap > least]:
            share = statistics.mean(found)
            print(row([f"Over {least - 1:.0%}", len(found), f"{share:.1%}"]))

    by_gap = sorted((it for it in every if not it.agrees), key=lambda it: it.gap)
    widest = {pair.kernel: pair for pair in by_gap}.values()
    print("\n" + heading(["Kernel", "Plans"], ["Executor", "Planner"]))
    for pair in sorted(widest, key=lambda it: -it.gap)[:WORST]:
        one, other = pair.faster, pair.slower
        cells = [
            f"{one.plan}, {other.plan}",
            f"{one.executed:.3f}, {other.executed:.3f}",
            f"{one.modelled:.3f}, {other.modelled:.3f}",
        ]
        print(row([pair.kernel, *cells]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help="default: the corpus and the science set")
    add("--plugin", type=Path, default=PLUGIN, metavar="LIB.so")
    add("--match", default="", metavar="REGEX", help="for FOLDER/NAME.ll")
    add("--jobs", type=int, default=1, metavar="N", help="kernels at a time")
    arguments = parser.parse_args()
    try:
        paths = arguments.paths or [each.folder for each in catalog.SETS]
        files = find_files(paths, re.compile(arguments.match))
        with ThreadPoolExecutor(arguments.jobs) as pool:
            kernels = list(pool.map(partial(survey, plugin=arguments.plugin), files))
    except (SetupError, ToolError, OSError, ValueError, re.error) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print_losses(kernels)
    print()
    print_agreement(kernels)
    return 0
