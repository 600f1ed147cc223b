"""PMData: 16 people, five months of Fitbit data and daily wellness reports (Thambawita et al., MMSys 2020)."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from balmslab.data.build import build_cube
from balmslab.data.channels import Channel
from balmslab.data.cube import Cube
from balmslab.data.days import Columns, stacked
from balmslab.data.formats import fitbit_account as fitbit
from balmslab.data.notes import Notes
from balmslab.data.raw.folders import Folder, open_folder
from balmslab.data.raw.reading import NO_PROFILE, optional_file, read_sheet
from balmslab.data.raw.sheets import Sheet
from balmslab.data.scale import Scale
from balmslab.data.source import Each, Source
from balmslab.errors import UserError
from balmslab.progress import progress

ZONE = "Europe/Oslo"
PROVENANCE = {
    "citation": "Thambawita et al., PMData: A Sports Logging Dataset, MMSys 2020, doi:10.1145/3339825.3394926",
    "licence": "CC BY-NC 4.0 (sources also state CC BY 4.0; assume the stricter)",
    "timezone": ZONE,
}
# The publisher says only that 3 is normal. That higher is better on every item, stress included, is inferred:
# stress correlates +0.45 with mood, and the questionnaire that these items come from scores 5 as very relaxed.
SCALES = {
    "stress": Scale(min=1, max=5, low="very stressed", high="very relaxed", better="high"),
    "mood": Scale(min=1, max=5, low="very bad mood", high="very good mood", better="high"),
    "fatigue": Scale(min=1, max=5, low="very tired", high="very fresh", better="high"),
    "sleep_quality": Scale(min=1, max=5, low="very poor sleep", high="very restful sleep", better="high"),
    "soreness": Scale(min=1, max=5, low="very sore", high="not sore at all", better="high"),
    "readiness": Scale(min=0, max=10, low="not ready to train", high="fully ready to train", better="high"),
    "sleep_duration_h": Scale(min=0, max=24, low="no sleep", high="24 hours of sleep"),
}
DIARY = {
    "training_load": Channel("Training load (exertion times minutes)", "units", "diary"),
    "injuries": Channel("Injuries", "count", "diary"),
    "weight_kg": Channel("Weight", "kg", "diary"),
    "glasses_of_fluid": Channel("Fluid", "glasses", "diary"),
    "meals": Channel("Meals", "count", "diary"),
    "alcohol": Channel("Alcohol (1 is yes)", "", "diary"),
}
_FOOD_LOG = ["weight_kg", "glasses_of_fluid", "meals", "alcohol"]
_MEASURES = {"Age": "age", "Height": "height_cm", "Max heart rate": "max_heart_rate"}
_TRAITS = {"Gender": "gender", "A or B person": "type_a_or_b"}


def read(source: Source, each: Each = map) -> Cube:
    notes, path = Notes(), source.path().absolute()
    daily, intraday, reports = {}, {}, {}
    with open_folder(path) as root:
        people = _people(root)
        if not people:
            raise UserError(f"{source.data} does not look like PMData: it has no folders p01, p02 and so on.")
        exports = each(partial(_export, path, source), people)
        folders = progress(people.items(), label="Reading PMData", unit="person")
        for (person, folder), (watch, half_hours, noted) in zip(folders, exports, strict=True):
            notes.merge(noted)
            daily[person] = pd.concat([watch, *_diaries(folder, source, notes)], axis=1, sort=True).rename_axis("date")
            if len(half_hours):
                intraday[person] = half_hours
            if file := optional_file(folder, "wellness.csv", notes, "not in the data; the person has no cases"):
                reports[person] = _wellness(read_sheet(file, source, notes, SCALES)).set_index("date")
        profiles = _profiles(root, source, notes)
    if not reports:
        raise UserError(f"{source.data} has no pmsys/wellness.csv in any participant's folder.")
    return build_cube(
        "pmdata",
        daily=stacked(daily),
        intraday=stacked(intraday) if intraday else None,
        reports=stacked(reports),
        scales=SCALES,
        profiles=profiles,
        channels=DIARY,
        known_at=fitbit.KNOWN_AT | dict.fromkeys(_FOOD_LOG, "food_logged_at"),
        notes=notes,
        provenance=PROVENANCE,
    )


def _people(root: Folder) -> dict[str, Folder]:
    return {name.lower(): folder for name, folder in root.subfolders(r"p\d+").items()}


def _export(path: Path, source: Source, person: str) -> tuple[pd.DataFrame, pd.DataFrame, Notes]:
    """One person's Fitbit export, by day and by half hour. It opens the data itself, as it may run on a worker."""
    with open_folder(path) as root:
        folder, notes = _people(root)[person], Notes()
        for name in (*(f"{stem}.json" for stem in fitbit.RECORDS), "sleep_score.csv"):
            optional_file(folder, name, notes)
        return *fitbit.read_export(folder, source.model_copy(update={"timezone": ZONE}), notes), notes


def _wellness(sheet: Sheet) -> pd.DataFrame:
    sheet = sheet.dated("effective_time_frame")
    answers = pd.DataFrame({item: sheet.numbers(item) for item in SCALES})
    blank = (answers == 0).all(axis=1)
    for item, scale in SCALES.items():
        zero = answers[item] == 0
        sheet.refuse(item, answers[item].notna() & ~zero & ~scale.holds(answers[item]), f"is off the scale of {scale}")
        if scale.min > 0:
            skipped, why = zero, "0 is off the scale, and means unanswered"
        elif zero.mean() > 0.25:
            skipped, why = zero, "0 is over a quarter of this person's answers, so it is taken as unanswered"
        else:
            skipped, why = blank, "every item of the report is 0"
        sheet.notes.add("dropped", f"{item} answers", why, skipped.sum())
        answers[item] = answers[item].mask(skipped)
    time = fitbit.local_time(sheet.times("effective_time_frame"), ZONE)
    again = time.normalize().duplicated().sum()
    sheet.notes.add("kept", "wellness reports", "a further report on the same local day; each is a case", again)
    return answers.assign(time=time, date=time.normalize())


def _diaries(folder: Folder, source: Source, notes: Notes) -> Iterator[Columns]:
    for name, parse, stamp in (
        ("srpe.csv", _training, "end_date_time"),
        ("injury.csv", _injuries, "effective_time_frame"),
        ("reporting.csv", _food, "date"),
    ):
        if file := optional_file(folder, name, notes):
            yield parse(read_sheet(file, source, notes, [stamp]).dated(stamp))


def _training(sheet: Sheet) -> pd.Series:
    load = sheet.numbers("perceived_exertion") * sheet.numbers("duration_min")
    sheet.notes.add("dropped", "training sessions", "exertion or duration is blank", load.isna().sum())
    date = fitbit.local_time(sheet.times("end_date_time"), ZONE).normalize()
    return load.groupby(date).sum(min_count=1).rename("training_load")


def _injuries(sheet: Sheet) -> pd.Series:
    count = sheet.text("injuries").str.count(":")  # a Python-style dict of body part to severity
    date = fitbit.local_time(sheet.times("effective_time_frame"), ZONE).normalize()
    why = "several on one day; the highest count is kept"
    sheet.notes.add("merged", "injury reports", why, date.duplicated().sum())
    return count.reindex(sheet.cells.index).groupby(date).max().rename("injuries")


def _food(sheet: Sheet) -> pd.DataFrame:
    alcohol = sheet.text("alcohol_consumed").str.lower().map({"yes": 1.0, "no": 0.0}).astype(float)
    sheet.notes.add("dropped", "alcohol answers", "neither Yes nor No", alcohol.isna().sum())
    log = pd.DataFrame(
        {
            "date": sheet.times("date", order="dmy"),
            "food_logged_at": sheet.times("timestamp", order="dmy"),
            "weight_kg": sheet.numbers("weight"),
            "glasses_of_fluid": sheet.numbers("glasses_of_fluid"),
            "meals": sheet.text("meals").str.count(",") + 1,
            "alcohol": alcohol,
        }
    ).sort_values("food_logged_at", kind="stable")
    again = log["date"].duplicated()
    sheet.notes.add("dropped", "food logs", "the date was logged before; the first entry is kept", again.sum())
    return log[~again].set_index("date")


def _profiles(root: Folder, source: Source, notes: Notes) -> pd.DataFrame | None:
    file = optional_file(root, "participant-overview.xlsx", notes, NO_PROFILE)
    if file is None:
        return None
    sheet = read_sheet(file, source, notes, ["Participant ID", *_MEASURES, *_TRAITS], only=True)
    people = sheet.ids("Participant ID").str.lower()
    sheet.refuse("Participant ID", people.duplicated(), "is on an earlier row too")
    notes.add("dropped", "profile columns", "the 5 km run and stride lengths were measured during the study", 5)
    measures = {name: sheet.numbers(column) for column, name in _MEASURES.items()}
    traits = {name: sheet.text(column) for column, name in _TRAITS.items()}
    return pd.DataFrame({"participant": people, **measures, **traits})
