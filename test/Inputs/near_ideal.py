"""Succeed if a plan closes most of the way to an ideal, and the default is not WORSE.

    %near-ideal PATTERN [PARAMETERS]

The ideal is the file of the same name in Inputs/. The way is measured in
whichever of registers and instructions the ideal improves. The default need not
choose that plan, since it goes by modelled time.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

from gepsink._kernels.figures import is_worse
from tools.measure import measure_stock
from tools.pinned import TOOLS
from tools.plans import plan_names
from tools.toolchain import checker_command, llvm_tool, run

PERCENT = 80


def read(file):
    return run([*checker_command(), "respell", file]).stdout


def counts(figures):
    return figures.registers, figures.instructions


def main(plugin, pattern, parameters):
    def apply(choice):
        passes = f"-passes=gepsink<{';'.join(filter(None, [choice, parameters]))}>"
        opt = [llvm_tool("opt"), f"-load-pass-plugin={plugin}", "-S"]
        return run([*opt, passes], stdin=source, env=TOOLS.environment()).stdout

    def percent_of_the_way(name, figures):
        rows = zip(counts(stock), counts(figures), counts(ideal), strict=True)
        percent = min(100 * (a - b) // (a - best) for a, b, best in rows if best < a)
        print(f"{name}: {counts(figures)}, {percent}% of the way")
        return percent

    source = read(pattern)
    stock = measure_stock(apply("plan=stock"))
    ideal = measure_stock(read(pattern.parent / "Inputs" / pattern.name))
    print(f"registers and instructions: stock {counts(stock)}, ideal {counts(ideal)}")
    if all(best >= a for a, best in zip(counts(stock), counts(ideal), strict=True)):
        sys.exit("the ideal improves nothing")

    faults = ["no plan comes close"]
    for plan in plan_names(plugin, source, parameters):
        if percent_of_the_way(plan, measure_stock(apply(f"plan={plan}"))) >= PERCENT:
            faults.clear()
            break

    if is_worse(stock, measure_stock(apply(""))):
        faults.append("the default is WORSE")
    for fault in faults:
        print(fault)
    return 1 if faults else 0


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("plugin")
parser.add_argument("pattern", type=Path)
parser.add_argument("parameters", nargs="?", default="")
sys.exit(main(**vars(parser.parse_args())))
