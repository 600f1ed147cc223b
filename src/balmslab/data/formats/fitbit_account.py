"""Fitbit's account export, as Google Takeout and PMData have it: JSON files of one kind of record each.

Sleep is on the local clock, and dated by waking. Minute files name no zone, and are UTC.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from balmslab.data import records, wear
from balmslab.data.channels import adds_up
from balmslab.data.days import Columns, Frames, side_by_side
from balmslab.data.formats.form import NAMELESS, Feed, Form, Signal, feeds_of, has
from balmslab.data.nights import Nights
from balmslab.data.notes import Notes
from balmslab.data.raw.folders import File, Folder
from balmslab.data.raw.reading import read_sheet
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source
from balmslab.errors import UserError

NAME = "Fitbit's account export"
KNOWN_AT = {
    **dict.fromkeys(["sleep_minutes", "sleep_efficiency", "deep_sleep_minutes", "rem_sleep_minutes"], "woke_at"),
    **dict.fromkeys(["sleep_score", "sleep_resting_hr"], "sleep_scored_at"),
}
_ZONES = {
    "IN_DEFAULT_ZONE_1": "fat_burn_minutes",
    "IN_DEFAULT_ZONE_2": "cardio_minutes",
    "IN_DEFAULT_ZONE_3": "peak_minutes",
}
_ACTIVITY = ["sedentary_minutes", "lightly_active_minutes", "moderately_active_minutes", "very_active_minutes"]
_STREAMS = {
    "steps": ("steps", 1),
    "calories": ("calories", 1),
    "distance": ("distance_km", 1e-5),
    "heart_rate": ("heart_rate", 1),
}
RECORDS = [*_ACTIVITY, "resting_heart_rate", "time_in_heart_rate_zones", "sleep", "exercise", *_STREAMS]
# How the name of each night's summary begins, and its column and channel.
_SUMMARIES = {
    "daily heart rate variability summary": ("rmssd", "hrv_rmssd"),
    "daily spo2": ("average_value", "blood_oxygen"),
    "daily respiratory rate summary": ("daily_respiratory_rate", "respiratory_rate"),
}
_NAME = re.compile(rf"({'|'.join(RECORDS)})(-[\d-]+)?( ?\(\d+\))?\.json", re.IGNORECASE)
_ROOT = re.compile(
    r"(.*/)?(takeout[^/]*/(fitbit|google health)|myfitbitdata/[^/]+|fitbit(?=/global export data))/", re.IGNORECASE
)


def claims(files: list[File]) -> dict[PurePosixPath, list[File]]:
    """Each export's folder and its files. Of those that Takeout wrote, most are neither read nor wanted."""
    own = [file for file in files if _NAME.fullmatch(file.path.name) and _looks_like_fitbits(file)]
    whole = {PurePosixPath(start[0]) for file in own if (start := _ROOT.match(str(file.path)))}
    found: dict[PurePosixPath, list[File]] = defaultdict(list)
    for file in files:
        if root := next((folder for folder in file.path.parents if folder in whole), None):
            found[root].append(file)
        elif file.path.name.lower().startswith(("sleep_score.", *_SUMMARIES)) and _is_a_summary(file):
            found[file.path.parent].append(file)
    for file in (file for file in own if whole.isdisjoint(file.path.parents)):
        found[file.path.parent].append(file)
    return found


def feeds(path: PurePosixPath, files: list[File], source: Source, notes: Notes) -> Iterator[Feed]:
    daily, slots = read_export(Folder(files), source, notes)
    known_at = KNOWN_AT.copy()
    for start, (column, channel) in _SUMMARIES.items():
        own = (file for file in files if file.path.name.lower().startswith(start) and file.suffix == ".csv")
        if sheets := [read_sheet(file, source, notes, ["timestamp"]).dated("timestamp") for file in own]:
            values = pd.concat(
                sheet.numbers(column).set_axis(sheet.times("timestamp").dt.normalize()) for sheet in sheets
            )
            daily, known_at[channel] = (
                daily.join(values.groupby(level=0).last().rename(channel), how="outer"),
                "woke_at",
            )
    daily = daily.rename_axis("date").assign(woke_at=daily.get("woke_at", pd.NaT))
    return feeds_of((daily, slots), known_at, NAME, path)


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    """The tables that newer exports have. They are reached only where there is no JSON, which says the same."""
    if not has(sheet, "timestamp", "beats per minute"):
        return None
    signal = Signal("resting_hr" if "resting" in path.name.lower() else "heart_rate")
    return [Form(sheet, NAME, "device", signals={"beats per minute": signal})]


def read_export(folder: Folder, source: Source, notes: Notes) -> Frames:
    """One person's daily frame (by date) and half-hourly frame (by date and slot). Any file may be absent."""
    read = partial(_read_json, folder)
    days: list[Columns | None] = [_by_day(read(name, partial(_amounts, name)), notes) for name in _ACTIVITY]
    days.append(_by_day(read("resting_heart_rate", _resting_heart_rate), notes))
    days.append(_by_day(read("time_in_heart_rate_zones", _heart_rate_zones), notes))
    if (logs := read("sleep", _sleep_logs)) is not None:
        days.append(_sleep(_distinct(logs, "logId", "sleep logs", notes), notes))
    if scores := folder.find("sleep_score"):
        days.append(_sleep_score(read_sheet(scores, source, notes, ["timestamp"]).dated("timestamp")))
    if (logs := read("exercise", _exercise_logs)) is not None:
        logs = _distinct(logs, "logId", "exercise logs", notes)
        days.append(logs["exercise_minutes"].groupby(_local(logs["time"], source).normalize()).sum())
    slots = []
    for name, (channel, factor) in _STREAMS.items():
        if (rows := read(name, partial(_amounts, "value"))) is not None:
            rows = _distinct(rows, "time", "minute records", notes)
            values = wear.without_impossible(channel, rows["value"] * factor, notes, whole_days=False)
            time = _local(rows["time"], source)
            timed = pd.DataFrame({"participant": NAMELESS, "start": time, "end": time, "value": values.to_numpy()})
            by_day, by_slot = records.by_day_and_half_hour(timed.dropna(), total=adds_up(channel))
            days.append(by_day.droplevel(0).rename(channel))
            slots.append(by_slot.droplevel(0).rename(channel))
    daily, half_hours = side_by_side(days, slots)
    if {"exercise_minutes", "sedentary_minutes"} <= set(daily):  # no log on a worn day is no exercise
        daily.loc[(daily["sedentary_minutes"] < 1440) & daily["exercise_minutes"].isna(), "exercise_minutes"] = 0
    if {"moderately_active_minutes", "very_active_minutes"} <= set(daily):
        daily["active_minutes"] = daily["moderately_active_minutes"] + daily["very_active_minutes"]
    return daily, half_hours


def local_time(utc: pd.Series, zone: str) -> pd.DatetimeIndex:
    """UTC stamps as naive local times. Converting from UTC is never ambiguous, even when the clocks change."""
    return pd.DatetimeIndex(utc).tz_localize("UTC").tz_convert(zone).tz_localize(None)


def _local(utc: pd.Series, source: Source) -> pd.DatetimeIndex:
    if source.timezone is None:
        raise UserError(
            f"The minutes of {NAME} are in UTC. Set `timezone` to where the participants lived, such as Europe/Oslo."
        )
    return local_time(utc, source.timezone)


def _looks_like_fitbits(file: File) -> bool:
    with file.open() as stream:
        return bool(re.search(rb'"(dateTime|logId)"', stream.read(2000)))


def _is_a_summary(file: File) -> bool:
    with file.open() as stream:
        return bool(re.search(rb"timestamp.(sleep_log_entry_id|rmssd|average_value|daily_resp)", stream.read(200)))


def _read_json(folder: Folder, name: str, parse: Callable[[list[dict]], pd.DataFrame]) -> pd.DataFrame | None:
    """The records of all the files of one kind. Whatever goes wrong becomes one message that names the file."""
    frames = []
    for file in folder.files:
        if (found := _NAME.fullmatch(file.path.name)) and found[1].lower() == name:
            try:
                with file.open() as stream:
                    content = json.load(stream)
                frames += [parse(content)] if content else []
            except KeyError as error:
                raise UserError(f"{file} has no {error} field.") from error
            except (ValueError, TypeError, AttributeError, OverflowError) as error:
                raise UserError(f"Cannot read {file}: {str(error).partition(' You might')[0]}") from error
    return pd.concat(frames, ignore_index=True) if frames else None


def _times(stamps: Any) -> pd.Series:
    """Takeout writes 03/18/24 04:20:00, with the month first, in all but its sleep logs."""
    text = pd.Series(stamps, dtype="str")
    times = pd.to_datetime(text, format="%m/%d/%y %H:%M:%S" if "/" in str(text.iloc[0]) else "ISO8601", utc=True)
    if not (plausible := times.dt.year.between(1900, 2200)).all():
        raise ValueError(f"record {plausible.argmin() + 1} has no plausible time")
    return times.dt.tz_localize(None).astype("datetime64[us]")


def _dated(content: list[dict], values: Any) -> pd.DataFrame:
    return pd.DataFrame(values, dtype=float).assign(time=_times([record["dateTime"] for record in content]))


def _amounts(name: str, content: list[dict]) -> pd.DataFrame:
    values = (record["value"] for record in content)
    return _dated(content, {name: [float(value["bpm"] if isinstance(value, dict) else value) for value in values]})


def _resting_heart_rate(content: list[dict]) -> pd.DataFrame:
    return _dated(content, {"resting_hr": [float(record["value"]["value"] or 0) for record in content]})


def _heart_rate_zones(content: list[dict]) -> pd.DataFrame:
    """A custom zone overlaps these."""
    zones = [record["value"]["valuesInZones"] for record in content]
    return _dated(content, {name: [float(each.get(zone, "nan")) for each in zones] for zone, name in _ZONES.items()})


def _by_day(rows: pd.DataFrame | None, notes: Notes) -> pd.DataFrame | None:
    if rows is None:
        return None
    rows = rows.set_index(rows["time"].dt.normalize()).drop(columns="time")
    repeated = rows.index.duplicated(keep="last")
    notes.add("dropped", "daily Fitbit records", "the date is repeated; the last record is kept", repeated.sum())
    return rows[~repeated]


def _sleep_logs(content: list[dict]) -> pd.DataFrame:
    def stage(name: str) -> list[float]:  # a "classic" log has no stages
        summaries = (log.get("levels", {}).get("summary", {}) for log in content)
        return [float(summary.get(name, {}).get("minutes", "nan")) for summary in summaries]

    logs = pd.DataFrame(content).rename(columns={"isMainSleep": "mainSleep"})
    return pd.DataFrame(
        {
            "logId": logs["logId"].astype("str"),
            "participant": NAMELESS,
            "start": _times(logs["startTime"]),
            "end": _times(logs["endTime"]),
            "main": logs.reindex(columns=["mainSleep"])["mainSleep"].astype(float),
            "sleep_minutes": logs["minutesAsleep"].astype(float),
            "sleep_efficiency": logs["efficiency"].astype(float),
            "deep_sleep_minutes": stage("deep"),
            "rem_sleep_minutes": stage("rem"),
        }
    )


def _sleep(logs: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    nights = Nights.of(logs)
    notes.add(
        "merged", "sleep logs", "not the day's main sleep; counted in nap_minutes", (~nights.records["night"]).sum()
    )
    columns = {
        "sleep_minutes": nights.total(logs["sleep_minutes"]),
        "sleep_efficiency": nights.level(logs["sleep_efficiency"]),
        **{name: nights.total(logs[name]) for name in ("deep_sleep_minutes", "rem_sleep_minutes")},
        "nap_minutes": nights.naps(logs["sleep_minutes"]),
        "woke_at": nights.woke,
    }
    return pd.DataFrame({name: values.droplevel(0) for name, values in columns.items()})


def _sleep_score(sheet: Sheet) -> pd.DataFrame:
    scores = pd.DataFrame(
        {
            "sleep_score": sheet.numbers("overall_score"),
            "sleep_resting_hr": sheet.numbers("resting_heart_rate"),
            "sleep_scored_at": sheet.times("timestamp"),  # it ends in Z, but is the local time of waking
            "duration": sheet.numbers("duration_score"),
        }
    ).sort_values(["duration", "sleep_scored_at"], ascending=False)
    scores = scores.drop(columns="duration").set_axis(scores["sleep_scored_at"].dt.normalize())
    shorter = scores.index.duplicated()
    sheet.notes.add("dropped", "sleep scores", "a second score on one date; the longer sleep's is kept", shorter.sum())
    return scores[~shorter]


def _exercise_logs(content: list[dict]) -> pd.DataFrame:
    logs = pd.DataFrame(content)
    minutes = logs["activeDuration"].astype(float) / 60_000
    return pd.DataFrame(
        {"logId": logs["logId"].astype("str"), "time": _times(logs["startTime"]), "exercise_minutes": minutes}
    )


def _distinct(rows: pd.DataFrame, key: str, what: str, notes: Notes) -> pd.DataFrame:
    repeated = rows[key].duplicated()
    notes.add("dropped", what, f"a duplicate: its {key} is repeated", repeated.sum())
    return rows[~repeated]
