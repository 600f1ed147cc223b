"""Fitbit's account export: one function a kind of file, each giving a frame on the local clock."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from balmslab.data.channels import Channel
from balmslab.data.days import Frames, side_by_side
from balmslab.data.notes import Notes
from balmslab.data.raw.folders import Folder
from balmslab.data.raw.sheets import Sheet, optional_file, read_sheet
from balmslab.data.source import Source
from balmslab.errors import UserError

CHANNELS = {
    "lightly_active_minutes": Channel("Light activity", "min", "wearable"),
    "moderately_active_minutes": Channel("Moderate activity", "min", "wearable"),
    "very_active_minutes": Channel("Vigorous activity", "min", "wearable"),
    "exercise_minutes": Channel("Recorded exercise", "min", "wearable"),
    "fat_burn_minutes": Channel("Time in the fat-burn heart rate zone", "min", "wearable"),
    "cardio_minutes": Channel("Time in the cardio heart rate zone", "min", "wearable"),
    "peak_minutes": Channel("Time in the peak heart rate zone", "min", "wearable"),
    "rem_sleep_minutes": Channel("REM sleep", "min", "wearable"),
    "nap_minutes": Channel("Naps", "min", "wearable"),
    "sleep_resting_hr": Channel("Resting heart rate in the sleep score", "bpm", "wearable"),
}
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
# File, channel, how minutes add up, and the factor to the channel's unit.
_STREAMS = [
    ("steps.json", "steps", "sum", 1),
    ("calories.json", "calories", "sum", 1),
    ("distance.json", "distance_km", "sum", 1e-5),
    ("heart_rate.json", "heart_rate", "mean", 1),
]


def read_export(folder: Folder, zone: str, source: Source, notes: Notes) -> Frames:
    """One person's daily frame (by date) and half-hourly frame (by date and slot). Any file may be absent."""
    read = partial(_read_json, folder, notes)
    days = [read(f"{name}.json", partial(_activity, name)) for name in _ACTIVITY]
    days.append(read("resting_heart_rate.json", _resting_heart_rate))
    days.append(read("time_in_heart_rate_zones.json", _heart_rate_zones))
    days.append(read("sleep.json", _sleep))
    if scores := optional_file(folder, "sleep_score.csv", notes):
        days.append(_sleep_score(read_sheet(scores, source, notes, ["timestamp"]).dated("timestamp")))
    days.append(read("exercise.json", partial(_exercise, zone)))
    slots = []
    for name, channel, how, factor in _STREAMS:
        if (stream := read(name, partial(_stream, zone))) is not None:
            stream, date = stream.rename(channel) * factor, stream.index.normalize()
            days.append(stream.groupby(date).agg(how))
            slots.append(stream.groupby([date, stream.index.hour * 2 + stream.index.minute // 30]).agg(how))
    return _without_unworn_days(*side_by_side(days, slots), notes)


def _read_json(folder: Folder, notes: Notes, name: str, parse: Callable[[list[dict], Notes], Any]) -> Any:
    """A file's records, parsed, or None if it has none. Whatever goes wrong becomes one message that names it."""
    file = optional_file(folder, name, notes)
    if file is None:
        return None
    try:
        with file.open() as stream:
            records = json.load(stream)
        return parse(records, notes) if records else None
    except KeyError as error:
        raise UserError(f"{file} has no {error} field.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(f"Cannot read {file}: {str(error).partition(' You might')[0]}") from error


def _without_unworn_days(daily: pd.DataFrame, intraday: pd.DataFrame, notes: Notes) -> Frames:
    """Fitbit reports a day in the drawer as 1,440 sedentary minutes, no steps and a basal calorie burn."""
    sedentary = daily.reindex(columns=["sedentary_minutes"]).squeeze(axis=1)
    unworn = sedentary >= 1440
    notes.add("dropped", "days of activity", "1,440 sedentary minutes means that the watch was not worn", unworn.sum())
    daily.loc[unworn, daily.columns.intersection([*_ACTIVITY, *_ZONES.values(), "calories"])] = float("nan")
    for channel in intraday.columns.drop("heart_rate", errors="ignore"):
        idle = unworn & ~(daily[channel] > 0)
        daily.loc[idle, channel] = float("nan")
        intraday.loc[intraday.index.isin(daily.index[idle], level="date"), channel] = float("nan")
    for logged in daily.columns.intersection(["exercise_minutes"]):
        daily.loc[(sedentary < 1440) & daily[logged].isna(), logged] = 0
    if {"moderately_active_minutes", "very_active_minutes"} <= set(daily):
        daily["active_minutes"] = daily["moderately_active_minutes"] + daily["very_active_minutes"]
    return daily, intraday


def _by_day(records: list[dict], values: Any, notes: Notes) -> Any:
    dates = pd.to_datetime([record["dateTime"] for record in records], format="ISO8601").normalize()
    table = values.set_axis(dates) if isinstance(values, pd.DataFrame) else pd.Series(values, dates)
    repeated = dates.duplicated(keep="last")
    notes.add("dropped", "daily Fitbit records", "the date is repeated; the last record is kept", repeated.sum())
    return table[~repeated]


def _activity(name: str, records: list[dict], notes: Notes) -> pd.Series:
    return _by_day(records, [float(record["value"]) for record in records], notes).rename(name)


def _resting_heart_rate(records: list[dict], notes: Notes) -> pd.Series:
    rate = _by_day(records, [float(record["value"]["value"] or 0) for record in records], notes)
    notes.add("dropped", "resting heart rates", "0 stands for no reading", (rate == 0).sum())
    return rate.where(rate > 0).rename("resting_hr")


def _heart_rate_zones(records: list[dict], notes: Notes) -> pd.DataFrame:
    zones = pd.DataFrame([record["value"]["valuesInZones"] for record in records], dtype=float)
    custom = zones.filter(like="CUSTOM").notna().any(axis=1).sum()
    notes.add("dropped", "custom heart rate zones", "they overlap the default zones, which are kept", custom)
    return _by_day(records, zones.reindex(columns=list(_ZONES)).rename(columns=_ZONES), notes)


def _sleep(records: list[dict], notes: Notes) -> pd.DataFrame:
    """The main sleep of each waking date, with any other sleep as naps. These times are local already."""
    logs = _distinct(pd.DataFrame(records), "logId", "sleep logs", notes)
    logs.index = pd.to_datetime(logs["dateOfSleep"], format="ISO8601")
    logs = logs.astype({"minutesAsleep": float}).sort_values(["mainSleep", "minutesAsleep"], ascending=False)
    is_nap = logs.index.duplicated()
    notes.add("merged", "sleep logs", "not the day's main sleep; counted in nap_minutes", is_nap.sum())
    main = logs[~is_nap]

    def stage(name: str) -> list[float]:  # a "classic" log has no stages
        return [levels["summary"].get(name, {}).get("minutes", float("nan")) for levels in main["levels"]]

    return pd.DataFrame(
        {
            "sleep_minutes": main["minutesAsleep"],
            "sleep_efficiency": main["efficiency"].astype(float),
            "deep_sleep_minutes": stage("deep"),
            "rem_sleep_minutes": stage("rem"),
            "nap_minutes": logs[is_nap]["minutesAsleep"].groupby(level=0).sum().reindex(main.index, fill_value=0),
            "woke_at": pd.to_datetime(main["endTime"], format="ISO8601"),
        },
        index=main.index,
    )


def _sleep_score(sheet: Sheet) -> pd.DataFrame:
    scores = pd.DataFrame(
        {
            "sleep_score": sheet.numbers("overall_score"),
            "sleep_resting_hr": sheet.numbers("resting_heart_rate").where(lambda rate: rate > 0),
            "sleep_scored_at": sheet.times("timestamp"),  # it ends in Z, but is the local time of waking
            "duration": sheet.numbers("duration_score"),
        }
    ).sort_values(["duration", "sleep_scored_at"], ascending=False)
    scores = scores.drop(columns="duration").set_axis(scores["sleep_scored_at"].dt.normalize())
    shorter = scores.index.duplicated()
    sheet.notes.add("dropped", "sleep scores", "a second score on one date; the longer sleep's is kept", shorter.sum())
    return scores[~shorter]


def _exercise(zone: str, records: list[dict], notes: Notes) -> pd.Series:
    logs = _distinct(pd.DataFrame(records), "logId", "exercise logs", notes)
    minutes = logs["activeDuration"].astype(float) / 60_000
    return minutes.groupby(local_time(logs["startTime"], zone).normalize()).sum().rename("exercise_minutes")


def _stream(zone: str, records: list[dict], notes: Notes) -> pd.Series:
    """A minute or second file, whose stamps name no zone and are UTC."""
    stamps, values = [record["dateTime"] for record in records], (record["value"] for record in records)
    readings = [float(value["bpm"] if isinstance(value, dict) else value) for value in values]
    rows = _distinct(pd.DataFrame({"dateTime": stamps, "value": readings}), "dateTime", "minute records", notes)
    return rows["value"].set_axis(local_time(rows["dateTime"], zone))


def local_time(stamps: pd.Series, zone: str) -> pd.DatetimeIndex:
    """UTC stamps as naive local times. Converting from UTC is never ambiguous, even when the clocks change."""
    times = pd.DatetimeIndex(pd.to_datetime(stamps, format="ISO8601", utc=True))
    if times.hasnans:
        raise ValueError(f"record {times.isna().argmax() + 1} has no {stamps.name}")
    return times.tz_convert(zone).tz_localize(None)


def _distinct(rows: pd.DataFrame, key: str, what: str, notes: Notes) -> pd.DataFrame:
    repeated = rows[key].duplicated()
    notes.add("dropped", what, f"a duplicate: its {key} is repeated", repeated.sum())
    return rows[~repeated]
