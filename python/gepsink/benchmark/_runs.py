"""The two things that the command does. Each returns its exit status."""

import sys
from collections.abc import Sequence

import triton

from gepsink import __version__
from gepsink._harness.contest import Outcome, Workload, contest
from gepsink._report import tabulate
from gepsink.benchmark import _table
from gepsink.benchmark._launches import Launch
from gepsink.benchmark._variants import Variant, compile_variants, original, pretend_gpu

VERSIONS = f"Triton {triton.__version__}, gepsink {__version__}"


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
    return int(any(row["after"] is None for row in rows))


def outcomes_of(
    workload: Workload, variants: list[Variant], rounds: int
) -> list[Outcome]:
    """Variants with the same machine code share the outcome of the first."""
    kernels = {v.label: v.kernel for v in variants if original(v, variants) is v}
    outcomes = {each.label: each for each in contest(workload, kernels, rounds)}
    return [outcomes[original(variant, variants).label] for variant in variants]


def measure(launches: Sequence[Launch], gpu: str, rounds: int) -> int:
    from gepsink.benchmark import _device  # imports PyTorch

    print(f"{gpu}, {VERSIONS}, rounds: {rounds}\n\n{_table.heading()}", flush=True)
    kernels = []
    failed = False
    for launch in launches:
        try:
            variants = compile_variants(launch)
            outcomes = outcomes_of(_device.Workload(launch), variants, rounds)
        except triton.OutOfResources as error:
            print(f"{launch.name} does not fit this GPU: {error}", file=sys.stderr)
            failed = True
            continue
        except RuntimeError as error:
            # After a fault in a kernel, the driver refuses all calls.
            print(f"{launch.name} ended the run: {error}", file=sys.stderr)
            return 1
        print(*_table.rows(launch.name, variants, outcomes), sep="\n", flush=True)
        kernels.append(outcomes)
        failed |= any(outcome.fault for outcome in outcomes)
        failed |= any(v.report and not v.report["after"] for v in variants)
    print("", *_table.means(kernels), sep="\n")
    return int(failed)
