"""Tables with a row for each person and a column for each day: steps_1 and date_1, or headings that are dates."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.formats.form import Form, first_of
from balmslab.data.raw import dates
from balmslab.data.raw.cells import key, plain
from balmslab.data.raw.sheets import Sheet
from balmslab.errors import UserError

_DATE = r"\d{4}[-/._]\d\d?[-/._]\d\d?|\d\d?[-/._]\d\d?[-/._]\d{4}|\d\d?[-/.]\d\d?[-/.]\d\d|20\d\d[01]\d[0-3]\d"
_DATED = re.compile(rf"(?:(?P<stem>.*?\D)??[\W_]*)?X?(?P<day>{_DATE})(?: 00:00:00)?(?:[\W_]+(?P<after>\D.*))?")
_NUMBERED = re.compile(
    r"(?P<stem>.*?[^\W_])(?:[\W_]+(?:day|d|t)?[\W_]?|(?<=\D)(?:day)?)(?P<day>\d{1,4})"
    r"|(?:day|d|t)[\W_]?(?P<first>\d{1,4})[\W_]+(?P<after>.+)",
    re.IGNORECASE,
)
_START = re.compile(r"(study)?(start|first|baseline|day[01])(date|day)?|date")


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    """The days, one under another, each with the columns that are not by day."""
    dated = _by_day(sheet, _DATED, _bare_measure(sheet, path))
    days = dated if len(dated) > 1 else _numbered(sheet)
    if not days or sheet.cells.columns.has_duplicates:
        return None
    others = [name for name in sheet.cells if not any(name in own for own in days.values())]
    parts = {day: sheet.only({name: name for name in others} | own) for day, own in days.items()}
    when = {}
    if days is dated:
        when = {day: pd.Series(day.replace("_", "-"), sheet.cells.index) for day in days}
    elif not any(re.search("date|stamp", key(stem)) for own in days.values() for stem in own.values()):
        start, first = _start(sheet, others), min(1, *map(int, days))
        when = {day: start + pd.Timedelta(days=int(day) - first) for day in days}
    parts |= {day: parts[day].assign({"date": date}) for day, date in when.items()}
    return [Form(_stacked(sheet, parts), defaults={"date": "date"})]


def _by_day(sheet: Sheet, pattern: re.Pattern[str], bare: str = "") -> dict[str, dict[str, str]]:
    """For each day, its columns and what each measures."""
    days: dict[str, dict[str, str]] = defaultdict(dict)
    for found in filter(None, map(pattern.fullmatch, sheet.cells.columns)):
        day, stem = found["day"] or found["first"], (found["stem"] or found["after"] or "").strip(" _-.")
        days[day if pattern is _DATED else str(int(day))][found[0]] = bare if stem in ("", "X") else stem
    return days


def _bare_measure(sheet: Sheet, path: PurePosixPath) -> str:
    """Under bare dates, what is measured is in a column of names, or else is the name of the sheet or the file."""
    is_long = first_of(sheet, "variable", "measure", "metric", sheet.source.columns.get("variable", "variable"))
    return "value" if is_long else sheet.label.partition(", sheet ")[2] or path.stem


def _numbered(sheet: Sheet) -> dict[str, dict[str, str]]:
    """The numbers are days if dates, steps or the target have them. Those of Q1 and Q2 are not."""
    days, source = _by_day(sheet, _NUMBERED), sheet.source
    repeated = {
        stem for stem, count in Counter(key(s) for own in days.values() for s in own.values()).items() if count > 1
    }
    telling = map(key, [source.target_column, source.columns.get("date", "date"), "timestamp", "steps"])
    if source.target_column in sheet or repeated.isdisjoint(telling):
        return {}
    kept = {day: {name: stem for name, stem in own.items() if key(stem) in repeated} for day, own in days.items()}
    return {day: own for day, own in kept.items() if own}


def _start(sheet: Sheet, others: list[str]) -> pd.Series:
    found = first_of(
        sheet, sheet.source.columns.get("date", "start_date"), *(name for name in others if _START.fullmatch(key(name)))
    )
    if not found or dates.readings(sheet.text(found).head(1), None)[["dmy", "mdy"]].isna().all(axis=None):
        raise UserError(
            f"{sheet.label} has a column for each day, and no dates. "
            "Name the column of each person's first day: `columns: {date: ...}`."
        )
    return sheet.stamps(found)["clock"].dt.normalize()


def _stacked(sheet: Sheet, parts: dict[str, Sheet]) -> Sheet:
    def placed(day: str, values: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
        return values.set_axis(values.index.astype("str") + f" (day {day})")

    spelling = {plain(name): name for part in reversed(parts.values()) for name in part.cells}
    parts = {day: part.only({name: spelling[plain(name)] for name in part.cells}) for day, part in parts.items()}
    stored = defaultdict(list)
    for day, part in parts.items():
        for name, values in part.stored.items():
            stored[name].append(placed(day, values))
    cells = pd.concat([placed(day, part.cells) for day, part in parts.items()]).fillna("").astype("str")
    return replace(sheet, cells=cells, stored={name: pd.concat(each) for name, each in stored.items()})
