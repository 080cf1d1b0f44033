"""Write the small sample that CI scores to DIR/TARGET/, one .ll file a kernel.

It holds some of the corpus's Triton kernels, which need only two small
downloads, and the sources in examples/.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from corpus import triton_sources
from corpus.builder import Unit, build_unit
from corpus.clang_frontend import Cuda, OpenCl
from gepsink._kernels.clang import PORTABLE
from gepsink._kernels.user_file import SOURCE_SUFFIXES
from tools.toolchain import ROOT, SetupError, ToolError

TRITON_KERNELS = (
    "liger_rms_bwd",
    "liger_rope",
    "fla_h_fwd",
    "fla_gla_o",
    "fla_recurrent",
)


def units() -> Iterator[tuple[str, Unit]]:
    triton = {unit.name: unit for unit in triton_sources.triton()}
    for name in TRITON_KERNELS:
        yield f"triton.{name}", triton[name]
    for file in sorted((ROOT / "examples").iterdir()):
        if file.suffix in SOURCE_SUFFIXES:
            source, options = file.read_text(), [f"-I{file.parent}"]
            is_opencl = file.suffix == ".cl"
            program = (
                OpenCl(source, options)
                if is_opencl
                else Cuda(source, [*PORTABLE, *options])
            )
            yield f"examples.{file.stem}", Unit(file.stem, program)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args().folder
    try:
        for prefix, unit in units():
            for target in unit.targets:
                print(f"building {target}/{prefix}", flush=True)
                outcome = build_unit(unit, prefix, folder / target, known={})
                if not outcome.kept:
                    raise ToolError(f"it gave no kernel: {outcome.dropped}")
    except (SetupError, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
