"""The chart's first panel: each changed kernel's modelled time, by scope."""

from matplotlib.axes import Axes

from reports.marks import STYLES, percent_axis, scatter, style_of
from scoring.comparison import SLOWER, executions, mean_change
from scoring.results import DEFAULT, Results
from tools.toolchain import AMDGPU

# Neighbors in a row take turns at these heights, so that they hide each other less.
HEIGHTS = (0, 0.14, -0.14, 0.28, -0.28)


def draw_times(axes: Axes, results: Results) -> None:
    labels: list[str] = []
    for scope in results.scopes:
        group = results.select(DEFAULT, AMDGPU, scope)
        if not (ran := executions(group)):
            continue
        changed = sorted(
            (100 * (k.executed.time_ratio - 1), STYLES.index(style_of(k)))
            for k in group
            if k.executed and not k.executed.same_code
        )
        marks = [
            (STYLES[style], x, len(labels) + HEIGHTS[index % len(HEIGHTS)])
            for index, (x, style) in enumerate(changed)
        ]
        scatter(axes, marks)
        change = f"{mean_change(ran, 'modelled_time'):+.1%}".replace("-", "−")
        labels.append(f"{scope.value}: {change}\n{len(changed)} of {len(ran)} changed")
    axes.set_title(
        f"{AMDGPU}, executed on the CPU: time by a model, not from a GPU",
        loc="left",
        fontsize=11,
    )
    axes.set_xlabel(
        f"Change in modelled time. The dashed line is {SLOWER - 1:.0%} slower."
    )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(axis="x", color="#ececec")
    axes.set_axisbelow(True)
    axes.axvline(0, color="#555555", linewidth=0.8, zorder=0.8)
    axes.axvline(100 * (SLOWER - 1), color="#d55e00", linewidth=0.8, linestyle="--")
    percent_axis(axes.xaxis)
