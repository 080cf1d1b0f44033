"""Ties gepsink into torch.compile, without importing it or Triton.

Inductor writes each kernel as Python source, compiles that in any of its processes,
and keys most of its caches on it. So the options go into the source, and a kernel is
compiled with those that it names, or as stock if it names none. The caches of whole
graphs are asked before there is any source. Inductor's are keyed on its settings and on
its description of the system, and others, such as vLLM's, on either. So the options go
into both.

PyTorch's modules are wrapped as it imports them. No wrapper puts options anywhere until
all are in place, because with one missing a cache could lend a promise to others.
"""

import contextlib
import copy
import functools
import hashlib
import importlib
import os
import sys
from types import FrameType
from typing import Any
from urllib.parse import quote

from gepsink import _inductor_configs, _switch
from gepsink._host import PYTORCH, Wrapper
from gepsink._inductor_configs import PLAN, PLAN_OF
from gepsink._patches import after_import, is_imported
from gepsink._warnings import warn_once

# The options' key under which each key of AOTAutograd's cache was made.
keyed_under: dict[str, str] = {}
# A setting that maps names to parts of cache keys. One of our own would be refused when
# the settings are loaded again, as they are in a process that compiles for another.
CARRIER = "unsafe_marked_cacheable_functions"


class Stamp(str):
    """The options' cache key and parameters, one a line, in a kernel's metadata.

    Inductor writes metadata with `repr`. As source, this imports gepsink, also in a
    worker that was started before gepsink was turned on.
    """

    def __repr__(self) -> str:
        module = "__import__('gepsink._inductor')._inductor"
        return f"{module}.Stamp({str(self)!r})"


def current_key() -> str:
    """That of the options for torch.compile, or none."""
    if _switch.current_key() and not PYTORCH.misfit:
        wrap_the_rest()
    return "" if PYTORCH.misfit else _switch.current_key()


def compiles_unwrapped() -> bool:
    """Whether Inductor has called `triton.compile`, past `compile_config`."""
    frame: FrameType | None = sys._getframe()
    while frame and _switch.pinned_key.get() is None:
        module = frame.f_globals.get("__name__", "")
        if not module.startswith(("gepsink.", "triton.compiler.")):
            return bool(module.startswith("torch._inductor."))
        frame = frame.f_back
    return False


def is_for_other_gpus() -> bool:
    """Whether AOTInductor will compile the IR or the PTX again, where no trial has."""
    settings = sys.modules[f"{INDUCTOR}.config"].aot_inductor
    if is_on := bool(getattr(settings, "emit_multi_arch_kernel", False)):
        message = (
            "gepsink leaves AOTInductor's kernels stock under emit_multi_arch_kernel,"
            " since a plan is tried for one GPU alone"
        )
        warn_once(message, message)
    return is_on


def stamp_kernel(original: Any, /, *rest: Any, **named: Any) -> Any:
    metadata = original(*rest, **named)
    if (key := current_key()) and not is_for_other_gpus():
        # The process that launches a kernel writes its record.
        items = _switch.known[key].without("report")
        # Inductor puts a kernel's source into a string, and escapes nothing.
        lines = os.fsencode("\n".join([key, *items]))
        return {**metadata, "gepsink": Stamp(quote(lines, safe="<>;=+/"))}
    return metadata


def define_kernel(
    original: Any,
    wrapper: Any,
    /,
    kernel: Any,
    configs: Any,
    kwargs: Any,
    *rest: Any,
    **named: Any,
) -> Any:
    """Of a launch of the user's kernel, Inductor keeps the arguments and configs."""
    choice = {name: kwargs[name] for name in (PLAN, PLAN_OF) if name in kwargs}
    configs = [copy.copy(config) for config in configs]
    if choice and current_key():
        configs = configs or [sys.modules["triton"].Config({})]
        for config in configs:
            config.kwargs = {**config.kwargs, **choice}
    elif not current_key():
        # A worker may not have gepsink to take them out.
        for config in configs:
            kept = config.kwargs.items()
            config.kwargs = {k: v for k, v in kept if k not in (PLAN, PLAN_OF)}
    # PyTorch 2.16 refuses these names, but tells two launches apart by the values.
    kwargs = {f"_{k}" if k in choice else k: v for k, v in kwargs.items()}
    return original(wrapper, kernel, configs, kwargs, *rest, **named)


def trace_kernel(
    original: Any, tracer: Any, /, variable: Any, kernel: Any, *rest: Any, **named: Any
) -> Any:
    if getattr(kernel, "gepsink_tunes_plans", False) and current_key():
        name = kernel.base_fn.__name__
        message = (
            f"torch.compile has its own autotuner, so gepsink's tune_plans does nothing"
            f" for {name} there: its plan is chosen by the model. To time plans, give"
            " triton.autotune the configs of expand_configs"
        )
        warn_once(f"tune_plans {name}", message)
    return original(tracer, variable, kernel, *rest, **named)


def describe_settings(original: Any, /, *rest: Any, **named: Any) -> Any:
    """While gepsink is off they are stock's, even if loaded from a time it was on."""
    settings = original(*rest, **named)
    parts = {k: v for k, v in settings[CARRIER].items() if k != "gepsink"}
    if key := current_key():
        parts["gepsink"] = key
    return settings if parts == settings[CARRIER] else {**settings, CARRIER: parts}


def describe_system(original: Any, /, *rest: Any, **named: Any) -> Any:
    system, key = original(*rest, **named), current_key()
    return {**system, "gepsink": key} if key else system


def name_package(original: Any, /, *rest: Any, **named: Any) -> Any:
    """The folder of a function in the cache that `caching_precompile` turns on."""
    name, key = original(*rest, **named), current_key()
    return hashlib.sha256((name + key).encode()).hexdigest() if key else name


def key_both_graphs(original: Any, /, *rest: Any, **named: Any) -> Any:
    result = original(*rest, **named)
    keyed_under[result[0]] = current_key()
    return result


def save_both_graphs(original: Any, /, key: str, *rest: Any, **named: Any) -> Any:
    """The backward graph is compiled when it first runs, maybe with other options."""
    is_current = keyed_under.get(key, "") == current_key()
    return original(key, *rest, **named) if is_current else None


def follow_switch() -> None:
    """Compiled functions are forgotten."""
    if "torch._inductor.codecache" in sys.modules:
        with PYTORCH.using("torch._dynamo"):
            importlib.import_module("torch._dynamo").reset_code_caches()
    if PYTORCH.misfit and _switch.current_key():
        PYTORCH.warn()


INDUCTOR = "torch._inductor"
HEURISTICS = f"{INDUCTOR}.runtime.triton_heuristics"
TUNER = f"{HEURISTICS}:CachingAutotuner"
CODEGEN = f"{INDUCTOR}.codegen.wrapper:PythonWrapperCodegen"
TRACER = "torch._higher_order_ops.triton_kernel_wrap:TritonHOPifier"
AUTOGRAD = "torch._functorch._aot_autograd.autograd_cache"
# A place leaves this when it is wrapped.
waiting: dict[str, Wrapper] = {
    f"{INDUCTOR}.config:__class__.save_config_portable": describe_settings,
    f"{INDUCTOR}.codecache:CacheBase.get_system": describe_system,
    "torch._dynamo.package:CompilePackage.source_id_from_fn": name_package,
    f"{INDUCTOR}.codegen.triton:TritonKernel.inductor_meta_common": stamp_kernel,
    **{f"{TUNER}.{name}": it for name, it in _inductor_configs.WRAPPERS.items()},
    f"{CODEGEN}.define_user_defined_triton_kernel": define_kernel,
    f"{TRACER}.init_variable": trace_kernel,
    f"{AUTOGRAD}:autograd_cache_key": key_both_graphs,
    f"{AUTOGRAD}:AOTAutogradCache.save": save_both_graphs,
}
USED = (
    *(f"{TUNER}.{name}" for name in _inductor_configs.USED),
    *(
        f"{HEURISTICS}:CompileResult.{it}"
        for it in ("kernel", "config", "make_launcher")
    ),
    "torch._dynamo:reset_code_caches",
)


def module_of(place: str) -> str:
    return place.partition(":")[0]


def wrap_imported(finished: Any = None) -> None:
    """`finished` is a module that has just been run."""
    for place in list(waiting):
        name = module_of(place)
        is_ready = is_imported(name) or (finished and sys.modules.get(name) is finished)
        if is_ready and (wrapper := waiting.pop(place, None)):
            PYTORCH.wrap({place: wrapper})


@functools.cache
def wrap_the_rest() -> None:
    """A module that has been renamed would be waited for in vain."""
    with contextlib.suppress(ImportError):  # Triton may bar gepsink too.
        __import__("gepsink.triton")
    for name in map(module_of, list(waiting)):
        with PYTORCH.using(name):
            importlib.import_module(name)
    wrap_imported()
    PYTORCH.require(*USED)


for name in {*map(module_of, waiting)}:
    after_import(name, wrap_imported)
_switch.listeners.append(follow_switch)
