"""What a build's records may do to a lock file, for `gepsink lock` and `tune`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from gepsink._project import lock
from gepsink._project.records import Key, Record, short_name

# By the kinds of their reasons, the functions for which no plan was chosen. These were
# left out on purpose, and need no line.
LEFT_OUT = ("skipped", "not-optimized")
# These had no trials, since the build's lock file had no line that served them.
UNSERVED = ("changed", "not-in-lock", "no-edits")
# These stayed stock by no fault of their own.
ACCIDENTS = ("no-trial", "stock-unmeasured", "unchecked-processor", "error")
# A profile left these out. They get a line, so that a locked build needs no profile.
COLD = "cold"


def kind(record: Record) -> str:
    return record["why"]["kind"]


def is_decided(record: Record) -> bool:
    return kind(record) not in (*LEFT_OUT, *UNSERVED, *ACCIDENTS, COLD)


def needs_line(record: Record) -> bool:
    return bool(record["fingerprint"]) and kind(record) not in LEFT_OUT


def plan_of(record: Record) -> str:
    """A locked build may know its line's plan by the name of an equal one."""
    is_locked = kind(record) == "locked"
    return is_locked and record.get("pinned") or record["plan_name"]


def by_name(keys: Iterable[Key]) -> dict[tuple[str, str], list[Key]]:
    found = defaultdict(list)
    for key in keys:
        found[key.symbol, key.processor].append(key)
    return found


def follow_renames(text: lock.Text, built: Mapping[Key, Record]) -> None:
    """A function that only has another symbol takes its line along."""
    for key, record in built.items():
        former = (
            Key(it["symbol"], it["processor"], it["fingerprint"])
            for it in record.get("former", [])
        )
        spare = [it for it in former if it in text.pins and it not in built]
        if spare and key not in text.pins:
            text.rename(spare[0], key, short_name(record))


def predecessors(
    pinned: Collection[Key], built: Collection[Key], new: Iterable[Key]
) -> dict[Key, Key]:
    """For the functions of `new` that have changed, the lines that they had before.

    Several functions may have one name, and a report may lack some. If more of a name's
    lines have no function than are to be replaced, nothing tells which: all stay.
    """
    spare = by_name(key for key in pinned if key not in built)
    found: dict[Key, Key] = {}
    for name, keys in by_name(key for key in new if key not in pinned).items():
        if len(spare[name]) <= len(keys):
            found.update(zip(keys, spare[name], strict=False))
    return found


def put(
    text: lock.Text,
    built: Mapping[Key, Record],
    plans: Mapping[Key, str],
    remark: str = "",
) -> set[Key]:
    """Gives those functions their plans. Returns the lines that this has taken over."""
    earlier = predecessors(text.pins, built, plans)
    for key, plan in plans.items():
        said = remark * (plan != lock.STOCK)
        if key in earlier:
            text.change(earlier[key], plan, key.fingerprint, said)
        elif key not in text.pins:
            text.add(key, lock.pin(built[key], plan, said))
        elif text.pins[key].plan != plan:
            text.change(key, plan, key.fingerprint, said)
    return set(earlier.values())
