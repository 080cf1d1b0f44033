"""Compile source files to IR, and hand them and IR files to gepsink-check."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from corpus.user_file import SOURCE_SUFFIXES, compilers
from tools import packages
from tools.toolchain import PLUGIN, SetupError, ToolError, checker_command


def compile_to_ir(file: Path, options: Sequence[str], folder: Path) -> list[Path]:
    """Return the optimized IR for each target, as the plugin would see it in clang."""
    options = ["-gline-tables-only", "-fno-discard-value-names", *options]
    modules = []
    for target, compiler in compilers(file, options).items():
        modules.append(folder / f"{file.name}.{target}.ll")
        modules[-1].write_text(compiler(None))
    return modules


def main(words: Sequence[str]) -> int:
    end = words.index("--") if "--" in words else len(words)
    sources = [word for word in words[:end] if word.endswith(SOURCE_SUFFIXES)]
    clang_options = words[end + 1 :]
    if clang_options and not sources:
        raise SetupError("clang options apply only to source files")
    command = [*checker_command(), f"--plugin={PLUGIN}", "files"]
    command += [word for word in words[:end] if word not in sources]
    with tempfile.TemporaryDirectory(prefix="gepsink-") as folder:
        for number, source in enumerate(sources):
            own = Path(folder, str(number))
            own.mkdir()
            command += compile_to_ir(Path(source), clang_options, own)
        environment = {**os.environ, **packages.nvidia_environment()}
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (SetupError, ToolError) as error:
        sys.stderr.write(getattr(error, "diagnostics", ""))
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
