"""Compare the planner's modelled time with the executor's warm time, on every plan.

It also says what the default choice loses, in warm time, against the choice among all
plans. The launches are the invented ones.
"""

import argparse
import itertools
import re
import statistics
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from corpus import catalog
from corpus.binaries import Built
from corpus.program import Planned, Stock
from gepsink._execute.comparison import StockError
from gepsink._kernels.ir import read_target
from gepsink._markdown import heading, row
from gepsink._program import GepsinkError
from gepsink._report import Tried
from scoring.benchmark import keep_trials
from scoring.executor import Executor, load_built
from scoring.ir_program import build_ir
from scoring.results import INVENTED
from scoring.scorer import find_files
from tools.toolchain import PLUGIN, SetupError, ToolError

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
    # The default's warm time over that of the plan chosen when every plan is tried.
    loss: float
    # With stock first.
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


def tried(built: Built) -> list[Tried]:
    return built.record["tried"] if built.record else []


def survey(file: Path, plugin: Path) -> Surveyed | None:
    """None if stock does not run."""
    ir = file.read_text()

    def build(*parameters: str) -> Built:
        return build_ir(ir, Planned(parameters, plugin))

    def warm(built: Built) -> float:
        return executor.compare(load_built(built)).warm

    try:
        with Executor(file, build_ir(ir, Stock()), INVENTED) as executor:
            everything = build(f"trials={EVERY_PLAN}")
            plans = [Timed("stock", 1.0, 1.0)]
            for it in tried(everything):
                executed = warm(build(f"plan={it['plan_name']}"))
                plans.append(Timed(it["plan_name"], it["modelled_time"], executed))
            loss = warm(build()) / warm(everything)
    except StockError:
        return None
    except ToolError as error:
        raise ToolError(f"{file}: {error}") from None
    return Surveyed(file.stem, read_target(ir).name, loss, plans)


def pairs(kernel: Surveyed) -> list[Pair]:
    """Those that the executor tells apart. Plans with equal times count once."""
    distinct = {(plan.executed, plan.modelled): plan for plan in reversed(kernel.plans)}
    ordered = [distinct[key] for key in sorted(distinct)]
    found = (
        Pair(f"{kernel.target}/{kernel.kernel}", *two)
        for two in itertools.combinations(ordered, 2)
    )
    return [pair for pair in found if pair.gap > TIE]


def print_losses(kernels: Sequence[Surveyed]) -> None:
    print(heading(["Target"], ["Kernels", "Warm time lost by the default", "At most"]))
    for target in sorted({kernel.target for kernel in kernels}):
        losses = [kernel.loss for kernel in kernels if kernel.target == target]
        mean = statistics.geometric_mean(losses)
        print(row([target, len(losses), f"{mean - 1:.2%}", f"{max(losses) - 1:.1%}"]))


def print_agreement(kernels: Sequence[Surveyed]) -> None:
    every: list[Pair] = []
    print(heading(["Target", "The executor's gap"], ["Pairs of plans", "Ranked alike"]))
    for target in sorted({kernel.target for kernel in kernels}):
        ours = [pair for it in kernels if it.target == target for pair in pairs(it)]
        every += ours
        for least in (TIE, 1.05, 1.2):
            if found := [pair.agrees for pair in ours if pair.gap > least]:
                share = f"{statistics.mean(found):.1%}"
                print(row([target, f"Over {least - 1:.0%}", len(found), share]))

    by_gap = sorted((it for it in every if not it.agrees), key=lambda it: it.gap)
    widest = {pair.kernel: pair for pair in by_gap}.values()
    print("\n" + heading(["Kernel", "Plans"], ["Warm time", "Modelled time"]))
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
    add("paths", nargs="*", type=Path, help="default: all the sets")
    add("--plugin", type=Path, default=PLUGIN, metavar="LIB.so")
    add("--match", default="", metavar="REGEX", help="for FOLDER/NAME.ll")
    add("--jobs", type=int, default=1, metavar="N", help="kernels at a time")
    arguments = parser.parse_args()
    plugin = arguments.plugin.resolve()
    keep_trials()
    try:
        paths = arguments.paths or [each.folder for each in catalog.SETS]
        files = find_files(paths, re.compile(arguments.match))
        with ThreadPoolExecutor(arguments.jobs) as pool:
            found = list(pool.map(partial(survey, plugin=plugin), files))
    except (
        SetupError,
        GepsinkError,
        ToolError,
        OSError,
        ValueError,
        re.error,
    ) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    kernels = [kernel for kernel in found if kernel]
    print(f"Stock runs in {len(kernels)} of {len(files)} kernels.\n")
    print_losses(kernels)
    print()
    print_agreement(kernels)
    return 0
