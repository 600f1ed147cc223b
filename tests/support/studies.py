"""Made-up studies in each dataset's published layout. Every function writes under ``root`` and returns params."""

import re

import numpy as np
import pandas as pd
import rdata
import yaml
from support import pmdata as pm

from balmslab.data.datasets import globem as gl
from balmslab.data.simulated import simulate

DATES = pd.date_range("2021-03-08", periods=8)  # past the 12th, so that day and month can be told apart
DAYS = DATES.strftime("%Y-%m-%d")


def save(path, columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame(columns)
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_csv(path, index=False)


def at(*times, end=""):
    return [f"{day}T{time}:00{end}" for day in DAYS for time in times]


def noted(cube, pattern):
    """The total count of the notes whose ``action: what: why`` matches a regular expression."""
    notes = cube.notes
    lines = notes["action"] + ": " + notes["what"] + ": " + notes["why"]
    return notes["count"][lines.str.contains(pattern)].sum()


def series(cube, channel, person=None):
    """One person's filled days of a channel, as ``{"03-08": value}``. The default is the first person."""
    values = cube.daily[channel]
    values = (values.sel(participant=person) if person else values[0]).to_series().dropna()
    return dict(zip(values.index.strftime("%m-%d"), values, strict=True))


def pmdata(root):
    folder = pm.study(root) / "p01"
    score = {"overall_score": range(70, 78), "duration_score": 40, "resting_heart_rate": [52, None] * 4}
    save(folder / "fitbit/sleep_score.csv", {"timestamp": at("07:30", end="Z"), **score})
    load = {"perceived_exertion": 7, "duration_min": range(30, 38)}
    save(folder / "pmsys/srpe.csv", {"end_date_time": at("17:00", end="Z"), **load})
    save(folder / "pmsys/injury.csv", {"effective_time_frame": at("08:00", end="Z"), "injuries": "{'hip': 'minor'}"})
    food = {"meals": "Lunch, Dinner", "weight": 70.5, "glasses_of_fluid": 6, "alcohol_consumed": "No"}
    logged = {"date": DATES.strftime("%d/%m/%Y"), "timestamp": DATES.strftime("%d/%m/%Y 21:00:00")}
    save(folder / "googledocs/reporting.csv", logged | food)
    return {"dataset": "pmdata", "data": str(root)}


def globem(root, cohorts=(1, 2)):
    rng = np.random.default_rng(0)
    for cohort in cohorts:
        folder, people = root / f"INS-W_{cohort}", [f"INS-W_{cohort}0{number}" for number in (1, 2)]
        keys = {"pid": np.repeat(people, 8), "date": np.tile(DAYS, 2)}
        files = {"sleep": {gl.WAKING: 450.5}}
        for name, feature in [*gl.FEATURES.values(), ("sleep", gl.SLEEP_BY_SEGMENT)]:
            for segment in ["allday", *gl.SEGMENTS]:
                files.setdefault(name, {})[f"{feature}_norm:{segment}"] = -7
                files[name][f"{feature}:{segment}"] = [*rng.integers(4, 400, 15) / 4, None]
            files[name][f"{feature}_dis:allday"] = "h"
        for name, columns in files.items():
            save(folder / f"FeatureData/{name}.csv", keys | columns)
        ema = {"negative_affect_EMA": [0, 20] * 8} | ({} if cohort == 1 else {"phq4_anxiety_EMA": [6, None] * 8})
        weekly = {"feel_anxious": [0, 3] * 8} if cohort == 1 else {"phq4": 12}
        save(folder / "SurveyData/ema.csv", keys | ema)
        save(folder / "SurveyData/dep_weekly.csv", keys | weekly | {"dep": [True, False] * 8})
        last = {"pid": people, "date": DAYS[-1]}
        save(folder / "SurveyData/dep_endterm.csv", last | {"BDI2": 20, "dep": True})
        save(folder / "SurveyData/post.csv", last | {"PSS_10items_POST": 21, "BRS_POST": [2.8333, 4]})
        save(folder / "ParticipantsInfoData/platform.csv", {"pid": people, "platform": ["ios", "android"]})
    return {"dataset": "globem", "data": str(root)}


def ssaqs(root):
    asked = (DATES + pd.Timedelta(hours=21) - pd.Timestamp("1970")) // pd.Timedelta(seconds=1)  # on the local clock
    for person in ("1", "2"):
        answers = {"timeZoneOffset": -21600, "stress": range(0, 80, 10), "anxiety": [100, None] * 4}
        save(root / person / "daily_questions.csv", {"timeStampStart": asked, **answers})
    folder = root / "1"
    save(folder / "steps.csv", {"timestamp": at("05:59", "06:00", end="Z"), "steps": [10, 1200] * 8})
    levels = ["SEDENTARY", "VERY_ACTIVE"] * 8
    save(folder / "activity_level.csv", {"timestamp": at("18:00", "18:01", end="Z"), "level": levels})
    sleep = {"overall_score": range(70, 78), "deep_sleep_in_minutes": 60}
    save(folder / "sleep.csv", {"timestamp": at("05:30", end="Z"), **sleep})
    hrv = {"rmssd": [40.5, 99, 60.5] * 8, "low_frequency": 1500.25, "high_frequency": 900.125}
    save(folder / "hrv.csv", {"timestamp": at("03:00", "17:00", "23:30"), **hrv})
    save(folder / "oxygen.csv", {"timestamp": at("08:00", "08:01", end="Z"), "value": [95.5, 50] * 8})
    scores = {"STRESS_SCORE": [0, 0, *range(72, 78)], "CALCULATION_FAILED": [True] + [False] * 7}
    save(folder / "stress.csv", {"DATE": at("00:00"), "UPDATED_AT": at("16:20"), **scores})
    save(root / "users-courses.csv", {"userid": [1, 2], "university": [1, 2], "course": ["A1", "B"]})
    save(root / "course-details.csv", {"idcourse": ["A1", "B"], "undergraduate": 1, "semester": [4, 6]})
    return {"dataset": "ssaqs", "data": str(root)}


def stream(path, times, user=0, **columns):
    """A DiversityOne sensor file. ``times`` are whole stamps, or times of day on 2021-03-08."""
    stamps = pd.to_datetime([time if "-" in time else f"{DAYS[0]} {time}" for time in times], format="ISO8601")
    save(path, {"experimentid": "wenetMongolia", "userid": user, "timestamp": stamps, **columns})


def diversityone(root, suffix=".csv"):
    site, times = root / "Site_Ulan-Bator_MN", at("09:00", "09:10")
    diary = {"experimentid": "wenetMongolia", "userid": [0] * 24 + [1] * 24}
    diary["instancetimestamp"] = pd.to_datetime(at("08:00", "12:00", "22:00") * 2)
    answers = {"A1": [2, None, None] * 16, "A7": [None, None, 1, None, None, 5] * 8}
    save(site / f"Diachronic-Interactions/timediaries{suffix}", diary | answers)
    sensors = {
        "Motion/stepcounter": {"value": range(1000, 9000, 500)},
        "Device-usage/screen": {"status": ["SCREEN_ON", "SCREEN_OFF"] * 8},
        "App-usage/application": {"applicationname": ["mail", "café"] * 8},
        "Motion/activities": {"label": ["Still", "OnFoot"] * 8},
        "Motion/accelerometer": {"x": 0.25, "y": 0.5, "z": 9.75},
        "Position/location_rd": {"latitude": [47.9185, 47.9305] * 8, "longitude": 106.9175},
        "Connectivity/wifinetworks": {"address": ["a", "b"] * 8},
        "Connectivity/bluetooth": {"address": "c"},
    }
    for name, columns in sensors.items():
        stream(site / f"Sensors/{name}{suffix}", times, **columns)
    return {"dataset": "diversityone", "data": str(root)}


def table(root):
    rng = np.random.default_rng(0)
    keys = {"id": np.repeat(["007", "Zoë"], 8), "date": np.tile(DAYS, 2)}
    sensors = {"steps": rng.integers(900, 15000, 16), "sleep_hours": [None, *rng.integers(20, 36, 15) / 4]}
    save(root / "watch.csv", keys | sensors | {"skin_temp": rng.normal(33, 1, 16).round(2)})
    save(root / "diary.csv", keys | {"time": "08:30", "stress": rng.integers(1, 6, 16), "mood": [2, 4] * 8})
    return {"dataset": "table", "data": str(root), "target": "stress", "scale": [1, 5]}


def insa(root):
    """Laid out as emaFINAL.RData is: a row has a day, its evening's diary, and the night after."""
    rng, days = np.random.default_rng(0), np.tile((DATES - pd.Timestamp(0)).days.to_numpy(float), 2)
    hours = {"StartedTime": 21.5, "StartTime": 23, "EndTime": 31}
    rows = {"ID": np.repeat(["s001", "s002"], 8), "ActivityDate": days, "sex": "F", "age": 17.0, "BMI": 21.0}
    rows |= {name: days * 86400 + hour * 3600 for name, hour in hours.items()} | {"TST": 400.0 + np.arange(16)}
    rows |= dict.fromkeys(["WASO", "light", "deep", "rem", "SE", "HR_NREM", "HR_REM"], 70.0) | {"TIB": 480.0}
    rows |= {name: rng.integers(1, 6, 16).astype(float) for name in ("stress", "worry", "mood", "PsyDist.cm")}
    table = pd.DataFrame(rows | {"TotalSteps": 5000.0, "insomnia": np.repeat([0.0, 1.0], 8)}).astype(
        {"ID": object, "sex": object}
    )
    rdata.write_rda(root / "emaFINAL.RData", {"ema": table})
    return {"dataset": "insa", "data": str(root)}


def simulated(root):
    return {"dataset": "simulated", "sim_people": 3, "sim_days": 20}


def cube(root):
    simulate(people=3, days=20).save(root / "cube.nc")
    return {"dataset": "cube", "data": str(root / "cube.nc")}


def people(cube):
    return cube.daily["participant"].to_numpy().tolist()


def roles(cube):
    """What became of each column."""
    return dict(zip(cube.dictionary["column"], cube.dictionary["role"], strict=True))


def pasted(message, key):
    """The params of the line for ``key`` that a message offers."""
    return yaml.safe_load(re.search(f"`({key}: .*?)`", str(message))[1])
