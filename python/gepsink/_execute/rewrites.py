"""Run the plugin on a module, in opt."""

import itertools
from collections.abc import Iterable

from gepsink._kernels.ir import llc_options_comment, read_target
from gepsink._toolchain.process import run
from gepsink._toolchain.tools import Tools

DEFAULT = "gepsink"
OTHER_PASSES = (
    "gepsink<trials=0>",
    *(f"{verb}-gep-const-offset" for verb in ("sink", "merge", "split")),
)


class Rewriter:
    """Collects the distinct modules that pipelines make of one, by the first's name."""

    def __init__(self, tools: Tools, ir: str) -> None:
        self.tools, self.ir = tools, ir
        self.unchanged = self.run("verify")
        self.modules: dict[str, str] = {}

    def run(self, passes: str) -> str:
        command = [str(self.tools.llvm_tool("opt")), "-S", f"-passes={passes}"]
        command += [f"-load-pass-plugin={self.tools.plugin()}"]
        command += read_target(self.ir).options
        return llc_options_comment(self.ir) + run(command, stdin=self.ir).stdout

    def changes(self, passes: str) -> bool:
        module = self.run(passes)
        if module != self.unchanged and module not in self.modules.values():
            self.modules[passes] = module
        return module != self.unchanged


def rewrite(
    tools: Tools, ir: str, pipelines: Iterable[str], every_plan: bool = False
) -> dict[str, str]:
    rewriter = Rewriter(tools, ir)
    if every_plan:
        # The plan after the last leaves a function as it is.
        for number in itertools.count(1):
            if not rewriter.changes(f"gepsink<plan={number}>"):
                break
    for passes in pipelines:
        rewriter.changes(passes)
    return rewriter.modules
