"""The harness's statistics. The tests of its two users cover the rest."""

import pytest

from gepsink._harness import columns
from gepsink._harness.contest import Outcome
from gepsink._harness.timing import speedup, spread, time_in_turns


def test_the_spread_ignores_an_outlier():
    assert spread([9, 10, 11, 8, 1000]) == pytest.approx(0.2)


def test_the_speedup_compares_times_of_the_same_round():
    # The ratio of the medians is 1.
    assert speedup([2, 4, 8], [1, 8, 4]) == 2


@pytest.mark.parametrize(("milliseconds", "count"), [(0.001, 500), (3, 7), (50, 1)])
def test_the_first_timer_sets_the_length_of_a_turn(milliseconds, count):
    times = time_in_turns([lambda _: milliseconds, lambda count: count], rounds=2)
    assert times[1] == [count, count]


@pytest.mark.parametrize(
    ("hide", "trivial"), [(False, ["0.0%", "1.000"]), (True, ["-", "-"])]
)
def test_one_round_of_stock_has_only_trivial_statistics(hide, trivial):
    stock = Outcome("stock", milliseconds=[4])
    cells = columns.cells(stock, stock, decimals=1, hide_trivial=hide)
    assert cells == ["4.0", *trivial, "finite"]
