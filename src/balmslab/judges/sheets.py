"""A blinded sample of texts as a workbook for people to rate, and their ratings read back as judgements."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from balmslab.data.raw.cells import key
from balmslab.data.raw.sheets import Sheet
from balmslab.errors import UserError
from balmslab.files import replacing
from balmslab.judges.judge import Grade
from balmslab.judges.ratings import BLANK, OFF_SCALE, numbers_in, open_table
from balmslab.judges.rubric import Metric, Rubric
from balmslab.judges.texts import Text, row_of

_CODE = "text_code"
_FORMAT = "A"  # the start of every code: the version of this format, and a letter so that no code looks like a number
_LONGEST_CELL, _LONGEST_LIST, _TALLEST_ROW = 32767, 255, 409  # Excel's limits
_WIDE = 60


def write_sheet(path: Path, rubric: Rubric, texts: Sequence[Text], size: int, seed: int) -> int:
    """Write up to ``size`` texts, drawn from each system in turn and shuffled. Returns how many.

    Nothing in the file says who wrote a text or what a judge made of it. It never replaces a file, which someone may
    have spent a day filling in.
    """
    if path.suffix.lower() != ".xlsx":
        raise UserError(f"The sample is a workbook, so its name must end in .xlsx, and {path.name} does not.")
    if path.exists():
        raise UserError(f"{path} exists, and may hold someone's ratings. Choose another name.")
    if size < 1 or not texts:
        raise UserError("A sample needs a size of 1 or more." if texts else "This run has no text to rate.")
    sample = _drawn(rubric, texts, size, seed)
    book = Workbook()
    rows = [[code, text.context(), text.text] for code, text in sorted(sample.items())]
    _fill(book.active, "Rate", [_CODE, "context", "text_to_rate", *(m.name for m in rubric.metrics)], rows, wide="BC")
    for column, metric in enumerate(rubric.metrics, start=4):
        _offer(book.active, column, metric)
    guide = [[m.name, m.title, m.definition, _answers(m), t.instructions] for t in rubric.tiers for m in t.metrics]
    _fill(book.create_sheet(), "Rubric", ["metric", "title", "definition", "answers", "instructions"], guide, wide="CE")
    with replacing(path, private=True) as scratch:
        book.save(scratch)
    return len(sample)


def read_sheet(path: Path, rubrics: Sequence[Rubric], texts: Sequence[Text]) -> Iterator[dict[str, Any]]:
    """A filled sheet as rows of judgements. Its rater is named after the file."""
    sheet = open_table(path, [_CODE, "context", "text_to_rate"])
    codes = sheet.ids(_CODE).str.upper()
    sheet.refuse(_CODE, codes.duplicated(), "is in an earlier row too")
    for rubric in rubrics:
        coded = defaultdict(list)
        for text in texts:
            coded[_code(rubric, text)].append(text)
        if codes.isin(coded).any():
            break
    problem = "is no text of this run. Have its texts or its rubric changed since the sample was drawn?"
    sheet.refuse(_CODE, ~codes.isin(coded), problem)
    who = {"judge": path.stem, "person": True, "revision": ""}
    for metric in rubric.metrics:
        for code, grade in zip(codes, _grades(sheet, metric), strict=True):
            yield from (who | row_of(rubric, metric, text, grade) for text in coded[code])


def _code(rubric: Rubric, text: Text) -> str:
    """A hash of just what the rater sees. It needs no key, and cannot come to stand for another text."""
    return (
        _FORMAT
        + hashlib.sha256(json.dumps([rubric.digest, text.context(), text.text]).encode()).hexdigest()[:10].upper()
    )


def _drawn(rubric: Rubric, texts: Sequence[Text], size: int, seed: int) -> dict[str, Text]:
    """Systems take their cases in one order, so that they are compared on the same ones."""
    systems = defaultdict(list)
    for text in sorted(texts, key=lambda text: hashlib.sha256(f"{seed}/{text.columns['case']}".encode()).digest()):
        systems[tuple(value for name, value in text.columns.items() if name not in ("case", "participant"))].append(
            text
        )
    sample: dict[str, Text] = {}
    for text in (text for turn in zip_longest(*systems.values()) for text in turn if text):
        if len(sample) == size:
            break
        sample[_code(rubric, text)] = text
    return sample


def _fill(page: Worksheet, title: str, header: list[str], rows: list[list[str]], wide: str) -> None:
    page.title, page.freeze_panes = title, "B2"
    for row, values in enumerate([header, *rows], start=1):
        for column, value in enumerate(values, start=1):
            cell = page.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)[:_LONGEST_CELL])
            cell.data_type = "s"  # or a text that starts with = would be a formula
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=row == 1)
        lines = max(sum(len(line) // _WIDE + 1 for line in value.split("\n")) for value in values)
        page.row_dimensions[row].height = min(15 * lines + 5, _TALLEST_ROW)
    for cell in page[1]:
        width = _WIDE + 5 if cell.column_letter in wide else max(len(cell.value) + 3, 16)
        page.column_dimensions[cell.column_letter].width = width


def _offer(page: Worksheet, column: int, metric: Metric) -> None:
    """A drop-down list of the metric's answers, with its definition as the hint."""
    answers = [str(answer) for answer in metric.options]
    hint = f"{metric.definition}"[: _LONGEST_LIST - 55] + f" ({_answers(metric)})"[:55]
    rule = DataValidation(prompt=hint, showInputMessage=True, allow_blank=True)
    if len(",".join(answers)) <= _LONGEST_LIST and not set("".join(answers)) & set(',"'):
        rule.type, rule.formula1, rule.showErrorMessage = "list", f'"{",".join(answers)}"', True
    letter = page.cell(1, column).column_letter
    rule.add(f"{letter}2:{letter}{page.max_row}")
    page.add_data_validation(rule)


def _answers(metric: Metric) -> str:
    return "{} to {}".format(*metric.scale) if metric.scale else ", ".join(metric.options)


def _grades(sheet: Sheet, metric: Metric) -> Iterator[Grade]:
    exact = {str(answer): answer for answer in metric.options}
    words = {key(written): answer for written, answer in exact.items() if key(written).isalpha()}
    cells, filled = sheet.cells[sheet.name(metric.name)], sheet.text(metric.name).index
    for (row, cell), number in zip(cells.items(), numbers_in(sheet, metric.name), strict=True):
        answer = exact.get(cell, words.get(key(cell), exact.get(f"{number:g}")))
        if answer is None:
            yield Grade(metric.name, cell, unscored=OFF_SCALE if row in filled else BLANK)
        else:
            yield Grade(metric.name, str(answer), metric.options[answer])
