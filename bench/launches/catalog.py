"""Find a kernel's real launch."""

from functools import cache
from pathlib import Path

from launches import json_form
from launches.description import Launch
from launches.sources import COMPUTE_UNITS, cupy, gprmax, heavy, openmm, silx, viennacl

SOURCES = {
    "cupy": cupy.launches,
    "gprmax": gprmax.launches,
    "openmm": openmm.launches,
    "silx": silx.launches,
    "viennacl": viennacl.launches,
    "candle": heavy.candle,
    "clblast": heavy.clblast,
    "ggml-opencl": heavy.ggml_opencl,
    "triton": heavy.triton,
}


@cache
def written_launches(target: str) -> dict[str, Launch]:
    """By SOURCE.KERNEL."""
    return {
        f"{source}.{kernel}": launch
        for source, launches in SOURCES.items()
        for kernel, launch in launches(target).items()
    }


def real_launch(file: Path) -> Launch | None:
    """The launch of a set's TARGET/SOURCE.KERNEL.ll, if it has one."""
    beside, target = json_form.file_beside(file), file.parent.name
    if beside.exists():
        return json_form.load(beside)
    return written_launches(target).get(file.stem) if target in COMPUTE_UNITS else None
