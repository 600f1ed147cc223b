"""GLOBEM: four yearly cohorts of students, with phone and Fitbit features and surveys (Xu et al., NeurIPS 2022)."""

import re
from collections import defaultdict
from typing import Literal

import pandas as pd

from balmslab.data.build import build_cube
from balmslab.data.cube import Cube
from balmslab.data.days import DAY, NOON, join_reports
from balmslab.data.notes import Notes
from balmslab.data.raw.folders import File, Folder, open_folder
from balmslab.data.raw.reading import NO_PROFILE, optional_file, read_sheet
from balmslab.data.raw.sheets import Sheet
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.errors import UserError, unknown
from balmslab.progress import progress

PROVENANCE = {
    "citation": "Xu et al., GLOBEM Dataset, NeurIPS 2022 Datasets and Benchmarks, arXiv:2211.02733",
    "licence": "The full release is under PhysioNet's credentialed access; the public sample is Apache-2.0",
}
SEGMENTS = ["night", "morning", "afternoon", "evening"]
_SLEEP = "f_slp:fitbit_sleep_summary_rapids_"
# Channel: its file and feature. Each is asked for by its whole name, so a `_norm` or `_dis` version is never read.
FEATURES = {
    "steps": ("steps", "f_steps:fitbit_steps_intraday_rapids_sumsteps"),
    "sleep_minutes": ("sleep", f"{_SLEEP}sumdurationasleepmain"),
    "sleep_efficiency": ("sleep", f"{_SLEEP}avgefficiencymain"),
    "screen_minutes": ("screen", "f_screen:phone_screen_rapids_sumdurationunlock"),
    "unlock_count": ("screen", "f_screen:phone_screen_rapids_countepisodeunlock"),
    "outgoing_calls": ("call", "f_call:phone_calls_rapids_outgoing_count"),
    "location_entropy": ("location", "f_loc:phone_locations_doryab_locationentropy"),
    "bluetooth_devices": ("bluetooth", "f_blue:phone_bluetooth_rapids_uniquedevices"),
    "wifi_scans": ("wifi", "f_wifi:phone_wifi_connected_rapids_countscans"),
}
SLEEP_BY_SEGMENT = "f_slp:fitbit_sleep_intraday_rapids_sumdurationasleepunifiedmain"
WAKING = f"{_SLEEP}lastwaketimemain:allday"
_NIGHTLY = ["sleep_minutes", "sleep_efficiency"]


def _scale(top: int, low: str, high: str, better: Literal["low", "high"] = "low", bottom: int = 0) -> Scale:
    return Scale(min=bottom, max=top, low=low, high=high, better=better)


_DEPRESSED = _scale(1, "not depressed", "depressed")
_PHQ4 = _scale(12, "no anxiety or depression", "severe anxiety and depression")
# File: the scale of each of its items.
SURVEYS = {
    "ema": {
        "phq4_anxiety_EMA": _scale(6, "not anxious", "very anxious"),
        "phq4_depression_EMA": _scale(6, "not depressed", "very depressed"),
        "phq4_EMA": _PHQ4,
        "pss4_EMA": _scale(16, "not stressed", "very stressed"),
        "positive_affect_EMA": _scale(20, "no positive feelings", "very strong positive feelings", "high"),
        "negative_affect_EMA": _scale(20, "no negative feelings", "very strong negative feelings"),
    },
    "dep_weekly": {
        "feel_anxious": _scale(3, "not anxious", "very anxious"),
        "feel_depressed": _scale(3, "not depressed", "very depressed"),
        "phq4": _PHQ4,
        "BDI2": _scale(63, "no depression", "severe depression"),
        "dep": _DEPRESSED,
    },
    "dep_endterm": {"dep_endterm": _DEPRESSED},
    "post": {
        "UCLA_10items_POST": _scale(40, "not lonely", "very lonely", bottom=10),
        "PSS_10items_POST": _scale(40, "not stressed", "very stressed"),
        "CESD_9items_POST": _scale(27, "not depressed", "very depressed"),
        "CESD_10items_POST": _scale(30, "not depressed", "very depressed"),
    },
}


def read(source: Source) -> Cube:
    notes = Notes()
    daily, intraday, profiles = [], [], []
    surveys: dict[str, list[Sheet]] = defaultdict(list)
    with open_folder(source.path()) as root:
        for number, folder in progress(_cohorts(root, source), label="Reading GLOBEM", unit="cohort"):
            for name in SURVEYS:
                if file := folder.find(name):
                    surveys[name].append(read_sheet(file, source, notes, ["pid", "date"]).dated("date"))
            days, segments = _features(folder, source, notes)
            daily.append(days)
            intraday.append(segments)
            profiles.append(_profiles(folder, source, notes).assign(cohort=number))
    reports, scales, target = _reports(surveys, source, notes)
    return build_cube(
        "globem",
        daily=pd.concat(daily),
        intraday=pd.concat(intraday),
        slots=len(SEGMENTS),
        reports=reports,
        scales=scales,
        target=target,
        profiles=pd.concat(profiles).drop_duplicates("participant"),
        known_at=dict.fromkeys(_NIGHTLY, "woke_at"),
        notes=notes,
        provenance=PROVENANCE,
    )


def _cohorts(root: Folder, source: Source) -> list[tuple[str, Folder]]:
    """Each cohort's number and files. ``data`` is one cohort's folder, or has cohorts somewhere inside."""
    found = root.subfolders(r"INS-W.*\d") or {source.path().resolve().stem: root}
    found = {name: folder for name, folder in found.items() if folder.find("ema") or folder.find("dep_weekly")}
    if not found:
        raise UserError(f"{source.data} does not look like GLOBEM: it has no SurveyData/ema.csv or dep_weekly.csv.")
    numbered = [("".join(re.findall(r"\d$", name)), folder) for name, folder in found.items()]
    numbers = [number for number, _ in numbered]
    if len(set(numbers)) < len(numbers):
        raise UserError(f"{source.data} holds a cohort twice, among {', '.join(found)}. Keep one of each.")
    for number in source.cohorts:
        if str(number) not in numbers:
            raise UserError(f"`cohorts` asks for cohort {number}, but {source.data} has only {', '.join(found)}.")
    return [pair for pair in numbered if not source.cohorts or pair[0] in map(str, source.cohorts)]


def _keys(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame({"participant": sheet.ids("pid"), "date": sheet.times("date").dt.normalize()})


def _features(folder: Folder, source: Source, notes: Notes) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A cohort's days and segments. rapids.csv holds every feature, and stands in for any file that is absent."""
    wanted: dict[File | None, dict[tuple[str, str], str]] = defaultdict(dict)  # by channel and segment
    for channel, (name, feature) in FEATURES.items():
        file = folder.find(name) or folder.find("rapids")
        wanted[file][channel, "allday"] = f"{feature}:allday"
        for segment in SEGMENTS if channel != "sleep_efficiency" else ():
            wanted[file][channel, segment] = f"{SLEEP_BY_SEGMENT if channel == 'sleep_minutes' else feature}:{segment}"
        if channel == "sleep_minutes":
            wanted[file]["woke_at", "allday"] = WAKING
    found: dict[str, dict[str, pd.Series]] = defaultdict(dict)
    for file, columns in wanted.items():
        if file is None:
            continue
        sheet = read_sheet(file, source, notes, ["pid", "date", *columns.values()], only=True).dated("date")
        keys = _keys(sheet)
        sheet.refuse("date", keys.duplicated(), "is on an earlier row too, with other values for this person")
        index = pd.MultiIndex.from_frame(keys)
        for (channel, segment), column in columns.items():
            if column in sheet:
                found[segment][channel] = sheet.numbers(column).set_axis(index)
    for channel in FEATURES.keys() - found["allday"].keys():
        notes.add("missing", f"cohorts' {channel}", "the feature's file or column is not in the data")

    nobody = pd.DataFrame({"participant": pd.Series(dtype="str"), "date": pd.Series(dtype="datetime64[ns]")})
    tables = {
        segment: pd.concat(found[segment], axis=1).reset_index() if found[segment] else nobody
        for segment in ["allday", *SEGMENTS]
    }
    segments = pd.concat(tables[segment].assign(slot=slot) for slot, segment in enumerate(SEGMENTS))
    return _sleep_by_waking(tables["allday"], notes), segments


def _sleep_by_waking(days: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """GLOBEM dates a night's summary by its evening, where it would show the night after a report."""
    nightly = days.columns.intersection(_NIGHTLY)
    if nightly.empty:
        return days.drop(columns="woke_at", errors="ignore")
    nights = days[[*DAY, *nightly]].assign(date=days["date"] + pd.Timedelta(days=1))
    if "sleep_minutes" in nights:
        unworn = nights["sleep_minutes"] == 0
        notes.add("dropped", "nights", "0 minutes of sleep means that none was recorded", unworn.sum())
        nights = nights[~unworn]
    nights = nights.dropna(how="all", subset=nightly)
    notes.add("inferred", "nights", "GLOBEM dates sleep by the evening; it is moved to the day of waking", len(nights))
    days = days.drop(columns=nightly).merge(nights, "outer", DAY)
    slept = days[nightly].notna().any(axis=1)
    woke = pd.to_timedelta(days.reindex(columns=["woke_at"])["woke_at"], unit="min").dt.round("s")
    notes.add("inferred", "waking times", "not in the data; noon is used", (slept & woke.isna()).sum())
    return days.assign(woke_at=(days["date"] + woke.fillna(NOON)).where(slept))


def _reports(surveys: dict[str, list[Sheet]], source: Source, notes: Notes) -> tuple[pd.DataFrame, dict, str]:
    """Every survey on one calendar, with the scale of each item and the target."""
    items = {name: dict(scales) for name, scales in SURVEYS.items()}
    has_phq4 = ["phq4_anxiety_EMA" in sheet for sheet in surveys["ema"]]
    target = source.target or ("phq4_anxiety_EMA" if any(has_phq4) else "feel_anxious")
    if target == "feel_anxious":
        notes.add("warning", "target", "cohort 1 has no PHQ-4, so feel_anxious, its weekly anxiety item, stands in")
    elif target.startswith("phq4") and not all(has_phq4):
        notes.add("warning", "target", "cohort 1 has no PHQ-4, so it has no cases; `cohorts: [1]` uses feel_anxious")
    other = not any(target in scales for scales in items.values())
    if other and any(target in sheet for sheet in surveys["post"]):
        if source.scale is None:
            raise UserError(f"{target} has no built-in scale. Give it as `scale`.")
        items["post"][target] = source.scale

    frames, used = [], {}
    for name, sheets in surveys.items():
        parts = [_keys(sheet) for sheet in sheets]
        for item, scale in items[name].items():
            column = "dep" if item == "dep_endterm" else item
            holders = [(sheet, part) for sheet, part in zip(sheets, parts, strict=True) if column in sheet]
            if item.startswith("feel_") and any((sheet.numbers(item) == 4).any() for sheet, _ in holders):
                notes.add("inferred", f"scale of {item}", "its range is undocumented, and it holds a 4: 0 to 4")
                scale = scale.model_copy(update={"max": 4.0})
            for sheet, part in holders:
                used[item] = source.scale if item == target and source.scale else scale
                if other and item == target:  # most such scores are means of several answers
                    values = sheet.numbers(column)
                    sheet.refuse(column, (values < scale.min) | (values > scale.max), f"is off the scale of {scale}")
                    part[item] = scale.nearest(values)
                    rounded = ~scale.holds(values.dropna())
                    notes.add("merged", f"{item} answers", "rounded to the scale", rounded.sum())
                else:
                    part[item] = sheet.answers(column, used[item], strict=item == target)
        frames += [pd.concat(parts)] if parts else []
    if target not in used:
        hint = " Cohort 1 has no PHQ-4: its weekly anxiety item is feel_anxious." if "phq4" in target else ""
        raise UserError(f"{unknown('target', target, used)}{hint}")
    return join_reports(frames, DAY), used, target


def _profiles(folder: Folder, source: Source, notes: Notes) -> pd.DataFrame:
    if folder.find("pre"):
        notes.add("dropped", "pre.csv files", "a profile goes into prompts, where self-reports would pass for sensing")
    file = optional_file(folder, "platform.csv", notes, NO_PROFILE)
    if file is None:
        return pd.DataFrame({"participant": pd.Series(dtype="str")})
    sheet = read_sheet(file, source, notes, ["pid", "platform"])
    return pd.DataFrame({"participant": sheet.ids("pid"), "platform": sheet.text("platform").str.lower()})
