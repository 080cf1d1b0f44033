"""Build kernels in each way that the benchmark compares, and execute them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from corpus import catalog
from corpus.binaries import Built
from corpus.program import Planned, Stock, Variant
from gepsink._execute.code_object import CodeObject
from gepsink._execute.comparison import StockError
from gepsink._kernels.ir import read_target
from gepsink._report import Figures
from scoring.executor import Executor, launch_kinds, load_built
from scoring.ir_program import build_ir
from scoring.results import (
    DEFAULT,
    PARAMETERS,
    PROMISED,
    SETTINGS,
    WITHOUT_TRIALS,
    Failure,
    Group,
    Score,
)
from tools.measure import is_light, measure_stock
from tools.toolchain import AMDGPU, CACHE, ToolError

STORE = "GEPSINK_TRIAL_STORE"
STOCK = "stock"
# assume-small-buffers promises fewer bytes than this.
SMALL_BUFFER = 1 << 31

Builds = dict[Path, Built | ToolError]
Builder = Callable[[Sequence[Path], Variant, int], Builds]


def keep_trials() -> None:
    """From here on, the plugin compiles a trial's module only once."""
    os.environ.setdefault(STORE, str(CACHE / "trials"))


def short_name(file: Path) -> str:
    return f"{file.parent.name}/{file.name}"


def group_of(file: Path) -> Group:
    """Kernels of no known source count with the corpus."""
    for group, kernels in {
        Group.SCIENCE: catalog.SCIENCE,
        Group.INDUCTOR: catalog.INDUCTOR,
        Group.AMREX: catalog.AMREX,
    }.items():
        if catalog.source_of(file) in kernels.sources:
            return group
    return Group.LIGHT if is_light(file) else Group.HEAVY


def build_from_ir(files: Sequence[Path], variant: Variant, jobs: int) -> Builds:
    def build(file: Path) -> Built | ToolError:
        try:
            return build_ir(file.read_text(), variant)
        except (ToolError, OSError, UnicodeDecodeError) as error:
            return ToolError(str(error))

    with ThreadPoolExecutor(jobs) as pool:
        return dict(zip(files, pool.map(build, files), strict=True))


def static_counts(built: Built) -> tuple[Figures, Figures]:
    """Those of the plugin's trials. A kernel that had none is stock."""
    record = built.record
    if record and record["before"] and record["after"]:
        return record["before"], record["after"]
    stock = measure_stock(built.stock_ir)
    counts = Figures(
        registers=stock.registers,
        spill_bytes=stock.spill_bytes,
        occupancy=stock.occupancy,
        instructions=stock.instructions,
        loop_instructions=stock.loop_instructions,
    )
    return counts, counts


def add_launch(score: Score, executor: Executor, code: CodeObject) -> None:
    buffers = executor.real.buffers.values() if executor.real else ()
    if score.build == PROMISED and any(it.size >= SMALL_BUFFER for it in buffers):
        score.obstacles[executor.kind] = "its buffers are not small"
        return
    try:
        score.launches[executor.kind] = executor.compare(code)
    except StockError as error:
        score.obstacles[executor.kind] = str(error)


def score_kernel(
    group: Group, kernel: tuple[Path, Mapping[str, Built | ToolError]]
) -> list[Score | Failure]:
    """Its builds include stock. A setting that fails to build or to run is no peer."""
    file, builds = kernel
    name, stock = short_name(file), builds[STOCK]
    if isinstance(stock, ToolError):
        return [Failure(name, STOCK, str(stock))]
    try:
        executors = [Executor(file, stock, kind) for kind in launch_kinds(file)]
    except ToolError as error:
        return [Failure(name, STOCK, str(error))]
    blank = Score(name, read_target(stock.stock_ir).name, group, "", STOCK, False)

    def score(build: str, built: Built | ToolError) -> Score:
        if isinstance(built, ToolError):
            raise built
        code = load_built(built)
        # A neighbour's plan can move the constants that a kernel reads. Its code then
        # has other addresses in it, and is executed, but is no change of its own.
        kept_stock = built.record is not None and not built.record["plan"]
        found = replace(
            blank,
            build=build,
            plan=built.record["plan_name"] if built.record else STOCK,
            changed=not kept_stock and code.digest != executors[0].code.digest,
            launches={},
            obstacles={},
            counts=static_counts(built) if build == DEFAULT else None,
        )
        for executor in executors:
            add_launch(found, executor, code)
        return found

    results: list[Score | Failure] = []
    for build in (build for build in builds if build != STOCK):
        try:
            results.append(score(build, builds[build]))
        except ToolError as error:
            results += [Failure(name, build, str(error))] * (build not in SETTINGS)
    for executor in executors:
        executor.close()
    return results


@dataclass(frozen=True)
class Stage:
    """Some kernels of one group, and the builds that they get besides stock."""

    group: Group
    files: Sequence[Path]
    variants: Mapping[str, Variant]

    def run(self, build: Builder, jobs: int) -> Iterator[Score | Failure]:
        builds: dict[Path, dict[str, Built | ToolError]] = {it: {} for it in self.files}
        for name, variant in {STOCK: Stock(), **self.variants}.items():
            print(f"{self.group.value}: building {len(builds)}: {name}", flush=True)
            for file, built in build(self.files, variant, jobs).items():
                builds[file][name] = built
        with ThreadPoolExecutor(jobs) as pool:
            for each in pool.map(partial(score_kernel, self.group), builds.items()):
                yield from each


def stages(groups: Mapping[Group, Sequence[Path]], plugin: Path) -> Iterator[Stage]:
    """Each group with the default, and then what is shown beside that."""

    def planned(*names: str) -> dict[str, Variant]:
        return {name: Planned(PARAMETERS[name], plugin) for name in names}

    for group, files in groups.items():
        yield Stage(
            group, files, planned(DEFAULT, *[PROMISED] * (group is Group.SCIENCE))
        )
    if heavy := groups.get(Group.HEAVY):
        yield Stage(Group.HEAVY, heavy, planned(WITHOUT_TRIALS))


def peer_stages(groups: Mapping[Group, Sequence[Path]]) -> Iterator[Stage]:
    heavy = groups.get(Group.HEAVY, [])
    if files := [file for file in heavy if file.parent.name == AMDGPU]:
        yield Stage(Group.HEAVY, files, SETTINGS)
