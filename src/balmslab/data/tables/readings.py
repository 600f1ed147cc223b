"""A sensor's rows as days: one value for each, or several readings within it."""

from dataclasses import replace

import pandas as pd

from balmslab.data import records, wear
from balmslab.data.channels import adds_up
from balmslab.data.days import DAY
from balmslab.data.formats.form import Feed
from balmslab.data.source import advice
from balmslab.data.tables.measures import Measure
from balmslab.data.tables.roles import Decision
from balmslab.errors import UserError

_REPEATED_HOUR = 0.02  # the share of readings that may share a time, as they do when the clocks go back


def feed_of(sensor: Decision, days: pd.DataFrame) -> Feed:
    measure, days = sensor.measure, days.reindex(columns=[*DAY, "value", "known"]).astype({"known": "datetime64[ns]"})
    return Feed(sensor.name, days, None, measure.label, measure.heading, measure.form.format)


def are_within_days(rows: pd.DataFrame) -> bool:
    """A value that is only repeated through the day, as beside each of several reports, is the day's value."""
    if rows["time"].isna().all():
        return False
    if "end" in rows and (lengths := rows["end"] - rows["time"]).notna().any():
        return bool(lengths.median() < pd.Timedelta(hours=20))
    by = [*DAY, *(["rank"] if "rank" in rows else [])]
    spans = rows[rows.duplicated(by, keep=False)].groupby(by)["value"].agg(["min", "max"]).query("max != 0")
    return bool((spans["min"] != spans["max"]).mean() >= 0.5)


def within_days(sensor: Decision, rows: pd.DataFrame, *, on_a_grid: bool) -> Feed:
    channel, total, notes = sensor.name, adds_up(sensor.name), sensor.measure.form.sheet.notes
    has_ends, how = "end" in rows and rows["end"].notna().any(), "summed" if total else "averaged"
    rows = rows.assign(start=rows["time"].fillna(rows["date"]))  # a stamp at midnight may be written as a date
    rows["end"] = rows["end"].fillna(rows["start"]) if has_ends else rows["start"]
    moment = ["participant", "start", "end", *(["rank"] if "rank" in rows else [])]
    rows = rows.drop_duplicates([*moment, "value"])
    if not has_ends:
        if rows.duplicated(moment).mean() > _REPEATED_HOUR:
            raise _conflict(sensor.measure, rows, moment)
        rows = records.counted_once(rows, total=total)
        if total and records.is_counter(rows):
            rows, how = rows.assign(value=records.rises(rows)), "a counter, so its rises are summed"
        elif on_a_grid:
            rows = rows.assign(end=rows["end"] + _interval(rows))
    rows = rows.assign(value=wear.without_impossible(channel, rows["value"], notes, whole_days=False))
    rows = rows.dropna(subset="value")
    if has_ends:
        kept = records.counted_once(rows, total=total)
        notes.add("merged", f"records of {channel}", "another record or device covers that time", len(rows) - len(kept))
        rows, how = kept, f"{how}, each moment once"
    days, slots = (each.rename("value").reset_index() for each in records.by_day_and_half_hour(rows, total=total))
    return replace(feed_of(sensor, days), slots=slots, combined=how, known="each half hour, as it ends")


def once_a_day(sensor: Decision, rows: pd.DataFrame) -> Feed:
    if not rows.duplicated(DAY).any():
        return feed_of(sensor, rows)
    form = sensor.measure.form
    rows = rows.assign(value=wear.without_impossible(sensor.name, rows["value"], form.sheet.notes))
    rows = rows.dropna(subset="value")
    if "rank" in rows:
        rank = rows["rank"].mask(rows["value"] == 0, rows["rank"].max() + 1)  # a watch left at home gives way
        rows = rows[rank == rank.groupby([rows[name] for name in DAY]).transform("min")]
    rows = rows.drop_duplicates([*DAY, "value"])
    if form.kind == "device":  # a later export has the whole of a day that an earlier one cut short
        rows = (rows.sort_values("value") if adds_up(sensor.name) else rows).drop_duplicates(DAY, keep="last")
    elif rows.duplicated(DAY).any():
        raise _conflict(sensor.measure, rows, DAY)
    return replace(feed_of(sensor, rows), combined="one a day; a repeat counts once")


def _interval(rows: pd.DataFrame) -> pd.Timedelta:
    """Readings on a regular grid are stamped with the start of the time that they cover."""
    gaps = rows.sort_values("start").groupby("participant")["start"].diff()
    gaps = gaps[gaps > pd.Timedelta(0)]
    if gaps.empty or (step := gaps.min()) > pd.Timedelta(hours=12):
        return pd.Timedelta(0)
    on_grid = ((rows["start"] - rows["start"].dt.normalize()) % step == pd.Timedelta(0)).mean() > 0.95
    return step if on_grid and (gaps == step).mean() > 0.5 else pd.Timedelta(0)


def _conflict(measure: Measure, rows: pd.DataFrame, by: list[str]) -> UserError:
    second, moments = rows.duplicated(by).idxmax(), rows.groupby(by, dropna=False).ngroup()
    (sheet, number), row = measure.place((moments == moments[second]).idxmax()), rows.loc[second]
    where = f"row {number}" + ("" if sheet is measure.place(second)[0] else f" of {sheet.label}")
    problem = f"differs from {where}, which is also {row['participant']}'s on {row['date']:%Y-%m-%d}"
    line = advice("ignore", [measure.heading])
    return UserError(
        f"{measure.describe(second, problem)}. Correct one, leave the column out with {line}, or name what tells the "
        "rows apart: `columns: {participant: ..., time: ..., device: ...}`."
    )
