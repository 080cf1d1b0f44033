"""Build real kernels as their users do, with and without gepsink, and execute both.

It writes results.md, results.svg and a JSON file of every figure. The times are the
executor's, from a model. The exit status is 1 if a kernel failed, an output differs or
a figure is past its floor, 2 if the run could not start, and otherwise 0.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from corpus import builder, catalog
from corpus.binaries import build_many
from gepsink._program import GepsinkError
from reports import page
from scoring.benchmark import (
    STORE,
    Builder,
    build_from_ir,
    group_of,
    keep_trials,
    peer_stages,
    short_name,
    stages,
)
from scoring.comparison import Failure
from scoring.goals import goals
from scoring.ideals import measure_cases
from scoring.measure import HEAVY_REGISTERS
from scoring.overhead import REPEATS
from scoring.results import PARAMETERS, Group, Results, Score, load, save
from scoring.scorer import Scorer, find_files
from scoring.tuned import build_tuned
from tools.toolchain import PLUGIN, ROOT, SetupError, ToolError, llvm_version

JSON = ROOT / "target/results.json"


def describe(result: Score) -> str:
    parts = [f"{result.file}, {result.build}: {result.plan}"]
    for kind, run in result.launches.items():
        parts.append(f"{kind} launch {run.warm:.3f} warm, {run.streamed:.3f} streamed")
    parts += [f"{kind} launch not run" for kind in result.obstacles]
    parts += ["SLOWER"] * result.is_slower + ["OUTPUT DIFFERS"] * result.differs
    return "; ".join(parts)


def grouped_files(arguments: argparse.Namespace) -> dict[Group, list[Path]]:
    sets, groups = list(catalog.SETS), list(Group)
    if arguments.science:
        sets, groups = [catalog.SCIENCE], [Group.SCIENCE]
    if arguments.heavy:
        sets, groups = [catalog.CORPUS], [Group.HEAVY]
    for kernels in () if arguments.paths else sets:
        if builder.build_all(kernels.sources, kernels.folder):
            raise SetupError("the corpus is incomplete")
    files = find_files(arguments.paths or [it.folder for it in sets], arguments.match)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        found = list(zip(files, pool.map(group_of, files), strict=True))
    parts = {group: [file for file, it in found if it is group] for group in groups}
    if not any(parts.values()):
        raise SetupError("none of the kernels is heavy")
    return {group: part for group, part in parts.items() if part}


def add_result(results: Results, result: Score | Failure) -> None:
    if isinstance(result, Score):
        results.scores.append(result)
        if result.changed and result.build in PARAMETERS:
            print(describe(result), flush=True)
    elif result not in results.failures:
        results.failures.append(result)
        print(f"{result.file}, {result.stage}: FAILED: {result.message}", flush=True)


def add_costs(
    results: Results, scorer: Scorer, files: Sequence[Path], jobs: int
) -> None:
    os.environ.pop(STORE)
    with ThreadPoolExecutor(jobs) as pool:
        scored = list(pool.map(partial(scorer.score, with_overhead=True), files))
    for file, result in zip(files, scored, strict=True):
        if isinstance(result, Failure):
            results.failures.append(result)
        elif result.overhead:
            results.costs[short_name(file)] = result.overhead


def measure_all(arguments: argparse.Namespace) -> Results:
    """The JSON file is written after each stage, for a run that is stopped."""
    plugin, jobs = arguments.plugin.resolve(), arguments.jobs
    pattern = arguments.match.pattern
    scorer = Scorer(plugin, "gepsink")  # It says at once if the plugin is unusable.
    options = ["--science"] * arguments.science + ["--heavy"] * arguments.heavy
    options += ["--no-tuned"] * arguments.no_tuned
    options += ["--match", pattern] * bool(pattern) + [*map(str, arguments.paths)]
    results = Results(llvm_version(), options)
    groups = grouped_files(arguments)
    build: Builder = build_from_ir if arguments.paths else build_many
    todo = [(stage, build) for stage in stages(groups, plugin)]
    # The peer's settings are options of the compilers, so they need source.
    if not (arguments.paths or arguments.no_tuned):
        todo += [(stage, build_tuned) for stage in peer_stages(groups)]
    keep_trials()
    for stage, build in todo:
        for result in stage.run(build, jobs):
            add_result(results, result)
        if not (pattern or arguments.paths or stage.group in results.whole):
            results.whole.append(stage.group)
            if stage.group is Group.SCIENCE:
                results.cases.extend(measure_cases(plugin, jobs))
        save(results, arguments.json)
    if arguments.retime:
        add_costs(results, scorer, groups.get(Group.HEAVY, []), jobs)
        save(results, arguments.json)
    print(f"wrote {arguments.json}")
    return results


def report(results: Results, folder: Path) -> None:
    # The processes that measure overhead import this module, and a child's peak
    # memory is at least its parent's, so Matplotlib must not be loaded with it.
    from reports import chart

    if not results.scores:
        raise ToolError("every kernel failed")
    page.write(results, folder / "results.md")
    chart.draw(results, folder / "results.svg")
    print(f"wrote {folder / 'results.md'} and {folder / 'results.svg'}")


def errors(results: Results) -> Iterator[str]:
    if results.failures:
        yield f"builds that failed: {len(results.failures)}"
    for score in results.scores:
        if score.differs and score.build in PARAMETERS:
            yield f"{score.file} gives another output with {score.build}"
    for goal, figure in goals(results):
        if not goal.holds(figure):
            shown, floor = goal.show(figure), goal.show(goal.floor)
            yield f"past its floor: {goal.name} is {shown}, not at most {floor}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/run", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    parts = parser.add_mutually_exclusive_group()
    parts.add_argument(
        "--science",
        action="store_true",
        help="only the science set and the cases, with their goals",
    )
    parts.add_argument(
        "--heavy",
        action="store_true",
        help=f"only the corpus's kernels with {HEAVY_REGISTERS} or more registers",
    )
    add("--match", default="", metavar="REGEX", help="only TARGET/NAME.ll with a match")
    add(
        "--jobs",
        type=int,
        default=os.cpu_count() or 1,
        metavar="N",
        help="kernels at a time (default: one for each processor)",
    )
    add(
        "--plugin",
        type=Path,
        default=PLUGIN,
        metavar="LIB.so",
        help="use this plugin instead of building one (Triton has the wheel's planner)",
    )
    add(
        "--output",
        type=Path,
        default=ROOT / "docs",
        metavar="DIR",
        help="where the tables and the chart go (default: docs)",
    )
    add(
        "--json",
        type=Path,
        default=JSON,
        metavar="FILE",
        help=f"where the figures go (default: {JSON.relative_to(ROOT)})",
    )
    add(
        "--no-tuned",
        action="store_true",
        help="leave out stock with its best settings, which is slow the first time",
    )
    costs = parser.add_mutually_exclusive_group()
    costs.add_argument(
        "--retime",
        action="store_true",
        help="also measure the processor time and memory that opt takes for each heavy "
        f"kernel; an outlier is timed {REPEATS} times, and the least counts",
    )
    costs.add_argument("--no-cost", action="store_true", help="don't (the default)")
    add(
        "--from-json",
        action="store_true",
        help="compile nothing: redraw from the figures that --json names",
    )
    add(
        "paths",
        nargs="*",
        type=Path,
        metavar="DIR_OR_FILE",
        help="single-kernel .ll files to build by opt and llc, instead of the sets",
    )
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if arguments.science and arguments.paths:
        parser.error("--science takes no files")
    is_part = arguments.heavy or arguments.science or arguments.match or arguments.paths
    if arguments.from_json and is_part:
        parser.error("--from-json redraws a whole run; name its file with --json")
    try:
        arguments.match = re.compile(arguments.match)
    except re.error as error:
        parser.error(f"--match: {error}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    try:
        if arguments.from_json:
            results = load(arguments.json)
        else:
            results = measure_all(arguments)
        report(results, arguments.output)
    except (SetupError, GepsinkError, ToolError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, ToolError) else 2
    messages = list(errors(results))
    for message in messages:
        print(f"error: {message}", file=sys.stderr)
    return 1 if messages else 0


if __name__ == "__main__":
    sys.exit(main())
