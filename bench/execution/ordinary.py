"""Generate ordinary kernels: wide indices, split by division, in grid-stride loops.

Each element's thread puts all that it loads or divides into one hash, and stores it.
"""

import random

from execution.dialect import MACROS
from gepsink._execute.launch import Launch
from gepsink._kernels.ir import AMDGPU

THREADS = 128
LAUNCH = Launch(
    (THREADS, 1, 1),
    (3, 1, 1),
    ((0, 0, 0), (2, 0, 0)),
    ("floats", "floats", "floats", 700, 37, 41, 5, 3),
)
HEAD = f"""typedef unsigned long size_t;
extern "C" KERNEL({THREADS})
void generated(const unsigned *in, const unsigned char *bytes, unsigned *out,
               size_t count, size_t width, long pitch, int rows, unsigned depth) {{
  size_t threads = GROUP_SIZE;
  size_t first = GROUP * threads + THREAD;
  size_t blocks = GROUPS;"""
LOOPS = (
    "for (size_t i = first; i < count; i += blocks * threads)",
    "for (long i = first; i < (long)count; i += blocks * threads)",
    "for (unsigned i = first; i < count; i += blocks * threads)",
    "if (size_t i = first; i < count)",
)
DIVISORS = ("width", "rows", "depth", "(int)pitch", "(unsigned)width", "1000", "-7")


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines = [HEAD, f"  {self.random.choice(LOOPS)} {{"]
        self.emit("unsigned hash = i;", "auto row = i / width, column = i % width;")

    def emit(self, *lines: str) -> None:
        self.lines += [f"    {line}" for line in lines]

    def use(self, *values: str) -> None:
        self.emit(*(f"hash = hash * 31 + ({value});" for value in values))

    def divisions(self) -> None:
        """The numerators lie on both sides of 0, of 2^31 and of 2^32."""
        numerators = ["(int)i - 300", "(unsigned)i + 0x7fffff00u", "i + 0xffffff00"]
        numerators += ["(unsigned)i - 200", "(long)row - 9", "hash", "(int)hash >> 1"]
        for numerator in self.random.sample(numerators, 3):
            divisor = self.random.choice(DIVISORS)
            self.use(f"({numerator}) {self.random.choice('/%')} {divisor}")

    def unless_zero(self) -> None:
        divisor = f"(depth - {self.random.choice((3, 2, 4))})"
        self.emit(f"if ({divisor}) hash += in[(unsigned)i / {divisor} % 4096];")

    def rejoined(self) -> None:
        self.use("in[(row / rows * rows + row % rows) * width + column]")

    def stencil(self) -> None:
        for step in self.random.sample((-2, -1, 1, 2, 300), 3):
            self.use(f"bytes[(row + {step}) * pitch + column]", f"in[i + {step}]")

    def clamped(self) -> None:
        near = f"((long)column + {self.random.choice((-3, -1, 2))})"
        inside = f"({near} < 0 ? 0 : {near} >= (long)width ? width - 1 : {near})"
        self.use(f"in[row * width + {inside}]")

    def inner_loop(self) -> None:
        self.emit("#pragma nounroll", "for (size_t k = 0; k != (depth & 7); ++k)")
        divisor = self.random.choice(DIVISORS[:5])
        self.emit(f"  hash = hash * 31 + in[((unsigned)i + (unsigned)k) / {divisor}];")


def source(seed: int, processor: str = AMDGPU) -> str:
    it = Generator(seed)
    it.divisions()
    kinds = [it.unless_zero, it.rejoined, it.stencil, it.clamped, it.inner_loop]
    for kind in it.random.sample(kinds, 3):
        kind()
    it.emit("out[i] = hash + row - column;")
    return "\n".join([MACROS[processor], *it.lines, "  }", "}\n"])
