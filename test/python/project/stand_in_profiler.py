"""Stands in for rocprofv3 or nsys, by the name that it is run under.

It runs the command, which prints the kernels that it launches. Each NAME.co is then
run by the executor, whose modelled cycles are written as nanoseconds in the vendor's
format. SCALE, a JSON object, multiplies a kernel's times in turn by those of a list.
"""

import csv
import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

from gepsink._execute import code_object, machine
from gepsink._execute.launch import Launch
from gepsink._execute.signature import read_signature
from tools.pinned import TOOLS

LAUNCHES = 3


def cycles(name):
    code = code_object.load(TOOLS, Path(f"{name}.co"))
    signature = read_signature(Path(f"{name}.ll").read_text())
    values = tuple(
        "floats" if it.kind.name == "BUFFER" else 900 for it in signature.slots
    )
    launch = Launch((256, 1, 1), (4, 1, 1), ((0, 0, 0),), values, False, 100_000)
    with machine.start(code, signature) as loaded:
        outcome, figures = loaded.measure(launch)
    assert not outcome.fault, outcome.fault
    return figures.warm_time


def write_csv(file, rows):
    with file.open("w", newline="") as stream:
        csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)


def as_rocprofv3(folder, times):
    folder = folder / "host"
    folder.mkdir()
    agents = [["Node_Id", "Logical_Node_Id", "Agent_Type", "Name", "Product_Name"]]
    agents += [[0, 0, "CPU", "A CPU", "A CPU"], [2, 1, "GPU", "gfx942", "The executor"]]
    write_csv(folder / "7_agent_info.csv", agents)
    rows = [["Kind", "Agent_Id", "Kernel_Name", "Start_Timestamp", "End_Timestamp"]]
    rows += [
        ["KERNEL_DISPATCH", "Agent 1", f"{name}.kd", 50, 50 + time]
        for name, time in times
    ]
    write_csv(folder / "7_kernel_trace.csv", rows)


def as_nsys(file, times):
    with sqlite3.connect(f"{file}.sqlite") as database:
        database.executescript("""
            CREATE TABLE StringIds (id, value);
            CREATE TABLE TARGET_INFO_GPU (id, name, computeMajor, computeMinor);
            CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
              (start, "end", deviceId, shortName, mangledName);
            INSERT INTO TARGET_INFO_GPU VALUES (0, 'The executor', 9, 0);
        """)
        for number, (name, time) in enumerate(times):
            database.execute("INSERT INTO StringIds VALUES (?, ?)", (number, name))
            row = (50, 50 + time, 0, -1, number)
            database.execute(
                "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (?, ?, ?, ?, ?)", row
            )


def main(name, *words):
    ran = subprocess.run(
        words[words.index("sh") :], stdout=subprocess.PIPE, text=True, check=False
    )
    if ran.returncode:
        sys.exit(ran.returncode)
    with open("runs", "a") as log:
        number = log.tell()
        log.write("x")
    times = []
    for kernel in ran.stdout.split():
        scales = json.loads(os.environ.get("SCALE", "{}")).get(kernel, [1])
        times += [
            (kernel, round(cycles(kernel) * scales[number % len(scales)]))
        ] * LAUNCHES
    if name == "nsys":
        assert words[0] == "profile" and "--export=sqlite" in words
        as_nsys(next(it[9:] for it in words if it.startswith("--output=")), times)
    else:
        assert {"--kernel-trace", "--mangled-kernels", "csv"} <= {*words}
        as_rocprofv3(Path(words[words.index("-d") + 1]), times)


main(*sys.argv[1:])
