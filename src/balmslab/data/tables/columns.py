"""The parts that a column can play in a table, and a quick look at what one holds."""

import pandas as pd

from balmslab.data.raw import dates, numbers
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source

_PEOPLE = ["participant", "subject", "person", "user", "patient", "respondent", "student", "athlete", "study"]
_PERSON_IDS = [who + end for who in _PEOPLE for end in ("id", "", "code", "number", "no") if who + end != "study"]
VAGUE = ["type", "name", "key"]  # such a name alone does not make a table long
STARTS = ["starttime", "startdate", "startdatetime", "start", "from"]
ANSWERED = [
    f"{verb}{end}" for verb in ("started", "answered", "submitted", "completed") for end in ("time", "at", "on")
]
# What `columns` can name besides channels and items, and the names tried for each, best first.
ROLES = {
    "participant": [*_PERSON_IDS, "pid", "ppid", "uid", "id", "name"],
    "date": [
        "date", "calendardate", "activitydate", "diarydate", "reportdate", "dateofsleep", "day", "datum", "fecha",
        "data", "dato", "nightof", "timestamp", "datetime", "time",
    ],
    "time": ["time", "timeofday", "timestamp", "datetime", "reporttime", "responsetime", *ANSWERED],
    "end_time": ["endtime", "enddate", "enddatetime", "end", "stoptime", "stop", "to"],
    "wake_time": [
        "waketime", "wakeuptime", "wakeup", "wokeat", "wakeonset", "sleepend", "sleependtime", "sleepoffset",
        "bedtimeend", "finalawakening", "outofbedtime", "outbedtime", "getuptime",
    ],
    "bed_time": ["sleeponset", "sleepstart", "sleepstarttime", "bedtimestart", "bedtime", "inbedtime", "lightsout"],
    "main_sleep": ["ismainsleep", "mainsleep"],
    "device": ["sourcename", "source", "datasource", "device", "devicename", "devicetype"],
    "variable": ["variable", "measure", "metric", "channel", "sensor", "signal", "feature", "item", *VAGUE],
    "value": ["value", "reading", "measurement", "val", "answer", "response", "score"],
}  # fmt: skip
FROM_NAMES = "<file>"  # as the participant's column, it stands for the names of folders or files
MAX_MEASURES = 2000
_SAMPLE = 1000


def renames(source: Source) -> dict[str, str]:
    """The entries of `columns` that name a measure, and not a part in the table."""
    return {name: column for name, column in source.columns.items() if name not in ROLES}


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


def holds_times(sheet: Sheet, column: str) -> bool:
    text = _sample(sheet, column)
    return len(text) > 0 and (dates.times_of_day(text).notna().mean() >= 0.5 or holds_dates(sheet, column))
