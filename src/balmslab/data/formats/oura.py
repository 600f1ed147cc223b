"""Oura's trends CSV, its account export, and its API's documents as JSON or CSV. A night is dated by bedtime_end."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from balmslab.data.formats.form import SECONDS, Form, Signal, first_of, has, nightly
from balmslab.data.raw.sheets import Sheet

NAME = "Oura"
_NIGHT = nightly(
    {
        **dict.fromkeys(["Total Sleep Time", "Total Sleep Duration"], ("sleep_minutes", SECONDS)),
        **dict.fromkeys(["Deep Sleep Time", "Deep Sleep Duration", "deep"], ("deep_sleep_minutes", SECONDS)),
        **dict.fromkeys(["REM Sleep Time", "REM Sleep Duration", "rem"], ("rem_sleep_minutes", SECONDS)),
        **dict.fromkeys(["Light Sleep Time", "Light Sleep Duration", "light"], ("light_sleep_minutes", SECONDS)),
        **dict.fromkeys(["Total Bedtime", "time_in_bed", "duration"], ("in_bed_minutes", SECONDS)),
        **dict.fromkeys(["Awake Time", "awake"], ("awake_minutes", SECONDS)),
        **dict.fromkeys(["Sleep Efficiency", "efficiency"], "sleep_efficiency"),
        **dict.fromkeys(["Average HRV", "rmssd"], "hrv_rmssd"),
        **dict.fromkeys(["Lowest Resting Heart Rate", "lowest_heart_rate", "hr_lowest"], "resting_hr"),
        **dict.fromkeys(["Average Resting Heart Rate", "average_heart_rate", "hr_average"], "sleep_heart_rate"),
        **dict.fromkeys(["Respiratory Rate", "average_breath", "breath_average"], "respiratory_rate"),
        **dict.fromkeys(["Temperature Deviation (°C)", "temperature_deviation"], "temperature_deviation"),
        "Sleep Score": "sleep_score",
        "Readiness Score": "readiness_score",
    }
)
_DAY = {
    **dict.fromkeys(["Total Burn", "cal_total", "total_calories"], Signal("calories")),
    **dict.fromkeys(["Activity Burn", "cal_active", "active_calories"], Signal("active_calories")),
    "steps": Signal("steps"),
    "Activity Score": Signal("activity_score"),
}
_OTHERS = {"": "one of Oura's lesser figures"}


def tables(document: Any) -> Iterator[tuple[str, list[Any]]]:
    """The account export has a list for each kind of record, and the API one list, ``data``."""
    for name, rows in document.items() if isinstance(document, dict) else ():
        if rows and isinstance(rows, list) and isinstance(rows[0], dict) and {"summary_date", "day"} & rows[0].keys():
            yield name, rows


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    date = first_of(sheet, "day", "summary_date", "date")
    sleep = "bedtime_end" in sheet and first_of(sheet, "total_sleep_duration", "Total Sleep Time", "total")
    activity = first_of(sheet, "cal_total", "Total Burn") or has(
        sheet, "day", "total_calories", "active_calories", "score"
    )
    scored = has(sheet, "score") and (
        has(sheet, "summary_date", "period_id") or any(c.startswith("contributors") for c in sheet.cells)
    )
    if has(sheet, "day", "activity", "start_datetime"):
        return [Form(sheet, NAME, "device", left_out={"": "a workout's figures are in the day's already"})]
    if has(sheet, "day", "stress_high", "recovery_high"):
        return [Form(sheet, NAME, "device", left_out=_OTHERS)]
    if not (sleep or (date and (activity or scored))):
        return None
    signals = (_NIGHT if sleep or not activity else {}) | _DAY
    readiness = not sleep and (
        "temperature_deviation" in sheet or "period_id" in sheet or "readiness" in sheet.label.lower()
    )
    score = "activity_score" if activity else "readiness_score" if readiness else "sleep_score"
    signals["score"] = Signal(score, night=not activity)
    roles = {"date": date or "bedtime_end", "time": "", "variable": "", "value": ""}
    if sleep:
        signals["total"] = Signal("sleep_minutes", SECONDS)
        roles |= {"bed_time": "bedtime_start", "wake_time": "bedtime_end", "main_sleep": "main_sleep"}
        sheet = _marked(sheet)
    # In version 1 of the API a night's summary_date is its evening, and in the account export its waking.
    left_out = _OTHERS | {"id": "it names the record, not the person"}
    return [Form(sheet, NAME, "device", roles, signals=signals, left_out=left_out, sleep_date="waking")]


def _marked(sheet: Sheet) -> Sheet:
    if "type" not in sheet:
        return sheet
    kind = sheet.cells[sheet.name("type")].str.lower()
    main = pd.Series(kind == "long_sleep", dtype=float).mask(kind == "")
    return sheet.assign({"main_sleep": main}).rows(~kind.isin(["deleted", "rest"]))
