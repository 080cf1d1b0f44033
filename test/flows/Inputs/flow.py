"""Compile kernels.c in one way with clang, and check the plugin and its options.

Usage: flow.py SCRATCH STAGE CLANG-ARGUMENTS...

STAGE is where the planner must run: `compile` or `link`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

scratch, stage, *arguments = sys.argv[1:]
source = Path(__file__).with_name("kernels.c")
output = Path(f"{scratch}.out")
is_nvptx = any("sm_90" in argument for argument in arguments)
remarks = ["-Rpass=gepsink", "-Rpass-missed=gepsink", "-fno-caret-diagnostics"]
if stage == "link":
    to_linker = "-Xlinker" if "cl" in arguments else "-Xoffload-linker"
    remarks += [to_linker, "--plugin-opt=-pass-remarks=gepsink"]


def build(*options, **variables):
    """Return what clang printed, and the names of the kernels that got a plan."""
    command = ["clang", "-O2", "-nogpulib", *arguments, *remarks, source, "-o", output]
    for option in options:
        command += ["-Xclang", "-mllvm", "-Xclang", f"-gepsink-{option}"]
    result = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    text = result.stdout + result.stderr
    print(*options, variables, text, sep="\n")
    assert result.returncode == 0
    assert not re.search("(clang|lld|wrapper): warning", text)
    # Since LLVM 21, each OpenCL kernel has a twin for other kernels to call.
    text = re.sub(".*__clang_ocl_kern_imp_.*", "", text)
    return text, sorted(re.findall(r"(swizzle|wraps)\w* uses plan", text))


text, planned = build()
assert planned == ["swizzle"]
assert len(re.findall(r"swizzle\w* is left to the device link", text)) == (
    stage == "link"
)

text, planned = build("trials=1", "assume-no-wrap")
assert planned == ["swizzle", "wraps"]
assert text.count("(trials: 1)") == 2

text, planned = build("trials=0")
assert not planned and "20 accesses share 1 base" in text

assert "swizzle" not in build("off")[0]
assert "swizzle" not in build(GEPSINK_OPTIONS="off")[0]

if is_nvptx:
    text, planned = build("ptxas=/no/such/ptxas")
    # A link uses the ptxas of its --cuda-path.
    assert ("'/no/such/ptxas' is not a program" in text) == (stage == "compile")
