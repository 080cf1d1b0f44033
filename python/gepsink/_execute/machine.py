"""Run launches of one kernel in the interpreter."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gepsink import _program
from gepsink._execute import launch as abi
from gepsink._execute.code_object import PROGRAM, CodeObject
from gepsink._execute.launch import Launch
from gepsink._execute.signature import Kind, Signature
from gepsink._toolchain.process import ToolError, first_error


@dataclass(frozen=True)
class Outcome:
    """What one launch did. Counts are sums over its waves."""

    fault: str
    waves: int
    steps: int
    instructions: int  # steps other than waits and no-ops
    vector_alu: int
    scratch_accesses: int
    vector_cycles: int
    scalar_cycles: int
    lone_wave_cycles: int
    coverage: float  # the share of the code that ran
    repetition: float  # the same, weighted by how near it came to tens of trips
    lane_use: float
    lds_written: int
    races: int
    misaligned: int
    zero_divisors: int
    changes: list[list[int]]  # for each region written: number, words, digest

    @property
    def words_written(self) -> int:
        return sum(words for _, words, _ in self.changes)

    @property
    def hazards(self) -> list[str]:
        """What may make two correct compilations disagree on this launch."""
        counts = {
            "lanes race": self.races,
            "misaligned access": self.misaligned,
            "zero divisor": self.zero_divisors,
        }
        return [hazard for hazard, count in counts.items() if count]


class Machine:
    """An interpreter process that holds one kernel. Its main.cpp lists the commands."""

    def __init__(
        self, process: subprocess.Popen[str], code: CodeObject, signature: Signature
    ) -> None:
        assert process.stdin and process.stdout
        self.commands, self.replies = process.stdin, process.stdout
        self.code, self.signature = code, signature
        address = abi.region_address(abi.IMAGE_REGION)
        self.send("code", address, f"{len(code.listing.encode())}\n{code.listing}")
        image = abi.image_bytes(code, signature)
        self.send("bytes", address, address + code.writable_from, image.hex())

    def send(self, *words: object) -> None:
        self.commands.write(" ".join(map(str, words)) + "\n")

    def ask(self, *words: object) -> str:
        self.send(*words)
        self.commands.flush()
        if not (reply := self.replies.readline()):
            raise BrokenPipeError
        return reply

    def send_bytes(self, region: int, data: bytes) -> None:
        address = abi.region_address(region)
        self.send("bytes", address, address, data.hex())

    def run(self, launch: Launch) -> Outcome:
        code, signature = self.code, self.signature
        self.send_bytes(
            abi.ARGUMENT_REGION, abi.argument_bytes(code, signature, launch)
        )
        self.send_bytes(abi.PACKET_REGION, abi.dispatch_packet(launch))
        for index, slot in enumerate(signature.slots):
            if slot.kind is Kind.BUFFER:
                origin = abi.buffer_address(index)
                begin, end = origin - launch.reach[0], origin + launch.reach[1]
                self.send("buffer", begin, origin, end, launch.values[index])
        for group in launch.groups:
            scalars = abi.initial_scalars(code, group)
            self.send("group", len(scalars), *scalars)
        lds = abi.LDS_BYTES if signature.has_dynamic_lds else code.descriptor.lds_bytes
        scratch = code.descriptor.scratch_bytes
        sizes = launch.step_limit, lds, scratch, *launch.block
        return Outcome(**json.loads(self.ask("run", code.entry, *sizes, launch.fill)))


@contextmanager
def start(code: CodeObject, signature: Signature) -> Iterator[Machine]:
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        try:
            with subprocess.Popen(
                [_program.path(PROGRAM)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=messages,
                encoding="utf-8",
            ) as process:
                yield Machine(process, code, signature)
        except BrokenPipeError:
            messages.seek(0)
            cause = first_error(messages.read()) or "it crashed"
            raise ToolError(f"{PROGRAM} failed: {cause}") from None
