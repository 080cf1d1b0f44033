"""Check that rewritten kernels write what stock writes, on wild launches too.

The exit status is 1 if any does not, or a generated kernel is not judged; 2 if the
run could not start or no rewrite ran; and otherwise 0.
"""

import argparse
import itertools
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from execution import generator
from execution.boundary import with_boundary
from execution.cache import recall_evidence
from execution.kernels import is_executable
from gepsink._execute.code_object import PROCESSORS
from gepsink._execute.evidence import Evidence
from gepsink._execute.rewrites import DEFAULT, rewrite
from gepsink._execute.verdict import Tally, judge_all
from gepsink._kernels.ir import read_target
from tools import command
from tools.kernel_files import find_files
from tools.pinned import TOOLS

# From a module to its rewrites, by name.
Rewrite = Callable[[str], Mapping[str, str]]


@dataclass(frozen=True)
class Campaign:
    rewrites: Rewrite
    processors: Sequence[str]

    def judge(self, ir: str, gather: Callable[[], Evidence]) -> Tally:
        rewrites = self.rewrites(ir)
        evidence = partial(with_boundary, ir, gather, rewrites.values())
        return judge_all(TOOLS, ir, evidence, rewrites)

    def check_file(self, file: Path) -> Tally:
        tally = Tally()
        ir = file.read_text(errors="replace")
        if is_executable(ir) and (processor := read_target(ir).name) in self.processors:
            evidence = partial(recall_evidence, file.stem, ir)
            tally.add(self.judge(ir, evidence), f"{processor}: {file.stem}")
        return tally

    def check_seed(self, seed: int, processor: str) -> Tally:
        kind, tally = generator.kind(seed), Tally()
        ir = kind.module(seed, processor)
        evidence = partial(kind.evidence, seed, ir)
        if isinstance(kind, generator.Source):
            found = self.judge(ir, evidence)
        else:
            found = judge_all(TOOLS, ir, evidence, self.rewrites(ir))
        tally.add(found, f"{processor}: seed {seed}")
        return tally


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("ci/execute", description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="DIR_OR_FILE", help="one kernel a file")
    add("--generated", type=int, default=0, metavar="N", help="also N generated ones")
    add("--processor", choices=PROCESSORS, help="default: both; for --show, the first")
    add("--seed", type=int, default=0, metavar="N", help="that of the first")
    add("--show", action="store_true", help="print that one's source, and stop")
    command.add_plugin(parser)
    candidate = parser.add_mutually_exclusive_group()
    candidate.add_argument("--passes", default=DEFAULT, metavar="PIPELINE")
    candidate.add_argument("--every-plan", action="store_true")
    command.add_match(parser)
    command.add_jobs(parser)
    arguments = parser.parse_args()
    if arguments.generated < 0:
        parser.error("--generated must be at least 0")
    if not (arguments.paths or arguments.generated or arguments.show):
        parser.error("give some files, or --generated")
    return arguments


def check(arguments: argparse.Namespace) -> int:
    files = find_files(arguments.paths, arguments.match) if arguments.paths else []
    seeds = range(arguments.seed, arguments.seed + arguments.generated)
    tools = replace(TOOLS, given_plugin=arguments.plugin)
    pipelines = [] if arguments.every_plan else [arguments.passes]
    processors = [arguments.processor] if arguments.processor else PROCESSORS
    campaign = Campaign(
        partial(rewrite, tools, pipelines=pipelines, every_plan=arguments.every_plan),
        processors,
    )
    total = Tally()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        real = pool.map(campaign.check_file, files)
        kernels = itertools.product(seeds, processors)
        generated = list(pool.map(lambda it: campaign.check_seed(*it), kernels))
        for tally in (*real, *generated):
            total.add(tally)
    print("\n".join(total.lines()))
    if total.faults or any(tally.unjudged for tally in generated):
        return 1
    return 0 if total.rewrites else 2


def main() -> int:
    arguments = parse_arguments()
    if arguments.show:
        seed, processor = arguments.seed, arguments.processor or PROCESSORS[0]
        print(generator.kind(seed).source(seed, processor), end="")
        return 0
    return command.status_of(check, arguments)


if __name__ == "__main__":
    sys.exit(main())
