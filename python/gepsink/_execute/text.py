"""Takes apart instructions as `opt -S` prints them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gepsink._toolchain.process import ToolError

NAME = r'%(?:"[^"]*"|[-\w.$]+)'
# Its head, and its body.
FUNCTION = re.compile(r"^(define [^\n]*\{)\n(.*?)\n\}$", re.MULTILINE | re.DOTALL)
INSTRUCTION = re.compile(
    rf"  (?:({NAME}) = )?(?:(?:no|must)?tail )?([a-z_]+)"
    r"((?: (?:nsw|nuw|nusw|inbounds|exact|disjoint|nneg|samesign)\b)*)(.*)"
)
TYPED = re.compile(r"(<\d+ x [^>]+>|ptr addrspace\(\d+\)|\w+) (.*)")
ORDERING = r"(?: syncscope\(.*\))? (?:unordered|monotonic|acquire|release|seq_cst)$"
ARITHMETIC = (
    *("add", "sub", "mul", "udiv", "sdiv", "urem", "srem"),
    *("shl", "lshr", "ashr", "and", "or", "xor"),
)
POINTER_OPERANDS = {"load": 1, "store": 1, "atomicrmw": 0, "cmpxchg": 0}
TRAP_IF = """
define internal void @trap.if(i1 %condition) alwaysinline {
  br i1 %condition, label %trap, label %fine
trap:
  call void @llvm.trap()
  br label %fine
fine:
  ret void
}
"""


@dataclass(frozen=True)
class Instruction:
    line: str
    name: str  # of its result, or empty
    opcode: str
    flags: frozenset[str]  # those that may make poison
    operands: list[str]  # whatever stands between the commas, short of metadata
    without_flags: str

    @property
    def pointer(self) -> str:
        """With its type; empty if this is no load, store or atomic."""
        if self.opcode not in POINTER_OPERANDS:
            return ""
        operand = self.operands[POINTER_OPERANDS[self.opcode]]
        return re.sub(ORDERING, "", operand[operand.index("ptr ") :])


def split(words: str, separator: str) -> list[str]:
    """Split outside of brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r'"[^"]*"|.', words):
        if token == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
            depth += (token in "([{<") - (token in ")]}>")
    return [part.strip() for part in parts]


def parse(line: str) -> Instruction | None:
    """A label, a comment and the further lines of a switch are none."""
    if not (found := INSTRUCTION.fullmatch(line)):
        return None
    name, opcode, flags, rest = found.groups(default="")
    operands = [part for part in split(rest, ",") if not part.startswith("!")]
    plain = line[: found.start(3)] + rest
    return Instruction(line, name, opcode, frozenset(flags.split()), operands, plain)


def definitions(lines: Iterable[str]) -> dict[str, Instruction]:
    return {it.name: it for it in map(parse, lines) if it and it.name}


def typed(operand: str) -> tuple[str, str]:
    """Return the type and the value of an integer, a pointer or a vector."""
    if not (found := TYPED.fullmatch(operand)):
        raise ToolError(f"cannot read the operand {operand}")
    return found[1], found[2]


def width(integer_type: str) -> int:
    """For a vector, that of its elements."""
    return int(re.findall(r"i(\d+)", integer_type)[0])
