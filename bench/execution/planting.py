"""Put a wrong constant into one address of a kernel.

The way from the constant to the access is copied, so that no other use sees it:

    %row = urem i32 %id, 30351            %plant.0 = urem i32 %id, 30352
    %at = getelementptr ..., i32 %row     %plant.1 = getelementptr ..., i32 %plant.0
    load float, ptr %at                   load float, ptr %plant.1
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gepsink._execute import text
from gepsink._execute.text import NAME, Instruction
from tools.toolchain import llvm_tool, run

CASTS = ("zext", "sext", "trunc", "addrspacecast", "inttoptr", "ptrtoint")
# The operand of a buffer intrinsic that follows its resource.
BUFFER_OFFSET = re.compile(rf"ptr\.buffer\.\w.*ptr addrspace\(8\) [^,]*, i32 ({NAME})")
# That of Triton's inline assembly for a load, a store or an atomic.
ASM_POINTER = re.compile(
    rf'asm sideeffect ".*\.global.*".*[( ](ptr addrspace\(1\)) ({NAME})'
)
CONSTANT = re.compile(r"(?:i\d+ )?(-?\d+)")


@dataclass(frozen=True)
class Plant:
    ir: str
    access: Instruction
    kind: str  # of the address
    address: str
    way: tuple[Instruction, ...]  # from the one with the constant to the address
    operand: int
    error: int

    def __str__(self) -> str:
        first = self.way[0]
        return f"{first.name} = {first.opcode} {', '.join(self.wrong_operands)}"

    @property
    def wrong_operands(self) -> list[str]:
        operands = list(self.way[0].operands)
        kind, space, value = operands[self.operand].rpartition(" ")
        operands[self.operand] = f"{kind}{space}{int(value) + self.error}"
        return operands

    def copies(self) -> tuple[list[str], str]:
        """Return lines without poison flags, and the wrong address that they make."""
        lines: list[str] = []
        for number, it in enumerate(self.way):
            operands = ", ".join(it.operands if number else self.wrong_operands)
            if number:
                operands = rename(operands, self.way[number - 1].name, number - 1)
            lines.append(f"  %plant.{number} = {it.opcode} {operands}")
        return lines, f"%plant.{len(lines) - 1}"

    def replace_access(self, *lines: str) -> str:
        return self.ir.replace(f"\n{self.access.line}\n", "\n".join(["", *lines, ""]))

    def wrong_module(self) -> str:
        lines, _ = self.copies()
        access = rename(self.access.line, self.address, len(lines) - 1)
        return self.replace_access(*lines, access)

    def probe(self, only_if_wrong: bool = False) -> str:
        """A module that traps at the access; or there, if the address would differ."""
        lines, wrong = self.copies()
        lines.append(f"  %plant.differs = icmp ne {self.kind} {self.address}, {wrong}")
        condition = "%plant.differs" if only_if_wrong else "true"
        call = f"  call void @trap.if(i1 {condition})"
        return self.replace_access(*lines, call, self.access.line) + text.TRAP_IF

    def is_provably_right(self) -> bool:
        """As when the error is in bits that are masked or shifted out."""
        passes = "-passes=function(instcombine<no-verify-fixpoint>,bdce,gvn),strip"
        right, wrong = (
            run([llvm_tool("opt"), "-S", passes], stdin=plant.wrong_module()).stdout
            for plant in (replace(self, error=0), self)
        )
        return right == wrong


def rename(line: str, name: str, copy: int) -> str:
    return re.sub(NAME, lambda n: f"%plant.{copy}" if n[0] == name else n[0], line)


def address_of(it: Instruction) -> tuple[str, str] | None:
    if it.pointer:
        return text.typed(it.pointer)
    if found := ASM_POINTER.search(it.line):
        return found[1], found[2]
    found = BUFFER_OFFSET.search(it.line)
    return ("i32", found[1]) if found else None


def ways_to(
    address: str, definitions: dict[str, Instruction]
) -> Iterator[tuple[Instruction, ...]]:
    """A shortest way from each instruction of the address, short of phis and loads."""
    pending: list[tuple[str, tuple[Instruction, ...]]] = [(address, ())]
    seen = set()
    for name, way in pending:
        it = definitions.get(name)
        if name in seen or not it:
            continue
        seen.add(name)
        if it.opcode in (*text.ARITHMETIC, *CASTS, "getelementptr", "select"):
            yield (it, *way)
            # A condition is no part of an address.
            operands = it.operands[it.opcode == "select" :]
            pending += [(n, (it, *way)) for n in re.findall(NAME, " ".join(operands))]


def plants_at(
    ir: str, access: Instruction, definitions: dict[str, Instruction]
) -> Iterator[Plant]:
    """A constant is out by one, or by an element where it counts bytes."""
    if not (address := address_of(access)):
        return
    alignment = re.search(r", align (\d+)", access.line)
    for way in ways_to(address[1], definitions):
        first = way[0]
        is_gep = first.opcode == "getelementptr"
        error = (
            int(alignment[1])
            if is_gep and first.operands[0] == "i8" and alignment
            else 1
        )
        # A later index of a GEP may name a member of a struct.
        for index, operand in enumerate(first.operands[: 3 if is_gep else None]):
            if CONSTANT.fullmatch(operand):
                yield Plant(ir, access, *address, way, index, error)


def choose_plants(ir: str, count: int, chance: random.Random) -> list[Plant]:
    """At different accesses, each with a constant that bears on its address."""
    accesses = []
    for function in text.FUNCTION.finditer(ir):
        body = function[2].split("\n")
        definitions = text.definitions(body)
        accesses += [(it, definitions) for it in map(text.parse, body) if it]
    chance.shuffle(accesses)
    chosen: list[Plant] = []
    for access, definitions in accesses:
        plants = list(plants_at(ir, access, definitions))
        # An access is found again by its text.
        if plants and ir.count(f"\n{access.line}\n") == 1:
            plant = chance.choice(plants)
            chosen += [] if plant.is_provably_right() else [plant]
        if len(chosen) == count:
            break
    return chosen
