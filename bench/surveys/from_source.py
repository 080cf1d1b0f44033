"""Check that clang gives the science set, from source, the plans that opt gives its IR.

Text loses the order of use lists, so clang and llc may compile even stock differently.
The exit status is 1 if a plan differs where stock's figures don't, 2 if the run could
not start, and otherwise 0.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from corpus import builder, catalog
from corpus.binaries import Built, build_many
from corpus.program import Planned
from gepsink._program import GepsinkError
from gepsink._project.records import Record
from scoring.benchmark import build_from_ir, keep_trials
from tools.toolchain import AMDGPU, NVPTX, PLUGIN, SetupError, ToolError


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--plugin", type=Path, default=PLUGIN, metavar="LIB.so")
    add("--target", choices=(AMDGPU, NVPTX), default=AMDGPU)
    add("--jobs", type=int, default=1, metavar="N", help="builds at a time")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    plugin = arguments.plugin.resolve()
    keep_trials()
    count = planned = different = unexplained = 0
    try:
        if builder.build_all(catalog.SCIENCE.sources, catalog.SCIENCE.folder):
            return 2
        for file, wanted, found in survey(plugin, arguments.target, arguments.jobs):
            count, planned = count + 1, planned + bool(wanted["plan"])
            if found["plan_name"] != wanted["plan_name"]:
                same_stock = found["before"] == wanted["before"]
                different, unexplained = different + 1, unexplained + same_stock
                print(
                    f"{file.stem}: {wanted['plan_name']} from opt,",
                    f"{found['plan_name']} from clang",
                    *["(whose stock code differs too)"] * (not same_stock),
                )
    except (SetupError, ToolError, GepsinkError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{count} kernels, {planned} with a plan from opt: {different} differ")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
