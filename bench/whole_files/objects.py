"""What each kernel of a final object uses. Nothing here comes from the plugin."""

import re
from collections import defaultdict
from dataclasses import dataclass
from math import prod
from pathlib import Path

from tools import packages
from tools.toolchain import llvm_tool, run

# For these, nvlink's figure includes the shared memory that the driver reserves.
RESERVED_IN_LINK = {"sm_90": 1024}


@dataclass(frozen=True)
class Resources:
    registers: int
    spill_bytes: int
    shared_bytes: int
    # The most in a block, if the object says.
    threads: int | None
    # AMDGPU's. The accumulators are among the registers.
    accumulators: int = 0
    scalar_registers: int = 0


def read_code_object(path: Path) -> dict[str, Resources]:
    notes = run([llvm_tool("llvm-readelf"), "--notes", path]).stdout
    kernels = {}
    for entry in re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"^(?: {4})?\.(\w+): +(\S+)$", entry, re.MULTILINE))
        kernels[fields["name"]] = Resources(
            registers=int(fields["vgpr_count"]),
            spill_bytes=int(fields["private_segment_fixed_size"]),
            shared_bytes=int(fields["group_segment_fixed_size"]),
            threads=int(fields["max_flat_workgroup_size"]),
            accumulators=int(fields.get("agpr_count", 0)),
            scalar_registers=int(fields["sgpr_count"]),
        )
    return kernels


def read_cubin(path: Path, log: str, processor: str) -> dict[str, Resources]:
    """`log` has the -v reports of the ptxas, and of any nvlink, that made the cubin."""
    dump = run([packages.whole_cuda() / "bin/cuobjdump", "--dump-elf", path]).stdout
    sections = {
        title: body
        for title, _, body in (
            section.partition("\n") for section in re.split(r"\n(?=\.)", dump)
        )
    }
    kernels = reports(log, r"Compiling entry function '(\S+)'")
    if linked := reports(log, r"nvlink info *: Function properties for '(\S+)'"):
        # Each function was compiled once, and the link adds up a kernel's needs.
        functions = reports(log, r"ptxas info *: Function properties for (\S+)")
        calls = call_graph(sections)
        kernels = {
            name: report + "".join(functions.get(f, "") for f in reached(name, calls))
            for name, report in linked.items()
        }
    reserved = RESERVED_IN_LINK.get(processor, 0) if linked else 0
    return {
        name: Resources(
            registers=numbers(r"[Uu]sed (\d+) registers", report)[0],
            spill_bytes=sum(numbers(r"(\d+) bytes spill stores", report)),
            shared_bytes=max(shared_bytes(report) - reserved, 0),
            threads=launch_bound(sections[f".nv.info.{name}"]),
        )
        for name, report in kernels.items()
    }


def numbers(pattern: str, text: str) -> list[int]:
    return [int(number) for number in re.findall(pattern, text)]


def reports(log: str, heading: str) -> dict[str, str]:
    """The text from each heading to the next, by the name in the heading."""
    parts = re.split(heading, log)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def shared_bytes(report: str) -> int:
    return next(iter(numbers(r"(\d+) bytes smem", report)), 0)


def launch_bound(info: str) -> int | None:
    bound = re.search(r"EIATTR_(?:MAX_THREADS|REQNTID)\n.*\n\s*Value:(.*)", info)
    return prod(int(extent, 16) for extent in bound[1].split()) if bound else None


def call_graph(sections: dict[str, str]) -> dict[str, set[str]]:
    symbols = re.findall(
        r"^ *(0x\w+) .* (\S+)$", sections[".section .symtab"], re.MULTILINE
    )
    names = {int(index, 16): name for index, name in symbols}
    calls = defaultdict(set)
    # What follows this mark is about function pointers.
    direct = sections[".nv.callgraph"].partition("<0,-2>")[0]
    for caller, callee in re.findall(r"<(\d+),(\d+)>", direct):
        calls[names[int(caller)]].add(names[int(callee)])
    return calls


def reached(kernel: str, calls: dict[str, set[str]]) -> list[str]:
    """The kernel, and every function that it may call."""
    found = [kernel]
    for function in found:
        found += sorted(calls[function].difference(found))
    return found
