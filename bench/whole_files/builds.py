"""Run a row's commands and time them. Stock's builds are cached."""

import hashlib
import json
import os
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from scoring.overhead import usage_of_children
from tools.toolchain import CACHE, ROOT, llvm_tool, run, write_atomically
from whole_files.commands import CUDA_HEADERS, HIP_HEADERS, OBJECT, commands
from whole_files.rows import Row

TIMEOUT_SECONDS = 1800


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
    """Leave --cuda-path as the only thing that names a ptxas."""
    for variable in ("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"):
        os.environ.pop(variable, None)
    os.environ["PATH"] = str(llvm_tool("clang").parent)


def build(steps: list[list[str]], folder: Path) -> Build:
    """The processor time is right only if no other thread runs programs meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    used, start = usage_of_children().seconds, time.monotonic()
    results = [run(step, cwd=folder, timeout=TIMEOUT_SECONDS) for step in steps]
    times = Times(usage_of_children().seconds - used, time.monotonic() - start)
    log = "".join(result.stdout + result.stderr for result in results)
    return Build(folder / OBJECT, log, times)


def stock_build(row: Row, scratch: Path) -> Build:
    steps = commands(row, config=None)
    # The packages' versions are in their paths.
    files = [row.source, *HIP_HEADERS.rglob("*.h"), *CUDA_HEADERS.rglob("*.h")]
    clang = run([llvm_tool("clang"), "--version"]).stdout
    inputs = json.dumps([steps, clang, sorted(file.read_text() for file in files)])
    folder = CACHE / "whole-files" / hashlib.sha256(inputs.encode()).hexdigest()
    record = folder / "build.json"
    if not record.exists():
        fresh = build(steps, scratch)
        write_atomically(folder / OBJECT, fresh.object.read_bytes())
        write_atomically(record, json.dumps([fresh.log, asdict(fresh.times)]))
    log, times = json.loads(record.read_text())
    return Build(folder / OBJECT, log, Times(**times))
