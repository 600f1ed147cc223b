"""The spellings of a date and of a time of day."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from balmslab.data.raw import numbers

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_TIME = r"(?P<clock>\d{1,2}:\d{2}(?::\d{2})?)(?:[.,](?P<fraction>\d{1,6})\d*)?\s*(?P<half>[ap]\.?m\.?)?"
_OFFSET = r"(?P<offset>z|utc|gmt|(?:utc|gmt)?[+-]\d{1,2}(?::?\d{2})?)?"
_STAMP = rf"^(?P<day>[^:]*?)(?:(?:t|,?\s+|\s+at\s+){_TIME}\s*{_OFFSET})?$"
_TYPES: dict[str, Any] = {"dmy": "datetime64[us]", "mdy": "datetime64[us]", "offset": "timedelta64[us]", "timed": bool}
_EXCEL_EPOCH = pd.Timestamp("1899-12-30")


def readings(text: pd.Series, order: str | None) -> pd.DataFrame:
    """What each cell means, with NaT where it is no date.

    Columns ``dmy`` and ``mdy`` hold the date and time as written, with the day or the month taken first; they
    differ only for spellings such as 03/04/2021. ``offset`` is the stated distance from UTC, which is 0 for Unix
    time. ``timed`` says whether there is a time of day. A two-digit year is last unless ``order`` is ``ymd``.
    """
    codes, distinct = pd.factorize(text)
    cells = pd.Series(distinct, dtype="str")
    found = _iso(cells)
    if found is None:
        cells = cells.str.normalize("NFKC").str.lower()
        found = _counted(cells).combine_first(_spelled(cells, order))
    return found.astype(_TYPES).take(codes).set_axis(text.index)


def times_of_day(text: pd.Series) -> pd.Series:
    """How long after midnight each of ``8:30``, ``8:30 PM`` or a spreadsheet's 0.354 is. NaT where it is none."""
    written = _since_midnight(_parts(text.str.lower(), rf"^(?:0 days )?{_TIME}$"))
    share = _either_number(text)
    return written.fillna(pd.to_timedelta((share.where(share.between(0, 1, "left")) * 86400).round(), unit="s"))


def durations(text: pd.Series) -> pd.Series:
    """The minutes in each of ``7:30``, ``07:30:00`` or ``7h 30min``. NaN where it is none."""
    cells = text.str.lower().str.replace(r"^(\d+:\d\d)(?: ?h(?:rs?)?)?$", r"\1:00", regex=True)
    cells = cells.str.replace(r"(?<=[\d ])(hr|min)s\b", r"\1", regex=True).where(cells.str.match(r"\d[\d ]*[:hmd]"))
    return pd.to_timedelta(cells, errors="coerce").dt.total_seconds() / 60


def _iso(cells: pd.Series) -> pd.DataFrame | None:
    """The common case, many times faster: every cell is ISO 8601, with no offset or with Z."""
    try:
        clock = pa.array(cells.str.removesuffix("Z")).cast(pa.timestamp("ns")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    offset = pd.Series(pd.Timedelta(0), cells.index).where(cells.str.endswith("Z"))
    return pd.DataFrame({"dmy": clock, "mdy": clock, "offset": offset, "timed": cells.str.len() > 10})


def _counted(cells: pd.Series) -> pd.DataFrame:
    """Numbers: a spreadsheet's days since 1900, and Unix seconds or milliseconds."""
    # A spreadsheet that shows Unix time as 1.74E+09 has thrown the time away.
    count = _either_number(cells[~cells.str.contains(r"^\d(?:[.,]\d{1,5})?e")])
    days = count[count.between(20_000, 80_000)]
    unix = pd.concat([count[count.between(6e8, 5e9)] * 1000, count[count.between(6e11, 5e12)]])
    serial = _EXCEL_EPOCH + pd.to_timedelta((days * 86400).round(), unit="s")
    instant = pd.to_datetime(unix.round().astype("int64"), unit="ms")
    clock = pd.concat([serial.astype("datetime64[us]"), instant.astype("datetime64[us]")])
    offset = pd.Series(pd.Timedelta(0), unix.index)
    return pd.DataFrame({"dmy": clock, "mdy": clock, "offset": offset, "timed": (clock != clock.dt.normalize())})


def _spelled(cells: pd.Series, order: str | None) -> pd.DataFrame:
    parts = _parts(cells, _STAMP)
    timed = parts["clock"] != ""
    time = _since_midnight(parts).where(timed, pd.Timedelta(0))
    dmy = _each(parts["day"], lambda day: _day(day, True, order), "datetime64[us]") + time
    mdy = _each(parts["day"], lambda day: _day(day, False, order), "datetime64[us]") + time
    offset = _each(parts["offset"], _offset, "timedelta64[m]")
    return pd.DataFrame({"dmy": dmy, "mdy": mdy, "offset": offset, "timed": timed})


def _day(text: str, day_first: bool, order: str | None) -> date | None:
    if re.fullmatch(r"\d{8}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    tokens = re.findall(r"[a-z]+|[0-9]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    tokens = [token for token in tokens if not token.startswith(_WEEKDAYS)]
    months = [str(_MONTHS.index(token[:3]) + 1) for token in tokens if token[:3] in _MONTHS]
    digits = [token for token in tokens if token.isdigit()]
    if len(tokens) != 3 or len(months) > 1 or len(months + digits) != 3:
        return None
    if len(digits[0]) == 4 or (order == "ymd" and len(digits[-1]) != 4):
        year, month, day = digits[:1] + months + digits[1:]
    elif months:
        month, day, year = months + digits
    elif day_first or (text.count(".") == 2 and order != "mdy"):  # few write the month first with dots
        day, month, year = digits
    else:
        month, day, year = digits
    if len(year) in (2, 4) and len(day) <= 2 and len(month) <= 2:
        with suppress(ValueError):
            return date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    return None


def _since_midnight(parts: pd.DataFrame) -> pd.Series:
    whole = _each(parts["clock"] + parts["half"].str[:1], _seconds, "timedelta64[s]")
    return whole + parts["fraction"].str.pad(6, "right", "0").astype("int64").to_numpy().astype("timedelta64[us]")


def _seconds(text: str) -> int | None:
    if not text:
        return None
    hour, minute, second = [*map(int, text.rstrip("ap").split(":")), 0][:3]
    if text[-1] in "ap" and hour <= 12:
        hour = hour % 12 + (12 if text[-1] == "p" else 0)
    total = 3600 * hour + 60 * minute + second
    return total if minute < 60 and second < 60 and total <= 86400 else None


def _offset(text: str) -> int | None:
    match = re.search(r"([+-])(\d{1,2}?):?(\d{2})?$", text)
    if match is None:
        return 0 if text else None
    return int(f"{match[1]}1") * (60 * int(match[2]) + int(match[3] or 0))


def _parts(cells: pd.Series, pattern: str) -> pd.DataFrame:
    groups = pc.extract_regex(pa.array(cells), pattern)
    fields = {field.name: pd.array(pc.struct_field(groups, field.name).fill_null(""), "str") for field in groups.type}
    return pd.DataFrame(fields, index=cells.index)


def _each(text: pd.Series, parse: Callable[[str], Any], dtype: str) -> pd.Series:
    codes, distinct = pd.factorize(text)
    return pd.Series(np.array([parse(cell) for cell in distinct], dtype=dtype)[codes], text.index)


def _either_number(text: pd.Series) -> pd.Series:
    both = numbers.readings(text)
    return both["."].fillna(both[","])
