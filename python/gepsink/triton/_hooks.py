"""Ties gepsink into Triton's compiler and its caches.

Whether and how a kernel is planned is decided once, when Triton parses its options, and
is kept in them as the attribute `gepsink`. Triton hashes that into the key of its disk
cache, and everything else here goes by it, so a key and its kernel can't disagree.

Triton's own hooks are left to the user: each holds one function, and anyone may replace
it. The patches stay for good, and do nothing while gepsink is off.
"""

import contextlib
import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from triton.backends import backends
from triton.compiler import CompiledKernel
from triton.runtime import jit

from gepsink._report import Row
from gepsink.triton._kernel import ERROR, Compilation, warn_once
from gepsink.triton._options import Options

# None while gepsink is off.
current: Options | None = None
# Every set of options that has been in use, by its cache key.
known: dict[str, Options] = {}
# By the hash of each kernel that has been compiled or loaded.
rows: dict[str, Row] = {}

SALT = "|gepsink|"


def current_key() -> str:
    options = current
    return options.cache_key if options else ""


def parse_options(original: Any, backend: Any, given: dict[str, Any]) -> Any:
    options = original(backend, given)
    # A launch may name only what is among the options.
    for name in given.keys() & {"gepsink_plan", "gepsink_plan_of"}:
        vars(options)[name] = given[name]
    key = given.get("gepsink_fixed", current_key())
    if key in known:
        vars(options)["gepsink"] = key
    return options


def add_stages(
    original: Any, backend: Any, stages: Any, options: Any, *rest: Any
) -> Any:
    key = getattr(options, "gepsink", "")
    if not (ours := known.get(key)):
        return original(backend, stages, options, *rest)
    # Plans are numbered differently under other options.
    plan = getattr(options, "gepsink_plan", None)
    if plan is not None and getattr(options, "gepsink_plan_of", key) == key:
        ours = dataclasses.replace(ours, plan=plan)
    compilation = Compilation(backend.target.backend, options, ours)
    original(backend, compilation, options, *rest)
    stages.update(
        compilation, llir=functools.partial(compilation.plan, compilation["llir"])
    )


def salted(key: str, salt: str) -> str:
    return key.partition(SALT)[0] + (salt and SALT + salt)


def compute_cache_key(original: Any, *arguments: Any) -> str:
    """The key under which a launch looks for a kernel in memory."""
    return salted(original(*arguments), current_key())


def do_compile(original: Any, function: Any, key: str, *rest: Any, **named: Any) -> Any:
    """The options are parsed again when the compilation starts, which may be later."""
    options = rest[3]
    salt = vars(options)["gepsink_fixed"] = getattr(options, "gepsink", "")
    return original(function, salted(key, salt), *rest, **named)


def load_kernel(original: Any, kernel: Any, *arguments: Any, **named: Any) -> None:
    """Every kernel comes through here, new or from the cache."""
    original(kernel, *arguments, **named)
    if row := getattr(kernel.metadata, "gepsink_report", None):
        rows[kernel.hash] = row
        if row["why"]["kind"] == "unchecked-processor":
            warn_once(row["target"], row["kernel"], row["reason"])
        if row["reason"].startswith(ERROR):
            # The cause may pass. Without its index, the entry is compiled again.
            for path in map(Path, kernel.metadata_group.values()):
                with contextlib.suppress(OSError):
                    path.with_name(f"__grp__{path.name}").unlink()


def patch(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def patched(*arguments: Any, **named: Any) -> Any:
        return replacement(original, *arguments, **named)

    setattr(owner, name, patched)


def patch_triton() -> None:
    for name in backends.keys() & {"amd", "nvidia"}:
        patch(backends[name].compiler, "parse_options", parse_options)
        patch(backends[name].compiler, "add_stages", add_stages)
    patch(jit, "compute_cache_key", compute_cache_key)
    patch(jit.JITFunction, "_do_compile", do_compile)
    patch(CompiledKernel, "__init__", load_kernel)


def switch(options: Options | None) -> None:
    global current
    if options:
        known[options.cache_key] = options
    current = options
