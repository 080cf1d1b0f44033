"""Count the loads and stores that get subscripts, from gepsink and from LLVM."""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

from gepsink._markdown import heading, row
from tools.toolchain import CACHE, PLUGIN, SetupError, ToolError, llvm_tool, run

OURS = re.compile(
    r"^(?:\S+ = load|store) .*\n  base: .*\n  shape: (.*)\n.*\n  in range: (.*)",
    re.MULTILINE,
)
FIXED_SIZES = "-delinearize-use-fixed-size-array-heuristic"
# It does not end on every kernel.
LLVM_SECONDS = 10


def count(file: Path, plugin: Path) -> Counter[str]:
    opt: list[str | Path] = [llvm_tool("opt"), file, "-disable-output"]
    load = f"-load-pass-plugin={plugin}"
    ours = OURS.findall(run([*opt, load, "-passes=print<gep-subscripts>"]).stderr)
    shaped = [verdict for shape, verdict in ours if "][" in shape]
    try:
        command = [*opt, FIXED_SIZES, "-passes=print<delinearization>"]
        theirs = run(command, timeout=LLVM_SECONDS).stderr
    except ToolError as error:
        print(f"{file}: print<delinearization> gives nothing: {error}", file=sys.stderr)
        theirs = ""
    several = [
        part for part in theirs.split("Inst:") if re.search(r"ArrayDecl\S*\]\[", part)
    ]
    return Counter(
        accesses=len(ours),
        shaped=len(shaped),
        proved=shaped.count("proved"),
        delinearized=len(several),
        validated=sum("validation: Succeeded" in part for part in several),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", nargs="*", type=Path, help="default: the corpus, by target"
    )
    parser.add_argument("--plugin", type=Path, default=PLUGIN, metavar="LIB.so")
    arguments = parser.parse_args()
    try:
        folders = arguments.folders or sorted((CACHE / "ir").glob("*"))
        if not folders:
            raise SetupError("there is no corpus: run bench/build")
        titles = ["Accesses", "Shaped", "Proved", "LLVM: shaped", "LLVM: validated"]
        print(heading(["Kernels"], titles))
        for folder in folders:
            files = sorted(folder.glob("*.ll"))
            total = sum(
                (count(file, arguments.plugin.resolve()) for file in files),
                Counter[str](),
            )
            if not total["accesses"]:
                raise SetupError(f"{folder} has no .ll file with a load or a store")
            names = ("shaped", "proved", "delinearized", "validated")
            shares = (f"{total[name] / total['accesses']:.1%}" for name in names)
            print(row([folder.name, f"{total['accesses']:,}", *shares]), flush=True)
    except (SetupError, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
