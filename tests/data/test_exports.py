"""Studies as devices, apps and survey tools write them."""

import csv
import io
import json
import random
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from support.studies import people, roles, series
from support.styles import exported_twice, restyle, workbook

from balmslab.data.formats import apple_health
from balmslab.data.readers import ingest
from balmslab.data.source import Source
from balmslab.errors import UserError

STUDIES = {file.parent.name: file.parent for file in sorted(Path(__file__).parent.glob("exports/*/expected.json"))}
DIARY = "participant,date,stress | p1,2021-03-02,3 | p2,2021-03-02,2"


def cube_of(folder, **keys):
    params = yaml.safe_load((folder / "params.yaml").read_bytes())
    return ingest(Source(**params | {"data": str(folder / params["data"])} | keys))


def assert_is_expected(cube, name):
    expected = json.loads((STUDIES[name] / "expected.json").read_bytes())
    days = cube.daily.to_dataframe() if cube.daily else pd.DataFrame()
    got = [days.get(channel, {}).get((who, pd.Timestamp(day)), np.nan) for channel, who, day, _ in expected["daily"]]
    np.testing.assert_allclose(got, np.array([row[-1] for row in expected["daily"]], dtype=float), atol=0.01)
    reports = cube.reports.to_dataframe().dropna(subset=cube.default_target)
    given = set(zip(reports["participant"], reports["date"].astype(str), reports[cube.default_target], strict=True))
    assert given >= {tuple(row[1:]) for row in expected["reports"]}
    assert len(reports) == expected["n_reports"]


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_gives_its_values(name):
    assert_is_expected(cube_of(STUDIES[name]), name)


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in STUDIES
        if name.startswith(("whoop", "ggir", "rapids", "mpath", "nap", "night", "sleep", "phone"))
    ],
)
def test_none_needs_its_columns_named(name):
    assert_is_expected(cube_of(STUDIES[name], columns={}, timezone=None), name)


@pytest.mark.parametrize("style", [workbook, exported_twice])
@pytest.mark.parametrize("name", ["oura_trends_csv", "phone_and_watch_steps_csv", "ggir_night_summary", "whoop_cycles"])
def test_an_export_that_was_saved_again_reads_alike(name, style, tmp_path):
    restyle(copy := shutil.copytree(STUDIES[name], tmp_path / name), style)
    assert_is_expected(cube_of(copy), name)


@pytest.mark.parametrize("name", STUDIES)
def test_a_damaged_study_gives_a_cube_or_a_message(name, tmp_path):
    for seed in range(3):
        damage(copy := shutil.copytree(STUDIES[name], tmp_path / str(seed)), random.Random(f"{name}/{seed}"))
        try:
            outcome = cube_of(copy).summary()
        except UserError as error:
            outcome = str(error)
        assert len(outcome.split()) > 2


JUNK = [
    "",
    "0",
    "-1",
    "999",
    "1e99",
    "abc",
    "NA",
    "2021-13-45",
    "00:00",
    "1999-01-01 25:00",
    "2021-03-01",
    "7:30",
    "=1",
]


def damage(folder, rng):
    """Spoil one file: a table's cells, rows or columns, a document's values, or any file's bytes."""
    file = rng.choice(sorted(file for file in folder.rglob("*.*") if file.name not in ("params.yaml", "expected.json")))
    content = file.read_bytes()
    if file.suffix == ".csv" and rng.random() < 0.9:
        separator = ";" if b";" in content[:30] else ","
        rows = _spoilt_rows(list(csv.reader(io.StringIO(content.decode()), delimiter=separator)), rng)
        with file.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, delimiter=separator).writerows(rows)
    elif file.suffix in (".json", ".xml") and rng.random() < 0.9:
        values = list(re.finditer(rb'(?<=[:=])\s?("[^"]*"|[\d.]+)', content))
        junk = [
            json.dumps(each).encode()
            for each in [*JUNK, *([None, [], {}, -5, 1e300] if file.suffix == ".json" else [])]
        ]
        for value in sorted(rng.sample(values, rng.choice([1, 3])), key=lambda value: -value.start()):
            content = content[: value.start()] + rng.choice(junk) + content[value.end() :]
        file.write_bytes(content)
    else:
        at = rng.randrange(len(content))
        file.write_bytes(content[:at] + rng.randbytes(3) + content[at + rng.choice([3, 10**6]) :])


def _spoilt_rows(rows, rng):
    column, junk, how = rng.randrange(max(map(len, rows))), rng.choice(JUNK), rng.randrange(7)
    if how < 4:
        chosen = [[rng.choice(rows)], rng.choices(rows[1:], k=3), rows[1:], rows[:1]][how]
        for row in (row for row in chosen if column < len(row)):
            row[column] = rng.choice(rows[0]) if how == 3 else junk
        return rows
    return [[row[:column] + row[column + 1 :] for row in rows], rows[: rng.choice([1, 2, 3])], rows + rows[1:3]][
        how - 4
    ]


def health(*records):
    rows = (
        f'<Record type="HK{"Category" if "Sleep" in kind else "Quantity"}TypeIdentifier{kind}" sourceName="{device}" '
        f'unit="{unit}" startDate="2021-03-0{start}:00 +0100" endDate="2021-03-0{end}:00 +0100" value="{value}"/>'
        for kind, device, start, end, value, unit in ((*record, "")[:6] for record in records)
    )
    return f'<?xml version="1.0"?><!DOCTYPE HealthData [<!ATTLIST broken]><HealthData>{"".join(rows)}</HealthData>'


@pytest.mark.parametrize(
    ("zones", "date"), [(["Asia/Tokyo", "Asia/Tokyo", "Europe/London"], "03-01"), (["Asia/Tokyo"], "03-02")]
)
def test_a_summers_apple_export_keeps_winters_clock_in_the_zone_that_it_names(read, zones, date):
    named = "".join(f'<Workout><MetadataEntry key="HKTimeZone" value="{zone}"/></Workout>' for zone in zones)
    export = health(("StepCount", "Apple Watch", "2 00:20", "2 00:30", 600)).replace("</Health", f"{named}</Health")
    assert series(read({"diary.csv": DIARY, "p1/export.xml": export}), "steps") == {date: 600}


def test_apple_health_takes_from_the_phone_only_what_the_watch_missed(read, monkeypatch):
    monkeypatch.setattr(apple_health, "_BATCH", 2)
    monkeypatch.setattr(apple_health, "_BLOCK", 300)
    export = health(
        ("StepCount", "iPhone", "1 08:00", "1 08:20", 1000),
        ("StepCount", "Apple Watch", "1 08:00", "1 08:10", 600),
        ("StepCount", "Apple Watch", "1 23:50", "2 00:10", 200),
        ("DistanceWalkingRunning", "iPhone", "1 08:00", "1 08:20", 2, "mi"),
        ("OxygenSaturation", "Apple Watch", "1 08:00", "1 08:00", 0.97, "%"),
        ("HeartRateVariabilitySDNN", "Apple Watch", "1 08:00", "1 08:01", 50),
        ("SleepAnalysis", "Sleep app", "1 22:30", "2 07:30", "HKCategoryValueSleepAnalysisAsleepUnspecified"),
        ("SleepAnalysis", "Apple Watch", "1 23:00", "1 23:50", "HKCategoryValueSleepAnalysisAsleepDeep"),
        ("SleepAnalysis", "Apple Watch", "2 00:10", "2 06:10", "HKCategoryValueSleepAnalysisAsleepCore"),
        ("SleepAnalysis", "Apple Watch", "2 14:00", "2 14:30", "HKCategoryValueSleepAnalysisAsleepUnspecified"),
    )
    cube = read({"diary.csv": DIARY, "p1/apple_health_export/Exportar.xml": export})
    assert {channel: series(cube, channel) for channel in cube.daily} == {
        "steps": {"03-01": 1200, "03-02": 100},
        "distance_km": {"03-01": pytest.approx(3.218688)},
        "blood_oxygen": {"03-01": 97},
        "hrv_sdnn": {"03-01": 50},
        "sleep_minutes": {"03-02": 410},
        "deep_sleep_minutes": {"03-02": 50},
        "light_sleep_minutes": {"03-02": 360},
        "rem_sleep_minutes": {"03-02": 0},
        "nap_minutes": {"03-02": 30},
    }
    with pytest.raises(UserError, match=r"export\.xml is damaged or cut short"):
        read({"diary.csv": DIARY, "p1/export.xml": export[:-200]})


def test_fitbits_minutes_ask_for_a_zone_and_the_rest_of_its_export_is_left_alone(read):
    folder = "p1/Takeout/Fitbit/"
    files = {
        "diary.csv": DIARY,
        folder + "Global Export Data/steps-2021-02-01.json": '[{"dateTime": "03/01/21 23:30:00", "value": "7"}]',
        folder + "Global Export Data/steps-2021-03-01.json": '[{"dateTime": "03/02/21 10:00:00", "value": "5"}]',
        folder + "Stress Score/Stress Score.csv": "DATE,stress | 2021-03-02,81",
        folder + "Your Profile/Profile.csv": "full_name,age | A Name,30",
    }
    with pytest.raises(UserError, match="Set `timezone`"):
        read(files)
    cube = read(files, timezone="Europe/Oslo")
    assert (list(cube.daily), series(cube, "steps"), list(cube.participants)) == (["steps"], {"03-02": 12}, [])


def test_rapids_files_a_night_under_its_evening_and_its_other_features_are_the_phones(read):
    header = "local_segment_label,local_segment_start_datetime,local_segment_end_datetime,pid"
    header += ",fitbit_sleep_summary_rapids_sumdurationasleepmain,phone_messages_rapids_sent_count"
    rows = [
        f"{name},2021-03-01 00:00:00,2021-03-0{last} 23:59:59,p1,{400 * last},{last}"
        for name, last in (("daily", 1), ("weekly", 7))
    ]
    cube = read({"diary.csv": DIARY, "features.csv": " | ".join([header, *rows])})
    assert series(cube, "sleep_minutes") == {"03-02": 400}
    assert series(cube, "phone_messages_rapids_sent_count") == {"03-01": 1}
    assert cube.channels["phone_messages_rapids_sent_count"].source == "phone"


def test_ggirs_days_stay_where_its_nights_move_and_its_means_of_the_whole_study_are_left_out(read):
    columns = "ID,calendar_date,sleeponset,wakeup,dur_spt_sleep_min,dur_day_total_IN_min"
    files = {"part5_daysummary_WW.csv": f"{columns} | p1.cwa,2021-03-01,23.5,31,410,600"}
    cube = read(files | {"diary.csv": DIARY, "part5_personsummary_WW.csv": f"{columns} | p1,2021-03-01,23,31,300,900"})
    assert (series(cube, "sleep_minutes"), series(cube, "sedentary_minutes")) == ({"03-02": 410}, {"03-01": 600})


def test_garmins_account_export_and_its_workouts(read):
    days = [
        {
            "calendarDate": "2021-03-02",
            "totalSteps": 9000,
            "totalKilocalories": 2100.0,
            "restingHeartRate": 50,
            "allDayStress": {"a": 1},
        }
    ]
    nights = [{"calendarDate": "2021-03-02", "deepSleepSeconds": 3600, "lightSleepSeconds": 18000}, {"retro": False}]
    files = {"p2/UDSFile_2021.json": json.dumps(days), "p2/1_sleepData.json": json.dumps(nights)}
    files["p2/Activities.csv"] = "Activity Type,Date,Title,Calories,Steps | Running,2021-03-01 07:00:00,Run,300,4000"
    cube = read(files | {"diary.csv": DIARY})
    assert [series(cube, name, "p2") for name in ("steps", "sleep_minutes")] == [{"03-02": 9000}, {"03-02": 360}]


def test_fitabases_stages_by_the_half_minute_and_a_persons_own_files(read):
    rows = [f"7,3/1/2021 11:59:{second} PM,{level}" for second, level in (("00", "deep"), ("30", "wake"))]
    rows += ["7,3/2/2021 12:00:00 AM,rem", "7,3/2/2021 12:00:30 AM,deep"]
    cube = read(
        {"diary.csv": DIARY, "p2_30secondSleepStages_20210101_20210401.csv": " | ".join(["LogId,Time,Level", *rows])}
    )
    assert [series(cube, name, "p2") for name in ("sleep_minutes", "deep_sleep_minutes")] == [
        {"03-02": 1.5},
        {"03-02": 1},
    ]


def test_a_devices_score_is_neither_the_self_report_of_its_name_nor_a_sensor_unasked(read):
    files = {"diary.csv": DIARY, "daily.csv": "Id,ActivityDay,StepTotal,Stress,Mood | p1,3/2/2021,500,77,3"}
    cube = read(files)
    assert (cube.reports["stress"].to_numpy().tolist(), list(cube.channels)) == ([3, 2], ["steps"])
    assert series(read(files, columns={"strain": "Mood"}), "strain") == {"03-02": 3}


def test_qualtrics_times_move_from_the_exporters_zone_and_its_people_must_be_found():
    folder = STUDIES["qualtrics_preview_row"]
    cube = cube_of(folder, columns={}, timezone="America/New_York")
    assert (people(cube), str(cube.reports["time"][0].to_numpy())[:16]) == (["p01", "p02"], "2023-05-13T22:21")
    assert "192.0.2" not in str(cube.tree.attrs)


def test_redcaps_baseline_is_the_profile_and_its_timestamp_the_time_of_the_report():
    cube = cube_of(STUDIES["redcap_repeating"], columns={})
    assert (list(cube.participants), str(cube.reports["time"][0].to_numpy())[11:16]) == (["age", "sex"], "20:54")


@pytest.mark.parametrize(
    "table",
    [
        "id,start_date,age,day1_steps,day2_steps,day1_stress,day2_stress | p1,2021-03-01,30,500,700,2,4",
        "id,age,steps.2021-03-01,steps.2021-03-02,stress.2021-03-01,stress.2021-03-02 | p1,30,500,700,2,4",
        "id,age,measure,01/03/2021,02/03/2021 | p1,30,steps,500,700 | p1,30,stress,2,4",
        {
            "stress.csv": "id,age,2021-03-01,2021-03-02 | p1,30,2,4",
            "steps.csv": "id,2021-03-01,2021-03-02 | p1,500,700",
        },
    ],
)
def test_a_column_for_each_day(read, table):
    cube = read(table, date_order="dmy")
    assert (series(cube, "steps"), list(cube.participants)) == ({"03-01": 500, "03-02": 700}, ["age"])
    assert cube.reports["stress"].to_numpy().tolist() == [2, 4]


def test_numbered_questions_are_not_days(read):
    assert roles(read("date,q1,q2,q3 | 2021-03-01,1,2,3", target="q2")) == {
        "q2": "target",
        "q1": "item",
        "q3": "item",
        "date": "key",
    }


def test_each_persons_zip_is_read_in_place_and_a_days_total_adds_nothing_to_the_watch(read, tmp_path):
    steps = ("StepCount", "Apple Watch", "1 08:00", "1 08:10", 600), ("StepCount", "Connect", "1 00:00", "1 23:59", 700)
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "diary.csv").write_text(DIARY.replace(" | ", "\n"))
    with zipfile.ZipFile(tmp_path / "study" / "p2_export.zip", "w") as archive:
        archive.writestr("apple_health_export/export.xml", health(*steps))
    assert series(read(name="study"), "steps", "p2") == {"03-01": 600}


def test_of_features_by_suffix_only_the_days_own_are_taken(read):
    steps, sleep = (
        "f_steps:fitbit_steps_intraday_rapids_sumsteps",
        "f_slp:fitbit_sleep_summary_rapids_sumdurationasleepmain",
    )
    table = (
        f"pid,date,{steps}:allday,{steps}_norm:allday,{steps}:14dhist,{sleep}:allday | p1,2021-03-01,900,0.5,7000,400"
    )
    cube = read({"diary.csv": DIARY, "features.csv": table})
    assert {name: series(cube, name) for name in cube.daily} == {
        "steps": {"03-01": 900},
        "sleep_minutes": {"03-02": 400},
    }


def test_a_night_that_ggir_rejected_is_missing(read):
    rows = "ID,calendar_date,sleeponset,wakeup,SleepDurationInSpt,cleaningcode"
    rows += " | p1,1/3/2021,23,31,7,1 | p1,2/3/2021,23,31,8,2"
    assert series(read({"diary.csv": DIARY, "part4_nightsummary_sleep_full.csv": rows}), "sleep_minutes") == {
        "03-02": 420
    }


def test_qualtrics_legacy_header(read):
    rows = [
        "V1,V8,V9,pid,Q1",
        "ResponseID,StartDate,EndDate,pid,How stressed?",
        "R_1,2021-03-01 20:00,2021-03-01 20:05,p1,4",
    ]
    assert read(" | ".join(rows), target="Q1").reports["Q1"].item() == 4
