"""The day that a diary's report is about."""

import pandas as pd

from balmslab.data.days import DAY
from balmslab.data.notes import Notes
from balmslab.data.tables.columns import has_target
from balmslab.data.tables.layout import Table

_SMALL_HOURS, _EVENING = pd.Timedelta(hours=5), pd.Timedelta(hours=17)
_ONE_DAY = pd.Timedelta(days=1)


def diary_days(table: Table, notes: Notes) -> pd.Series:
    """The day that each row is about. An evening diary that is answered after midnight is of the day just ended."""
    keys, day_ends = table.keys, table.sheet.source.day_ends
    hour = keys["time"] - keys["date"]
    if not has_target(table.sheet) and "variable" not in table.roles:
        return keys["date"]
    if day_ends is not None:
        late, why = hour.between(pd.Timedelta(0), pd.Timedelta(hours=day_ends), "left"), "answered before `day_ends`"
    else:
        late, why = (
            _answered_late(table, hour),
            "an evening diary, answered after midnight; `day_ends: 0` keeps the date",
        )
    notes.add("inferred", "reports", f"of the day before: {why}", late.sum())
    return keys["date"].mask(late, keys["date"] - _ONE_DAY)


def _answered_late(table: Table, hour: pd.Series) -> pd.Series:
    """By the small hours; or in the morning, if yesterday has no report and today has its own."""
    target = table.sheet.source.target_column
    none = pd.Series(False, hour.index)
    if target not in table.sheet:
        return none
    keys = table.keys.loc[table.sheet.text(target).index]
    hour = hour[keys.index]
    if not ((hour >= _EVENING) | (hour < _SMALL_HOURS)).mean() > 0.7 or not (hour >= _EVENING).any():
        return none
    small = hour.between(pd.Timedelta(0), _SMALL_HOURS, "left")
    moved = keys[DAY].assign(date=keys["date"].mask(small, keys["date"] - _ONE_DAY))
    doubles, before = moved.duplicated().sum(), keys.duplicated(DAY).sum()
    # A date in a column of its own may be the diary's day already.
    if doubles > before or (doubles == before and "time" in table.roles):
        moved, small = keys[DAY], none[keys.index]
    yesterday = pd.MultiIndex.from_frame(moved.assign(date=moved["date"] - _ONE_DAY))
    morning = hour.between(_SMALL_HOURS, pd.Timedelta(hours=12), "left") & moved.duplicated(keep=False)
    return (small | (morning & ~yesterday.isin(pd.MultiIndex.from_frame(moved)))).reindex(none.index, fill_value=False)
