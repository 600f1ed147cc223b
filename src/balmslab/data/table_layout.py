"""The layout of a researcher's own table: which columns say who and when, and which hold measures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from balmslab.data.raw import dates, numbers
from balmslab.data.raw.cells import key, plain
from balmslab.data.raw.sheets import Sheet
from balmslab.data.table_names import known_channel
from balmslab.errors import UserError

_PEOPLE = ["participant", "subject", "person", "user", "patient", "respondent", "student", "athlete"]
_PERSON_IDS = [who + end for who in _PEOPLE for end in ("id", "", "code", "number", "no")]
_VAGUE = ["type", "name", "key"]  # such a name alone does not make a table long
# What `columns` can name besides channels and items, and the names tried for each, best first.
ROLES = {
    "participant": [*_PERSON_IDS, "pid", "uid", "id", "name"],
    "date": ["date", "day", "datum", "fecha", "data", "dato", "timestamp", "datetime", "time"],
    "time": ["time", "timeofday", "timestamp", "datetime", "reporttime", "responsetime", "submittedat", "completedat"],
    "wake_time": ["waketime", "wakeuptime", "wokeat", "sleepend", "sleependtime"],
    "variable": ["variable", "measure", "metric", "channel", "sensor", "signal", "feature", "item", *_VAGUE],
    "value": ["value", "reading", "measurement", "val", "answer", "response", "score"],
}
ONE_PERSON = "me"
MAX_MEASURES = 2000
_SAMPLE = 1000


@dataclass(frozen=True, eq=False)
class Measure:
    """A column of a wide table, or one variable of a long one.

    ``keys`` has the sheet's index, and ``participant``, ``date``, ``time`` and ``woke_at``. The times may be NaT.
    """

    heading: str
    sheet: Sheet
    column: str
    keys: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Table:
    """A sheet with its roles found. ``roles`` gives the column of each; one with no ``date`` holds profiles."""

    sheet: Sheet
    roles: dict[str, str]
    keys: pd.DataFrame

    def measures(self) -> Iterator[Measure]:
        sheet = self.sheet
        for column in sheet.cells.columns.drop(list(set(self.roles.values()))):
            yield Measure(column, sheet, column, self.keys)
        if "variable" in self.roles:
            named = sheet.cells[self.roles["variable"]]
            sheet.refuse(self.roles["variable"], named == "", "does not say what was measured")
            codes, distinct = pd.factorize(named)
            kinds = pd.Series(pd.factorize(distinct.map(key))[0][codes], named.index)
            values = replace(sheet, cells=sheet.cells[[self.roles["value"]]])
            for kind in range(kinds.max() + 1):
                own = kinds == kind
                yield Measure(named[own.idxmax()], values.rows(own), self.roles["value"], self.keys[own])


def lay_out(sheet: Sheet, alone: bool) -> Table | None:
    """Find a sheet's roles, and note each guess. ``None`` if it has neither dates nor participants."""
    for column in sheet.cells.columns:
        sheet.name(column)  # refuses two columns of one name
    given = {role: column for role, column in sheet.source.columns.items() if role in ROLES}
    roles = {role: sheet.name(column) for role, column in given.items() if column and column in sheet}
    open_roles = {role for role in ROLES if role not in roles and given.get(role) != ""}

    def named(role: str) -> list[str]:
        taken = {key(column) for column in [*roles.values(), *sheet.source.columns.values(), sheet.source.target or ""]}
        return [sheet.name(name) for name in ROLES[role] if role in open_roles and name in sheet and name not in taken]

    def settle(role: str, columns: list[str]) -> None:
        if columns:
            roles[role] = columns[0]
            sheet.notes.add("inferred", f"{role.replace('_', ' ')} column", f"{columns[0]} in {sheet.label}")

    if "date" in open_roles:
        settle("date", [column for column in named("date") if _holds_dates(sheet, column)] or _by_dates(sheet, roles))
    if "date" not in roles:
        if alone:
            wrong = named("date")
            if wrong and len(sheet.text(wrong[0])):
                sheet.stamps(wrong[0])  # names the first cell that is no date
            columns = ", ".join(sheet.cells.columns[:20])
            raise UserError(f"{sheet.label} has no column of dates among {columns}. Name it: `columns: {{date: ...}}`.")
        settle("participant", named("participant"))
        if "participant" not in roles:
            return None
        people = sheet.ids(roles["participant"])
        return Table(sheet, {"participant": roles["participant"]}, people.to_frame("participant"))

    sheet = sheet.dated(roles["date"])
    for role in ("wake_time", "time"):
        settle(role, [column for column in named(role) if _holds_times(sheet, column)])
    if "variable" in open_roles:
        by_name = named("variable") if named("value") or "value" in roles else []
        settle("variable", _names_of_measures(sheet, roles, by_name))
    if "variable" in roles and "value" in open_roles:
        rest = sheet.cells.columns.drop([*roles.values(), *named("participant")])
        numeric = named("value")[:1] or [column for column in rest if holds_numbers(sheet, column)]
        settle("value", numeric if len(numeric) == 1 else [])
    if ("variable" in roles) != ("value" in roles):
        raise UserError(f"{sheet.label} looks long. Name both its columns: `columns: {{variable: ..., value: ...}}`.")
    keys = _when(sheet, roles)
    if "participant" in open_roles:
        names = named("participant")
        if alone and len(sheet) > 1 and keys["date"].is_unique:  # in one person's diary, `id` may number the rows
            names = [name for name in names if key(name) != "id" or not _counts_rows(sheet.cells[name])]
        settle("participant", names or _by_repeats(sheet, roles, keys))
    people = sheet.ids(roles["participant"]) if "participant" in roles else ONE_PERSON
    return Table(sheet, roles, keys.assign(participant=people))


def holds_numbers(sheet: Sheet, column: str) -> bool:
    """Whether at least half of a column's filled cells are numbers, so that any other cell is a slip."""
    text = _sample(sheet, column)
    return len(text) > 0 and _mostly_read(numbers.readings(text))


def _sample(sheet: Sheet, column: str) -> pd.Series:
    text = sheet.text(column)
    return text[:: len(text) // _SAMPLE + 1]


def _mostly_read(readings: pd.DataFrame) -> bool:
    return readings.notna().any(axis=1).mean() >= 0.5


def _holds_dates(sheet: Sheet, column: str) -> bool:
    text = _sample(sheet, column)
    return len(text) > 0 and _mostly_read(dates.readings(text, sheet.source.date_order)[["dmy", "mdy"]])


def _holds_times(sheet: Sheet, column: str) -> bool:
    text = _sample(sheet, column)
    return len(text) > 0 and (dates.times_of_day(text).notna().mean() >= 0.5 or _holds_dates(sheet, column))


def _by_dates(sheet: Sheet, roles: dict[str, str]) -> list[str]:
    """The one column that holds dates. Numbers count only under a name that suggests a date: 44,270 may be steps."""
    found = []
    for column in sheet.cells.columns.drop(list(roles.values())):
        suggestive = re.search(r"date|stamp|(^|_)(day|time)$", plain(column))
        if (suggestive or not holds_numbers(sheet, column)) and _holds_dates(sheet, column):
            found.append(column)
    found = [column for column in found if not re.search("birth|dob|enrol|wake|woke|bed", plain(column))] or found
    if len(found) > 1:
        raise UserError(f"{sheet.label} has dates in {', '.join(found)}. Choose one: `columns: {{date: {found[0]}}}`.")
    return found


def _counts_rows(cells: pd.Series) -> bool:
    return cells.is_unique and cells.str.fullmatch(r"0|[1-9]\d*").all()


def _names_of_measures(sheet: Sheet, roles: dict[str, str], by_name: list[str]) -> list[str]:
    """What makes a table long: a column of words with a telling name, or that has the target or a channel in it."""
    target = sheet.source.columns.get(sheet.source.target or "", sheet.source.target or "")
    found = []
    for column in sheet.cells.columns.drop(list(roles.values())):
        if target in sheet and column not in by_name:
            continue
        words = sheet.cells[column].drop_duplicates()
        if len(words) > MAX_MEASURES or holds_numbers(sheet, column):
            continue
        if any(key(word) == key(target) or (column in by_name and known_channel(word)) for word in words):
            return [column]
        found += [column] if column in by_name and key(column) not in _VAGUE else []
    return found


def _by_repeats(sheet: Sheet, roles: dict[str, str], keys: pd.DataFrame) -> list[str]:
    """With no telling name, the participant is the one column of labels that tells rows of the same time apart."""
    moment = keys[["date", "time"]].assign(variable=sheet.cells[roles["variable"]] if "variable" in roles else "")
    clashing = moment.duplicated().mean() > 0.3
    coded, worded, numbered = [], [], []
    for column, cells in sheet.cells.drop(columns=list(roles.values())).items():
        if (cells == "").any() or cells.is_unique or key(column) == key(sheet.source.target or ""):
            continue
        clashes = moment.assign(label=cells).duplicated().mean()
        if clashes > 0.1:
            continue
        if re.search(r"(^|_)(id|code)($|_)", plain(column)) or cells.str.match(r"0\d+$").any():
            coded.append(column)
        elif not holds_numbers(sheet, column):
            worded += [column] if cells.groupby(keys["date"]).nunique().max() > 1 else []
        elif clashing and not clashes and cells.str.isdigit().all() and 3 * cells.nunique() <= len(cells):
            numbered.append(column)
    found = coded or worded or numbered
    if len(found) > 1:
        raise UserError(
            f"In {sheet.label}, the participant could be any of {', '.join(found)}. Choose one, as in "
            f"`columns: {{participant: {found[0]}}}`, or give '' if the table is one person's."
        )
    return found


def _when(sheet: Sheet, roles: dict[str, str]) -> pd.DataFrame:
    column = roles["date"]
    if "time" in roles and not _holds_dates(sheet, roles["time"]):
        day = sheet.stamps(column)["clock"].dt.normalize()
        moment = day + _time_of_day(sheet, roles["time"])
        if sheet.source.utc:
            moment = moment.dt.tz_localize("UTC").dt.tz_convert(sheet.source.timezone).dt.tz_localize(None)
        clock, time = moment.fillna(day), moment
    else:
        stamps = sheet.local_times(column)
        clock = stamps["clock"]
        if "time" in roles:
            stamps = sheet.local_times(roles["time"])
            sheet.refuse_strays(roles["time"], stamps["clock"])
        time = stamps["clock"].where(stamps["timed"])
    sheet.refuse_strays(column, clock)
    keys = pd.DataFrame({"date": clock.dt.normalize(), "time": time, "woke_at": pd.NaT}, sheet.cells.index)
    if waking := roles.get("wake_time"):
        full = _holds_dates(sheet, waking)
        keys["woke_at"] = sheet.local_times(waking)["clock"] if full else keys["date"] + _time_of_day(sheet, waking)
    return keys.astype("datetime64[ns]")


def _time_of_day(sheet: Sheet, column: str) -> pd.Series:
    time = dates.times_of_day(sheet.text(column))
    sheet.refuse(column, time.isna(), "is not a time of day")
    return time
