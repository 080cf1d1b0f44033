"""Compile sm_90 kernels to cubins, for stock and for each distinct plan.

The cubins and their manifest go to a folder that bench/gpu/launch reads.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import manifest
from arguments import Launch
from corpus import builder, catalog, triton_frontend, triton_sources
from corpus_launches import LAUNCHES
from manifest import Entry, Manifest
from scoring.scorer import make_opt_command
from tools.toolchain import NVPTX, PLUGIN, SetupError, ToolError, llvm_version
from variants import compile_variants


def kernel_set(launch: Launch) -> builder.KernelSet:
    return catalog.SCIENCE if catalog.is_science(launch.file) else catalog.CORPUS


def ir_file(launch: Launch) -> Path:
    return kernel_set(launch).folder / NVPTX / f"{launch.file}.ll"


def build_missing_sources(launches: list[Launch]) -> None:
    for launch in launches:
        if not ir_file(launch).exists():
            kernels, source = kernel_set(launch), catalog.source_of(launch.file)
            units = [
                unit for unit in kernels.sources[source]() if NVPTX in unit.targets
            ]
            builder.build_source(source, units, kernels.folder / NVPTX)


def dynamic_shared_bytes(launch: Launch) -> int:
    """Only the Triton kernels have any, and only Triton knows how much."""
    if not launch.file.startswith("triton."):
        return 0
    [(library, kernel)] = [
        pair
        for pair in triton_sources.kernels()
        if f"triton.{pair[1].name}" == launch.file
    ]
    _, metadata = triton_frontend.lower(library, kernel, NVPTX)
    if metadata["global_scratch_size"] or metadata["profile_scratch_size"]:
        raise ToolError(f"{launch.name} needs scratch memory, which it is not given")
    return int(metadata["shared"])


def summary(entry: Entry) -> str:
    default = entry.variants[entry.default].names[0]
    line = f"{entry.launch}: {len(entry.variants)} cubins; the default is {default}"
    if trades := ", ".join(variant.names[0] for variant in entry.trades()):
        line += f"; instructions for occupancy: {trades}"
    return line


def compile_launch(plugin: Path, folder: Path, launch: Launch, shared: int) -> Entry:
    try:
        ir = ir_file(launch).read_text()
        entry = compile_variants(launch, ir, shared, plugin, folder)
    except ToolError as error:
        raise ToolError(f"{launch.name}: {error}") from None
    print(summary(entry), flush=True)
    return entry


def compile_all(launches: list[Launch], plugin: Path, folder: Path, jobs: int) -> None:
    make_opt_command(plugin, "gepsink")  # fails before any long work
    build_missing_sources(launches)
    shared = [dynamic_shared_bytes(launch) for launch in launches]

    folder.mkdir(parents=True, exist_ok=True)
    (folder / manifest.FILE).unlink(missing_ok=True)
    for name in LAUNCHES:
        for stale in folder.glob(f"{name}.*.cubin"):
            stale.unlink()
    with ThreadPoolExecutor(jobs) as pool:
        entries = list(
            pool.map(partial(compile_launch, plugin, folder), launches, shared)
        )
    manifest.save(Manifest(llvm_version(), entries), folder)
    size = sum(file.stat().st_size for file in folder.glob("*.cubin"))
    print(f"wrote {size / 2**20:.1f} MiB to {folder}")


def main() -> int:
    parser = argparse.ArgumentParser(
        "bench/gpu/compile", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("--match", default="", metavar="TEXT", help="only names that contain this")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="kernels at once")
    add(
        "--plugin",
        type=Path,
        default=PLUGIN,
        metavar="LIB.so",
        help="use this plugin instead of building one",
    )
    add(
        "folder",
        nargs="?",
        type=Path,
        default=manifest.FOLDER,
        help="default: target/gpu",
    )
    arguments = parser.parse_args()
    launches = [launch for name, launch in LAUNCHES.items() if arguments.match in name]
    if not launches:
        parser.error(f"--match fits none of {', '.join(LAUNCHES)}")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        compile_all(launches, arguments.plugin, arguments.folder, arguments.jobs)
    except (SetupError, ToolError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, ToolError) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
