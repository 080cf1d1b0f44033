"""Build real kernels as their users do, with and without gepsink, and execute both.

It writes results.md, results.svg and a JSON file of every figure. The times are the
executor's, from a model. The exit status is 1 if a kernel failed, an output differs or
a figure is past its floor, 2 if the run could not start, and otherwise 0.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import builder, catalog
from corpus.binaries import build_many
from scoring import chart, page
from scoring.benchmark import (
    Builder,
    build_from_ir,
    group_of,
    keep_trials,
    peer_stages,
    stages,
)
from scoring.cases import measure_cases
from scoring.goals import goals
from scoring.results import PARAMETERS, Case, Failure, Group, Results, Score, load, save
from scoring.tuned import build_tuned
from tools import command, sections
from tools.kernel_files import find_files, make_opt_command
from tools.measure import HEAVY_REGISTERS
from tools.toolchain import ROOT, SetupError, llvm_version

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


def add_result(results: Results, result: Score | Case | Failure) -> None:
    if isinstance(result, Case):
        results.cases.append(result)
        print(f"{result.name}: {result.chosen:.3f} warm, ideally {result.ideal:.3f}")
    elif isinstance(result, Score):
        results.scores.append(result)
        if result.changed and result.build in PARAMETERS:
            print(describe(result), flush=True)
    elif result not in results.failures:
        results.failures.append(result)
        print(f"{result.file}, {result.stage}: FAILED: {result.message}", flush=True)


def measure_all(arguments: argparse.Namespace) -> Results:
    """The JSON file is written after each stage, for a run that is stopped."""
    plugin, jobs = arguments.plugin, arguments.jobs
    pattern = arguments.match.pattern
    make_opt_command(plugin, "gepsink")  # It says at once if the plugin is unusable.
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
                for case in measure_cases(plugin, jobs):
                    add_result(results, case)
        save(results, arguments.json)
    print(f"wrote {arguments.json}")
    return results


def errors(results: Results) -> Iterator[str]:
    if results.failures:
        yield f"builds that failed: {len(results.failures)}"
    for score in results.scores:
        if score.differs and score.build in PARAMETERS:
            yield f"{score.file} gives another output with {score.build}"
    for case in results.cases:
        if case.chosen > case.floor:
            shown = f"{case.chosen:.3f}, not at most {case.floor:.3f}"
            yield f"past its floor: the case {case.name} takes {shown}"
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
    command.add_match(parser)
    command.add_jobs(parser, os.cpu_count() or 1)
    command.add_plugin(
        parser,
        "use this plugin instead of building one (Triton has the wheel's planner)",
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
    if arguments.science and arguments.paths:
        parser.error("--science takes no files")
    is_part = arguments.heavy or arguments.science or arguments.paths
    if arguments.from_json and (is_part or arguments.match.pattern):
        parser.error("--from-json redraws a whole run; name its file with --json")
    return arguments


def run(arguments: argparse.Namespace) -> int:
    results = load(arguments.json) if arguments.from_json else measure_all(arguments)
    if not results.scores:
        return command.fail_on(["every kernel failed"])
    folder = arguments.output
    sections.write(folder / "results.md", None, page.markdown(results))
    chart.draw(results, folder / "results.svg")
    print(f"wrote {folder / 'results.md'} and {folder / 'results.svg'}")
    return command.fail_on(errors(results))


if __name__ == "__main__":
    sys.exit(command.status_of(run, parse_arguments()))
