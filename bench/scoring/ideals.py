"""Say how much of the way to each case's ideal the default closes, in warm time.

A case is NAME.ll with NAME.ideal.ll beside it. One in a folder named needs-promise is
planned with assume-small-buffers. The exit status is 1 if a case misses the goal, 2
if the run could not start, and otherwise 0.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from corpus.binaries import Built
from corpus.program import Planned, Stock
from gepsink._execute.comparison import StockError
from gepsink._program import GepsinkError
from reports.cases import section
from scoring.benchmark import keep_trials
from scoring.case import Case
from scoring.executor import Executor, load_built
from scoring.ir_program import build_ir
from scoring.results import DEFAULT, INVENTED, PARAMETERS, PROMISED
from scoring.scorer import find_files, make_opt_command
from tools.toolchain import PLUGIN, ROOT, SetupError, ToolError

CASES = ROOT / "bench/cases/ordinary"
NEEDS_PROMISE = "needs-promise"
IDEAL = ".ideal.ll"


def warm_time(executor: Executor, built: Built, name: str) -> float:
    ran = executor.compare(load_built(built))
    if ran.differences:
        raise ToolError(f"{name} differs in {', '.join(ran.differences)}")
    return ran.warm


def measure_case(plugin: Path, file: Path) -> Case:
    name, build = file.stem, DEFAULT
    if file.parent.name == NEEDS_PROMISE:
        name, build = f"{NEEDS_PROMISE}/{name}", PROMISED
    try:
        ir = file.read_text()
        ideal = build_ir(file.with_suffix(IDEAL).read_text(), Stock())
        chosen = build_ir(ir, Planned(PARAMETERS[build], plugin))
        with Executor(file, build_ir(ir, Stock()), INVENTED) as executor:
            return Case(
                name,
                warm_time(executor, ideal, "the ideal"),
                warm_time(executor, chosen, "the choice"),
            )
    except StockError as error:
        return Case(name, error=f"stock does not run: {error}")
    except (ToolError, OSError, UnicodeDecodeError) as error:
        return Case(name, error=str(error))


def measure_cases(
    plugin: Path, jobs: int, paths: Sequence[Path] = (), match: str = ""
) -> list[Case]:
    found = find_files(paths or [CASES], re.compile(match))
    if not (files := [file for file in found if not file.name.endswith(IDEAL)]):
        raise SetupError("only ideals match")
    make_opt_command(plugin, "gepsink")  # It says if the plugin is unusable.
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(partial(measure_case, plugin.resolve()), files))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help=f"default: {CASES.relative_to(ROOT)}")
    add("--plugin", type=Path, default=PLUGIN, metavar="LIB.so")
    add("--match", default="", metavar="REGEX", help="for FOLDER/NAME.ll")
    add("--jobs", type=int, default=1, metavar="N", help="cases at a time")
    keep_trials()
    try:
        cases = measure_cases(**vars(parser.parse_args()))
    except (SetupError, GepsinkError, OSError, ValueError, re.error) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(section(cases).strip())
    return int(any(case.is_missed for case in cases))
