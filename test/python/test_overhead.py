"""Repeating the timings that miss their target."""

from scoring.overhead import REPEATS, Overhead, Usage, confirmed


def timed(opt, stock):
    return Overhead(*(Usage(seconds, 1) for seconds in (opt, 0.0, stock, stock)))


def test_a_timing_within_its_target_is_not_repeated():
    for first in (timed(5, 1), timed(0.05, 1)):
        assert confirmed(first, lambda: timed(0.01, 0.01)) == first


def test_a_miss_keeps_the_least_time_of_each_program():
    others = iter([timed(5, 2), *[timed(8, 0.5)] * (REPEATS - 2)])
    assert confirmed(timed(7, 1), lambda: next(others)) == timed(5, 0.5)
