"""The verdicts as Markdown."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from gepsink._markdown import code, heading, row
from whole_files import cost
from whole_files.judge import Failure, Verdict

COUNTS = ["Kernels", "Changed", "Worse", "Remarks", "Equal"]
TIMES = ["Stock, s", "Planned, s", "Ratio", "Wall ratio"]


def report(verdicts: Sequence[Verdict], failures: Sequence[Failure]) -> str:
    parts = ["\n".join(table(verdicts))] if verdicts else []
    parts += ["\n".join(cost_table(verdicts))] if verdicts else []
    worse = [[v.row, code(name), v.kernels[name]] for v in verdicts for name in v.worse]
    unequal = [
        [v.row, code(r.function), r.figures, v.kernels.get(r.kernel, "no such kernel")]
        for v in verdicts
        for r in v.unequal
    ]
    warnings = [[v.row, warning] for v in verdicts for warning in v.warnings]
    failed = [[failure.row, failure.message] for failure in failures]
    for title, columns, lines in (
        ("Kernels that are worse", ["Kernel", "Object"], worse),
        ("Remarks that differ", ["Function", "Remark", "Object"], unequal),
        ("Warnings", ["Warning"], warnings),
        ("Rows that failed", ["Error"], failed),
    ):
        if lines:
            parts += [f"{title}:"]
            parts += ["\n".join([heading(["Row", *columns]), *map(row, lines)])]
    return "\n\n".join(parts)


def page_section(verdicts: Sequence[Verdict]) -> str:
    """For results.md."""
    kernels = sum(len(v.kernels) for v in verdicts)
    worse = sum(len(v.worse) for v in verdicts)
    text = (
        f"Written by `bench/whole-files`, from {len(verdicts)} builds of "
        f"whole files with {kernels} kernels. "
        f"Of those, {worse} spill more or hold fewer waves.\n"
        "The figures are multiples of stock's time for the device. "
        f"Each build counts with the quickest of {cost.RUNS} runs.\n"
    )
    return "\n".join([text, *cost_table(verdicts)])


def table(verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield heading(["Row"], COUNTS + TIMES)
    for verdict in verdicts:
        yield row([verdict.row, *cells([verdict])])
    yield row(["All", *cells(verdicts)])


def cost_table(verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield heading(
        ["Build"], ["Processor time", "Highest", "Wall time", "Target", "Met", "Floor"]
    )
    for it in cost.costs(verdicts):
        ratios = [f"{ratio:.2f}" for ratio in (it.mean, it.worst, it.wall_mean)]
        target, floor = cost.LIMITS[it.kind]
        met, past = "yes" if it.is_met else "NO", ", PAST" * (not it.holds)
        yield row([it.kind, *ratios, target, met, f"{floor}{past}"])


def cells(verdicts: Sequence[Verdict]) -> list[object]:
    """Sums, and the geometric means of the ratios."""
    remarks = sum(len(v.remarks) for v in verdicts)
    times = [(v.stock_times, v.planned_times) for v in verdicts]
    ratios = [new.processor_seconds / old.processor_seconds for old, new in times]
    wall_ratios = [new.wall_seconds / old.wall_seconds for old, new in times]
    return [
        sum(len(v.kernels) for v in verdicts),
        sum(len(v.changed) for v in verdicts),
        sum(len(v.worse) for v in verdicts),
        remarks,
        remarks - sum(len(v.unequal) for v in verdicts),
        f"{sum(old.processor_seconds for old, _ in times):.1f}",
        f"{sum(new.processor_seconds for _, new in times):.1f}",
        f"{geometric_mean(ratios):.2f}",
        f"{geometric_mean(wall_ratios):.2f}",
    ]
