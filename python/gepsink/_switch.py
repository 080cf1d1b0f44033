"""Whether gepsink is on: in this process, in its children, and in one compilation."""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from gepsink._options import Options, name_of, parse
from gepsink._warnings import warn_of_setup

ENABLE, OPTIONS = "GEPSINK_ENABLE", "GEPSINK_OPTIONS"
# What `enable` was given. In OPTIONS, a promise would also reach any clang that runs.
INHERITED = "GEPSINK_INHERITED_OPTIONS"
ON, OFF = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")
# Those of OPTIONS that `enable` heeds: never a promise, or a plan.
HEEDED = ("cache", "cache-size", "report", "refresh")

# None while gepsink is off.
current: Options | None = None
# With a Triton that gepsink does not know, it can't be on.
is_barred = False
# Every set of options that has been in use, by its cache key.
known: dict[str, Options] = {}
# Each is called when the cache key has changed.
listeners: list[Callable[[], None]] = []
pinned_key: ContextVar[str | None] = ContextVar("pinned_key", default=None)


def key_of(options: Options | None) -> str:
    if not options:
        return ""
    known[options.cache_key] = options
    return options.cache_key


def current_key() -> str:
    if is_barred:
        return ""
    key, options = pinned_key.get(), current
    return key if key is not None else options.cache_key if options else ""


@contextlib.contextmanager
def pinned(options: Options | None) -> Iterator[None]:
    """In this thread, these options hold whatever the switch says."""
    token = pinned_key.set(key_of(options))
    try:
        yield
    finally:
        pinned_key.reset(token)


def change(options: Options | None, variables: dict[str, str | None]) -> None:
    global current
    is_new = key_of(current) != key_of(options)
    current = options
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    for listener in listeners * is_new:
        listener()


def switch(options: Options | None) -> Callable[[], None]:
    """It also holds for processes that start later. Return how to undo it."""
    before = current, {name: os.environ.get(name) for name in (ENABLE, INHERITED)}
    variables = (
        {ENABLE: "1", INHERITED: "\n".join(options.parameters)} if options else {}
    )
    change(options, {name: variables.get(name) for name in before[1]})
    return lambda: change(*before)


def completed(given: list[str]) -> Options | None:
    """With what the environment adds to `enable`."""
    items = os.environ.get(OPTIONS, "").split(";")
    kept = [it for it in items if name_of(it) in HEEDED]
    options = parse(kept + given)
    used = {"", *kept, *given, *(options.parameters if options else ())}
    if ignored := ";".join(it for it in items if it not in used):
        warn_of_setup(
            f"gepsink: enable() ignores '{ignored}' in {OPTIONS}: it goes by its"
            f" arguments, and takes only {', '.join(HEEDED)} from there"
        )
    return options


def from_environment() -> Options | None:
    word = os.environ.get(ENABLE, "").strip().lower()
    if word not in ON + OFF:
        raise ValueError(f"gepsink: {ENABLE} is {word!r}, not 1 or 0")
    name, separator = (INHERITED, "\n") if INHERITED in os.environ else (OPTIONS, ";")
    try:
        return parse(os.environ.get(name, "").split(separator)) if word in ON else None
    except ValueError as error:
        cause = str(error).removeprefix("gepsink: ")
        raise ValueError(f"gepsink: {name}: {cause}") from None


change(from_environment(), {})
