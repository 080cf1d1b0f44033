"""A launch with its buffers on the GPU. All variants get the same addresses."""

from collections.abc import Iterable
from ctypes import Array, c_char_p, c_void_p
from dataclasses import dataclass

from gepsink._harness.driver import Driver
from gepsink._harness.job import Launch

MIB = 1 << 20
# Poison on both sides of each buffer shows a stray write, and turns a stray read
# into a NaN. Its size keeps the allocator's alignment.
POISON, GUARD_BYTES = 0xFF, 1 << 16
# Of a larger buffer, this much is read back, in windows from its start to its end.
INPUT_BYTES, OUTPUT_BYTES, WINDOWS = 8 * MIB, 256 * MIB, 64


@dataclass(frozen=True)
class Kernel:
    function: c_void_p
    arguments: "Array[c_char_p]"


@dataclass(frozen=True)
class Snapshot:
    contents: dict[str, bytes]
    # The buffers whose guards changed.
    overrun: list[str]


def windows(size: int, most: int) -> list[tuple[int, int]]:
    """Starts and sizes, which split no element."""
    if size <= most:
        return [(0, size)]
    step = most // WINDOWS
    starts = [(size - step) * n // (WINDOWS - 1) // 8 * 8 for n in range(WINDOWS - 1)]
    return [(start, step) for start in (*starts, size - step)]


class Workload:
    def __init__(self, driver: Driver, launch: Launch) -> None:
        self.driver, self.launch, self.buffers = driver, launch, launch.buffers
        self.sizes = (*launch.grid, *launch.block)
        self.shared_bytes = launch.dynamic_shared_bytes
        self.addresses = {
            name: driver.allocate(buffer.size + 2 * GUARD_BYTES) + GUARD_BYTES
            for name, buffer in self.buffers.items()
        }
        # Copies of what the kernel both reads and writes.
        self.originals = {
            name: driver.allocate(buffer.size)
            for name, buffer in self.buffers.items()
            if buffer.role not in ("input", "output")
        }
        self.patterns = {
            name: launch.pattern(name, self.addresses)
            for name in (*self.buffers, *launch.constants)
        }
        self.reset(self.buffers)
        for name, original in self.originals.items():
            driver.copy(original, self.addresses[name], self.buffers[name].size)

    def fill(self, address: int, size: int, pattern: bytes) -> None:
        self.driver.write(address, pattern[:size])
        done = len(pattern)
        while done < size:
            self.driver.copy(address + done, address, min(done, size - done))
            done *= 2

    def guards(self, name: str) -> tuple[int, int]:
        start = self.addresses[name]
        return start - GUARD_BYTES, start + self.buffers[name].size

    def reset(self, names: Iterable[str]) -> None:
        for name in names:
            self.fill(
                self.addresses[name], self.buffers[name].size, self.patterns[name]
            )
            for guard in self.guards(name):
                self.driver.set_bytes(guard, POISON, GUARD_BYTES)

    def restore(self) -> None:
        """Undo what would change the next launch's work. This does not wait."""
        for name, original in self.originals.items():
            self.driver.copy(self.addresses[name], original, self.buffers[name].size)

    def load(self, binary: bytes, symbol: str) -> Kernel:
        driver = self.driver
        module = driver.load(binary)
        for name, constant in self.launch.constants.items():
            self.fill(driver.variable(module, name), constant.size, self.patterns[name])
        function = driver.function(module, symbol, self.shared_bytes)
        start = driver.dynamic_shared_start(function)
        values = self.launch.argument_bytes(self.addresses, start)
        return Kernel(function, (c_char_p * len(values))(*values))

    def start(self, kernel: Kernel) -> None:
        self.driver.launch(
            kernel.function, self.sizes, self.shared_bytes, kernel.arguments
        )

    @property
    def is_sampled(self) -> bool:
        """Whether a snapshot lacks some of what the kernel may write."""
        written = (it for it in self.buffers.values() if it.role != "input")
        return any(buffer.size > OUTPUT_BYTES for buffer in written)

    def snapshot(self) -> Snapshot:
        self.driver.wait()
        read, intact = self.driver.read, bytes([POISON]) * GUARD_BYTES
        contents, overrun = {}, []
        for name, buffer in self.buffers.items():
            most = INPUT_BYTES if buffer.role == "input" else OUTPUT_BYTES
            contents[name] = b"".join(
                read(self.addresses[name] + start, size)
                for start, size in windows(buffer.size, most)
            )
            if any(read(guard, GUARD_BYTES) != intact for guard in self.guards(name)):
                overrun.append(name)
        return Snapshot(contents, overrun)

    def run_afresh(self, kernel: Kernel) -> Snapshot:
        self.reset(name for name, each in self.buffers.items() if each.role != "input")
        self.start(kernel)
        return self.snapshot()
