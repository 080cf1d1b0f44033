"""Score stock, LLVM's best pipeline and gepsink with and without trials on the corpus.

It writes results.md, results.svg and a JSON file of every figure. The exit
status is 1 if a kernel failed to compile, 2 if the run could not start, and
otherwise 0.
"""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from corpus import builder, catalog
from reports import tables
from scoring.comparison import Failure
from scoring.measure import HEAVY_REGISTERS
from scoring.results import DEFAULT, MODES, PIPELINES, Kernel, Results, load, save
from scoring.scorer import Scorer, find_files, is_light
from tools.toolchain import PLUGIN, ROOT, SetupError, ToolError, llvm_version

JSON = ROOT / "target/results.json"


def short_name(file: str | Path) -> str:
    return "/".join(Path(file).parts[-2:])


def describe(result: Kernel | Failure) -> str:
    if isinstance(result, Failure):
        return f"FAILED: {result.stage}: {result.message}"
    kernel = result[DEFAULT]
    text = "registers {} -> {}".format(*kernel.pair("registers"))
    return f"{text} (WORSE)" if kernel.worse else text


def measure_all(arguments: argparse.Namespace) -> Results:
    scorer = Scorer(arguments.plugin, PIPELINES)
    if not arguments.paths and builder.build_all(
        catalog.CORPUS.sources, catalog.FOLDER
    ):
        raise SetupError("the corpus is incomplete")
    files = find_files(arguments.paths or [catalog.FOLDER], arguments.match)
    light = set(filter(is_light, files))
    if arguments.heavy and not (files := [file for file in files if file not in light]):
        raise SetupError("none of the kernels is heavy")

    def score(file: Path) -> Kernel | Failure:
        return scorer.score(file, with_overhead=() if file in light else MODES)

    results = Results(llvm_version(), arguments.heavy, arguments.match.pattern, [], [])
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for index, result in enumerate(pool.map(score, files)):
            name = short_name(files[index])
            print(f"[{index + 1}/{len(files)}] {name}: {describe(result)}", flush=True)
            if isinstance(result, Failure):
                results.failures.append(replace(result, file=name))
            else:
                results.kernels.append(
                    {key: replace(value, file=name) for key, value in result.items()}
                )
    return results


def report(results: Results, folder: Path) -> None:
    # The processes that measure overhead import this module, and a child's peak
    # memory is at least its parent's, so Matplotlib must not be loaded with it.
    from reports import chart

    if not results.kernels:
        raise ToolError("every kernel failed")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.md").write_text(tables.markdown(results), encoding="utf-8")
    chart.draw(results, folder / "results.svg")
    print(f"wrote {folder / 'results.md'} and {folder / 'results.svg'}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/run", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add(
        "--heavy",
        action="store_true",
        help=f"only kernels for which stock uses {HEAVY_REGISTERS} or more registers",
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
        help="use this plugin instead of building one",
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
        "--from-json",
        action="store_true",
        help="compile nothing: redraw from the figures that --json names",
    )
    add(
        "paths",
        nargs="*",
        type=Path,
        metavar="DIR_OR_FILE",
        help="single-kernel .ll files to score instead of the corpus",
    )
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if arguments.from_json and (arguments.heavy or arguments.match or arguments.paths):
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
            save(results, arguments.json)
            print(f"wrote {arguments.json}")
        report(results, arguments.output)
    except (SetupError, ToolError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, ToolError) else 2
    if results.failures:
        print(f"error: {len(results.failures)} kernels failed", file=sys.stderr)
    return 1 if results.failures else 0


if __name__ == "__main__":
    sys.exit(main())
