"""Fitabase's exports of Fitbit data, by the day, hour or minute. Times are local, and dates have the month first.

A batch export has the column Id. A single person's files begin with that person's name.
"""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.formats.form import Form, Signal, about_the, first_of, has
from balmslab.data.raw.sheets import Sheet

NAME = "Fitabase"
_DAYS = ["ActivityDate", "ActivityDay", "SleepDay"]
_STEPS = {"ActivityHour": "1h", "ActivityMinute": "1min"}
_OWN = ["StepTotal", "TrackerDistance", "SedentaryMinutes", "TotalSleepRecords", "Calories", "TotalIntensity"]
_SIGNALS = {"TotalDistance": Signal("distance_km"), "CaloriesBMR": Signal("basal_kcal")}
_PARTS = ["Tracker", "LoggedActivities", "VeryActive", "ModeratelyActive", "LightActive", "SedentaryActive"]
_LEFT_OUT = {
    **{f"{part}Distance": "a part of TotalDistance" for part in _PARTS},
    **about_the("log", ["TotalSleepRecords", "LogId", "Duration", "InfoCode"]),
}
_STAGES = {"deep": "deep_sleep_minutes", "rem": "rem_sleep_minutes", "light": "light_sleep_minutes"}


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    form = Form(
        sheet, NAME, "device", defaults={"participant": "Id"}, signals=_SIGNALS, left_out=_LEFT_OUT, date_order="mdy"
    )
    if has(sheet, "date", "value", "logId") or has(sheet, "Time", "Level", "LogId"):
        return [_by_log(form)]
    if has(sheet, "LogId", "StartTime", "Duration", "MinutesAsleep"):
        start = sheet.times("StartTime", "mdy")
        woke = start + pd.to_timedelta(sheet.numbers("Duration", whole=True).where(lambda ms: ms.abs() < 1e9), "ms")
        roles = {"date": "woke", "wake_time": "woke", "bed_time": "StartTime", "time": ""}
        return [replace(form, sheet=sheet.assign({"woke": woke}), roles=roles)]
    if has(sheet, "Time", "Value") and "heartrate" in path.name.lower():
        roles = {"date": "Time", "variable": "", "value": ""}
        return [replace(form, roles=roles, signals={"Value": Signal("heart_rate")})]
    if stamp := first_of(sheet, *_STEPS):
        return [_timed(form, stamp)]
    if (day := first_of(sheet, *_DAYS)) and first_of(sheet, *_OWN):
        if "TotalSleepRecords" in sheet:  # the total holds any nap, and so is not known on waking
            sheet = sheet.dated(day)
            known = sheet.times(day, "mdy").dt.normalize() + pd.Timedelta(days=1)
            sheet = sheet.assign({"known_at": known.where(sheet.numbers("TotalSleepRecords") > 1)})
        return [replace(form, sheet=sheet, roles={"date": day, "known_at": "known_at"}, sleep_date="waking")]
    return None


def _timed(form: Form, stamp: str) -> Form:
    """A wide file has a row for each hour, and a column for each of its minutes."""
    sheet = form.sheet.dated(stamp)
    columns = {"until": sheet.times(stamp, "mdy") + pd.Timedelta(_STEPS[stamp])}
    if minutes := [name for name in sheet.cells if re.fullmatch(r"[A-Za-z]+[0-5]\d", name)]:
        values, what = pd.DataFrame(map(sheet.numbers, minutes)), minutes[0][:-2]
        columns[what] = values.sum(min_count=1) if what.lower() in ("steps", "calories") else values.mean()
        sheet = sheet.only({name: name for name in sheet.cells if name not in minutes})
    return replace(form, sheet=sheet.assign(columns), roles={"date": stamp, "end_time": "until"})


def _by_log(form: Form) -> Form:
    """A row is a minute, in which 1 is asleep, or half a minute with its stage. Each log becomes one row."""
    sheet = form.sheet.dated(stamp := first_of(form.sheet, "date", "Time"))
    if "Level" in sheet:
        level, length = sheet.cells[sheet.name("Level")].str.lower(), 0.5
        minutes = {name: level == stage for stage, name in _STAGES.items()} | {"sleep_minutes": level.isin(_STAGES)}
    else:
        minutes, length = {"sleep_minutes": sheet.numbers("value") == 1}, 1
    times, who = (
        sheet.times(stamp, "mdy"),
        first_of(sheet, sheet.source.columns.get("participant", "Id"), "Id", "participant"),
    )
    log = [sheet.ids(column) for column in filter(None, [who, "logId"])]
    columns = {name: (asleep * float(length)).groupby(log).transform("sum") for name, asleep in minutes.items()}
    columns["began"] = times.groupby(log).transform("min")
    columns["woke"] = times.groupby(log).transform("max") + pd.Timedelta(minutes=length)
    logs = sheet.only({sheet.name(who): who} if who else {}).rows(~pd.concat(log, axis=1).duplicated())
    return replace(form, sheet=logs.assign(columns), roles={"date": "woke", "wake_time": "woke", "bed_time": "began"})
