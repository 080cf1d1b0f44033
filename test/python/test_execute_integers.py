"""The sm_90 interpreter against Python, on random expressions of edge values."""

import operator
import random
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from executed import launch_of, longs

TARGET = """
target triple = "nvptx64-nvidia-cuda"
attributes #0 = { "target-cpu"="sm_90" "target-features"="+ptx87" }
"""
EXPRESSIONS, INPUTS = 60, 192
EDGES = [
    (sign << bit) + step
    for bit in (0, 7, 15, 31, 32, 63)
    for sign in (1, -1)
    for step in (-1, 0, 1)
]
CONSTANTS = (1, 2, 3, 4, 7, 8, 12, 31, 33, 151, 30351, -1, -4, -5, 2**31, 2**32 + 4)


def signed(value: int, width: int) -> int:
    return value - (value >> (width - 1) << width)


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


Operation = Callable[[int, int, int], int]  # of two unsigned values and their width
INSTRUCTIONS: dict[str, Operation] = {
    "add": lambda a, b, _: a + b,
    "sub": lambda a, b, _: a - b,
    "mul": lambda a, b, _: a * b,
    "and": lambda a, b, _: a & b,
    "or": lambda a, b, _: a | b,
    "xor": lambda a, b, _: a ^ b,
    "shl": lambda a, b, _: a << b,
    "lshr": lambda a, b, _: a >> b,
    "ashr": lambda a, b, w: signed(a, w) >> b,
    "udiv": lambda a, b, _: a // b,
    "urem": lambda a, b, _: a % b,
    "sdiv": lambda a, b, w: quotient(signed(a, w), signed(b, w)),
    "srem": lambda a, b, w: a - b * quotient(signed(a, w), signed(b, w)),
}
BINARY_INTRINSICS: dict[str, Operation] = {
    "umin": lambda a, b, _: min(a, b),
    "umax": lambda a, b, _: max(a, b),
    "smin": lambda a, b, w: min(signed(a, w), signed(b, w)),
    "smax": lambda a, b, w: max(signed(a, w), signed(b, w)),
    "usub.sat": lambda a, b, _: max(a - b, 0),
}
UNARY_INTRINSICS: dict[str, tuple[str, Callable[[int, int], int]]] = {
    "abs": (", i1 false", lambda a, w: abs(signed(a, w))),
    "ctlz": (", i1 false", lambda a, w: w - a.bit_length()),
    "ctpop": ("", lambda a, _: a.bit_count()),
    "bitreverse": ("", lambda a, w: int(f"{a:0{w}b}"[::-1], 2)),
}
RELATIONS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}


@dataclass(frozen=True)
class Value:
    text: str
    width: int
    results: list[int]  # for each input

    def __str__(self) -> str:
        return f"i{self.width} {self.text}"


class Generator:
    """Writes IR, and works out each value for every input as it goes."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.table = [self.sample() % 2**64 for _ in range(INPUTS + 3)]
        self.leaves = []
        for offset in range(3):
            self.lines.append(
                f"%p{offset} = getelementptr i64, ptr addrspace(4) %in, i64 {offset}"
            )
            values = self.table[offset : offset + INPUTS]
            self.leaves.append(
                self.emit(f"load i64, ptr addrspace(4) %p{offset}", 64, values)
            )

    def sample(self) -> int:
        bits = self.random.getrandbits(self.random.randint(1, 64))
        return self.random.choice((self.random.choice(EDGES), bits, -bits))

    def emit(self, text: str, width: int, results: list[int]) -> Value:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return Value(name, width, [result % 2**width for result in results])

    def constant(self, value: int, width: int) -> Value:
        return Value(
            str(signed(value % 2**width, width)), width, [value % 2**width] * INPUTS
        )

    def cast(self, value: Value, width: int) -> Value:
        if value.width == width:
            return value
        kind = "trunc" if width < value.width else self.random.choice(("zext", "sext"))
        results = [
            signed(r, value.width) if kind == "sext" else r for r in value.results
        ]
        return self.emit(f"{kind} {value} to i{width}", width, results)

    def binary(self, name: str, a: Value, b: Value) -> Value:
        width = a.width
        results = [
            {**INSTRUCTIONS, **BINARY_INTRINSICS}[name](x, y, width)
            for x, y in zip(a.results, b.results, strict=True)
        ]
        call = f"call i{width} @llvm.{name}({a}, {b})"
        return self.emit(
            f"{name} {a}, {b.text}" if name in INSTRUCTIONS else call, width, results
        )

    def select(self, a: Value, b: Value, yes: Value, no: Value) -> Value:
        sign, name = (
            self.random.choice("us"),
            self.random.choice([*RELATIONS, "eq", "ne"]),
        )
        holds = {**RELATIONS, "eq": operator.eq, "ne": operator.ne}[name]
        bias = 2 ** (a.width - 1) if sign == "s" else 0
        truths = [
            int(holds(x ^ bias, y ^ bias))
            for x, y in zip(a.results, b.results, strict=True)
        ]
        test = self.emit(
            f"icmp {sign * (name in RELATIONS)}{name} {a}, {b.text}", 1, truths
        )
        results = [
            x if truth else y
            for truth, x, y in zip(truths, yes.results, no.results, strict=True)
        ]
        return self.emit(f"select {test}, {yes}, {no}", yes.width, results)

    def expression(self, width: int, depth: int) -> Value:
        roll, choose = self.random.random(), self.random.choice
        if depth == 0:
            return self.cast(choose(self.leaves), width)
        if roll < 0.15:
            return self.cast(
                self.expression(choose((8, 16, 32, 32, 64)), depth - 1), width
            )
        a, b = (
            self.expression(width, depth - 1),
            self.expression(width, self.random.randrange(depth)),
        )
        if self.random.random() < 0.35:
            b = self.constant(choose(CONSTANTS), width)
        if roll < 0.25:
            return self.select(a, b, self.expression(width, 0), choose((a, b)))
        if roll < 0.3:
            name, (flag, function) = choose(list(UNARY_INTRINSICS.items()))
            results = [function(result, width) for result in a.results]
            return self.emit(f"call i{width} @llvm.{name}({a}{flag})", width, results)
        name = choose(
            [*INSTRUCTIONS, *BINARY_INTRINSICS, *["add", "sub", "mul", "shl"] * 3]
        )
        if "sh" in name:
            b = self.binary("and", b, self.constant(width - 1, width))
        elif name[1:] in ("div", "rem"):
            b = self.binary("umax", b, self.constant(1, width))
            b = self.binary(
                "umin", b, self.constant(-2 if name[0] == "s" else -1, width)
            )
        return self.binary(name, a, b)

    def kernel(self, index: str) -> tuple[str, list[int]]:
        """Return the IR, in which `index` picks the input, and the expected output."""
        expected = []
        for number in range(EXPRESSIONS):
            value = self.cast(self.expression(self.random.choice((32, 64)), 3), 64)
            self.lines.append(
                f"%o{number} = getelementptr i64, ptr %own, i64 {number * INPUTS}"
            )
            self.lines.append(f"store {value}, ptr %o{number}")
            expected += value.results
        table = ", ".join(f"i64 {signed(value, 64)}" for value in self.table)
        body = "\n  ".join(self.lines)
        return (
            f"""{TARGET}
@table = addrspace(4) constant [{len(self.table)} x i64] [{table}]
define ptx_kernel void @expressions(ptr %out) #0 {{
  %index = call i32 @llvm.nvvm.read.ptx.sreg.{index}.x()
  %in = getelementptr i64, ptr addrspace(4) @table, i32 %index
  %own = getelementptr i64, ptr %out, i32 %index
  {body}
  ret void
}}
""",
            expected,
        )


LONGER = [(seed, level) for seed in range(1, 6) for level in (1, 3)]


# With an input for each block, ptxas puts much of the work in the uniform datapath.
@pytest.mark.parametrize(("index", "threads"), [("tid", INPUTS), ("ctaid", 1)])
@pytest.mark.parametrize(
    ("seed", "level"),
    [(0, 3), *(pytest.param(*case, marks=pytest.mark.slow) for case in LONGER)],
)
def test_every_expression_has_its_value(index, threads, seed, level):
    ir, expected = Generator(seed).kernel(index)
    found = longs(ir, launch_of(threads, INPUTS // threads), len(expected), level)
    wrong = {at // INPUTS for at, value in enumerate(found) if value != expected[at]}
    assert sorted(wrong) == []
