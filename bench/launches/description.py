"""What a launch consists of, and the bytes through which a kernel sees it."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, Union

import numpy as np

from launches.contents import (
    Blocks,
    Computed,
    Poison,
    Uniform,
    Values,
    encode,
    width,
)

Triple = tuple[int, int, int]
# input: only read. output: written, wholly or in part, and not read first.
# updated: read and written. unordered: the same, in an order that differs between
# runs, as by atomic operations, so that two runs need not leave the same bits.
Role = Literal["input", "output", "updated", "unordered"]
POINTER_BYTES = 8
SHARED_ALIGNMENT = 128


@dataclass(frozen=True)
class Scalar:
    """A null pointer is a u64 of 0, and a bool is a u8."""

    element: str
    value: float


@dataclass(frozen=True)
class Buffer:
    """A pointer to an array of its own. Only a Struct as contents holds pointers."""

    element: str
    count: int
    role: Role
    contents: Union[Uniform, Values, Poison, Blocks, Computed, "Struct"]

    @property
    def size(self) -> int:
        return self.count * width(self.element)


@dataclass(frozen=True)
class Pointer:
    """Points `offset` bytes from the start of one of `Launch.buffers`."""

    buffer: str
    offset: int = 0


@dataclass(frozen=True)
class Shared:
    """OpenCL's pointer to so many bytes of dynamic shared memory."""

    size: int


@dataclass(frozen=True)
class Struct:
    """A struct or a vector: its members by their offsets. Other bytes are zero."""

    size: int
    members: Mapping[int, Scalar | Buffer | Pointer]


Argument = Scalar | Buffer | Pointer | Shared | Struct


def align(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def named_buffers(name: str, argument: object) -> Iterator[tuple[str, Buffer]]:
    if isinstance(argument, Buffer):
        yield name, argument
        yield from named_buffers(name, argument.contents)
    elif isinstance(argument, Struct):
        for offset, member in argument.members.items():
            yield from named_buffers(f"{name}.{offset}", member)


def to_bytes(
    name: str,
    argument: Scalar | Buffer | Pointer | Struct,
    addresses: Mapping[str, int],
) -> bytes:
    if isinstance(argument, Scalar):
        return encode([argument.value], argument.element)
    if isinstance(argument, Struct):
        data = bytearray(argument.size)
        for offset, member in argument.members.items():
            part = to_bytes(f"{name}.{offset}", member, addresses)
            data[offset : offset + len(part)] = part
        return bytes(data)
    pointer = Pointer(name) if isinstance(argument, Buffer) else argument
    address = addresses[pointer.buffer] + pointer.offset
    return address.to_bytes(POINTER_BYTES, "little")


@dataclass(frozen=True)
class Launch:
    grid: Triple  # in blocks, for OpenCL too
    block: Triple
    arguments: Mapping[str, Argument]  # one for each parameter, in order
    shared_bytes: int = 0  # dynamic, as CUDA, HIP and Triton ask for it
    # The module's variables that the host fills, by their symbols.
    constants: Mapping[str, Buffer] = field(default_factory=dict)

    @property
    def buffers(self) -> dict[str, Buffer]:
        """Named as their arguments. One in a struct is STRUCT.OFFSET."""
        return {
            name: buffer
            for argument in self.arguments.items()
            for name, buffer in named_buffers(*argument)
        }

    @property
    def dynamic_shared_bytes(self) -> int:
        """With room for each Shared argument, wherever the static memory ends."""
        sizes = [a.size for a in self.arguments.values() if isinstance(a, Shared)]
        return self.shared_bytes + sum(size + SHARED_ALIGNMENT for size in sizes)

    def pattern(self, name: str, addresses: Mapping[str, int]) -> bytes:
        """The bytes that repeat through a buffer or a constant."""
        buffer = {**self.constants, **self.buffers}[name]
        if isinstance(buffer.contents, Struct):
            return to_bytes(name, buffer.contents, addresses)
        random = np.random.default_rng(zlib.crc32(name.encode()))
        return buffer.contents.pattern(buffer.element, random)[: buffer.size]

    def argument_bytes(
        self, addresses: Mapping[str, int], shared_start: int = 0
    ) -> list[bytes]:
        """A Shared argument gets 8 bytes, of which AMDGPU's parameter takes 4."""
        values = []
        for name, argument in self.arguments.items():
            if isinstance(argument, Shared):
                start = align(shared_start, SHARED_ALIGNMENT)
                values.append(start.to_bytes(POINTER_BYTES, "little"))
                shared_start = start + argument.size
            else:
                values.append(to_bytes(name, argument, addresses))
        return values
