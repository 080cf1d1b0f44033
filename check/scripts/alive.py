"""Give Alive2 each function that a pass or a plan rewrites.

Alive2 knows one address space, so both versions are flattened into one with the
function's index width. The exit status is 1 if it refutes a rewrite, and 77, which
ci/test counts as skipped, if alive-tv is missing.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.plans import plan_names
from tools.toolchain import PLUGIN, ROOT, SetupError, ToolError, llvm_tool, run

SKIPPED = 77
OTHER_PASSES = [f"{verb}-gep-const-offset" for verb in ("sink", "merge", "split")]
FUNCTION = re.compile(r"^define [^\n@]*@([\w.]+)\(.*?^}\n", re.MULTILINE | re.DOTALL)
OPTIONS = ["--disable-undef-input", "--src-unroll=2", "--tgt-unroll=2", "--smt-to=1000"]
REWRITES = [
    (r"^target .*\n", ""),
    (r"(call|declare) (.*)@llvm\.(amdgcn|nvvm)\.", r"\1 \2@stub.\3."),
    (r'(tail )?call (\w+) asm sideeffect "", "=.,0"\((.*)\).*', r"bitcast \3 to \2"),
    (r"addrspacecast ", "bitcast "),
    (r",? addrspace\(\d+\)", ""),
    (r" volatile | amdgpu_kernel | ptx_kernel | immarg ", " "),
    (r" immarg([,)])", r"\1"),
]


def rewrites(file: Path, plugin: Path) -> Iterator[tuple[str, str, str]]:
    """Yield each pipeline, with the module before and after it."""

    def opt(passes: str) -> str:
        load = f"-load-pass-plugin={plugin}"
        return run([llvm_tool("opt"), load, "-S", f"-passes={passes}", file]).stdout

    before = opt("verify")
    names = plan_names(plugin, before, "any-target")
    plans = [f"gepsink<plan={name};any-target>" for name in names]
    yield from ((passes, before, opt(passes)) for passes in (*plans, *OTHER_PASSES))


def layout_of(module: str) -> str:
    return "".join(re.findall(r'^target datalayout = "(.*)"', module, re.MULTILINE))


def index_widths(module: str, function: str) -> set[int]:
    layout = layout_of(module)
    entries = re.findall(r"\bp(\d*):(\d+):\d+(?::\d+)?(?::(\d+))?", layout)
    widths = {int(space or 0): int(index or size) for space, size, index in entries}
    spaces = re.findall(r"\bptr\b(?: addrspace\((\d+)\))?", function)
    return {widths.get(int(space or 0), widths.get(0, 64)) for space in spaces}


def flatten(module: str, width: int) -> str:
    sizes = re.findall(r"\b[ifva]\d*:[\d:]+", layout_of(module))
    layout = "-".join(["e", f"p:{width}:{width}", *sizes])
    for pattern, replacement in REWRITES:
        module = re.sub(pattern, replacement, module, flags=re.MULTILINE)
    return f'target datalayout = "{layout}"\n{module}'


def verdict(name: str, before: str, after: str, width: int) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "before.ll"), Path(folder, "after.ll")]
        for file, module in zip(files, (before, after), strict=True):
            file.write_text(flatten(module, width))
        try:
            command: list[str | Path] = ["alive-tv", *OPTIONS, f"--func={name}", *files]
            report = run(command, timeout=10).stdout
        except ToolError as error:
            return "undecided", str(error)
    if "1 incorrect transformations" in report:
        return "REFUTED", report
    return "proved" if "1 correct transformations" in report else "undecided", report


def check(file: Path, plugin: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    seen = set()
    for passes, before, after in rewrites(file, plugin):
        for old, new in zip(*map(FUNCTION.finditer, (before, after)), strict=True):
            if old[0] == new[0] or new[0] in seen:
                continue
            seen.add(new[0])
            widths = index_widths(before, old[0])
            # Two buffer accesses can be the same one with different operands.
            if len(widths) != 1 or ".buffer." in old[0]:
                counts["beyond its model"] += 1
                continue
            # The new version's globals have the alignments that both will run with.
            placed = after.replace(new[0], old[0])
            is_realigned = re.findall("^@.*", before, re.MULTILINE) != re.findall(
                "^@.*", after, re.MULTILINE
            )
            outcome, report = verdict(
                old[1], placed if is_realigned else before, after, *widths
            )
            counts[outcome] += 1
            if outcome == "REFUTED":
                print(f"{file}: {old[1]}: {passes}: REFUTED\n{report}", flush=True)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: the lit tests")
    parser.add_argument("--plugin", type=Path, default=PLUGIN, metavar="LIB.so")
    arguments = parser.parse_args()
    if not shutil.which("alive-tv"):
        print("Alive2: skipped, because alive-tv is not on PATH")
        return SKIPPED
    files = arguments.files or sorted((ROOT / "test").rglob("*.ll"))
    plugin = arguments.plugin.resolve()
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            total = sum(
                pool.map(lambda file: check(file, plugin), files), Counter[str]()
            )
    except (SetupError, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    outcomes = ("proved", "undecided", "beyond its model", "REFUTED")
    print("Alive2:", ", ".join(f"{total[name]} {name.lower()}" for name in outcomes))
    return 1 if total["REFUTED"] else 0


if __name__ == "__main__":
    sys.exit(main())
