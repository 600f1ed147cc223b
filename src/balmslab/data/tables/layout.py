"""The layout of a table: which columns say who and when, and which hold measures."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.formats.form import Form
from balmslab.data.raw.cells import key, plain
from balmslab.data.raw.sheets import Sheet
from balmslab.data.tables import times
from balmslab.data.tables.columns import (
    MAX_MEASURES,
    ROLES,
    STARTS,
    VAGUE,
    has_target,
    holds_dates,
    holds_numbers,
    holds_times,
    renames,
)
from balmslab.data.tables.names import known_signal
from balmslab.errors import UserError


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
    sheet, source = times.with_whole_stamps(form), form.sheet.source
    stated = {
        role: column for role, column in source.columns.items() if role in ROLES and (not column or column in sheet)
    }
    given = {role: column for role, column in form.defaults.items() if column in sheet} | stated | dict(form.roles)
    roles = {role: sheet.name(column) for role, column in given.items() if column and column in sheet}
    measured = [*renames(source).values(), *form.signals, *source.targets]

    def named(role: str, names: list[str] | None = None) -> list[str]:
        taken = {*map(key, [*roles.values(), *measured, *form.left_out])}
        free = (name for name in names or ROLES[role] if role not in given and name in sheet and name not in taken)
        return list(map(sheet.name, free))

    def settle(role: str, columns: list[str]) -> None:
        if columns and role not in roles:
            roles[role] = columns[0]

    if "date" not in given:
        settle("date", [column for column in named("date") if holds_dates(sheet, column)])
        settle("date", [] if "date" in roles else times.date_column(sheet, roles))
    if "date" not in roles:
        settle("participant", named("participant"))
        return Table(form, path, sheet, roles, pd.DataFrame(index=sheet.cells.index))

    sheet = sheet.dated(roles["date"])
    stamps = [key(name) for name in sheet.cells if key(name).endswith("timestamp") and not form.why_left_out(name)]
    for role in ("wake_time", "bed_time"):  # the column that dates a night may be its start or its end
        settle(role, [roles["date"]] if role not in given and key(roles["date"]) in ROLES[role] else [])
    for role in ("wake_time", "bed_time", "end_time"):
        settle(role, [column for column in named(role) if holds_times(sheet, column)])
    if not {"wake_time", "end_time"} & {*roles, *given} and not form.format:
        roles = times.span_of_a_night(sheet) | roles
    sibling = key(roles["date"]).removesuffix("date") + "time"  # diary_time, beside diary_date
    clocks = [*ROLES["time"], sibling, *stamps, *(STARTS if "end_time" in roles and not has_target(sheet) else [])]
    settle("time", [column for column in named("time", clocks) if holds_times(sheet, column)])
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
    keys = times.keys_of(form, sheet, roles)
    settle("participant", [name for name in named("participant") if not _numbers_rows(sheet, name, keys)])
    return Table(form, path, sheet, roles, keys)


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
        found += [column] if column in by_name and key(column) not in VAGUE else []
    return found
