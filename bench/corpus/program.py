"""What a compiler is given, and the ways in which the benchmark has it built."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tools.toolchain import PLUGIN


@dataclass(frozen=True)
class Stock:
    """The compiler as it comes, or with what a user of AMDGPU could set by hand."""

    waves_per_eu: int | None = None
    strategy: str | None = None  # a value of amdgpu-sched-strategy


@dataclass(frozen=True)
class Planned:
    """With gepsink. clang loads `plugin`, and Triton uses the installed package."""

    parameters: tuple[str, ...] = ()  # such as "assume-small-buffers" or "trials=2"
    plugin: Path = PLUGIN


Variant = Stock | Planned


class Program(Protocol):
    """A source file for clang, or a kernel for Triton."""

    def ir(self, target: str) -> str:
        """Stock's optimized LLVM IR."""

    def binary(self, target: str, variant: Variant) -> bytes:
        """The code object or cubin that a user's build would load."""

    def inputs(self, target: str) -> Sequence[str]:
        """What stock's binary depends on, as the key of a cache."""
