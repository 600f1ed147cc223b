"""INSA-home: 93 adolescents, with a Fitbit and an evening diary for two months (Menghini et al., Sleep Health, 2023).

Only the columns named here are read. Most others are made from the diary, and some from the whole study.
"""

import io
import warnings

import pandas as pd
import rdata

from balmslab.data.build import build_cube
from balmslab.data.channels import Channel
from balmslab.data.cube import Cube
from balmslab.data.nights import Nights
from balmslab.data.notes import Notes
from balmslab.data.raw.folders import open_folder
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.errors import UserError

PROVENANCE = {
    "citation": "Menghini et al., Wearable and mobile technology to characterize daily patterns of sleep, stress, "
    "presleep worry, and mood in adolescent insomnia, Sleep Health, 2023, doi:10.1016/j.sleh.2022.11.006",
    "licence": "GPL-3.0, as the authors' repository is",
}
# That the file holds mood reversed is inferred: it correlates +0.38 with stress.
SCALES = {
    "stress": Scale(min=1, max=5, low="not stressed", high="very stressed", better="low"),
    "worry": Scale(min=1, max=5, low="not worried", high="very worried", better="low"),
    "mood": Scale(min=1, max=5, low="very good mood", high="very bad mood", better="low"),
}
CHANNELS = {
    "nrem_heart_rate": Channel("Heart rate in non-REM sleep", "bpm", "wearable"),
    "rem_heart_rate": Channel("Heart rate in REM sleep", "bpm", "wearable"),
}
_MINUTES = {
    "TST": "sleep_minutes",
    "TIB": "in_bed_minutes",
    "WASO": "awake_minutes",
    "light": "light_sleep_minutes",
    "deep": "deep_sleep_minutes",
    "rem": "rem_sleep_minutes",
}
_LEVELS = {"SE": "sleep_efficiency", "HR_NREM": "nrem_heart_rate", "HR_REM": "rem_heart_rate"}
_TRAITS = {"age": "age", "sex": "sex", "BMI": "bmi", "insomnia": "insomnia"}
_TIMES = ["StartTime", "EndTime", "StartedTime"]
_USED = ["ID", "ActivityDate", "TotalSteps", *SCALES, *_MINUTES, *_LEVELS, *_TRAITS, *_TIMES]


def read(source: Source) -> Cube:
    rows, notes = _table(source), Notes()
    days = pd.DataFrame(
        {"participant": rows["ID"].astype("str"), "date": pd.to_datetime(rows["ActivityDate"], unit="D")}
    )
    began, woke, answered = (pd.to_datetime(rows[name], unit="s") for name in _TIMES)  # local, though marked GMT
    nights = Nights.of(days.assign(start=began, end=woke, main=1))
    why = "a row holds the night after its diary, which is moved to the day of waking"
    notes.add("inferred", "nights", why, len(nights.records))
    notes.add("dropped", "nights", "another and longer one ended on the same date", (~nights.records["night"]).sum())
    sensors = {"steps": rows["TotalSteps"].astype(float).set_axis(pd.MultiIndex.from_frame(days))}
    sensors |= {name: nights.total(rows[column]) for column, name in _MINUTES.items()}
    sensors |= {name: nights.level(rows[column]) for column, name in _LEVELS.items()}
    profiles = rows[list(_TRAITS)].rename(columns=_TRAITS).astype({"sex": "str"}).round(1)
    profiles["insomnia"] = profiles["insomnia"].astype(float).map({0: "no", 1: "yes"})
    cube = build_cube(
        "insa",
        daily=pd.concat(sensors | {"woke_at": nights.woke}, axis=1).reset_index(),
        reports=days.assign(time=answered, **rows[list(SCALES)]).dropna(how="all", subset=list(SCALES)),
        scales=SCALES,
        profiles=profiles.groupby(days["participant"]).first().reset_index(),
        channels=CHANNELS,
        known_at=dict.fromkeys([*_MINUTES.values(), *_LEVELS.values()], "woke_at"),
        notes=notes,
        provenance=PROVENANCE,
    )
    return cube.with_profile(["age", "sex", "bmi"], subgroups=["insomnia"])


def _table(source: Source) -> pd.DataFrame:
    with open_folder(source.path()) as root:
        file = root.files[0] if len(root.files) == 1 else root.find("emafinal", (".rdata",))
        if file is None:
            raise UserError(f"{source.data} does not look like INSA-home: it has no emaFINAL.RData.")
        with file.open() as stream:
            content = io.BytesIO(stream.read())
    try:
        with warnings.catch_warnings(action="ignore"):  # that dates stay numbers
            rows = rdata.read_rda(content)["ema"]
        return rows.rename(columns=str).reset_index(drop=True)[_USED]
    except Exception as error:  # rdata raises whatever a damaged file leads it to
        raise UserError(f"{file} is not INSA-home's emaFINAL.RData, or is damaged ({type(error).__name__}).") from error
