"""What the subcommands that compile a user's file share: options and errors."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from gepsink._kernels.ir import AMDGPU, NVPTX
from gepsink._kernels.user_file import Source
from gepsink._program import GepsinkError
from gepsink._report import printable
from gepsink._toolchain.process import SetupError, ToolError
from gepsink._toolchain.tools import Need, Tools, missing, require


def add_tool_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--processor",
        choices=(AMDGPU, NVPTX),
        help="compile source for this one alone",
    )
    add(
        "--llvm",
        type=Path,
        metavar="DIR",
        help="the folder that holds LLVM's bin (default: LLVM_PREFIX, or from PATH)",
    )
    add("--plugin", type=Path, metavar="LIB.so", help="default: the installed one")
    add("--ptxas", metavar="PATH", help="default: CUDA's, or else Triton's")
    add("--cuda-path", type=Path, metavar="DIR", help="the CUDA toolkit")


def tools_of(arguments: argparse.Namespace) -> Tools:
    """What the user named must be there, whether or not a target needs it."""
    tools = Tools(
        arguments.llvm, arguments.plugin, arguments.ptxas, arguments.cuda_path
    )
    named = [(tools.nvidia_tools, arguments.ptxas), (tools.cuda, arguments.cuda_path)]
    require(need for need, given in named if given)
    return tools


def split_clang_options(words: Sequence[str]) -> tuple[list[str], list[str]]:
    end = words.index("--") if "--" in words else len(words)
    return list(words[:end]), list(words[end + 1 :])


def require_file(file: Path) -> None:
    if not file.is_file():
        raise SetupError(f"{file} is not a file")


def usable_targets(
    sources: Sequence[Source], processor: str | None, needs: Sequence[Need]
) -> list[str]:
    """Pass over a target whose own tools are missing, unless none would be left."""
    lacks = {
        target: missing([*needs, *(n for one in sources for n in one.needs(target))])
        for target in ([processor] if processor else [AMDGPU, NVPTX])
    }
    if all(lacks.values()):
        lines = (line for each in lacks.values() for line in each)
        raise SetupError("\n".join(dict.fromkeys(lines)))
    for target, each in lacks.items():
        for line in each:
            print(f"warning: {target} is left out: {printable(line)}", file=sys.stderr)
    return [target for target, each in lacks.items() if not each]


def print_error(error: Exception, subject: str = "") -> None:
    if isinstance(error, ToolError):
        sys.stderr.write(error.diagnostics)
    prefix = f"error: {subject}: " if subject else "error: "
    for line in str(error).splitlines():
        print(printable(prefix + line), file=sys.stderr)


def exit_status(work: Callable[[], int]) -> int:
    """It is 2 if the work could not be done."""
    try:
        return work()
    except (SetupError, ToolError, GepsinkError, OSError) as error:
        print_error(error)
        return 2
    except KeyboardInterrupt:
        return 130
