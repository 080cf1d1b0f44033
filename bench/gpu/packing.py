"""Pack the kernels whose default is a plan, for bench/gpu/launch to time on a GPU."""

import argparse
import math
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from corpus.catalog import source_of
from gepsink._harness.job import PLANNER, WARM, Job
from gpu import manifest
from gpu.jobs import Task, tasks
from gpu.variants import DEFAULT, Settings
from tools import command
from tools.toolchain import AMDGPU, NVPTX, SetupError, ToolError, llvm_version

MIB = 1 << 20
# This leaves the manifest room in 60 MiB, and the checkout room in 64.
MOST_BINARY_BYTES = 54 * MIB


def expected_change(job: Job) -> float:
    [models] = [variant.models for variant in job.variants if DEFAULT in variant.names]
    return abs(math.log(models.get(WARM) or models.get(PLANNER, 1)))


def in_order(jobs: list[Job]) -> list[Job]:
    """The sources take turns, each with the largest change that it has left."""
    seen: Counter[str] = Counter()
    turns = []
    for job in sorted(jobs, key=expected_change, reverse=True):
        seen[source_of(job.name)] += 1
        turns.append((seen[source_of(job.name)], job))
    return [job for _, job in sorted(turns, key=lambda turn: turn[0])]


def within_size(jobs: list[Job]) -> list[Job]:
    kept: list[Job] = []
    binaries: set[bytes] = set()
    for job in jobs:
        wider = binaries | {variant.binary for variant in job.variants}
        if sum(map(len, wider)) > MOST_BINARY_BYTES:
            print(f"{job.name}: left out, since the kit is full")
        else:
            kept, binaries = [*kept, job], wider
    return kept


def compile_all(work: dict[str, Task], processes: int) -> tuple[list[Job], bool]:
    """Also return whether a source file failed, which loses only its own kernels."""
    jobs, has_failed = [], False
    with ProcessPoolExecutor(processes) as pool:
        futures = {name: pool.submit(task) for name, task in work.items()}
        for name, future in futures.items():
            try:
                jobs += (found := future.result())
            except ToolError as error:
                print(f"error: {name}: {error}", file=sys.stderr)
                has_failed = True
            else:
                print(f"{name}: kernels with a plan: {len(found)}", flush=True)
    return jobs, has_failed


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/gpu/compile", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("--target", choices=(NVPTX, AMDGPU), default=NVPTX, help="default: %(default)s")
    add("--match", default="", metavar="TEXT", help="only names that contain this")
    add(
        "--every-plan", action="store_true", help="also the plans that lost their trial"
    )
    command.add_jobs(parser, os.cpu_count() or 1)
    command.add_plugin(parser, "use this plugin instead of building one")
    manifest.add_folder(parser)
    return parser.parse_args()


def pack(options: argparse.Namespace) -> int:
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    settings = Settings(options.target, options.plugin, options.every_plan)
    jobs, has_failed = compile_all(tasks(options.match, settings), options.jobs)
    if not jobs:
        raise SetupError(f"no kernel with {options.match!r} in its name gets a plan")
    jobs = within_size(in_order(jobs))
    manifest.save(manifest.Kit(options.target, f"LLVM {llvm_version()}", jobs), folder)
    files = [folder / manifest.FILE, *(folder / manifest.BINARIES).iterdir()]
    size = sum(file.stat().st_size for file in files) / MIB
    print(f"wrote {len(jobs)} kernels in {size:.1f} MiB to {folder}")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(command.status_of(pack, parse()))
