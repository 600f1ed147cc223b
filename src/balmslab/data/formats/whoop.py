"""WHOOP's export. A cycle runs from one falling asleep to the next, so a row belongs to the day of its Wake onset."""

from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.formats.form import Form, Signal, has, nightly
from balmslab.data.raw.sheets import Sheet

NAME = "WHOOP"
_SIGNALS = nightly(
    {
        "Asleep duration (min)": "sleep_minutes",
        "In bed duration (min)": "in_bed_minutes",
        "Light sleep duration (min)": "light_sleep_minutes",
        "Deep (SWS) duration (min)": "deep_sleep_minutes",
        "REM duration (min)": "rem_sleep_minutes",
        "Awake duration (min)": "awake_minutes",
        "Sleep efficiency %": "sleep_efficiency",
        "Sleep performance %": "sleep_score",
        "Recovery score %": "recovery_score",
        "Resting heart rate (bpm)": "resting_hr",
        "Heart rate variability (ms)": "hrv_rmssd",
        "Respiratory rate (rpm)": "respiratory_rate",
        "Skin temp (celsius)": "skin_temp",
        "Blood oxygen %": "blood_oxygen",
    }
) | {
    "Energy burned (cal)": Signal("calories"),
    "Average HR (bpm)": Signal("heart_rate"),
    "Day Strain": Signal("day_strain"),
}


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    if "Cycle start time" not in sheet:
        return None
    if not has(sheet, "Wake onset"):
        roles = {"date": "Cycle start time", "variable": "", "value": ""}
        return [Form(sheet, NAME, "device", roles, left_out={"": "of a workout or the journal, and not of a cycle"})]
    sheet = sheet.dated("Cycle start time")
    # A cycle with no recorded sleep is taken to have begun at bedtime.
    midday = sheet.times("Wake onset").fillna(sheet.times("Cycle start time") + pd.Timedelta(hours=12))
    columns = {
        "day": midday.dt.normalize(),
        "main_sleep": 1 - sheet.numbers("Nap") if "Nap" in sheet else midday.notna() * 1.0,
    }
    roles = {
        "date": "day",
        "time": "",
        "bed_time": "Sleep onset",
        "wake_time": "Wake onset",
        "main_sleep": "main_sleep",
    }
    left_out = {"": "one of WHOOP's lesser figures"}
    return [
        Form(sheet.assign(columns), NAME, "device", roles, signals=_SIGNALS, left_out=left_out, sleep_date="waking")
    ]
