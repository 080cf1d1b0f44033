"""What fails ci/sample, and the counts that it goes by."""

from dataclasses import replace

import kernels
from gepsink._kernels.figures import Figures
from scoring.sample import FLOORS, Sampled, errors
from tools import measure, memo

STOCK = measure.Measured(100, 0, 4, 50, 0, llc_seconds=1)


def faults(**changes):
    planned = replace(STOCK, **changes)
    return list(errors([Sampled(it, "k", STOCK, planned, 1) for it in FLOORS]))


def test_a_planner_that_always_keeps_stock_fails():
    assert not faults(registers=90)
    assert [it.split(" change by ")[0] for it in faults()] == [
        f"past its floor: registers on {target}" for target in FLOORS
    ]


def test_a_spill_or_a_lost_wave_fails():
    worse = [f"k is WORSE on {target}" for target in FLOORS]
    assert faults(registers=90, spill_bytes=4) == worse
    assert faults(registers=90, occupancy=3) == worse


def test_cached_code_is_read_anew(folder, monkeypatch):
    compiled, real = [], measure.timed_llc
    monkeypatch.setattr(memo, "CACHE", folder)
    monkeypatch.setattr(
        measure, "timed_llc", lambda ir, to: compiled.append(ir) or real(ir, to)
    )
    ir = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    assert measure.measure_stock(ir).registers != 99
    monkeypatch.setattr(measure, "read_figures", lambda *_: Figures(99, 0, 1, 1, 0))
    assert measure.measure_stock(ir).registers == 99
    assert len(compiled) == 1
