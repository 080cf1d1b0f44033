"""Find the function whose plan makes a test fail, and write a reproducer."""

import argparse
import itertools
from collections.abc import Sequence
from pathlib import Path

from gepsink._commands import project
from gepsink._program import GepsinkError
from gepsink._project import bisection, records, steering
from gepsink._project.lock import STOCK
from gepsink._project.records import Key, Record
from gepsink._project.summary import counted
from gepsink._report import say


def output_folder(given: Path | None) -> Path:
    names = (
        Path(f"gepsink-bisect{f'-{n}' if n > 1 else ''}") for n in itertools.count(1)
    )
    folder = given or next(name for name in names if not name.exists())
    if folder.exists() and any(folder.iterdir()):
        raise GepsinkError(f"{folder} is not empty")
    project.require_writable(folder)
    return folder


def search(
    arguments: argparse.Namespace, builds: steering.Steering, folder: Path
) -> int:
    def test_fails(what: str) -> bool:
        builds.build()
        ran = steering.run(
            steering.shell(arguments.test), builds.variables, arguments.timeout
        )
        verb = {0: "passes", None: "hangs"}.get(ran.status, "fails")
        say(f"{what}: the test {verb}")
        return ran.status != 0

    say("building and testing with the build's own plans")
    builds.steer(None)
    has_failed = test_fails("every plan")
    everything = records.latest(builds.all_records())
    if not has_failed:
        print("The test passes with every plan, so there is nothing to find.")
        return 1
    suspects = [key for key, record in everything.items() if record["plan"]]
    # For each set of plans that has failed, the records.
    outcomes: dict[frozenset[Key], dict[Key, Record] | None] = {}

    def fails(planned: list[Key]) -> bool:
        if (chosen := frozenset(planned)) not in outcomes:
            plans = {
                k: it["plan_name"] if k in chosen else STOCK
                for k, it in everything.items()
            }
            builds.steer(plans, "keep-ir")
            has_failed = test_fails(
                f"{len(chosen)} of {counted(len(suspects), 'plan')}"
            )
            outcomes[chosen] = builds.records() if has_failed else None
        return outcomes[chosen] is not None

    if not (found := bisection.culprits(suspects, fails)):
        print("The test fails with no plan at all, so the cause is not gepsink.")
        return 1
    with_ir = everything | (outcomes[frozenset(found)] or {})
    commands = list(filter(None, [arguments.build, arguments.test]))
    bisection.write_reproducer(
        folder, everything, {key: with_ir[key] for key in found}, commands
    )
    has_more = fails([key for key in suspects if key not in found])

    print(
        "The test fails with",
        "these plans together:" if len(found) > 1 else "this plan alone:",
    )
    for key in found:
        print(" ", bisection.describe(everything[key]))
    if promises := sorted({it for key in found for it in everything[key]["promises"]}):
        print(f"The code may break the promise {' or '.join(promises)}.")
    print(f"{folder}/reproduce.sh repeats that.")
    workaround = f"lock={folder}/workaround.lock"
    print(
        f"It still fails without: bisect again with {workaround}."
        if has_more
        else f"With {workaround} it passes."
    )
    return 0


def bisect(arguments: argparse.Namespace) -> int:
    folder = output_folder(arguments.output)
    with steering.steered(arguments.build) as builds:
        status = search(arguments, builds, folder)
        builds.restore()
    return status


def main(words: Sequence[str]) -> int:
    parser = project.new_parser("bisect", __doc__)
    add = parser.add_argument
    add("--build", metavar="COMMAND", help=project.BUILD_HELP)
    add(
        "--test",
        required=True,
        metavar="COMMAND",
        help="a shell command that exits with 0 if all is well",
    )
    project.add_timeout(parser)
    add(
        "-o",
        dest="output",
        type=Path,
        metavar="DIR",
        help="for the reproducer (gepsink-bisect)",
    )
    arguments = parser.parse_args(words)
    return project.exit_status(lambda: bisect(arguments))
