"""A measure: one column of a wide table or one variable of a long one, over all the files that are laid out alike."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from balmslab.data.formats.form import Form
from balmslab.data.raw.cells import key
from balmslab.data.raw.sheets import Sheet
from balmslab.data.tables.columns import MAX_MEASURES, holds_numbers
from balmslab.data.tables.layout import Table
from balmslab.errors import UserError


@dataclass(frozen=True, eq=False)
class Measure:
    """Its values are series with the index of ``keys``, which counts the rows of its ``parts`` in turn.

    Attributes:
        table: The first of those that it is in.
        parts: From each, a sheet with the one column ``heading``. There are none if two columns have that name.
    """

    heading: str
    table: Table
    parts: list[Sheet]
    keys: pd.DataFrame

    @property
    def form(self) -> Form:
        return self.table.form

    @property
    def label(self) -> str:
        return self.table.sheet.label + (f" and {len(self.parts) - 1} more" if len(self.parts) > 1 else "")

    @property
    def dated(self) -> bool:
        return "date" in self.keys

    def read(self, how: Callable[[Sheet, str], pd.Series]) -> pd.Series:
        if not self.parts:
            self.table.sheet.name(self.heading)  # which refuses two columns of one name
        own = [how(sheet, self.heading).reindex(sheet.cells.index) for sheet in self.parts]
        return pd.concat(own, ignore_index=True)

    @cached_property
    def is_numeric(self) -> bool:
        return any(holds_numbers(sheet, self.heading) for sheet in self.parts)

    @cached_property
    def numbers(self) -> pd.Series:
        """For a look at a column that may never be used: a word, or a number that could be two, is just missing."""
        return self.read(Sheet.evident_numbers)

    @cached_property
    def filled(self) -> pd.Series:
        return self.read(Sheet.text).notna()

    def describe(self, row: int, problem: str) -> str:
        sheet, number = self.place(row)
        return sheet.describe(self.heading, pd.Series(True, [number]), problem)

    def place(self, row: int) -> tuple[Sheet, object]:
        """The sheet of a row, and its number there."""
        starts = np.cumsum([0, *map(len, self.parts)])
        part = int(np.searchsorted(starts, row, "right")) - 1
        return self.parts[part], self.parts[part].cells.index[row - starts[part]]


def measures_of(tables: list[Table]) -> list[list[Measure]]:
    """Those of each kind of table."""
    kinds = defaultdict(list)
    for table in tables:
        kinds[
            table.form.format,
            table.form.kind,
            tuple(table.others),
            tuple(table.keys),
            table.roles.get("value"),
            tuple(table.form.signals.items()),
        ].append(table)
    found = [list(_measures(alike)) for alike in kinds.values()]
    if len({key(measure.heading) for own in found for measure in own}) > MAX_MEASURES:
        raise UserError(f"{max(found, key=len)[0].label} brings the measures to over the limit of {MAX_MEASURES:,}.")
    return found


def _measures(tables: list[Table]) -> Iterator[Measure]:
    first, keys = tables[0], pd.concat([table.keys for table in tables], ignore_index=True)
    for name in dict.fromkeys(first.others):
        yield Measure(
            name, first, [] if first.sheet.repeats(name) else [t.sheet.only({name: name}) for t in tables], keys
        )
    variables: dict[str, list[tuple[str, Table, pd.Series]]] = defaultdict(list)
    for table in tables if "variable" in first.roles else ():
        named = table.sheet.cells[table.roles["variable"]]
        table.sheet.refuse(table.roles["variable"], named == "", "does not say what was measured")
        codes, distinct = pd.factorize(named)
        if len(distinct) > 2 * MAX_MEASURES:
            raise UserError(f"{table.sheet.label} brings the measures to over the limit of {MAX_MEASURES:,}.")
        kinds = pd.Series(pd.factorize(distinct.map(key))[0][codes], named.index)
        for rows in (kinds == kind for kind in kinds.unique()):
            variables[key(named[rows.idxmax()])].append((named[rows.idxmax()], table, rows))
    for own in variables.values():
        heading = own[0][0]
        parts = [table.sheet.only({table.roles["value"]: heading}).rows(rows) for _, table, rows in own]
        yield Measure(
            heading, own[0][1], parts, pd.concat([table.keys[rows] for _, table, rows in own], ignore_index=True)
        )
