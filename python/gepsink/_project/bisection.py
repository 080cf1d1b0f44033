"""Finds the plans that make a test fail, and writes a reproducer."""

import bisect
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from gepsink._program import GepsinkError
from gepsink._project import lock
from gepsink._project.records import Key, Record, short_name
from gepsink._project.steering import NO_COMPILER_CACHE, SCCACHE_KEY
from gepsink._project.summary import place
from gepsink._report import printable

Item = TypeVar("Item")


def culprits(
    suspects: Sequence[Item], fails: Callable[[list[Item]], bool]
) -> list[Item]:
    """Some that fail together, and of which each is needed. All of `suspects` fail."""
    needed: list[Item] = []
    pool = list(suspects)

    def fails_up_to(last: int) -> bool:
        return fails(needed + pool[: last + 1])

    while not fails(needed):
        if not pool:
            raise GepsinkError("the test both passes and fails with the same plans")
        last = bisect.bisect_left(range(len(pool) - 1), True, key=fails_up_to)
        needed.append(pool[last])
        del pool[last:]
    return needed


def describe(record: Record) -> str:
    name, plan = short_name(record), record["plan_name"]
    return printable(
        f"{name} ({place(record)}) on {record['target']}, with the plan {plan}"
    )


def write_reproducer(
    folder: Path,
    everything: Mapping[Key, Record],
    found: Mapping[Key, Record],
    commands: Sequence[str],
) -> None:
    """`found` have their IR. `commands` build and test."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, is_planned in {"failing.lock": True, "workaround.lock": False}.items():
        pins = {
            key: lock.pin(
                it, it["plan_name"] if (key in found) == is_planned else lock.STOCK
            )
            for key, it in everything.items()
        }
        lock.write(folder / name, pins)
    lines = [
        "#!/bin/sh",
        "# Builds with only the plans below, and runs the test, which fails.",
        "# Each .ll file is a function as gepsink got it. Its command checks the plan.",
        "# workaround.lock has every other plan.",
    ]
    for number, record in enumerate(found.values(), 1):
        (folder / f"function-{number}.ll").write_text(record.get("ir", ""), "utf-8")
        parameters = ";".join([f"plan={record['plan_name']}", *record["promises"]])
        passes = f"gepsink<{parameters}>"
        check = shlex.join(
            ["gepsink", "check", f"function-{number}.ll", "--passes", passes]
        )
        lines += ["#", f"# {describe(record)}", f"#   {check}"]
    lines += [
        "set -e",
        'here=$(cd -- "$(dirname -- "$0")" && pwd)',
        'export GEPSINK_OVERRIDE="lock=$here/failing.lock"',
        f'export {SCCACHE_KEY}="$$ $(date) $GEPSINK_OVERRIDE"',
        *(f"export {name}={value}" for name, value in NO_COMPILER_CACHE.items()),
        *["export GEPSINK_ENABLE=1"] * (len(commands) == 1),
        shlex.join(["cd", str(Path.cwd())]),
        *(shlex.join(["sh", "-c", command]) for command in commands),
    ]
    script = folder / "reproduce.sh"
    script.write_text("\n".join([*lines, ""]), "utf-8", "surrogateescape")
    script.chmod(script.stat().st_mode | 0o111)
