"""Which day a row of a study's own table belongs to, how a day's rows are combined, and when each is known."""

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st
from support import studies
from support.studies import pasted, series

import balmslab
from balmslab import Run, UserError
from balmslab.data.records import own_shares

DIARY = "date,stress | 2021-03-02,3"


def known(cube, channel):
    return [f"{time:%d %H:%M}" for time in series(cube, cube.daily[channel].attrs["known_at"]).values()]


@pytest.mark.parametrize(
    ("columns", "cells", "params", "waking"),
    [
        ("sleep_end", "2021-03-02 07:00", {}, "02 07:00"),
        ("sleep_end", "2021-03-02 07:00", {"sleep_date": "waking"}, "02 07:00"),
        ("bedtime", "2021-03-01 23:00", {}, "02 12:00"),
        ("bedtime,wake time", "2021-03-01 23:00,7:00", {}, "02 07:00"),
        ("wake time", "7:00", {"sleep_date": "evening"}, "02 07:00"),
        ("note", "", {"sleep_date": "evening"}, "02 12:00"),
    ],
)
def test_a_night_on_its_evenings_row_moves_to_its_waking_with_its_hrv(read, columns, cells, params, waking):
    cube = read(f"date,steps,sleep_minutes,hrv,{columns},stress | 2021-03-01,900,400,50,{cells},3", **params)
    assert [series(cube, name) for name in ("steps", "sleep_minutes", "hrv_rmssd")] == [
        {"03-01": 900},
        {"03-02": 400},
        {"03-02": 50},
    ]
    assert known(cube, "sleep_minutes") == known(cube, "hrv_rmssd") == [waking]


def test_a_declared_column_beside_a_later_night_is_not_known_before_that_night_ends(read):
    cube = read(
        "date,sleep_minutes,wakeup,xyz,stress | 2021-03-01,400,2021-03-02 07:00,1.5,3", sensors=["xyz", "sleep_minutes"]
    )
    assert known(cube, "xyz") == ["02 07:00"]


def test_a_broken_night_is_summed_and_a_nap_kept_apart(read):
    sleeps = ["01 22:00,2021-03-01 23:30,80,90", "02 00:30,2021-03-02 06:30,330,80", "02 14:00,2021-03-02 15:00,50,40"]
    rows = [
        "start,end,minutes asleep,sleep efficiency",
        *(f"2021-03-{each}" for each in [*sleeps, "03 13:00,2021-03-03 14:00,45,50"]),
    ]
    cube = read({"diary.csv": DIARY, "sleep.csv": " | ".join(rows)})
    assert (series(cube, "sleep_minutes"), series(cube, "sleep_efficiency")) == ({"03-02": 410}, {"03-02": 82})
    assert series(cube, "nap_minutes") == {"03-02": 50, "03-03": 45}


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(0, 60), st.integers(1, 30)), min_size=1, max_size=12
    )
)
def test_each_minute_counts_once_and_for_the_best_device(spans):
    rows = pd.DataFrame(spans, columns=["participant", "rank", "first", "length"])
    start = pd.Timestamp("2021-03-01") + pd.to_timedelta(rows["first"], "min")
    counted = own_shares(rows.assign(start=start, end=start + pd.to_timedelta(rows["length"], "min"))) * rows["length"]
    for worst in range(3):
        minutes = {(who, first + n) for who, rank, first, length in spans if rank <= worst for n in range(length)}
        assert counted[rows["rank"] <= worst].sum() == pytest.approx(len(minutes))


@pytest.mark.parametrize(
    ("readings", "totals"),
    [
        ([100, 900, 2000, 3500, 50, 700, 1500, 4000], [3500, 4000]),
        ([90100, 90900, 92000, 93500, 93500, 94000, 95000, 96000], [3400, 2500]),
        ([100, 900, 300, 3500, 50, 700, 200, 4000], [4800, 4950]),
    ],
    ids=["so far today", "since the phone was started", "since the last beep"],
)
def test_steps_beside_each_beep(read, readings, totals):
    times = [f"2021-03-0{day} {hour}:07" for day in (1, 2) for hour in (10, 13, 16, 19)]
    assert (
        list(series(read(pd.DataFrame({"timestamp": times, "steps": readings, "stress": 3})), "steps").values())
        == totals
    )


def test_an_hours_steps_are_not_known_until_it_ends(read):
    hours = pd.DataFrame({"timestamp": pd.date_range("2021-03-02 09:00", periods=3, freq="h"), "steps": [5, 9, 7]})
    slots = read({"diary.csv": DIARY, "hours.csv": hours}).intraday["steps"][0, 0].to_series()
    assert slots.dropna().to_dict() == {19: 5, 21: 9, 23: 7}


def test_two_devices_totals_count_once(read):
    rows = ["01,iPhone,400", "01,Watch,500", "02,iPhone,700", "02,Watch,0"]
    table = " | ".join(["date,device,steps", *(f"2021-03-{row}" for row in rows)])
    assert series(read({"diary.csv": DIARY, "a.csv": table}), "steps") == {"03-01": 500, "03-02": 700}
    files = {"diary.csv": DIARY, "a.csv": "date,steps | 2021-03-01,400", "b.csv": "date,Step count | 2021-03-01,500"}
    with pytest.raises(UserError, match=r"is 400 by steps in a\.csv, and 500 by Step count") as refusal:
        read(files)
    assert series(read(files, **pasted(refusal.value, "ignore")), "steps") == {"03-01": 400}


def test_a_day_without_a_step_stays_only_if_a_pulse_shows_that_the_device_was_worn():
    days = pd.DataFrame({"participant": "a", "date": pd.date_range("2021-03-01", periods=3)})
    daily = days.assign(
        steps=[0, 0, 500], resting_hr=[60, 0, 999], calories=[1500, 1500, 1900], sleep_minutes=[59940, 0, 400]
    )
    cube = balmslab.build_cube(
        "mine", daily=daily, reports=days.assign(a=1), scales={"a": balmslab.Scale(min=1, max=2)}
    )
    expected = [[0, 60, 1500, np.nan], [np.nan] * 4, [500, np.nan, 1900, 400]]
    np.testing.assert_array_equal(cube.daily.to_dataframe(), expected)


@pytest.mark.parametrize(
    ("times", "params", "days"),
    [
        (["01 22:00", "03 00:20", "04 01:00", "04 21:00"], {}, [1, 2, 3, 4]),
        (["01 22:00", "03 00:20", "04 01:00", "04 21:00"], {"day_ends": 0}, [1, 3, 4, 4]),
        (["01 22:00", "03 08:00", "03 21:00", "04 21:00"], {}, [1, 2, 3, 4]),
        (["01 08:00", "02 04:30", "03 08:00", "04 08:00"], {}, [1, 2, 3, 4]),
        (["02 08:00", "03 09:00", "04 07:00", "05 08:00"], {"day_ends": "12:00"}, [1, 2, 3, 4]),
    ],
)
def test_the_day_of_a_diary(read, times, params, days):
    table = pd.DataFrame({"timestamp": [f"2021-03-{time}" for time in times], "stress": 3})
    assert read(table, **params).reports["date"].dt.day.to_numpy().tolist() == days


def test_date_order_holds_for_dotted_dates(read):
    assert read("date,stress | 03.04.2021,3", date_order="mdy").reports["date"].dt.month.item() == 3


@pytest.mark.filterwarnings("ignore:Missing constructor")
@pytest.mark.parametrize("real", [False, True])
def test_insa_home_saved_untouched_puts_no_label_and_no_later_night_in_a_prompt(real, real_data, tmp_path):
    folder = real_data("insa") if real else studies.insa(tmp_path)["data"]
    rows = rdata.read_rda(f"{folder}/emaFINAL.RData")["ema"].rename(columns=str)
    rows = rows.assign(WakeUp=rows.get("WakeUp", rows["EndTime"]))
    times = rows.columns.intersection(["StartTime", "EndTime", "SO", "WakeUp", "StartedTime", "SubmittedTime"])
    rows = rows.assign(**{name: pd.to_datetime(rows[name], unit="s") for name in times})
    rows.assign(ActivityDate=pd.to_datetime(rows["ActivityDate"], unit="D")).to_csv(tmp_path / "ema.csv")
    keys = {"target": "stress", "lookback": 3, "out": tmp_path / "run"}
    table = Run(dataset="table", data=tmp_path / "ema.csv", scale=[1, 5], **keys)
    own = Run(dataset="insa", data=folder, **keys)
    assert set(table.cube.channels) - {"nap_minutes"} == {"steps", "sleep_minutes", "in_bed_minutes", "awake_minutes"}
    assert set(table.cube.participants) == set(own.cube.participants) == {"age", "sex", "bmi"}
    assert len(table.cases[0]) == len(own.cases[0]) == (4932 if real else 16)

    nights = rows.dropna(subset="TST").groupby(rows["ID"].astype(str))[["WakeUp", "TST"]]
    for run in (table, own):
        for case in (run.cases[0][row] for row in range(0, len(run.cases[0]), 25 if real else 1)):
            ended = nights.get_group(case.participant).query("WakeUp <= @case.cutoff")["TST"]
            assert case.cutoff <= case.date + pd.Timedelta(days=1)
            assert pd.Series(case.daily["sleep_minutes"]).dropna().isin(ended).all()
            assert "psydist" not in (balmslab.describe_person(case) + balmslab.describe_window(case)).lower()


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("sleep_start_date,sleep_start_time,sleep_end_time", "{0:%Y-%m-%d},{0:%H:%M},{1:%H:%M}"),
        ("In Bed Date,In Bed Time,Out Bed Date,Out Bed Time", "{0:%Y-%m-%d},{0:%I:%M %p},{1:%Y-%m-%d},{1:%I:%M %p}"),
        ("Beginn des Schlafs,Beginn des Aufwachens", "{0},{1}"),
    ],
)
def test_a_nights_span_is_found_however_it_is_written(read, header, row, named):
    beds = pd.to_datetime(["2021-03-01 23:00", "2021-03-03 00:30", "2021-03-03 22:00"])
    rows = [f"{row.format(bed, bed + pd.Timedelta(hours=8))},{400 + at},{9.5 + at}" for at, bed in enumerate(beds)]
    files = {"diary.csv": DIARY, "a.csv": " | ".join([f"{header},TST,Belastung", *rows])}
    cube = read(files, columns={"date": header.split(",")[0]} if named else {})
    assert series(cube, "sleep_minutes") == {"03-02": 400, "03-03": 401, "03-04": 402}
    assert known(cube, "sleep_minutes") == ["02 07:00", "03 08:30", "04 06:00"]
    assert (series(cube, "belastung")["03-02"], "known_at" in cube.daily["belastung"].attrs) == (9.5, False)
