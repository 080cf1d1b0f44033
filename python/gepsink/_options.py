"""What `enable` was given."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import gepsink
from gepsink._program import GepsinkError, ask
from gepsink._warnings import warn_of_setup

# `gepsink tune` and `gepsink bisect` set it. It has a parameter on each line.
OVERRIDE = "GEPSINK_OVERRIDE"
SWITCHES = ("assume_no_wrap", "any_processor", "assume_small_buffers", "refresh")
GLOBS = ("only", "skip")
# A kernel's code does not depend on these. The lock file counts by its contents.
NOT_IN_KEY = ("timeout", "cache", "cache-size", "report", "lock")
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
REVISION = 5


@cache
def plan_names() -> list[str]:
    names: list[str] = ask("names", Options.timeout)
    return names


@dataclass(frozen=True)
class Options:
    trials: int = 4
    assume_no_wrap: bool = False
    plan: int | str | None = None
    timeout: int = 120
    any_processor: bool = False
    assume_small_buffers: bool = False
    cache: str | None = None
    cache_size: int | None = None
    report: str | None = None
    lock: str | None = None
    refresh: bool = False
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    keep_ir: bool = False
    rewrites: str | None = None
    any_target: bool = False

    def __post_init__(self) -> None:
        for name, least in {"trials": 0, "plan": 0, "timeout": 1}.items():
            value = getattr(self, name)
            is_valid = type(value) is int and least <= value < 2**31
            if name == "plan" and isinstance(value, str):
                if value not in (names := plan_names()):
                    raise ValueError(f"gepsink: plan is {value!r}, not one of {names}")
            elif not is_valid and (name, value) != ("plan", None):
                raise ValueError(f"gepsink: {name} is {value!r}, not an int >= {least}")
        for name in SWITCHES:
            if getattr(self, name) not in (False, True):
                raise ValueError(f"gepsink: {name} must be True or False")
        if broken := [item for item in self.parameters if "\n" in item]:
            raise ValueError(f"gepsink: {broken[0]!r} has a line break")

    @property
    def parameters(self) -> list[str]:
        """As a pipeline spells them."""
        items = []
        for field in fields(self):
            name, value = field.name.replace("_", "-"), getattr(self, field.name)
            if field.type is bool:
                items += [name] * bool(value)
            elif value is not None:
                values = value if field.name in GLOBS else [value]
                items += [f"{name}={each}" for each in values]
        return items

    @cached_property
    def cache_key(self) -> str:
        items = [it for it in self.parameters if it.partition("=")[0] not in NOT_IN_KEY]
        if self.lock:
            items.append(hashlib.sha256(Path(self.lock).read_bytes()).hexdigest())
        return f"gepsink-{gepsink.__version__}.{REVISION}<{';'.join(items)}>"


def for_project(cache: Place, report: Place, lock: Place, **globs: Globs) -> Any:
    """Those arguments of `Options`, from the forms in which users may give them."""
    places = {"cache": cache, "report": report, "lock": lock}
    return {name: it and os.fspath(it) for name, it in places.items()} | {
        name: (it,) if isinstance(it, str) else tuple(it) for name, it in globs.items()
    }


def parse(items: list[str]) -> Options | None:
    """None for `off`. What Triton can't honour gets a warning, since the same
    variable may serve clang.
    """
    forced = os.environ.get(OVERRIDE, "").splitlines()
    try:
        items = ask("parameters", Options.timeout, items=items, forced=forced)
    except GepsinkError as error:
        raise ValueError(str(error)) from None
    given: dict[str, Any] = {name: () for name in GLOBS}
    for name, has_value, value in (item.partition("=") for item in items):
        if name in GLOBS:
            given[name] += (value,)
        elif name in ("cache", "report", "lock"):
            given[name] = os.path.abspath(value)
        else:
            typed = int(value) if value.isdecimal() else value
            given[name.replace("-", "_")] = typed if has_value else True
    if "off" in given:
        return None
    names = given.keys() & {field.name for field in fields(Options)}
    for name in sorted(it.replace("_", "-") for it in given.keys() - names):
        if name not in IMPLIED:
            advice = INSTEAD.get(name, "it is for the plugin alone")
            warn_of_setup(f"gepsink ignores the parameter {name} in Triton: {advice}")
    return Options(**{name: given[name] for name in names})
