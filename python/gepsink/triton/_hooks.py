"""Ties gepsink into Triton's compiler and its caches.

The options ride on Triton's own, as the attributes `gepsink` and `gepsink_plan`. Triton
hashes those into the key of its disk cache, and accepts them as arguments of a launch.
"""

import dataclasses
import functools
from typing import Any

from triton import knobs
from triton.backends import backends
from triton.runtime import jit

from gepsink._report import Row
from gepsink.triton._kernel import BACK_ENDS, Compilation
from gepsink.triton._options import Options

# None while gepsink is off.
current: Options | None = None
# Every set of options that has been in use, by its cache key.
known: dict[str, Options] = {}
# By the hash of each kernel that has been compiled or loaded.
rows: dict[str, Row] = {}


class StagesHook:
    def __init__(self, earlier: Any) -> None:
        self.earlier = earlier

    def __call__(self, *arguments: Any) -> Any:
        if not arguments:
            # Since 3.7 this asks for a key and a hash. The caches have ours already.
            return self.earlier() if self.earlier else ("", "")
        backend, stages, options = arguments[:3]
        ours = known.get(getattr(options, "gepsink", ""))
        compilation = ours and Compilation(backend.target, stages, ours)
        if compilation:
            for name in compilation.back_end:
                stages[name] = functools.partial(compilation.run_back_end, name)
        # The user's hook sees no trial, and gepsink sees the IR that the hook makes.
        result = self.earlier(*arguments) if self.earlier else None
        if compilation and not getattr(stages["llir"], "is_planned", False):
            stages["llir"] = functools.partial(compilation.plan, stages["llir"])
            stages["llir"].is_planned = True
        return result


class Listener:
    """Triton calls this for kernels from its cache too."""

    def __init__(self, earlier: Any) -> None:
        self.earlier = earlier

    def __call__(self, **event: Any) -> None:
        if row := event["metadata"].get("gepsink_report"):
            rows[event["metadata"]["hash"]] = row
        if self.earlier:
            self.earlier(**event)


def with_our_options(parse_options: Any) -> Any:
    @functools.wraps(parse_options)
    def parse(backend: Any, given: dict[str, Any]) -> Any:
        options, ours = parse_options(backend, given), current
        plan = given.get("gepsink_plan")
        if plan is not None:
            vars(options)["gepsink_plan"] = plan
            ours = ours and dataclasses.replace(ours, plan=plan)
        if ours and backend.target.backend in BACK_ENDS:
            known[ours.cache_key] = ours
            vars(options)["gepsink"] = ours.cache_key
        return options

    return parse


@functools.cache
def patch_triton() -> None:
    """These stay, so that a config's plan is still accepted after `disable`."""
    for backend in backends.values():
        compiler = backend.compiler
        compiler.parse_options = with_our_options(compiler.parse_options)
    compute_cache_key = jit.compute_cache_key

    # The key of the kernels that a function holds in memory.
    def salted(*arguments: Any) -> str:
        key: str = compute_cache_key(*arguments)
        return key + current.cache_key if current else key

    jit.compute_cache_key = salted


def switch(options: Options | None) -> None:
    global current
    patch_triton()
    current = options
    for holder, name, kind in (
        (knobs.runtime, "add_stages_inspection_hook", StagesHook),
        (knobs.compilation, "listener", Listener),
    ):
        installed = getattr(holder, name)
        if options and not isinstance(installed, kind):
            setattr(holder, name, kind(installed))
        elif not options and isinstance(installed, kind):
            setattr(holder, name, installed.earlier)
