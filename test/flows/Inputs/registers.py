"""Print the registers of each function in nvdisasm's listing of a cubin."""

import re
import sys

COUNT = r"EIATTR_REGCOUNT(?s:.*?)index@\((.*)\)\s+.*\.word\s+(0x\w+)"
for name, count in re.findall(COUNT, sys.stdin.read()):
    print(name, "has", int(count, 16), "registers")
