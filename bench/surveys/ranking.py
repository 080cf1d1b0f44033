"""Compare the planner's modelled time with the executor's warm time, on every plan.

It also says what the default choice loses, in warm time, against the choice among all
plans. The launches are the invented ones. The exit status is 1 if a plan writes another
output than stock, 2 if the run could not start, and otherwise 0.
"""

import argparse
import itertools
import shlex
import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from corpus import catalog
from corpus.binaries import Built
from corpus.program import Planned, Stock
from gepsink._execute.comparison import StockError
from gepsink._kernels.ir import read_target
from gepsink._markdown import code
from gepsink._report import Tried
from scoring.benchmark import keep_trials
from scoring.executor import Executor, load_built
from scoring.ir_program import build_ir
from scoring.results import INVENTED
from tools import command, sections
from tools.kernel_files import find_files
from tools.toolchain import ToolError

# Far more trials than there are plans, so that no estimate keeps a plan from one.
EVERY_PLAN = 1000
# The executor calls two plans equal if their times are closer than this.
TIE = 1.01
GAPS = (TIE, 1.05, 1.2)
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
    # Those that write another output than stock.
    differing: list[str] = field(default_factory=list)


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
    differing: list[str] = []

    def build(*parameters: str) -> Built:
        return build_ir(ir, Planned(parameters, plugin))

    def warm(built: Built) -> float:
        ran = executor.compare(load_built(built))
        if ran.differences and built.record:
            differing.append(built.record["plan_name"])
        return ran.warm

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
    return Surveyed(file.stem, read_target(ir).name, loss, plans, differing)


def pairs(kernel: Surveyed) -> list[Pair]:
    """Those that the executor tells apart. Plans with equal times count once."""
    distinct = {(plan.executed, plan.modelled): plan for plan in reversed(kernel.plans)}
    ordered = [distinct[key] for key in sorted(distinct)]
    found = (
        Pair(f"{kernel.target}/{kernel.kernel}", *two)
        for two in itertools.combinations(ordered, 2)
    )
    return [pair for pair in found if pair.gap > TIE]


def target_rows(kernels: Sequence[Surveyed]) -> Iterator[list[object]]:
    for target in sorted({kernel.target for kernel in kernels}):
        ours = [kernel for kernel in kernels if kernel.target == target]
        every = [pair for kernel in ours for pair in pairs(kernel)]
        losses = [kernel.loss for kernel in ours]
        alike = ([it.agrees for it in every if it.gap > least] for least in GAPS)
        yield [
            *[target, len(ours)],
            *(f"{statistics.mean(it):.1%} of {len(it)}" if it else "-" for it in alike),
            *[f"{statistics.geometric_mean(losses) - 1:.2%}", f"{max(losses) - 1:.1%}"],
        ]


def summary(kernels: Sequence[Surveyed]) -> str:
    columns = ["Kernels", *(f"Over {least - 1:.0%} apart" for least in GAPS)]
    columns += ["Lost by the default", "At most"]
    return (
        "Of the pairs of plans whose warm times are so far apart, the planner's model "
        "ranks these alike.\nThe last two columns give the warm time that the default "
        "loses against a search of every plan.\n\n"
        + sections.grid(["Target"], columns, target_rows(kernels))
    )


def worst_rows(kernels: Sequence[Surveyed]) -> Iterator[list[str]]:
    """The widest pair that the models rank differently, in each of a few kernels."""
    wrong = (pair for it in kernels for pair in pairs(it) if not pair.agrees)
    widest = {pair.kernel: pair for pair in sorted(wrong, key=lambda it: it.gap)}
    for pair in sorted(widest.values(), key=lambda it: -it.gap)[:WORST]:
        one, other = pair.faster, pair.slower
        yield [
            pair.kernel,
            f"{one.plan}, {other.plan}",
            f"{one.executed:.3f}, {other.executed:.3f}",
            f"{one.modelled:.3f}, {other.modelled:.3f}",
        ]


def rank(arguments: argparse.Namespace) -> int:
    keep_trials()
    paths = arguments.paths or [each.folder for each in catalog.SETS]
    files = find_files(paths, arguments.match)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        found = pool.map(partial(survey, plugin=arguments.plugin), files)
        kernels = [kernel for kernel in found if kernel]
    print(f"Stock runs in {len(kernels)} of {len(files)} kernels.\n")
    columns = ["Kernel", "Plans"], ["Warm time", "Modelled time"]
    print(summary(kernels), sections.grid(*columns, worst_rows(kernels)), sep="\n\n")
    if arguments.page and kernels:
        pattern = arguments.match.pattern
        author = code(
            shlex.join(["bench/ranking", *["--match", pattern] * bool(pattern)])
        )
        part = " for some of the kernels" * bool(arguments.paths)
        text = f"Written by {author}{part}. {summary(kernels)}"
        sections.write(arguments.page, sections.Added.RANKING, text)
    return command.fail_on(
        f"{it.target}/{it.kernel} gives another output with {plan}"
        for it in kernels
        for plan in dict.fromkeys(it.differing)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="default: all the sets")
    command.add_plugin(parser)
    command.add_match(parser)
    command.add_jobs(parser)
    command.add_page(parser)
    return command.status_of(rank, parser.parse_args())
