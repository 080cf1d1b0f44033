"""Makes the plan one more dimension of Triton's autotuner."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import triton

from gepsink._host import TRITON
from gepsink._switch import current_key

if TYPE_CHECKING:
    from triton import Config

Kernel = TypeVar("Kernel")


def with_plan(config: Config, plan: int) -> Config:
    planned = copy.copy(config)
    planned.kwargs = {
        **config.kwargs,
        "gepsink_plan": plan,
        "gepsink_plan_of": current_key(),
    }
    return planned


def expand_configs(
    configs: Iterable[Config], compile: Callable[[Config], Any]
) -> list[Config]:
    """Return each config for stock, and for each plan that compiles differently.

    `compile` returns a config's compiled kernel. A config that does not compile is kept
    as it is, for the autotuner to judge.
    """
    if not current_key():
        return list(configs)
    expanded: list[Config] = []
    for config in configs:
        try:
            numbers = compile(with_plan(config, 0)).metadata.gepsink_plans
            distinct: dict[bytes, Config] = {}
            for planned in (with_plan(config, plan) for plan in [0, *numbers]):
                distinct.setdefault(compile(planned).kernel, planned)
            expanded += distinct.values()
        except Exception:
            expanded.append(config)
    return expanded


def tune_plans(kernel: Kernel) -> Kernel:
    """A decorator, above `@triton.autotune`, that makes it time plans too."""
    if TRITON.misfit:
        return kernel
    tuner: Any = kernel
    while not isinstance(tuner, triton.runtime.autotuner.Autotuner):
        if not (tuner := getattr(tuner, "fn", None)):
            raise TypeError("gepsink: tune_plans goes above @triton.autotune")
    prune_configs, run, configs = tuner.prune_configs, tuner.run, tuner.configs

    def run_as_switched(*arguments: Any, **keywords: Any) -> Any:
        # Triton tunes only if there is a choice.
        tuner.configs = configs * 2 if current_key() and len(configs) == 1 else configs
        return run(*arguments, **keywords)

    def prune_and_expand(
        original: Any, /, kwargs: dict[str, Any], *rest: Any, **named: Any
    ) -> list[Config]:
        def compile(config: Config) -> Any:
            if config.pre_hook:
                config.pre_hook({**tuner.nargs, **kwargs, **config.all_kwargs()})
            launch = {"grid": None, **kwargs, **config.all_kwargs(), "warmup": True}
            compiled = tuner.fn.run(*tuner.nargs.values(), **launch)
            return compiled.result() if hasattr(compiled, "result") else compiled

        unique = {id(config): config for config in original(kwargs, *rest, **named)}
        return expand_configs(unique.values(), compile)

    tuner.run = run_as_switched
    tuner.prune_configs = functools.partial(
        TRITON.guarded(prune_and_expand), prune_configs
    )
    tuner.gepsink_tunes_plans = True
    return kernel
