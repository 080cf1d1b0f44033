"""An installed LLVM, and the plugin that `install` built for it."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from gepsink._toolchain.process import SetupError, ToolError, run

VERSIONS = range(18, 24)
# The executor reads the listings of this one.
EXECUTOR_VERSION = 22


@dataclass(frozen=True)
class Llvm:
    prefix: Path
    major: int

    def tool(self, name: str) -> Path:
        path = self.prefix / "bin" / name
        if not path.exists():
            package = {"clang": "clang", "ld.lld": "lld"}.get(name, "llvm")
            raise SetupError(
                f"{path} is missing: install the Debian package "
                f"{package}-{self.major}, or give --llvm or LLVM_PREFIX"
            )
        return path

    def libclc(self, name: str) -> Path:
        """Return a library of OpenCL's built-in functions."""
        for folder in (self.prefix / "share/clc", self.prefix.parent / "clc"):
            if (folder / name).exists():
                return folder / name
        raise SetupError(
            f"libclc's {name} is not in or beside {self.prefix}: "
            f"install the Debian package libclc-{self.major}"
        )

    def installed_plugin(self) -> Path | None:
        """Look under the command's own prefix, ~/.local, and those on PATH."""
        prefixes = [Path(os.path.realpath(sys.argv[0])).parent.parent]
        prefixes += [Path(os.path.expanduser("~/.local"))]
        prefixes += [Path(folder).parent for folder in os.get_exec_path()]
        paths = (
            prefix / f"lib/libgepsink-llvm{self.major}.so"
            for prefix in prefixes
            if prefix.is_absolute()
        )
        return next(filter(os.path.isfile, paths), None)


def major_version(program: Path) -> int | None:
    try:
        text = run([program, "--version"]).stdout
    except (SetupError, ToolError):
        return None
    version = re.search(r"(?:LLVM|clang) version (\d+)", text)
    return int(version[1]) if version else None


def llvm_in(prefix: Path) -> Llvm:
    major = major_version(prefix / "bin/opt") or major_version(prefix / "bin/clang")
    if not major:
        raise SetupError(
            f"{prefix} has no bin/opt or bin/clang that runs: "
            "--llvm and LLVM_PREFIX name the folder that holds LLVM's bin"
        )
    if major not in VERSIONS:
        raise SetupError(
            f"{prefix} holds LLVM {major}: name one from {VERSIONS[0]} to "
            f"{VERSIONS[-1]} with --llvm or LLVM_PREFIX"
        )
    return Llvm(prefix.absolute(), major)


def llvm_on_path() -> Llvm:
    """Prefer one that has a plugin, and then the newest."""
    suffixes = ["", *(f"-{major}" for major in VERSIONS)]
    found = (shutil.which(name + end) for name in ("opt", "clang") for end in suffixes)
    programs = (Path(path).resolve() for path in found if path)
    candidates = [
        Llvm(program.parent.parent, major)
        for program in dict.fromkeys(programs)
        if (major := major_version(program)) and major in VERSIONS
    ]
    if not candidates:
        raise SetupError(
            f"no LLVM from {VERSIONS[0]} to {VERSIONS[-1]} is on PATH: install the "
            "Debian packages clang-22 and llvm-22, or give --llvm or LLVM_PREFIX"
        )
    return max(candidates, key=lambda llvm: (bool(llvm.installed_plugin()), llvm.major))
