"""The measures of a researcher's own table as values: channels by day and half hour, and a check on them."""

import numpy as np
import pandas as pd

from balmslab.data.channels import CHANNELS
from balmslab.data.days import DAY, NOON, half_hour
from balmslab.data.notes import Notes
from balmslab.data.raw import dates
from balmslab.data.table_layout import Measure
from balmslab.data.table_names import adds_up, known_channel
from balmslab.errors import UserError

_MISSING_CODES = [-9, -99, -999, -9999]
_BEDTIME = pd.Timedelta(hours=18)
# As a share of the highest rank correlation that the ties allow.
SUSPICIOUS = 0.8


def is_nightly(channel: str) -> bool:
    return "sleep" in channel


def channel_values(name: str, measure: Measure) -> tuple[str, pd.Series]:
    """A measure's channel and its values in that channel's unit. One that is not recognised keeps its name."""
    sheet, column = measure.sheet, measure.column
    channel, factor = known_channel(name) or (name, 1)
    where = f"{measure.heading} in {sheet.label}"
    if channel == "sleep_minutes" and sheet.text(column).str.contains(":").any():
        length = dates.times_of_day(sheet.text(column))
        sheet.refuse(column, length.isna(), "is not hours and minutes, as in 7:30, like other cells")
        sheet.notes.add("inferred", "unit", f"{where} is hours:minutes")
        return channel, (length / pd.Timedelta(minutes=1)).reindex(sheet.cells.index)
    values = sheet.numbers(column, whole=channel in CHANNELS and CHANNELS[channel].units in ("steps", "kcal", "count"))
    coded = values.isin(_MISSING_CODES)
    wrong = values < 0 if channel in CHANNELS else coded & (values[~coded].min() >= 0)
    values = sheet.without(column, values, wrong, "is taken as a code for no value")
    if factor is None:
        typical = values.median()
        units = {"hours": (4, 12, 60), "minutes": (180, 720, 1), "seconds": (10_800, 43_200, 1 / 60)}
        unit = next((unit for unit, (low, high, _) in units.items() if low <= typical <= high), None)
        if unit is None:
            return name, values
        sheet.notes.add("inferred", "unit", f"{where} is in {unit}, since its median is {typical:g}")
        factor = units[unit][2]
    if channel in ("sleep_efficiency", "blood_oxygen") and values.max() <= 1:
        sheet.notes.add("inferred", "unit", f"{where} is a fraction, and becomes a percentage")
        factor = 100
    return channel, values if factor == 1 else (values * factor).round(6)


def by_day(channel: str, parts: list[tuple[Measure, pd.Series]], notes: Notes) -> tuple[pd.DataFrame, pd.Series | None]:
    """A channel by day, with ``known`` (when it was), and by half hour if it is read several times a day.

    A value that is only repeated through the day, as beside each of several reports, is the day's value.
    """
    filled = [measure.keys.assign(value=values)[values.notna()] for measure, values in parts]
    rows = pd.concat(filled, keys=range(len(parts)))
    several = rows[rows.duplicated(DAY, keep=False)]
    varies = several.groupby(DAY)["value"].nunique() > 1
    if not varies.any():
        days = rows.sort_values("woke_at").drop_duplicates(DAY).set_index(DAY)
        why = "the same value again on one day; it counts once"
        notes.add("merged", f"values of {channel}", why, len(rows) - len(days))
        return days[["value", "woke_at"]].rename(columns={"woke_at": "known"}), None

    rows = rows.drop_duplicates([*DAY, "time", "value"])
    untimed = rows["time"].isna().groupby([rows[name] for name in DAY], observed=True).transform("any")
    # Where most days repeat one value, a day that does not holds a slip, and no sum.
    moments = rows[DAY].assign(time=rows["time"].mask(untimed | (varies.mean() < 0.5)))
    if (again := moments.duplicated() & ~moments.assign(value=rows["value"]).duplicated()).any():
        _refuse_conflict(parts, moments, again.idxmax())
    rows = rows.sort_values([*DAY, "time"])
    how = "sum" if adds_up(channel) else "mean"
    notes.add("merged", f"values of {channel}", f"several a day; the day has their {how}", len(rows))
    timed = rows.dropna(subset="time")
    slots = timed.groupby(["participant", timed["time"].dt.normalize().rename("date"), half_hour(timed["time"])])
    if is_nightly(channel):  # sleep from the evening on belongs to the day of waking
        rows["date"] = (rows["time"] - _BEDTIME + pd.Timedelta(days=1)).dt.normalize().fillna(rows["date"])
        rows["woke_at"] = rows["woke_at"].fillna(np.maximum(rows["time"], rows["date"] + NOON))
    return rows.groupby(DAY).agg(value=("value", how), known=("woke_at", "max")), slots["value"].agg(how)


def _refuse_conflict(parts: list[tuple[Measure, pd.Series]], moments: pd.DataFrame, second: tuple[int, int]) -> None:
    first = moments.index[moments.groupby(list(moments), dropna=False).ngroup().pipe(lambda n: n == n[second])][0]
    earlier, measure = parts[first[0]][0], parts[second[0]][0]
    person, date = moments.loc[second, "participant"], moments.loc[second, "date"]
    place = f"row {first[1]}" + ("" if earlier is measure else f", column {earlier.column} of {earlier.sheet.label}")
    problem = f"differs from {place}, which is also {person}'s on {date:%Y-%m-%d}"
    found = measure.sheet.describe(measure.column, pd.Series(True, [second[1]]), problem)
    raise UserError(f"{found}. Correct one, or name what tells them apart: `columns: {{participant: ..., time: ...}}`.")


def warn_of_leaks(daily: pd.DataFrame, reports: pd.DataFrame, target: str, notes: Notes) -> None:
    """Warn of each channel that follows the same day's target more closely than sensors do."""
    answered = reports.dropna(subset=target)
    answered = answered[:: len(answered) // 50_000 + 1]
    beside = daily.reindex(pd.MultiIndex.from_frame(answered[DAY]))
    for channel, values in beside.items():
        ranks = pd.DataFrame({"channel": values.to_numpy(), "target": answered[target].to_numpy()}).dropna().rank()
        if len(ranks) < 15 or (ranks.nunique() < 2).any():
            continue
        ours, theirs = ranks.to_numpy().T
        r = np.corrcoef(ours, theirs)[0, 1]
        ceiling = abs(np.corrcoef(np.sort(ours * np.sign(r or 1)), np.sort(theirs))[0, 1])
        if abs(r) >= max(SUSPICIOUS * ceiling, 0.4):
            why = (
                f"its rank correlation with {target} is {r:+.2f}, more than a sensor usually has. If it is a "
                "self-report, or computed from one, leave it out of `sensors`"
            )
            notes.add("warning", f"channel {channel}", why)
