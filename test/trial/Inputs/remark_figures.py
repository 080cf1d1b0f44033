"""Print the figures that the benchmark measures for two files, as a remark would."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "bench"))

from tools.measure import measure

NAMES = ["registers", "spill bytes", "occupancy", "instructions", "loop instructions"]

texts = [Path(file).read_text() for file in sys.argv[1:]]
before, after = (vars(measure(ir)) for ir in texts)
fields = {name: name.replace(" ", "_") for name in NAMES}
print(
    ", ".join(f"{name} {before[key]} -> {after[key]}" for name, key in fields.items())
)
