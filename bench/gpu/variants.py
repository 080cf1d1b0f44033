"""Build kernels as its users would, with and without gepsink."""

import re
import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus.binaries import Built, build_files
from corpus.program import Planned, Stock
from gepsink._harness.job import FORCED, PLANNER, STOCK, Variant
from launches.catalog import real_launch
from tools.toolchain import CACHE, ToolError

DEFAULT, SMALL_BUFFERS = "default", "assume-small-buffers"
DECISIONS = CACHE / "gpu-decisions"
# ELF's e_shoff and e_shnum; sh_type, sh_addr, sh_offset, sh_size and sh_link; and
# st_name, st_shndx, st_value and st_size.
HEADER = struct.Struct("<40xQ12xH")
SECTION, SYMBOL = struct.Struct("<4xI8xQQQI20x"), struct.Struct("<I2xHQQ")
SYMBOL_TABLE = 2
# A cubin's EIATTR_KPARAM_INFO up to its alignment and state space, for `.ptr .shared`.
SHARED_PARAMETER = re.compile(rb"(\x04\x17\x0c\0{5}.{4}).\xf2", re.DOTALL)


@dataclass(frozen=True)
class Settings:
    target: str
    plugin: Path
    has_every_plan: bool


def function_code(elf: bytes, symbol: str) -> bytes:
    start, count = HEADER.unpack_from(elf)
    sections = list(SECTION.iter_unpack(elf[start : start + count * SECTION.size]))
    [(_, _, start, size, names)] = [s for s in sections if s[0] == SYMBOL_TABLE]
    for name, section, value, length in SYMBOL.iter_unpack(elf[start : start + size]):
        if elf.startswith(f"{symbol}\0".encode(), sections[names][2] + name):
            _, address, offset, *_ = sections[section]
            return elf[offset + value - address :][:length]
    raise ToolError(f"the binary has no {symbol}")


def loadable(binary: bytes) -> bytes:
    """CUDA's driver refuses a whole cubin if a kernel has an OpenCL `local` parameter.

    This gives what ptxas writes for a plain integer there, with the same machine code.
    """
    return SHARED_PARAMETER.sub(lambda found: found[1] + b"\0\xf0", binary)


def has_small_buffers(file: Path) -> bool:
    """Whether its launch keeps the promise. If not, the variant would fault."""
    launch = real_launch(file)
    assert launch
    return all(buffer.size < 1 << 31 for buffer in launch.buffers.values())


def add(variants: dict[bytes, Variant], name: str, built: Built, choice: Any) -> None:
    """`choice` is the planner's record of the kernel, or of one of its trials."""
    new = Variant([], loadable(built.binary))
    if choice:
        new.plan = choice["plan_name"]
        if time := choice["modelled_time"]:
            new.models[PLANNER] = time
    variants.setdefault(function_code(built.binary, built.symbol), new).names.append(
        name
    )


def compile_variants(
    files: list[Path], settings: Settings
) -> dict[Path, list[Variant]]:
    """For those kernels of one source file whose default is a plan. Stock is first."""

    def build(some: list[Path], *parameters: str) -> dict[Path, Built]:
        way = Planned((*parameters, f"cache={DECISIONS}"), settings.plugin)
        return dict(zip(some, build_files(some, way), strict=True))

    default = build(files)
    choices = {f: b.record for f, b in default.items() if b.record and b.record["plan"]}
    if not (planned := list(choices)):
        return {}
    variants: dict[Path, dict[bytes, Variant]] = {file: {} for file in planned}
    for file, stock in zip(planned, build_files(planned, Stock()), strict=True):
        add(variants[file], STOCK, stock, None)
        add(variants[file], DEFAULT, default[file], choices[file])
    if small := [file for file in planned if has_small_buffers(file)]:
        for file, built in build(small, SMALL_BUFFERS).items():
            add(variants[file], SMALL_BUFFERS, built, built.record)
    losers: dict[str, dict[Path, Any]] = defaultdict(dict)
    for file, choice in choices.items() if settings.has_every_plan else ():
        for trial in choice["tried"]:
            if trial["plan"] not in (0, choice["plan"]):
                losers[trial["plan_name"]][file] = trial
    for plan, trials in sorted(losers.items()):
        for file, built in build(list(trials), name := f"{FORCED}{plan}").items():
            add(variants[file], name, built, trials[file])
    return {file: list(found.values()) for file, found in variants.items()}
