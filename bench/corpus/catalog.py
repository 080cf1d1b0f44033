"""The sets of kernels: their sources, and where their files go."""

import shutil
from functools import cache, partial
from pathlib import Path

from corpus import clang_sources, inductor, triton_sources
from corpus.amrex import source as amrex
from corpus.builder import KernelSet, Unit
from corpus.science import cupy, gprmax, openmm, silx, viennacl
from tools.toolchain import CACHE

CORPUS = KernelSet(
    CACHE / "ir",
    {
        "triton": triton_sources.triton,
        "ggml-cuda": clang_sources.ggml_cuda,
        "clblast": clang_sources.clblast,
        "candle": clang_sources.candle,
        "ggml-opencl": clang_sources.ggml_opencl,
    },
)
SCIENCE = KernelSet(
    CACHE / "science",
    {
        "gprmax": gprmax.units,
        "cupy": cupy.units,
        "viennacl": viennacl.units,
        "silx": silx.units,
        "openmm": openmm.units,
    },
)
INDUCTOR = KernelSet(
    CACHE / "networks",
    {f"inductor-{name}": partial(inductor.units, name) for name in inductor.NETWORKS},
)
AMREX = KernelSet(CACHE / "amrex", {"amrex": amrex.units})
# PyTorch and AMReX come from conda-forge.
SETS = (CORPUS, SCIENCE, *[INDUCTOR, AMREX] * bool(shutil.which("micromamba")))

# A third of the sources. No rule or constant of the planner is ever fitted on them, so
# their figures say what to expect of kernels that it has not seen.
HELD_OUT = (
    "clblast",
    "ggml-cuda",
    "silx",
    "viennacl",
    "amrex",
    "inductor-vit",
    "inductor-efficientnet",
)


def source_of(file: str | Path) -> str:
    """Files are named SOURCE.KERNEL.ll."""
    return Path(file).name.partition(".")[0]


def unit_of(file: Path) -> Unit:
    """The compilation that gave SOURCE.UNIT[.KERNEL].ll."""
    source, name = [*file.name.split("."), ""][:2]
    for unit in units_of(source):
        if unit.name == name:
            return unit
    raise ValueError(f"{file} is no kernel of the benchmark's")


@cache
def units_of(source: str) -> list[Unit]:
    return [
        unit for it in SETS if source in it.sources for unit in it.sources[source]()
    ]


def is_held_out(file: str | Path) -> bool:
    return source_of(file) in HELD_OUT
