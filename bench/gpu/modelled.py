"""Run a job's binaries in the executor, at the launch that the GPU will get."""

import sys

from execution.real import request_for
from gepsink._execute.comparison import compare_code
from gepsink._execute.stock import run_stock_code
from gepsink._harness.job import STREAMED, WARM, Job
from launches.description import Launch
from scoring.executor import load_binary
from tools.toolchain import ToolError


def with_modelled_times(job: Job, launch: Launch) -> Job:
    """What the executor cannot run is timed all the same."""
    first, *plans = job.variants
    try:
        with request_for(launch) as request:
            stock = run_stock_code(load_binary(first.binary, job.symbol), request)
            for plan in plans:
                result = compare_code(stock, load_binary(plan.binary, job.symbol))
                plan.models |= {
                    WARM: result.warm_ratio,
                    STREAMED: result.streamed_ratio,
                }
    except ToolError as error:
        print(
            f"warning: {job.name} lacks the executor's times: {error}", file=sys.stderr
        )
    return job
