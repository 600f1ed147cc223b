"""Apple Health's export.xml, or its records flattened to a table. A night is its Asleep records, dated by waking.

A phone and a watch record the same walk, and Health counts it once. So is it here, from the watch.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from xml.parsers import expat
from zoneinfo import available_timezones

import pandas as pd

from balmslab.data import records, wear
from balmslab.data.channels import adds_up
from balmslab.data.days import Frames
from balmslab.data.formats.form import NAMELESS, Feed, feeds_of, first_of, has
from balmslab.data.nights import Nights
from balmslab.data.notes import Notes
from balmslab.data.raw.cells import typed
from balmslab.data.raw.folders import File
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source
from balmslab.errors import UserError
from balmslab.progress import progress

NAME = "Apple Health"
_TYPES = {
    "StepCount": "steps",
    "DistanceWalkingRunning": "distance_km",
    "ActiveEnergyBurned": "active_calories",
    "AppleExerciseTime": "exercise_minutes",
    "FlightsClimbed": "floors",
    "HeartRate": "heart_rate",
    "RestingHeartRate": "resting_hr",
    "HeartRateVariabilitySDNN": "hrv_sdnn",
    "OxygenSaturation": "blood_oxygen",
    "RespiratoryRate": "respiratory_rate",
    "SleepAnalysis": "sleep_minutes",
}
_UNITS = {"mi": 1.609344, "m": 0.001, "kJ": 1 / 4.184}
_STAGES = {"Deep": "deep_sleep_minutes", "REM": "rem_sleep_minutes", "Core": "light_sleep_minutes"}
_KNOWN_AT = dict.fromkeys(["sleep_minutes", *_STAGES.values()], "woke_at")
_PREFIX = "^HK(Quantity|Category)TypeIdentifier"
_FIELDS = ["type", "sourceName", "unit", "startDate", "endDate", "value"]
_OFFSET = re.compile(rb'="(20\d\d)-[\d-]+ [\d:]+ ([+-]\d{4})"')
_ZONE = re.compile(rb'"HKTimeZone" value="([\w/+-]+)"')
_BATCH, _BLOCK = 100_000, 1 << 20  # records, and bytes


def claims(files: list[File]) -> dict[PurePosixPath, list[File]]:
    """The file's name is in the phone's language. Its folder also has routes and electrocardiograms."""
    found = {}
    for file in (file for file in files if file.suffix == ".xml"):
        with file.open() as stream:
            if re.search(rb"<(!DOCTYPE )?HealthData", stream.read(500)):
                beside = [
                    file.path.parent / name for name in ("electrocardiograms", "workout-routes", "clinical-records")
                ]
                found[file.path] = [file, *(other for other in files if other.path.parent in beside)]
    return found


def feeds(path: PurePosixPath, files: list[File], source: Source, notes: Notes) -> Iterator[Feed]:
    if not source.timezone and (zone := _own_zone(files[0])):
        notes.add("inferred", "time zone of an Apple Health export", f"{zone}, which its records name")
        source = source.model_copy(update={"timezone": zone})
    sheets = (Sheet(str(path), chunk.cells, "", source, notes) for chunk in _stream(files[0]))
    return feeds_of(_frames([_records(sheet, "") for sheet in sheets], notes), _KNOWN_AT, NAME, path)


def forms(sheet: Sheet, path: PurePosixPath) -> list[Feed] | None:
    if not has(sheet, "type", "startDate", "endDate", "value") or not _channels(sheet).notna().any():
        return None
    who = first_of(
        sheet, sheet.source.columns.get("participant", "participant"), "participant_id", "subject", "user_id", "pid"
    )
    return list(feeds_of(_frames([_records(sheet, who)], sheet.notes), _KNOWN_AT, NAME, path))


def _own_zone(file: File) -> str | None:
    """The zone that its records of sleep and workouts name most often, among those that have the export's offset."""
    named = Counter[bytes]()
    with file.open() as stream:
        if not (offset := _OFFSET.search(block := stream.read(_BLOCK))):
            return None
        while block:
            named.update(_ZONE.findall(block))
            block = stream.read(_BLOCK)
    known = available_timezones()
    for zone in (name.decode() for name, _ in named.most_common()):
        if zone in known:
            seasons = {pd.Timestamp(int(offset[1]), month, 1, tz=zone).strftime("%z") for month in (1, 7)}
            if offset[2].decode() in seasons:
                return zone
    return None


def _stream(file: File) -> Iterator[Any]:
    """Batches of the records that are wanted. An export can have gigabytes, and no tree of it is built."""
    wanted = {f"HK{kind}TypeIdentifier{name}" for kind in ("Quantity", "Category") for name in _TYPES}
    parser, rows, first = expat.ParserCreate(), list[tuple[str, ...]](), 1

    def note(tag: str, fields: dict[str, str]) -> None:
        if tag == "Record" and fields.get("type") in wanted:
            rows.append(tuple(fields.get(name, "") for name in _FIELDS))

    parser.StartElementHandler = note
    with file.open() as stream, progress(label="Reading Apple Health", unit="MB", total=-(-file.size // _BLOCK)) as bar:
        # Some versions of iOS write a DTD that is not well formed, and nothing in it is needed.
        block = (start := stream.read(_BLOCK))[max(start.find(b"<HealthData"), 0) :]
        while True:
            try:
                parser.Parse(block, not block)
            except expat.ExpatError as error:
                raise UserError(f"{file} is damaged or cut short: {expat.ErrorString(error.code)}.") from None
            if len(rows) >= _BATCH or not block:
                yield typed(str(file), pd.DataFrame(rows, columns=_FIELDS, dtype="str"), first)
                first += len(rows)
                rows.clear()
            if not block:
                return
            bar.update()
            block = stream.read(_BLOCK)


def _channels(sheet: Sheet) -> pd.Series:
    return sheet.cells[sheet.name("type")].str.replace(_PREFIX, "", regex=True).map(_TYPES)


def _records(sheet: Sheet, who: str) -> dict[str, pd.DataFrame]:
    """By channel. Sleep has ``stage`` in place of ``value``."""
    found, channels = {}, _channels(sheet)
    for channel in channels.dropna().unique():
        own = sheet.rows(channels == channel)
        if channel == "sleep_minutes":
            own = own.rows(own.cells[own.name("value")].str.contains("Asleep"))
            values = {"stage": own.text("value").str.replace(".*Asleep", "", regex=True).astype("category")}
        else:
            value = own.numbers("value", strict=False)
            value *= own.text("unit").map(_UNITS).reindex(value.index).astype(float).fillna(1) if "unit" in own else 1
            values = {"value": value.mask((value <= 1) & (channel == "blood_oxygen"), value * 100)}
        labels = {
            "participant": own.ids(who) if who else NAMELESS,
            "device": own.cells[own.name("sourceName")] if "sourceName" in own else "",
        }
        times = {edge: _clock(own, f"{edge}Date") for edge in ("start", "end")}
        rows = pd.DataFrame(values | times).assign(**labels).astype(dict.fromkeys(labels, "category"))
        found[channel] = rows.dropna()
    return found


def _clock(sheet: Sheet, column: str) -> pd.Series:
    """Health writes 2023-05-13 08:28:00 -0700, which is read directly. A spreadsheet may have made it anything."""
    text, zone = sheet.text(column), sheet.source.timezone
    if not text.str.fullmatch(r"20\d\d-\d\d-\d\d \d\d:\d\d:\d\d [+-]\d{4}").all():
        return sheet.local_times(column)["clock"].astype("datetime64[us]")
    clock = pd.to_datetime(text.str[:19], format="ISO8601", errors="coerce")
    sheet.refuse(column, clock.isna(), "is not a date")
    if zone or (text.str[-4:] == "0000").all():
        # Every record has the offset of the day of export, so only a zone gives the other season its own clock.
        offsets = text.str[-5:].astype("category").map(lambda own: pd.Timedelta(f"{own[:3]}:{own[3:]}:00"))
        clock = (
            (clock - offsets.astype("timedelta64[s]"))
            .dt.tz_localize("UTC")
            .dt.tz_convert(zone or "UTC")
            .dt.tz_localize(None)
        )
    return clock.astype("datetime64[us]")


def _frames(batches: list[dict[str, pd.DataFrame]], notes: Notes) -> Frames:
    days, slots = dict[str, pd.Series](), dict[str, pd.Series]()
    for channel in _TYPES.values():
        if not (own := [batch.pop(channel) for batch in batches if channel in batch]):
            continue
        labels = {
            name: pd.api.types.union_categoricals([each[name] for each in own]) for name in ("participant", "device")
        }
        rows = pd.concat([each.drop(columns=list(labels)) for each in own], ignore_index=True).assign(**labels)
        if rows.empty:
            continue
        rows = rows.assign(rank=records.device_ranks(rows.pop("device")))
        if channel == "sleep_minutes":
            days |= _sleep(rows.astype({"participant": "str"}))
            continue
        rows["value"] = wear.without_impossible(channel, rows["value"], notes, whole_days=False)
        if channel == "resting_hr":  # one figure for the day, which Health revises as the day goes on
            rows = rows.sort_values("end").assign(end=rows["start"])
        kept = records.counted_once(rows.dropna(), total=adds_up(channel))
        notes.add("merged", f"records of {channel}", "another record or device covers that time", len(rows) - len(kept))
        days[channel], by_slot = records.by_day_and_half_hour(kept, total=adds_up(channel))
        slots |= {} if channel == "resting_hr" else {channel: by_slot}
    return _joined(days, ["participant", "date"]), _joined(slots, ["participant", "date", "slot"])


def _sleep(rows: pd.DataFrame) -> dict[str, pd.Series]:
    nights, minutes = Nights.of(rows), (rows["end"] - rows["start"]).dt.total_seconds() / 60
    staged = minutes.where(rows["stage"].isin(_STAGES))
    stages = {name: nights.total(staged * (rows["stage"] == stage)) for stage, name in _STAGES.items()}
    return {
        "sleep_minutes": nights.total(minutes),
        "nap_minutes": nights.naps(minutes),
        "woke_at": nights.woke,
    } | stages


def _joined(columns: dict[str, pd.Series], keys: list[str]) -> pd.DataFrame:
    frames = (
        each.rename(name).reset_index().astype({"participant": "str"}).set_index(keys) for name, each in columns.items()
    )
    return pd.concat(frames, axis=1) if columns else pd.DataFrame(columns=keys).set_index(keys)
