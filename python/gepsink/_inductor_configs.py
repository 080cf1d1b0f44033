"""Plans the one config of a kernel that Inductor's autotuner keeps.

Inductor compiles several configs of a kernel, and times them at its first launch. They
are compiled as stock, and the winner is compiled again with trials, before it is
launched or saved. The methods of `CachingAutotuner` are wrapped by `_inductor.py`.
"""

import copy
import os
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote

from gepsink import _reported, _switch
from gepsink._host import PYTORCH, Wrapper
from gepsink._options import OVERRIDE, Options, parse, with_plan

PLAN, PLAN_OF = "gepsink_plan", "gepsink_plan_of"
is_for_winner = ContextVar("is_for_winner", default=False)


def options_of(tuner: Any) -> Options | None:
    """Those that its source names."""
    if not (stamp := tuner.inductor_meta.get("gepsink")):
        return None
    key, *items = unquote(stamp, errors="surrogateescape").split("\n")
    return _switch.known.get(key) or parse(items)


def is_steered() -> bool:
    """`gepsink tune` and `bisect` need every config, as each run may keep another."""
    return OVERRIDE in os.environ


def has_other_tuners(tuner: Any) -> bool:
    """Those say nothing of their winners."""
    is_combined = tuner.inductor_meta.get("combo_tuning_groups")
    return bool(is_combined or getattr(tuner, "_plugins", None))


def descent_follows(tuner: Any, config: Any) -> bool:
    is_on = tuner.inductor_meta.get("coordinate_descent_tuning")
    return bool(is_on) and not getattr(config, "found_by_coordesc", False)


def waits_for_tuner(tuner: Any, config: Any, options: Options) -> bool:
    is_locked = options.get("lock") and "refresh" not in options.parameters
    has_no_trials = is_locked or options.get("plan")
    if has_no_trials or is_for_winner.get() or is_steered() or has_other_tuners(tuner):
        return False
    return len(tuner.configs or ()) != 1 or descent_follows(tuner, config)


def compile_config(
    original: Any, tuner: Any, /, cfg: Any, *rest: Any, **named: Any
) -> Any:
    # Inductor would take these for arguments of the kernel.
    plain = copy.copy(cfg)
    plain.kwargs = {k: v for k, v in cfg.kwargs.items() if k not in (PLAN, PLAN_OF)}
    if options := options_of(tuner):
        __import__("gepsink.triton")
        if PLAN in cfg.kwargs and cfg.kwargs.get(PLAN_OF) in (None, options.cache_key):
            options = with_plan(options, cfg.kwargs[PLAN])
        if waits_for_tuner(tuner, cfg, options):
            options = None
    with _switch.pinned(options), _reported.withheld() as held:
        given = plain if plain.kwargs != cfg.kwargs else cfg
        result = original(tuner, given, *rest, **named)
    result.config = cfg
    if options:
        # This is what workers send back and caches keep. It is plain data.
        result.gepsink_rows, result.gepsink_time = held.rows, held.decided
    return result


def report(result: Any) -> None:
    if rows := getattr(result, "gepsink_rows", None):
        _reported.record(result.kernel.hash, rows, result.gepsink_time)


def planned(tuner: Any, launcher: Any) -> Any:
    """What stands for the launcher from now on, in the tuner too."""
    if PYTORCH.misfit or not options_of(tuner):
        return launcher
    results = tuner.compile_results
    # A descent keeps no result of the configs that it has made up.
    own = [n for n, it in enumerate(results) if it.config is launcher.config]
    if own and hasattr(results[own[0]], "gepsink_rows"):
        report(results[own[0]])
        return launcher
    # A worker or a cache has sent the kernel without its Python function.
    if tuner.fn.fn is None:
        tuner.fn = tuner._reload_kernel().fn
    token = is_for_winner.set(True)
    try:
        result = tuner._precompile_config(launcher.config)
    finally:
        is_for_winner.reset(token)
    report(result)
    results[own[0] if own else 0] = result
    if any(row["plan"] for row in result.gepsink_rows):
        from torch._dynamo.device_interface import DeviceGuard

        with DeviceGuard(tuner.get_device_interface(), tuner.triton_meta["device"]):
            old, launcher = launcher, result.make_launcher()
        tuner.launchers = [launcher if it is old else it for it in tuner.launchers]
    return launcher


def plan_if_settled(tuner: Any) -> None:
    launchers = tuner.launchers
    if len(launchers) == 1 and not descent_follows(tuner, launchers[0].config):
        planned(tuner, launchers[0])


def precompile(original: Any, tuner: Any, /, *rest: Any, **named: Any) -> Any:
    """Every kernel comes through here. In a worker it gets no launchers."""
    result = original(tuner, *rest, **named)
    if tuner.launchers and (is_steered() or has_other_tuners(tuner)):
        for each in tuner.compile_results:
            report(each)
    plan_if_settled(tuner)
    return result


def autotune(original: Any, tuner: Any, /, *rest: Any, **named: Any) -> Any:
    result = original(tuner, *rest, **named)
    plan_if_settled(tuner)
    return result


def descend(original: Any, tuner: Any, /, *rest: Any, **named: Any) -> Any:
    return planned(tuner, original(tuner, *rest, **named))


def save_kernel(
    original: Any, tuner: Any, /, stream: Any, launcher: Any, *rest: Any, **named: Any
) -> Any:
    """AOTInductor also saves the kernels of branches that its example did not take."""
    return original(tuner, stream, planned(tuner, launcher), *rest, **named)


WRAPPERS: dict[str, Wrapper] = {
    "_precompile_config": compile_config,
    "precompile": precompile,
    "autotune_to_one_config": autotune,
    "coordinate_descent_tuning": descend,
    "save_gpu_kernel": save_kernel,
}
USED = (
    *("inductor_meta", "triton_meta", "configs", "compile_results", "launchers"),
    *("fn", "_reload_kernel", "get_device_interface"),
)
