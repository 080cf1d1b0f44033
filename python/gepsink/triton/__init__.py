"""gepsink for Triton 3.6 to 3.9, and for torch.compile.

import gepsink.triton

gepsink.triton.enable()
...  # compile and launch kernels
print(gepsink.triton.report())
"""

import contextlib
import re

import triton

from gepsink import _inductor, _reported, _switch  # noqa: F401
from gepsink._host import TRITON
from gepsink._options import Globs, Place, of_call
from gepsink._report import Report, tabulate
from gepsink.triton import _choice
from gepsink.triton._autotune import expand_configs, tune_plans

__all__ = ["disable", "enable", "expand_configs", "report", "tune_plans"]

OLDEST_TRITON = [3, 6]

# A compilation that is launched before `enable`, and starts after it, must stay stock.
with TRITON.using("triton"):
    if list(map(int, re.findall(r"\d+", triton.__version__))) < OLDEST_TRITON:
        TRITON.give_up(f"it needs version 3.6 or later, not {triton.__version__}")
    _choice.let_launches_choose()
    from gepsink.triton import _hooks

    _hooks.patch_triton()


def enable(
    *,
    trials: int | None = None,
    assume_no_wrap: bool = False,
    plan: int | str | None = None,
    timeout: int | None = None,
    any_processor: bool = False,
    assume_small_buffers: bool = False,
    cache: Place = None,
    cache_size: int | None = None,
    report: Place = None,
    lock: Place = None,
    refresh: bool = False,
    profile: Place = None,
    only: Globs = (),
    skip: Globs = (),
    rewrites: str | None = None,
) -> contextlib.ExitStack:
    """Plan every kernel that is compiled from now on, in any thread or new child.

    `trials` plans are compiled beside stock, each in at most `timeout` seconds, and the
    best is kept. `plan`, a number or a name, applies that plan whatever its figures.
    With `assume_no_wrap` you promise that no index arithmetic overflows, and with
    `assume_small_buffers` that no access is 2 GiB or more away from its pointer.
    `any_processor` also plans for GPUs whose addressing rules are not checked.
    `rewrites`, such as "recompute4+share", makes those rewrites the only plan.

    `cache` and `report` are folders, for decisions and for `gepsink report`. `lock` is
    a file that pins plans, and with `refresh` what it lacks gets trials. `only` and
    `skip` pick kernels by globs, and `profile` by their time in a profiler's file.

    None gives the pass's default. In a `with` statement, the earlier state comes back
    at the end.
    """
    given = of_call(enable, locals())
    scope = contextlib.ExitStack()
    if TRITON.misfit:
        TRITON.warn()
    else:
        scope.callback(_switch.switch(_switch.completed(given)))
    return scope


def disable() -> None:
    """Give stock kernels from now on, also to functions that have run before."""
    _switch.switch(None)


def report() -> Report:
    """Return a table of the kernels that were compiled, or loaded, with gepsink on."""
    return tabulate(row for found in _reported.rows.values() for row in found)
