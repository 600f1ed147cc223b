"""m-Path's export. Its stamps look like Unix time, but are on the participant's own clock already."""

from pathlib import PurePosixPath

from balmslab.data.formats.form import Form, about_the, first_of
from balmslab.data.raw.sheets import Sheet

NAME = "m-Path"
_STAMPS = ["timeStampStart", "timeStampStop", "timeStampSent", "timeStampScheduled", "originalTimeStampSent"]
_OF_THE_BEEP = [
    *_STAMPS, "legacyCode", "code", "alias", "initials", "accountCode", "scheduledBeepId", "sentBeepId",
    "reminderForOriginalSentBeepId", "questionListName", "questionListLabel", "fromProtocolName", "timeZoneOffset",
    "deltaUTC",
]  # fmt: skip


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    if "timeStampStart" not in sheet or not first_of(sheet, "connectionId", "sentBeepId", "timeStampScheduled"):
        return None
    answered = sheet.cells.index.isin(sheet.text("timeStampStart").index) & (
        sheet.cells[sheet.name("timeStampStart")] != "0"
    )
    sheet.notes.add("dropped", f"rows of {sheet.label}", "a beep that was not answered", (~answered).sum())
    sheet = sheet.rows(answered)
    used = {"timeStampStart", *(name for name in _STAMPS if name in sheet.source.columns.values())}
    clocks = {sheet.name(name): sheet.stamps(name)["clock"] for name in used if name in sheet}
    defaults = {"participant": "connectionId", "date": "timeStampStart"}
    return [Form(sheet.assign(clocks), NAME, "survey", defaults=defaults, left_out=about_the("beep", _OF_THE_BEEP))]
