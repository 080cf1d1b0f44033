"""Times single launches with the GPU's events."""

from dataclasses import dataclass

from gepsink._harness.job import STREAMED
from gepsink._harness.workload import MIB, Kernel, Workload

MOST_LAUNCHES = 16
# Several times the last cache: 50 MB on an H100, and 256 MB on an MI300.
NVIDIA_FLUSH_BYTES, AMD_FLUSH_BYTES = 256 * MIB, 1024 * MIB
LONGEST_LEAD = 128


@dataclass(frozen=True)
class Turn:
    milliseconds: list[float]
    # The GPU may have waited for the host between two events.
    is_late: bool


class Stopwatch:
    def __init__(self, workload: Workload) -> None:
        self.workload, self.driver = workload, workload.driver
        driver = self.driver
        self.flush_bytes = AMD_FLUSH_BYTES if driver.is_hip else NVIDIA_FLUSH_BYTES
        self.filler = driver.allocate(self.flush_bytes)
        self.events = [(driver.event(), driver.event()) for _ in range(MOST_LAUNCHES)]
        # The flushes that keep the GPU busy while the host queues a turn.
        self.lead = 2

    def flush(self) -> None:
        self.driver.set_bytes(self.filler, 0x5A, self.flush_bytes)

    def attempt(self, kernel: Kernel, mode: str, count: int) -> Turn:
        driver, workload, is_late = self.driver, self.workload, False
        for _ in range(self.lead):
            self.flush()
        if mode != STREAMED:
            workload.restore()
            workload.start(kernel)
        for before, after in self.events[:count]:
            workload.restore()
            if mode == STREAMED:
                self.flush()
            driver.record(before)
            workload.start(kernel)
            driver.record(after)
            is_late |= not driver.is_pending(before)
        driver.wait()
        return Turn(
            [driver.milliseconds(*pair) for pair in self.events[:count]], is_late
        )

    def turn(self, kernel: Kernel, mode: str, count: int) -> Turn:
        """One that is late is taken again, behind a longer lead."""
        while True:
            turn = self.attempt(kernel, mode, count)
            if not turn.is_late or self.lead == LONGEST_LEAD:
                return turn
            self.lead *= 2
