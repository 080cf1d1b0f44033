"""The launches of bench/gpu against their kernels' sources, and their inputs."""

import math

import numpy as np
import pytest

import cubins
from arguments import Launch
from buffers import SCALES, Blocks, Element, Numbers, decode
from corpus import triton_frontend, triton_sources
from corpus.clang_sources import CLBLAST_GEMM_MACROS, CLBLAST_GEMM_TUNINGS
from corpus_launches import LAUNCHES, TRITON_SCRATCH
from tools.toolchain import NVPTX

SCALARS = {np.int32: "i32", np.float32: "fp32"}


def names_from(source: str) -> list[str]:
    return [name for name in LAUNCHES if name.startswith(f"{source}.")]


def triton_types(launch: Launch) -> list[tuple[str, str]]:
    return [
        (name, SCALARS.get(type(argument)) or f"*{argument.element}")
        for name, argument in launch.arguments.items()
        if name not in TRITON_SCRATCH
    ]


@pytest.mark.parametrize("name", names_from("triton"))
def test_triton_arguments_are_those_of_the_source(name: str) -> None:
    launch = LAUNCHES[name]
    [(library, kernel)] = [
        pair for pair in triton_sources.kernels() if f"triton.{pair[1].name}" == name
    ]
    triton = triton_frontend.import_triton()
    function = triton_frontend.load_function(library, kernel)
    signature = triton_frontend.specialize(triton, function, kernel, NVPTX).signature
    assert triton_types(launch) == [
        pair for pair in signature.items() if pair[1] != "constexpr"
    ]
    assert launch.block == (32 * kernel.warps, 1, 1)
    for parameter, argument in launch.arguments.items():
        if isinstance(argument, np.int32) and parameter not in kernel.unaligned:
            assert argument % 16 == 0, parameter


def test_only_triton_kernels_get_dynamic_shared_memory() -> None:
    assert cubins.dynamic_shared_bytes(LAUNCHES["triton.liger_ln_bwd"]) > 0
    assert cubins.dynamic_shared_bytes(LAUNCHES["clblast.gemm1"]) == 0


@pytest.mark.parametrize("name", names_from("clblast"))
def test_clblast_launches_follow_their_tuning(name: str) -> None:
    launch = LAUNCHES[name]
    tuning = CLBLAST_GEMM_TUNINGS[int(name.removeprefix("clblast.gemm"))]
    macros = dict(zip(CLBLAST_GEMM_MACROS.split(), tuning, strict=True))
    assert launch.block == (macros["MDIMC"], macros["NDIMC"], 1)
    covered = math.prod(launch.grid) * macros["MWG"] * macros["NWG"]
    assert covered == launch.arguments["cgm"].count
    assert launch.arguments["kSizeK"] % macros["KWG"] == 0


@pytest.mark.parametrize("element", ["fp64", "fp32", "fp16", "bf16"])
def test_numbers_fill_their_range(element: Element) -> None:
    data = Numbers(element, 1000, 1, 3).contents(np.random.default_rng(0))
    values = decode(data, element)
    assert values.size == 1000
    assert 1 <= values.min() < 1.1 and 2.9 < values.max() <= 3


def test_blocks_have_small_scales_among_random_bits() -> None:
    blocks = Blocks(6, 1000, (0, 4)).contents(np.random.default_rng(0)).reshape(-1, 6)
    scales = decode(blocks[:, [0, 1, 4, 5]].ravel(), "fp16")
    assert 0 < scales.min() < scales.max() < 1.01 * SCALES[1]
    assert len(np.unique(blocks[:, 2:4])) == 256
