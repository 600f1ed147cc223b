"""Which columns of a table say when, and what they say."""

import re
from itertools import permutations

import numpy as np
import pandas as pd

from balmslab.data.formats.form import Form
from balmslab.data.raw import dates
from balmslab.data.raw.cells import key, plain
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import advice
from balmslab.data.tables.columns import (
    ANSWERED,
    ROLES,
    STARTS,
    has_target,
    holds_dates,
    holds_numbers,
    holds_times,
)
from balmslab.errors import UserError

_ONE_DAY = pd.Timedelta(days=1)
_STAMP = r".*\d[-/.]\d.*\d:\d\d.*"


def _edge(name: str) -> str:
    """What sleep_start_date and sleep_start_time share."""
    return re.sub("(date)?(time)?$", "", key(name))


_BEDS = set(map(_edge, ROLES["bed_time"])) - {""}
_STARTS = _BEDS | {"onset", *map(_edge, STARTS)}
_ENDS = set(map(_edge, [*ROLES["end_time"], *ROLES["wake_time"]]))


def with_whole_stamps(form: Form) -> Sheet:
    """Where In Bed Date stands beside In Bed Time, the second takes the date of the first."""
    sheet, joined = form.sheet, {}
    for name in (name for name in sheet.cells if key(name).endswith("time") and _edge(name) in _STARTS | _ENDS):
        date = f"{_edge(name)}date"
        if date in sheet and holds_dates(sheet, date) and holds_times(sheet, name) and not holds_dates(sheet, name):
            joined[name] = _on(sheet.stamps(date, form.date_order)["clock"].dt.normalize(), sheet, name)
    return sheet.assign(joined) if joined else sheet


def span_of_a_night(sheet: Sheet) -> dict[str, str]:
    """Two columns of stamps, whatever their language, that run from an evening to a morning some hours later."""
    first = sheet.cells.head(50).loc[:, [not sheet.repeats(name) for name in sheet.cells]]
    stamps = {
        name: dates.readings(cells[cells != ""], sheet.source.date_order)[["dmy", "mdy"]].min(axis=1)
        for name, cells in first.items()
        if ":" in "".join(cells) and cells.str.fullmatch(_STAMP).any()
    }
    for bed, woke in permutations(list(stamps)[:12], 2):
        hours = ((stamps[woke] - stamps[bed]) / pd.Timedelta(hours=1)).dropna()
        overnight = hours.between(3, 13) & ~stamps[bed].dt.hour.between(5, 18) & stamps[woke].dt.hour.between(4, 13)
        if len(hours) > 2 and overnight.sum() > 0.6 * len(hours):
            return {"bed_time": bed, "wake_time": woke}
    return {}


def date_column(sheet: Sheet, roles: dict[str, str]) -> list[str]:
    """The one column that dates a row. Numbers count only under a name that suggests a date: 44,270 may be steps."""
    found = []
    for column in (name for name in sheet.cells if name not in roles.values() or name == roles.get("wake_time")):
        suggestive = re.search(r"date|stamp|(^|_)(day|time)$", plain(column))
        if (suggestive or not holds_numbers(sheet, column)) and holds_dates(sheet, column):
            found.append(column)
    found = [column for column in found if not re.search("birth|dob", plain(column))]
    # A date of the row comes before the start of its record, and that before its end.
    for lesser in (
        lambda name: re.search("enrol|consent|updated|modified", key(name)),
        lambda name: _edge(name) in _ENDS,
        lambda name: _edge(name) in _STARTS,
        lambda name: key(name).endswith("timestamp") or key(name) in ANSWERED,
    ):
        found = [column for column in found if not lesser(column)] or found
    if len(found) > 1 and not has_target(sheet) and (night := span_of_a_night(sheet)):
        return [night["wake_time"]]
    if len(found) > 1 and not all(_edge(name) in _STARTS for name in found):
        line = advice("columns", {"date": found[0]})
        raise UserError(
            f"{sheet.label} has dates in {', '.join(found)}. Name the one that a row is about, as in {line}."
        )
    return sorted(found, key=lambda name: not key(name).endswith("time"))


def keys_of(form: Form, sheet: Sheet, roles: dict[str, str]) -> pd.DataFrame:
    """When each row is, from the columns that have those roles."""

    def stamps(role: str) -> pd.DataFrame:
        found = sheet.local_times(roles[role], form.date_order)
        sheet.refuse_strays(roles[role], found["clock"])
        return found.reindex(sheet.cells.index)

    def is_whole(role: str) -> bool:
        return role in roles and (holds_dates(sheet, roles[role]) or not len(sheet.text(roles[role])))

    def on(day: pd.Series, role: str) -> pd.Series:
        return _on(day, sheet, roles[role])

    if "time" in roles and not is_whole("time"):
        day = sheet.stamps(roles["date"], form.date_order)["clock"].dt.normalize()
        sheet.refuse_strays(roles["date"], day)
        time = on(day, "time")
        if sheet.source.utc:
            time = time.dt.tz_localize("UTC").dt.tz_convert(sheet.source.timezone).dt.tz_localize(None)
        date = time.fillna(day).dt.normalize()
    else:
        own = stamps("date")
        date, timed = own["clock"].dt.normalize(), stamps("time") if "time" in roles else own
        time = timed["clock"].where(timed["timed"].eq(True))
    keys = pd.DataFrame({"date": date, "time": time})
    for role, name in {"end_time": "end", "bed_time": "bed", "wake_time": "woke", "known_at": "known"}.items():
        if is_whole(role):
            keys[name] = stamps(role)["clock"]
    if "end_time" in roles and "end" not in keys:
        keys["end"] = _next(keys["time"], on(date, "end_time"))
    if "wake_time" in roles and "woke" not in keys:
        keys["woke"] = _next(keys["bed"], on(date, "wake_time")) if "bed" in keys else pd.NaT
        keys["woke"] = keys["woke"].fillna(on(date + _ONE_DAY * int(dates_by_evening(form, roles)), "wake_time"))
    keys = keys.astype("datetime64[ns]")
    if "main_sleep" in roles:
        keys["main"] = sheet.numbers(roles["main_sleep"])
    if "device" in roles:
        keys["device"] = sheet.cells[roles["device"]]
    return keys


def dates_by_evening(form: Form, roles: dict[str, str]) -> bool:
    """Whether a night whose waking has no date of its own is on the row of its evening."""
    told = form.sleep_date or form.sheet.source.sleep_date
    return told == "evening" if told else _edge(roles.get("date", "")) in {"nightof", *_BEDS}


def _next(start: pd.Series, clock: pd.Series) -> pd.Series:
    """The first time after ``start`` at which the clock shows the same as at ``clock``."""
    return clock + np.ceil((start - clock) / _ONE_DAY) * _ONE_DAY


def _on(day: pd.Series, sheet: Sheet, column: str) -> pd.Series:
    time = dates.times_of_day(sheet.text(column))
    sheet.refuse(column, time.isna(), "is not a time of day")
    return day + time.reindex(day.index)
