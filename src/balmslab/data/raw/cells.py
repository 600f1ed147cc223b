"""Delimited text, workbooks, Parquet and SPSS files as one thing: a header, and chunks of cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum

from balmslab.data.notes import Notes
from balmslab.data.raw.folders import SPSS, WORKBOOKS, File
from balmslab.errors import UserError

_HEADER_WITHIN = 50  # rows
_CHUNK_CELLS = 500_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_ENCODING_WITHIN, _DELIMITER_WITHIN = 200_000_000, 20_000  # bytes, and characters


@dataclass(frozen=True)
class Chunk:
    """Some rows of a table. Columns are named as the header spells them, and the index is the row's number.

    ``cells`` are text. ``stored`` has, by column, those that the file holds as numbers, which need no reading.
    """

    label: str
    cells: pd.DataFrame
    separator: str = ""
    stored: Mapping[str, pd.Series] = field(default_factory=dict)


@dataclass(frozen=True)
class Grid:
    """The rows of a text file or a worksheet, before its header is found. ``first`` is the number of the first."""

    label: str
    rows: Iterator[list[str]]
    separator: str = ""
    stored: pd.DataFrame | None = None
    first: int = 1


Sections = Callable[[Grid], Iterable[Grid]]


def plain(name: str) -> str:
    """A column's name in lower case, with underscores for spaces and punctuation."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).lower().replace("%", " pct")).strip("_")


def key(name: str) -> str:
    """What two spellings of one name share: ``Sleep Score``, ``sleepScore`` and ``sleep_score`` have one key."""
    return plain(name).replace("_", "")


def chunks(
    file: File, notes: Notes, expected: Collection[str], only: bool, sections: Sections = lambda grid: [grid]
) -> Iterator[Chunk]:
    """The rows of a file, or of each sheet of a workbook. A table with no rows gives one empty chunk.

    ``expected`` names columns that the header may have, which tells it from a title. With ``only``, no other
    column is kept. ``sections`` parts a grid that holds several tables.
    """
    keys = {key(name) for name in expected}
    wanted = (lambda name: key(name) in keys) if only else (lambda name: True)
    with file.open() as stream:
        start = stream.read(8)
    if not start:
        raise UserError(f"{file} is empty.")
    if start.startswith(b"PAR1") or file.suffix == ".parquet":
        yield from _parquet(file, wanted)
    elif file.suffix in SPSS:
        yield typed(str(file), _spss(file))
    else:
        binary = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        is_workbook = binary or (file.suffix in WORKBOOKS and file.suffix != ".xls")  # many an .xls is text
        for grid in _workbook(file, notes) if is_workbook else _text(file):
            for section in sections(grid):
                yield from _under_header(section, keys, wanted, notes)


def typed(label: str, frame: pd.DataFrame, first: int = 1) -> Chunk:
    """The chunk of a table whose columns have types."""
    frame = frame.set_axis(pd.RangeIndex(first, first + len(frame))).rename(columns=str)
    text = frame.astype("str").fillna("")
    stored = {name: column for name, column in frame.items() if column.dtype == float}
    # The nearest double to a single's 1.1 is 1.100000023.
    stored |= {name: pd.to_numeric(text[name]) for name in frame.select_dtypes(np.float32)}
    return Chunk(label, text.apply(lambda column: column.str.strip()) if len(text) else text, stored=stored)


def _text(file: File) -> Iterator[Grid]:
    with file.open() as stream:
        found = chardet.detect(stream.read(_ENCODING_WITHIN), max_bytes=_ENCODING_WITHIN, include_encodings=_ENCODINGS)
    with file.open() as stream:
        yield _split(file, io.TextIOWrapper(stream, found["encoding"], newline=""))


def _split(file: File, text: io.TextIOWrapper) -> Grid:
    def lines() -> Iterator[str]:
        try:
            yield from text
        except UnicodeError:
            raise UserError(f"{file} is not text in UTF-8, UTF-16 or Windows-1252, nor a workbook.") from None

    def rows() -> Iterator[list[str]]:
        reader, done = csv.reader(chain(head, rest), delimiter=separator, skipinitialspace=True, strict=True), 0
        try:
            for row in reader:
                done = reader.line_num
                yield row
        except csv.Error as error:
            raise UserError(f"{file}, line {done + 1}: a quotation mark is misplaced or never closed.") from error

    head = list(islice(rest := lines(), _HEADER_WITHIN))
    dialect = clevercsv.Sniffer().sniff("".join(head)[:_DELIMITER_WITHIN].replace("\0", ""), delimiters=list(",;\t|"))
    separator = (dialect and dialect.delimiter) or ","
    return Grid(str(file), rows(), separator)


def _best_header(rows: list[list[str]], keys: set[str]) -> tuple[tuple[float, int], int]:
    """The score and position of the first row with the most expected names, and then the most words."""

    def score(row: list[str]) -> tuple[float, int]:
        names = {key(cell) for cell in row if cell.strip() and not cell.strip()[0].isdigit()} - {""}
        return len(names & keys) - 0.5 * (len(names) == 1 and names <= keys and len(row) < widest), len(names)

    widest = max(map(len, rows), default=0)  # an expected name that stands alone in a narrower row may be a title
    return max(((score(row), at) for at, row in enumerate(rows)), key=itemgetter(0), default=((0, 0), 0))


def _under_header(grid: Grid, keys: set[str], wanted: Callable[[str], bool], notes: Notes) -> Iterator[Chunk]:
    label, head = grid.label, list(islice(grid.rows, _HEADER_WITHIN))
    (_, words), at = _best_header([_without_trailing_blanks(row) for row in head], keys)
    if not words:
        raise UserError(f"{label} has no row of column names among its first {_HEADER_WITHIN}.")
    above = sum(any(cell.strip() for cell in row) for row in head[:at])
    notes.add("dropped", f"rows of {label}", f"above the header, which is row {grid.first + at}", above)
    header = [name.strip() for name in head[at]]
    named = len(_without_trailing_blanks(header))
    places = [place for place, name in enumerate(header) if wanted(name)]
    stored = {} if grid.stored is None else {header[place]: grid.stored[place] for place in places}
    rows, first, size = chain(head[at + 1 :], grid.rows), grid.first + at + 1, max(_CHUNK_CELLS // len(header), 1)
    while True:
        # Tuples of strings cost the garbage collector nothing, where lists would double the time.
        block: list[Any] = list(map(tuple, islice(rows, size)))
        for odd in np.flatnonzero(np.fromiter(map(len, block), int) != len(header)):
            row, where = block[odd], f"{label}, row {first + odd}"
            if any(cell.strip() for cell in row[len(header) :]):
                raise UserError(f"{where} has {len(row)} cells under a header of {len(header)}. Is a quote missing?")
            short = 1 < len(row) < named
            notes.add("warning", f"rows of {label}", "fewer cells than the header; the last are taken as blank", short)
            block[odd] = (*row, *[""] * (len(header) - len(row)))
        columns = (pa.array(list(map(itemgetter(place), block)), pa.string()) for place in places)
        trimmed = [pd.array(pc.utf8_trim(column, " \t\r\n\0\xa0\u200b\ufeff"), "str") for column in columns]
        cells = pd.DataFrame(dict(enumerate(trimmed)), index=pd.RangeIndex(first, first + len(block)))
        own = {name: values.reindex(cells.index) for name, values in stored.items()}
        yield Chunk(label, cells.set_axis([header[place] for place in places], axis=1), grid.separator, own)
        if len(block) < size:
            return
        first += size


def _without_trailing_blanks(row: list[str]) -> list[str]:
    return row[: max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)]


def _workbook(file: File, notes: Notes) -> Iterator[Grid]:
    try:
        with file.open() as stream, pd.ExcelFile(io.BytesIO(stream.read()), "calamine") as book:
            tabs = [tab for tab in book.book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
            shown = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
            sheets = pd.read_excel(book, shown, header=None, dtype=object, na_filter=False) if shown else {}
    except (CalamineError, OverflowError, ValueError) as error:
        raise UserError(f"{file} is not a readable workbook: {error}.") from error
    notes.add("dropped", f"sheets of {file}", "hidden", len(tabs) - len(shown))
    filled = {name: cells.set_axis(cells.index + 1) for name, cells in sheets.items() if cells.size}
    if not filled:
        raise UserError(f"{file} is empty.")
    for name, cells in filled.items():
        stored = cells.map(lambda cell: cell if isinstance(cell, float) else np.nan)
        rows = iter(cells.astype("str").fillna("").to_numpy().tolist())
        yield Grid(f"{file}, sheet {name}" if len(filled) > 1 else str(file), rows, stored=stored)


def _parquet(file: File, wanted: Callable[[str], bool]) -> Iterator[Chunk]:
    try:
        with file.open() as stream:
            table = pq.ParquetFile(stream)
            names = [name for name in table.schema_arrow.names if wanted(name)]
            first = 1
            for batch in table.iter_batches(_CHUNK_CELLS // max(len(names), 1), columns=names):
                yield typed(str(file), batch.to_pandas(integer_object_nulls=True, ignore_metadata=True), first)
                first += len(batch)
            if first == 1:
                yield typed(str(file), pd.DataFrame(columns=names))
    except (pa.ArrowException, UnicodeError) as error:
        raise UserError(f"{file} is not a readable Parquet file: {error}") from error


def _spss(file: File) -> pd.DataFrame:
    """The codes that the file declares missing are no values."""
    import pyreadstat

    try:
        with file.open() as stream:
            return pyreadstat.read_sav(io.BytesIO(stream.read()), user_missing=False)[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise UserError(f"{file} is not a readable SPSS file: {error}.") from error
