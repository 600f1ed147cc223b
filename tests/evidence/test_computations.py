import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

from balmslab import evidence
from balmslab.errors import UserError
from balmslab.evidence import Change, Extreme, Series, Shift


def series(*values):
    return Series("x", "X", "", values)


@pytest.mark.parametrize("seed", range(10))
def test_computations_agree_with_pandas_and_scipy(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(60, 9, (30, 2)), index=range(1, 31)).mask(rng.random((30, 2)) < 0.2)
    first, second, days = series(*frame[0]), series(*frame[1]), range(5, 21)
    part = frame[0].loc[5:20].dropna()
    found = [
        compute(first, days)
        for compute in (evidence.mean, evidence.median, evidence.total, evidence.standard_deviation)
    ]
    assert found == pytest.approx([part.mean(), part.median(), part.sum(), part.std()])
    assert evidence.peak(first, days) == Extreme(part.max(), (part.idxmax(),))
    line, trend = linregress(part.index, part), evidence.trend(first, days)
    assert (trend.slope, trend.strength) == pytest.approx((line.slope, line.slope / line.stderr))
    assert evidence.correlation(first, second, 2) == pytest.approx(frame[0].corr(frame[1].shift(-2)))
    assert evidence.deviation(first, range(21, 31), days) == pytest.approx(
        (frame[0].loc[21:].mean() - part.mean()) / part.std()
    )


def test_nothing_recorded_gives_none_and_never_zero():
    empty = series(None, None, None, None)
    for compute in (
        evidence.mean,
        evidence.total,
        evidence.standard_deviation,
        evidence.peak,
        evidence.trend,
        evidence.shift,
    ):
        assert compute(empty) is None
    assert evidence.value_on(empty, 2) is None
    assert evidence.change(empty, [1], [2]) is None
    assert evidence.lag(empty, empty) is None


@pytest.mark.parametrize("day", [0, -1, 4])
def test_a_day_outside_the_window_is_refused(day):
    with pytest.raises(UserError, match=f"Day {day} is outside"):
        evidence.value_on(series(1, 2, 3), day)


def test_an_extreme_keeps_its_ties():
    assert evidence.trough(series(2, 5, None, 2)) == Extreme(2, (1, 4))


def test_a_change_from_zero_has_no_percentage():
    values = series(0, 8, 12, 15)
    assert evidence.change(values, [2, 3], [4]).percent == 50
    assert evidence.change(values, [1], [4]).percent is None


def test_a_constant_series_is_flat_and_has_no_shift():
    constant = series(*[0.1] * 7)
    assert evidence.trend(constant).direction == "flat"
    assert evidence.shift(constant) is None
    assert evidence.deviation(constant, [7], range(1, 7)) is None


def test_only_a_clear_slope_is_a_trend():
    assert evidence.trend(series(9, 7, 5, 3)).direction == "down"
    assert evidence.trend(series(5, 9, 4, 8, 6)).direction == "flat"


def test_a_shift_starts_on_the_first_reading_at_the_new_level():
    assert evidence.shift(series(4, 6, 5, None, 11, 9, 10)) == Shift(5, Change(5, 10))


def test_a_move_does_not_cross_a_gap():
    values = series(1, None, 9, 11, 7)
    assert evidence.largest_move(values, "up") == Shift(4, Change(9, 11))
    assert evidence.largest_move(values, "down", [3, 4]) is None


def test_a_gap_ends_a_streak():
    values = series(9, 9, None, None, 9, 9, 1, None)
    assert evidence.streak(values, lambda value: value > 5) == range(5, 7)
    assert not evidence.streak(values, lambda value: value > 9)
    assert evidence.gaps(values) == (range(3, 5), range(8, 9))


def test_a_planted_lag_is_found():
    noise = np.random.default_rng(0).normal(size=32)
    found = evidence.lag(series(*noise[2:]), series(*-noise[:-2]))
    assert (found.days, found.correlation) == (2, pytest.approx(-1))


def test_times_of_day_wrap_at_midnight():
    bedtime = Series("bedtime", "Bedtime", "clock", [23 * 60 + 30, None, 30])
    assert evidence.mean_time(bedtime) == 0
    line = evidence.unwrapped(bedtime)
    assert (evidence.width(line), evidence.trough(line).days, evidence.missing_days(line)) == (60, (1,), (2,))
    assert evidence.mean_time(bedtime, [2]) is None


def test_values_within_a_day_come_from_its_slots():
    steps = Series("steps", "Steps", "steps", [90, None], slots=[[10, 20, 30, 30], [5, 7, None, None]])
    assert [evidence.total_by(steps, 1, hour * 60) for hour in (3, 6, 13, 24)] == [None, 10, 30, 90]
    assert [evidence.value_at(steps, 2, hour * 60) for hour in (0, 11.9, 12)] == [5, 7, None]
    assert evidence.total_by(Series("steps", "Steps", "steps", [90]), 1) is None


def test_the_mean_length_of_an_event_is_over_events_and_not_days():
    lengths, counts = (series(*values) for values in ([0, 40, 110, 99], [0, 1, 2, None]))
    assert (evidence.mean_length(lengths, counts), evidence.mean_length(lengths, counts, [1])) == (50, None)


def test_modes_tie_and_quartiles_interpolate():
    tied = series(1, 1, 3, 3, None, 8)
    assert (evidence.modes(tied), evidence.quartiles(tied), evidence.quartiles(tied, [1])) == ([1, 3], (1, 3), None)
