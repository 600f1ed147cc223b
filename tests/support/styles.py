"""Ways to save a clean CSV file again, as people and spreadsheets do. None changes what it says."""

import calendar
import csv
import io
import re
from datetime import datetime

import openpyxl

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_ZONED = re.compile(r"Z$|:\d\d ?[+-]\d")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")


def _cells(rows, change):
    return [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def _grouped(cell):
    if not _NUMBER.fullmatch(cell):
        return cell
    whole, point, rest = cell.partition(".")
    return f"{int(whole):,}{point}{rest}"


def _write(path, rows, separator=",", encoding="utf-8", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))


def german_excel(path, rows):
    """Semicolons, decimal commas, thousands points, dotted dates, Windows-1252 and CRLF."""
    swap = str.maketrans(".,", ",.")
    rows = _cells(rows, lambda cell: _grouped(cell).translate(swap) if _NUMBER.fullmatch(cell) else cell)
    rows = _cells(rows, lambda cell: _DATE.sub(r"\3.\2.\1", cell).replace("T", " ") if _DATE.match(cell) else cell)
    _write(path, rows, ";", "cp1252", "\r\n")


def typed_by_hand(path, rows):
    """A title, capitals, stray spaces, blank rows, N/A, thousands commas and a byte-order mark."""
    header, *body = _cells(rows, lambda cell: f" {_grouped(cell) or 'N/A'} ")
    rows = [["Our study, wave 1"], [], [f"{name.upper()} " for name in header], body[0], [""] * len(header), *body[1:]]
    _write(path, [*rows, []], encoding="utf-8-sig")


def exported_twice(path, rows):
    """Tabs, UTF-16, an unnamed index column, null, month names, and every row repeated in reverse."""
    header, *body = _cells(rows, lambda cell: cell or "null")
    body = [
        [_DATE.sub(lambda m: f"{m[3]} {calendar.month_abbr[int(m[2])]} {m[1]}", cell) for cell in row] for row in body
    ]
    _write(path, [["", *header], *([at, *row] for at, row in enumerate(body[::-1] * 2))], "\t", "utf-16")


def workbook(path, rows):
    """An xlsx file with real numbers and dates, starting at B3."""

    def typed(cell):
        if _NUMBER.fullmatch(cell):
            return float(cell)
        return datetime.fromisoformat(cell) if _DATE.match(cell) and not _ZONED.search(cell) else cell or None

    book = openpyxl.Workbook()
    for row in [[], [], *_cells(rows, typed)]:
        book.active.append([None, *row])
    if "timediaries" in path.name or "Sensors" in path.parts:
        return  # nobody keeps such streams in a workbook
    book.save(path.with_suffix(".xlsx"))
    path.unlink()


STYLES = [german_excel, typed_by_hand, exported_twice, workbook]


def restyle(root, style):
    for path in list(root.rglob("*.csv")):
        style(path, list(csv.reader(io.StringIO(path.read_text(encoding="utf-8")))))
