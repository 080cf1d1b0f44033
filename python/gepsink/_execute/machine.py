"""Run launches of one kernel in the executor."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gepsink import _program
from gepsink._execute.code_object import PROGRAM, CodeObject
from gepsink._execute.launch import Launch, Request
from gepsink._execute.signature import NO_SLOTS, Signature
from gepsink._toolchain.process import ToolError, first_error

# For each buffer that was changed: how many words, and their digest.
Outputs = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Outcome:
    """What one launch did. Counts are sums over its waves."""

    fault: str
    outputs: Outputs
    waves: int
    steps: int
    instructions: int  # steps other than waits and no-ops
    vector_alu: int
    scratch_accesses: int
    coverage: float  # the share of the code that ran
    repetition: float  # the same, weighted by how near it came to tens of trips
    lane_use: float
    wave_use: float  # the share of the waves that ran that code
    scatter: float  # sectors an access, if the model of time counts them as they fall
    races: int
    misaligned: int
    zero_divisors: int
    stray_constants: int

    @property
    def words_written(self) -> int:
        return sum(output["words"] for output in self.outputs.values())

    @property
    def hazards(self) -> list[str]:
        """What may make two correct compilations disagree on this launch."""
        counts = {
            "lanes race": self.races,
            "misaligned access": self.misaligned,
            "zero divisor": self.zero_divisors,
            "constant out of bounds": self.stray_constants,
        }
        return [hazard for hazard, count in counts.items() if count]


@dataclass(frozen=True)
class Figures:
    """What one compilation of a kernel costs on a launch, summed over its waves."""

    instructions: int
    vector_alu: int
    scratch_accesses: int
    registers: int
    resident_waves: float
    # By the executor's model, in cycles of one SIMD or warp scheduler.
    warm_time: float
    streamed_time: float
    bounds: dict[str, float]
    own_share: float


class Machine:
    """An executor's process, which holds one kernel."""

    def __init__(
        self, process: subprocess.Popen[str], code: CodeObject, signature: Signature
    ) -> None:
        assert process.stdin and process.stdout
        self.launches, self.replies = process.stdin, process.stdout
        self.code, self.signature = code, signature

    def ask(self, launch: Launch | Request, **more: object) -> Any:
        """`more` are further fields of the executor's launch."""
        if isinstance(launch, Launch):
            launch = launch.request(self.code, self.signature)
        print(json.dumps({**launch, **more}), file=self.launches, flush=True)
        if not (reply := self.replies.readline()):
            raise BrokenPipeError
        return json.loads(reply)

    def run(self, launch: Launch | Request) -> Outcome:
        return Outcome(**self.ask(launch))

    def measure(
        self, launch: Launch | Request, own_share: float | None = None
    ) -> tuple[Outcome, Figures | None]:
        """A launch that faults has no figures. A candidate takes stock's share."""
        reply = self.ask(launch, time=True, own_share=own_share)
        time = reply.pop("time", None)
        outcome = Outcome(**reply)
        return outcome, time and Figures(
            instructions=outcome.instructions,
            vector_alu=outcome.vector_alu,
            scratch_accesses=outcome.scratch_accesses,
            registers=self.code.registers,
            resident_waves=time["resident_waves"],
            warm_time=time["warm"],
            streamed_time=time["streamed"],
            bounds=time["bounds"],
            own_share=time["own_share"],
        )


@contextmanager
def start(code: CodeObject, signature: Signature = NO_SLOTS) -> Iterator[Machine]:
    """Only a `Launch` needs the signature; a `Request` does not."""
    with (
        tempfile.NamedTemporaryFile(prefix="gepsink-") as file,
        tempfile.TemporaryFile("w+", errors="replace") as messages,
    ):
        file.write(code.data)
        file.flush()
        options = f"--kernel={code.symbol}", f"--disassembler={code.disassembler}"
        try:
            with subprocess.Popen(
                [_program.path(PROGRAM), *options, file.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=messages,
                encoding="utf-8",
            ) as process:
                yield Machine(process, code, signature)
        except BrokenPipeError:
            messages.seek(0)
            cause = first_error(messages.read()).removeprefix("error: ") or "it crashed"
            raise ToolError(f"{PROGRAM} failed: {cause}") from None
