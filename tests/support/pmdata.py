"""Made-up files in PMData's published layout."""

import json

import pandas as pd

WELLNESS = "effective_time_frame,fatigue,mood,readiness,sleep_duration_h,sleep_quality,soreness,soreness_area,stress"


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def records(values):
    return [{"dateTime": time if " " in time else f"{time} 00:00:00", "value": value} for time, value in values]


def sleep_log(log_id, end, asleep, *, main=True, stages=True):
    summary = {"deep": {"minutes": 61}, "rem": {"minutes": 82}} if stages else {"asleep": {"minutes": asleep}}
    return {
        "logId": log_id,
        "dateOfSleep": end[:10],
        "startTime": (pd.Timestamp(end) - pd.Timedelta(minutes=asleep + 50)).isoformat(),
        "endTime": f"{end}:00.000",
        "minutesAsleep": asleep,
        "timeInBed": asleep + 50,
        "efficiency": 96,
        "mainSleep": main,
        "levels": {"summary": summary},
    }


def wellness(*reports):
    """Each report is a UTC time, a stress answer and optionally a readiness."""
    rows = [f'{time}:00.000Z,3,3,{(*rest, 5)[0]},7,3,3,"[1, 2]",{stress}' for time, stress, *rest in reports]
    return "\n".join([WELLNESS, *rows, ""])


def study(root, people=2, days=20):
    """A small clean study: every day has sedentary time, a resting heart rate, sleep and a report."""
    dates = pd.date_range("2021-01-04", periods=days).strftime("%Y-%m-%d")
    for number in range(1, people + 1):
        folder = root / f"p{number:02d}"
        write(folder, "fitbit/sedentary_minutes.json", records((d, str(600 + i)) for i, d in enumerate(dates)))
        write(folder, "fitbit/resting_heart_rate.json", records((d, {"value": 55.0 + number}) for d in dates))
        write(folder, "fitbit/sleep.json", [sleep_log(i, f"{d}T07:00", 400 + i) for i, d in enumerate(dates)])
        reports = [(f"{d}T08:00", 2 + (i + number) % 3) for i, d in enumerate(dates)]
        write(folder, "pmsys/wellness.csv", wellness(*reports))
    return root
