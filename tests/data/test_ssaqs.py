import pandas as pd
import pytest
from support import studies
from support.studies import noted, save, series

from balmslab.data.readers import ingest
from balmslab.data.source import Source


@pytest.fixture(scope="module")
def cube(tmp_path_factory):
    return ingest(Source(**studies.ssaqs(tmp_path_factory.mktemp("ssaqs"))))


def test_reports_are_on_the_local_clock_and_zero_is_an_answer(cube):
    first = cube.reports.to_dataframe().iloc[0]
    assert first[["time", "stress", "anxiety"]].tolist() == [pd.Timestamp("2021-03-08 21:00"), 0, 100]


def test_minute_files_are_utc(cube):
    steps = series(cube, "steps")
    assert (steps["03-07"], steps["03-08"], steps["03-15"]) == (10, 1210, 1200)
    day = cube.intraday.sel(participant="1", date="2021-03-08")
    assert day["steps"].to_series().dropna().to_dict() == {0: 1200, 47: 10}
    assert day["active_minutes"].to_series().dropna().to_dict() == {24: 1}


def test_sleep_is_local_despite_its_z(cube):
    assert series(cube, "sleep_score")["03-08"] == 70
    assert series(cube, "woke_at")["03-08"] == pd.Timestamp("2021-03-08 05:30")


def test_a_night_crosses_midnight_and_leaves_out_the_afternoon(cube):
    hrv = series(cube, "hrv_rmssd")
    assert (hrv["03-08"], hrv["03-09"]) == (40.5, 50.5)
    assert series(cube, "hrv_until")["03-09"] == pd.Timestamp("2021-03-09 03:00")


def test_placeholders_are_missing(cube):
    assert set(series(cube, "blood_oxygen").values()) == {95.5}
    assert min(series(cube, "stress_management_score")) == "03-10"
    assert (noted(cube, "dropped: oxygen"), noted(cube, "dropped: Fitbit stress")) == (8, 2)


def test_a_person_without_a_watch_keeps_reports_and_profile(cube):
    assert series(cube, "steps", "2") == {}
    assert cube.participants.to_dataframe().loc["2", ["course", "semester"]].tolist() == ["B", 6]


def test_a_travellers_steps_follow_the_offset_of_the_nearest_report(tmp_path):
    asked = {"timeStampStart": [1615237200, 1615842000], "timeZoneOffset": [-21600, 7200], "stress": 1, "anxiety": 1}
    save(tmp_path / "1/daily_questions.csv", asked)
    save(tmp_path / "1/steps.csv", {"timestamp": ["2021-03-09T03:00:00Z", "2021-03-15T23:00:00Z"], "steps": [1, 2]})
    assert series(ingest(Source(dataset="ssaqs", data=str(tmp_path))), "steps") == {"03-08": 1, "03-16": 2}


def test_the_published_data_give_the_published_counts(real_data):
    cube = ingest(Source(dataset="ssaqs", data=str(real_data("ssaqs"))))
    reports = cube.reports.to_dataframe()
    assert (len(reports), reports["participant"].nunique(), (reports["stress"] == 0).sum()) == (3133, 35, 97)
    assert reports["time"].dt.hour.between(20, 23).mean() > 0.99
    days = pd.MultiIndex.from_frame(reports[["participant", "date"]]).unique()
    assert (len(days), cube.daily["sleep_score"].to_series()[days].count()) == (3133, 1519)
