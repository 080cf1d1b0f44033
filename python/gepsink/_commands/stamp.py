"""Print what an object depends on and ccache can't see.

Set ccache's compiler_check to 'gepsink stamp %compiler%'.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from gepsink._commands.project import exit_status, new_parser
from gepsink._options import FILES
from gepsink._project.files import digest
from gepsink._toolchain import nvidia

# These change no object.
IDLE = ("cache", "cache-size", "report")


def ccache_process() -> Path:
    """Its folder in /proc. A script may stand between it and this command."""
    parent = process = Path(f"/proc/{os.getppid()}")
    with contextlib.suppress(OSError):
        while not (process / "exe").readlink().name.startswith("ccache"):
            fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
            process = Path(f"/proc/{int(fields[1])}")
        return process
    return parent


def compiler_arguments() -> list[str]:
    """ccache passes none on, so they are read from its own command line."""
    line = (ccache_process() / "cmdline").read_bytes()
    name, *words = map(os.fsdecode, line.split(b"\0")[:-1])
    words = [word for word in words if word != "--ccache-skip"]
    if not Path(name).name.startswith("ccache"):
        return words
    # Its settings come before the compiler.
    return words[
        next((n for n, it in enumerate(words) if not re.match(r"\w+=", it)), 0) + 1 :
    ]


def jobs(compiler: str, arguments: Sequence[str]) -> list[list[str]]:
    """Those of clang or GCC, with config and response files read.

    No name tells whether a compiler is a clang: amdclang is a link to amdllvm, and
    mpicxx is a script.
    """
    command = [compiler, "-###", *arguments]
    with contextlib.suppress(OSError, ValueError):
        said = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        lines = os.fsdecode(said.stderr).splitlines()
        return [shlex.split(line) for line in lines if line.startswith((' "', " /"))]
    return []


def options(words: Sequence[str]) -> Iterator[str]:
    """The plugin's, as a pipeline spells them."""
    words = [it for it in words if it not in ("-Xclang", "-Xflang", "-mllvm")]
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if found := re.fullmatch(r"--?gepsink-(.*)", word, re.DOTALL):
            # LLVM also takes a value as a word of its own.
            is_apart = found[1] in (*FILES, "ptxas")
            yield f"{found[1]}={following}" if is_apart else found[1]


def program_stamp(program: str) -> str:
    with contextlib.suppress(OSError):
        data = os.stat(shutil.which(program) or program)
        return f"{data.st_size} {data.st_mtime_ns}"
    return "missing"


def contents(file: str) -> str:
    with contextlib.suppress(OSError):
        return digest(file)
    return "missing"


def stamps(compiler: str) -> Iterator[str]:
    yield program_stamp(compiler)
    arguments = compiler_arguments()
    found = jobs(compiler, arguments)
    words = [word for job in found for word in job] or arguments
    plugins = {it.partition("pass-plugin=")[2] for it in words} - {""}
    # A compiler that shows no jobs may load the plugin unseen.
    if found and not plugins:
        return
    yield from sorted(map(contents, plugins))
    # The compiler may only start the real one.
    yield from (program_stamp(job[0]) for job in found if {"-cc1", "-fc1"} & {*job})
    items = [*options(words), *os.environ.get("GEPSINK_OPTIONS", "").split(";")]
    items += os.environ.get("GEPSINK_OVERRIDE", "").splitlines()
    assemblers = [job[0] for job in found if "--gpu-name" in job]
    for name, _, value in (item.partition("=") for item in filter(None, items)):
        assemblers += [value] * (name == "ptxas")
        if name not in IDLE:
            yield f"{name} {contents(value) if name in FILES else ascii(value)}"
    if any(word.startswith("nvptx") for word in words):
        given = [
            Path(it.partition("=")[2])
            for it in arguments
            if it.startswith("--cuda-path=")
        ]
        usual = [
            "ptxas",
            *(str(root / "bin/ptxas") for root in given + nvidia.toolkits()),
        ]
        for ptxas in assemblers or usual:
            yield from map(
                program_stamp, (ptxas, str(Path(ptxas).with_name("nvdisasm")))
            )


def main(words: Sequence[str]) -> int:
    parser = new_parser("stamp", __doc__)
    parser.add_argument("compiler")
    compiler = parser.parse_args(words).compiler

    def show() -> int:
        print(*stamps(compiler), sep="\n")
        return 0

    return exit_status(show)
