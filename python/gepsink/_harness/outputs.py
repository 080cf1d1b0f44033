"""Judges what a launch left in its buffers. Each check returns a fault, or None."""

import math
import struct
from collections.abc import Iterator, Mapping

from gepsink._harness.job import Buffer
from gepsink._harness.workload import Snapshot

Buffers = Mapping[str, Buffer]
FORMATS = {"fp16": "e", "fp32": "f", "fp64": "d", "bf16": "f"}
FORMATS |= {"i8": "b", "i16": "h", "i32": "i", "i64": "q"}
FORMATS |= {"u8": "B", "u16": "H", "u32": "I", "u64": "Q"}
CHUNK_BYTES = 1 << 16
# For the change of a buffer whose order varies.
TOLERANCE, SUMMED_BYTES = 0.01, 1 << 23


def values(data: bytes, element: str) -> tuple[float, ...]:
    if element == "bf16":
        wide = bytearray(2 * len(data))
        wide[2::4], wide[3::4] = data[::2], data[1::2]
        data = bytes(wide)
    letter = FORMATS[element]
    return struct.unpack(f"<{len(data) // struct.calcsize(letter)}{letter}", data)


def changes(old: bytes, new: bytes, element: str) -> Iterator[tuple[float, float]]:
    """The pairs of values that differ. In a chunk that changed, so does each NaN."""
    for start in range(0, len(old), CHUNK_BYTES):
        before, after = (data[start : start + CHUNK_BYTES] for data in (old, new))
        if before != after:
            pairs = zip(values(before, element), values(after, element), strict=True)
            yield from (pair for pair in pairs if pair[0] != pair[1])


def stray_write(buffers: Buffers, initial: Snapshot, run: Snapshot) -> str | None:
    if run.overrun:
        return f"wrote outside {run.overrun[0]}"
    for name, buffer in buffers.items():
        if buffer.role == "input" and initial.contents[name] != run.contents[name]:
            return f"wrote to the input {name}"
    return None


def useless_output(buffers: Buffers, initial: Snapshot, run: Snapshot) -> str | None:
    """Outputs that are unwritten or NaN would agree whatever a plan did."""
    for name, buffer in buffers.items():
        written = changes(initial.contents[name], run.contents[name], buffer.element)
        if any(math.isfinite(new) for _, new in written):
            return None
    return "wrote no finite value"


def movement(old: bytes, new: bytes, element: str) -> tuple[float, int]:
    """How far the finite values moved in all, and how many values are not finite.

    A sum of the values themselves would hide a small update of large ones. Of a large
    buffer, only chunks at even distances count.
    """
    distance, lost = 0.0, 0
    for start in range(0, len(old), CHUNK_BYTES * math.ceil(len(old) / SUMMED_BYTES)):
        chunks = (values(it[start : start + CHUNK_BYTES], element) for it in (old, new))
        for before, after in zip(*chunks, strict=True):
            if math.isfinite(after):
                distance += abs(after - before if math.isfinite(before) else after)
            else:
                lost += 1
    return distance, lost


def difference(
    buffers: Buffers, initial: Snapshot, stock: Snapshot, run: Snapshot
) -> str | None:
    for name, buffer in buffers.items():
        want, got, element = stock.contents[name], run.contents[name], buffer.element
        if want == got:
            continue
        if buffer.role == "unordered":
            (wanted, stock_lost), (moved, lost) = (
                movement(initial.contents[name], it, element) for it in (want, got)
            )
            if lost != stock_lost:
                return f"{name} has {lost} values that are not finite, not {stock_lost}"
            if not math.isclose(wanted, moved, rel_tol=TOLERANCE):
                return f"{name} changes by {moved:.6g}, and stock's by {wanted:.6g}"
            continue
        pairs = (p for p in changes(want, got, element) if not all(map(math.isnan, p)))
        if pair := next(pairs, None):
            return f"{name} has {pair[1]:.9g} where stock's has {pair[0]:.9g}"
        return f"{name} differs from stock's in a NaN's bits or a zero's sign"
    return None
