"""Garmin Connect's reports as CSV, and the daily and sleep files of its account export. A night is dated by waking."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from balmslab.data.formats.form import SECONDS, Form, Signal, first_of, has, nightly
from balmslab.data.raw.sheets import Sheet

NAME = "Garmin"
_SLEEP_REPORT = nightly(
    {
        "Score": "sleep_score",
        "Duration": "sleep_minutes",
        "Resting Heart Rate": "resting_hr",
        "Pulse Ox": "blood_oxygen",
        "Respiration": "respiratory_rate",
    }
)
_STAGES = {f"{stage}SleepSeconds": (f"{stage}_sleep_minutes", SECONDS) for stage in ("deep", "light", "rem")}
_SLEEP_FILE = nightly(
    {
        **_STAGES,
        "asleep": ("sleep_minutes", SECONDS),
        "awakeSleepSeconds": ("awake_minutes", SECONDS),
        "sleepScores.overallScore": "sleep_score",
        "averageRespiration": "respiratory_rate",
    }
)
_DAILY_FILE = {
    "totalSteps": Signal("steps"),
    "totalKilocalories": Signal("calories"),
    "activeKilocalories": Signal("active_calories"),
    "totalDistanceMeters": Signal("distance_km", 0.001),
    "currentDayRestingHeartRate": Signal("resting_hr"),  # restingHeartRate is a week's mean
    "steps": Signal("steps"),
    "distanceInMeters": Signal("distance_km", 0.001),
    "restingHeartRateInBeatsPerMinute": Signal("resting_hr"),
    "moderateIntensityMinutes": Signal("moderately_active_minutes"),
    "vigorousIntensityMinutes": Signal("very_active_minutes"),
}
_OTHERS = {"": "one of Garmin's lesser figures"}


def tables(document: Any) -> Iterator[tuple[str, list[Any]]]:
    rows = (
        [row for row in document if isinstance(row, dict) and "calendarDate" in row]
        if isinstance(document, list)
        else []
    )
    if any({"totalKilocalories", "deepSleepSeconds"} & row.keys() for row in rows):
        yield "", rows


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    if title := next((name for name in sheet.cells if re.match(r"sleep score \d", name, re.IGNORECASE)), None):
        roles = {"date": title, "bed_time": "Bedtime", "wake_time": "Wake Time"}
        return [Form(sheet, NAME, "device", roles, signals=_SLEEP_REPORT, left_out=_OTHERS, sleep_date="waking")]
    if has(sheet, "date", "Actual", "Goal") and "steps" in path.stem.lower():
        return [Form(sheet, NAME, "device", signals={"Actual": Signal("steps")}, left_out=_OTHERS)]
    if has(sheet, "Activity Type", "Date", "Title"):
        return [Form(sheet, NAME, "device", left_out={"": "a workout's figures are in the day's already"})]
    if has(sheet, "calendarDate", "deepSleepSeconds"):
        asleep = pd.DataFrame([sheet.numbers(name) for name in _STAGES if name in sheet]).sum(min_count=1)
        sheet, roles = sheet.assign({"asleep": asleep}), {"date": "calendarDate"}
        return [Form(sheet, NAME, "device", roles, signals=_SLEEP_FILE, left_out=_OTHERS, sleep_date="waking")]
    if "calendarDate" in sheet and first_of(sheet, "totalKilocalories", "summaryId"):
        return [Form(sheet, NAME, "device", {"date": "calendarDate"}, signals=_DAILY_FILE, left_out=_OTHERS)]
    return None
