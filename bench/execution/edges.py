"""Generate kernels that divide and multiply small operands, at the edges of their bits.

Selects and freezes hide from stock how small an operand is. A plan may show it, also
through memory or a compare.
"""

from execution.writer import THREADS, Writer
from gepsink._execute.launch import Launch

PARAMETERS = "ptr addrspace(1) %out, i64 noundef %count, i64 noundef %shift, i32 %trips"
# In the first four blocks, two operands have every pair of edges. Then they are random.
BLOCKS = 6
GROUPS = tuple((number, 0, 0) for number in range(BLOCKS))
# A guard passes on the first alone.
LAUNCHES = [
    Launch((THREADS, 1, 1), (BLOCKS, 1, 1), GROUPS, ("zeros", *values, 3))
    for values in ((BLOCKS * THREADS - 7, 5), (1 << 40, 5), (900, -(1 << 35)))
]
BITS = (8, 12, 16, 23, 24, 24, 31, 32)
DIVISORS = (3, 7, 255, 1000, -3, 4095, 0x7FFFFF)


class Generator(Writer):
    def __init__(self, seed: int, processor: str, is_twin: bool) -> None:
        super().__init__(seed, processor, is_twin, PARAMETERS)
        private = f"addrspace({self.spelling.private})"
        self.slot = f"ptr {private} {self.define(f'alloca [2 x i64], {private}')}"
        first = self.op("mul nuw nsw", 64, self.resize(self.group, 32, 64), THREADS)
        self.index = self.op("add nuw nsw", 64, first, self.resize(self.thread, 32, 64))
        inside = self.op("icmp slt", 64, self.index, "%count")
        self.emit(f"br i1 {inside}, label %work, label %done")
        self.label("work")
        self.digest, self.operands = self.index, 0

    def raw(self, bits: int) -> str:
        """A word whose low bits are near an end of a signed or an unsigned type."""
        self.operands += 1
        index = self.resize(self.index, 64, 32)
        noise = self.op("mul", 32, index, self.random.getrandbits(31) | 1)
        place = self.op("lshr", 32, index, 5 * (self.operands % 2))
        near = self.op("add", 32, self.op("and", 32, place, 15), -8)
        half = self.op("shl", 32, self.op("lshr", 32, place, 4), bits - 1)
        junk = self.op("and", 32, noise, -(1 << bits) if bits < 32 else 0)
        edge = self.op("xor", 32, self.op("add", 32, near, half), junk)
        return self.select(self.op("icmp ult", 32, index, 1024), 32, edge, noise)

    def small(self, width: int, bits: int, signed: bool) -> str:
        raw = self.raw(bits)
        if self.random.random() < 0.3:
            # It is never poison, but LLVM can't tell.
            raw = self.op("add nuw", 32, raw, self.op("lshr", 32, self.group, 8))
        if signed and bits < 32 and self.random.random() < 0.15:
            word = self.op("or", 32, raw, -1 << bits - 1)
        elif signed:
            word = self.op("ashr", 32, self.op("shl", 32, raw, 32 - bits), 32 - bits)
        elif bits > 8 and self.random.random() < 0.2:
            word = self.op("shl", 32, self.op("and", 32, raw, (1 << bits - 8) - 1), 8)
        else:
            word = self.op("and", 32, raw, (1 << bits) - 1 if bits < 32 else -1)
        return self.resize(word, 32, width, signed)

    def disguised(self, width: int, value: str) -> str:
        """Where a guard passes, it is the same value."""
        wide = self.op("lshr", width, self.resize("%shift", 64, width), 2)
        match self.random.randrange(4):
            case 0:
                return self.define(f"freeze i{width} {value}")
            case 1:
                return self.select(
                    self.op("icmp sgt", 64, "%count", 0), width, value, wide
                )
            case 2:
                return self.select(
                    self.op("icmp slt", 64, "%shift", 0), width, wide, value
                )
        least = self.define("call i64 @llvm.smin.i64(i64 %shift, i64 0)")
        return self.op("add", width, value, self.resize(least, 64, width))

    def operand(self, width: int, signed: bool, bits: int = 0) -> str:
        # The least word can't be divided by -1.
        bits = min(bits or self.random.choice(BITS), width - 1)
        value = self.disguised(width, self.small(width, bits, signed))
        match self.random.randrange(10):
            case 0:
                return self.reloaded(width, value)
            case 1:
                word = self.disguised(width, self.resize(self.raw(bits), 32, width))
                high = self.op("and", width, word, -1 << bits)
                return self.select(self.op("icmp eq", width, high, 0), width, word, 1)
        return value

    def reloaded(self, width: int, value: str) -> str:
        self.emit(f"store i{width} {value}, {self.slot}")
        return self.define(f"load i{width}, {self.slot}")

    def divisor(self, width: int, signed: bool, bits: int = 0) -> str:
        if self.random.random() < 0.25:
            return str(self.random.choice(DIVISORS))
        value = self.operand(width, signed, bits)
        return self.select(self.op("icmp eq", width, value, 0), width, 3, value)

    def apply(self, opcode: str, width: int, left: str, right: str) -> str:
        return self.op(
            opcode, width, self.watched(width, left), self.watched(width, right)
        )

    def use(self, width: int, value: str) -> None:
        self.digest = self.mix(self.digest, self.resize(value, width, 64))

    def use_sum(self, product: str) -> None:
        """The back end joins a product with a sum that has no second product."""
        self.use(64, self.op("xor", 64, self.op("add", 64, product, self.index), 1))

    def division(self) -> None:
        width, signed = self.random.choice((32, 64, 64)), self.random.random() < 0.5
        bits = self.random.choice(BITS)
        left = self.operand(width, signed, bits)
        right = self.divisor(width, signed, self.random.choice((8, bits, 0)))
        opcodes = self.random.sample(("sdiv", "srem", "udiv", "urem"), 2)
        for opcode in opcodes:
            self.use(width, self.apply(opcode, width, left, right))

    def product(self) -> None:
        signed = self.random.random() < 0.25
        left, right = (
            self.operand(64, signed, self.random.choice((24, 0))) for _ in "ab"
        )
        factor = self.random.choice((right, right, "12", "1000"))
        self.use_sum(self.apply("mul", 64, left, factor))

    def multiples(self) -> None:
        """The back end may compute the second from the first, with a product."""
        value = self.operand(64, False, 24)
        for by in self.random.sample(range(1, 14), 2):
            self.use_sum(self.apply("shl", 64, value, str(by)))

    def sum_of_products(self) -> None:
        width, bits = self.random.choice((32, 64)), self.random.choice((8, 12, 12, 16))
        a, b, c, d = (self.operand(width, False, bits) for _ in range(4))
        opcode = self.random.choice(("add", "add", "sub", "xor"))
        last = self.operand(width, False, 24)
        inner = self.op(opcode, width, self.apply("mul", width, c, d), last)
        self.use(width, self.op("add", width, self.apply("mul", width, a, b), inner))

    def rejoined(self) -> None:
        cell, pitch = (
            self.small(64, 24, False),
            self.small(64, self.random.choice(BITS), False),
        )
        length = self.resize("%trips", 32, 64)
        row, column = (
            self.apply(opcode, 64, cell, length) for opcode in ("udiv", "urem")
        )
        rows = self.apply("mul", 64, row, self.op("mul", 64, length, pitch))
        self.use(64, self.op("add", 64, rows, self.apply("mul", 64, column, pitch)))

    def stepped(self) -> None:
        first = self.small(32, self.random.choice(BITS[:-2]), False)
        divisor = self.op("or", 32, self.small(32, self.random.choice(BITS), False), 1)
        counter, self.digest = self.begin_loop(32, self.digest)
        cell = self.op("add nuw", 32, first, counter)
        self.use(
            32, self.apply(self.random.choice(("udiv", "urem")), 32, cell, divisor)
        )
        self.end_loop(32, counter, "%trips", self.digest)


def module(seed: int, processor: str, is_twin: bool) -> str:
    it = Generator(seed, processor, is_twin)
    kinds = [it.division, it.product, it.sum_of_products, it.rejoined, it.stepped]
    for kind in it.random.choices([*kinds, it.multiples], (4, 2, 1, 1, 1, 1), k=3):
        kind()
    place = it.define(
        f"getelementptr inbounds i64, ptr addrspace(1) %out, i64 {it.index}"
    )
    it.emit(f"store i64 {it.digest}, ptr addrspace(1) {place}")
    it.emit("br label %done")
    it.label("done")
    return it.finish()
