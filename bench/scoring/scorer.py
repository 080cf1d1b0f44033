"""Run a pipeline on kernel files, and compare its static counts with stock's."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gepsink._kernels.ir import llc_options_comment, read_target
from scoring.comparison import Comparison, Failure
from scoring.measure import compile_module, llvm_identity, measure_stock
from scoring.overhead import (
    Overhead,
    Usage,
    confirmed,
    in_fresh_process,
    run_opt,
    run_stock,
)
from tools import packages
from tools.memo import recalled
from tools.toolchain import SetupError, ToolError, llvm_tool, run

Command = Sequence[str | Path]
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


@dataclass(frozen=True)
class Output:
    """What a pipeline made of a module, and what that took."""

    ir: str
    seconds: float
    overhead: Overhead | None = None


def timed_opt(command: Command, ir: str) -> tuple[str, float]:
    start = time.perf_counter()
    output, _ = run_opt(command, ir, read_target(ir))
    return output, time.perf_counter() - start


def recalled_opt(command: Command, ir: str) -> Output:
    """For a command that loads no plugin."""
    inputs = [llvm_identity(), *map(str, command), ir]
    return Output(*recalled("passes", inputs, partial(timed_opt, command, ir)))


class Scorer:
    """Compares stock with one pipeline."""

    def __init__(self, plugin: Path | None, passes: str) -> None:
        self.command = make_opt_command(plugin, passes)
        self.no_op_command = make_opt_command(plugin, NO_OP)
        self.print_command = make_opt_command(None, NO_OP)
        packages.nvidia_tools()  # download once, before any threads start

    def baseline(self, ir: str) -> tuple[Usage, Usage, Usage]:
        """The usages that an Overhead has besides opt's."""
        target = read_target(ir)
        _, no_op = in_fresh_process(partial(run_opt, self.no_op_command, ir, target))
        return no_op, *in_fresh_process(partial(run_stock, ir, target))

    def costed(self, ir: str) -> Output:
        """An overhead that misses its target is measured again."""
        task = partial(run_opt, self.command, ir, read_target(ir))
        output, usage = in_fresh_process(task)
        overhead = confirmed(
            Overhead(usage, *self.baseline(ir)),
            lambda: Overhead(in_fresh_process(task)[1], *self.baseline(ir)),
        )
        return Output(output, overhead.opt.seconds, overhead)

    def score(self, file: Path, with_overhead: bool = False) -> Comparison | Failure:
        stage = "stock"
        try:
            ir = file.read_text()
            compiled = compile_module(ir)
            stock = candidate = compiled.measured()
            unchanged = recalled_opt(self.print_command, ir).ir
            stage = "candidate"
            if with_overhead:
                output = self.costed(ir)
            else:
                output = Output(*timed_opt(self.command, ir))
            if output.ir != unchanged:
                recompiled = compile_module(llc_options_comment(ir) + output.ir)
                if recompiled.code != compiled.code:
                    candidate = recompiled.measured()
        except (ToolError, OSError, UnicodeDecodeError) as error:
            return Failure(str(file), stage, str(error))
        return Comparison(
            str(file),
            compiled.target.name,
            stock,
            candidate,
            output.seconds,
            bool(DYNAMIC_SHARED_MEMORY.search(ir)),
            output.overhead,
        )


def is_light(file: Path) -> bool:
    """A file that stock can't compile is not light, so that scoring reports it."""
    try:
        return not measure_stock(file.read_text()).heavy
    except (ToolError, OSError, UnicodeDecodeError):
        return False
