"""Write the IR of a generated kernel."""

import random
from dataclasses import dataclass

from gepsink._kernels.ir import AMDGPU, NVPTX

THREADS = 256


@dataclass(frozen=True)
class Spelling:
    triple: str
    kernel: str
    attributes: str
    thread: str
    group: str
    private: int  # the address space of an alloca
    registers: dict[int, str]  # the constraint for each width


SPELLINGS = {
    AMDGPU: Spelling(
        "amdgcn-amd-amdhsa",
        "amdgpu_kernel",
        f'"amdgpu-flat-work-group-size"="1,{THREADS}"',
        "amdgcn.workitem.id.x",
        "amdgcn.workgroup.id.x",
        5,
        {32: "v", 64: "v"},
    ),
    NVPTX: Spelling(
        "nvptx64-nvidia-cuda",
        "ptx_kernel",
        f'"target-features"="+ptx80" "nvvm.maxntid"="{THREADS}"',
        "nvvm.read.ptx.sreg.tid.x",
        "nvvm.read.ptx.sreg.ctaid.x",
        0,
        {32: "r", 64: "l"},
    ),
}


class Writer:
    """With `is_twin`, the back end can see nothing of what passes `watched`."""

    def __init__(
        self, seed: int, processor: str, is_twin: bool, parameters: str
    ) -> None:
        self.random, self.is_twin = random.Random(seed), is_twin
        self.processor, self.spelling = processor, SPELLINGS[processor]
        self.lines = [
            f'target triple = "{self.spelling.triple}"\n',
            f"define {self.spelling.kernel} void @generated({parameters}) #0 {{",
            "entry:",
        ]
        self.block = "%entry"
        self.thread = self.define(f"call i32 @llvm.{self.spelling.thread}()")
        self.group = self.define(f"call i32 @llvm.{self.spelling.group}()")

    def emit(self, line: str) -> None:
        self.lines.append(f"  {line}")

    def define(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.emit(f"{name} = {instruction}")
        return name

    def op(self, opcode: str, bits: int, left: object, right: object) -> str:
        return self.define(f"{opcode} i{bits} {left}, {right}")

    def select(self, condition: str, bits: int, then: object, otherwise: object) -> str:
        return self.define(
            f"select i1 {condition}, i{bits} {then}, i{bits} {otherwise}"
        )

    def resize(self, value: str, old: int, new: int, signed: bool = False) -> str:
        cast = "trunc" if new < old else "sext" if signed else "zext"
        return value if old == new else self.define(f"{cast} i{old} {value} to i{new}")

    def watched(self, bits: int, value: object) -> str:
        if not self.is_twin:
            return str(value)
        register = self.spelling.registers[bits]
        return self.define(f'call i{bits} asm "", "={register},0"(i{bits} {value})')

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")
        self.block = f"%{name}"

    def begin_loop(self, bits: int, carried: str) -> tuple[str, str]:
        """Return a counter from 0, and what the loop carries, which starts as given."""
        loop, before = f"loop{len(self.lines)}", self.block
        self.emit(f"br label %{loop}")
        self.label(loop)
        phi = "phi i{} [ {}, {} ], [ %{}.{}, %{} ]".format
        counter = self.define(phi(bits, 0, before, loop, "next", loop))
        return counter, self.define(phi(64, carried, before, loop, "carried", loop))

    def end_loop(self, bits: int, counter: str, trips: str, carried: str) -> None:
        loop = self.block
        self.emit(f"{loop}.next = add nuw nsw i{bits} {counter}, 1")
        self.emit(f"{loop}.carried = xor i64 {carried}, 1")
        more = self.op("icmp slt", bits, f"{loop}.next", trips)
        self.emit(f"br i1 {more}, label {loop}, label {loop}.done")
        self.label(f"{loop[1:]}.done")

    def mix(self, digest: str, value: str) -> str:
        return self.op("add", 64, self.op("mul", 64, digest, 1000003), value)

    def finish(self) -> str:
        self.emit("ret void")
        attributes = f'"target-cpu"="{self.processor}" {self.spelling.attributes}'
        return "\n".join([*self.lines, f"}}\n\nattributes #0 = {{ {attributes} }}\n"])
