"""A table of text, and its columns as ids, numbers, answers and times. Each refusal names file, row and column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn, Self

import numpy as np
import pandas as pd

from balmslab.data.build import MAX_DAYS
from balmslab.data.notes import Notes
from balmslab.data.raw import dates, numbers
from balmslab.data.raw.cells import key
from balmslab.data.scale import Scale
from balmslab.data.source import Source, advice
from balmslab.errors import UserError

_BLANKS = [
    "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "-", "--", "\u2013", "\u2014", ".",
    "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Sheet:
    """Cells as text, indexed by row number. A column answers to any spelling of its name."""

    label: str
    cells: pd.DataFrame
    separator: str
    source: Source
    notes: Notes
    stored: Mapping[str, pd.Series] = field(default_factory=dict)  # by column, the cells that were numbers already
    whole: "Sheet | None" = None  # that of which it is some columns; the others may show how numbers are written

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, column: str) -> bool:
        return key(column) in self._names

    def rows(self, keep: pd.Series) -> Self:
        return self if keep.all() else replace(self, cells=self.cells[keep])

    def only(self, columns: Mapping[str, str]) -> Self:
        """Just these columns, each under the name that is its value."""
        stored = {new: self.stored[old] for old, new in columns.items() if old in self.stored}
        cells = self.cells[list(columns)].rename(columns=columns)
        return replace(self, cells=cells, stored=stored, whole=self if self.whole is None else self.whole)

    def assign(self, columns: Mapping[str, pd.Series]) -> Self:
        """With further columns of any type, which replace those of the same name."""
        own = {name: values.reindex(self.cells.index) for name, values in columns.items()}
        cells = self.cells.loc[:, [key(name) not in map(key, own) for name in self.cells]]
        stored = {name: values for name, values in self.stored.items() if name in cells}
        stored |= {name: values for name, values in own.items() if values.dtype == float}
        text = pd.DataFrame({name: values.astype("str").fillna("") for name, values in own.items()})
        return replace(self, cells=pd.concat([cells, text], axis=1), stored=stored)

    def repeats(self, column: str) -> bool:
        return len(self._names.get(key(column), [])) > 1

    def name(self, column: str) -> str:
        """The column's name as the header spells it."""
        found = self._names.get(key(column), [])
        if len(found) != 1:
            raise UserError(f"{self.label} has {len(found) or 'no'} column{'s' if found else ''} named {column!r}.")
        return found[0]

    def text(self, column: str) -> pd.Series:
        """The filled cells of a column. NA, N/A, null, -, a spreadsheet's errors and `missing` codes are blank."""
        cells = self.cells[self.name(column)]
        return cells[~cells.str.lower().isin([*_BLANKS, *self._codes(column)])]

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
        self.refuse(
            column,
            cells.str.lower().isin(_BLANKS) & (cells != "NA"),
            "does not say whose row this is. If cells were merged, fill each in",
        )
        codes, distinct = pd.factorize(cells)
        distinct = distinct.str.normalize("NFKC")
        rounded = pd.Series(distinct.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+")[codes], cells.index)
        self.refuse(column, rounded, "is an id that a spreadsheet has shortened. Save the column as text")
        if distinct.str.fullmatch(r"\d+([.,]0)?").all():
            distinct = distinct.str.replace(r"[.,]0$", "", regex=True)
        return pd.Series(distinct.take(codes), cells.index)

    def numbers(self, column: str, whole: bool = False, strict: bool = True) -> pd.Series:
        """Floats, NaN where blank. ``whole`` says that they are counts, so that 8.123 can only be 8,123.

        A word is refused or, unless ``strict``, left out with a warning.
        """
        text, stored = self.text(column), self.stored.get(self.name(column), pd.Series(dtype=float))
        stored = stored[np.isfinite(stored) & stored.index.isin(text.index)]
        both = numbers.readings(text.drop(stored.index))
        values = both["."].fillna(both[","])
        if values.isna().any():
            problem = f"is not a number. If it stands for no value, say so: {self._as_missing(column, values.isna())}"
            if strict:
                self._raise(column, values.isna(), problem)
            self.without(column, values, values.isna(), problem)
        unclear = both.notna().all(axis=1) & (both["."] != both[","])
        if unclear.any():
            mark = self._decimal_mark(column, both, unclear, whole)
            values = both[mark].fillna(values)
            grouped = (values == both.abs().max(axis=1))[unclear].sum()
            why = f"the decimal mark is taken to be {mark!r}, and the other to part thousands; `decimal` changes that"
            self.notes.add("inferred", f"numbers in {self.name(column)}", why, 0 if self.source.decimal else grouped)
        return (pd.concat([values, stored]) if len(stored) else values).reindex(self.cells.index)

    def evident_numbers(self, column: str) -> pd.Series:
        """As ``numbers``, but it notes nothing and refuses nothing."""
        quiet = replace(
            self, notes=Notes(), source=self.source.model_copy(update={"decimal": self.source.decimal or "."})
        )
        return quiet.numbers(column, strict=False)

    def answers(self, column: str, scale: Scale, strict: bool = True, values: pd.Series | None = None) -> pd.Series:
        """Points of a scale. Any other number is refused or, unless ``strict``, left out with a warning."""
        values = self.numbers(column) if values is None else values
        off, problem = values.notna() & ~scale.holds(values), f"is off the scale of {scale}"
        if off.any() and values[off].between(scale.min, scale.max).all():
            hint = "Round it, or give a finer step, such as 1/3 for a mean of three"
            problem += f", whose `step` is {scale.step:g}. {hint}"
        elif off.any():
            problem += f". If it stands for no answer, say so: {self._as_missing(column, off)}"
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
        odd = self.cells[~cells.str.match(r"\d") | cells.isin(self._codes(column))]
        if odd.empty:
            return self
        has_number = odd.apply(lambda texts: texts.str.match(r"[+-]?\d")).any(axis=1)
        written = cells[odd.index]
        remark = ~has_number & dates.readings(written, None)["dmy"].isna()
        undated = odd.index[written.str.lower().isin([*_BLANKS, *self._codes(column)]) | remark]
        self.notes.add("dropped", f"rows of {self.label}", f"no date in {_listed(undated)}", len(undated))
        return self.rows(pd.Series(~cells.index.isin(undated), cells.index))

    def stamps(self, column: str, order: str | None = None) -> pd.DataFrame:
        """``clock`` (the date and time as written), ``offset`` and ``timed`` for each filled cell of a column.

        ``order`` is the dataset's own, for a file whose dates could have either day or month first.
        """
        both = dates.readings(self.text(column), self.source.date_order)
        self.refuse(column, both["dmy"].isna() & both["mdy"].isna(), "is not a date with a day, a month and a year")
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

    def local_times(self, column: str, order: str | None = None) -> pd.DataFrame:
        """``clock`` on the participant's own clock, and ``timed``, for a file whose zone only params can tell."""
        stamps, zone = self.stamps(column, order), self.source.timezone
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

    def _codes(self, column: str) -> list[str]:
        """What `missing` says of a column, under its heading or the name that `columns` gives it, in each spelling."""
        codes = self.source.missing
        if isinstance(codes, dict):
            names = (name for name in codes if key(column) in (key(name), key(self.source.columns.get(name, name))))
            codes = [code for name in names for code in codes[name]]
        words, figures = [c.lower() for c in codes if isinstance(c, str)], [c for c in codes if not isinstance(c, str)]
        spelt = [
            text
            for code in figures
            for text in (f"{code:.15g}", *(f"{code:.{n}f}" for n in (1, 2, 3) if round(code, n) == code))
        ]
        return [*words, *spelt, *(text.replace(".", ",") for text in spelt)]

    def _as_missing(self, column: str, wrong: pd.Series) -> str:
        cell = self.cells.loc[wrong.idxmax(), self.name(column)][:60]
        return advice("missing", {self.name(column): [cell]})

    def _raise(self, column: str, wrong: pd.Series, problem: str) -> NoReturn:
        raise UserError(self.describe(column, wrong, problem) + ("" if problem.endswith("?") else "."))

    def _decimal_mark(self, column: str, both: pd.DataFrame, unclear: pd.Series, whole: bool) -> str:
        """Params settle it, or the column's other cells, or the other columns, or what the file is like."""
        if self.source.decimal:
            return self.source.decimal
        marks = numbers.marks_shown(both)
        if not marks:
            table = (self if self.whole is None else self.whole).cells
            samples = (cells[cells.str.match(r"[+-]?\d")].head(5000) for _, cells in table.items())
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


def _listed(rows: pd.Index) -> str:
    return f"row{'s' if len(rows) > 1 else ''} {', '.join(map(str, rows[:5]))}{' and more' if len(rows) > 5 else ''}"
