"""Every figure of one benchmark run, and its JSON form."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gepsink._kernels.figures import is_worse
from scoring.comparison import Comparison, Failure, as_json
from scoring.measure import Measured
from scoring.overhead import Overhead, Usage
from tools.toolchain import SetupError, ToolError, write_atomically

PEER = "LLVM's best"
DEFAULT = "gepsink"
WITHOUT_TRIALS = "gepsink<trials=0>"
PIPELINES = {
    PEER: "separate-const-offset-from-gep,gvn,loop-mssa(licm)",
    DEFAULT: DEFAULT,
    WITHOUT_TRIALS: WITHOUT_TRIALS,
}
MODES = (DEFAULT, WITHOUT_TRIALS)

# One kernel's comparison with stock, for each pipeline.
Kernel = dict[str, Comparison]


@dataclass(frozen=True)
class Results:
    llvm: str
    heavy_only: bool
    match: str
    kernels: list[Kernel]
    failures: list[Failure]
    # In the files of release 0.1.0, it is the most that the registers allow instead.
    occupancy_is_resident: bool = True

    @property
    def targets(self) -> list[str]:
        return sorted({kernel[DEFAULT].target for kernel in self.kernels})

    def select(self, pipeline: str, target: str, heavy: bool) -> list[Comparison]:
        """A target's heavy kernels, or all of them."""
        group = (kernel[pipeline] for kernel in self.kernels)
        return [c for c in group if c.target == target and (c.stock.heavy or not heavy)]


def save(results: Results, path: Path) -> None:
    write_atomically(path, json.dumps(as_json(results), indent=1) + "\n")


def read_comparison(fields: dict[str, Any]) -> Comparison:
    for side in ("stock", "candidate"):
        fields[side] = Measured(**fields[side])
    if usages := fields["overhead"]:
        fields["overhead"] = Overhead(**{k: Usage(**v) for k, v in usages.items()})
    if "worse" not in fields:
        # Release 0.1.0 stored no verdict.
        stock, candidate = (
            replace(fields[side], wave_limit=fields[side].occupancy)
            for side in ("stock", "candidate")
        )
        fields["worse"] = is_worse(stock, candidate, fields["dynamic_shared_memory"])
    return Comparison(**fields)


def load(path: Path) -> Results:
    try:
        fields = json.loads(path.read_text())
        fields["kernels"] = [
            {name: read_comparison(kernel[name]) for name in PIPELINES}
            for kernel in fields["kernels"]
        ]
        fields["failures"] = [Failure(**failure) for failure in fields["failures"]]
        return Results(**{"occupancy_is_resident": False, **fields})
    except (OSError, ValueError, KeyError, TypeError, ToolError) as error:
        raise SetupError(f"{path} holds no results of bench/run: {error!r}") from None
