"""SSAQS: 35 students in Mexico, with Fitbit data and daily stress and anxiety (Garcia-Ceja et al., 2026)."""

from collections.abc import Callable

import pandas as pd

from balmslab.data.build import build_cube
from balmslab.data.channels import Channel
from balmslab.data.cube import Cube
from balmslab.data.days import DAY, Frames, half_hour, join_reports, side_by_side, stacked
from balmslab.data.notes import Notes
from balmslab.data.raw.folders import Folder, open_folder
from balmslab.data.raw.reading import NO_PROFILE, optional_file, read_sheet
from balmslab.data.raw.sheets import Sheet
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.errors import UserError
from balmslab.progress import progress

PROVENANCE = {
    "citation": "Garcia-Ceja et al., A Dataset of University Students' Stress and Anxiety Levels based on "
    "Questionnaires and Wearable Sensors, 2026, doi:10.1038/s41597-026-07085-7",
    "licence": "CC BY 4.0, as others report it from the Zenodo record",
}
SCALES = {
    "stress": Scale(min=0, max=100, low="no stress", high="extreme stress", better="low"),
    "anxiety": Scale(min=0, max=100, low="no anxiety", high="extreme anxiety", better="low"),
}
CHANNELS = {
    "hrv_low_frequency": Channel("Low-frequency power of heart rate variability", "ms2", "wearable"),
    "hrv_high_frequency": Channel("High-frequency power of heart rate variability", "ms2", "wearable"),
    "stress_management_score": Channel("Fitbit's stress management score (higher is calmer)", "points", "wearable"),
}
_HRV = {"rmssd": "hrv_rmssd", "low_frequency": "hrv_low_frequency", "high_frequency": "hrv_high_frequency"}
_LEVELS = ["sedentary", "lightly_active", "moderately_active", "very_active"]
KNOWN_AT = {
    **dict.fromkeys(["sleep_score", "deep_sleep_minutes"], "woke_at"),
    **dict.fromkeys(_HRV.values(), "hrv_until"),
    "blood_oxygen": "oxygen_until",
    "stress_management_score": "stress_scored_at",
}
_EVENING, _AFTERNOON = 20, 14  # a night runs from the one to the other, and is dated by its end
_SMALL_HOURS = pd.Timedelta(hours=5)  # an evening's questions that were answered this long after midnight

Local = Callable[[pd.Series], pd.Series]


def read(source: Source) -> Cube:
    notes, target = Notes(), source.target or "stress"
    daily, intraday, reports = {}, {}, []
    with open_folder(source.path()) as root:
        people = root.subfolders(r"\d+")
        for person, folder in progress(people.items(), label="Reading SSAQS", unit="person"):
            file = folder.find("daily_questions")
            if file is None:
                notes.add("dropped", "folders", f"{person} has no daily_questions.csv, so no labels and no time zone")
                continue
            sheet = read_sheet(file, source, notes, ["timeStampStart", *SCALES]).dated("timeStampStart")
            if not len(sheet):
                notes.add("dropped", "folders", f"{file} has no rows, so no labels and no time zone")
                continue
            local = _local_clock(sheet)
            time = sheet.times("timeStampStart")  # m-Path's, so on the local clock already
            date = (time - _SMALL_HOURS).dt.normalize()
            answers = {item: sheet.answers(item, scale, strict=item == target) for item, scale in SCALES.items()}
            reports.append(pd.DataFrame({"participant": person, "date": date, "time": time, **answers}))
            daily[person], slots = _sensors(folder, local, source, notes)
            if len(slots):
                intraday[person] = slots
        profiles = _profiles(root, source, notes)
    if not reports:
        raise UserError(f"{source.data} does not look like SSAQS: no folder 1, 2 and so on has daily_questions.csv.")
    answered = join_reports([pd.concat(reports)], [*DAY, "time"])
    again = answered.duplicated(DAY).sum()
    notes.add("kept", "reports", "a further report on the same local day; each is a case", again)
    return build_cube(
        "ssaqs",
        daily=stacked(daily),
        intraday=stacked(intraday) if intraday else None,
        reports=answered,
        scales=SCALES,
        profiles=profiles,
        channels=CHANNELS,
        known_at=KNOWN_AT,
        notes=notes,
        provenance=PROVENANCE,
    )


def _local_clock(questions: Sheet) -> Local:
    """From UTC to this person's clock, by the offset of their nearest report: a few people travelled."""
    offsets = questions.numbers("timeZoneOffset", whole=True)
    questions.refuse("timeZoneOffset", ~offsets.between(-12 * 3600, 14 * 3600), "is not an offset from UTC in seconds")
    known = pd.to_timedelta(offsets, unit="s").groupby(questions.times("timeStampStart")).min()
    return lambda utc: utc + known.to_numpy()[known.index.get_indexer(utc, method="nearest")]


def _sensors(folder: Folder, local: Local, source: Source, notes: Notes) -> Frames:
    found = []
    for name, (parse, stamp) in _FILES.items():
        if file := optional_file(folder, f"{name}.csv", notes):
            sheet = read_sheet(file, source, notes, [stamp]).dated(stamp)
            found.append(parse(sheet, sheet.times(stamp), local))
    return side_by_side([by_day for by_day, _ in found], [by_slot for _, by_slot in found if not by_slot.empty])


def _totals(sheet: Sheet, values: pd.DataFrame, utc: pd.Series, local: Local) -> Frames:
    sheet.refuse("timestamp", utc.duplicated(), "is on an earlier row too, with another value")
    time = local(utc)
    date = time.dt.normalize()
    return values.groupby(date).sum(min_count=1), values.groupby([date, half_hour(time)]).sum(min_count=1)


def _nights(sheet: Sheet, values: pd.DataFrame, time: pd.Series, until: str) -> Frames:
    """The mean of each night, known at its last reading, and the mean of each half hour of any time of day."""
    order = time.sort_values().index  # so that sums are rounded alike however the rows came
    values, time = values.loc[order].dropna(how="all"), time.loc[order]
    time = time[values.index]
    by_day = time.dt.hour.between(_AFTERNOON, _EVENING, "left")
    why = "taken between 14:00 and 20:00, so in the half hours but not in a night's mean"
    sheet.notes.add("kept", f"readings of {values.columns[0]}", why, by_day.sum())
    night = (time + pd.Timedelta(hours=24 - _EVENING)).dt.normalize().mask(by_day)
    nights = values.groupby(night).mean().assign(**{until: time.groupby(night).max()})
    return nights, values.groupby([time.dt.normalize(), half_hour(time)]).mean()


def _steps(sheet: Sheet, utc: pd.Series, local: Local) -> Frames:
    return _totals(sheet, sheet.numbers("steps", whole=True).to_frame("steps"), utc, local)


def _activity(sheet: Sheet, utc: pd.Series, local: Local) -> Frames:
    level = sheet.text("level").str.lower().str.replace(" ", "_")
    sheet.refuse("level", ~level.isin(_LEVELS), f"is not one of {', '.join(_LEVELS).upper()}")
    minutes = pd.DataFrame({f"{name}_minutes": level == name for name in _LEVELS}, dtype=float).reindex(utc.index)
    minutes["active_minutes"] = minutes["moderately_active_minutes"] + minutes["very_active_minutes"]
    by_day, by_slot = _totals(sheet, minutes, utc, local)
    return by_day, by_slot[["sedentary_minutes", "active_minutes"]]


def _oxygen(sheet: Sheet, utc: pd.Series, local: Local) -> Frames:
    oxygen = sheet.numbers("value")
    sheet.notes.add("dropped", "oxygen readings", "exactly 50 stands for no reading", (oxygen == 50).sum())
    return _nights(sheet, oxygen.mask(oxygen == 50).to_frame("blood_oxygen"), local(utc), "oxygen_until")


def _hrv(sheet: Sheet, time: pd.Series, local: Local) -> Frames:
    values = pd.DataFrame({channel: sheet.numbers(column) for column, channel in _HRV.items()})
    by_day, by_slot = _nights(sheet, values, time, "hrv_until")
    return by_day, by_slot[["hrv_rmssd"]]


def _sleep(sheet: Sheet, woke: pd.Series, local: Local) -> Frames:
    """The stamp ends in Z, but is the local time of waking."""
    deep = sheet.numbers("deep_sleep_in_minutes")
    sleeps = pd.DataFrame({"sleep_score": sheet.numbers("overall_score"), "deep_sleep_minutes": deep, "woke_at": woke})
    why = "a second sleep on one date; the one that ended first is kept"
    return _first_of_day(sheet, sleeps, woke, "woke_at", "sleep scores", why), pd.DataFrame()


def _stress_score(sheet: Sheet, date: pd.Series, local: Local) -> Frames:
    score = sheet.numbers("STRESS_SCORE")
    failed = (score == 0) | (sheet.numbers("CALCULATION_FAILED") == 1)
    sheet.notes.add("dropped", "Fitbit stress scores", "0, or a failed calculation, stands for none", failed.sum())
    # No zone is given. West of Greenwich, reading it as local is the later choice, so it cannot leak.
    scored = sheet.times("UPDATED_AT").fillna(date + pd.Timedelta(days=1))
    scores = pd.DataFrame({"stress_management_score": score, "stress_scored_at": scored})[~failed & score.notna()]
    why = "a second score on one date; the first is kept"
    return _first_of_day(sheet, scores, date, "stress_scored_at", "Fitbit stress scores", why), pd.DataFrame()


def _first_of_day(sheet: Sheet, rows: pd.DataFrame, date: pd.Series, by: str, what: str, why: str) -> pd.DataFrame:
    rows = rows.sort_values([by, *rows.columns.drop(by)])
    rows = rows.set_axis(date[rows.index].dt.normalize())
    sheet.notes.add("dropped", what, why, rows.index.duplicated().sum())
    return rows[~rows.index.duplicated()]


def _profiles(root: Folder, source: Source, notes: Notes) -> pd.DataFrame | None:
    file = optional_file(root, "users-courses.csv", notes, NO_PROFILE)
    if file is None:
        return None
    users = read_sheet(file, source, notes, ["userid", "university", "course"])
    people = users.ids("userid")
    users.refuse("userid", people.duplicated(), "is on an earlier row too")
    profiles = pd.DataFrame({"participant": people, **{name: users.text(name) for name in ("university", "course")}})
    if file := root.find("course-details"):
        courses = read_sheet(file, source, notes, ["idcourse", "undergraduate", "semester"])
        for trait in ("undergraduate", "semester"):
            by_course = dict(zip(courses.ids("idcourse"), courses.numbers(trait), strict=True))
            profiles[trait] = profiles["course"].map(by_course).astype(float)
    return profiles


# File: how it is read, and the column that dates a row.
_FILES: dict[str, tuple[Callable[[Sheet, pd.Series, Local], Frames], str]] = {
    "steps": (_steps, "timestamp"),
    "activity_level": (_activity, "timestamp"),
    "sleep": (_sleep, "timestamp"),
    "hrv": (_hrv, "timestamp"),
    "oxygen": (_oxygen, "timestamp"),
    "stress": (_stress_score, "DATE"),
}
