"""Runs gepsink.benchmark on a mock of the compiler and of the GPU.

    benchmark_mock.py STOCK GEPSINK ASSUME_NO_WRAP [OPTION...]

Each variant's machine code is a word of OUTPUTS. The turns are printed on stderr.
"""

import itertools
import sys
from types import SimpleNamespace

from gepsink.benchmark import __main__, _runs
from gepsink.benchmark._variants import PLANNED, STOCK, Variant

OUTPUTS = {
    "slow": itertools.repeat(1),
    "quick": itertools.repeat(1),
    "quickest": itertools.repeat(1),
    "wrong": itertools.repeat(2),
    "unwritten": itertools.repeat(None),
    "unsteady": itertools.count(),
}
MILLISECONDS = {"slow": 4, "quick": 2, "quickest": 1}


class Workload:
    def __init__(self, launch):
        pass

    def run_afresh(self, kernel):
        return next(OUTPUTS[kernel])

    def useless_output(self, state):
        return None if state is not None else "it is unwritten"

    def difference(self, stock, state):
        return None if stock == state else "it differs"

    def milliseconds(self, kernel, count):
        print(f"{kernel}*{count}", file=sys.stderr)
        return MILLISECONDS[kernel]


def compile_variants(launch):
    report = {
        "plan": 1,
        "before": {"registers": 128, "instructions": 900},
        "after": {"registers": 96, "instructions": 800},
    }
    return [
        Variant(label, word, word.encode(), None if label == STOCK else report)
        for label, word in zip([STOCK, *PLANNED], sys.argv[1:4], strict=True)
    ]


device = SimpleNamespace(Workload=Workload, gpu_name=lambda: "Mock GPU")
sys.modules["gepsink.benchmark._device"] = device
_runs.compile_variants = compile_variants
sys.exit(__main__.main(sys.argv[4:]))
