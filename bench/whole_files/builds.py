"""Run a row's commands and time them."""

import os
import resource
import time
from dataclasses import dataclass
from pathlib import Path

from gepsink._elf import machine_code
from gepsink._project import lock, records
from tools.toolchain import ROOT, ToolError, llvm_tool, run
from whole_files.commands import OBJECT, commands
from whole_files.rows import Row

TIMEOUT_SECONDS = 1800
# As CMake's target has them.
KEPT = "cache=cache;report=report"


@dataclass(frozen=True)
class Times:
    processor_seconds: float
    wall_seconds: float


@dataclass(frozen=True)
class Build:
    object: Path
    # All that the commands printed.
    log: str
    times: Times


def install(plugin: Path, prefix: Path) -> Path:
    """Return the config file."""
    options = [f"--plugin={plugin}", f"--prefix={prefix}"]
    run([ROOT / "install", *options, llvm_tool("clang")])
    return next(prefix.glob("lib/*.cfg"))


def hide_toolkits() -> None:
    """Leave --cuda-path as the only thing that names a ptxas, and keep no trial."""
    for variable in ("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "GEPSINK_TRIAL_STORE"):
        os.environ.pop(variable, None)
    os.environ["PATH"] = str(llvm_tool("clang").parent)


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(steps: list[list[str]], folder: Path, options: str = "") -> Build:
    """The processor time is right only if no other thread runs programs meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    given = {"GEPSINK_OPTIONS": f"{os.environ.get('GEPSINK_OPTIONS', '')};{options}"}
    used, start = seconds_of_children(), time.monotonic()
    results = [
        run(step, cwd=folder, env=given, timeout=TIMEOUT_SECONDS) for step in steps
    ]
    times = Times(seconds_of_children() - used, time.monotonic() - start)
    log = "".join(result.stdout + result.stderr for result in results)
    return Build(folder / OBJECT, log, times)


def stock_build(row: Row, folder: Path) -> Build:
    """It is timed anew, since a machine's speed changes."""
    return build(commands(row, config=None), folder)


def repeat(steps: list[list[str]], folder: Path, cold: Build) -> dict[str, Times]:
    """Build from the cache, and from a lock file. Both must give the cold code."""
    (folder / "report").mkdir(exist_ok=True)
    found = records.latest(records.read_folder(folder / "report"))
    lock.write(
        folder / "lock", {key: lock.Pin(it["plan_name"]) for key, it in found.items()}
    )
    code, times = machine_code(cold.object.read_bytes()), {}
    for kind, options in {"Warm cache": KEPT, "Locked": f"{KEPT};lock=lock"}.items():
        again = build(steps, folder, options)
        if machine_code(again.object.read_bytes()) != code:
            raise ToolError(f"a build has other code than the cold one: {kind.lower()}")
        times[kind] = again.times
    return times
