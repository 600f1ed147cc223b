"""The features that RAPIDS writes: a row for each time segment, and segments overlap.

RAPIDS files a night's summary under the day on which it began, so it moves one day on.
"""

import re
from pathlib import PurePosixPath

import pandas as pd

from balmslab.data.formats.form import Form, Signal, about_the, has
from balmslab.data.raw.cells import plain
from balmslab.data.raw.sheets import Sheet

NAME = "RAPIDS"
_START, _END, _LABEL = "local_segment_start_datetime", "local_segment_end_datetime", "local_segment_label"
_CHANNELS = {
    "fitbit_steps_intraday_rapids_sumsteps": "steps",
    "fitbit_steps_summary_rapids_avgsumsteps": "steps",
    "fitbit_sleep_summary_rapids_sumdurationasleepmain": "sleep_minutes",
    "fitbit_sleep_summary_rapids_sumdurationinbedmain": "in_bed_minutes",
    "fitbit_sleep_summary_rapids_avgefficiencymain": "sleep_efficiency",
    "fitbit_heartrate_summary_rapids_avgrestinghr": "resting_hr",
    "fitbit_heartrate_intraday_rapids_avghr": "heart_rate",
    "phone_screen_rapids_sumdurationunlock": "screen_minutes",
    "phone_screen_rapids_countepisodeunlock": "unlock_count",
    "phone_calls_rapids_outgoing_count": "outgoing_calls",
    "phone_locations_doryab_locationentropy": "location_entropy",
    "phone_bluetooth_rapids_uniquedevices": "bluetooth_devices",
    "phone_wifi_connected_rapids_countscans": "wifi_scans",
}
_ALL_DAY = re.compile(r"f_\w+:(\w+)(?<!_norm)(?<!_dis):allday")  # those two are made from the whole study
_OF_A_NIGHT = re.compile("fitbit_sleep_(summary|intraday_price)")  # the other features of sleep are cut at midnight


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    if not has(sheet, _START, _END, _LABEL):
        return _by_suffix(sheet)
    sheet = sheet.dated(_START)
    until = sheet.times(_END) + pd.Timedelta(seconds=1)
    hours, labels = (until - sheet.times(_START)) / pd.Timedelta(hours=1), sheet.cells[sheet.name(_LABEL)]
    roles = {"date": _START, "time": "", "known_at": "until"}
    if (kept := hours.between(23, 25)).any():
        kept &= labels == labels[kept].mode()[0]
    else:
        kept, roles = hours < 23, {"date": _START, "end_time": "until"}
    sheet.notes.add("dropped", f"rows of {sheet.label}", "segments that overlap those which are kept", (~kept).sum())
    left_out = about_the("segment", ["local_segment", _LABEL, _END])
    own = sheet.assign({"until": until}).rows(kept)
    return [
        Form(
            own,
            NAME,
            "device",
            roles,
            signals=_signals(sheet),
            left_out=left_out,
            date_order="mdy",
            sleep_date="evening",
        )
    ]


def _by_suffix(sheet: Sheet) -> list[Form] | None:
    """As GLOBEM has them: a row for each day, and a column for each feature and segment."""
    if not (whole := {name: found[1] for name in sheet.cells if (found := _ALL_DAY.fullmatch(name))}):
        return None
    own = sheet.only({name: name for name in sheet.cells if ":" not in name} | whole)
    return [Form(own, NAME, "device", signals=_signals(own), sleep_date="evening")]


def _signals(sheet: Sheet) -> dict[str, Signal]:
    features = (name for name in sheet.cells if name.startswith(("fitbit_", "phone_", "empatica_")))
    return {name: Signal(_CHANNELS.get(name, plain(name)), night=bool(_OF_A_NIGHT.match(name))) for name in features}
