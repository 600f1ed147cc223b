"""REDCap's export. A row holds some of the project's instruments, and each may have a date of its own."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.formats.form import Form, about_the, first_of
from balmslab.data.raw import dates
from balmslab.data.raw.cells import key
from balmslab.data.raw.sheets import Sheet

NAME = "REDCap"
_INSTRUMENT = ["redcap_repeat_instrument", "Repeat Instrument"]
_OF_THE_ROW = [
    *_INSTRUMENT, "redcap_repeat_instance", "Repeat Instance", "redcap_event_name", "Event Name",
    "redcap_data_access_group", "Data Access Group", "redcap_survey_identifier", "Survey Identifier",
]  # fmt: skip
_CLOSES = re.compile(r".+_complete|Complete\?")  # the last column of each instrument


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    """One table an instrument. One with no date takes that of another on the same rows, or else is a baseline."""
    if not first_of(sheet, *_OF_THE_ROW[:6]) or not any(_CLOSES.fullmatch(name) for name in sheet.cells):
        return None
    who = first_of(sheet, sheet.source.columns.get("participant", ""), "record_id") or sheet.cells.columns[0]
    who, found = sheet.name(who), []
    blocks = [[name for name in block if name != who] for block in _instruments(sheet)]
    sheet = sheet.only({name: name for name in (who, *(name for block in blocks for name in block))})
    stamps = {
        name: sheet.cells[name].replace("[not completed]", "") for name in sheet.cells if "timestamp" in key(name)
    }
    sheet = sheet.assign(stamps) if stamps else sheet
    filled = [(sheet.cells[block] != "").any(axis=1) for block in blocks]
    dated = [[name for name in block if _holds_dates(sheet, name)] for block in blocks]
    for block, rows, own in zip(blocks, filled, dated, strict=True):
        hosts = (names for names, theirs in zip(dated, filled, strict=True) if names and theirs[rows].mean() >= 0.5)
        repeated = sheet.cells.loc[rows, who].duplicated().any()
        if rows.any():
            columns = [who, *block, *([] if own or not repeated else next(hosts, []))]
            part = sheet.only({name: name for name in columns}).rows(rows)
            found.append(
                Form(part, NAME, "survey", defaults={"participant": who}, left_out=about_the("row", _OF_THE_ROW))
            )
    return found


def _instruments(sheet: Sheet) -> Iterator[list[str]]:
    """A labelled export repeats some headings, and those columns cannot be told apart."""
    block: list[str] = []
    for name, repeated in zip(sheet.cells.columns, sheet.cells.columns.duplicated(keep=False), strict=True):
        if _CLOSES.fullmatch(name):
            yield block
            block = []
        elif not repeated and key(name) not in map(key, _OF_THE_ROW):
            block.append(name)
    yield block


def _holds_dates(sheet: Sheet, column: str) -> bool:
    text = sheet.text(column).head(100)
    spelt = text[text.str.contains(r"\d[-/.]\d+[-/.]\d")]
    born = re.search("birth|dob", key(column))
    return not born and 2 * pd.notna(dates.readings(spelt, None)[["dmy", "mdy"]]).any(axis=1).sum() > len(text)
