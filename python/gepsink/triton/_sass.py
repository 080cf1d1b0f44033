"""Lists the machine code of several cubins with one run of nvdisasm.

nvdisasm takes longer to start than a small kernel takes to compile. So it gets the code
of all the cubins as one raw binary, and the listing is cut apart again.
"""

import bisect
import itertools
import re
import subprocess
import tempfile

from triton import knobs

from gepsink._elf import machine_code

# With the word of its encoding that stands on the next line, if one does.
INSTRUCTION = re.compile(
    r"^[ \t]*/\*([0-9a-f]+)\*/.*(?:\n[ \t]*/\* 0x[0-9a-f]+ \*/)*", re.MULTILINE
)
BRANCH = re.compile(r"(\bBRA\b[^;]*)0x([0-9a-f]+)")
# Only a cubin's own tables say where these go.
INDIRECT = re.compile(r"\b(BRXU?|CALL|JMXU?)\b")


def nvdisasm(contents: bytes, options: list[str], timeout: float) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(contents)
        file.flush()
        command = [knobs.nvidia.nvdisasm.path, "--no-dataflow", "-hex", *options]
        return subprocess.run(
            [*command, file.name],
            capture_output=True,
            text=True,
            timeout=timeout,
            check=True,
        ).stdout


def listings(cubins: list[bytes], ptx: str, timeout: float) -> list[str]:
    """Return, for each cubin, its instructions with labels where branches go."""
    codes = [machine_code(cubin) for cubin in cubins]
    (architecture,) = re.findall(r"^\.target sm_(\w+)", ptx, re.MULTILINE)
    whole = nvdisasm(b"".join(codes), ["--binary", f"SM{architecture}"], timeout)
    if INDIRECT.search(whole):
        return [nvdisasm(cubin, ["--print-code"], timeout) for cubin in cubins]
    targets = {int(address, 16) for _, address in BRANCH.findall(whole)}
    ends = list(itertools.accumulate(map(len, codes)))
    parts: list[list[str]] = [[] for _ in cubins]
    for line in INSTRUCTION.finditer(BRANCH.sub(r"\1`(.L_x_\2)", whole)):
        address = int(line[1], 16)
        part = parts[bisect.bisect(ends, address)]
        part += [f".L_x_{address:x}:"] * (address in targets) + [line[0]]
    return ["\n".join(part) for part in parts]
