"""Small kernels with index arithmetic of a kind that people mend by hand.

One in the folder needs-promise is planned with assume-small-buffers.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from corpus.program import Planned, Stock
from scoring.executor import Executor, load_built
from scoring.ir_program import build_ir
from scoring.results import DEFAULT, INVENTED, PARAMETERS, PROMISED, Case, Failure
from tools.toolchain import ROOT, ToolError

CASES = ROOT / "bench/cases/ordinary"
NEEDS_PROMISE = "needs-promise/"
# Multiples of stock's warm time. The first is the case's ideal: what a version with
# mended arithmetic took. The second is its floor, which allows the loss of a tenth of
# the gain that was last measured, or of one point if that is more.
FIGURES = {
    "checked-index-in-loop.gfx942": (0.458, 0.510),
    "checked-index-in-loop.sm_90": (0.914, 0.925),
    "coordinates-by-wide-division.gfx942": (1.112, 0.966),
    "coordinates-by-wide-division.sm_90": (1.049, 0.998),
    "index-inputs-live-longer.gfx942": (0.978, 0.988),
    "index-inputs-live-longer.sm_90": (0.957, 0.968),
    "index-split-and-rejoined.gfx942": (0.773, 0.790),
    "index-split-and-rejoined.sm_90": (0.730, 0.636),
    "many-arrays-in-grid-stride-loop.gfx942": (0.999, 1.010),
    "many-arrays-one-index.gfx942": (0.998, 1.010),
    "needs-promise/many-arrays-int-index.gfx942": (0.998, 1.010),
    "needs-promise/views-with-size-t-extents.gfx942": (0.975, 0.981),
    "needs-promise/views-with-size-t-extents.sm_90": (0.719, 0.740),
    "one-based-wide-stencil.gfx942": (0.979, 1.010),
    "one-based-wide-stencil.sm_90": (0.796, 0.780),
    "scalar-plan-never-tried.gfx942": (0.998, 1.010),
    "small-index-in-64-bits.gfx942": (0.957, 0.956),
    "small-index-in-64-bits.sm_90": (0.933, 0.820),
    "stencil-in-three-stride-loops.gfx942": (0.967, 1.010),
    "stencil-in-three-stride-loops.sm_90": (0.443, 0.590),
    "strided-views-in-loop.gfx942": (0.509, 0.559),
    "strided-views-in-loop.sm_90": (0.610, 1.010),
}


def measure_case(plugin: Path, name: str) -> Case | Failure:
    file = CASES / f"{name}.ll"
    build = PROMISED if name.startswith(NEEDS_PROMISE) else DEFAULT
    try:
        ir = file.read_text()
        chosen = build_ir(ir, Planned(PARAMETERS[build], plugin))
        with Executor(file, build_ir(ir, Stock()), INVENTED) as executor:
            ran = executor.compare(load_built(chosen))
    except ToolError as error:
        return Failure(name, build, str(error))
    if ran.differences:
        return Failure(name, build, f"it differs in {', '.join(ran.differences)}")
    return Case(name, *FIGURES[name], ran.warm)


def measure_cases(plugin: Path, jobs: int) -> Iterator[Case | Failure]:
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(partial(measure_case, plugin), FIGURES)
