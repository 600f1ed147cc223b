"""The layout of a table: which columns say when, and which hold measures."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from balmslab.data.formats.form import Form
from balmslab.data.raw import dates, numbers
from balmslab.data.raw.cells import key, plain
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import advice
from balmslab.data.tables.names import known_signal
from balmslab.errors import UserError

_PEOPLE = ["participant", "subject", "person", "user", "patient", "respondent", "student", "athlete", "study"]
_PERSON_IDS = [who + end for who in _PEOPLE for end in ("id", "", "code", "number", "no") if who + end != "study"]
_VAGUE = ["type", "name", "key"]  # such a name alone does not make a table long
_STARTS = ["starttime", "startdate", "startdatetime", "start", "from"]
_ANSWERED = [
    f"{verb}{end}" for verb in ("started", "answered", "submitted", "completed") for end in ("time", "at", "on")
]
# What `columns` can name besides channels and items, and the names tried for each, best first.
ROLES = {
    "participant": [*_PERSON_IDS, "pid", "ppid", "uid", "id", "name"],
    "date": [
        "date", "calendardate", "activitydate", "diarydate", "reportdate", "dateofsleep", "day", "datum", "fecha",
        "data", "dato", "nightof", "timestamp", "datetime", "time",
    ],
    "time": ["time", "timeofday", "timestamp", "datetime", "reporttime", "responsetime", *_ANSWERED],
    "end_time": ["endtime", "enddate", "enddatetime", "end", "stoptime", "stop", "to"],
    "wake_time": [
        "waketime", "wakeuptime", "wakeup", "wokeat", "wakeonset", "sleepend", "sleependtime", "sleepoffset",
        "bedtimeend", "finalawakening", "outofbedtime", "getuptime",
    ],
    "bed_time": ["sleeponset", "sleepstart", "sleepstarttime", "bedtimestart", "bedtime", "inbedtime", "lightsout"],
    "main_sleep": ["ismainsleep", "mainsleep"],
    "device": ["sourcename", "source", "datasource", "device", "devicename", "devicetype"],
    "variable": ["variable", "measure", "metric", "channel", "sensor", "signal", "feature", "item", *_VAGUE],
    "value": ["value", "reading", "measurement", "val", "answer", "response", "score"],
}  # fmt: skip
FROM_NAMES = "<file>"  # as the participant's column, it stands for the names of folders or files
MAX_MEASURES = 2000
_SAMPLE = 1000
_ONE_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Table:
    """A form with its roles found. One with no ``date`` holds profiles.

    Attributes:
        keys: With the sheet's index, ``date`` and ``time``, and whichever of ``participant``, ``end``, ``bed``,
            ``woke``, ``known``, ``main`` and ``device`` the table tells.
    """

    form: Form
    path: PurePosixPath
    sheet: Sheet
    roles: dict[str, str]
    keys: pd.DataFrame

    @property
    def others(self) -> list[str]:
        """The columns that have no role."""
        return [name for name in self.sheet.cells if name not in self.roles.values()]


def lay_out(form: Form, path: PurePosixPath) -> Table:
    """Find a table's roles by its format, then by `columns`, then by their names."""
    sheet, source = form.sheet, form.sheet.source
    stated = {
        role: column for role, column in source.columns.items() if role in ROLES and (not column or column in sheet)
    }
    given = {role: column for role, column in form.defaults.items() if column in sheet} | stated | dict(form.roles)
    roles = {role: sheet.name(column) for role, column in given.items() if column and column in sheet}
    measured = [
        *(column for name, column in source.columns.items() if name not in ROLES),
        *form.signals,
        source.target or "",
    ]

    def named(role: str, names: list[str] | None = None) -> list[str]:
        taken = {*map(key, [*roles.values(), *measured, *form.left_out])}
        free = (name for name in names or ROLES[role] if role not in given and name in sheet and name not in taken)
        return list(map(sheet.name, free))

    def settle(role: str, columns: list[str]) -> None:
        if columns and role not in roles:
            roles[role] = columns[0]

    if "date" not in given:
        settle("date", [column for column in named("date") if holds_dates(sheet, column)])
        settle("date", [] if "date" in roles else _by_dates(form, roles))
    if "date" not in roles:
        settle("participant", named("participant"))
        return Table(form, path, sheet, roles, pd.DataFrame(index=sheet.cells.index))

    sheet = sheet.dated(roles["date"])
    stamps = [key(name) for name in sheet.cells if key(name).endswith("timestamp") and not form.why_left_out(name)]
    for role in ("wake_time", "bed_time", "end_time"):
        settle(role, [column for column in named(role) if _holds_times(sheet, column)])
    times = [*ROLES["time"], *stamps, *(_STARTS if "end_time" in roles and not has_target(sheet) else [])]
    settle("time", [column for column in named("time", times) if _holds_times(sheet, column)])
    if "variable" not in given and "variable" not in roles:
        by_name = named("variable") if named("value") or "value" in roles else []
        settle("variable", _names_of_measures(sheet, roles, by_name))
    settle("main_sleep", named("main_sleep"))
    settle("device", [column for column in named("device") if not holds_numbers(sheet, column)])
    if "variable" in roles and "value" not in given:
        rest = [name for name in sheet.cells if name not in [*roles.values(), *named("participant")]]
        numeric = named("value")[:1] or [column for column in rest if holds_numbers(sheet, column)]
        settle("value", numeric if len(numeric) == 1 else [])
    if ("variable" in roles) != ("value" in roles):
        raise UserError(f"{sheet.label} looks long. Name both its columns: `columns: {{variable: ..., value: ...}}`.")
    if "value" not in roles and (bare := named("value", ["value"])):  # steps.csv has steps
        title = "_".join(word for word in plain(path.stem).split("_") if word.isalpha())
        if title and title not in sheet:
            sheet = sheet.only({name: title if name == bare[0] else name for name in sheet.cells})
    keys = _when(form, sheet, roles)
    settle("participant", [name for name in named("participant") if not _numbers_rows(sheet, name, keys)])
    return Table(form, path, sheet, roles, keys)


def has_target(sheet: Sheet) -> bool:
    return sheet.source.target_column in sheet


def holds_numbers(sheet: Sheet, column: str) -> bool:
    """Whether at least half of a column's filled cells are numbers, so that any other cell is a slip."""
    text = _sample(sheet, column)
    return len(text) > 0 and _mostly_read(numbers.readings(text))


def holds_dates(sheet: Sheet, column: str) -> bool:
    text = _sample(sheet, column)
    return len(text) > 0 and _mostly_read(dates.readings(text, sheet.source.date_order)[["dmy", "mdy"]])


def _sample(sheet: Sheet, column: str) -> pd.Series:
    if sheet.repeats(column):
        return pd.Series(dtype="str")
    text = sheet.text(column)
    return text.iloc[:: len(text) // _SAMPLE + 1]


def _mostly_read(readings: pd.DataFrame) -> bool:
    return readings.notna().any(axis=1).mean() >= 0.5


def _holds_times(sheet: Sheet, column: str) -> bool:
    text = _sample(sheet, column)
    return len(text) > 0 and (dates.times_of_day(text).notna().mean() >= 0.5 or holds_dates(sheet, column))


def _by_dates(form: Form, roles: dict[str, str]) -> list[str]:
    """The one column that dates a row. Numbers count only under a name that suggests a date: 44,270 may be steps."""
    sheet, found = form.sheet, []
    for column in (name for name in sheet.cells if name not in roles.values() or name == roles.get("wake_time")):
        suggestive = re.search(r"date|stamp|(^|_)(day|time)$", plain(column))
        if (suggestive or not holds_numbers(sheet, column)) and holds_dates(sheet, column):
            found.append(column)
    found = [column for column in found if not re.search("birth|dob", plain(column))]
    # The edges of a record come last, and a stamp after a plain date.
    for lesser in (
        lambda name: re.search("enrol|consent|updated|modified", key(name)),
        lambda name: key(name) in (*ROLES["end_time"], *ROLES["wake_time"]),
        lambda name: key(name) in (*ROLES["bed_time"], *_STARTS),
        lambda name: key(name).endswith("timestamp") or key(name) in _ANSWERED,
    ):
        found = [column for column in found if not lesser(column)] or found
    if len(found) > 1:
        raise UserError(
            f"{sheet.label} has dates in {', '.join(found)}. Choose one: {advice('columns', {'date': found[0]})}."
        )
    return found


def _numbers_rows(sheet: Sheet, column: str, keys: pd.DataFrame) -> bool:
    """Whether a column called id or name is of the row, and not of the person."""
    cells = sheet.cells[column]
    if key(column) not in ("id", "name") or len(cells) < 2 or not cells.is_unique:
        return False
    return keys["date"].nunique() > 4 or (keys["date"].is_unique and cells.str.fullmatch(r"0|[1-9]\d*").all())


def _names_of_measures(sheet: Sheet, roles: dict[str, str], by_name: list[str]) -> list[str]:
    """What makes a table long: a column of words with a telling name, or that has the target or a channel in it."""
    target = sheet.source.target_column
    found = []
    for column in (name for name in sheet.cells if name not in roles.values() and not sheet.repeats(name)):
        if target in sheet and column not in by_name:
            continue
        words = sheet.cells[column].drop_duplicates()
        if len(words) > MAX_MEASURES or holds_numbers(sheet, column):
            continue
        if any(key(word) == key(target) or (column in by_name and known_signal(word)) for word in words):
            return [column]
        found += [column] if column in by_name and key(column) not in _VAGUE else []
    return found


def _when(form: Form, sheet: Sheet, roles: dict[str, str]) -> pd.DataFrame:
    def stamps(role: str) -> pd.DataFrame:
        found = sheet.local_times(roles[role], form.date_order)
        sheet.refuse_strays(roles[role], found["clock"])
        return found.reindex(sheet.cells.index)

    def is_whole(role: str) -> bool:
        return role in roles and (holds_dates(sheet, roles[role]) or not len(sheet.text(roles[role])))

    def on(day: pd.Series, role: str) -> pd.Series:
        time = dates.times_of_day(sheet.text(roles[role]))
        sheet.refuse(roles[role], time.isna(), "is not a time of day")
        return day + time.reindex(day.index)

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
    return told == "evening" if told else key(roles.get("date", "")) == "nightof"


def _next(start: pd.Series, clock: pd.Series) -> pd.Series:
    """The first time after ``start`` at which the clock shows the same as at ``clock``."""
    return clock + np.ceil((start - clock) / _ONE_DAY) * _ONE_DAY
