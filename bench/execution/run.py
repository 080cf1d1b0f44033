"""Execute gfx942 and sm_90 kernels on the CPU, with and without a pass pipeline.

The exit status is 1 if any output differs or a candidate fails where stock does
not, 2 if the run could not start or no kernel ran, and otherwise 0, however good
or bad the figures are.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

from execution.kernels import (
    Comparison,
    Failure,
    NotRun,
    Transform,
    compare_file,
    run_passes,
)
from execution.report import Results, print_report
from gepsink._execute.code_object import PROCESSORS
from tools import command
from tools.kernel_files import find_files
from tools.toolchain import SetupError


def substitute(other: Path) -> Transform:
    try:
        text = other.read_text()
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"cannot read {other}: {error}") from None
    return lambda _ir, _target: text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin", type=Path, metavar="LIB.so", help="a pass plugin")
    candidate = parser.add_mutually_exclusive_group(required=True)
    candidate.add_argument("--passes", metavar="PIPELINE", help="opt's pipeline")
    candidate.add_argument(
        "--against",
        type=Path,
        metavar="OTHER.ll",
        help="take this file, which has the same signature, as the candidate",
    )
    parser.add_argument(
        "--real",
        action="store_true",
        help="run each kernel's real launch, in place of an invented one",
    )
    command.add_match(parser)
    command.add_json(parser)
    command.add_jobs(parser)
    parser.add_argument("paths", nargs="+", type=Path, metavar="DIR_OR_FILE")
    arguments = parser.parse_args()
    one_file = len(arguments.paths) == 1 and not arguments.paths[0].is_dir()
    if arguments.against and (arguments.plugin or not one_file):
        parser.error("--against takes one file to compare with, and no plugin")
    return arguments


def execute(arguments: argparse.Namespace) -> int:
    files = find_files(arguments.paths, arguments.match)
    if arguments.against:
        transform = substitute(arguments.against)
    else:
        transform = run_passes(arguments.plugin, arguments.passes)
    compare = partial(compare_file, transform=transform, real=arguments.real)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        compared = list(pool.map(compare, files))
    if not any(compared):
        raise SetupError(f"no .ll file for {' or '.join(PROCESSORS)} matches")
    results = Results(
        kernels=[result for result in compared if isinstance(result, Comparison)],
        failures=[result for result in compared if isinstance(result, Failure)],
        not_run=[result for result in compared if isinstance(result, NotRun)],
    )
    print_report(results)
    if arguments.json:
        arguments.json.write_text(json.dumps(asdict(results), indent=2) + "\n")
    if results.failures or results.differing:
        return 1
    return 0 if results.kernels else 2


def main() -> int:
    return command.status_of(execute, parse_arguments())
