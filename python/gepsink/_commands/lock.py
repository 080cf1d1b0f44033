"""Pin the plans of a build that had report=DIR, for builds with lock=FILE.

It adds new functions, replaces the lines of changed ones, and keeps all else.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gepsink._commands.project import exit_status, new_parser
from gepsink._program import GepsinkError
from gepsink._project import lock, pinning, records
from gepsink._project.pinning import is_decided, kind, needs_line, plan_of
from gepsink._project.records import Key, Record, short_name
from gepsink._project.summary import ALL_COLD, counted
from gepsink._report import say

REFRESH = "rebuild with refresh in GEPSINK_OPTIONS"


def newest(found: Sequence[Record]) -> dict[Key, Record]:
    """A decision outranks a later compilation that made none."""
    built = records.latest(
        sorted(found, key=lambda it: (is_decided(it), needs_line(it)))
    )
    for it in filter(is_decided, found):
        if plan_of(it) != plan_of(built[records.key_of(it)]):
            say(
                f"warning: {short_name(it)} got different plans in two compilations;"
                " the later one counts"
            )
            break
    return built


def new_functions(text: lock.Text, built: Mapping[Key, Record]) -> dict[Key, str]:
    new = {k: it for k, it in built.items() if k not in text.pins and needs_line(it)}
    if unserved := [it for it in new.values() if kind(it) in pinning.UNSERVED]:
        raise GepsinkError(
            f"{short_name(unserved[0])} had no trials, since the lock file lacks it:"
            f" {REFRESH} first"
        )
    if unlucky := [
        it
        for key, it in built.items()
        if key not in text.pins and kind(it) in pinning.ACCIDENTS
    ]:
        name, reason = short_name(unlucky[0]), unlucky[0]["reason"]
        say(
            f"warning: {counted(len(unlucky), 'function')} will stay stock,"
            f" such as {name}: {reason}"
        )
    if new and all(kind(it) == pinning.COLD for it in built.values()):
        say(f"warning: {ALL_COLD}")
    return {key: plan_of(it) for key, it in new.items()}


def edit(
    text: lock.Text, built: Mapping[Key, Record], overwrite: bool, prune: bool
) -> Iterator[str]:
    """Yields what it has left as it was, and why."""
    pinning.follow_renames(text, built)
    plans = new_functions(text, built)
    for key in sorted(built.keys() & text.pins.keys()):
        record, pinned = built[key], text.pins[key].plan
        line = f"{key.symbol} {key.processor} {pinned}"
        # If a build read this line and chose all the same, its plan made no edits.
        was_read = record.get("pinned") == pinned
        if is_decided(record) and plan_of(record) != pinned:
            if overwrite or was_read:
                plans[key] = plan_of(record)
            else:
                yield f"kept: {line}; --overwrite makes it {plan_of(record)}"
        elif kind(record) == "no-edits" and was_read:
            yield f"kept: {line}, which makes no edits; to replace it, {REFRESH}"
    replaced = pinning.put(text, built, plans)

    absent = [key for key in text.pins if key not in built and key not in replaced]
    processors = {key.processor for key in built}
    # A function that was left out is still there, whatever its fingerprint is now.
    left_out = pinning.by_name(key for key, it in built.items() if not needs_line(it))
    gone = [k for k in absent if k.processor in processors and k[:2] not in left_out]
    if prune:
        for key in gone:
            text.remove(key)
    elif gone:
        yield (
            f"kept {counted(len(gone), 'line')} that the report lacks;"
            " --prune removes such lines"
        )
    if others := sum(key.processor not in processors for key in absent):
        yield f"kept {counted(others, 'line')} for processors that the report lacks"


def write(arguments: argparse.Namespace) -> int:
    with lock.editing(arguments.output) as text:
        built = newest(records.read(arguments.folders))
        kept = list(edit(text, built, arguments.overwrite, arguments.prune))
    pins = lock.Text(text=str(text)).pins.values()
    planned = sum(pin.plan != lock.STOCK for pin in pins)
    total = f"{text.outcome}: {counted(len(pins), 'function')}, {planned} with a plan"
    say("\n".join([*text.changes, *kept, total]))
    return 0


def main(words: Sequence[str]) -> int:
    parser = new_parser("lock", __doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR")
    add("-o", dest="output", type=Path, required=True, metavar="FILE")
    add(
        "--overwrite",
        action="store_true",
        help="change lines whose plan differs from the report's",
    )
    add(
        "--prune",
        action="store_true",
        help="remove the lines of functions that the report lacks, for its processors",
    )
    arguments = parser.parse_args(words)
    return exit_status(lambda: write(arguments))
