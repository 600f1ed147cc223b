"""Sensor streams too large for memory, as batches of typed rows."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from balmslab.data.notes import Notes
from balmslab.data.raw.cells import chunks, key
from balmslab.data.raw.folders import File
from balmslab.data.raw.reading import tidy
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source
from balmslab.errors import UserError

TIME = pa.timestamp("us")
COUNT = {b"whole": b"yes"}  # the metadata of a field whose numbers have no decimals
_BATCH_ROWS = 250_000


def batches(file: File, schema: pa.Schema, source: Source, notes: Notes) -> Iterator[pa.RecordBatch]:
    """The columns of ``schema``: first whose row it is, then its local time, then text or numbers.

    Parquet whose columns have fitting types passes straight through. Anything else is read as a sheet is, a chunk
    at a time, which is much slower. Repeated rows are left to the caller.
    """
    if file.suffix == ".parquet":
        try:
            with file.open() as stream:
                table = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
                if names := _fitting(table.schema_arrow, schema):
                    for batch in table.iter_batches(_BATCH_ROWS, columns=names):
                        yield _typed(batch.select(names), schema, file, source, notes)
                    return
        except pa.ArrowException as error:
            raise UserError(f"{file} is not a readable Parquet file: {error}") from error
    for chunk in chunks(file, notes, schema.names, only=False):
        yield _parsed(tidy(chunk, source, notes).dated(schema.names[1]), schema)


def _fitting(stored: pa.Schema, schema: pa.Schema) -> list[str] | None:
    """The file's own names for the columns of ``schema``, if none of them needs parsing."""
    by_key = {key(field.name): field for field in stored}
    names = []
    for field in schema:
        found = by_key.get(key(field.name))
        if found is None:
            return None
        kind = found.type.value_type if pa.types.is_dictionary(found.type) else found.type
        if field.type == TIME:
            fits = pa.types.is_timestamp(kind)
        elif field.type == pa.float64():
            fits = pa.types.is_integer(kind) or pa.types.is_floating(kind)
        else:
            fits = pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string())
        if not fits:
            return None
        names.append(found.name)
    return names


def _typed(batch: pa.RecordBatch, schema: pa.Schema, file: File, source: Source, notes: Notes) -> pa.RecordBatch:
    person, time, *others = batch.columns
    zone = time.type.tz or ("UTC" if source.utc else None)
    if zone in ("UTC", "Etc/UTC", "+00:00") and source.timezone is None:
        raise UserError(f"The times of {file} are in UTC. Set `timezone` to the site's, such as Asia/Ulaanbaatar.")
    if zone is not None:
        time = pc.local_timestamp(time.cast(pa.timestamp(time.type.unit, source.timezone or zone)))
    stored = [person, time, *others]
    columns = [column.cast(field.type, safe=False) for column, field in zip(stored, schema, strict=True)]
    columns[0] = pc.utf8_trim_whitespace(columns[0])
    typed = pa.record_batch(columns, schema=schema)
    if person.null_count or time.null_count:
        typed = typed.filter(pc.and_(person.is_valid(), time.is_valid()))
        notes.add("dropped", f"rows of {file.path.name}", "no participant or no time", len(batch) - len(typed))
    return typed


def _parsed(sheet: Sheet, schema: pa.Schema) -> pa.RecordBatch:
    person, time, *others = schema
    columns = {person.name: sheet.ids(person.name), time.name: sheet.local_times(time.name)["clock"].dt.as_unit("us")}
    for field in others:
        name = field.name
        columns[name] = sheet.numbers(name, field.metadata == COUNT) if field.type == pa.float64() else sheet.text(name)
    rows = pd.DataFrame(columns)
    arrays = [pa.array(rows[field.name].to_numpy(), field.type, from_pandas=True) for field in schema]
    return pa.record_batch(arrays, schema)
