"""The sm_90 interpreter, against values that Python works out."""

import ctypes
import math
import random
import struct
from itertools import accumulate, pairwise

import pytest

from executed import from_c, launch_of, longs, start, words
from gepsink._execute.comparison import compare
from tools.pinned import TOOLS

LEVELS = pytest.mark.parametrize("level", [pytest.param(1, marks=pytest.mark.slow), 3])
COLLATZ = """KERNEL collatz(long *out) {
  unsigned steps = 0, seen[8] = {};
  for (unsigned n = THREAD + 1; n != 1; ++steps) {
    if (n % 97 == 0) break;
    seen[n % 8] += steps;
    n = n & 1 ? 3 * n + 1 : n / 2;
  }
  out[THREAD] = (long)seen[THREAD % 8] << 32 | steps;
}"""
SCAN = """KERNEL scan(long *out) {
  SHARED int totals[8];
  int lane = THREAD % 32, sum = THREAD * THREAD % 101;
  for (int step = 1; step < 32; step *= 2) {
    int below = __nvvm_shfl_sync_up_i32(-1, sum, step, 0);
    if (lane >= step) sum += below;
  }
  if (lane == 31) totals[THREAD / 32] = sum;
  __syncthreads();
  for (int warp = 0; warp < THREAD / 32; ++warp) sum += totals[warp];
  out[THREAD] = sum;
  __atomic_fetch_add(&out[256 + sum % 4], 1, __ATOMIC_RELAXED);
}"""
ROWS = """KERNEL rows(float *out, float *in) {
  unsigned i = BLOCK * 256 + THREAD;
  out[i] = in[i % 151 + 2 * i];
}"""


def collatz(thread: int) -> int:
    n, steps, seen = thread + 1, 0, [0] * 8
    while n != 1 and n % 97:
        seen[n % 8] += steps
        n, steps = 3 * n + 1 if n & 1 else n // 2, steps + 1
    return seen[thread % 8] << 32 | steps


@LEVELS
def test_a_divergent_loop_with_local_memory(level):
    found = longs(from_c(COLLATZ), launch_of(256), 256, level)
    assert found == [collatz(thread) for thread in range(256)]


@LEVELS
def test_shuffles_a_barrier_and_atomics(level):
    sums = list(accumulate(thread * thread % 101 for thread in range(256)))
    counts = [sum(total % 4 == rest for total in sums) for rest in range(4)]
    assert longs(from_c(SCAN), launch_of(256), 260, level) == sums + counts


def test_instructions_and_sectors_are_counted():
    with start(from_c(ROWS)) as loaded:
        launch = launch_of(256, 2, "floats")
        listing = loaded.ask(launch, listing=True)["listing"]
        _, figures = loaded.measure(launch)
    length = [text for _, text in listing].index("EXIT") + 1
    assert [count for count, _ in listing[: length + 1]] == [16] * length + [0]
    assert figures.instructions == 16 * length
    sectors = 512 // 8 + len({(i % 151 + 2 * i) // 8 for i in range(512)})
    # 3 TB/s, for 528 schedulers at 1.75 GHz.
    cycles = sectors * 32 / 3e12 * 528 * 1.75e9
    assert figures.streamed_time == pytest.approx(cycles)
    assert figures.instructions <= figures.warm_time < cycles


@pytest.mark.parametrize(
    ("statement", "instruction"),
    [
        ("out[0] = __nvvm_read_ptx_sreg_clock()", "CS2R"),
        ("__nvvm_bar_warp_sync(-1); __nvvm_pm_event_mask(1)", "PMTRIG"),
        ('asm("mov.b32 %0, %%envreg3;" : "=r"(out[0]))', "c[0x0]"),
    ],
)
def test_what_is_unknown_is_a_fault_even_if_it_would_not_run(statement, instruction):
    source = f"KERNEL k(int *out) {{ out[1] = 1; if (BLOCK) {{ {statement}; }} }}"
    with start(from_c(source)) as loaded:
        fault = loaded.run(launch_of(32)).fault
    assert fault.startswith("unsupported: ") and instruction in fault


def test_a_wrong_constant_is_noticed():
    result = compare(TOOLS, from_c(ROWS), from_c(ROWS.replace("151", "152")))
    assert result.differences == ["argument 0"]


INPUTS = 512
FLOATS = """
static const double table[] = {%s};
KERNEL floats(double *out) {
  int i = THREAD;
  double a = table[i], b = table[i + 1];
  float x = a, y = b;
  double results[] = {
      a / b, 1 / a, __builtin_sqrt(__builtin_fabs(a)), __builtin_fmax(a, b),
      x / y, 1 / x, __builtin_sqrtf(__builtin_fabsf(x)), x * y + x, (_Float16)x,
      __builtin_floor(a), __builtin_fabs(a) < 1e18 ? (long)a : 0};
  for (int k = 0; k < 11; ++k)
    out[11 * i + k] = results[k];
}
"""


def single(value: float) -> float:
    return ctypes.c_float(value).value


def half(value: float) -> float:
    if abs(value) >= 65520:
        return math.copysign(math.inf, value)
    return float(struct.unpack("e", struct.pack("e", value))[0])


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def reference(a: float, b: float) -> list[float]:
    """A double has enough bits that rounding through it to a float does no harm."""
    x, y = single(a), single(b)
    doubles = [divide(a, b), divide(1, a), math.sqrt(abs(a)), max(a, b)]
    singles = map(
        single, [divide(x, y), divide(1, x), math.sqrt(abs(x)), single(x * y) + x]
    )
    return [
        *doubles,
        *singles,
        half(x),
        float(math.floor(a)),
        float(int(a) * (abs(a) < 1e18)),
    ]


@LEVELS
def test_divisions_roots_and_conversions(level):
    """IEEE 754 defines these exactly, though ptxas builds them from estimates."""
    chance = random.Random(0)
    ranges = chance.choices((4, 150, 1074), k=INPUTS + 1)
    exponents = [chance.randint(-n, min(n, 1023)) for n in ranges]
    table = [math.ldexp(chance.uniform(-1, 1), exponent) for exponent in exponents]
    ir = from_c(FLOATS % ", ".join(value.hex() for value in table))
    expected = [result for a, b in pairwise(table) for result in reference(a, b)]
    bits = longs(ir, launch_of(INPUTS), len(expected), level)
    found = struct.unpack(f"{len(bits)}d", struct.pack(f"{len(bits)}Q", *bits))
    wrong = [
        (index % 11, ours, theirs)
        for index, (ours, theirs) in enumerate(zip(found, expected, strict=True))
        if ours != theirs and not (math.isnan(ours) and math.isnan(theirs))
    ]
    assert wrong[:5] == []


def test_conversions_round_as_they_are_told():
    """Each value lies between two numbers of the narrower type."""
    source = """#define ROUND(mode, n) \\
      asm("cvt." mode ".f32.s32 %0, %1;" : "=f"(out[2 * n]) : "r"(whole)); \\
      asm("cvt." mode ".f16.f32 %0, %1;" : "=h"(half) : "f"(single)); \\
      out[2 * n + 1] = half;
    KERNEL k(float *out, int whole, float single) {
      _Float16 half;
      ROUND("rn", 0) ROUND("rz", 1) ROUND("rm", 2) ROUND("rp", 3)
    }"""
    found = words(from_c(source), launch_of(1, 1, -(2**25) - 3, 4097.0), 8)
    values = struct.unpack("<8f", struct.pack("<8I", *found))
    assert [value + 2**25 for value in values[::2]] == [-4, 0, -4, 0]
    assert values[1::2] == (4096, 4096, 4096, 4100)


def test_an_assertion_ends_only_a_launch_on_which_it_fails():
    source = """void __assertfail(const char *, const char *, int, const char *, long);
    KERNEL k(int *out, int n) {
      if (THREAD >= n) __assertfail("index out of bounds", "k.py", 7, "k", 1);
      out[THREAD] = 1;
    }"""
    with start(from_c(source)) as loaded:
        holds, fails = (loaded.run(launch_of(64, 1, n)) for n in (64, 63))
    assert (holds.fault, holds.words_written) == ("", 64)
    assert fails.fault.startswith("assertion failed")


# Each element of the tile starts as its own index. A lane names the row 5 * lane % 32.
TILE = """KERNEL k(unsigned *out) {
  SHARED unsigned short tile[256] __attribute__((aligned(16)));
  for (int n = 0; n < 8; ++n) tile[8 * THREAD + n] = 8 * THREAD + n;
  __syncthreads();
  unsigned row = (unsigned long)&tile[5 * THREAD % 32 * 8], held[4] = {};
  BODY
}"""


def element_held(matrix, lane, half, transposed):
    """Its index in the tile, by the PTX manual's figure for ldmatrix."""
    row, column = lane // 4, 2 * (lane % 4) + half
    if transposed:
        row, column = column, row
    return 5 * (8 * matrix + row) % 32 * 8 + column


def halves(found):
    return [word >> shift & 0xFFFF for word in found for shift in (0, 16)]


def matrix_asm(verb, count, transposed):
    shape = f"{verb}matrix.sync.aligned.m8n8.x{count}{'.trans' * transposed}.shared.b16"
    held = "{" + ", ".join(f"%{n}" for n in range(count)) + "}"
    operands = f"{held}, [%4]" if verb == "ld" else f"[%4], {held}"
    constraints = ", ".join(f'"+r"(held[{n}])' for n in range(4))
    return f'asm volatile("{shape} {operands};" : {constraints} : "r"(row) : "memory");'


MATRICES = pytest.mark.parametrize(
    ("count", "transposed"), [(1, False), (2, True), (4, False)]
)


@MATRICES
def test_ldmatrix_deals_rows_out_to_lanes(count, transposed):
    body = matrix_asm("ld", count, transposed)
    body += "for (int n = 0; n < 4; ++n) out[32 * n + THREAD] = held[n];"
    found = words(from_c(TILE.replace("BODY", body)), launch_of(32), 32 * count)
    assert halves(found) == [
        element_held(matrix, lane, half, transposed)
        for matrix in range(count)
        for lane in range(32)
        for half in range(2)
    ]


@MATRICES
def test_stmatrix_gathers_rows_from_lanes(count, transposed):
    body = """for (int n = 0; n < 4; ++n)
      held[n] = (1000 + 64 * n + 2 * THREAD) * 0x10001 + 0x10000;"""
    body += matrix_asm("st", count, transposed) + "__syncthreads();"
    body += "for (int n = THREAD; n < 256; n += 32) out[n] = tile[n];"
    expected = list(range(256))
    for n in range(64 * count):
        expected[element_held(n // 64, n // 2 % 32, n % 2, transposed)] = 1000 + n
    assert words(from_c(TILE.replace("BODY", body)), launch_of(32), 256) == expected


COPY = """static const unsigned table[128] __attribute__((aligned(16))) = {TABLE};
KERNEL k(unsigned *out) {
  SHARED unsigned tile[128] __attribute__((aligned(16)));
  for (int n = THREAD; n < 128; n += 32) tile[n] = -1;
  __syncthreads();
  __nvvm_cp_async_cg_shared_global_16(
      tile + 4 * THREAD,
      (const __attribute__((address_space(1))) void *)(table + 124 - 4 * THREAD),
      THREAD % 5 * 4);
  __nvvm_cp_async_commit_group();
  __nvvm_cp_async_wait_group(LEFT);
  __syncthreads();
  for (int n = THREAD; n < 128; n += 32) out[n] = tile[n];
}""".replace("TABLE", ", ".join(str(100 + n) for n in range(128)))


def test_an_asynchronous_copy_fills_the_rest_with_zeros():
    found = words(from_c(COPY.replace("LEFT", "0")), launch_of(32), 128)
    assert found == [
        224 - 4 * thread + n if n < thread % 5 else 0
        for thread in range(32)
        for n in range(4)
    ]


def test_a_wait_for_copies_costs_a_lone_warp_their_latency():
    cycles = []
    for left in "01":
        with start(from_c(COPY.replace("LEFT", left))) as loaded:
            _, figures = loaded.measure(launch_of(32))
        cycles.append(figures.bounds["latency"] * figures.resident_waves)
    assert 450 <= cycles[0] - cycles[1] <= 500


def test_movmatrix_transposes():
    source = """KERNEL k(unsigned *out) {
      asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"
          : "=r"(out[THREAD]) : "r"(2 * THREAD * 0x10001 + 0x10000));
    }"""
    found = words(from_c(source), launch_of(32), 32)
    assert halves(found) == [n % 8 * 8 + n // 8 for n in range(64)]


def encode(kind, values):
    """As words. The values are small whole numbers, which every type holds exactly."""
    if kind == "bf16x2":
        data = b"".join(struct.pack("<f", value)[2:] for value in values)
    else:
        data = struct.pack(f"<{len(values)}{'f' if kind == 'f32' else 'e'}", *values)
    return list(struct.unpack(f"<{len(data) // 4}I", data))


@pytest.mark.parametrize(
    ("verb", "operation", "count", "kind"),
    [
        ("red", "add", 4, "f32"),
        ("atom", "add", 2, "f32"),
        ("atom", "add", 4, "bf16x2"),
        ("red", "max", 2, "f16x2"),
        ("red", "add", 1, "f16x2"),
    ],
)
def test_a_vector_reduction_combines_each_element(verb, operation, count, kind):
    """Each thread has a vector, and those of the same parity meet in one place."""
    length, combine = count * (1 + (kind != "f32")), {"add": sum, "max": max}[operation]
    vectors = [[(3 * t + 5 * n) % 11 - 2 for n in range(length)] for t in range(32)]
    table = ", ".join(str(word) for it in vectors for word in encode(kind, it))
    held = ", ".join(f"%{n}" for n in range(count))
    held = f"{{{held}}}" if count > 1 else held
    name = f"{verb}.global.{operation}{'.noftz' * (kind != 'f32')}"
    name += f"{f'.v{count}' * (count > 1)}.{kind} {f'{held}, ' * (verb == 'atom')}"
    source = f"""static const unsigned table[] = {{{table}}};
    KERNEL k(unsigned *out) {{
      unsigned held[4] = {{}};
      for (int n = 0; n < {count}; ++n) held[n] = table[{count} * THREAD + n];
      asm volatile("{name}[%4], {held};"
          : "+r"(held[0]), "+r"(held[1]), "+r"(held[2]), "+r"(held[3])
          : "l"(out + THREAD % 2 * {count}) : "memory");
      if (THREAD == 31)
        for (int n = 0; n < {count}; ++n) out[{2 * count} + n] = held[n];
    }}"""

    def combined(some):
        return [combine([0, *column]) for column in zip(*some, strict=True)]

    # The last lane of an `atom` sees what those before it have left.
    last = combined(vectors[1:31:2]) if verb == "atom" else vectors[31]
    expected = encode(kind, combined(vectors[::2]) + combined(vectors[1::2]) + last)
    assert words(from_c(source), launch_of(32), 3 * count) == expected


def test_parameters_and_constants_have_generic_addresses():
    source = """struct Shape { int sizes[3]; };
    static const __attribute__((address_space(4))) int primes[] = {2, 3, 5};
    KERNEL k(int *out, int first, struct Shape shape) {
      const int *volatile tables[] = {shape.sizes, (const int *)primes};
      out[THREAD] = tables[THREAD / 3][THREAD % 3];
    }"""
    # Or else LLVM would copy the struct to local memory.
    ir = from_c(source).replace(" byval(", ' "nvvm.grid_constant" byval(')
    launch = launch_of(6, 1, 9, 10, 20, 30)
    with start(ir) as loaded:
        reply = loaded.ask(launch, read={"argument 0": 6}, listing=True)
    assert reply["words"]["argument 0"] == [10, 20, 30, 2, 3, 5]
    assert any("c[0x0][0x198]" in text for _, text in reply["listing"])
