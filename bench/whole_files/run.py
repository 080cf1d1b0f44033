"""Build real HIP and CUDA files with and without the plugin, and compare the objects.

The exit status is 1 if a check fails or a cost is past its floor, 2 if the run could
not start, and otherwise 0.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tools import command, sections
from tools.toolchain import ToolError
from whole_files import builds, cost, judge, objects, waves
from whole_files.commands import commands
from whole_files.judge import Failure, Figures, Verdict
from whole_files.report import page_section, report
from whole_files.rows import Row, rows
from whole_files.settings import Settings


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    command.add_match(parser, "rows whose name, such as 'cub.cu sm_90 -O2 -g',")
    command.add_plugin(parser)
    command.add_jobs(parser)
    command.add_json(parser)
    command.add_page(parser)
    arguments = parser.parse_args()
    arguments.rows = [row for row in rows() if arguments.match.search(str(row))]
    if not arguments.rows:
        parser.error("\n  ".join(["--match fits none of the rows:", *map(str, rows())]))
    # Rows that run side by side disturb each other's times.
    arguments.is_timed = not arguments.match.pattern and arguments.jobs == 1
    if arguments.page and not arguments.is_timed:
        parser.error("--page needs all rows, and one job")
    return arguments


def figures(build: builds.Build, settings: Settings) -> dict[str, Figures]:
    if settings.is_cuda:
        kernels = objects.read_cubin(build.object, build.log, settings.processor)
    else:
        kernels = objects.read_code_object(build.object)
    occupancy = partial(waves.occupancy, settings.processor)
    return {
        name: Figures(kernel.registers, kernel.spill_bytes, occupancy(kernel))
        for name, kernel in kernels.items()
    }


def run_row(config: Path, row: Row) -> Verdict | Failure:
    print(f"building {row}", file=sys.stderr, flush=True)
    try:
        with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
            stock = builds.stock_build(row, Path(scratch, "stock"))
            steps, folder = commands(row, config), Path(scratch, "planned")
            planned = builds.build(steps, folder, builds.KEPT)
            kernels = judge.changes(
                figures(stock, row.settings), figures(planned, row.settings)
            )
            again = builds.repeat(steps, folder, planned)
    except ToolError as error:
        return Failure(str(row), str(error))
    remarks = judge.remarks(planned.log, kernels)
    warnings = judge.new_warnings(stock.log, planned.log)
    return Verdict(
        str(row), kernels, remarks, warnings, stock.times, planned.times, again
    )


def run_rows(arguments: argparse.Namespace) -> int:
    work = arguments.rows * (cost.RUNS if arguments.is_timed else 1)
    with tempfile.TemporaryDirectory(prefix="gepsink-") as prefix:
        config = builds.install(arguments.plugin, Path(prefix))
        # This fetches the packages, which the workers must not do at once.
        for row in arguments.rows:
            commands(row, config)
        # Processes, so that each counts the time of its own children.
        pool = ProcessPoolExecutor(arguments.jobs, initializer=builds.hide_toolkits)
        with pool:
            results = list(pool.map(partial(run_row, config), work))
    verdicts = cost.quickest(it for it in results if isinstance(it, Verdict))
    failures = [result for result in results if isinstance(result, Failure)]
    print(report(verdicts, failures))
    if arguments.json:
        record = {
            "rows": [asdict(verdict) for verdict in verdicts],
            "failures": [asdict(failure) for failure in failures],
        }
        arguments.json.write_text(json.dumps(record, indent=2) + "\n")
    if arguments.page and verdicts:
        sections.write(
            arguments.page, sections.Added.BUILD_TIMES, page_section(verdicts)
        )
    missed = judge.missed_targets(verdicts, failures)
    if arguments.is_timed:
        dear = [it.kind for it in cost.costs(verdicts) if not it.holds]
        missed += [f"builds of this kind cost too much: {kind}" for kind in dear]
    else:
        print("\nThe floors of the costs are skipped: they need all rows, and one job.")
    return command.fail_on(missed)


def main() -> int:
    return command.status_of(run_rows, parse_arguments())
