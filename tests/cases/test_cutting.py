import numpy as np
import pandas as pd
import pytest

from balmslab import Scale, UserError, build_cube, simulate
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import folds
from balmslab.cases.protocols import select, stratified_sample
from balmslab.cases.setting import Setting


def cube_with(*times):
    """Three days of one person who wakes at 7, with a report at each of ``times``."""
    dates = pd.date_range("2024-01-01", periods=3)
    daily = pd.DataFrame({"participant": "a", "date": dates, "steps": [10, 20, 30], "sleep_minutes": [401, 402, 403]})
    stamps = pd.to_datetime(list(times), format="ISO8601")
    reports = pd.DataFrame({"participant": "a", "date": stamps.normalize(), "stress": range(1, len(times) + 1)})
    return build_cube(
        "tiny",
        daily=daily.assign(woke_at=dates + pd.Timedelta(hours=7)),
        intraday=daily[["participant", "date", "steps"]].merge(pd.DataFrame({"slot": range(4)}), how="cross"),
        slots=4,
        reports=reports.assign(mood=5, time=stamps if " " in times[0] else pd.NaT),
        scales=dict.fromkeys(["stress", "mood"], Scale(min=1, max=5)),
        known_at={"sleep_minutes": "woke_at"},
    )


def cases_of(cube, **setting):
    return Cases(cube, select(cube, "stress"), "stress", Setting(**setting))


@pytest.mark.parametrize(
    ("time", "cutoff", "steps", "sleep", "slots"),
    [
        ("2024-01-02 06:59", "report_time", np.nan, np.nan, 1),
        ("2024-01-02 13:00", "report_time", np.nan, 402, 2),
        ("2024-01-02", "report_time", np.nan, np.nan, 0),
        ("2024-01-02 06:59", "end_of_day", 20, 402, 4),
    ],
)
def test_the_target_day_shows_what_was_known_at_the_cutoff(time, cutoff, steps, sleep, slots):
    case = cases_of(cube_with(time), cutoff=cutoff, lookback=3)[0]
    np.testing.assert_array_equal(case.window, [[np.nan, np.nan], [10, 401], [steps, sleep]])
    assert len(case.intraday.loc["2024-01-02":]) == slots


def test_history_ends_strictly_before_the_report_and_only_on_a_history_track():
    cube = cube_with("2024-01-01 09:00", "2024-01-02 08:00", "2024-01-02 20:00", "2024-01-02 20:00")
    cases = cases_of(cube, inputs="sensors+history+mood", cutoff="end_of_day", lookback=2)
    assert [cases[row].history.labels.tolist() for row in range(4)] == [[], [1], [1, 2], [1, 2]]
    assert cases["a/2024-01-02#2"].reported.tolist() == [1, 2]
    assert cases[0].items == {"mood": 5}
    plain = cases_of(cube)[3]
    assert (len(plain.history.labels), plain.items) == (0, {})


def test_with_no_time_of_day_a_report_of_the_same_day_is_not_earlier():
    cases = cases_of(cube_with("2024-01-01", "2024-01-02", "2024-01-02"), inputs="sensors+history")
    assert cases[2].history.labels.tolist() == [1]


def test_a_case_shares_no_memory_with_the_cube():
    case = cases_of(simulate(people=2, days=30), inputs="sensors+history")[20]
    assert all(array.base is None for array in [*case.daily.values(), *case.slots.values(), case.history.labels])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"inputs": "sensors+stress"}, "is the target"),
        ({"inputs": "sensors+mod"}, "Did you mean 'mood'"),
        ({"inputs": "history"}, "begins with `sensors`"),
        ({"channels": "wearables"}, "Did you mean 'wearable'"),
        ({"channels": "phone"}, "no channel of the set"),
    ],
)
def test_a_setting_that_cannot_be_is_refused(setting, message):
    with pytest.raises(UserError, match=message):
        cases_of(cube_with("2024-01-01"), **setting)


@pytest.mark.parametrize(("people", "count"), [(3, 3), (25, 10)])
def test_folds_hold_out_whole_participants(people, count):
    cases = cases_of(simulate(people=people, days=10))
    made = list(folds(cases))
    assert len(made) == count
    assert sorted(np.concatenate([fold.rows for fold in made])) == list(range(len(cases)))
    assert all(set(f.training.participants).isdisjoint(cases.table["participant"][f.rows]) for f in made)


def test_with_too_few_people_folds_run_forward_in_time():
    cases = cases_of(simulate(people=2, days=30))
    first, *later = folds(cases)
    assert len(first.training) == 0
    assert all(max(case.date for case in fold.training) < cases.table["date"][fold.rows].min() for fold in later)


def test_a_limit_is_spread_over_people_nested_and_seeded():
    table = select(simulate(people=6), "stress")
    few, more = stratified_sample(table, 12, seed=0), stratified_sample(table, 20, seed=0)
    assert table[few].groupby("participant").size().tolist() == [2] * 6
    assert more[few].all()
    assert (few != stratified_sample(table, 12, seed=1)).any()
    assert stratified_sample(table, None, seed=0).all()


def test_dev_and_test_part_the_people_whatever_the_data():
    dev, test = (set(select(simulate(seed=s), "stress", split=k)["participant"]) for s, k in [(0, "dev"), (1, "test")])
    assert (len(dev), len(test), dev & test) == (4, 8, set())
