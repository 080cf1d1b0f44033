"""Find files of kernels, and the command that runs a pipeline on them."""

import re
from collections.abc import Sequence
from pathlib import Path

from tools.toolchain import SetupError, ToolError, llvm_tool, run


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
