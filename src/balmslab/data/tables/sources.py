"""Opening a study's files, and asking each format whether a file is its own."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.dictionary import Entry
from balmslab.data.formats import DOCUMENTS, EXPORTS, TABLES, sections
from balmslab.data.formats.form import Feed, Form
from balmslab.data.notes import Notes
from balmslab.data.raw import folders
from balmslab.data.raw.cells import key, typed
from balmslab.data.raw.folders import File, open_folder
from balmslab.data.raw.reading import MAX_BYTES, read_sheets
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source, advice
from balmslab.data.tables.columns import FROM_NAMES, ROLES, has_target
from balmslab.data.tables.layout import Table, lay_out
from balmslab.data.tables.names import known_signal
from balmslab.errors import UserError, unknown
from balmslab.progress import progress

_USUAL_HEADINGS = [
    "startdate",
    *(n for role in ("participant", "date", "time", "variable", "value") for n in ROLES[role]),
]
_WORKOUTS = ["activity type", "activity name", "workout type", "exercise type", "workout activity type"]


@dataclass
class Sources:
    """All that the files hold. ``headings`` are of every column, and ``left_out`` those that go no further."""

    source: Source
    notes: Notes
    tables: list[Table] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    left_out: list[Entry] = field(default_factory=list)
    headings: dict[str, None] = field(default_factory=dict)

    def read(self) -> None:
        for which in ("data", "reports") if self.source.reports else ("data",):
            path, before = self.source.path(which), len(self.tables)
            with open_folder(path) as folder, ExitStack() as archives:
                files = self._wanted(folders.unpacked(self._wanted(folder.files), archives))
                if not self._read_files(files, is_one_file=path.is_file() and path.suffix.lower() != ".zip"):
                    raise UserError(f"{path} holds no known export, and no file of {', '.join(folders.TABLES)}.")
            if which == "reports":
                self.tables[before:] = [replace(t, form=replace(t.form, kind="survey")) for t in self.tables[before:]]
        for role, column in self.source.columns.items():
            if role in ROLES and column and column != FROM_NAMES and key(column) not in map(key, self.headings):
                raise unknown("column", column, self.headings)

    def _wanted(self, files: list[File]) -> list[File]:
        """A run's folder may lie inside the data, and its tables are results."""
        runs = {file.path.parent for file in files if file.path.name == "predictions.parquet"}
        runs |= {file.path.parent.parent for file in files if file.path.match("stages/cube*.nc")}
        kept, names = [], [name for name in self.source.ignore if name.strip("./")]
        for file in (file for file in files if runs.isdisjoint(file.path.parents[:-1])):
            paths = [file.path, *file.path.parents[:-1]]
            if name := next((n for n in names if any(n == path.name or path.match(n) for path in paths)), None):
                self.headings[name] = None
                self.left_out.append(Entry(str(file), "", "left out", why="the file is in `ignore`"))
            else:
                kept.append(file)
        return kept

    def _read_files(self, files: list[File], is_one_file: bool) -> bool:
        used = set()
        for export in EXPORTS:
            for path, own in export.claims([file for file in files if file.path not in used]).items():
                self.feeds += export.feeds(path, own, self.source, self.notes)
                used |= {file.path for file in own}
        for file in progress([file for file in files if file.path not in used], label="Reading", unit="file"):
            try:
                sheets = self._sheets(file, is_one_file)
            except UserError as error:
                hint = f" If the file is no part of the data, set {advice('ignore', [file.path.name])}."
                raise UserError(f"{error}{'' if is_one_file else hint}") from error
            used |= {file.path} if sheets else set()
            for sheet in sheets:
                self._add(sheet, file.path)
        self.notes.add("dropped", "files", "empty, or neither tables nor a known export", len(files) - len(used))
        return bool(used)

    def _sheets(self, file: File, is_one_file: bool) -> list[Sheet]:
        if file.suffix == ".json":
            return list(self._documents(file))
        if not is_one_file and (file.suffix not in folders.TABLES or not file.size):
            return []
        expected = [*_USUAL_HEADINGS, *self.source.columns.values(), *self.source.targets]
        return list(read_sheets(file, self.source, self.notes, expected, sections=sections))

    def _documents(self, file: File) -> Iterator[Sheet]:
        if file.size > MAX_BYTES // 4:
            return
        with file.open() as stream:
            content = stream.read()
        if not any(mark in content for mark in (b'"summary_date"', b'"day"', b'"calendarDate"')):
            return
        try:
            tables = [each for vendor in DOCUMENTS for each in vendor.tables(json.loads(content))]
            frames = {name: pd.json_normalize(rows, max_level=1) for name, rows in tables}
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise UserError(f"Cannot read {file}: {error}.") from error
        for name, frame in frames.items():
            chunk = typed(", ".join(filter(None, [str(file), name])), frame)
            yield Sheet(chunk.label, chunk.cells, ",", self.source, self.notes, chunk.stored)

    def _add(self, sheet: Sheet, path: PurePosixPath) -> None:
        self.headings |= dict.fromkeys(sheet.cells.columns)
        if not len(sheet):
            self.notes.add("dropped", "tables", f"{sheet.label} has no rows")
            return
        ignored = [name for name in sheet.cells if key(name) in map(key, self.source.ignore)]
        self.left_out += [Entry(sheet.label, name, "left out", why="it is in `ignore`") for name in ignored]
        sheet = replace(sheet, cells=sheet.cells.drop(columns=ignored))
        for each in next(filter(None, (vendor.forms(sheet, path) for vendor in TABLES)), [_plain_form(sheet)]):
            if isinstance(each, Feed):
                self.feeds.append(each)
                continue
            self.headings |= dict.fromkeys(each.sheet.cells.columns)
            try:
                self.tables.append(lay_out(each, path))
            except UserError as error:
                if self._is_needed(each):
                    raise
                self.left_out.append(Entry(sheet.label, "", "left out", why=str(error)))
                self.notes.add("warning", "tables left out", str(error).rstrip("."))

    def _is_needed(self, form: Form) -> bool:
        source, sheet = self.source, form.sheet
        named = [*source.columns.values(), *source.items, *(source.sensors or []), *(source.profile or [])]
        measures = (name for name in sheet.cells if not form.why_left_out(name))
        recognised = any(form.signal(name) or known_signal(name) for name in measures)
        return recognised or any(
            name and name in sheet for name in [*named, *source.targets, *source.subgroups, "variable"]
        )


def _plain_form(sheet: Sheet) -> Form:
    kinds = (sheet.text(name) for name in _WORKOUTS if name in sheet and not sheet.repeats(name))
    if any(len(each) == len(sheet) for each in kinds) and not has_target(sheet):
        return Form(sheet, left_out={"": "a workout's figures are not the day's"})
    return Form(sheet)
