"""From a file to its sheets, less the rows and columns that hold no data."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from balmslab.data.notes import Notes
from balmslab.data.raw.cells import Chunk, Sections, chunks, key
from balmslab.data.raw.folders import File, Folder
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source
from balmslab.errors import UserError

MAX_BYTES = 2 * 10**9
MAX_CELLS = 100_000_000
NO_PROFILE = "not in the data; prompts carry no profile"
_NO_CHANNELS = "not in the data; those channels stay missing for the person"
_SUMMARY = r"(grand |sub)?totals?:?|sum:?|mean:?|average:?"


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
    file: File,
    source: Source,
    notes: Notes,
    expected: Collection[str],
    only: bool = False,
    sections: Sections = lambda grid: [grid],
) -> Iterator[Sheet]:
    """Each table of a file, less blank rows, repeated rows, repeated headers and a closing row of totals."""
    if file.size > MAX_BYTES:
        raise UserError(f"{file} is over the limit of {MAX_BYTES // 10**9} GB for one table.")
    for label, group in groupby(chunks(file, notes, expected, only, sections), lambda chunk: chunk.label):
        parts, size = [], 0
        for chunk in group:
            parts.append(chunk)
            size += chunk.cells.size
            if size > MAX_CELLS:
                raise UserError(f"{label} is over the limit of {MAX_CELLS:,} cells for one table.")
        stored = {
            name: pd.concat([part.stored[name] for part in parts if name in part.stored]) for name in chunk.stored
        }
        sheet = tidy(replace(chunk, cells=pd.concat([part.cells for part in parts]), stored=stored), source, notes)
        repeated = sheet.cells.duplicated()
        notes.add("dropped", f"rows of {file.path.name}", "an exact duplicate of another row", repeated.sum())
        yield sheet.rows(~repeated) if len(sheet) else sheet


def tidy(chunk: Chunk, source: Source, notes: Notes) -> Sheet:
    """A sheet of the rows and columns of ``chunk`` that hold data."""
    cells, label = chunk.cells, chunk.label
    unnamed = np.array([bool(re.fullmatch(r"(unnamed\d+|indexlevel\d+)?", key(name))) for name in cells.columns], bool)
    dated = unnamed[:1].any() and len(cells) and cells.iloc[:50, 0].str.match(r"\d{1,4}[-/.]\d\d?[-/.]\d\d").all()
    if dated and not any(re.search("date|time|day", key(name)) for name in cells.columns):  # an index of dates
        cells, unnamed = cells.set_axis(["date", *cells.columns[1:]], axis=1), np.append(False, unnamed[1:])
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
    return Sheet(label, cells, chunk.separator, source, notes, chunk.stored)
