"""The part of CuPy that bench/gpu uses, on the CPU and with a simulated clock.

A cubin is a text file: the name of a function in KERNELS, and the milliseconds
that a launch takes.
"""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Sizes = tuple[int, int, int]
SYMBOL = "twice"
SHARED_BYTES_WITHOUT_ASKING = 48 << 10
SHARED_BYTES_OF_A_MULTIPROCESSOR = 228 << 10


def correct(source: Floats, result: Floats, count: int) -> None:
    result[:count] = 2 * source[:count]


def one_bit_off(source: Floats, result: Floats, count: int) -> None:
    correct(source, result, count)
    result.view(np.uint32)[3] ^= 1


def stops_short(source: Floats, result: Floats, count: int) -> None:
    correct(source, result, count - 1)


def overruns(source: Floats, result: Floats, count: int) -> None:
    correct(source, result, count)
    result[count] = 0


def reads_too_far(source: Floats, result: Floats, count: int) -> None:
    correct(source[1:], result, count)


def clobbers(source: Floats, result: Floats, count: int) -> None:
    correct(source, result, count)
    source[0] = 0


def constant(source: Floats, result: Floats, count: int) -> None:
    result[:count] = 0


def racy(source: Floats, result: Floats, count: int) -> None:
    result[:count] = np.random.default_rng().random(count)


def crashes(source: Floats, result: Floats, count: int) -> None:
    raise RuntimeError("CUDA_ERROR_ILLEGAL_ADDRESS")


KERNELS: dict[str, Callable[[Floats, Floats, int], None]] = {
    kernel.__name__: kernel
    for kernel in (correct, one_bit_off, stops_short, overruns, reads_too_far)
    + (clobbers, constant, racy, crashes)
}


class Array:
    """Device memory. A slice is a bare pointer, through which a kernel can overrun."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.memory = data
        self.data = SimpleNamespace(ptr=data.ctypes.data)

    def __getitem__(self, part: slice) -> "Array":
        return Array(self.memory[part.start :])

    def set(self, data: NDArray[np.uint8]) -> None:
        self.memory[:] = data

    def get(self) -> NDArray[np.uint8]:
        return self.memory.copy()


class Kernel:
    def __init__(self, gpu: "CuPy", cubin: Path) -> None:
        name, milliseconds = cubin.read_text().split()
        self.gpu, self.cubin, self.body = gpu, cubin, KERNELS[name]
        self.milliseconds = float(milliseconds)
        self.max_dynamic_shared_size_bytes = SHARED_BYTES_WITHOUT_ASKING
        self.kernel = SimpleNamespace(ptr=id(self))

    def __call__(
        self, grid: Sizes, block: Sizes, args: tuple[Any, ...], *, shared_mem: int = 0
    ) -> None:
        if shared_mem > self.max_dynamic_shared_size_bytes:
            raise RuntimeError("CUDA_ERROR_INVALID_VALUE")
        source, result, count = args
        assert type(count) is np.int32
        self.gpu.launches.append((self.cubin.stem, grid, block, shared_mem))
        self.gpu.clock += self.milliseconds
        self.body(source.memory.view(np.float32), result.memory.view(np.float32), count)


class Event:
    def __init__(self, gpu: "CuPy") -> None:
        self.gpu, self.time, self.is_complete = gpu, 0.0, False

    def record(self) -> None:
        self.time = self.gpu.clock

    def synchronize(self) -> None:
        self.is_complete = True


def get_elapsed_time(start: Event, end: Event) -> float:
    if not end.is_complete:
        raise RuntimeError("cudaErrorNotReady")
    return end.time - start.time


def resident_blocks(function: int, threads: int, shared_bytes: int) -> int:
    return min(2048 // threads, SHARED_BYTES_OF_A_MULTIPROCESSOR // (shared_bytes or 1))


class CuPy:
    """Stands in for the module."""

    def __init__(self) -> None:
        self.clock = 0.0
        self.launches: list[tuple[str, Sizes, Sizes, int]] = []
        self.devices = [{"name": b"Mock GPU", "major": 9, "minor": 0}]
        self.cuda = SimpleNamespace(
            Event=lambda: Event(self),
            get_elapsed_time=get_elapsed_time,
            driver=SimpleNamespace(
                occupancyMaxActiveBlocksPerMultiprocessor=resident_blocks
            ),
            runtime=SimpleNamespace(
                getDevice=self.current_device,
                getDeviceProperties=self.devices.__getitem__,
            ),
        )

    def current_device(self) -> int:
        if not self.devices:
            raise RuntimeError("cudaErrorNoDevice")
        return 0

    def asarray(self, data: NDArray[np.uint8]) -> Array:
        return Array(data.copy())

    def RawModule(self, *, path: str) -> SimpleNamespace:
        return SimpleNamespace(get_function={SYMBOL: Kernel(self, Path(path))}.get)
