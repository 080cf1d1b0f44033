"""The benchmark's two ways to run. Each returns the exit status."""

import argparse
import sys
from collections.abc import Sequence

import triton

from gepsink import __version__
from gepsink._harness import session
from gepsink._report import tabulate
from gepsink.benchmark._launches import Launch
from gepsink.benchmark._variants import (
    compile_variants,
    make_job,
    original,
    pretend_gpu,
)

VERSIONS = f"Triton {triton.__version__}, gepsink {__version__}"
# The kinds of reason for which gepsink could not plan a kernel.
FAILURES = ("error", "no-trial", "unchecked-processor")


def compile_only(launches: Sequence[Launch], processor: str) -> int:
    pretend_gpu(processor)
    rows = []
    for launch in launches:
        variants = compile_variants(launch)
        for variant in variants:
            if variant.report:
                row = variant.report.copy()
                row["kernel"] += f" ({variant.label})"
                twin = original(variant, variants)
                if twin is not variant and not row["reason"]:
                    row["reason"] = f"same machine code as {twin.label}"
                rows.append(row)
    print(f"{VERSIONS}. These are static counts: nothing was run.\n\n{tabulate(rows)}")
    return int(any(row["why"]["kind"] in FAILURES for row in rows))


def measure(
    launches: Sequence[Launch], gpu: session.Gpu, options: argparse.Namespace
) -> int:
    pretend_gpu(gpu.processor)
    jobs, status = [], 0
    for launch in launches:
        variants = compile_variants(launch)
        jobs.append(make_job(launch, variants))
        for variant in variants:
            if (report := variant.report) and report["why"]["kind"] in FAILURES:
                cause = f"{variant.label} left it as it was: {report['reason']}"
                print(f"error: {launch.name}: {cause}", file=sys.stderr)
                status = 1
    return session.run(jobs, gpu, VERSIONS, options) or status
