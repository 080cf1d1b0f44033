"""Generate kernels that read and write masked rows, as Triton's do.

Each lane also reads its neighbours. Those before the start of the buffer have negative
offsets. On gfx942 the accesses go through buffer resources, for which those are out of
range. On sm_90 they are inline assembly with a predicate.
"""

from dataclasses import dataclass
from functools import partial

from execution.writer import THREADS, Writer
from gepsink._execute.launch import Launch
from gepsink._kernels.ir import AMDGPU

PARAMETERS = (
    "ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %pitch, i32 %width, i32 %back"
)
GROUPS = ((0, 0, 0), (1, 0, 0), (3, 0, 0))
LAUNCHES = [
    Launch((THREADS, 1, 1), (4, 1, 1), GROUPS, ("floats", "zeros", *values))
    for values in ((256, 256, 0), (1000, 201, 3), (64, 2000, 70), (-40, 300, -90))
]
DISTANCES = (-1100, -64, -32, -8, -2, -1, 0, 1, 2, 3, 8, 32, 64, 96, 300, 1024, 1500)
MASKED = -(1 << 31)
TYPES = {"i16": 2, "i32": 4, "i64": 8}
PLAIN_BUFFER = 0x27000


@dataclass(frozen=True)
class Buffers:
    """A masked lane gets an offset that is out of range."""

    writer: Writer

    def open(self, pointer: str, size: int) -> str:
        make = "call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1"
        operands = f"ptr addrspace(1) {pointer}, i16 0, i64 {size}, i32 {PLAIN_BUFFER}"
        return f"ptr addrspace(8) {self.writer.define(f'{make}({operands})')}"

    def operands(self, buffer: str, offset: str, is_on: str) -> str:
        if is_on != "true":
            offset = self.writer.select(is_on, 32, offset, MASKED)
        return f"{buffer}, i32 {self.writer.watched(32, offset)}, i32 0, i32 0"

    def load(self, name: str, *place: str) -> str:
        call = f"call {name} @llvm.amdgcn.raw.ptr.buffer.load.{name}"
        return self.writer.define(f"{call}({self.operands(*place)})")

    def store(self, value: str, *place: str) -> None:
        call = "call void @llvm.amdgcn.raw.ptr.buffer.store.i64"
        self.writer.emit(f"{call}(i64 {value}, {self.operands(*place)})")


@dataclass(frozen=True)
class Predicates:
    writer: Writer

    def open(self, pointer: str, _size: int) -> str:
        return f"ptr addrspace(1) {pointer}"

    def operands(self, pointer: str, offset: str, is_on: str) -> str:
        gep = f"getelementptr i8, {pointer}, i32 {self.writer.watched(32, offset)}"
        return f"ptr addrspace(1) {self.writer.define(gep)}, i1 {is_on}"

    def load(self, name: str, *place: str) -> str:
        bits, register = name[1:], {"i16": "h", "i32": "r", "i64": "l"}[name]
        text = f"mov.u{bits} $0, 0x0; @$2 ld.global.b{bits} {{ $0 }}, [ $1 + 0 ];"
        call = f'call {name} asm sideeffect "{text}", "={register},l,b"'
        return self.writer.define(f"{call}({self.operands(*place)})")

    def store(self, value: str, *place: str) -> None:
        text = "@$2 st.global.b64 [ $1 + 0 ], { $0 };"
        call = f'call void asm sideeffect "{text}", "l,l,b"'
        self.writer.emit(f"{call}(i64 {value}, {self.operands(*place)})")


class Generator(Writer):
    def __init__(self, seed: int, processor: str, is_twin: bool) -> None:
        super().__init__(seed, processor, is_twin, PARAMETERS)
        size = self.random.choice((0x7FFFFFFE, 0x7FFFFFFE, 4096))
        self.memory = Buffers(self) if processor == AMDGPU else Predicates(self)
        self.input = self.memory.open("%in", size)
        self.output = self.memory.open("%out", 1 << 24)
        self.digest = self.resize(self.thread, 32, 64)

    def start(self, row: str) -> str:
        match self.random.randrange(4):
            case 0:
                return self.op("sub", 32, self.op("mul", 32, row, "%pitch"), "%back")
            case 1:
                return self.op("shl", 32, self.op("and", 32, row, 15), 8)
        return self.op("mul", 32, row, "%pitch")

    def offset(self, shape: int, start: str, distance: int, size: int) -> str:
        add, shift = partial(self.op, "add", 32), size.bit_length() - 1
        match shape:
            case 0:
                index = add(add(start, distance), self.thread)
            case 1:
                index = add(start, add(self.thread, distance))
            case 2:
                index = add(add(start, self.thread), distance)
                index = self.define(f"freeze i32 {index}")
            case 3:
                wide = self.resize(add(start, self.thread), 32, 64, signed=True)
                index = self.resize(self.op("add nsw", 64, wide, distance), 64, 32)
            case _:
                middle = self.op("shl", 32, add(start, self.thread), shift)
                return add(middle, distance * size)
        return self.op("shl", 32, index, shift)

    def is_on(self, kind: int, distance: int) -> str:
        column = self.op("add", 32, self.thread, distance)
        match kind:
            case 0:
                return "true"
            case 1:
                return self.op("icmp ult", 32, column, THREADS)
            case 2:
                return self.op("icmp slt", 32, self.thread, "%width")
        return self.op("icmp ult", 32, column, "%width")

    def loads(self, row: str) -> None:
        shape, mask = self.random.randrange(5), self.random.randrange(5)
        (name, size), start = self.random.choice(list(TYPES.items())), self.start(row)
        distances = self.random.sample(DISTANCES, self.random.randrange(3, 6))
        for distance in self.random.choice((distances, sorted(distances))):
            offset = self.offset(shape, start, distance, size)
            value = self.memory.load(
                name, self.input, offset, self.is_on(mask, distance)
            )
            self.digest = self.mix(self.digest, self.resize(value, 8 * size, 64))

    def rows(self) -> None:
        for step in (-1, 0, 1):
            self.loads(self.op("add", 32, self.group, step))

    def loop(self) -> None:
        trips = self.op("and", 32, "%width", 3)
        counter, self.digest = self.begin_loop(32, self.digest)
        self.loads(self.op("add", 32, self.group, counter))
        self.end_loop(32, counter, trips, self.digest)

    def stores(self) -> None:
        """Each goes to a row of its own, and the first starts before the buffer."""
        start, shape = self.op("shl", 32, self.group, 12), self.random.randrange(5)
        for distance in (-32, THREADS, 3 * THREADS):
            offset = self.offset(shape, start, distance, 8)
            self.memory.store(self.digest, self.output, offset, self.is_on(2, distance))


def module(seed: int, processor: str, is_twin: bool) -> str:
    it = Generator(seed, processor, is_twin)
    it.loads(it.group)
    it.random.choice((it.rows, it.loop, lambda: it.loads(it.group)))()
    it.stores()
    return it.finish()
