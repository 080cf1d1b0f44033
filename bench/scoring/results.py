"""Every figure of one benchmark run, and its JSON form."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from scoring.comparison import Comparison, Failure
from scoring.measure import Figures
from scoring.overhead import Overhead, Usage
from tools.toolchain import SetupError, write_atomically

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

    @property
    def targets(self) -> list[str]:
        return sorted({kernel[DEFAULT].target for kernel in self.kernels})

    def select(self, pipeline: str, target: str, heavy: bool) -> list[Comparison]:
        """A target's heavy kernels, or all of them."""
        group = (kernel[pipeline] for kernel in self.kernels)
        return [c for c in group if c.target == target and (c.stock.heavy or not heavy)]


def save(results: Results, path: Path) -> None:
    write_atomically(path, json.dumps(asdict(results), indent=1) + "\n")


def read_comparison(fields: dict[str, Any]) -> Comparison:
    for side in ("stock", "candidate"):
        fields[side] = Figures(**fields[side])
    if usages := fields["overhead"]:
        fields["overhead"] = Overhead(**{k: Usage(**v) for k, v in usages.items()})
    return Comparison(**fields)


def load(path: Path) -> Results:
    try:
        fields = json.loads(path.read_text())
        fields["kernels"] = [
            {name: read_comparison(kernel[name]) for name in PIPELINES}
            for kernel in fields["kernels"]
        ]
        fields["failures"] = [Failure(**failure) for failure in fields["failures"]]
        return Results(**fields)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(f"{path} holds no results of bench/run: {error!r}") from None
