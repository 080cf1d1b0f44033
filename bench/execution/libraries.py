"""Generate kernels with the index arithmetic of libraries: descriptors and stencils,
periodic grids, hash tables, consecutive elements, split reductions and private arrays.

Each thread puts all that it loads into one hash, and stores it. What a kernel loads as
a size has an argument added, so that a launch can take it to a guard's boundary.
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
    ("floats", "floats", "floats", 41, 300, -3, 37, 5),
)
HEAD = f"""typedef unsigned long size_t;
typedef long Pair __attribute__((ext_vector_type(2)));
extern "C" KERNEL({THREADS})
void generated(const unsigned *__restrict in, const unsigned char *bytes,
               unsigned *__restrict out, long pitch, int count, int low,
               unsigned width, unsigned rank) {{
  unsigned i = GROUP * {THREADS} + THREAD, hash = i;
  if (i >= count) return;
  long row = (in[GROUP & 3] >> 29) + pitch;
  int first = (in[4] >> 30) + low;"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random, self.lines = random.Random(seed), [HEAD]

    def emit(self, *lines: str) -> None:
        self.lines += [f"  {line}" for line in lines]

    def use(self, *values: str) -> None:
        self.emit(*(f"hash = hash * 31 + ({value});" for value in values))

    def steps(self) -> list[int]:
        return self.random.sample((-2, -1, 0, 1, 2), 4)

    def stencil(self) -> None:
        """Some lanes of a wave have a negative centre."""
        for step in self.steps():
            self.use(f"bytes[(int)(i % 8 + {step} - first) * row + i]")
            self.use(f"bytes[(int)(i + {step} + first) + row]")

    def mirrored(self) -> None:
        period = f"(2 * (int)width - {self.random.choice((0, 2))})"
        for step in self.steps():
            near = f"((int)i + first + {step})"
            rest = f"(({near} < 0 ? -1 - {near} : {near}) % {period})"
            self.use(f"in[{rest} < (int)width ? {rest} : {period} - 1 - {rest}]")

    def periodic(self) -> None:
        self.emit("unsigned x = i % width;")
        for near in self.random.sample(("x + 1", "x + width - 1", "2 * x", "x + 2"), 3):
            self.use(f"in[({near}) % width]")

    def probe(self) -> None:
        self.emit("for (unsigned at = hash % width, n = 0; n < (rank & 7); ++n)")
        self.emit("  hash += in[at], at = (at + 1) % width;")

    def hashes(self) -> None:
        self.emit("#pragma nounroll", "for (size_t n = 0; n < (rank & 7); ++n)")
        self.emit("  hash += (hash + n) * 0x9e3779b97f4a7c15ul % (size_t)pitch;")

    def consecutive(self) -> None:
        for step in range(self.random.choice((2, 4))):
            whole = f"(4 * i + {step})"
            self.use(f"in[{whole} % width + {whole} / width % (rank + 1)]")

    def vectors(self) -> None:
        self.emit("Pair both = (Pair){0, 1} + (2l * i + low);")
        self.emit(f"both = both {self.random.choice('/%')} (Pair)row;")
        self.use("bytes[both.x]", "bytes[both.y]")

    def columns(self) -> None:
        self.emit("#pragma nounroll", "for (int j = 0; j < (int)(rank & 7); ++j)")
        self.emit("  hash = hash * 31 + in[(j + first) * (int)width + (int)i];")

    def share(self) -> None:
        divisor = self.random.choice((3, 96))
        self.emit(f"long start = (long)((int)i / {divisor}) * count;")
        self.emit("#pragma nounroll", "for (int j = 0; j < (int)(rank & 7); ++j)")
        self.emit("  hash = hash * 31 + in[(start + j) % (long)width];")

    def channels(self) -> None:
        for step in range(4):
            self.emit(f"auto *at{step} = in + (4 * (i & 0xffffff) + {step}) % 12;")
            self.emit(f"at{step} += (size_t)((i + {step}) % 7) * (width & 0xffff);")
            self.use(f"at{step}[rank & 63]")

    def private(self) -> None:
        self.emit("unsigned at[8] = {}, rest = hash;", "#pragma nounroll")
        self.emit("for (int d = rank & 7; d >= 0; --d) at[d] = rest % 7, rest /= 7;")
        self.use("at[i & 7]", "at[width & 7]")


def source(seed: int, processor: str = AMDGPU) -> str:
    it = Generator(seed)
    it.random.choice((it.stencil, it.stencil, it.mirrored))()
    kinds = [it.periodic, it.probe, it.hashes, it.consecutive, it.vectors, it.columns]
    for kind in it.random.sample([*kinds, it.share, it.channels, it.private], 4):
        kind()
    it.emit("out[i] = hash;")
    return "\n".join([MACROS[processor], *it.lines, "}\n"])
