"""Ties gepsink into Triton's compiler and its caches.

Whether and how a kernel is planned is decided once, when Triton parses its options, and
is kept in them as the attribute `gepsink`. Triton hashes that into the key of its disk
cache, and everything else here goes by it, so a key and its kernel can't disagree.

Triton's own hooks are left to the user: each holds one function, and anyone may replace
it. The patches stay for good, and do nothing while gepsink is off.
"""

import contextlib
import copy
import functools
from pathlib import Path
from typing import Any

from gepsink._host import TRITON, Wrapper
from gepsink._inductor import compiles_unwrapped
from gepsink._options import with_plan
from gepsink._reported import record, rows
from gepsink._switch import current_key, known
from gepsink.triton import _nvdisasm
from gepsink.triton._choice import back_ends
from gepsink.triton._kernel import Compilation

__all__ = ["patch_triton", "rows"]

SALT = "|gepsink|"


def require_hashed(options: Any) -> None:
    """Or else stock and planned kernels would share a key of the disk cache."""
    plain, marked = copy.copy(options), copy.copy(options)
    vars(marked)["gepsink"] = SALT
    if plain.hash() == marked.hash():
        raise LookupError("the hash of its options leaves out gepsink's")


def parse_options(
    original: Any, backend: Any, /, opts: Any, *rest: Any, **named: Any
) -> Any:
    options = original(backend, opts, *rest, **named)
    key = opts.get("gepsink_fixed", current_key())
    # Inductor would keep the kernel under a key that lacks the options.
    if key in known and not compiles_unwrapped():
        require_hashed(options)
        # The kernel stays stock, in the cache too, but only until there is one.
        if backend.target.backend == "cuda" and not _nvdisasm.find(options.arch):
            vars(options)["gepsink_lacks"] = "nvdisasm"
        vars(options)["gepsink"] = key
    return options


def add_stages(
    original: Any, backend: Any, /, stages: Any, options: Any, *rest: Any, **named: Any
) -> Any:
    key = getattr(options, "gepsink", "")
    if TRITON.misfit or not (ours := known.get(key)):
        return original(backend, stages, options, *rest, **named)
    if not isinstance(stages, dict):
        raise TypeError(f"the stages are a {type(stages).__name__}")
    # A plan that was tuned under other options may make other edits under these.
    plan = getattr(options, "gepsink_plan", None)
    if plan is not None and getattr(options, "gepsink_plan_of", key) == key:
        ours = with_plan(ours, plan)
    compilation = Compilation(backend, options, ours)
    result = original(backend, compilation, options, *rest, **named)
    stages.update(compilation)
    if missing := {"llir", *compilation.later_stages} - compilation.keys():
        raise LookupError(f"there is no stage {min(missing)}")
    stages["llir"] = functools.partial(TRITON.guarded(compilation.plan), stages["llir"])
    return result


def salted(key: str, salt: str) -> str:
    return key.partition(SALT)[0] + (salt and SALT + salt)


def compute_cache_key(original: Any, /, *rest: Any, **named: Any) -> str:
    """The key under which a launch looks for a kernel in memory."""
    return salted(original(*rest, **named), current_key())


def do_compile(
    original: Any,
    function: Any,
    /,
    key: str,
    signature: Any,
    device: Any,
    constexprs: Any,
    options: Any,
    *rest: Any,
    **named: Any,
) -> Any:
    """The options are parsed again when the compilation starts, which may be later."""
    salt = getattr(options, "gepsink", "")
    key, vars(options)["gepsink_fixed"] = salted(key, salt), salt
    return original(
        function, key, signature, device, constexprs, options, *rest, **named
    )


def load_kernel(original: Any, kernel: Any, /, *rest: Any, **named: Any) -> None:
    """Every kernel comes through here, new or from the cache."""
    original(kernel, *rest, **named)
    has_failed = bool(TRITON.misfit) and hasattr(kernel.metadata, "gepsink")
    if row := getattr(kernel.metadata, "gepsink_report", None):
        found = [row, *getattr(kernel.metadata, "gepsink_callees", [])]
        record(kernel.hash, found, kernel.metadata.gepsink_time)
        has_failed |= any(each["why"]["kind"] == "error" for each in found)
    if has_failed:
        # The cause may pass. Without its index, the entry is compiled again.
        for path in map(Path, kernel.metadata_group.values()):
            with contextlib.suppress(OSError):
                path.with_name(f"__grp__{path.name}").unlink()


def stored_tuning_key(original: Any, /, *rest: Any, **named: Any) -> str:
    """A part of the key under which the autotuner stores its timings."""
    return salted(original(*rest, **named), current_key())


def run_tuner(original: Any, tuner: Any, /, *arguments: Any, **named: Any) -> Any:
    """Its winners in memory were timed under one setting, too."""
    key, last = current_key(), getattr(tuner, "gepsink_key", "")
    if key != last:
        winners = vars(tuner).setdefault("gepsink_winners", {})
        winners[last], tuner.cache = tuner.cache, winners.get(key, {})
        tuner.gepsink_key = key
    return original(tuner, *arguments, **named)


TUNER = "triton.runtime.autotuner:Autotuner"
KERNEL = "triton.compiler:CompiledKernel"
WRAPPERS: dict[str, Wrapper] = {
    "triton.runtime.jit:compute_cache_key": compute_cache_key,
    "triton.runtime.jit:JITFunction._do_compile": do_compile,
    f"{KERNEL}.__init__": load_kernel,
    "triton.runtime.autotuner:triton_key": stored_tuning_key,
    f"{TUNER}.run": run_tuner,
}
USED = (
    *(f"{KERNEL}.{name}" for name in ("hash", "metadata", "metadata_group")),
    *(f"{TUNER}.{name}" for name in ("base_fn", "cache", "configs", "fn", "nargs")),
    f"{TUNER}.prune_configs",
    *(f"triton:Config.{name}" for name in ("all_kwargs", "kwargs", "pre_hook")),
    "triton.knobs:amd.dump_amdgcn",
    "triton.knobs:nvidia.dump_nvptx",
    "triton.knobs:nvidia.dump_ptxas_log",
    "triton.knobs:nvidia.nvdisasm",
)


def patch_triton() -> None:
    """All of it, or nothing."""
    wrappers = dict(WRAPPERS)
    for back_end in back_ends():
        wrappers[f"{back_end}.parse_options"] = parse_options
        wrappers[f"{back_end}.add_stages"] = add_stages
    TRITON.require(*USED)
    if not TRITON.misfit:
        TRITON.wrap(wrappers)
