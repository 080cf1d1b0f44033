"""Plant a wrong constant in some addresses of real kernels, and count those noticed.

The exit status is 1 if the executor notices under 90% of those that are wrong and
executed, 2 if the run could not start, and otherwise 0.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from execution.cache import recall_evidence, recall_stock
from execution.kernels import is_executable
from execution.planting import Plant, choose_plants
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.verdict import Judge
from tools import command
from tools.kernel_files import find_files
from tools.pinned import TOOLS
from tools.toolchain import PLUGIN, SetupError, ToolError, checker_command, run

# It notices about 95%, and a sample of 200 is good to three points. So this holds for
# any seed.
FLOOR = 0.9
PLANTS_A_KERNEL = 2

NOTICED = "noticed"
SAME_ADDRESS = "MISSED: the address is the same in every launch"
SAME_OUTPUT = "MISSED: the address differs, and the output does not"
EXECUTED = (NOTICED, SAME_ADDRESS, SAME_OUTPUT)
HARMLESS = "not wrong: the prover shows that the address is always the same"
NOT_REACHED = "not executed: no launch reaches the access"
NO_LAUNCH = "not executed: the kernel has no launch with a defined result"


def traps(judge: Judge, probe: str) -> bool:
    code = compile_kernel(TOOLS, probe, judge.target)
    return any(wrong.startswith("trap") for _, wrong in judge.run(code))


def is_proved_right(plant: Plant) -> bool:
    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        before, after = Path(scratch, "before.ll"), Path(scratch, "after.ll")
        before.write_text(plant.ir)
        after.write_text(plant.wrong_module())
        options = [f"--plugin={PLUGIN}", "files", str(before), f"--after={after}"]
        try:
            report = run([*checker_command(), *options]).stdout
        except ToolError:
            return False
    return not re.search(r" [1-9]\d* undecided", report)


def fate(judge: Judge, plant: Plant) -> str:
    code = compile_kernel(TOOLS, plant.wrong_module(), judge.target)
    if judge.judge_code(code).faults:
        return NOTICED
    if not traps(judge, plant.probe()):
        return NOT_REACHED
    if traps(judge, plant.probe(only_if_wrong=True)):
        return SAME_OUTPUT
    return HARMLESS if is_proved_right(plant) else SAME_ADDRESS


def fates(file: Path, plants: list[Plant]) -> list[str]:
    name, ir = file.stem, plants[0].ir
    if recall_stock(name, ir).obstacle or recall_evidence(name, ir).doubt:
        return [NO_LAUNCH] * len(plants)
    judge = Judge(TOOLS, ir, partial(recall_evidence, name, ir))
    return [fate(judge, plant) for plant in plants]


def sow(files: list[Path], count: int, seed: int) -> dict[Path, list[Plant]]:
    chance, sown = random.Random(seed), {}
    for file in chance.sample(files, len(files)):
        if count and is_executable(ir := file.read_text()):
            if plants := choose_plants(ir, min(count, PLANTS_A_KERNEL), chance):
                sown[file] = plants
            count -= len(plants)
    if count:
        raise SetupError(f"these kernels lack addresses for {count} of the constants")
    return sown


def measure(arguments: argparse.Namespace) -> int:
    files = find_files(arguments.paths, re.compile(""))
    sown = sow(files, arguments.addresses, arguments.seed)
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for file, found in zip(sown, pool.map(fates, sown, sown.values()), strict=True):
            counts.update(found)
            for plant, end in zip(sown[file], found, strict=True):
                if end != NOTICED:
                    print(f"{file.stem}: {plant}: {end}", flush=True)
    print(f"\n{counts.total()} constants in {len(sown)} kernels")
    for end in (*EXECUTED, HARMLESS, NOT_REACHED, NO_LAUNCH):
        print(f"{counts[end]:5} {end}")
    if not (executed := sum(counts[end] for end in EXECUTED)):
        raise SetupError("none of them is executed")
    share = counts[NOTICED] / executed
    print(f"{share:.1%} of the {executed} that are wrong and executed are noticed")
    return int(share < FLOOR)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="DIR_OR_FILE")
    add(
        "--addresses",
        type=command.positive,
        default=200,
        metavar="N",
        help="default: 200",
    )
    add("--seed", type=int, default=0, metavar="N", help="which kernels and addresses")
    command.add_jobs(parser)
    return command.status_of(measure, parser.parse_args())
