"""A table of ratings, as users bring it: a row for each item, system and rater, and a column for each metric."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from balmslab.data.notes import Notes
from balmslab.data.raw import numbers
from balmslab.data.raw.cells import key
from balmslab.data.raw.folders import open_folder
from balmslab.data.raw.reading import read_sheets
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source
from balmslab.errors import UserError

BLANK, OFF_SCALE = "blank", "off the scale"
COLUMNS = ["item", "system", "cluster", "rater", "metric", "scale", "score", "flaw"]
_KEYS = ["item", "system", "rater"]
_USUAL_SCALES = [(1, 5), (0, 5), (1, 7), (1, 10), (0, 10), (0, 100)]
_MOST_POINTS = 10
_CODES = [-1, -7, -8, -9, -77, -88, -98, -99, -999, 66, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9999]
_STRAY_SHARE, _STRAY_COUNT = 0.05, 2


def open_table(path: Path, expected: Collection[str]) -> Sheet:
    """The table in delimited text or Parquet or, in a workbook, the first with the most ``expected`` columns."""
    if not path.is_file():
        raise UserError(f"{path} {'is a folder, not a table' if path.is_dir() else 'does not exist'}.")
    if path.suffix.lower() == ".zip":
        raise UserError(f"{path} is a zip file. Name the table inside it, unpacked.")
    with open_folder(path) as folder:
        sheets = read_sheets(folder.files[0], Source(), Notes(), expected)
        sheet = max(sheets, key=lambda sheet: sum(name in sheet for name in expected))
    if not len(sheet):
        raise UserError(f"{sheet.label} has no rows under its header.")
    return sheet


def read_ratings(path: Path, scale: tuple[float, float] | None = None) -> pd.DataFrame:
    """One row for each rating, with ``COLUMNS``. ``flaw`` marks one that is blank or off the scale.

    A column that holds mostly words is a comment, and no metric. Without ``scale``, each metric is taken to be on the
    narrowest usual one that holds nearly all of its ratings. That is a guess, so a stray number that continues the
    ratings, such as 0 or 6 beside 1 to 5, keeps its ``score``. One that lies apart, as a code of 9 does, has none.
    """
    sheet = open_table(path, _KEYS)
    system = names_in(sheet, "system") if "system" in sheet and len(sheet.text("system")) else ""
    keys = pd.DataFrame({"item": sheet.ids("item"), "system": system, "rater": names_in(sheet, "rater")})
    sheet.refuse("rater", keys.duplicated(), "has other ratings of the same item and system in an earlier row")
    columns = {name: numbers_in(sheet, name) for name in sheet.cells if key(name) not in _KEYS}
    metrics = {name: values for name, values in columns.items() if 2 * values.count() > len(sheet.text(name))}
    if not metrics:
        raise UserError(f"{sheet.label} has no column of ratings beside item, system and rater.")
    if scale and not scale[0] < scale[1]:
        raise UserError("A scale runs from its least rating to its greatest, and {:g} to {:g} does not.".format(*scale))
    tables = []
    for name, values in metrics.items():
        rated = values if scale else values.mask(_is_code(values))
        low, high = scale or _usual_scale(rated)
        sound, filled = rated.between(low, high), values.index.isin(sheet.text(name).index)
        about = {"cluster": keys["item"], "metric": name, "scale": f"{low:g} to {high:g}" if np.isfinite(high) else ""}
        score = rated.where(sound if scale else rated.between(*_reach(rated, low, high)))
        tables.append(keys.assign(**about, score=score, flaw=np.select([sound, filled], ["", OFF_SCALE], BLANK)))
    return pd.concat(tables, ignore_index=True)[COLUMNS]


def names_in(sheet: Sheet, column: str) -> pd.Series:
    """Those that differ only in letter case or a final full stop are one name, in its commonest spelling."""
    names = sheet.ids(column)
    return names.groupby(names.str.casefold().str.rstrip(".")).transform(lambda same: same.value_counts().idxmax())


def numbers_in(sheet: Sheet, column: str) -> pd.Series:
    """A column's numbers. A cell with anything else is missing, where ``Sheet.numbers`` would refuse the file."""
    numeric = numbers.readings(sheet.text(column)).notna().any(axis=1).reindex(sheet.cells.index, fill_value=False)
    return sheet.rows(numeric).numbers(column).reindex(sheet.cells.index)


def _is_code(values: pd.Series) -> pd.Series:
    """Surveys' usual codes for no answer, where they lie apart from the ratings, however many there are."""
    coded = values.isin(_CODES)
    rest = values[~coded].dropna()
    if rest.empty:
        return pd.Series(False, values.index)
    low, high = rest.quantile([_STRAY_SHARE, 1 - _STRAY_SHARE], interpolation="nearest")
    above = (values > 100) & (values > 2 * high) if high > _MOST_POINTS else values > _MOST_POINTS
    below = (values < 0) & (low >= 0) & ((values < -1) | (high > 1))  # -1, 0 and 1 are a scale of their own
    return coded & (above | below)


def _reach(ratings: pd.Series, low: float, high: float) -> tuple[float, float]:
    """A guessed scale, widened to 0 and for as far up as the ratings go on with no gap."""
    while high < _MOST_POINTS and ratings.between(high, high + 1, inclusive="right").any():
        high += 1
    return min(low, 0), high


def _usual_scale(ratings: pd.Series) -> tuple[float, float]:
    if ratings.min() >= 0 and ratings.max() <= 1:
        return 0, 1
    allowed = max(_STRAY_SHARE * ratings.count(), min(_STRAY_COUNT, ratings.count() // 5))
    fitting = (ends for ends in _USUAL_SCALES if ((ratings < ends[0]) | (ratings > ends[1])).sum() <= allowed)
    return next(fitting, (-np.inf, np.inf))
