"""Turn the benchmark's kernels into jobs for the harness."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from corpus import builder, catalog
from corpus.clang_frontend import OpenCl
from corpus.triton_frontend import import_triton
from gepsink._harness.job import Job, matches
from gepsink._kernels.ir import read_target
from gepsink._kernels.machine_code import run_llc
from gepsink.benchmark._arguments import Buffer, CompiledLaunch
from gpu.modelled import with_modelled_times
from gpu.variants import DEFAULT, SMALL_BUFFERS, Settings, compile_variants
from launches.catalog import SOURCES, real_launch, written_launches
from launches.contents import width
from launches.description import Argument, Launch
from launches.shorthand import NULL, f32, i32, numbers, output
from launches.signature import checked_symbol
from tools.pinned import TOOLS
from tools.toolchain import AMDGPU, ToolError

# Compiles one source file. It can be sent to another process.
Task = Callable[[], list[Job]]
# The source of the kernels of `python -m gepsink.benchmark`, and its variants' names.
OWN = "benchmark"
OWN_NAMES = {"gepsink": DEFAULT, "assume_small_buffers": SMALL_BUFFERS}


def unit_jobs(files: list[Path], settings: Settings) -> list[Job]:
    jobs = []
    for file, variants in compile_variants(files, settings).items():
        ir, launch = file.read_text(), real_launch(file)
        assert launch
        try:
            symbol = checked_symbol(launch, run_llc(TOOLS, ir, read_target(ir)))
        except ValueError as error:
            raise ToolError(f"{file.stem}: {error}") from None
        jobs.append(
            with_modelled_times(Job(file.stem, symbol, launch, variants), launch)
        )
    return jobs


def wanted_sources(match: str, target: str) -> Iterator[tuple[str, builder.KernelSet]]:
    """Those that are not built yet are known by their names and written launches."""
    for kernels in catalog.SETS:
        built = (file.stem for file in (kernels.folder / target).glob("*.ll"))
        known = [*written_launches(target), *built, *kernels.sources]
        found = {catalog.source_of(name) for name in known if matches(match, name)}
        yield from ((source, kernels) for source in kernels.sources if source in found)


def corpus_tasks(match: str, settings: Settings) -> Iterator[tuple[str, Task]]:
    """This builds the kernels that are missing."""
    target = settings.target
    for source, kernels in wanted_sources(match, target):
        units = [unit for unit in catalog.units_of(source) if target in unit.targets]
        if source not in SOURCES and not any(unit.launch for unit in units):
            continue
        built = builder.build_source(source, units, kernels.folder / target)
        for unit in units:
            # libclc takes the global offset from where AMD's run time has other data.
            if target == AMDGPU and isinstance(unit.program, OpenCl):
                continue
            name = f"{source}.{unit.name}"
            own = (f for f in built if f"{f.stem}.".startswith(f"{name}."))
            if files := [f for f in own if matches(match, f.stem) and real_launch(f)]:
                yield name, partial(unit_jobs, files, settings)


def described(launch: CompiledLaunch) -> Launch:
    def argument(value: Buffer | float) -> Argument:
        if isinstance(value, Buffer):
            make = output if value.is_output else numbers
            return make(value.element, value.size // width(value.element))
        return i32(value) if isinstance(value, int) else f32(value)

    arguments = {name: argument(value) for name, value in launch.arguments.items()}
    arguments |= {"global_scratch": NULL, "profile_scratch": NULL}
    return Launch(launch.grid, launch.block, arguments, launch.dynamic_shared_bytes)


def own_jobs(match: str, settings: Settings) -> list[Job]:
    import_triton()
    from gepsink.benchmark import _launches, _variants

    _variants.pretend_gpu(settings.target)
    jobs = []
    for launch in _launches.LAUNCHES:
        if matches(match, name := f"{OWN}.{launch.name}"):
            job = _variants.make_job(launch, _variants.compile_variants(launch))
            for variant in job.variants:
                variant.names = [OWN_NAMES.get(each, each) for each in variant.names]
            assert isinstance(job.launch, CompiledLaunch)
            if DEFAULT not in job.variants[0].names:
                real = described(job.launch)
                jobs.append(
                    with_modelled_times(replace(job, name=name, launch=real), real)
                )
    return jobs


def tasks(match: str, settings: Settings) -> dict[str, Task]:
    return dict(corpus_tasks(match, settings)) | {
        OWN: partial(own_jobs, match, settings)
    }
