"""The results as a chart: modelled times, then each target's static counts."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from reports.executed import has_executions
from reports.marks import STYLES, percent_axis, scatter, style_of
from reports.time_panel import draw_times
from scoring.comparison import Comparison, mean_change
from scoring.results import DEFAULT, Results, Scope

SETTINGS = {
    "font.size": 11,
    "legend.fontsize": 10,
    "figure.constrained_layout.w_pad": 0.15,
    "figure.constrained_layout.h_pad": 0.1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # The same results give the same file.
    "svg.hashsalt": "gepsink",
}


def percent(kernel: Comparison, figure: str) -> float:
    before, after = kernel.pair(figure)
    return 100 * (after / before - 1) if before else 0


def title(target: str, group: Sequence[Comparison]) -> str:
    still = sum(not (k.gain("registers") or k.gain("instructions")) for k in group)
    text = f"{target}: {len(group)} kernels, {still} of them at (0, 0)"
    if heavy := [kernel for kernel in group if Scope.HEAVY.holds(kernel)]:
        text += (
            f"\n{len(heavy)} heavy: {mean_change(heavy, 'registers'):+.1%} registers, "
            f"{mean_change(heavy, 'instructions'):+.1%} instructions"
        )
    return text.replace("-", "−")


def draw_panel(axes: Axes, target: str, group: Sequence[Comparison]) -> None:
    axes.set_title(title(target, group), loc="left", fontsize=11)
    axes.set_xlabel("Change in registers")
    axes.grid(color="#ececec")
    axes.set_axisbelow(True)
    for line in (axes.axhline, axes.axvline):
        line(0, color="#555555", linewidth=0.8, zorder=0.8)
    for axis in (axes.xaxis, axes.yaxis):
        percent_axis(axis)
    scatter(
        axes,
        [
            (style_of(k), percent(k, "registers"), percent(k, "instructions"))
            for k in group
        ],
    )


def figure_of(results: Results) -> Figure:
    has_times = has_executions(results)
    figure = Figure(figsize=(10, 8.8 if has_times else 5.6), layout="constrained")
    figure.suptitle(
        f"gepsink against stock LLVM {results.llvm}: down and left is better",
        fontweight="bold",
    )
    counts: Figure | SubFigure = figure
    if has_times:
        times, counts = figure.subfigures(2, squeeze=False, height_ratios=[2, 3]).flat
        draw_times(times.subplots(), results)
    panels = counts.subplots(
        1, len(results.targets), sharex=True, sharey=True, squeeze=False
    )[0]
    panels[0].set_ylabel("Change in instructions, a static count")
    marks: dict[object, Artist] = {}
    for axes, target in zip(panels, results.targets, strict=True):
        draw_panel(axes, target, results.select(DEFAULT, target))
        marks |= {mark.get_label(): mark for mark in axes.collections}
    figure.legend(
        handles=[marks[style.label] for style in STYLES if style.label in marks],
        loc="outside lower center",
        ncols=3,
        frameon=False,
        handletextpad=0.1,
        columnspacing=1.2,
    )
    return figure


def draw(results: Results, path: Path) -> None:
    """The background is opaque, so the chart reads the same on a dark page."""
    with matplotlib.rc_context(SETTINGS):
        figure_of(results).savefig(path, facecolor="white", metadata={"Date": None})
