"""Compile a kernel to a code object, and read what it takes to start it."""

import hashlib
import json
import struct
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gepsink import _program
from gepsink._toolchain.process import ToolError, run
from gepsink._toolchain.tools import Tools

PROGRAM = "gepsink-execute"
LLVM_TOOLS = ("opt", "llc", "ld.lld", "llvm-objdump", "llvm-readobj")
SHF_WRITE, SHF_ALLOC = 1, 2
RELOCATIONS = ("R_AMDGPU_ABS64", "R_AMDGPU_RELATIVE64")
# Three words, and the name "AMDGPU".
NOTE_HEADER = struct.Struct("<4xI4x8x")


class Symbol(NamedTuple):
    address: int
    size: int


class Descriptor(NamedTuple):
    """The fields of the HSA kernel descriptor that a launch needs."""

    lds_bytes: int
    scratch_bytes: int
    entry_offset: int
    resources: int  # COMPUTE_PGM_RSRC2
    properties: int  # KERNEL_CODE_PROPERTIES


@dataclass(frozen=True)
class CodeObject:
    """A linked kernel. Addresses count from the start of the image."""

    digest: str
    listing: str
    image: bytes
    pointers: dict[int, int]  # where the image holds an address, and which
    symbols: dict[str, Symbol]
    writable_from: int
    metadata: dict[str, Any]
    descriptor: Descriptor
    entry: int

    @property
    def registers(self) -> int:
        return int(self.metadata[".vgpr_count"])

    @property
    def is_opencl(self) -> bool:
        return self.metadata.get(".language") == "OpenCL C"

    def uses_group_id(self, axis: int) -> bool:
        return bool(self.descriptor.resources >> (7 + axis) & 1)


class Elf:
    """What llvm-readobj says of a file."""

    def __init__(self, tools: Tools, file: Path) -> None:
        self.file, self.data = file, file.read_bytes()
        parts = ["--sections", "--symbols", "--dyn-symbols", "--relocations"]
        command = [str(tools.llvm_tool("llvm-readobj")), "--elf-output-style=JSON"]
        (self.report,) = json.loads(run([*command, *parts, file]).stdout)
        self.sections = [entry["Section"] for entry in self.report["Sections"]]

    def contents(self, section: dict[str, Any]) -> bytes:
        if section["Type"]["Name"] == "SHT_NOBITS":
            return bytes(section["Size"])
        return self.data[section["Offset"] :][: section["Size"]]

    def with_flag(self, flag: int) -> list[dict[str, Any]]:
        return [one for one in self.sections if one["Flags"]["Value"] & flag]

    def image(self) -> bytes:
        image = b""
        for section in self.with_flag(SHF_ALLOC):
            image = image.ljust(section["Address"], b"\0") + self.contents(section)
        return image

    def symbols(self) -> dict[str, Symbol]:
        entries = (entry["Symbol"] for entry in self.report["Symbols"])
        return {e["Name"]["Name"]: Symbol(e["Value"], e["Size"]) for e in entries}

    def pointers(self) -> dict[int, int]:
        pointers = {}
        for section in self.report["Relocations"]:
            for entry in (wrapped["Relocation"] for wrapped in section["Relocs"]):
                if (kind := entry["Type"]["Name"]) not in RELOCATIONS:
                    raise ToolError(f"unknown relocation type {kind}")
                symbol = self.report["DynamicSymbols"][entry["Symbol"]["Value"]]
                pointers[entry["Offset"]] = symbol["Symbol"]["Value"] + entry["Addend"]
        return pointers

    def kernel_metadata(self) -> dict[str, Any]:
        notes = [one for one in self.sections if one["Type"]["Name"] == "SHT_NOTE"]
        note = self.contents(notes[0]) if notes else b""
        if b"amdhsa.kernels" not in note:
            raise ToolError("the target triple must be amdgcn-amd-amdhsa")
        (size,) = NOTE_HEADER.unpack_from(note)
        packed = self.file.with_suffix(".msgpack")
        packed.write_bytes(note[NOTE_HEADER.size :][:size])
        text = run([_program.path(PROGRAM), "metadata", packed]).stdout
        kernels: list[dict[str, Any]] = json.loads(text)["amdhsa.kernels"]
        if len(kernels) != 1:
            raise ToolError("expected exactly one kernel")
        return kernels[0]


def load(tools: Tools, linked: Path) -> CodeObject:
    elf = Elf(tools, linked)
    image, metadata, symbols = elf.image(), elf.kernel_metadata(), elf.symbols()
    address = symbols[metadata[".symbol"]].address
    descriptor = Descriptor(*struct.unpack_from("<II8xq28xIH", image, address))
    return CodeObject(
        digest=hashlib.sha256(image).hexdigest(),
        listing=run([tools.llvm_tool("llvm-objdump"), "-d", linked]).stdout,
        image=image,
        pointers=elf.pointers(),
        symbols=symbols,
        writable_from=max((s["Address"] for s in elf.with_flag(SHF_WRITE)), default=0),
        metadata=metadata,
        descriptor=descriptor,
        entry=address + descriptor.entry_offset,
    )


def compile_kernel(tools: Tools, ir: str, options: Sequence[str]) -> CodeObject:
    """Run llc -O3 and ld.lld on a module with one kernel."""
    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        compiled, linked = Path(scratch, "kernel.o"), Path(scratch, "kernel.co")
        llc = tools.llvm_tool("llc")
        run([llc, "-O3", *options, "-filetype=obj", "-o", compiled], stdin=ir)
        run([tools.llvm_tool("ld.lld"), "-shared", compiled, "-o", linked])
        return load(tools, linked)
