"""GGIR's summaries of nights (part 4) and of days (parts 2 and 5).

calendar_date is the day on which a night began, and wakeup counts the hours from that day's midnight.
"""

import re
from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.formats.form import Form, Signal, first_of, has, nightly
from balmslab.data.raw.sheets import Sheet

NAME = "GGIR"
_NIGHTS = nightly({"SleepDurationInSpt": ("sleep_minutes", 60), "WASO": ("awake_minutes", 60)})
_DAYS = {
    "dur_day_total_IN_min": Signal("sedentary_minutes"),
    "dur_day_total_LIG_min": Signal("lightly_active_minutes"),
    "dur_day_total_MOD_min": Signal("moderately_active_minutes"),
    "dur_day_total_VIG_min": Signal("very_active_minutes"),
    "ACC_day_mg": Signal("waking_acceleration_mg"),
    "mean_ENMO_mg_0-24hr": Signal("acceleration_mg"),
}
_TOO_LITTLE_DATA = [2, 3, 4]
_OTHERS = {"": "one of GGIR's lesser figures"}


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    if re.match(r"part\d_(person)?summary", path.name) and "ID" in sheet:
        return [Form(sheet, NAME, "device", {"date": ""}, left_out={"": "a mean over the whole recording"})]
    marks = ["SleepDurationInSpt", "dur_spt_sleep_min", *_DAYS]
    if "calendar_date" not in sheet or not first_of(sheet, *marks):
        return None
    sheet = sheet.dated("calendar_date")
    if "cleaningcode" in sheet:  # the full table in QC/ has these nights, and the cleaned one does not
        sheet = sheet.rows(~sheet.numbers("cleaningcode").isin(_TOO_LITTLE_DATA))
    date = sheet.stamps("calendar_date", "dmy")["clock"].dt.normalize()
    columns, signals = {"day": date}, _NIGHTS | _DAYS
    roles = {"date": "day", "time": "", "bed_time": "", "wake_time": ""}
    # A window from midnight to midnight holds the end of one night and the start of the next.
    if "_MM_" in path.name or ("window" in sheet and (sheet.text("window") == "MM").all()):
        signals |= {"dur_spt_sleep_min": Signal("sleep_minutes", night=False)}
    elif has(sheet, "sleeponset", "wakeup"):
        signals |= nightly({"dur_spt_sleep_min": "sleep_minutes"})
        for role, name in (("bed_time", "sleeponset"), ("wake_time", "wakeup")):
            hours = sheet.numbers(name).where(lambda hours: hours.between(0, 72))
            columns[role], roles[role] = date + pd.to_timedelta(hours, "h").dt.round("s"), role
    if "ID" in sheet:  # by default it is the name of the recording's file
        columns["ID"] = sheet.cells[sheet.name("ID")].str.replace(
            r"(?i)\.(cwa|gt3x|bin|csv)(\.RData)?$", "", regex=True
        )
    own = sheet.assign(columns)
    return [Form(own, NAME, "device", roles, {"participant": "ID"}, signals, _OTHERS, sleep_date="evening")]
