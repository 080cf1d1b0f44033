"""Complete a launch from the parts of it that a user gave."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from gepsink._execute.code_object import Triple
from gepsink._execute.evidence import Evidence, gather
from gepsink._execute.launch import Launch, Value
from gepsink._execute.machine import Machine, Outcome
from gepsink._execute.search import Given, search
from gepsink._execute.signature import Kind, parameter_names, read_signature
from gepsink._execute.stock import run_stock
from gepsink._execute.wild import REACH
from gepsink._toolchain.process import ToolError
from gepsink._toolchain.tools import Tools


def padded(sizes: Sequence[int]) -> Triple:
    x, y, z, *_ = *sizes, 1, 1, 1
    return x, y, z


def triple(lists: Sequence[str]) -> Triple | None:
    sizes = [int(size) for text in lists for size in text.split(",")]
    return padded(sizes) if sizes else None


@dataclass(frozen=True)
class Wishes:
    arguments: Mapping[str, int]  # by name or position
    block: Triple | None
    grid: Triple | None
    step_limit: int

    @staticmethod
    def parse(
        arguments: Sequence[str], block: Sequence[str], grid: Sequence[str], steps: int
    ) -> "Wishes":
        """Each sequence holds the valid values of one option."""
        pairs = (argument.rpartition("=") for argument in arguments)
        values = {name.lstrip("%"): int(value) for name, _, value in pairs}
        return Wishes(values, triple(block), triple(grid), steps)

    def given(self, ir: str) -> Given:
        """An argument that this kernel lacks is another's."""
        names, signature = parameter_names(ir), read_signature(ir)
        slots = signature.slots
        owners = [slot.argument for slot in slots]
        values: dict[int, Value] = {
            index: self.arguments[key] % 2
            if slot.kind is Kind.FLAG
            else self.arguments[key]
            for index, slot in enumerate(slots)
            if slot.kind in (Kind.INTEGER, Kind.FLAG)
            and owners.count(slot.argument) == 1
            for key in (names[slot.argument], str(slot.argument))
            if key in self.arguments
        }
        # Threads that differ in no id that the kernel reads would do the same work.
        block = self.block and padded(self.block[: signature.thread_dimensions])
        return Given(values, block, self.grid, self.step_limit, REACH)


def check_block(machine: Machine, block: Triple) -> None:
    code, signature = machine.code, machine.signature
    required = tuple(code.required_block or signature.required_block or block)
    if block != required:
        raise ToolError(f"--block is {block}, but the kernel requires {required}")
    if math.prod(block) > (limit := code.max_threads):
        raise ToolError(
            f"--block has {math.prod(block)} threads, but the kernel allows {limit}"
        )


def choose(
    given: Given, block: Triple | None, machine: Machine
) -> tuple[Launch, Outcome]:
    if block:
        check_block(machine, block)
    return search(machine, given)


def gather_for(tools: Tools, ir: str, wishes: Wishes) -> Evidence:
    given = wishes.given(ir)
    stock = run_stock(tools, ir, partial(choose, given, wishes.block))
    if stock.obstacle or not stock.launch:
        is_long = stock.outcome.fault.startswith("step limit")
        raise ToolError(stock.obstacle + " (--steps raises it)" * is_long)
    return gather(tools, ir, stock.launch, given)
