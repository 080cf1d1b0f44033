"""Plans a whole module of IR, with trials in the wheel's own back ends."""

import contextlib
import json
import os
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

from gepsink import _program
from gepsink._dialect import Respelled, respell
from gepsink._options import Globs, Place, checked, of_call
from gepsink._program import GepsinkError
from gepsink._report import Report, Row, tabulate
from gepsink._toolchain import nvidia

__all__ = ["GepsinkError", "PlannedIR", "plan_file", "plan_ir"]

BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
# Text keeps any bytes that are not UTF-8.
ENCODING = "utf-8", "surrogateescape"


def environment() -> dict[str, str]:
    """Triton's ptxas goes last on the path."""
    folders = os.get_exec_path()
    folders += [str(folder / "bin") for folder in nvidia.triton_folders()]
    return {**os.environ, "PATH": os.pathsep.join(folders)}


def read_text(file: Path) -> Respelled | None:
    """None for bitcode, and for a file of which the program will say what is wrong."""
    with contextlib.suppress(OSError):
        if not (data := file.read_bytes()).startswith(BITCODE):
            return respell(data.decode(*ENCODING))
    return None


def plan_file(
    file: Path,
    name: str,
    output: Path | None,
    parameters: list[str],
    processor: str,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> tuple[list[Row], str]:
    """Return a row for each function, and the warnings. Errors call the file `name`."""
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        if text := read_text(file):
            file = Path(folder, "input")
            file.write_bytes(text.text.encode(*ENCODING))
        request = {
            "request": "file",
            "name": os.fsencode(name).decode(errors="replace"),
            "parameters": parameters,
            "processor": (text and text.processor) or processor,
            "triple": text and text.triple,
        }
        paths = [file, *filter(None, [output])]
        with _program.conversation(*paths, env=environment()) as program:
            program.send(request, is_last=True)
            for answer in map(json.loads, program.answers):
                if "starting" in answer:
                    progress(answer["starting"], len(rows) + 1, answer["of"])
                else:
                    rows.append(answer)
            return rows, program.end()


class PlannedIR(str):
    """A module's text. `report` says what happened to each function."""

    report: Report


def plan_ir(
    ir: str,
    processor: str = "",
    *,
    trials: int | None = None,
    plan: int | str | None = None,
    assume_no_wrap: bool = False,
    assume_small_buffers: bool = False,
    any_processor: bool = False,
    timeout: int | None = None,
    ptxas: Place = None,
    ptxas_options: str = "",
    cache: Place = None,
    report: Place = None,
    lock: Place = None,
    refresh: bool = False,
    profile: Place = None,
    only: Globs = (),
    skip: Globs = (),
) -> PlannedIR:
    """Plan the functions of an optimized module for AMDGPU or NVPTX, given as text.

    `processor`, such as gfx942 or sm_90, is needed if the module names none. The other
    parameters are the pass's, and None gives its default. The result is LLVM 22's text,
    and must go straight to a back end. Raises GepsinkError if the module can't be read.
    """
    parameters = checked(of_call(plan_ir, locals()))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "module.ll")
        file.write_bytes(ir.encode(*ENCODING))
        rows, messages = plan_file(file, "module", file, parameters, processor)
        planned = PlannedIR(file.read_bytes().decode(*ENCODING))
    for message in messages.splitlines():
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    planned.report = tabulate(rows)
    return planned
