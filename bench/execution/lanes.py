"""Generate kernels whose lanes diverge, wait at barriers and read each other.

All that a kernel loads goes into one hash, which it stores. No two threads write the
same place between two barriers.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from execution.dialect import MACROS
from gepsink._execute.launch import Launch
from gepsink._kernels.ir import AMDGPU

# One wave and a half, or three warps.
THREADS = 96
LAUNCH = Launch(
    (THREADS, 1, 1), (4, 1, 1), ((0, 0, 0), (3, 0, 0)), ("floats", "floats", 5, 200)
)
HEAD = f"""extern "C" KERNEL({THREADS})
void generated(const unsigned *in, unsigned *out, int n, int stride) {{
  __attribute__((shared)) unsigned tile[8 * {THREADS}];
  int thread = THREAD, group = GROUP;
  int id = group * {THREADS} + thread;
  unsigned hash = id;"""
# They straddle the reach of a global access's offset.
OFFSETS = (0, 1, 2, 3, 8, 64, 255, 1023, 1024, 1500, 5000, -1, -7, -1024, -1030)
MAX_DEPTH = 2


class Generator:
    def __init__(self, seed: int, processor: str) -> None:
        self.random = random.Random(seed)
        self.lines = [MACROS[processor], HEAD]
        self.is_amdgpu = processor == AMDGPU
        self.values = ["thread", "id", "group", "n", "stride"]
        self.depth, self.has_all_lanes = 0, True

    def emit(self, *lines: str) -> None:
        self.lines += ["  " * (self.depth + 1) + line for line in lines]

    def define(self, value: str) -> str:
        self.values.append(name := f"v{len(self.lines)}")
        self.emit(f"int {name} = {value};")
        return name

    @contextmanager
    def block(self, head: str, diverges: bool, tail: str = "") -> Iterator[None]:
        saved = list(self.values), self.depth, self.has_all_lanes
        self.emit(f"{head} {{")
        self.depth += 1
        self.has_all_lanes &= not diverges
        yield
        self.values, self.depth, self.has_all_lanes = saved
        self.emit(f"}}{tail}")

    def value(self) -> str:
        return self.random.choice(self.values + 2 * self.values[-2:])

    def index(self) -> str:
        a, b, c = self.value(), self.value(), self.random.randrange(2, 40)
        shapes = [f"{a} + {b}", f"{a} * {c} + thread", f"({a} ^ {c}) - {b}"]
        shapes += [f"group * stride + {a}", f"{a} / {c} * n + id % {c}"]
        return self.random.choice([*shapes, f"(thread * n ^ {c}) + {a} * 4"])

    def use(self, *values: str) -> None:
        self.emit(*(f"hash = hash * 31 + {value};" for value in values))

    def loads(self) -> None:
        base, count = self.index(), self.random.randrange(3, 7)
        offsets = self.random.sample(OFFSETS, count)
        families = (
            [f"in[{base} + {offset}]" for offset in offsets],
            [f"(in + ({base}))[{offset}]" for offset in offsets],
            [f"in[{base} + {row} * stride]" for row in range(count)],
            [f"in[(({base}) & 1023) ^ {row * 264 + 8}]" for row in range(count)],
            [
                f"(thread + {9 * row} < n + 70 ? in[{base} + {9 * row}] : 0)"
                for row in range(count)
            ],
        )
        self.use(*self.random.choice(families))

    def stores(self) -> None:
        for row in self.random.sample(range(1, 16), 3):
            self.emit(f"out[(id * 16L + {row}) * 4 + ({self.value()} & 3)] = ++hash;")

    def shuffle(self) -> None:
        """These read active lanes alone, so they may stand anywhere."""
        data = f"thread + {self.index()}"
        pattern = self.random.choice((0x1B, 0x111, 0x123, 0x140))
        calls = (
            f"GPU(ds_bpermute)((thread ^ {self.random.randrange(1, 32)}) * 4, {data})",
            f"GPU(ds_swizzle)({data}, {self.random.randrange(1, 32) << 10 | 31})",
            f"GPU(update_dpp)(id, {data}, {pattern}, 15, 15, false)",
            f"GPU(readfirstlane)({data})",
            f"__builtin_popcountl(GPU(ballot_w64)(({data}) & 2))",
        )
        self.define(self.random.choice(calls))
        self.loads()

    def shuffle_warp(self) -> None:
        """CUDA does not say which lanes are active together, so all must take part."""
        data, step = f"thread + {self.index()}", self.random.randrange(1, 32)
        calls = (
            f"GPU(shfl_sync_bfly_i32)(-1, {data}, {step}, 31)",
            f"GPU(shfl_sync_down_i32)(-1, {data}, {step}, 31)",
            f"GPU(shfl_sync_idx_i32)(-1, {data}, {step}, 31)",
            f"GPU(redux_sync_max)({data}, -1)",
            f"__builtin_popcount(GPU(vote_ballot_sync)(-1, ({data}) & 2))",
        )
        self.define(self.random.choice(calls))
        self.loads()

    def branch(self) -> None:
        with self.block(f"if ((thread + {self.value()}) % 3)", diverges=True):
            self.statements(1)
        with self.block("else", diverges=True):
            self.statements(1)

    def uniform_loop(self) -> None:
        counter = self.define("0")
        self.emit("#pragma nounroll")
        with self.block(f"for (; {counter} < 2 + (n & 1); ++{counter})", False):
            self.loads()
            self.statements(1)

    def divergent_loop(self) -> None:
        """Its counter is uniform within it, and not after it."""
        trips = f"((thread + {self.value()}) & 3)"
        counter = self.define("0")
        self.emit("#pragma nounroll")
        with self.block(f"for (; {counter} <= {trips}; ++{counter})", diverges=True):
            self.loads()
            self.emit("if (hash % 11 == 0) break;")
            self.statements(1)
        self.loads()

    def exchange(self) -> None:
        place = f"(thread ^ {self.random.randrange(32)})"
        self.emit(*(f"tile[{place} + {row * THREADS}] = ++hash;" for row in range(8)))
        self.emit("BARRIER;")
        base = f"((thread + {self.index()}) & 255)"
        self.use(*(f"tile[{base} + {at}]" for at in self.random.sample(range(512), 5)))
        self.emit("BARRIER;")

    def read_lanes_that_left(self) -> None:
        """All lanes enter the loop, so all have computed the rows before it."""
        constants = self.random.sample(range(1, 200), self.random.randrange(4, 12))
        rows = [self.define(f"thread * n ^ {constant}") for constant in constants]
        counter = self.define("0")
        self.emit("#pragma nounroll")
        with self.block("do", True, f" while ({counter}++ < (thread & 7));"):
            self.use(*(f"in[GPU(readlane)({row}, {counter} / 2)]" for row in rows))

    def statements(self, count: int) -> None:
        kinds: list[Callable[[], None]] = [self.loads, self.stores]
        if self.is_amdgpu:
            kinds.append(self.shuffle)
        if self.depth < MAX_DEPTH:
            kinds += [self.branch, self.uniform_loop, self.divergent_loop]
        if self.has_all_lanes:
            reads = self.read_lanes_that_left if self.is_amdgpu else self.shuffle_warp
            kinds += [self.exchange, reads]
        for kind in self.random.sample(kinds, count):
            kind()


def source(seed: int, processor: str = AMDGPU) -> str:
    generator = Generator(seed, processor)
    generator.statements(4)
    return "\n".join([*generator.lines, "  out[id * 64L] = hash;", "}\n"])
