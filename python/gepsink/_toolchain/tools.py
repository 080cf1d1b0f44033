"""Everything that compiling and checking a kernel needs, each found on first use."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gepsink._toolchain import nvidia
from gepsink._toolchain.llvm import Llvm, llvm_in, llvm_on_path
from gepsink._toolchain.process import SetupError

# Looks something up, and raises a SetupError that says how to get it.
Need = Callable[[], object]


@dataclass
class Tools:
    """The fields are what the user named. The rest is searched for."""

    given_llvm: Path | None = None
    given_plugin: Path | None = None
    given_ptxas: str | None = None
    given_cuda: Path | None = None
    given_z3: str | None = None

    @cached_property
    def llvm(self) -> Llvm:
        prefix = self.given_llvm or os.environ.get("LLVM_PREFIX")
        return llvm_in(Path(prefix)) if prefix else llvm_on_path()

    def llvm_tool(self, name: str) -> Path:
        return self.llvm.tool(name)

    def plugin(self) -> Path:
        if self.given_plugin:
            if not self.given_plugin.is_file():
                raise SetupError(
                    f"{self.given_plugin} is missing: run cargo build --release "
                    "in gepsink's source, or give another --plugin"
                )
            return self.given_plugin.resolve()
        try:
            installed, compiler = self.llvm.installed_plugin(), self.llvm.tool("opt")
        except SetupError:
            installed, compiler = None, Path("CLANG")
        if not installed:
            raise SetupError(
                f"the plugin is not installed: run ./install {compiler} "
                "in gepsink's source, or give --plugin"
            )
        return installed

    def z3(self) -> Path:
        # pip puts it beside this Python, whose environment may not be active.
        usual = ["z3", str(Path(sys.executable).with_name("z3"))]
        for name in [self.given_z3] if self.given_z3 else usual:
            if found := shutil.which(name):
                return Path(found)
        if self.given_z3:
            raise SetupError(f"--z3: {self.given_z3} is not a program")
        raise SetupError(
            "z3 is not on PATH: run pip install z3-solver, or give --z3 or --trace-only"
        )

    def nvidia_tools(self) -> Path:
        """The folder that holds ptxas and nvdisasm."""
        return nvidia.find_tools(self.given_ptxas, self.given_cuda)

    def cuda(self) -> Path:
        return nvidia.find_toolkit(self.given_cuda)

    def libdevice(self) -> Path:
        return nvidia.find_libdevice(self.given_cuda)

    def environment(self) -> dict[str, str]:
        """The variables with which the plugin finds the same ptxas, if there is one."""
        if missing([self.nvidia_tools]):
            return {}
        folders = [str(self.nvidia_tools()), *os.get_exec_path()]
        return {"PATH": os.pathsep.join(folders)}


def missing(needs: Iterable[Need]) -> list[str]:
    """Return a line for each thing that is missing."""
    lines = []
    for need in needs:
        try:
            need()
        except SetupError as error:
            lines.append(str(error))
    return list(dict.fromkeys(lines))


def require(needs: Iterable[Need]) -> None:
    if lines := missing(needs):
        raise SetupError("\n".join(lines))
