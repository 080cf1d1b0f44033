"""The results as Markdown tables."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import geometric_mean

from gepsink import _markdown
from scoring.comparison import Comparison, mean_change
from scoring.measure import HEAVY_REGISTERS
from scoring.results import MODES, PEER, PIPELINES, Results

Group = Sequence[Comparison]


INTRODUCTION = """
These are static counts, not times. [benchmark.md](benchmark.md) has the corpus and the
method.
"""
TERMS = {
    "Stock": "The kernel as `llc -O3` compiles it, and for sm_90 then `ptxas -O3`",
    "Pipeline": "The passes that `opt` runs before that; [the last table](#pipelines) "
    "spells them out. LLVM's best is made of LLVM's own passes for addresses.",
    "Source": "The project that a kernel is from",
    "Heavy": f"Stock uses {HEAVY_REGISTERS} registers or more",
    "Registers, instructions, loop instructions": "The change from stock: a geometric "
    "mean over the kernels in which neither count is 0. Less is better.",
    "Total spill bytes": "The sum over the kernels, for stock and then for the "
    "pipeline. One number means no change.",
    "Occupancy rises": "How many kernels get more resident waves for each SIMD",
    "WORSE": "How many kernels [the planner's rule](planner.md#the-choice) would "
    "refuse: they spill more, lose occupancy, or pay too many instructions",
    "Processor time, peak memory": "Those of `opt`, trials included, as a multiple of "
    "compiling and measuring stock once",
    "Pass time": "The time of `opt`, less what it takes to read and write the module",
}


def terms(results: Results) -> Iterator[list[str]]:
    meanings = dict(TERMS)
    if not results.occupancy_is_resident:
        meanings["Occupancy rises"] = (
            "How many kernels' registers allow more waves for each SIMD. These figures "
            "are from release 0.1.0, which did not count resident waves."
        )
    return ([term, _markdown.Markup(meaning)] for term, meaning in meanings.items())


def mean(figure: str, group: Group) -> str:
    change = mean_change(group, figure)
    return "-" if change is None else f"{change:+.1%}"


def spills(group: Group) -> str:
    before = sum(kernel.stock.spill_bytes for kernel in group)
    after = sum(kernel.candidate.spill_bytes for kernel in group)
    if before == after:
        return str(before)
    return f"{before} → {after}" + (f" ({after / before - 1:+.0%})" if before else "")


COLUMNS: dict[str, Callable[[Group], str]] = {
    "Kernels": lambda group: str(len(group)),
    "Registers": partial(mean, "registers"),
    "Instructions": partial(mean, "instructions"),
    "Loop instructions": partial(mean, "loop_instructions"),
    "Total spill bytes": spills,
    "Occupancy rises": lambda group: str(sum(k.gain("occupancy") > 0 for k in group)),
    "WORSE": lambda group: str(sum(kernel.worse for kernel in group)),
}


def table(
    title: str, labels: Sequence[str], numbers: Sequence[str], rows: Iterable[list[str]]
) -> str:
    """A section with one table, or nothing if there are no rows."""
    if not (body := list(rows)):
        return ""
    lines = [_markdown.heading(labels, numbers), *map(_markdown.row, body)]
    return "\n".join([f"\n## {title}\n", *lines, ""])


def label(pipeline: str) -> str:
    return pipeline if pipeline == PEER else _markdown.code(pipeline)


def cells(group: Group) -> list[str]:
    return [column(group) for column in COLUMNS.values()]


def target_rows(results: Results, heavy: bool) -> Iterator[list[str]]:
    for target in results.targets:
        for pipeline in PIPELINES:
            if group := results.select(pipeline, target, heavy):
                yield [target, label(pipeline), *cells(group)]


def source_rows(results: Results, heavy: bool) -> Iterator[list[str]]:
    for target in results.targets:
        groups = {name: results.select(name, target, heavy) for name in PIPELINES}
        for source in sorted({kernel.source for kernel in groups[PEER]}):
            for pipeline, group in groups.items():
                part = [kernel for kernel in group if kernel.source == source]
                yield [target, source, label(pipeline), *cells(part)]


def overhead_rows(results: Results) -> Iterator[list[str]]:
    for target in results.targets:
        for mode in MODES:
            group = results.select(mode, target, heavy=True)
            if not (overheads := [k.overhead for k in group if k.overhead]):
                continue
            row = [target, label(mode)]
            for values, style in (
                ([each.time_multiple for each in overheads], "{:.2f}×"),
                ([each.memory_multiple for each in overheads], "{:.2f}×"),
                ([each.share_of_llc for each in overheads], "{:.0%}"),
            ):
                row += map(style.format, (geometric_mean(values), max(values)))
            yield row


def markdown(results: Results) -> str:
    command = ["bench/run"] + ["--heavy"] * results.heavy_only
    command += ["--match", results.match] if results.match else []
    text = "# Results\n\n"
    text += (
        f"Written by {_markdown.code(shlex.join(command))} with LLVM {results.llvm}.\n"
    )
    text += INTRODUCTION + table("Terms", ["Term", "Meaning"], [], terms(results))

    scopes = {"Heavy kernels": True}
    if not results.heavy_only:
        scopes["All kernels"] = False
    for scope, heavy in scopes.items():
        title = f"{scope}: change from stock (geometric means)"
        rows = target_rows(results, heavy)
        text += table(title, ["Target", "Pipeline"], list(COLUMNS), rows)
    text += table(
        "Cost of `opt` on heavy kernels, against compiling and measuring stock once",
        ["Target", "Pipeline"],
        [
            _markdown.Markup(f"{figure}, {summary}")
            for figure in ("Processor time", "Peak memory", "Pass time / `llc` time")
            for summary in ("geomean", "max")
        ],
        overhead_rows(results),
    )
    for scope, heavy in scopes.items():
        labels = ["Target", "Source", "Pipeline"]
        rows = source_rows(results, heavy)
        text += table(f"{scope} by source", labels, list(COLUMNS), rows)
    text += table(
        "Kernels that failed, and are in no other table",
        ["Kernel", "Stage", "Error"],
        [],
        ([f.file, label(f.stage), f.message] for f in results.failures),
    )
    passes = (
        [label(name), _markdown.code(passes)] for name, passes in PIPELINES.items()
    )
    return text + table(
        "Pipelines", ["Pipeline", _markdown.code("opt -passes=")], [], passes
    )
