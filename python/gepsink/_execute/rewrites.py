"""Run the plugin on a module, in opt."""

import re
from collections.abc import Iterable
from subprocess import CompletedProcess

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

    def opt(self, passes: str) -> CompletedProcess[str]:
        command = [str(self.tools.llvm_tool("opt")), "-S", f"-passes={passes}"]
        command += [f"-load-pass-plugin={self.tools.plugin()}"]
        target = read_target(self.ir)
        # Trials for NVPTX look for ptxas.
        variables = self.tools.environment() if target.is_nvptx else {}
        return run([*command, *target.options], stdin=self.ir, env=variables)

    def run(self, passes: str) -> str:
        return llc_options_comment(self.ir) + self.opt(passes).stdout

    def last_plan(self) -> int:
        """An earlier plan may print as the original does, if it only copies a value."""
        report = self.opt("print<gepsink>").stderr
        numbers = re.findall(r"^  plan (\d+):", report, re.MULTILINE)
        return max(map(int, numbers), default=0)

    def add(self, passes: str) -> None:
        module = self.run(passes)
        if module != self.unchanged and module not in self.modules.values():
            self.modules[passes] = module


def rewrite(
    tools: Tools, ir: str, pipelines: Iterable[str], every_plan: bool = False
) -> dict[str, str]:
    rewriter = Rewriter(tools, ir)
    if every_plan:
        for number in range(1, rewriter.last_plan() + 1):
            rewriter.add(f"gepsink<plan={number}>")
    for passes in pipelines:
        rewriter.add(passes)
    return rewriter.modules
