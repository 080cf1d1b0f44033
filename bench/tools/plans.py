"""The plans that a module has, for the scripts that try each."""

import re
from pathlib import Path

from tools.toolchain import llvm_tool, run

LISTED = re.compile(r"^  plan [1-9]\d*: .*\[(\S+)\]$", re.MULTILINE)


def plan_names(plugin: Path, module: str, parameters: str = "") -> list[str]:
    """Those that `print<gepsink>` lists for any function, each fit for `plan=`."""
    opt = [str(llvm_tool("opt")), f"-load-pass-plugin={plugin}", "-disable-output"]
    report = run([*opt, f"-passes=print<gepsink;{parameters}>"], stdin=module).stderr
    return list(dict.fromkeys(LISTED.findall(report)))
