"""Functions that grow in one direction, for measuring how the passes scale."""

from collections.abc import Callable, Iterator
from random import Random

POINTER = "ptr addrspace(1)"
EXTENTS = 40
PARAMETERS = f"{POINTER} %p0, i64 %n, i32 %m"
PARAMETERS += "".join(f", i64 noundef %d{k}" for k in range(EXTENTS))
HEADER = f"""target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @grown({PARAMETERS}) "target-cpu"="gfx942" {{
b0:
%t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{{i32 0, i32 1024}}
%i0 = zext i32 %t to i64
"""


def store(name: str, index: str, base: str = "%p0") -> str:
    return (
        f"%{name} = getelementptr inbounds float, {POINTER} {base}, i64 {index}\n"
        f"store float 0.0, {POINTER} %{name}"
    )


def chain(size: int) -> Iterator[str]:
    """One chain of GEPs, constant and variable in turns, each of them accessed."""
    for k in range(size):
        yield store(f"p{k + 1}", ("1", "2", "%i0")[k % 3], f"%p{k}")


def group(size: int) -> Iterator[str]:
    """Accesses that differ by constants."""
    for k in range(1, size + 1):
        yield f"%i{k} = add nsw i64 %i0, {k}"
        yield store(f"p{k}", f"%i{k}")


def rows(size: int) -> Iterator[str]:
    """Accesses that differ by multiples of a stride."""
    for k in range(1, size + 1):
        yield f"%r{k} = mul nsw i64 %n, {k}\n%i{k} = add nsw i64 %i0, %r{k}"
        yield store(f"p{k}", f"%i{k}")


def blocks(size: int) -> Iterator[str]:
    """Guarded accesses, with two blocks for each."""
    for k in range(1, size // 2 + 1):
        yield f"%i{k} = add nsw i64 %i0, {k}\n%c{k} = icmp slt i64 %i{k}, %n"
        yield f"br i1 %c{k}, label %then{k}, label %b{k}\nthen{k}:"
        yield store(f"p{k}", f"%i{k}")
        yield f"br label %b{k}\nb{k}:"


def loops(size: int) -> Iterator[str]:
    """Loops of two blocks, each of which starts where the one before it ended."""
    for k in range(1, size // 2 + 1):
        yield f"br label %loop{k}\nloop{k}:"
        yield f"%j{k} = phi i64 [ %i{k - 1}, %b{k - 1} ], [ %i{k}, %loop{k} ]"
        yield f"%i{k} = add nsw i64 %j{k}, 1\n%c{k} = icmp slt i64 %i{k}, %n"
        yield store(f"p{k}", f"%i{k}")
        yield store(f"q{k}", f"%j{k}")
        yield f"br i1 %c{k}, label %loop{k}, label %b{k}\nb{k}:"


def nest(size: int) -> Iterator[str]:
    """Loops of two blocks, up to 100 deep, each starting at the counter around it."""
    depth = min(100, size // 2)
    for k in range(1, size // 2 + 1):
        above = f"%b{k - 1}" if k % depth == 1 else f"%loop{k - 1}"
        yield f"br label %loop{k}\nloop{k}:"
        yield f"%i{k} = phi i64 [ %i{k - 1}, {above} ], [ %j{k}, %latch{k} ]"
        if k % depth == 0:
            yield store(f"p{k}", f"%i{k}")
            yield f"br label %latch{k}"
            for n in range(k, k - depth, -1):
                after = f"%b{k}" if n % depth == 1 else f"%latch{n - 1}"
                yield f"latch{n}:\n%j{n} = add nsw i64 %i{n}, 1"
                yield f"%c{n} = icmp slt i64 %j{n}, %n"
                yield f"br i1 %c{n}, label %loop{n}, label {after}"
            yield f"b{k}:"


def edges(size: int) -> Iterator[str]:
    """A phi with an edge for each case of a switch, all of which are rewritten."""
    for k in range(1, 5):
        yield f"%i{k} = add nsw i64 %i0, {k}\n%c{k} = icmp slt i64 %i{k}, %n"
        yield f"store i1 %c{k}, {POINTER} %p0"
    cases = " ".join(f"i32 {k}, label %end" for k in range(size - 1))
    yield f"switch i32 %m, label %end [ {cases} ]\nend:"
    yield f"%any = phi i1 {', '.join(['[ %c2, %b0 ]'] * size)}"
    yield f"store i1 %any, {POINTER} %p0"


def hoisted(size: int) -> Iterator[str]:
    """Addresses that are computed before a loop and used in it."""
    for k in range(1, size + 1):
        yield f"%i{k} = xor i64 %i0, {k}"
        yield f"%p{k} = getelementptr float, {POINTER} %p0, i64 %i{k}"
    yield "br label %loop\nloop:\n%j = phi i32 [ 0, %b0 ], [ %next, %loop ]"
    yield from (f"store i32 %j, {POINTER} %p{k}" for k in range(1, size + 1))
    yield "%next = add i32 %j, 1\n%c = icmp slt i32 %next, %m"
    yield "br i1 %c, label %loop, label %end\nend:"


def shared_index(size: int) -> Iterator[str]:
    """An index in which each value is used twice, so that its tree is exponential."""
    for k in range(1, size + 1):
        operation = ("add", "mul", "xor", "sub")[k % 4]
        yield f"%a{k} = add nsw i64 %i{k - 1}, {k}\n%s{k} = shl nsw i64 %i{k - 1}, 1"
        yield f"%i{k} = {operation} i64 %a{k}, %s{k}"
    yield store("p1", f"%i{size}")
    yield f"%last = add i64 %i{size}, 1"
    yield store("p2", "%last")


def dominating_tests(size: int) -> Iterator[str]:
    """Tests of bounds, each of which dominates the next, on sums of many extents."""
    random, sums = Random(1), 5 * EXTENTS
    for k in range(sums):
        start = "%i0" if k < EXTENTS else f"%x{k - EXTENTS}"
        yield f"%x{k} = add nsw i64 {start}, %d{(k + k // EXTENTS) % EXTENTS}"
    for k in range(1, size // 2 + 1):
        index, bound = random.sample(range(sums), 2)
        yield f"%c{k} = icmp slt i64 %x{index}, %x{bound}"
        yield f"br i1 %c{k}, label %b{k}, label %end\nb{k}:"
        yield store(f"p{k}", f"%x{index}")
    yield "br label %end\nend:"


def counters(size: int) -> Iterator[str]:
    """A loop with many counters, each of which is an index."""
    yield "br label %loop\nloop:"
    yield from (f"%j{k} = phi i64 [ %i0, %b0 ], [ %n{k}, %loop ]" for k in range(size))
    for k in range(size):
        yield f"%n{k} = add nsw i64 %j{k}, {k + 1}"
        yield store(f"q{k}", f"%j{k}")
    yield "%c = icmp slt i64 %n0, %n\nbr i1 %c, label %loop, label %end\nend:"


Shape = Callable[[int], Iterator[str]]
SHAPES: dict[str, Shape] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (
        *(chain, group, rows, blocks, loops, nest, edges, hoisted),
        *(shared_index, dominating_tests, counters),
    )
}


def module(shape: str, size: int) -> str:
    return HEADER + "\n".join(SHAPES[shape](size)) + "\nret void\n}\n"
