"""Ask the planner for its model's time of a plan."""

import json
import sys
import tempfile
from pathlib import Path

from tools import packages
from tools.toolchain import ToolError, run


def modelled_time(ir: str, plan: str) -> float | None:
    """The named plan's time over stock's, or None if the planner gives none."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "kernel.ll")
        file.write_text(ir)
        command = [Path(sys.executable).with_name("gepsink"), file]
        options = ["--json", f"--plan={plan}"]
        result = run([*command, *options], env=packages.nvidia_environment())
    [row] = json.loads(result.stdout)
    if row["plan"] == 0:
        raise ToolError(f"this checkout's planner lacks the plugin's plan {plan}")
    ratio: float | None = row.get("modelled_time")
    return ratio
