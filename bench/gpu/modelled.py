"""Run a job's binaries in the executor, at the launch that the GPU will get."""

import sys
import tempfile
from pathlib import Path

from execution.real import request_for
from gepsink._execute.code_object import CodeObject, load
from gepsink._execute.comparison import compare_code
from gepsink._execute.stock import run_stock_code
from gepsink._harness.job import STREAMED, WARM, Job, Variant
from launches.description import Launch
from tools.pinned import TOOLS
from tools.toolchain import ToolError


def code_of(variant: Variant, symbol: str) -> CodeObject:
    with tempfile.NamedTemporaryFile(prefix="gepsink-") as file:
        Path(file.name).write_bytes(variant.binary)
        return load(TOOLS, Path(file.name), symbol)


def with_modelled_times(job: Job, launch: Launch) -> Job:
    """What the executor cannot run is timed all the same."""
    first, *plans = job.variants
    try:
        with request_for(launch) as request:
            stock = run_stock_code(code_of(first, job.symbol), request)
            for plan in plans:
                result = compare_code(stock, code_of(plan, job.symbol))
                plan.models |= {
                    WARM: result.warm_ratio,
                    STREAMED: result.streamed_ratio,
                }
    except ToolError as error:
        print(
            f"warning: {job.name} lacks the executor's times: {error}", file=sys.stderr
        )
    return job
