"""The parameters, as a pipeline spells them. gepsink-plan has their table."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import gepsink
from gepsink._program import GepsinkError, ask
from gepsink._project.files import digest
from gepsink._warnings import warn_of_setup

# `gepsink tune` and `gepsink bisect` set it. It has a parameter on each line.
OVERRIDE = "GEPSINK_OVERRIDE"
# A kernel's code does not depend on these. Files count by their contents.
FILES = ("lock", "profile")
NOT_IN_KEY = ("timeout", "cache", "cache-size", "report", *FILES)
# These ask for what is so anyway: no device link follows, and no source is weaker.
IMPLIED = ("early", "unlocked")
# What to do instead. A trial must use the ptxas that will make the kernel.
INSTEAD = {
    "ptxas": "Triton runs its own, or that of TRITON_PTXAS_PATH",
    "ptxas-options": "Triton takes them from PTXAS_OPTIONS",
}
Place = str | os.PathLike[str] | None
Globs = str | Iterable[str]

# Kernels in Triton's cache from before a wrong result or choice was corrected must not
# be used.
REVISION = 6


def name_of(item: str) -> str:
    return item.partition("=")[0]


def spell(keywords: Mapping[str, object]) -> list[str]:
    """None and False leave a parameter out, and a list repeats it."""
    items = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if value is None or isinstance(value, bool):
            items += [name] * bool(value)
        elif isinstance(value, Iterable) and not isinstance(value, str):
            items += [f"{name}={each}" for each in value]
        else:
            text = os.fspath(value) if isinstance(value, os.PathLike) else value
            items.append(f"{name}={text}")
    return items


def of_call(function: Callable[..., object], given: Mapping[str, object]) -> list[str]:
    """Each keyword-only argument is a parameter. 0 and 1 do for a switch."""
    keywords = {}
    for keyword, default in (function.__kwdefaults__ or {}).items():
        if (value := given[keyword]) != default:
            keywords[keyword] = True if default is False and value == 1 else value
    return spell(keywords)


def checked(
    items: Iterable[str], forced: Iterable[str] = (), reads_files: bool = False
) -> list[str]:
    """In their usual spelling and order, and always with `trials` and `timeout`."""
    try:
        usual: list[str] = ask(
            "parameters", items=[*items], forced=[*forced], reads_files=reads_files
        )
    except GepsinkError as error:
        raise ValueError(f"gepsink: {error}") from None
    return usual


@dataclass(frozen=True)
class Options:
    """The checked parameters for Triton."""

    parameters: tuple[str, ...]

    def get(self, name: str) -> str:
        """Empty if it is not given."""
        values = (it.partition("=")[2] for it in self.parameters if name_of(it) == name)
        return next(values, "")

    def without(self, *names: str) -> list[str]:
        return [item for item in self.parameters if name_of(item) not in names]

    @cached_property
    def cache_key(self) -> str:
        items = self.without(*NOT_IN_KEY)
        items += map(digest, filter(None, map(self.get, FILES)))
        return f"gepsink-{gepsink.__version__}.{REVISION}<{';'.join(items)}>"


@cache
def with_plan(options: Options, plan: int | str) -> Options:
    return Options(tuple(checked([*options.parameters, f"plan={plan}"])))


def parse(items: list[str]) -> Options | None:
    """None for `off`. What Triton can't honour gets a warning, since the same
    variable may serve clang.
    """
    if broken := [item for item in items if "\n" in item]:
        raise ValueError(f"gepsink: {broken[0]!r} has a line break")
    items = checked(items, os.environ.get(OVERRIDE, "").splitlines(), reads_files=True)
    if "off" in items:
        return None
    kept = []
    for name, sign, value in (item.partition("=") for item in items):
        if advice := INSTEAD.get(name):
            warn_of_setup(f"gepsink ignores the parameter {name} in Triton: {advice}")
        elif name not in IMPLIED:
            is_path = name in ("cache", "report", *FILES)
            kept.append(name + sign + (os.path.abspath(value) if is_path else value))
    return Options(tuple(kept))
