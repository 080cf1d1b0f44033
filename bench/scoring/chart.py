"""The results as a chart: each changed kernel's warm and streamed time, by set."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from scoring.results import INVENTED, REAL, SLOWER, TARGETS, Group, Results, summarize
from tools.sections import percent

SETTINGS = {
    "font.size": 10,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.constrained_layout.h_pad": 0.1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # The same results give the same file.
    "svg.hashsalt": "gepsink",
}
# Shapes differ as well as colors, which are Okabe and Ito's, for the color-blind.
# The last is how far the marks are from the middle of their row.
MARKS = {"warm": ("o", "#d55e00", -0.17), "streamed": ("D", "#0072b2", 0.17)}
# Neighbors take turns at these heights, so that they hide each other less.
HEIGHTS = (0, 0.07, -0.07)
# Each set is drawn on one kind of launch: the real one, if its kernels have that.
ON_REAL_LAUNCHES = (Group.SCIENCE, Group.INDUCTOR, Group.AMREX)


def launch_of(results: Results, group: Group) -> str:
    has_real = summarize(results.select(group=group), REAL).ran
    return REAL if group in ON_REAL_LAUNCHES and has_real else INVENTED


def draw_row(axes: Axes, results: Results, target: str, group: Group, row: int) -> str:
    """Return its label."""
    scores, launch = (
        results.select(target=target, group=group),
        launch_of(results, group),
    )
    runs = [
        it.launches[launch] for it in scores if it.changed and launch in it.launches
    ]
    for time, (marker, color, offset) in MARKS.items():
        changes = sorted(100 * (getattr(run, time) - 1) for run in runs)
        heights = [row + offset + HEIGHTS[n % len(HEIGHTS)] for n in range(len(runs))]
        axes.scatter(
            changes,
            heights,
            s=30 if marker == "o" else 22,
            c=color,
            marker=marker,
            alpha=0.8,
            edgecolors="white",
            linewidths=0.4,
            label=f"{time} time",
        )
    all_ = summarize(scores, launch)
    means = f"{percent(all_.warm)} warm, {percent(all_.streamed)} streamed"
    return f"{all_.changed} of {all_.ran} changed. Mean of all: {means}".replace(
        "-", "−"
    )


def draw_panel(
    axes: Axes, results: Results, target: str, groups: Sequence[Group]
) -> None:
    for row, group in enumerate(groups):
        label = draw_row(axes, results, target, group, row)
        place = axes.get_yaxis_transform()
        axes.text(0.015, row - 0.54, label, va="top", fontsize=9, transform=place)
        axes.axhline(row - 0.6, color="#cccccc", linewidth=0.6, zorder=0.5)
    axes.set_title(target, loc="left", fontweight="bold")
    axes.set_xlabel(f"Change in time. The dashed line is {SLOWER - 1:.0%} slower.")
    axes.grid(axis="x", color="#ececec")
    axes.set_axisbelow(True)
    axes.axvline(0, color="#555555", linewidth=0.8, zorder=0.8)
    axes.axvline(100 * (SLOWER - 1), color="#555555", linewidth=0.8, linestyle="--")
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{x:+g}%".replace("-", "−") if x else "0")
    )


def figure_of(results: Results) -> Figure:
    groups = [group for group in Group if results.select(group=group)]
    targets = [target for target in TARGETS if results.select(target=target)]
    figure = Figure(figsize=(11, 1.8 + 0.9 * len(groups)), layout="constrained")
    figure.suptitle(
        f"Each kernel that gepsink changes, against stock LLVM {results.llvm}: "
        "times by the executor's model, not from a GPU"
    )
    panels = figure.subplots(1, len(targets), sharex=True, sharey=True, squeeze=False)[
        0
    ]
    for axes, target in zip(panels, targets, strict=True):
        draw_panel(axes, results, target, groups)
    labels = [f"{it.value}\n{launch_of(results, it)} launches" for it in groups]
    panels[0].set_yticks([row - 0.1 for row in range(len(groups))], labels)
    panels[0].set_ylim(len(groups) - 0.6, -0.6)
    figure.legend(
        handles=panels[0].collections[: len(MARKS)],
        loc="outside lower center",
        ncols=len(MARKS),
        frameon=False,
    )
    return figure


def draw(results: Results, path: Path) -> None:
    """The background is opaque, so the chart reads the same on a dark page."""
    with matplotlib.rc_context(SETTINGS):
        figure_of(results).savefig(path, facecolor="white", metadata={"Date": None})
