"""What a complete run must reach, with the default pipeline."""

from collections.abc import Iterator
from dataclasses import dataclass

from scoring.comparison import SLOWER, executions, mean_change, total
from scoring.results import DEFAULT, Results, Scope
from tools.toolchain import AMDGPU, NVPTX

# The greatest change from stock that passes.
MODELLED_TIME = {Scope.HEAVY: -0.25, Scope.SCIENCE: -0.006}
SPILL_BYTES = {AMDGPU: -0.75, NVPTX: -0.97}


@dataclass(frozen=True)
class Goal:
    name: str
    # None if no kernel gives the figure, which is a miss.
    figure: float | None
    most: float
    style: str = "{:+.2%}"

    @property
    def is_met(self) -> bool:
        return self.figure is not None and self.figure <= self.most

    def shown(self) -> tuple[str, str]:
        """The figure and its bound."""
        figure = "-" if self.figure is None else self.style.format(self.figure)
        return figure, self.style.format(self.most)


def goals(results: Results) -> Iterator[Goal]:
    if not results.complete:
        return
    executed = executions(results.select(DEFAULT, AMDGPU))
    slower = sum(kernel.is_slower for kernel in executed) if executed else None
    name = f"Kernels over {SLOWER - 1:.0%} slower by the model, {AMDGPU}"
    yield Goal(name, slower, 0, "{}")
    for scope, most in MODELLED_TIME.items():
        group = executions(results.select(DEFAULT, AMDGPU, scope))
        name = f"Modelled time, {scope.value.lower()}, {AMDGPU}"
        yield Goal(name, mean_change(group, "modelled_time"), most)
    broken = sum(kernel[DEFAULT].breaks_a_gate for kernel in results.kernels)
    yield Goal("Kernels that spill more or hold fewer waves", broken, 0, "{}")
    for target, most in SPILL_BYTES.items():
        corpus = results.select(DEFAULT, target, Scope.CORPUS)
        before, after = total(corpus, "spill_bytes")
        change = after / before - 1 if before else None
        yield Goal(f"Total spill bytes, corpus, {target}", change, most)
