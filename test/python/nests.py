"""Random loop nests around one access: their IR, and every point that they visit."""

from dataclasses import dataclass
from itertools import count

PREDICATES = ["slt", "slt", "sle", "ult", "ule", "ne", "sgt", "sge"]
MAX_TRIPS = 9
# Later trips are not visited. A loop that outlasts these may never end, and then
# nothing after it runs, so the run stops as it does at poison.
TRIPS_TO_END = 64


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def relates(predicate, a, b, bits):
    if predicate[0] == "u":
        a, b = a % (1 << bits), b % (1 << bits)
    return {"lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b, "ne": a != b}[
        predicate[-2:]
    ]


class Poison(Exception):
    pass


@dataclass
class Operation:
    name: str
    flag: str
    a: object
    b: object


class Nest:
    """An expression is a number, a variable's name or an Operation."""

    def __init__(self, random, name):
        self.random, self.name, self.lines, self.names = random, name, [], count()
        self.bits = random.choice([8, 8, 32, 64])
        self.flags = random.choice([["nsw"], ["nsw"], ["nsw", ""], [""]])
        self.is_declared = random.random() < 0.3
        self.size = random.choice([1, 4, 8])
        extents = [self.extent() for _ in range(random.choice([2, 2, 3]))]
        self.declared = extents if self.is_declared else [1]
        variables = "ijk"[: len(extents)]
        self.loops = [self.loop(*pair) for pair in zip(variables, extents, strict=True)]
        subscripts = [
            self.subscript(*pair, variables)
            for pair in zip(variables, extents, strict=True)
        ]
        random.shuffle(self.loops)
        self.guards = [
            (random.choice(PREDICATES), subscript, random.choice([extent, extent, 0]))
            for subscript, extent in zip(subscripts * 2, extents * 2, strict=True)
            if random.random() < 0.25
        ]
        self.index = subscripts[0]
        for subscript, extent in zip(subscripts[1:], extents[1:], strict=True):
            self.index = self.op("add", self.op("mul", self.index, extent), subscript)
        self.extension = random.choice(["sext", "sext", "zext"])

    def op(self, name, a, b):
        return Operation(name, self.random.choice(self.flags), a, b)

    def extent(self):
        if self.is_declared or self.random.random() < 0.35:
            return self.random.choice([2, 3, 4, 5, 8, 16, 33])
        return self.random.choice(["m", "o", "m", "o", self.op("add", "m", 1)])

    def loop(self, variable, extent):
        random, last = self.random, self.op("add", extent, -1)
        if random.random() < 0.6:
            forms = [(0, 1, "slt", extent), (0, 1, "ne", extent), (0, 1, "ult", extent)]
            forms += [(last, -1, "sge", 0), (0, 2, "sle", last), (1, 1, "slt", last)]
            start, step, predicate, limit = random.choice(forms)
        else:
            start, step = (
                random.choice([0, 1, -1, last, extent, 120]),
                random.choice([1, 1, 2, -1, 50]),
            )
            predicate, limit = (
                random.choice(PREDICATES),
                random.choice([extent, last, 0, "o", 6]),
            )
        next_value = self.op("add", variable, step)
        tested = next_value if random.random() < 0.8 else variable
        return (
            variable,
            start,
            next_value,
            (predicate, tested, limit),
            random.random() < 0.85,
        )

    def subscript(self, variable, extent, variables):
        random, last = self.random, self.op("add", extent, -1)
        if random.random() < 0.55:
            return variable
        return random.choice(
            [
                self.op("add", variable, random.choice([1, -1, 2])),
                self.op("sub", last, variable),
                self.op("mul", variable, 2),
                self.op("add", variable, random.choice(variables)),
                random.choice(variables),
                Operation("and", "", variable, random.choice([3, 6])),
                Operation("smin", "", Operation("smax", "", variable, 0), last),
                1,
            ]
        )

    def emit(self, expression):
        if not isinstance(expression, Operation):
            return f"%{expression}" if isinstance(expression, str) else str(expression)
        a, b, ty = self.emit(expression.a), self.emit(expression.b), f"i{self.bits}"
        if expression.name in ("smin", "smax"):
            return self.define(
                f"call {ty} @llvm.{expression.name}.{ty}({ty} {a}, {ty} {b})"
            )
        return self.define(f"{expression.name} {expression.flag} {ty} {a}, {b}")

    def define(self, text):
        self.lines.append(f"{(name := f'%v{next(self.names)}')} = {text}")
        return name

    def branch(self, predicate, a, b, onward, otherwise):
        test = self.define(f"icmp {predicate} i{self.bits} {a}, {b}")
        self.lines.append(f"br i1 {test}, label %{onward}, label %{otherwise}")

    def ir(self):
        ty, array = f"i{self.bits}", f"i{8 * self.size}"
        for extent in reversed(self.declared):
            array = f"[{extent} x {array}]"
        self.lines += [f"@{self.name}.array = external global {array}"]
        self.lines += [f"define void @{self.name}(ptr %p, {ty} %m, {ty} %o) {{"]
        for v, start, _, (predicate, _, limit), is_guarded in self.loops:
            first = self.emit(start)
            if is_guarded:
                self.branch(
                    predicate, first, self.emit(limit), f"{v}.before", f"{v}.after"
                )
            else:
                self.lines.append(f"br label %{v}.before")
            self.lines += [f"{v}.before:", f"br label %{v}.loop", f"{v}.loop:"]
            self.lines += [
                f"%{v} = phi {ty} [{first}, %{v}.before], [%{v}.next, %{v}.latch]"
            ]
        for number, (predicate, a, b) in enumerate(self.guards):
            self.branch(
                predicate, self.emit(a), self.emit(b), f"guard{number}", f"{v}.latch"
            )
            self.lines.append(f"guard{number}:")
        index = self.emit(self.index)
        if self.bits < 64:
            index = self.define(f"{self.extension} {ty} {index} to i64")
        root = f"@{self.name}.array" if self.is_declared else "%p"
        address = self.define(
            f"getelementptr i{8 * self.size}, ptr {root}, i64 {index}"
        )
        self.lines.append(f"store i{8 * self.size} 0, ptr {address}")
        for v, _, step, (predicate, tested, limit), _ in reversed(self.loops):
            self.lines += [f"br label %{v}.latch", f"{v}.latch:"]
            self.lines += [f"%{v}.next = add {step.flag} {ty} %{v}, {step.b}"]
            left = f"%{v}" if tested == v else f"%{v}.next"
            self.branch(predicate, left, self.emit(limit), f"{v}.loop", f"{v}.after")
            self.lines.append(f"{v}.after:")
        return "\n".join([*self.lines, "ret void", "}", ""])

    def value(self, expression, variables):
        if not isinstance(expression, Operation):
            return variables.get(expression, expression)
        a, b = self.value(expression.a, variables), self.value(expression.b, variables)
        results = {"add": a + b, "sub": a - b, "mul": a * b, "and": a & b}
        exact = {**results, "smin": min(a, b), "smax": max(a, b)}[expression.name]
        if expression.flag and exact != signed(exact, self.bits):
            raise Poison
        return signed(exact, self.bits)

    def points(self, variables, depth=0):
        """Yield the variables and the bytes of each access. Poison ends the run."""

        def holds(predicate, a, b):
            return relates(
                predicate, self.value(a, variables), self.value(b, variables), self.bits
            )

        if depth == len(self.loops):
            if all(holds(*guard) for guard in self.guards):
                index = self.value(self.index, variables)
                is_unsigned = self.extension == "zext" and self.bits < 64
                yield (
                    variables,
                    self.size * (index % (1 << self.bits) if is_unsigned else index),
                )
            return
        v, start, step, test, is_guarded = self.loops[depth]
        if is_guarded and not holds(test[0], start, test[2]):
            return
        variables = {**variables, v: self.value(start, variables)}
        for trip in range(TRIPS_TO_END):
            if trip < (MAX_TRIPS if len(self.loops) < 3 else MAX_TRIPS // 2):
                yield from self.points(variables, depth + 1)
            if not holds(*test):
                return
            variables = {**variables, v: self.value(step, variables)}
        raise Poison
