"""Qualtrics's export. Two more rows follow the header, and a dozen columns describe each response."""

import re
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePosixPath
from zoneinfo import available_timezones

import pandas as pd

from balmslab.data.formats.form import Form, about_the, first_of, has
from balmslab.data.raw.cells import Grid
from balmslab.data.raw.sheets import Sheet

NAME = "Qualtrics"
_STAMPS = ["StartDate", "EndDate", "RecordedDate"]
_OF_THE_RESPONSE = [
    *_STAMPS, "Status", "Response Type", "IPAddress", "Progress", "Duration (in seconds)", "Finished", "ResponseId",
    "RecipientLastName", "RecipientFirstName", "RecipientEmail", "LocationLatitude", "LocationLongitude",
    "DistributionChannel", "UserLanguage", "Q_RecaptchaScore", "ResponseSet", "Name", "EmailAddress",
    "LocationAccuracy",
]  # fmt: skip
_NO_RESPONSE = r"(?i)1|2|8|9|12|17|.*(preview|test|spam).*"  # Status, as a code or in words


def with_one_header(grid: Grid) -> Grid:
    """The legacy export calls its own columns V1 to V10, and names them in the row that has the questions' text."""
    head = list(islice(grid.rows, 2))
    if len(head) == 2 and head[0][:1] == ["V1"] and head[1][:1] == ["ResponseID"]:
        head = [[], [text if re.fullmatch(r"V\d+", code) else code for code, text in zip(*head, strict=False)]]
    return replace(grid, rows=chain(head, grid.rows))


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    if not has(sheet, "StartDate", "EndDate") or not first_of(sheet, "ResponseId", "Duration (in seconds)"):
        return None
    first = sheet.cells[sheet.name("StartDate")]
    zone = re.search(r'"timeZone":"([\w/+-]+)"', " ".join(first.head(3)))
    sheet = sheet.rows(~first.str.match(r"(?i)\{|start ?date"))
    for column in (name for name in ("Status", "Response Type", "DistributionChannel") if name in sheet):
        trial = sheet.cells[sheet.name(column)].str.fullmatch(_NO_RESPONSE)
        sheet.notes.add("dropped", f"rows of {sheet.label}", "a preview, a test or spam", trial.sum())
        sheet = sheet.rows(~trial)
    if zone and (local := sheet.source.timezone) and zone[1] != local and zone[1] in available_timezones():
        sheet = sheet.assign({name: _moved(sheet.times(name), zone[1], local) for name in _STAMPS if name in sheet})
    reference = first_of(sheet, "ExternalReference", "External Data Reference")
    defaults = {"date": "StartDate"} | ({"participant": reference} if reference and len(sheet.text(reference)) else {})
    return [
        Form(
            sheet, NAME, "survey", defaults=defaults, left_out=about_the("response", _OF_THE_RESPONSE), date_order="mdy"
        )
    ]


def _moved(times: pd.Series, zone: str, local: str) -> pd.Series:
    """Times are on the clock of whoever exported them. Of a repeated hour, the earlier cannot show too much."""
    aware = times.dt.tz_localize(zone, ambiguous=times.notna().to_numpy(), nonexistent="shift_backward")
    return aware.dt.tz_convert(local).dt.tz_localize(None)
