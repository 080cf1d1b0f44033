"""Subscripts multiply out to the address, and `proved` is never false.

GEPSINK_NESTS sets how many nests are built.
"""

import os
import re
from collections import Counter
from contextlib import suppress
from itertools import product
from random import Random

from nests import Nest, Poison, signed
from tools.toolchain import PLUGIN, llvm_tool, run

NESTS = int(os.environ.get("GEPSINK_NESTS", "1500"))
FIELDS = (
    r"  base: \S+(.*)\n  shape: (.*) x (\d+) bytes\n"
    r"  subscripts: (.*)\n  in range: (.*)"
)


def compiled(forms):
    parts = re.findall(r"\[(.*?)\]", forms.replace("%", "").replace("?", "None"))
    return compile(f"[{', '.join(parts)}]", forms, "eval")


def check(nest, start, shape, size, subscripts, verdict):
    """Return how many points were visited."""
    bits, visited = nest.bits, 0
    functions = {
        "sext": lambda value: signed(value, bits),
        "zext": lambda value: value % (1 << bits),
        "smin": lambda a, b: min(signed(a, bits), signed(b, bits)),
        "smax": lambda a, b: max(signed(a, bits), signed(b, bits)),
    }
    codes = [compiled(text) for text in (f"[0{start}]", shape, subscripts)]
    most = (1 << bits - 1) - 1
    for m, o in product((-1, 0, 1, 3, 7, most), (0, 2, 5, 40)):
        with suppress(Poison):
            for variables, address in nest.points({"m": m, "o": o}):
                [offset], extents, indices = (
                    eval(code, functions, variables) for code in codes
                )
                flat = indices[0]
                for extent, index in zip(extents[1:], indices[1:], strict=True):
                    flat = flat * extent + index
                    assert verdict == "unproved" or 0 <= index < extent, variables
                error = offset + int(size) * flat - address
                assert (error if verdict == "proved" else error % (1 << bits)) == 0, (
                    variables
                )
                visited += 1
    return visited


def test_random_nests():
    nests = [Nest(Random(seed), f"seed{seed}") for seed in range(NESTS)]
    texts = [nest.ir() for nest in nests]
    command = [llvm_tool("opt"), f"-load-pass-plugin={PLUGIN}", "-disable-output"]
    report = run(
        [*command, "-passes=print<gep-subscripts>"], stdin="".join(texts)
    ).stderr
    seen = Counter()
    for nest, text, answer in zip(
        nests, texts, re.findall(FIELDS, report), strict=True
    ):
        try:
            visited = check(nest, *answer)
        except AssertionError as error:
            raise AssertionError(f"{text}{answer} is wrong at {error}") from None
        seen[answer[-1], "%" in answer[1]] += visited > 0 and "][" in answer[1]
    assert len(seen) == 4 and min(seen.values()) > NESTS / 50
