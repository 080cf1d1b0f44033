"""Runs a command under a vendor's profiler."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gepsink._program import GepsinkError
from gepsink._project import profile as files
from gepsink._project import steering

# Where a command wants the profiler, as inside srun or mpirun.
PLACE = "{profiler}"
LAUNCHERS = re.compile(r"(?<![\w.-])(srun|mpirun|mpiexec|jsrun|aprun|flux run)\b")
# What nsys prints for each process once that has ended, even if it has failed.
PROGRESS = re.compile(
    r".*\[[=\s]*\d+%[=\s]*\]|Generated:$|(Generating|\s+/).*\.(nsys-rep|sqlite|qdstrm)"
)


@dataclass(frozen=True)
class Profiler:
    # How the names of its processors start.
    prefix: str
    # They come before the command. $output is a folder of the process's own.
    options: str


PROFILERS = {
    "rocprofv3": Profiler(
        "gfx", '--kernel-trace --mangled-kernels --output-format csv -d "$output" --'
    ),
    "nsys": Profiler(
        "sm_",
        "profile --trace=cuda --cuda-graph-trace=node --sample=none --cpuctxsw=none"
        ' --export=sqlite --output="$output/profile"',
    ),
}


def installed(given: str | None, command: str) -> list[str]:
    """One that runs on other machines need not be on this one."""
    if given and Path(given).name not in PROFILERS:
        raise GepsinkError(f"--profiler is {given}, not {' or '.join(PROFILERS)}")
    names = [given] if given else list(PROFILERS)
    found = [str(Path(it).absolute()) for it in map(shutil.which, names) if it]
    if not found and PLACE not in command:
        raise GepsinkError(
            f"{' or '.join(names)} is needed to time kernels:"
            " put it on PATH, or give --profiler"
        )
    return found or names


def choose(programs: list[str], processors: Iterable[str]) -> str:
    """Of those that are installed, the first for a processor of the build."""
    processors = list(processors)

    def fits(program: str) -> bool:
        return any(
            it.startswith(PROFILERS[Path(program).name].prefix) for it in processors
        )

    return next(filter(fits, programs), programs[0])


def write_script(folder: Path, program: str, variables: Mapping[str, str]) -> Path:
    """It holds the variables, since a launcher may not pass them on."""
    lines = [
        "#!/bin/sh",
        *(shlex.join(["export", f"{k}={v}"]) for k, v in variables.items()),
        f"output=$(mktemp -d {shlex.quote(str(folder))}/process-XXXXXXXX) || exit",
        f'exec {shlex.quote(program)} {PROFILERS[Path(program).name].options} "$@"',
    ]
    script = folder / "profiler"
    script.write_text("\n".join([*lines, ""]), "utf-8", "surrogateescape")
    return script


def profile(
    program: str, command: str, variables: Mapping[str, str], shared: Path
) -> files.Profile:
    """Every process of the run can write to the folder `shared`."""
    name = Path(program).name
    with tempfile.TemporaryDirectory(dir=shared) as scratch:
        folder = Path(scratch).absolute()
        start = ["sh", str(write_script(folder, program, variables))]
        # Backslashes also work inside the quotes of sh -c or ssh.
        escaped = " ".join(re.sub(r"[^\w./-]", r"\\\g<0>", it) for it in start)
        words = steering.shell(command.replace(PLACE, escaped))
        words = words if PLACE in command else start + words
        ran = steering.run(words, variables, noise=PROGRESS)
        ran.require(f"the run under {name}")
        try:
            found = files.read(folder)
        except files.ProfileError as error:
            raise GepsinkError(str(error)) from None
    if not found:
        raise GepsinkError(f"{name} saw no kernel run:\n{ran.last_lines}")
    return found
