"""Check that clang gives the science set, from source, the plans that opt gives its IR.

Text loses the order of use lists, so clang and llc may compile even stock differently.
The exit status is 1 if a plan differs where stock's figures don't, 2 if the run could
not start, and otherwise 0.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from corpus import builder, catalog
from corpus.binaries import Built, build_many
from corpus.program import Planned
from gepsink._project.records import Record
from scoring.benchmark import build_from_ir, keep_trials
from tools import command
from tools.toolchain import AMDGPU, NVPTX, ToolError


def record_of(file: Path, built: Built | ToolError) -> Record:
    if isinstance(built, ToolError):
        raise ToolError(f"{file.stem}: {built}")
    assert built.record
    return built.record


def survey(
    plugin: Path, target: str, jobs: int
) -> Iterator[tuple[Path, Record, Record]]:
    """Yield each file with opt's choice and clang's."""
    files, variant = catalog.SCIENCE.files(target), Planned(plugin=plugin)
    by_opt, by_clang = (it(files, variant, jobs) for it in (build_from_ir, build_many))
    for file in files:
        yield file, record_of(file, by_opt[file]), record_of(file, by_clang[file])


def compare(arguments: argparse.Namespace) -> int:
    if builder.build_all(catalog.SCIENCE.sources, catalog.SCIENCE.folder):
        return 2
    keep_trials()
    count = planned = different = unexplained = 0
    for file, wanted, found in survey(
        arguments.plugin, arguments.target, arguments.jobs
    ):
        count, planned = count + 1, planned + bool(wanted["plan"])
        if found["plan_name"] != wanted["plan_name"]:
            same_stock = found["before"] == wanted["before"]
            different, unexplained = different + 1, unexplained + same_stock
            print(
                f"{file.stem}: {wanted['plan_name']} from opt,",
                f"{found['plan_name']} from clang",
                *["(whose stock code differs too)"] * (not same_stock),
            )
    print(f"{count} kernels, {planned} with a plan from opt: {different} differ")
    return 1 if unexplained else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=(AMDGPU, NVPTX), default=AMDGPU)
    command.add_plugin(parser)
    command.add_jobs(parser)
    return command.status_of(compare, parser.parse_args())
