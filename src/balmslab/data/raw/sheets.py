"""A table of text, and its columns as ids, numbers, answers and times. Each refusal names file, row and column."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NoReturn, Self

import numpy as np
import pandas as pd

from balmslab.data.build import MAX_DAYS
from balmslab.data.notes import Notes
from balmslab.data.raw import dates, numbers
from balmslab.data.raw.cells import Chunk, chunks, key
from balmslab.data.raw.folders import File, Folder
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.errors import UserError

MAX_BYTES = 2 * 10**9
MAX_CELLS = 100_000_000
NO_PROFILE = "not in the data; prompts carry no profile"
_NO_CHANNELS = "not in the data; those channels stay missing for the person"
_BLANKS = ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "--", "\u2013", "\u2014", "."]
_SUMMARY = r"(grand |sub)?totals?:?|sum:?|mean:?|average:?"


@dataclass(frozen=True, eq=False)
class Sheet:
    """Cells as text, indexed by row number. A column answers to any spelling of its name."""

    label: str
    cells: pd.DataFrame
    separator: str
    source: Source
    notes: Notes

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, column: str) -> bool:
        return key(column) in self._names

    def rows(self, keep: pd.Series) -> Self:
        return self if keep.all() else replace(self, cells=self.cells[keep])

    def name(self, column: str) -> str:
        """The column's name as the header spells it."""
        found = self._names.get(key(column), [])
        if len(found) != 1:
            raise UserError(f"{self.label} has {len(found) or 'no'} column{'s' if found else ''} named {column!r}.")
        return found[0]

    def text(self, column: str) -> pd.Series:
        """The filled cells of a column. NA, N/A, null, - and their like are blank."""
        cells = self.cells[self.name(column)]
        return cells[~cells.str.lower().isin(_BLANKS)]

    def refuse(self, column: str, wrong: pd.Series, problem: str) -> None:
        """Raise if ``wrong`` marks any row. ``problem`` completes a sentence that starts with the cell."""
        if wrong.any():
            self._raise(column, wrong, problem)

    def describe(self, column: str, wrong: pd.Series, problem: str) -> str:
        row, name, others = wrong.idxmax(), self.name(column), wrong.sum() - 1
        cell = self.cells.loc[row, name]
        more = f" (and {others:,} more)" if others else ""
        return f"{self.label}, row {row}, column {name}: {repr(cell[:60]) if cell else 'a blank'}{more} {problem}"

    def ids(self, column: str) -> pd.Series:
        """Names, as written: 007 stays 007, and NA may be someone's initials. Only 7.0 becomes 7."""
        cells = self.cells[self.name(column)]
        self.refuse(column, cells.str.lower().isin(_BLANKS) & (cells != "NA"), "does not say whose row this is")
        codes, distinct = pd.factorize(cells)
        distinct = distinct.str.normalize("NFKC")
        rounded = pd.Series(distinct.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+")[codes], cells.index)
        self.refuse(column, rounded, "is an id that a spreadsheet has shortened. Save the column as text")
        if distinct.str.fullmatch(r"\d+([.,]0)?").all():
            distinct = distinct.str.replace(r"[.,]0$", "", regex=True)
        return pd.Series(distinct.take(codes), cells.index)

    def numbers(self, column: str, whole: bool = False) -> pd.Series:
        """Floats, NaN where blank. ``whole`` says that they are counts, so that 8.123 can only be 8,123."""
        both = numbers.readings(self.text(column))
        values = both["."].fillna(both[","])
        self.refuse(column, values.isna(), "is not a number")
        unclear = both.notna().all(axis=1) & (both["."] != both[","])
        if unclear.any():
            mark = self._decimal_mark(column, both, unclear, whole)
            values = both[mark].fillna(values)
            grouped = (values == both.abs().max(axis=1))[unclear].sum()
            why = f"the decimal mark is taken to be {mark!r}, and the other to part thousands; `decimal` changes that"
            self.notes.add("inferred", f"numbers in {self.name(column)}", why, 0 if self.source.decimal else grouped)
        return values.reindex(self.cells.index)

    def answers(self, column: str, scale: Scale, strict: bool = True) -> pd.Series:
        """Points of a scale. Any other number is refused or, unless ``strict``, left out with a warning."""
        values = self.numbers(column)
        off, problem = values.notna() & ~scale.holds(values), f"is off the scale of {scale}"
        if off.any() and values[off].between(scale.min, scale.max).all():
            hint = "Round it, or give a finer step, such as 1/3 for a mean of three"
            problem += f", whose `step` is {scale.step:g}. {hint}"
        if strict:
            self.refuse(column, off, problem)
        return self.without(column, values, off, problem)

    def without(self, column: str, values: pd.Series, wrong: pd.Series, problem: str) -> pd.Series:
        """``values``, missing where ``wrong``, with a warning that says where."""
        if wrong.any():
            self.notes.add("warning", "values left out", self.describe(column, wrong, problem), wrong.sum())
        return values.mask(wrong)

    def dated(self, column: str) -> Self:
        """The sheet less its rows with no date: blank there, or a row of units or a remark."""
        cells = self.cells[self.name(column)]
        odd = self.cells[~cells.str.match(r"\d")]
        if odd.empty:
            return self
        has_number = odd.apply(lambda texts: texts.str.match(r"[+-]?\d")).any(axis=1)
        written = cells[odd.index]
        remark = ~has_number & dates.readings(written, None)["dmy"].isna()
        undated = odd.index[written.str.lower().isin(_BLANKS) | remark]
        self.notes.add("dropped", f"rows of {self.label}", f"no date in {_listed(undated)}", len(undated))
        return self.rows(pd.Series(~cells.index.isin(undated), cells.index))

    def stamps(self, column: str, order: str | None = None) -> pd.DataFrame:
        """``clock`` (the date and time as written), ``offset`` and ``timed`` for each filled cell of a column.

        ``order`` is the dataset's own, for a file whose dates could have either day or month first.
        """
        both = dates.readings(self.text(column), self.source.date_order)
        self.refuse(column, both["dmy"].isna() & both["mdy"].isna(), "is not a date")
        chosen = self._date_order(column, both, order)
        clock = both[chosen]
        self.refuse(column, clock.isna(), f"is not a date in the order {chosen}, which `date_order` sets")
        self.refuse(column, ~clock.dt.year.between(1900, 2200), "is not a plausible date. Is the year mistyped?")
        return both[["offset", "timed"]].assign(clock=clock.astype("datetime64[ns]"))

    def times(self, column: str, order: str | None = None) -> pd.Series:
        """Naive times: as written, but in UTC where a cell states an offset. NaT where blank."""
        stamps = self.stamps(column, order)
        self.refuse_strays(column, stamps["clock"])
        return (stamps["clock"] - stamps["offset"].fillna(pd.Timedelta(0))).reindex(self.cells.index)

    def local_times(self, column: str) -> pd.DataFrame:
        """``clock`` on the participant's own clock, and ``timed``, for a file whose zone only params can tell."""
        stamps, zone = self.stamps(column), self.source.timezone
        clock, offset = stamps["clock"], stamps["offset"]
        if (clock == clock.dt.normalize()).all():  # dates, saved as midnights
            return stamps[["clock"]].assign(timed=False)
        if self.source.utc:
            offset = offset.mask(stamps["timed"] & offset.isna(), pd.Timedelta(0))
        if zone is not None:
            moved = (clock - offset).dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
            clock = moved.fillna(clock)
        elif (offset.dropna() == pd.Timedelta(0)).all():
            problem = "is in UTC. Set `timezone` to where the participants lived, such as Europe/Oslo"
            self.refuse(column, offset.notna(), problem)
        return pd.DataFrame({"clock": clock, "timed": stamps["timed"] | offset.notna()})

    def refuse_strays(self, column: str, clock: pd.Series) -> None:
        """Name the date that stretches the calendar beyond its limit, if one does."""
        days = pd.Series(clock.to_numpy("datetime64[D]").astype("int64"), clock.index)
        if len(days) and days.max() - days.min() > MAX_DAYS:
            distance = (days - days.median()).abs()
            problem = f"makes the dates span over {MAX_DAYS // 366} years. Is the year mistyped?"
            self._raise(column, distance == distance.max(), problem)

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.cells.columns:
            names.setdefault(key(name), []).append(name)
        return names

    def _raise(self, column: str, wrong: pd.Series, problem: str) -> NoReturn:
        raise UserError(self.describe(column, wrong, problem) + ("" if problem.endswith("?") else "."))

    def _decimal_mark(self, column: str, both: pd.DataFrame, unclear: pd.Series, whole: bool) -> str:
        """Params settle it, or the column's other cells, or the other columns, or what the file is like."""
        if self.source.decimal:
            return self.source.decimal
        marks = numbers.marks_shown(both)
        if not marks:
            samples = (cells[cells.str.match(r"[+-]?\d")].head(5000) for _, cells in self.cells.items())
            others = map(numbers.readings, samples)
            marks = set().union(*(numbers.marks_shown(other) for other in others if other.notna().any(axis=1).all()))
            if len(marks) != 1 and whole:
                marks = {mark for mark in ".," if (both[mark] % 1 == 0).all()}
            if len(marks) != 1 and self.separator == ",":
                marks = {"."}
        if len(marks) != 1:
            self._raise(column, unclear, "could hold a decimal mark or a thousands mark. Set `decimal` to '.' or ','")
        return marks.pop()

    def _date_order(self, column: str, both: pd.DataFrame, usual: str | None) -> str:
        if self.source.date_order in ("dmy", "mdy"):
            return self.source.date_order
        unfit = both[["dmy", "mdy"]].isna()
        best = str(unfit.sum().idxmin())
        self.refuse(column, unfit[best], "has its day and month the other way round from other rows")
        unclear = both["dmy"] != both["mdy"]
        if unfit.any(axis=None) or not unclear.any():
            return best
        if usual is None:
            self._raise(column, unclear, "could have the day or the month first. Set `date_order` to dmy or mdy")
        return usual


def optional_file(folder: Folder, name: str, notes: Notes, why: str = _NO_CHANNELS) -> File | None:
    """A dataset's file, or None and a note. One that is published as a table may come as any kind of table."""
    stem, suffix = name.split(".")
    file = folder.find(stem, (".json",)) if suffix == "json" else folder.find(stem)
    notes.add("missing", f"{name} files", why, file is None)
    return file


def read_sheet(file: File, source: Source, notes: Notes, expected: Collection[str], only: bool = False) -> Sheet:
    """The first table of a file, under a header that has some of ``expected``. ``only`` reads no other column."""
    return next(read_sheets(file, source, notes, expected, only))


def read_sheets(
    file: File, source: Source, notes: Notes, expected: Collection[str], only: bool = False
) -> Iterator[Sheet]:
    """Each table of a file, less blank rows, repeated rows, repeated headers and a closing row of totals."""
    if file.size > MAX_BYTES:
        raise UserError(f"{file} is over the limit of {MAX_BYTES // 10**9} GB for one table.")
    for label, group in groupby(chunks(file, notes, expected, only), lambda chunk: chunk.label):
        parts, size = [], 0
        for chunk in group:
            parts.append(chunk.cells)
            size += chunk.cells.size
            if size > MAX_CELLS:
                raise UserError(f"{label} is over the limit of {MAX_CELLS:,} cells for one table.")
        sheet = tidy(replace(chunk, cells=pd.concat(parts)), source, notes)
        repeated = sheet.cells.duplicated()
        notes.add("dropped", f"rows of {file.path.name}", "an exact duplicate of another row", repeated.sum())
        yield sheet.rows(~repeated) if len(sheet) else sheet


def tidy(chunk: Chunk, source: Source, notes: Notes) -> Sheet:
    """A sheet of the rows and columns of ``chunk`` that hold data."""
    cells, label = chunk.cells, chunk.label
    unnamed = np.array([bool(re.fullmatch(r"(unnamed\d+|indexlevel\d+)?", key(name))) for name in cells.columns], bool)
    notes.add("dropped", f"columns of {label}", "no name", (cells.loc[:, unnamed] != "").any().sum())
    cells = cells.loc[:, ~unnamed]
    filled = np.zeros(len(cells), bool)
    header = np.full(len(cells), cells.shape[1] > 0)
    for name, texts in cells.items():
        filled |= (texts != "").to_numpy()
        header &= (texts == name).to_numpy()
    notes.add("dropped", f"rows of {label}", "the header again", header.sum())
    cells = cells[filled & ~header]
    for row, *texts in cells.tail(3).itertuples():
        place, first = next((place, text) for place, text in enumerate(texts) if text)
        # A word that other rows have in the same column is data, such as the name of a variable.
        if re.fullmatch(_SUMMARY, first.lower()) and (cells.iloc[:, place] == first).sum() == 1:
            notes.add("dropped", f"rows of {label}", f"row {row} sums up the others")
            cells = cells.drop(row)
    return Sheet(label, cells, chunk.separator, source, notes)


def _listed(rows: pd.Index) -> str:
    return f"row{'s' if len(rows) > 1 else ''} {', '.join(map(str, rows[:5]))}{' and more' if len(rows) > 5 else ''}"
