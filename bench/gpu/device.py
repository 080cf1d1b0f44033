"""Run cubins on one launch's arguments. All use of CuPy is here."""

import math
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from arguments import Argument, Launch, Struct
from buffers import POISON, Bytes, Output, Updated, decode
from gepsink._harness import outputs

# Poison on both sides of each buffer shows a stray write, and turns a stray read
# into a NaN. Its size keeps the allocator's alignment.
GUARD_BYTES = 1 << 16
INSIDE = slice(GUARD_BYTES, -GUARD_BYTES)


def identify() -> tuple[str, str]:
    """Return the GPU's name and its architecture."""
    properties = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.runtime.getDevice())
    return properties["name"].decode(), "sm_{major}{minor}".format(**properties)


def guards_hold(data: Bytes) -> bool:
    guards = data[: INSIDE.start], data[INSIDE.stop :]
    return all(np.all(guard == POISON) for guard in guards)


class Workload:
    """A launch with its buffers on the device. All variants get the same addresses."""

    def __init__(self, launch: Launch, shared_bytes: int) -> None:
        self.launch = launch
        self.shared_bytes = shared_bytes
        random = np.random.default_rng(0)
        self.initial = {
            name: np.pad(buffer.contents(random), GUARD_BYTES, constant_values=POISON)
            for name, buffer in launch.buffers.items()
        }
        self.constants = {
            name: numbers.contents(random) for name, numbers in launch.constants.items()
        }
        self.buffers = {name: cupy.asarray(data) for name, data in self.initial.items()}
        self.arguments = tuple(self.passed(*each) for each in launch.arguments.items())

    def passed(self, name: str, argument: Argument) -> Any:
        inside = self.buffers[name][INSIDE] if name in self.buffers else None
        if not isinstance(argument, Struct):
            return argument if inside is None else inside
        address = [] if inside is None else [inside.data.ptr]
        words = np.array([*address, *argument.words], np.int64)
        # CuPy passes a NumPy array of one element by value.
        return words.view([("words", np.int64, words.shape)])

    def load(self, cubin: Path, symbol: str) -> Any:
        module = cupy.RawModule(path=str(cubin))
        for name, data in self.constants.items():
            cupy.ndarray(data.shape, data.dtype, module.get_global(name)).set(data)
        kernel = module.get_function(symbol)
        if self.shared_bytes:
            kernel.max_dynamic_shared_size_bytes = self.shared_bytes
        return kernel

    def resident_blocks(self, kernel: Any) -> int:
        """The blocks on one multiprocessor, which shared memory limits too."""
        count = cupy.cuda.driver.occupancyMaxActiveBlocksPerMultiprocessor
        threads = math.prod(self.launch.block)
        return int(count(kernel.kernel.ptr, threads, self.shared_bytes))

    def start(self, kernel: Any) -> None:
        launch = self.launch
        kernel(launch.grid, launch.block, self.arguments, shared_mem=self.shared_bytes)

    def run_afresh(self, kernel: Any) -> outputs.Run:
        for name, buffer in self.buffers.items():
            buffer.set(self.initial[name])
        self.start(kernel)
        read, written, overrun = {}, {}, []
        for name, buffer in self.buffers.items():
            data, argument = buffer.get(), self.launch.buffers[name]
            if not guards_hold(data):
                overrun.append(name)
            before, after = self.initial[name][INSIDE], data[INSIDE]
            if isinstance(argument, Output | Updated):
                values = decode(after, argument.element)
                bits = values.view(f"u{values.itemsize}")
                is_stale = isinstance(argument, Updated) and np.array_equal(
                    before, after
                )
                written[name] = outputs.Output(values, bits, is_stale)
            else:
                read[name] = outputs.Input(before, after)
        return outputs.Run(read, written, overrun)

    def milliseconds(self, kernel: Any, count: int) -> float:
        before, after = cupy.cuda.Event(), cupy.cuda.Event()
        # The GPU is busy with this one while the host queues the timed ones.
        self.start(kernel)
        before.record()
        for _ in range(count):
            self.start(kernel)
        after.record()
        after.synchronize()
        return float(cupy.cuda.get_elapsed_time(before, after)) / count
