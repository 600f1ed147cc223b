"""DiversityOne: one site's phone sensors and time diaries (Busso et al., IMWUT 2025).

Written from the publisher's codebooks, and never run on the real files. DuckDB reduces each stream in two steps,
so that memory does not grow with its length: batch by batch into a temporary file, then a few people at a time.
No feature changes when rows are repeated or reordered.
"""

import re
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from balmslab.data.build import build_cube
from balmslab.data.channels import Channel
from balmslab.data.cube import Cube
from balmslab.data.days import DAY, join_reports
from balmslab.data.notes import Notes
from balmslab.data.raw.cells import key
from balmslab.data.raw.folders import File, Folder, open_folder
from balmslab.data.raw.reading import read_sheet
from balmslab.data.raw.streams import COUNT, TIME, batches
from balmslab.data.scale import Scale
from balmslab.data.source import Each, Source
from balmslab.errors import UserError
from balmslab.progress import progress

PROVENANCE = {
    "citation": "Busso et al., DiversityOne: A Multi-Country Smartphone Sensor Dataset for Everyday Life Behavior "
    "Modeling, IMWUT 9(1), 2025, doi:10.1145/3712289",
    "licence": "A signed licence that forbids passing the data on",
}
# Item: its column and scale. That 1 is best is documented for A6a, and inferred for the others from their counts.
ITEMS = {
    "mood": ("A7", Scale(min=1, max=5, low="a very good day", high="a very bad day", better="low")),
    "momentary_mood": ("A6a", Scale(min=1, max=5, low="very good mood", high="very bad mood", better="low")),
    "sleep_quality": ("A1", Scale(min=1, max=5, low="very good sleep", high="very bad sleep", better="low")),
    "expected_day": ("A2", Scale(min=1, max=5, low="expects a good day", high="expects a bad day", better="low")),
}
CHANNELS = {
    "steps": Channel("Steps", "steps", "phone"),
    "screen_on_count": Channel("Times the screen came on", "count", "phone"),
    "apps_used": Channel("Apps used", "count", "phone"),
    "still_share": Channel("Share of time still", "%", "phone"),
    "on_foot_share": Channel("Share of time on foot or cycling", "%", "phone"),
    "vehicle_share": Channel("Share of time in a vehicle", "%", "phone"),
    "motion": Channel("Phone motion (range of acceleration in a minute)", "m/s2", "phone"),
    "wifi_networks": Channel("Wi-Fi access points seen", "count", "phone"),
}
MARGIN = pd.Timedelta(days=30)
Span = tuple[pd.Timestamp, pd.Timestamp]
_ENGINE = {"memory_limit": "1GB", "threads": "2", "autoinstall_known_extensions": "false"}
_ROWS_AT_ONCE = 4_000_000
_MINUTE = "date_trunc('minute', timestamp) AS t"
_HALF_HOUR = "time_bucket(INTERVAL 30 MINUTE, timestamp) AS t"


@dataclass(frozen=True)
class Stream:
    """How one sensor becomes channels."""

    names: str  # a pattern for the name of its file, or of the folder of its parts
    fields: list[pa.Field]
    keep: str  # a query from one `batch` to what is worth keeping of it
    reduce: str  # a query from all that is `kept` to rows of `userid`, `t` and, for one to leave out, its `flaw`
    features: dict[str, str]  # channel: an aggregate of those rows, over a half hour or a day


STREAMS = {
    "stepcounter": Stream(
        "stepcounter",
        [pa.field("value", pa.float64(), metadata=COUNT)],
        "SELECT userid, timestamp AS t, if(value BETWEEN 0 AND 1e9, value, NULL) AS value FROM batch",
        # The counter counts from the last reboot, so after a fall its value is the steps taken since.
        """SELECT userid, t, coalesce(if(rise < 0, value, rise), 0) AS gain, CASE
               WHEN value IS NULL THEN 'not a count'
               WHEN seconds > 86400 THEN 'over a day since the last reading, so its steps have no date'
               WHEN gain > 5 * seconds + if(rise < 0, 0, 1000) THEN 'a jump faster than anyone walks' END AS flaw
           FROM (SELECT *, value - lag(value) OVER w AS rise, epoch(t) - epoch(lag(t) OVER w) AS seconds
                 FROM kept WINDOW w AS (PARTITION BY userid, value IS NULL ORDER BY t, value))""",
        {"steps": "sum(gain)"},
    ),
    "screen": Stream(
        "screen",
        [pa.field("status", pa.string())],
        "SELECT userid, timestamp, upper(trim(status)) AS status FROM batch",
        # One row for each half hour that a session touches.
        """SELECT userid, t, flaw, t = time_bucket(INTERVAL 30 MINUTE, began) AS opens,
                  epoch_ms(least(ended, t + INTERVAL 30 MINUTE)) - epoch_ms(greatest(began, t)) AS ms
           FROM (SELECT *, unnest(generate_series(time_bucket(INTERVAL 30 MINUTE, began),
                     if(flaw IS NULL, ended, began), INTERVAL 30 MINUTE)) AS t
                 FROM (SELECT userid, status, timestamp AS began, lead(timestamp) OVER w AS ended, CASE
                           WHEN status IS DISTINCT FROM 'SCREEN_ON' THEN 'neither SCREEN_ON nor SCREEN_OFF'
                           WHEN lead(status) OVER w IS DISTINCT FROM 'SCREEN_OFF' THEN 'no SCREEN_OFF follows it'
                           WHEN ended - began > INTERVAL 6 HOUR THEN 'on for over 6 hours: an event was lost'
                           END AS flaw
                       FROM (SELECT DISTINCT * FROM kept)
                       WINDOW w AS (PARTITION BY userid ORDER BY timestamp, status))
                 WHERE status IS DISTINCT FROM 'SCREEN_OFF')
           WHERE ms > 0 OR opens""",
        {"screen_minutes": "sum(ms) / 60000", "screen_on_count": "count_if(opens)"},
    ),
    "application": Stream(
        "application(s|event)?",
        [pa.field("applicationname", pa.string())],
        f"SELECT DISTINCT userid, {_HALF_HOUR}, applicationname AS app FROM batch",
        "SELECT *, if(app IS NULL, 'no app is named', NULL) AS flaw FROM kept",
        {"apps_used": "count(DISTINCT app)"},
    ),
    "activities": Stream(
        "activit(y|ies)",
        [pa.field("label", pa.string())],
        f"SELECT DISTINCT userid, {_MINUTE}, label FROM batch",
        """SELECT *, regexp_replace(lower(label), '[^a-z]', '', 'g') AS doing,
                  if(doing IN ('still', 'tilting', 'invehicle', 'onfoot', 'walking', 'running', 'onbicycle'),
                     NULL, 'the activity is unknown') AS flaw FROM kept""",
        {
            name: f"100 * count(DISTINCT t) FILTER (doing IN ({labels})) / count(DISTINCT t)"
            for name, labels in {
                "still_share": "'still'",
                "on_foot_share": "'onfoot', 'walking', 'running', 'onbicycle'",
                "vehicle_share": "'invehicle'",
            }.items()
        },
    ),
    "accelerometer": Stream(
        "accelerometer",
        [pa.field(axis, pa.float64()) for axis in "xyz"],
        # In whole mm/s2, which add up alike in any order.
        f"""SELECT userid, {_MINUTE}, min(size) AS low, max(size) AS high
            FROM (SELECT *, TRY_CAST(1000 * sqrt(x * x + y * y + z * z) AS INTEGER) AS size FROM batch) GROUP BY ALL""",
        """SELECT userid, t, max(high) - min(low) AS swing, if(swing IS NULL, 'no finite value in the minute', NULL)
           AS flaw FROM kept GROUP BY userid, t""",
        {"motion": "avg(swing) / 1000"},
    ),
    "location": Stream(
        "location(_?rd)?",
        [pa.field("latitude", pa.float64()), pa.field("longitude", pa.float64())],
        # A place is a cell of 0.001 degrees, about 100 m, and counts once for each minute with a fix in it.
        f"SELECT DISTINCT userid, {_MINUTE}, round(latitude, 3) AS north, round(longitude, 3) AS east FROM batch",
        """SELECT DISTINCT *, if(abs(north) <= 90 AND abs(east) <= 180 AND (north != 0 OR east != 0), NULL, 'no fix')
           AS flaw FROM kept""",
        {"location_entropy": "round(abs(entropy(north * 1e6 + east)) * ln(2), 6)"},
    ),
    "wifinetworks": Stream(
        "wifi_?networks",
        [pa.field("address", pa.string())],
        f"SELECT DISTINCT userid, {_MINUTE}, address FROM batch",
        "SELECT *, NULL AS flaw FROM kept",
        {"wifi_scans": "count(DISTINCT t)", "wifi_networks": "count(DISTINCT address)"},
    ),
    "bluetooth": Stream(
        "bluetooth(_?(normal|lowenergy))?",
        [pa.field("address", pa.string())],
        f"SELECT DISTINCT userid, {_HALF_HOUR}, address FROM batch",
        "SELECT *, NULL AS flaw FROM kept",
        {"bluetooth_devices": "count(DISTINCT address)"},
    ),
}


def read(source: Source, each: Each = map) -> Cube:
    notes, target = Notes(), source.target or "mood"
    if target not in ITEMS:
        choices = ", ".join(f"{item} ({column})" for item, (column, _) in ITEMS.items())
        raise UserError(f"Unknown target {target!r}. Choose from: {choices}.")
    features = [pd.DataFrame(index=pd.MultiIndex.from_tuples([], names=["participant", "date", "slot"]))]
    with open_folder(source.path()) as root:
        reports = _diaries(root, target, source, notes)
    span = reports["date"].min() - MARGIN, reports["date"].max() + MARGIN
    for found, noted in each(partial(_stream, source.path().absolute(), span, source), STREAMS):
        features += [] if found is None else [found]
        notes.merge(noted)
    rows = pd.concat(features[1:] or features, axis=1).reset_index()
    return build_cube(
        "diversityone",
        daily=rows[rows["slot"] < 0].drop(columns="slot"),
        intraday=rows[rows["slot"] >= 0],
        reports=reports,
        scales={item: scale for item, (_, scale) in ITEMS.items() if item in reports},
        target=target,
        channels=CHANNELS,
        notes=notes,
        provenance=PROVENANCE,
    )


def _stream(path: Path, span: Span, source: Source, name: str) -> tuple[pd.DataFrame | None, Notes]:
    """One stream's features, if the data have it. It opens the data itself, as it may run on a worker."""
    notes, stream = Notes(), STREAMS[name]
    with open_folder(path) as root:
        if files := _files(root, stream.names):
            return _aggregate(name, stream, files, span, source, notes), notes
    notes.add("missing", f"{name} stream", f"not in the data, so neither is {', '.join(stream.features)}")
    return None, notes


def _files(root: Folder, names: str) -> list[File]:
    """A stream's file or parts, as Parquet if it comes in both forms."""
    pattern = rf"(.*/)?({names})(_?event)?(\.parquet|\.csv)?(/[^_][^/]*)?"
    for suffixes in ((".parquet",), (".csv", ".tsv")):
        files = [
            file
            for file in root.files
            if file.suffix in suffixes
            and re.fullmatch(pattern, str(file.path.with_suffix("")), re.IGNORECASE)
            and (re.fullmatch(pattern, file.path.stem, re.IGNORECASE) or file.path.stem.lower().startswith("part"))
        ]
        if files:
            return files
    return []


def _diaries(root: Folder, target: str, source: Source, notes: Notes) -> pd.DataFrame:
    files = _files(root, "time_?diar(y|ies)")
    if not files:
        raise UserError(f"{source.data} does not look like DiversityOne: it has no timediaries.parquet or .csv.")
    columns = ["userid", "experimentid", "instancetimestamp", *(column for column, _ in ITEMS.values())]
    parts, sites = [], set()
    for file in files:
        sheet = read_sheet(file, source, notes, columns, only=True).dated("instancetimestamp")
        sites |= set(map(key, sheet.text("experimentid").unique())) if "experimentid" in sheet else set()
        time = sheet.local_times("instancetimestamp")["clock"]
        sheet.refuse_strays("instancetimestamp", time)
        answers = {
            item: sheet.answers(column, scale, strict=item == target)
            for item, (column, scale) in ITEMS.items()
            if column in sheet or item == target
        }
        keys = {"participant": sheet.ids("userid"), "date": time.dt.normalize(), "time": time}
        parts.append(pd.DataFrame(keys | answers))
    if len(sites) > 1:
        listed = ", ".join(sorted(sites))
        raise UserError(f"{source.data} holds several sites ({listed}), whose user ids overlap. Set `data` to one.")
    prompts = pd.concat(parts)
    reports = join_reports([prompts], [*DAY, "time"])
    notes.add("dropped", "diary prompts", f"no answer to any of {', '.join(ITEMS)}", len(prompts) - len(reports))
    if reports.empty:
        raise UserError(f"{files[0]} holds no answers.")
    return reports


def _aggregate(name: str, stream: Stream, files: list[File], span: Span, source: Source, notes: Notes) -> pd.DataFrame:
    """One stream's features by participant, date and slot. Slot -1 is the whole day."""
    schema = pa.schema([pa.field("userid", pa.string()), pa.field("timestamp", TIME), *stream.fields])
    with (
        tempfile.TemporaryDirectory(prefix="balmslab-") as scratch,
        duckdb.connect(f"{scratch}/stream.db", config=dict(_ENGINE)) as db,
        progress(label=f"Reading {name}", unit="row") as bar,
    ):
        try:
            db.register("batch", schema.empty_table())
            db.execute(f"SET enable_progress_bar = false; CREATE TABLE everyone AS {stream.keep}")
            for batch in (batch for file in files for batch in batches(file, schema, source, notes)):
                db.register("batch", pa.table(batch))
                db.execute(f"INSERT INTO everyone {stream.keep}")
                bar.update(len(batch))
            groups = len(db.table("everyone")) // _ROWS_AT_ONCE + 1
            parts = [_features(db, name, stream, f"hash(userid) % {groups} = {n}", span, notes) for n in range(groups)]
        except (duckdb.OperationalError, duckdb.FatalException) as error:
            raise UserError(f"Cannot reduce the {name} stream in {scratch}: {str(error).splitlines()[0]}") from error
    features = pd.concat(parts).astype({"participant": "str", "date": "datetime64[ns]"})
    return features.set_index(["participant", "date", "slot"])


def _features(
    db: duckdb.DuckDBPyConnection, name: str, stream: Stream, people: str, span: Span, notes: Notes
) -> pd.DataFrame:
    in_span = f"t::DATE BETWEEN '{span[0]:%Y-%m-%d}' AND '{span[1]:%Y-%m-%d}'"
    flaw = f"if({in_span}, flaw::VARCHAR, 'over {MARGIN.days} days outside the diaries: a wrong clock')"
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE reduced AS WITH kept AS (FROM everyone WHERE {people})
            SELECT * REPLACE ({flaw} AS flaw) FROM ({stream.reduce})"""
    )
    for why, count in db.sql("SELECT flaw, count(*) FROM reduced WHERE flaw NOTNULL GROUP BY flaw").fetchall():
        notes.add("dropped", f"{name} readings", why, count)
    aggregates = ", ".join(f"({how})::DOUBLE AS {channel}" for channel, how in stream.features.items())
    return db.sql(
        f"""SELECT userid AS participant, date, coalesce(half, -1) AS slot, {aggregates}
            FROM (SELECT *, t::DATE AS date, 2 * hour(t) + minute(t) // 30 AS half FROM reduced WHERE flaw IS NULL)
            GROUP BY userid, date, ROLLUP (half)"""
    ).df()
