"""The results as a chart: a panel for each target, and a mark for each kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from scoring.comparison import Comparison, mean_change
from scoring.measure import HEAVY_REGISTERS
from scoring.results import DEFAULT, Results


@dataclass(frozen=True)
class Style:
    label: str
    marker: str
    color: str
    size: int


# Shapes differ as well as colors, which are Okabe and Ito's, for the color-blind.
LIGHT = Style(f"under {HEAVY_REGISTERS} registers", "o", "#666666", 22)
HEAVY = Style(f"heavy ({HEAVY_REGISTERS} or more)", "o", "#0072b2", 50)
OCCUPANCY = Style("heavy, occupancy rises", "^", "#009e73", 68)
SPILLS = Style("heavy, only spills fall", "s", "#e69f00", 46)
WORSE = Style("WORSE", "X", "#d55e00", 80)
STYLES = (LIGHT, HEAVY, SPILLS, OCCUPANCY, WORSE)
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


def style_of(kernel: Comparison) -> Style:
    if kernel.worse:
        return WORSE
    if not kernel.stock.heavy:
        return LIGHT
    if kernel.gain("occupancy") > 0:
        return OCCUPANCY
    return SPILLS if kernel.gain("spill_bytes") > 0 else HEAVY


def percent(kernel: Comparison, figure: str) -> float:
    before, after = kernel.pair(figure)
    return 100 * (after / before - 1) if before else 0


def title(target: str, group: Sequence[Comparison]) -> str:
    still = sum(not (k.gain("registers") or k.gain("instructions")) for k in group)
    text = f"{target}: {len(group)} kernels, {still} of them at (0, 0)"
    if heavy := [kernel for kernel in group if kernel.stock.heavy]:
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
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(
            FuncFormatter(lambda x, _: f"{x:+g}%".replace("-", "−") if x else "0")
        )
    for style in STYLES:
        if kernels := [kernel for kernel in group if style_of(kernel) == style]:
            axes.scatter(
                [percent(kernel, "registers") for kernel in kernels],
                [percent(kernel, "instructions") for kernel in kernels],
                s=style.size,
                c=style.color,
                marker=style.marker,
                alpha=0.6 if style == LIGHT else 0.9,
                edgecolors="white",
                linewidths=0.5,
                label=style.label,
            )


def figure_of(results: Results) -> Figure:
    figure = Figure(figsize=(10, 5.6), layout="constrained")
    figure.suptitle(
        f"gepsink against stock LLVM {results.llvm}: down and left is better",
        fontweight="bold",
    )
    panels = figure.subplots(
        1, len(results.targets), sharex=True, sharey=True, squeeze=False
    )[0]
    panels[0].set_ylabel("Change in instructions")
    marks: dict[object, Artist] = {}
    for axes, target in zip(panels, results.targets, strict=True):
        draw_panel(axes, target, results.select(DEFAULT, target, heavy=False))
        marks |= {mark.get_label(): mark for mark in axes.collections}
    figure.legend(
        handles=[marks[style.label] for style in STYLES if style.label in marks],
        loc="outside lower center",
        ncols=len(STYLES),
        frameon=False,
        handletextpad=0.1,
        columnspacing=1.2,
    )
    return figure


def draw(results: Results, path: Path) -> None:
    """The background is opaque, so the chart reads the same on a dark page."""
    with matplotlib.rc_context(SETTINGS):
        figure_of(results).savefig(path, facecolor="white", metadata={"Date": None})
