"""Build stock with a setting of the peer's. With some of those LLVM does not finish."""

import resource
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from corpus.binaries import Built, build_many
from corpus.program import Variant
from tools.measure import llvm_identity
from tools.memo import recalled
from tools.toolchain import ToolError

# Of processor time, for each process. The largest file takes about 30.
LIMIT_SECONDS = 120


def failures(
    files: Sequence[Path], variant: Variant, jobs: int, seconds: int
) -> dict[str, str]:
    """The limit stays on this process. Unlike a timeout, it reaches clang's child."""
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    builds = build_many(files, variant, jobs).items()
    return {file.name: str(it) for file, it in builds if isinstance(it, ToolError)}


def in_fresh_process(task: Callable[[], dict[str, str]]) -> dict[str, str]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(task).result()


def build_tuned(
    files: Sequence[Path], variant: Variant, jobs: int
) -> dict[Path, Built | ToolError]:
    """Failures are remembered too, since one may take the whole limit."""
    inputs = [llvm_identity(), repr(variant), *(file.read_text() for file in files)]
    task = partial(failures, files, variant, jobs, LIMIT_SECONDS)
    failed = recalled("binaries", inputs, partial(in_fresh_process, task))
    others = [file for file in files if file.name not in failed]
    errors = {it: ToolError(failed[it.name]) for it in files if it.name in failed}
    return build_many(others, variant, jobs) | errors
