"""Run pipelines on kernel files and measure the results, compiling each IR once."""

import re
import time
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from gepsink._kernels.figures import is_worse
from gepsink._kernels.ir import llc_options_comment, read_target
from scoring.comparison import Comparison, Failure
from scoring.measure import measure_stock
from scoring.overhead import Overhead, confirmed, in_fresh_process, run_opt, run_stock
from tools import packages
from tools.toolchain import SetupError, ToolError, llvm_tool, run

NO_OP = "no-op-function"
DYNAMIC_SHARED_MEMORY = re.compile(
    r"^@\S+ = external .*addrspace\(3\) global", re.MULTILINE
)


def find_files(paths: Sequence[Path], pattern: re.Pattern[str]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise SetupError(f"{path} does not exist")
        files += sorted(path.rglob("*.ll")) if path.is_dir() else [path]
    files = [
        file
        for file in dict.fromkeys(file.resolve() for file in files)
        if pattern.search(f"{file.parent.name}/{file.name}")
    ]
    if not files:
        raise SetupError("no .ll file matches")
    return files


def make_opt_command(plugin: Path | None, passes: str) -> list[str | Path]:
    """Return opt's command line, having tried it on an empty module."""
    command: list[str | Path] = [llvm_tool("opt"), "-S", f"-passes={passes},verify"]
    if plugin:
        command.append(f"-load-pass-plugin={plugin.resolve()}")
    # With a GPU triple, opt also knows the passes of that back end.
    errors = []
    for triple in ("amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"):
        try:
            run([*command, f"-mtriple={triple}"])
        except ToolError as error:
            errors.append(error)
        else:
            return command
    raise SetupError(f"the plugin or the pipeline is unusable: {errors[0]}")


class Scorer:
    """Compares stock with each of some named pipelines."""

    def __init__(self, plugin: Path | None, pipelines: Mapping[str, str]) -> None:
        self.commands = {
            name: make_opt_command(plugin, passes) for name, passes in pipelines.items()
        }
        self.no_op_command = make_opt_command(plugin, NO_OP)
        packages.nvidia_tools()  # download once, before any threads start

    def overhead(self, command: Sequence[str | Path], ir: str) -> Overhead:
        target = read_target(ir)
        opt, no_op = (
            in_fresh_process(partial(run_opt, program, ir, target))[1]
            for program in (command, self.no_op_command)
        )
        return Overhead(opt, no_op, *in_fresh_process(partial(run_stock, ir, target)))

    def score(
        self, file: Path, with_overhead: Collection[str] = ()
    ) -> dict[str, Comparison] | Failure:
        """Score one file, and measure the overhead of the pipelines so named."""
        stage = "stock"
        try:
            ir = file.read_text()
            target = read_target(ir)
            stock = measure_stock(ir)
            dynamic = bool(DYNAMIC_SHARED_MEMORY.search(ir))
            no_op_task = partial(run_opt, self.no_op_command, ir, target)
            if with_overhead:
                llc_usage, stock_usage = in_fresh_process(
                    partial(run_stock, ir, target)
                )
                unchanged, no_op_usage = in_fresh_process(no_op_task)
            else:
                unchanged, _ = no_op_task()

            comparisons = {}
            for stage, command in self.commands.items():
                task = partial(run_opt, command, ir, target)
                overhead = None
                start = time.perf_counter()
                if stage in with_overhead:
                    output, usage = in_fresh_process(task)
                    overhead = Overhead(usage, no_op_usage, llc_usage, stock_usage)
                    again = partial(self.overhead, command, ir)
                    overhead = confirmed(overhead, again)
                    seconds = overhead.opt.seconds
                else:
                    output, _ = task()
                    seconds = time.perf_counter() - start
                candidate = stock
                if output != unchanged:
                    # The machine code of any module is remembered by its hash.
                    candidate = measure_stock(llc_options_comment(ir) + output)
                worse = is_worse(stock, candidate, dynamic)
                comparisons[stage] = Comparison(
                    str(file),
                    target.name,
                    stock,
                    candidate,
                    seconds,
                    dynamic,
                    overhead,
                    worse,
                )
        except (ToolError, OSError, UnicodeDecodeError) as error:
            return Failure(str(file), stage, str(error))
        return comparisons


def is_light(file: Path) -> bool:
    """A file that stock can't compile is not light, so that scoring reports it."""
    try:
        return not measure_stock(file.read_text()).heavy
    except (ToolError, OSError, UnicodeDecodeError):
        return False
