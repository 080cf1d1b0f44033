"""Write a kernel's stock IR to k.ll, and print Triton's record of its choice.

Usage: in_triton.py KERNEL

The record gets `batches`: the numbers of the plans that were compiled together.
"""

import json
import sys
from pathlib import Path
from unittest import mock

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import gepsink.triton
from gepsink.triton._kernel import Compilation


def guard(out, source, n, n0, n1, s0, s1, s2):
    i = tl.program_id(0).to(tl.int64) * 256 + tl.arange(0, 256)
    at = i % n0 * s0 + i // n0 % n1 * s1 + i // n0 // n1 * s2
    tl.store(out + i, tl.load(source + at, i < n), i < n)


def hungry(out, source, n, n0, n1, s0, s1, s2):
    """Its addresses take many registers, and with `kept` any plan still lacks some."""
    lane = tl.arange(0, 256).to(tl.int64)
    total = tl.zeros([256], tl.float32)
    wide = out + 256 + tl.arange(0, 4096)
    kept = tl.load(wide)
    for step in range(n.to(tl.int32)):
        kept *= kept
        for row in tl.static_range(32):
            total += tl.load(source + ((lane ^ (48 + row * 256)) * 3 + step))
    tl.store(out + lane, total)
    tl.store(wide, kept)


KERNELS = {
    "guard": (guard, GPUTarget("hip", "gfx942", 64)),
    "hungry": (hungry, GPUTarget("cuda", 90, 32)),
}


def compile():
    kernel, target = KERNELS[sys.argv[1]]
    sizes = dict.fromkeys(["n", "n0", "n1", "s0", "s1", "s2"], "i64")
    types = {"out": "*fp32", "source": "*fp32", **sizes}
    source = triton.compiler.ASTSource(triton.jit(kernel), types)
    return triton.compile(source, target=target)


Path("k.ll").write_text(compile().asm["llir"])
spy = mock.patch.object(
    Compilation, "compile_all", autospec=True, side_effect=Compilation.compile_all
)
with gepsink.triton.enable(), spy as compile_all:
    row = compile().metadata.gepsink_report
batches = [list(call.args[1]) for call in compile_all.call_args_list]
print(json.dumps(row | {"batches": batches}))
