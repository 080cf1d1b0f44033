"""Compiles a kernel without gepsink and with it. This needs no GPU."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import triton
import triton.language as tl
from triton.backends import backends
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import MockTensor

import gepsink.triton
from gepsink._elf import machine_code
from gepsink._harness import job
from gepsink._harness.job import PLANNER, STOCK, Job
from gepsink._report import Row
from gepsink.benchmark._arguments import Buffer, CompiledLaunch
from gepsink.benchmark._launches import Launch

# What each of the other variants gives to `enable`.
PLANNED: dict[str, dict[str, Any]] = {
    "gepsink": {},
    "assume_no_wrap": {"assume_no_wrap": True},
    "assume_small_buffers": {"assume_small_buffers": True},
}


@dataclass(frozen=True)
class Variant:
    label: str
    kernel: Any  # Triton's CompiledKernel
    code: bytes
    # None for stock.
    report: Row | None


def pretend_gpu(processor: str) -> None:
    """Given a driver, Triton specializes on arguments as it does for a launch."""
    if processor.startswith("sm_"):
        target = GPUTarget("cuda", int(processor.removeprefix("sm_")), 32)
    else:
        target = GPUTarget("hip", processor, 64 if processor.startswith("gfx9") else 32)
        # Triton 3.6 imports PyTorch to answer this, even for a mock.
        backends["amd"].compiler.is_within_2gb = staticmethod(lambda tensor: True)
    driver = SimpleNamespace(
        get_current_target=lambda: target,
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
    )
    triton.runtime.driver.set_active(driver)


def compile_variant(launch: Launch, label: str) -> Variant:
    # Triton takes a mock to be aligned and under 2 GiB, as the real tensors are.
    arguments = [
        MockTensor(tl.dtype(value.element)) if isinstance(value, Buffer) else value
        for value in launch.arguments.values()
    ]
    kernel = launch.function.warmup(
        *arguments, grid=launch.grid, num_warps=launch.warps
    )
    report = None if label == STOCK else kernel.metadata.gepsink_report
    return Variant(label, kernel, machine_code(kernel.kernel), report)


def compile_variants(launch: Launch) -> list[Variant]:
    """Stock is first."""
    gepsink.triton.disable()
    variants = [compile_variant(launch, STOCK)]
    for label, options in PLANNED.items():
        with gepsink.triton.enable(**options):
            variants.append(compile_variant(launch, label))
    return variants


def original(variant: Variant, variants: list[Variant]) -> Variant:
    """The first variant with the same machine code, which may be this one."""
    return next(other for other in variants if other.code == variant.code)


def make_job(launch: Launch, variants: list[Variant]) -> Job:
    distinct: dict[bytes, job.Variant] = {}
    for variant in variants:
        new = job.Variant([], variant.kernel.kernel)
        if (report := variant.report) and (time := report["modelled_time"]):
            new.plan, new.models = report["plan_name"], {PLANNER: time}
        distinct.setdefault(variant.code, new).names.append(variant.label)
    stock = variants[0].kernel
    types, facts = stock.src.signature, stock.metadata
    # Triton compiles constants in, and with them each integer that is 1.
    passed = {n: a for n, a in launch.arguments.items() if types[n] != "constexpr"}
    block = (facts.num_warps * facts.target.warp_size, 1, 1)
    compiled = CompiledLaunch(launch.grid, block, facts.shared, passed)
    return Job(launch.name, facts.name, compiled, list(distinct.values()))
