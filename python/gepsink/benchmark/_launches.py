"""Each kernel's grid and arguments. No index comes near 2**31, so none wraps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from triton import cdiv, next_power_of_2

from gepsink.benchmark import _kernels
from gepsink.benchmark._arguments import Buffer


@dataclass(frozen=True)
class Launch:
    function: Any
    grid: tuple[int, int, int]
    # For every parameter of the function, in order.
    arguments: Mapping[str, Buffer | float]
    warps: int

    @property
    def name(self) -> str:
        return str(self.function.__name__)


def describe(
    function: Any, grid: tuple[int, int, int], warps: int, **given: Buffer | float
) -> Launch:
    return Launch(function, grid, {n: given[n] for n in function.arg_names}, warps)


def matmul(m: int, n: int, k: int) -> Launch:
    tile = 128
    return describe(
        _kernels.matmul, (cdiv(m, tile), cdiv(n, tile), 1), warps=4,
        a=Buffer((m, k)), a_m=k, a_k=1,
        b=Buffer((k, n)), b_k=n, b_n=1,
        c=Buffer((m, n), is_output=True), c_m=n, c_n=1,
        M=m, N=n, K=k, TILE=tile, STEP=32,
    )  # fmt: skip


def attention(batch: int, tokens: int, heads: int, width: int) -> Launch:
    shape, queries = (batch, tokens, heads, width), 128
    return describe(
        _kernels.attention, (cdiv(tokens, queries), heads, batch), warps=8,
        q=Buffer(shape), k=Buffer(shape), v=Buffer(shape),
        out=Buffer(shape, is_output=True),
        x_batch=tokens * heads * width, x_token=heads * width, x_head=width,
        tokens=tokens, scale=width**-0.5, WIDTH=width, QUERIES=queries, KEYS=64,
    )  # fmt: skip


def linear_attention(batch: int, tokens: int, heads: int, width: int) -> Launch:
    shape, part, chunk = (batch, tokens, heads, width), 64, 64
    states = (batch, cdiv(tokens, chunk), heads, width, width)
    return describe(
        _kernels.linear_attention, (width // part, heads, batch), warps=4,
        k=Buffer(shape), v=Buffer(shape), gate=Buffer(shape),
        states=Buffer(states, is_output=True),
        tokens=tokens, heads=heads, WIDTH=width, PART=part, CHUNK=chunk,
    )  # fmt: skip


def norm_backward(rows: int, width: int, programs: int) -> Launch:
    shape, sums = (rows, width), Buffer((programs, width), True, "fp32")
    return describe(
        _kernels.norm_backward, (programs, 1, 1), warps=4,
        x=Buffer(shape), dy=Buffer(shape), weight=Buffer((width,)),
        dx=Buffer(shape, is_output=True), dweight=sums, dbias=sums,
        x_row=width, rows=rows, width=width, epsilon=1e-5, BLOCK=next_power_of_2(width),
    )  # fmt: skip


def convolution(
    batch: int, height: int, width: int, inputs: int, outputs: int
) -> Launch:
    side, tile = 3, 64
    grid = (cdiv(batch * height * width, tile), cdiv(outputs, tile), 1)
    return describe(
        _kernels.convolution, grid, warps=4,
        image=Buffer((batch, inputs, height, width)),
        filters=Buffer((outputs, inputs, side, side)),
        out=Buffer((batch, outputs, height, width), is_output=True),
        batch=batch, height=height, width=width, inputs=inputs, outputs=outputs,
        SIDE=side, TILE=tile, STEP=32,
    )  # fmt: skip


LAUNCHES = (
    matmul(m=4096, n=4096, k=4096),
    attention(batch=4, tokens=4096, heads=16, width=128),
    linear_attention(batch=8, tokens=2048, heads=32, width=128),
    norm_backward(rows=16384, width=4096, programs=1024),
    convolution(batch=32, height=56, width=56, inputs=128, outputs=128),
)
