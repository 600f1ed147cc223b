import math

import pandas as pd
import pytest
from support import studies
from support.studies import noted, save, series, stream

from balmslab.data.datasets import diversityone
from balmslab.data.raw import streams
from balmslab.data.readers import ingest
from balmslab.data.source import Source
from balmslab.errors import UserError


@pytest.fixture
def site(tmp_path):
    prompts = pd.to_datetime(["2021-03-08 22:00", "2021-03-09 22:00"])
    diary = {"userid": 0, "instancetimestamp": prompts, "answertimestamp": pd.Timestamp("2020"), "A7": [1, None]}
    save(tmp_path / "timediary.parquet", diary)
    return tmp_path


def read(root, **params):
    return ingest(Source(dataset="diversityone", data=str(root), **params))


def slots(cube, channel):
    return cube.intraday[channel].sel(participant="0", date="2021-03-08").to_series().dropna().to_dict()


def test_the_target_is_evening_mood_on_the_prompts_date_and_1_is_best(site):
    cube = read(site)
    assert cube.reports.to_dataframe()[["date", "mood"]].to_numpy().tolist() == [[pd.Timestamp("2021-03-08"), 1]]
    assert cube.scale(cube.default_target).better == "low"
    assert noted(cube, "dropped: diary prompts") == 1


def test_steps_come_from_a_counter_that_resets(site):
    times = ["08:00", "08:10", "08:10", "09:00", "09:10", "09:10:01", "09:40", "2021-03-12 09:00"]
    stream(site / "stepcounter.parquet", times, value=[5000, 5300, 5300, 40, 640, 638, 648, 9000])
    cube = read(site)
    assert slots(cube, "steps") == {16: 300, 18: 640, 19: 10}
    assert series(cube, "steps") == {"03-08": 950}
    assert (noted(cube, "faster than anyone"), noted(cube, "over a day since")) == (1, 1)


def test_screen_sessions_are_split_over_half_hours_and_midnight(site):
    events = {"07:00": "ON", "08:20": "ON", "09:00": "OFF", "10:00": "ON", "17:00": "OFF", "23:50": "ON"}
    events["2021-03-09 00:05"] = "OFF"
    stream(site / "screen.parquet", list(events), status=[f"SCREEN_{state}" for state in events.values()])
    cube = read(site)
    assert slots(cube, "screen_minutes") == {16: 10, 17: 30, 47: 10}
    assert series(cube, "screen_minutes") == {"03-08": 50, "03-09": 5}
    assert series(cube, "screen_on_count") == {"03-08": 2, "03-09": 0}
    assert (noted(cube, "no SCREEN_OFF"), noted(cube, "over 6 hours")) == (1, 1)


def test_the_other_streams_under_their_other_names(site):
    times = ["08:00:00", "08:00:30", "08:01", "09:00"]
    stream(site / "applicationevent.parquet/part.0.parquet", times[:2], applicationname=["mail", "maps"])
    stream(site / "applicationevent.parquet/part.1.parquet", times[2:], applicationname=["mail", "mail"])
    stream(site / "activities.parquet", times, label=["Still", "Still", "OnFoot", "Unknown"])
    stream(site / "accelerometer.parquet", times, x=[3, 6, 0, None], y=[4, 8, 1, 0], z=0)
    stream(site / "location.parquet", times, latitude=[47.9181, 47.9182, 47.95, 0], longitude=[106.9] * 3 + [0])
    stream(site / "wifinetworks.parquet", times, address=list("abab"))
    stream(site / "bluetooth.parquet", [*times, "1970-01-01"], address=list("abcaz"))
    cube = read(site)
    assert cube.daily.isel(participant=0, date=0).to_pandas().to_dict() == pytest.approx(
        {
            "apps_used": 2,
            "still_share": 50,
            "on_foot_share": 50,
            "vehicle_share": 0,
            "motion": 2.5,
            "location_entropy": math.log(2),
            "wifi_scans": 3,
            "wifi_networks": 2,
            "bluetooth_devices": 3,
        },
        abs=1e-6,
    )
    assert slots(cube, "apps_used") == {16: 2, 18: 1}
    assert noted(cube, "bluetooth.*wrong clock") == 1


def test_parquet_and_csv_give_one_cube(tmp_path):
    forms = [studies.diversityone(tmp_path / suffix[1:], suffix) for suffix in (".csv", ".parquet")]
    assert ingest(Source(**forms[0])).digest == ingest(Source(**forms[1])).digest


def test_the_cube_does_not_depend_on_how_streams_are_divided(tmp_path, monkeypatch):
    source = Source(**studies.diversityone(tmp_path, ".parquet"))
    whole = ingest(source)
    monkeypatch.setattr(streams, "_BATCH_ROWS", 3)
    monkeypatch.setattr(diversityone, "_ROWS_AT_ONCE", 7)
    assert ingest(source).digest == whole.digest


def test_zone_aware_stamps_go_on_the_sites_clock(site):
    def with_zone(zone, **params):
        stamps = pd.to_datetime(["2021-03-08 01:00Z"]).tz_convert(zone)
        save(site / "bluetooth.parquet", {"userid": 0, "timestamp": stamps, "address": "a"})
        return slots(read(site, **params), "bluetooth_devices")

    assert with_zone("Europe/Rome") == {4: 1}
    assert with_zone("UTC", timezone="Asia/Ulaanbaatar") == {18: 1}
    with pytest.raises(UserError, match=r"in UTC. Set `timezone`"):
        with_zone("UTC")


def test_a_broken_stream_is_named(site):
    stream(site / "stepcounter.csv", ["08:00", "09:00"], value=[5, "lots"])
    with pytest.raises(UserError, match=r"stepcounter.csv, row 3, column value: 'lots'"):
        read(site)
    stream(site / "stepcounter.parquet", ["08:00"], steps=5)
    with pytest.raises(UserError, match=r"stepcounter.parquet has no column named 'value'"):
        read(site)


def test_two_sites_are_refused(tmp_path):
    for name in ("Italy", "Mongolia"):
        diary = {"experimentid": [name], "userid": 0, "instancetimestamp": "2021-03-08 22:00", "A7": 1}
        save(tmp_path / name / "timediaries.csv", diary)
    with pytest.raises(UserError, match="several sites"):
        read(tmp_path)
