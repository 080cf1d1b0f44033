"""Build a file with and without the plugin, and hold the final objects to the promises.

Usage: objects.py SCRATCH CONFIG CLANG-ARGUMENTS...

It fails if a kernel spills more, or if a remark is not what the object has. It prints
clang's remarks, and each kernel's figures.
"""

import re
import subprocess
import sys

scratch, config, *arguments = sys.argv[1:]
is_cuda = any("sm_" in argument for argument in arguments)


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def number(pattern, text):
    return sum(map(int, re.findall(pattern, text)))


def build(*options):
    """Return what clang printed, and each kernel's registers and spill bytes."""
    command = ["clang", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-c", *options]
    command += ["-Xcuda-ptxas", "-v"] if is_cuda else ["--no-gpu-bundle-output"]
    log = run(*command, *arguments, "-o", scratch)
    if is_cuda:
        name, *patterns = r"^(\w+)'", r"Used (\d+) reg", r"(\d+) bytes spill stores"
        parts = log.split("Compiling entry function '")[1:]
    else:
        name, *patterns = r"symbol: +(\w+)", r"vgpr_count: +(\d+)", r"private.*: +(\d+)"
        parts = run("llvm-readelf", "--notes", scratch).split("\n  - .")[1:]
    return log, {
        re.search(name, part)[1]: [number(pattern, part) for pattern in patterns]
        for part in parts
    }


_, stock = build()
log, planned = build(config, "-Rpass=gepsink", "-Rpass-missed=gepsink")
print(log)
assert stock and "warning: gepsink" not in log
changes = {}
for kernel, (registers, spill) in stock.items():
    now = planned[kernel]
    changes[kernel] = (
        f"registers {registers} -> {now[0]}, spill bytes {spill} -> {now[1]}"
    )
    print(f"object: {kernel}: {changes[kernel]}")
    assert now[1] <= spill
if "in kernel" not in log or log.count("uses plan") == 1:
    for name, rest in re.findall(r"(\w+) uses plan (.*)", log):
        kernel = re.search(r"in kernel (\w+)", rest)
        assert changes[kernel[1] if kernel else name] + "," in rest
