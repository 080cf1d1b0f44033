"""Time torch.compile with empty caches, with and without gepsink.

It runs the stand-in H100 of the tests, whose autotuner takes no time, and keeps any
config that does not spill. It needs micromamba. The exit status is 1 past the floor.
"""

import argparse
import json
import os
import resource
import tempfile
import time
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import gepsink
from gepsink import _program
from gepsink._markdown import Markup
from tools import packages, sections
from tools.command import add_page
from tools.toolchain import ROOT, run

MODEL = ROOT / "test/python/inductor/model.py"
TARGET, FLOOR = 1.6, 1.75
DYNAMIC = "settings['dynamic'] = True"
# The function of model.py, and its settings.
CASES = {
    "A transformer's block": ("block", ""),
    "The same with dynamic shapes": ("block", DYNAMIC),
    "Images with dynamic shapes and `max_autotune_pointwise`": (
        "images",
        f"{DYNAMIC}; config.max_autotune_pointwise = True",
    ),
}


class Start(NamedTuple):
    kernels: int
    binaries: int
    processor_seconds: float
    wall_seconds: float


def link_package(folder: Path) -> None:
    """For PyTorch's Python, which must see nothing else of ours."""
    (folder / "gepsink").symlink_to(Path(gepsink.__file__).parent)
    (folder / "bin").symlink_to(_program.path().parent)
    (folder / "gepsink.dist-info").mkdir()
    metadata = distribution("gepsink").read_text("METADATA") or ""
    (folder / "gepsink.dist-info/METADATA").write_text(metadata)


def start(function: str, statement: str) -> Start:
    def spent() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, time.monotonic()

    with tempfile.TemporaryDirectory() as folder:
        link_package(Path(folder))
        path = [folder, str(MODEL.parent), str(packages.triton("3.7.1"))]
        variables = {
            "PYTHONPATH": os.pathsep.join(path),
            "TORCHINDUCTOR_CACHE_DIR": f"{folder}/cache",
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
        }
        command: list[str | Path] = [
            packages.torch_python(),
            MODEL,
            function,
            statement,
        ]
        before = spent()
        said = run(command, env=os.environ | variables).stdout
        seconds = (end - first for first, end in zip(before, spent(), strict=True))
        result = json.loads(said.splitlines()[-1])
        return Start(result["kernels"], result["loaded"], *seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_page(parser)
    page, rows, highest = parser.parse_args().page, [], 0.0
    for name, (function, settings) in CASES.items():
        stock, ours = (start(function, f"{settings}\n{it}") for it in ("", "enable()"))
        ratio = ours.processor_seconds / stock.processor_seconds
        wall, highest = ours.wall_seconds / stock.wall_seconds, max(highest, ratio)
        figures = [stock.kernels, stock.binaries, f"{ratio:.2f}", f"{wall:.2f}"]
        rows.append([Markup(name), *figures, "yes" if ratio <= TARGET else "NO"])
    introduction = (
        "Written by `bench/cold-start`. The times are multiples of stock's for the"
        " whole process, with no workers.\n"
        f"The target is {TARGET}, and the floor {FLOOR}."
    )
    titles = ["Kernels", "Configs", "Processor time", "Wall time", "Met"]
    print(text := f"{introduction}\n\n{sections.grid(['Model'], titles, rows)}")
    if page:
        sections.write(page, sections.Added.COLD_START, text)
    return int(highest > FLOOR)
