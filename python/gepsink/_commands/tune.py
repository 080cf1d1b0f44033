"""Time plans on your own GPU and data, and pin those that beat stock."""

import argparse
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from gepsink._commands import project
from gepsink._project import lock, pinning, profilers, rounds
from gepsink._project.naming import Names
from gepsink._project.records import Key
from gepsink._project.steering import steered
from gepsink._project.summary import counted
from gepsink._project.tuning import STATE, Settings, Tuning, work_folder
from gepsink._report import align, printable, say

TITLES = ["Kernel", "Launches", "Plan", "Stock, ms", "Tuned, ms", "Speed-up", "Noise"]
WIDEST_CELL = 48


def conclude(tuning: Tuning, times: rounds.Times) -> tuple[dict[Key, str], str]:
    """The winners, for the functions of which a plan was timed, and the table."""
    state, own = tuning.state, tuning.own
    naming = Names(own.values())
    names = {key.symbol: naming.of(record) for key, record in own.items()}
    winners: dict[Key, str] = {}
    rows = []
    for group in tuning.groups:
        number = rounds.winner(group, times, state.launches)
        plans = {
            key: plan for key, plan in group.round(number).items() if plan != lock.STOCK
        }
        if timed := rounds.timed(group, times):
            winners |= {
                key: plan
                for key, plan in group.round(number).items()
                if len(group.plans[key]) >= timed[0]
            }
        for kernel in (it for it in group.kernels if times[0].get(it)):
            stock, tuned, count = (
                times[0][kernel],
                times[number][kernel],
                state.launches[kernel],
            )
            plan = ", ".join(sorted({*plans.values()})) or lock.STOCK
            rows.append(
                (
                    median(stock) * count / 1e6,
                    median(tuned) * count / 1e6,
                    names.get(kernel, kernel),
                    count,
                    plan,
                    rounds.noise(stock, tuned),
                )
            )

    def figures(stock: float, tuned: float) -> list[str]:
        return [f"{stock:.4g}", f"{tuned:.4g}", f"{stock / tuned if tuned else 1:.3f}x"]

    lines = [
        [name, str(count), plan, *figures(stock, tuned), f"{noise:.1%}"]
        for stock, tuned, name, count, plan, noise in sorted(rows, reverse=True)
    ]
    lines.append(
        [
            "Sum",
            "",
            "",
            *figures(sum(it[0] for it in rows), sum(it[1] for it in rows)),
            "",
        ]
    )
    title = f"On {printable(state.gpu)} ({state.processor}),"
    title += f" medians of {tuning.settings.repeats} runs:"
    return winners, "\n".join([title, align([TITLES, *lines], WIDEST_CELL)])


def edit(text: lock.Text, tuning: Tuning, winners: Mapping[Key, str]) -> Iterator[str]:
    """Only lines that were timed change. Yields notes on the others."""
    pinning.follow_renames(text, tuning.records)
    dropped = [(Key(*key), plan) for key, plan in tuning.state.dropped]
    for key, plan in dropped:
        yield f"Dropped, since it fails the test: {tuning.describe(key, plan)}."
    # No line keeps such a plan, even if no other of its function was timed.
    failing = (k for k, plan in dropped if k in text.pins and text.pins[k].plan == plan)
    winners = {**dict.fromkeys(failing, lock.STOCK), **winners}
    pinning.put(text, tuning.records, winners, f"tuned on {tuning.state.gpu}")
    for key, record in tuning.records.items():
        if key not in winners and key not in text.pins and pinning.needs_line(record):
            # Other processors get the model's choice.
            plan = lock.STOCK if key in tuning.own else record["plan_name"]
            text.add(key, lock.pin(record, plan))
    untimed = tuning.own.keys() - winners.keys()
    kept = {it for it in untimed & text.pins.keys() if text.pins[it].plan != lock.STOCK}
    launched = {key for group in tuning.groups for key in group.plans}
    if idle := untimed - kept - launched:
        yield f"Not launched, and so left stock: {counted(len(idle), 'function')}."
    if kept:
        yield f"Not timed, and so left as locked: {counted(len(kept), 'function')}."


def tune(arguments: argparse.Namespace) -> int:
    output: Path = arguments.output
    # A bad file must show before the work, but an edit during it must count.
    lock.read(output)
    programs = profilers.installed(arguments.profiler, arguments.run)
    launcher = profilers.LAUNCHERS.search(arguments.run)
    if launcher and profilers.PLACE not in arguments.run:
        say(
            f"warning: the profiler sees no rank that {launcher[0]} starts on another"
            f" machine: write {profilers.PLACE} before your program in --run"
        )
    project.require_writable(output.resolve())
    work = work_folder(output)
    if arguments.restart and (work / STATE).exists():
        shutil.rmtree(work)
    elif work.exists() and not (work / STATE).exists() and any(work.iterdir()):
        raise FileExistsError(f"{work} is in the way")
    settings = Settings(
        arguments.build,
        arguments.run,
        str(Path.cwd()),
        arguments.plans,
        arguments.repeats,
        arguments.keep,
        arguments.test,
        arguments.timeout,
    )
    with steered(arguments.build, work.parent) as steering:
        tuning = Tuning(settings, programs, output, steering)
        times = tuning.measure()
        winners, table = conclude(tuning, times)
        while not tuning.passes_together(winners):
            winners, table = conclude(tuning, times)
        with lock.editing(output) as text:
            notes = list(edit(text, tuning, winners))
        shutil.rmtree(work)
        say("\n".join([*text.changes, text.outcome]))
        print(table, *notes, sep="\n", flush=True)
        if arguments.build:
            say("building with it")
            steering.steer({key: pin.plan for key, pin in lock.read(output).items()})
            steering.build()
    return 0


def main(words: Sequence[str]) -> int:
    parser = project.new_parser("tune", __doc__)
    add = parser.add_argument
    add("--build", metavar="COMMAND", help=project.BUILD_HELP)
    add(
        "--run",
        required=True,
        metavar="COMMAND",
        help="a shell command that launches the kernels; with {profiler} before the"
        " program, as in 'srun -n 8 {profiler} ./app', each rank is timed",
    )
    add(
        "--test",
        metavar="COMMAND",
        help="a shell command that checks results; a plan that fails it is dropped",
    )
    project.add_timeout(parser)
    add(
        "-o",
        dest="output",
        type=Path,
        default=Path("gepsink.lock"),
        metavar="FILE",
        help="the lock file (gepsink.lock)",
    )
    add(
        "--plans",
        type=project.at_least(1),
        default=4,
        metavar="N",
        help="the most plans to time for a function (4)",
    )
    add(
        "--repeats",
        type=project.at_least(2),
        default=3,
        metavar="N",
        help="runs of each round (3)",
    )
    add(
        "--keep",
        action="append",
        default=[],
        metavar="PATH",
        help="a program or library that the build makes;"
        " with all of them named, each round is built only once",
    )
    add("--profiler", metavar="PROGRAM", help="rocprofv3 or nsys, or the path of one")
    add("--restart", action="store_true", help="drop an unfinished tuning")
    arguments = parser.parse_args(words)
    if arguments.keep and not arguments.build:
        parser.error("--keep needs --build")
    return project.exit_status(lambda: tune(arguments), "The same command resumes.")
