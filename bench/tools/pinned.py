"""The tools of this checkout and its cache, in place of those that a user has."""

from pathlib import Path

from gepsink._kernels.clang import Clang
from gepsink._toolchain.tools import Tools
from tools import packages
from tools.toolchain import CACHE, LLVM_PREFIX, PLUGIN, llvm_tool


class PinnedTools(Tools):
    """NVIDIA's are downloaded on first use."""

    def llvm_tool(self, name: str) -> Path:
        return llvm_tool(name)

    def nvidia_tools(self) -> Path:
        return packages.nvidia_tools()

    def cuda(self) -> Path:
        return packages.cuda_toolkit()

    def libdevice(self) -> Path:
        return packages.libdevice()


TOOLS = PinnedTools(LLVM_PREFIX, PLUGIN)
CLANG = Clang(TOOLS, CACHE / "generated")


def command_options() -> list[str]:
    """The same for `gepsink compare` and `gepsink check`. Later options win."""
    return [
        f"--llvm={LLVM_PREFIX}",
        f"--plugin={PLUGIN}",
        f"--ptxas={TOOLS.nvidia_tools() / 'ptxas'}",
        f"--cuda-path={TOOLS.cuda()}",
    ]
