"""Remembers stock's launches, which take seconds to find."""

import functools
import json
from dataclasses import asdict
from pathlib import Path

from execution import known_launches
from gepsink._execute import (
    code_object,
    evidence,
    launch,
    machine,
    referee,
    sanitizer,
    search,
    signature,
    stock,
    text,
    wild,
)
from gepsink._execute.evidence import Evidence
from gepsink._execute.stock import Stock, digest, run_stock
from tools.pinned import TOOLS
from tools.toolchain import CACHE, ROOT, ToolError, llvm_version, write_atomically

METHOD = (code_object, known_launches, launch, machine, search, signature, stock)
WILD_METHOD = (evidence, referee, sanitizer, text, wild)


@functools.cache
def method_version() -> str:
    """Everything besides the kernel that stock's results depend on."""
    files = [
        file
        for folder in ("interpreter", "src")
        for file in sorted((ROOT / "check/execute" / folder).rglob("*.*"))
    ]
    files += [Path(str(module.__file__)) for module in METHOD]
    return digest(llvm_version() + "".join(file.read_text() for file in files))


def stock_entry(name: str, ir: str) -> Path:
    return CACHE / "launches" / f"{digest(method_version() + name + ir)}.json"


def recall_stock(name: str, ir: str) -> Stock:
    """`name` is SOURCE.FILE.KERNEL, by which some launches are known."""
    entry = stock_entry(name, ir)
    if not entry.exists():
        choose = functools.partial(known_launches.choose_launch, name)
        write_atomically(entry, json.dumps(asdict(run_stock(TOOLS, ir, choose))))
    return Stock.from_json(json.loads(entry.read_text()))


def recall_evidence(name: str, ir: str) -> Evidence:
    method = "".join(Path(str(module.__file__)).read_text() for module in WILD_METHOD)
    entry = CACHE / "evidence" / f"{digest(method_version() + method + name + ir)}.json"
    if not entry.exists():
        if (ordinary := recall_stock(name, ir)).obstacle or not ordinary.launch:
            raise ToolError(ordinary.obstacle)
        found = evidence.gather(TOOLS, ir, ordinary.launch)
        write_atomically(entry, json.dumps(asdict(found)))
    return Evidence.from_json(json.loads(entry.read_text()))
