import numpy as np
import pandas as pd
import pytest
from support.pmdata import records, sleep_log, study, wellness, write

from balmslab.data.readers import ingest
from balmslab.data.source import Source
from balmslab.errors import UserError


@pytest.fixture
def p01(tmp_path):
    return study(tmp_path) / "p01"


def read(root):
    return ingest(Source(dataset="pmdata", data=str(root)))


def on(cube, channel, date, person="p01"):
    return cube.daily[channel].sel(participant=person, date=date).item()


def noted(cube, what):
    return cube.notes.query("what == @what")["count"].sum()


def test_minute_files_are_utc_strings_with_duplicates(p01):
    minutes = [("2021-01-05 22:59:00", "10"), ("2021-01-05 23:00:00", "20"), ("2021-01-05 23:00:00", "20")]
    write(p01, "fitbit/steps.json", records([*minutes, ("2021-01-08 11:31:00", "5")]))
    write(p01, "fitbit/distance.json", records([("2021-01-05 10:00:00", "150000")]))
    cube = read(p01.parent)
    assert (on(cube, "steps", "2021-01-05"), on(cube, "steps", "2021-01-06")) == (10, 20)
    assert np.isnan(on(cube, "steps", "2021-01-07"))
    assert on(cube, "distance_km", "2021-01-05") == pytest.approx(1.5)
    assert cube.intraday["steps"].sel(participant="p01", date="2021-01-08").to_series().dropna().to_dict() == {25: 5}
    assert noted(cube, "minute records") == 1
    assert cube.daily["steps"].sel(participant="p02").isnull().all()


@pytest.mark.parametrize(
    ("first", "date", "minutes"), [("2021-03-27 23:00", "2021-03-28", 1380), ("2020-10-24 22:00", "2020-10-25", 1500)]
)
def test_days_when_the_clocks_change_keep_every_minute(p01, first, date, minutes):
    stamps = pd.date_range(first, periods=1600, freq="min").astype(str)
    write(p01, "fitbit/steps.json", records((stamp, "1") for stamp in stamps))
    cube = read(p01.parent)
    assert on(cube, "steps", date) == cube.intraday["steps"].sel(date=date).sum() == minutes


def test_heart_rate_is_averaged_and_calories_are_summed(p01):
    beats = [(f"2021-01-05 10:00:{second:02d}", {"bpm": bpm, "confidence": 3}) for second, bpm in [(0, 60), (5, 70)]]
    write(p01, "fitbit/heart_rate.json", records(beats))
    write(p01, "fitbit/calories.json", records([("2021-01-05 10:00:00", "1.25"), ("2021-01-05 10:01:00", "2")]))
    cube = read(p01.parent)
    assert (on(cube, "heart_rate", "2021-01-05"), on(cube, "calories", "2021-01-05")) == (65, 3.25)
    assert cube.intraday["heart_rate"].sel(participant="p01", date="2021-01-05", slot=22) == 65


def test_an_unworn_day_is_missing_and_not_zero(p01):
    write(p01, "fitbit/sedentary_minutes.json", records([("2021-01-04", "1440"), ("2021-01-05", "700")]))
    write(p01, "fitbit/very_active_minutes.json", records([("2021-01-04", "0"), ("2021-01-05", "0")]))
    write(p01, "fitbit/calories.json", records([("2021-01-04 10:00:00", "1.2")]))
    write(p01, "fitbit/steps.json", records([("2021-01-04 10:00:00", "0")]))
    cube = read(p01.parent)
    for channel in ("sedentary_minutes", "very_active_minutes", "calories", "steps"):
        assert np.isnan(on(cube, channel, "2021-01-04"))
    assert on(cube, "very_active_minutes", "2021-01-05") == 0
    assert cube.intraday["calories"].isnull().all()


def test_a_resting_heart_rate_of_zero_is_missing(p01):
    write(p01, "fitbit/resting_heart_rate.json", records([("2021-01-04", {"date": None, "value": 0.0})]))
    assert np.isnan(on(read(p01.parent), "resting_hr", "2021-01-04"))


def test_heart_rate_zones_are_read_by_name(p01):
    zones = {"IN_DEFAULT_ZONE_3": 1, "IN_CUSTOM_ZONE": 99, "IN_DEFAULT_ZONE_1": 30, "IN_DEFAULT_ZONE_2": 7}
    write(p01, "fitbit/time_in_heart_rate_zones.json", records([("2021-01-04", {"valuesInZones": zones})]))
    cube = read(p01.parent)
    assert [on(cube, f"{zone}_minutes", "2021-01-04") for zone in ("fat_burn", "cardio", "peak")] == [30, 7, 1]


def test_sleep_is_the_main_log_once_on_the_local_clock(p01):
    night = sleep_log(1, "2021-01-05T07:30", 410)
    nap = sleep_log(2, "2021-01-05T16:00", 45, main=False, stages=False)
    write(p01, "fitbit/sleep.json", [nap, night, night, sleep_log(3, "2021-01-06T06:00", 300, stages=False)])
    header = "timestamp,sleep_log_entry_id,overall_score,duration_score,resting_heart_rate"
    write(p01, "fitbit/sleep_score.csv", f"{header}\n2021-01-06T23:30:00Z,3,71,30,52\n")
    cube = read(p01.parent)
    assert (on(cube, "sleep_minutes", "2021-01-05"), on(cube, "nap_minutes", "2021-01-05")) == (410, 45)
    assert on(cube, "sleep_efficiency", "2021-01-05") == 96
    assert pd.Timestamp(on(cube, "woke_at", "2021-01-05")) == pd.Timestamp("2021-01-05 07:30")
    assert np.isnan(on(cube, "deep_sleep_minutes", "2021-01-06"))
    assert on(cube, "sleep_score", "2021-01-06") == 71
    assert on(cube, "resting_hr", "2021-01-06") == 56  # the sleep score's own rate is another channel


def test_reports_are_dated_in_oslo_and_zero_is_unanswered(p01):
    reports = [("2021-01-04T23:30", 5), ("2021-01-05T09:00", 0), ("2021-01-05T12:00", 2)]
    write(p01, "pmsys/wellness.csv", wellness(*reports))
    cube = read(p01.parent)
    own = cube.reports.to_dataframe().query("participant == 'p01'")
    assert set(own["date"]) == {pd.Timestamp("2021-01-05")}
    np.testing.assert_array_equal(own["stress"], [5, np.nan, 2])
    assert cube.scale("stress").high == "very relaxed"


def test_readiness_zeros_count_unless_they_are_a_habit(p01):
    for folder, zeros in ((p01, 1), (p01.with_name("p02"), 5)):
        reports = [(f"2021-01-1{day}T08:00", 3, 0 if day < zeros else 6) for day in range(8)]
        write(folder, "pmsys/wellness.csv", wellness(*reports))
    readiness = read(p01.parent).reports.to_dataframe().groupby("participant")["readiness"]
    assert readiness.min().to_dict() == {"p01": 0, "p02": 6}


def test_food_logs_are_day_first_and_known_when_submitted(p01):
    rows = ['06/01/2021,02/02/2021 10:00:00,"Lunch, Dinner",,6,Yes', "06/01/2021,03/02/2021 10:00:00,Lunch,70,2,No"]
    header = "date,timestamp,meals,weight,glasses_of_fluid,alcohol_consumed"
    write(p01, "googledocs/reporting.csv", "\n".join([header, *rows]))
    cube = read(p01.parent)
    assert on(cube, "meals", "2021-01-06") == 2
    assert pd.Timestamp(on(cube, "food_logged_at", "2021-01-06")) == pd.Timestamp("2021-02-02 10:00")
    assert cube.channels["meals"].source == "diary"


def test_the_profile_has_its_header_on_the_second_row(p01):
    columns = ["Participant ID", "Age", "Height", "Gender", "A or B person", "Max heart rate"]
    sheet = pd.DataFrame([["p01", 33, 170, "female ", "A", " "]], columns=columns)
    sheet.to_excel(p01.parent / "participant-overview.xlsx", startrow=1, index=False)
    profile = read(p01.parent).participants.to_dataframe()
    assert profile.loc["p01", ["age", "gender"]].tolist() == [33, "female"]
    assert profile["max_heart_rate"].isna().all()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("fitbit/sleep.json", '[{"logId": 1, "dateOf', "sleep.json"),
        ("fitbit/steps.json", [{"dateTime": "2021-01-05 10:00:00"}], "steps.json.*value"),
        ("fitbit/steps.json", records([("2021-01-05 10:00:00", "many")]), "steps.json.*many"),
        ("pmsys/wellness.csv", "", "wellness.csv"),
        ("pmsys/wellness.csv", wellness(("2021-01-05T08:00", 7)), "wellness.csv.*row 2.*stress.*7"),
        ("pmsys/wellness.csv", wellness(("2121-01-05T08:00", 3)), "2121"),
        ("../participant-overview.xlsx", "not a workbook", "participant-overview.xlsx"),
    ],
)
def test_a_broken_file_is_named(p01, name, content, message):
    write(p01, name, content)
    with pytest.raises(UserError, match=message):
        read(p01.parent)


def test_the_published_data_give_the_published_counts(real_data):
    cube = read(real_data("pmdata"))
    assert cube.reports.sizes["report"] == 1747
    assert cube.reports["stress"].to_series().value_counts().to_dict() == {1: 39, 2: 389, 3: 1016, 4: 283, 5: 16}
    assert cube.daily["resting_hr"].count() == 1803 - 145
    assert cube.daily["resting_hr"].sel(participant=["p12", "p13"]).isnull().all()
    assert noted(cube, "days of activity") == 223 + 2  # with 1,440 sedentary minutes, and with no step and no pulse
