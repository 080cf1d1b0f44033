"""Fail if the assembly on standard input has a v_readlane of a stale register.

That is one written after the argument's text, which is where lanes are turned off.
"""

import re
import sys

text = sys.stdin.read()
written, reads = set(), 0
for opcode, first, rest in re.findall(
    r"\t(v_\w+|\w+_load\w+|ds_read\w+) (\S+),(.*)", text.split(sys.argv[1], 1)[1]
):
    if opcode.startswith("v_readlane"):
        reads += 1
        assert rest.split(",")[0].strip() not in written, f"{opcode} {first},{rest}"
    elif found := re.fullmatch(r"v\[?(\d+):?(\d*)\]?", first):
        low, high = int(found[1]), int(found[2] or found[1])
        written.update(f"v{number}" for number in range(low, high + 1))
assert reads
