"""Make a copy of a module that traps if a thread has undefined behaviour.

Two correct compilations may disagree on such a launch, so it can be no evidence.
Each value gets a *shadow*, an i1 that says whether it is poison:

    %sum = add nsw i32 %a, %b      %sum = add i32 %a, %b
                                   shadow(%sum) = overflows | shadow(%a) | shadow(%b)
    br i1 %c, ...                  undefined |= shadow(%c)

Poison that is never used is harmless, and optimized IR is full of it. Where this errs,
it is meant to see too much: a vector has one shadow, and `freeze` keeps its operand's.
The copy loses its flags and assumptions, or LLVM would use them to drop the checks.
"""

import re
from collections.abc import Iterator

from gepsink._execute import text
from gepsink._execute.text import NAME, Instruction
from gepsink._kernels.ir import llc_options_comment
from gepsink._toolchain.process import run
from gepsink._toolchain.tools import Tools

CLEAN = "false"
UNDEFINED = "ptr addrspace(5) %ub.seen"
RANGE_ATTRIBUTE = re.compile(r"\brange\((i\d+) (-?\d+), (-?\d+)\) ")
SHIFTS = ("shl", "lshr", "ashr")
DIVISIONS = ("udiv", "sdiv", "urem", "srem")
EFFECTS = ("br", "switch", "ret", "load", "store", "atomicrmw", "cmpxchg")


def with_width(integer_type: str, width: int) -> str:
    return re.sub(r"i\d+", f"i{width}", integer_type)


def constant(integer_type: str, value: int) -> str:
    if vector := re.fullmatch(r"<(\d+) x (i\d+)>", integer_type):
        return f"<{', '.join([f'{vector[2]} {value}'] * int(vector[1]))}>"
    return str(value)


class Function:
    """Rewrites the body of one function."""

    def __init__(self, module: str, head: str, body: list[str]) -> None:
        self.module, self.head, self.body = module, head, body
        self.definitions = text.definitions(body)
        self.shadows = {name: f"%ub.of{n}" for n, name in enumerate(self.definitions)}
        self.lines: list[str] = []

    def emit(self, operation: str) -> str:
        name = f"%ub.{len(self.lines)}"
        self.lines.append(f"  {name} = {operation}")
        return name

    def either(self, conditions: list[str]) -> str:
        result = CLEAN
        for condition in conditions:
            result = self.emit(f"or i1 {result}, {condition}")
        return result

    def test(self, predicate: str, integer_type: str, left: str, right: str) -> str:
        """For a vector, whether it holds for any element."""
        holds = self.emit(f"icmp {predicate} {integer_type} {left}, {right}")
        if vector := re.match(r"<(\d+)", integer_type):
            bits = self.emit(f"bitcast <{vector[1]} x i1> {holds} to i{vector[1]}")
            return self.emit(f"icmp ne i{vector[1]} {bits}, 0")
        return holds

    def is_negative(self, integer_type: str, value: str) -> str:
        return self.test("slt", integer_type, value, "zeroinitializer")

    def is_outside(self, integer_type: str, value: str, low: int, high: int) -> str:
        distance = self.emit(
            f"sub {integer_type} {value}, {constant(integer_type, low)}"
        )
        size = (high - low) % 2 ** text.width(integer_type)
        return self.test("uge", integer_type, distance, constant(integer_type, size))

    def undefined_if(self, conditions: list[str]) -> None:
        if conditions:
            seen = self.either([self.emit(f"load i1, {UNDEFINED}"), *conditions])
            self.lines.append(f"  store i1 {seen}, {UNDEFINED}")

    def shadows_in(self, operands: str) -> list[str]:
        return [
            self.shadows[n] for n in re.findall(NAME, operands) if n in self.shadows
        ]

    def broken_arithmetic(self, it: Instruction) -> Iterator[str]:
        """The conditions under which an operation on two integers makes poison."""
        (kind, left), right = text.typed(it.operands[0]), it.operands[1]
        width = text.width(kind)
        wide = with_width(kind, 2 * width)
        for flag, extend in (("nsw", "sext"), ("nuw", "zext")):
            if flag in it.flags:
                a, b, result = (
                    self.emit(f"{extend} {kind} {value} to {wide}")
                    for value in (left, right, it.name)
                )
                exact = self.emit(f"{it.opcode} {wide} {a}, {b}")
                yield self.test("ne", wide, exact, result)
        # A constant vector has too large an amount only where no element is wanted.
        if it.opcode in SHIFTS and not right.startswith("<"):
            yield self.test("uge", kind, right, constant(kind, width))
        if "exact" in it.flags:
            inverse = "shl" if it.opcode in SHIFTS else "mul"
            back = self.emit(f"{inverse} {kind} {it.name}, {right}")
            yield self.test("ne", kind, back, left)
        if "disjoint" in it.flags:
            common = self.emit(f"and {kind} {left}, {right}")
            yield self.test("ne", kind, common, "zeroinitializer")

    def broken_cast(self, it: Instruction) -> Iterator[str]:
        source, _, narrow = it.operands[0].rpartition(" to ")
        kind, value = text.typed(source)
        if "nneg" in it.flags:
            yield self.is_negative(kind, value)
        for flag, extend in (("nsw", "sext"), ("nuw", "zext")):
            if flag in it.flags:
                back = self.emit(f"{extend} {narrow} {it.name} to {kind}")
                yield self.test("ne", kind, back, value)

    def broken_gep(self, it: Instruction) -> Iterator[str]:
        """A buffer is as large as the kernel needs, so only a variable can be left."""
        kind, base = text.typed(it.operands[1])
        if "inbounds" in it.flags:
            yield from self.leaves_variable(kind, it.name, "ugt")
        indices = [text.typed(operand) for operand in it.operands[2:]]
        if "nuw" in it.flags and it.flags & {"inbounds", "nusw"}:
            yield from (self.is_negative(*index) for index in indices)
        elif "nuw" in it.flags and not any("<" in t for t, _ in [(kind, ""), *indices]):
            yield self.test("ult", kind, it.name, base)

    def broken_promises(self, it: Instruction) -> Iterator[str]:
        if it.opcode in text.ARITHMETIC:
            yield from self.broken_arithmetic(it)
        elif it.opcode in ("trunc", "zext", "uitofp"):
            yield from self.broken_cast(it)
        elif it.opcode == "getelementptr":
            yield from self.broken_gep(it)
        elif "samesign" in it.flags and " ptr" not in it.operands[0]:
            kind, left = text.typed(it.operands[0].partition(" ")[2])
            signs = self.emit(f"xor {kind} {left}, {it.operands[1]}")
            yield self.is_negative(kind, signs)
        elif it.opcode in ("extractelement", "insertelement"):
            length = re.findall(r"\d+", it.operands[0])[0]
            yield self.test("uge", *text.typed(it.operands[-1]), length)
        if bounds := self.stated_range(it):
            yield self.is_outside(bounds[0], it.name, int(bounds[1]), int(bounds[2]))

    def stated_range(self, it: Instruction) -> tuple[str, ...] | None:
        """The type and the ends of the one range that a scalar result must have."""
        found = None
        if it.opcode == "call" and "<" not in (head := it.line.partition("@")[0]):
            found = RANGE_ATTRIBUTE.search(head)
        if (node := re.search(r"!range (!\d+)", it.line)) and "<" not in it.line:
            pattern = rf"^{node[1]} = !{{(i\d+) (-?\d+), i\d+ (-?\d+)}}"
            found = re.search(pattern, self.module, re.MULTILINE)
        return found.groups() if found else None

    def variable_of(self, pointer: str) -> tuple[str, str] | None:
        """The name and type of the variable that it points into, if that is plain."""
        while (it := self.definitions.get(pointer)) and it.opcode == "getelementptr":
            if any(operand.startswith("<") for operand in it.operands[1:]):
                return None
            pointer = text.typed(it.operands[1])[1]
        if it and it.opcode == "alloca" and it.operands[1].startswith("align"):
            return pointer, it.operands[0]
        if not pointer.startswith("@"):
            return None
        # The size of an external variable, such as dynamic LDS, is not known.
        pattern = rf"^{re.escape(pointer)} = (?!external ).*? (?:global|constant) (.*)"
        found = re.search(pattern, self.module, re.MULTILINE)
        return (pointer, text.split(found[1], " ")[0].rstrip(",")) if found else None

    def leaves_variable(self, kind: str, pointer: str, beyond: str) -> Iterator[str]:
        """`beyond` is the predicate by which the pointer is past the end."""
        if variable := self.variable_of(pointer):
            start, contents = variable
            end = self.emit(f"getelementptr {contents}, {kind} {start}, i32 1")
            yield self.test("ult", kind, pointer, start)
            yield self.test(beyond, kind, pointer, end)

    def bad_access(self, it: Instruction) -> Iterator[str]:
        kind, pointer = text.typed(it.pointer)
        if alignment := re.search(r", align (\d+)", it.line):
            address = self.emit(f"ptrtoint {kind} {pointer} to i32")
            low_bits = self.emit(f"and i32 {address}, {int(alignment[1]) - 1}")
            yield self.test("ne", "i32", low_bits, "0")
        yield from self.leaves_variable(kind, pointer, "uge")

    def shadow_of_phi(self, it: Instruction) -> str:
        arms = (
            f"[ {self.shadows.get(value, CLEAN)}, {block} ]"
            for value, block in re.findall(rf"\[ (.*?), ({NAME}) \]", it.line)
        )
        return f"phi i1 {', '.join(arms)}"

    def inherited(self, it: Instruction) -> list[str]:
        if it.opcode == "select" and (cond := re.search(r"\bi1 .*", it.operands[0])):
            own, yes, no = (self.either(self.shadows_in(o)) for o in it.operands)
            return [own, self.emit(f"select {cond[0]}, i1 {yes}, i1 {no}")]
        return self.shadows_in(", ".join(it.operands))

    def safe_division(self, it: Instruction) -> str:
        """LLVM takes a divisor to be other than zero, so the copy has another."""
        (kind, left), right = text.typed(it.operands[0]), it.operands[1]
        wrong = self.test("eq", kind, right, "zeroinitializer")
        if it.opcode.startswith("s"):
            least = constant(kind, -(1 << text.width(kind) - 1))
            is_least = self.test("eq", kind, left, least)
            negates = self.test("eq", kind, right, constant(kind, -1))
            wrong = self.either([wrong, self.emit(f"and i1 {is_least}, {negates}")])
        self.undefined_if([wrong, *self.shadows_in(right)])
        one = constant(kind, 1)
        divisor = self.emit(f"select i1 {wrong}, {kind} {one}, {kind} {right}")
        return f"  {it.name} = {it.opcode} {kind} {left}, {divisor}"

    def rewrite(self, it: Instruction) -> None:
        if it.opcode == "phi":
            self.lines += [
                it.line,
                f"  {self.shadows[it.name]} = {self.shadow_of_phi(it)}",
            ]
            return
        inherited = self.inherited(it)
        if assumed := re.search(r"@llvm\.assume\(i1 (?:noundef )?(.*?)\)", it.line):
            self.undefined_if([*inherited, self.test("eq", "i1", assumed[1], "false")])
            return
        is_pure_call = it.name and "@llvm." in it.line and "(ptr" not in it.line
        if it.opcode in EFFECTS or (it.opcode == "call" and not is_pure_call):
            self.undefined_if(
                [*inherited, *(self.bad_access(it) if it.pointer else ())]
            )
            inherited = []
        if it.opcode in ("ret", "unreachable"):
            seen = self.emit(f"load i1, {UNDEFINED}") if it.opcode == "ret" else "true"
            self.lines.append(f"  call void @trap.if(i1 {seen})")
        line = RANGE_ATTRIBUTE.sub("", it.without_flags)
        if it.opcode in DIVISIONS:
            line = self.safe_division(it)
        self.lines.append(re.sub(r", !range !\d+", "", line))
        if it.name:
            shadow = self.either([*inherited, *self.broken_promises(it)])
            self.lines.append(f"  {self.shadows[it.name]} = or i1 {shadow}, {CLEAN}")

    def begin(self) -> None:
        self.lines.append("  %ub.seen = alloca i1, addrspace(5)")
        self.lines.append(f"  store i1 {CLEAN}, {UNDEFINED}")
        pattern = rf"{RANGE_ATTRIBUTE.pattern}[^,%]*({NAME})"
        for kind, low, high, name in re.findall(
            rf"[(,] ?i\d+ [^,%]*?{pattern}", self.head
        ):
            self.undefined_if([self.is_outside(kind, name, int(low), int(high))])

    def rewritten(self) -> str:
        has_begun = False
        for line in self.body:
            if it := text.parse(line):
                if not has_begun:
                    self.begin()
                has_begun = True
                self.rewrite(it)
            else:
                self.lines.append(line)
        return "\n".join([RANGE_ATTRIBUTE.sub("", self.head), *self.lines, "}"])


def sanitize(tools: Tools, ir: str) -> str:
    opt = [str(tools.llvm_tool("opt")), "-S"]
    module = run([*opt, "-strip-debug"], stdin=ir).stdout
    checked = text.FUNCTION.sub(
        lambda found: Function(module, found[1], found[2].split("\n")).rewritten(),
        module,
    )
    tidy = "-passes=always-inline,function(mem2reg,sccp,instsimplify,early-cse,adce)"
    return (
        llc_options_comment(ir) + run([*opt, tidy], stdin=checked + text.TRAP_IF).stdout
    )
