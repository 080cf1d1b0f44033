"""Succeed if one of a pattern's first plans closes most of the way to its ideal.

    %near-ideal PATTERN [PARAMETERS]

The ideal is the file of the same name in Inputs/. The way is measured in
whichever of registers and instructions the ideal improves.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

from scoring.measure import measure, read_target
from tools.toolchain import checker_command, llvm_tool, run

PLANS = 8
PERCENT = 80


def read(file):
    return run([*checker_command(), "respell", file]).stdout


def figures(ir):
    measured = measure(ir, read_target(ir))
    return measured.registers, measured.instructions


def main(plugin, pattern, parameters=""):
    def apply(plan):
        passes = f"-passes=gepsink<plan={plan};{parameters}>"
        opt = [llvm_tool("opt"), f"-load-pass-plugin={plugin}", "-S"]
        return run([*opt, passes], stdin=source).stdout

    pattern = Path(pattern)
    source = read(pattern)
    untouched = apply(0)
    stock = figures(untouched)
    ideal = figures(read(pattern.parent / "Inputs" / pattern.name))
    print(f"registers and instructions: stock {stock}, ideal {ideal}")
    gaps = [before - best for before, best in zip(stock, ideal, strict=True)]
    if max(gaps) <= 0:
        sys.exit("the ideal improves nothing")
    for plan in range(1, PLANS + 1):
        if (ir := apply(plan)) == untouched:
            break
        reached = figures(ir)
        print(f"plan {plan}: {reached}")
        if all(
            gap <= 0 or 100 * (before - after) >= PERCENT * gap
            for before, after, gap in zip(stock, reached, gaps, strict=True)
        ):
            return
    print("no plan comes close")
    sys.exit(1)


main(*sys.argv[1:])
