"""Finds the nvdisasm with which gepsink-plan lists the cubins of trials."""

import contextlib
import functools
import os
from collections.abc import Iterator
from importlib.metadata import distributions

from triton import knobs

from gepsink._program import ask
from gepsink._toolchain import nvidia

MISSING = (
    "no nvdisasm that was found reads {}: install the package nvidia-cuda-nvdisasm,"
    " or name another in TRITON_NVDISASM_PATH"
)


def programs() -> Iterator[object]:
    """Triton's own, those of NVIDIA's wheels, and those of a toolkit."""
    with contextlib.suppress(RuntimeError):
        yield knobs.nvidia.nvdisasm.path
    for wheel in distributions(name="nvidia-cuda-nvdisasm"):
        yield from (it.locate() for it in wheel.files or [] if it.name == "nvdisasm")
    yield from (os.path.join(folder, "nvdisasm") for folder in os.get_exec_path())
    yield from (root / "bin/nvdisasm" for root in nvidia.toolkits())


@functools.cache
def find(architecture: str) -> str | None:
    """`architecture` is as in Triton's options: sm90."""
    processor = architecture.replace("sm", "sm_")
    found: str | None = ask(
        "nvdisasm", programs=list(map(str, programs())), processor=processor
    )
    return found
