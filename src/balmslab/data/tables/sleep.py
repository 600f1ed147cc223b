"""When a table's nights began and ended, as far as it shows, and their values by the day of waking."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from balmslab.data import wear
from balmslab.data.channels import adds_up
from balmslab.data.days import DAY, NOON
from balmslab.data.formats.form import Feed
from balmslab.data.nights import Nights
from balmslab.data.tables import readings
from balmslab.data.tables.layout import Table
from balmslab.data.tables.roles import Decision
from balmslab.data.tables.times import dates_by_evening

_ONE_DAY, _USUAL_NIGHT = pd.Timedelta(days=1), pd.Timedelta(hours=8)


def with_times(table: Table, rows: pd.DataFrame, asleep: pd.Series, *, all_sleep: bool) -> pd.DataFrame:
    """With ``bed`` and ``woke``, and whether the file shows the ``waking``, or at least the ``start``.

    Where it shows neither, a night ends at noon: as the other rows' do, or else on the day that `sleep_date` says.
    """
    times = rows.reindex(columns=["time", "bed", "woke", "end"]).astype("datetime64[ns]")
    bed, woke, hour = times["bed"], times["woke"].fillna(times["end"]), times["time"].dt.hour
    length = pd.to_timedelta(asleep.reindex(rows.index).clip(0, 1440), "min").dt.round("s")
    in_pieces = woke.isna().all() and readings.are_within_days(rows)
    if times["end"].notna().any() or (all_sleep and woke.notna().any()):
        bed = bed.fillna(times["time"].where(times["time"] < woke))
    elif woke.isna().all() and bed.isna().all():
        at_bedtime = all_sleep and not table.sheet.source.sleep_date and ((hour >= 18) | (hour < 4)).mean() > 0.8
        bed = times["time"] if in_pieces or at_bedtime else bed
    shown = {"waking": woke.notna(), "start": bed.notna()}
    woke = woke.fillna(bed + length.fillna(pd.Timedelta(0) if in_pieces else _USUAL_NIGHT))
    later = (woke.dt.normalize() - rows["date"]).dropna()
    next_day = dates_by_evening(table.form, table.roles) if later.empty else later.median() >= _ONE_DAY
    woke = woke.fillna(rows["date"] + NOON + pd.Timedelta(days=int(next_day)))
    return rows.assign(bed=bed.fillna(woke - length), woke=woke, **shown)


def by_night(sensor: Decision, rows: pd.DataFrame) -> Iterator[Feed]:
    """From ``with_times``. The minutes of sleep bring those of naps, if there are any."""
    form = sensor.measure.form
    rows["value"] = wear.without_impossible(sensor.name, rows["value"], form.sheet.notes, whole_days=False)
    if not (rows["waking"] | rows["start"]).any() and "main" not in rows:
        row = "evening" if dates_by_evening(form, sensor.measure.table.roles) else "waking"
        changes = "" if form.sleep_date or form.sheet.source.sleep_date else "; `sleep_date` changes that"
        known = rows.reindex(columns=["woke", "known"]).astype("datetime64[ns]").max(axis=1)
        own = rows.assign(date=rows["woke"].dt.normalize(), known=known).dropna(subset="value")
        yield replace(
            readings.once_a_day(sensor, own), known=f"at noon, a night being on the row of its {row}{changes}"
        )
        return
    nights = Nights.of(rows.assign(start=rows["bed"], end=rows["woke"]))
    values = nights.total(rows["value"]) if adds_up(sensor.name) else nights.level(rows["value"])
    woke = nights.woke.reindex(values.index)
    reckoned = values.index.isin(pd.MultiIndex.from_frame(nights.records.loc[~rows["waking"], DAY]))
    woke = woke.mask(reckoned, np.maximum(woke, woke.dt.normalize() + NOON))
    feed = readings.feed_of(sensor, pd.DataFrame({"value": values, "known": woke}).reset_index())
    known = "on waking, and dated by it" if rows["waking"].any() else "at noon on the day of waking"
    yield replace(feed, combined="the night's, without naps or overlaps", known=known)
    if sensor.name == "sleep_minutes" and (naps := nights.naps(rows["value"])).any():
        feed = readings.feed_of(sensor, naps.rename("value").reset_index())
        yield replace(feed, channel="nap_minutes", combined="sleep outside the night, summed")
