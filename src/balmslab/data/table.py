"""A researcher's own table: CSV, TSV, a workbook or Parquet, wide or long, in one file or several.

``table_layout`` finds who and when, ``table_names`` reads the headings, and ``table_values`` makes days of readings.
This module decides what each measure is: a report item, a channel or a trait. Every guess leaves a note.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from balmslab.data.build import MAX_VALUES, build_cube
from balmslab.data.cube import Cube
from balmslab.data.days import DAY, NOON, join_reports
from balmslab.data.notes import Notes
from balmslab.data.raw.cells import key, plain
from balmslab.data.raw.folders import TABLES, File, open_folder
from balmslab.data.raw.sheets import read_sheets
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.data.table_layout import MAX_MEASURES, ONE_PERSON, ROLES, Measure, Table, holds_numbers, lay_out
from balmslab.data.table_names import is_bookkeeping, known_channel, names_a_unit, sounds_self_reported
from balmslab.data.table_values import by_day, channel_values, is_nightly, warn_of_leaks
from balmslab.errors import UserError, unknown

_RESERVED = {"participant", "date", "time", "slot", "report"}
Kind = Literal["item", "channel", "trait", "dropped"]


def read(source: Source) -> Cube:
    if source.target is None or source.scale is None:
        raise UserError("A table needs `target`, the column to predict, and its `scale`, such as [1, 5].")
    target, notes = source.target, Notes()
    for name in [target, *source.items]:
        if "/" in name or name in _RESERVED:
            raise UserError(f"A cube cannot hold the name {name!r}. Give it another: `columns: {{label: {name!r}}}`.")
    tables = _match_people(_tables(source, notes), notes)
    measures = _measures(tables, source)
    targets = measures[target]
    kinds: dict[Kind, dict[str, list[Measure]]] = defaultdict(dict)
    for name, parts in measures.items():
        kind, why = _kind(name, parts, targets, source, tables)
        kinds[kind][name] = parts
        if why:
            notes.add("dropped" if kind == "dropped" else "inferred", f"column {parts[0].heading}", why)

    scales = {target: source.scale}
    scales |= {name: _scale(name, parts, source, notes) for name, parts in kinds["item"].items() if name != target}
    reports = join_reports([_answers(name, measures[name], scales[name]) for name in scales], [*DAY, "time"])
    if reports[target].isna().all():
        raise UserError(f"The column {targets[0].heading} of {targets[0].sheet.label} holds no answers.")
    again = reports.dropna(subset=target).duplicated(DAY).sum()
    notes.add("kept", "reports", "a further report on the same day; each is a case", again)
    tied = reports.dropna(subset=target).duplicated([*DAY, "time"]).sum()
    why = "same day and no later time, so taken in the order of the file. Name a `time` column in `columns`"
    notes.add("warning", "reports", why, tied)
    daily, known_at, intraday = _channels(kinds["channel"], notes)
    if both := [name for name in scales if name in daily]:
        raise UserError(
            f"{both[0]} is a self-report, but another column would be a sensor of that name. Set `sensors`."
        )
    warn_of_leaks(daily.drop(columns=list(known_at.values())), reports, target, notes)
    return build_cube(
        "table",
        daily=daily.reset_index(),
        intraday=intraday,
        reports=reports,
        scales=scales,
        profiles=_profiles(kinds["trait"]),
        known_at=known_at,
        notes=notes,
        provenance={"timezone": source.timezone} if source.timezone else None,
    )


def _tables(source: Source, notes: Notes) -> list[Table]:
    expected = [*(name for names in ROLES.values() for name in names), *source.columns.values(), source.target or ""]
    sheets = []
    for which in ("data", "reports") if source.reports else ("data",):
        path = source.path(which)
        with open_folder(path) as folder:
            named = path.is_file() and path.suffix.lower() != ".zip"
            listed = _outside_runs(folder.files)
            files = [file for file in listed if named or file.suffix in TABLES]
            notes.add("dropped", f"files in `{which}`", "not tables, by their names", len(listed) - len(files))
            if not files:
                raise UserError(f"{path} holds no file that ends in {', '.join(TABLES)}.")
            sheets += [sheet for file in files for sheet in read_sheets(file, source, notes, expected)]
    for role, column in source.columns.items():
        if role in ROLES and column and not any(column in sheet for sheet in sheets):
            raise unknown("column", column, {name: None for sheet in sheets for name in sheet.cells.columns})
    tables = []
    for sheet in sheets:
        if not len(sheet) and (source.target or "") in sheet:
            raise UserError(f"{sheet.label} has no rows.")
        if table := lay_out(sheet, alone=len(sheets) == 1) if len(sheet) else None:
            tables.append(table)
        else:
            notes.add("dropped", "tables", f"{sheet.label} has no {'dates or participants' if len(sheet) else 'rows'}")
    if not any("date" in table.roles and len(table.sheet) for table in tables):
        raise UserError(f"{sheets[0].label} has no rows with a date.")
    return tables


def _outside_runs(files: list[File]) -> list[File]:
    """A run's folder may lie inside the data, and its tables are results."""
    runs = {file.path.parent for file in files if file.path.name == "predictions.parquet"}
    runs |= {file.path.parents[1] for file in files if file.path.match("stages/cube.*.nc")}
    return [file for file in files if not any(folder.parts and folder in runs for folder in file.path.parents)]


def _match_people(tables: list[Table], notes: Notes) -> list[Table]:
    """Give one person one name throughout: P01 is p01, and 7 is 007 where a spreadsheet has dropped the zeros."""
    nameless = [table.sheet.label for table in tables if "participant" not in table.roles]
    named = [table.keys["participant"] for table in tables if "participant" in table.roles]
    counts = pd.concat(named).value_counts() if named else pd.Series({ONE_PERSON: 1})
    spellings = defaultdict(list)
    for person in sorted(counts.index, key=lambda person: (-len(person), -counts[person], person)):
        spellings[person.lower().lstrip("0") if person.isdigit() else person.lower()].append(person)
    names, present = {}, [set(people.unique()) for people in named]
    for usual, *others in spellings.values():
        for person in others:
            if not (person.isdigit() and any({usual, person} <= people for people in present)):
                names[person] = usual
                notes.add("merged", "participants", f"{person} is taken to be {usual}")
    everyone = counts.index.drop(list(names))
    if nameless and len(everyone) > 1:
        raise UserError(f"{nameless[0]} has no participant column, as the others do. Name it in `columns`.")
    notes.add("inferred", "participant", "no column names one, so the data are one person's", not named)
    renamed = [
        table.keys["participant"].replace(names) if "participant" in table.roles else everyone[0] for table in tables
    ]
    return [replace(table, keys=table.keys.assign(participant=new)) for table, new in zip(tables, renamed, strict=True)]


def _measures(tables: list[Table], source: Source) -> dict[str, list[Measure]]:
    """The measures of every table, by the name that each has in the cube."""
    renames = {key(column): name for name, column in source.columns.items() if name not in ROLES}
    as_typed = {key(name): name for name in [*source.items, source.target or ""]}
    found = defaultdict(list)
    for table in tables:
        for measure in table.measures():
            name = plain(renames.get(key(measure.heading), measure.heading))
            name = as_typed.get(key(name), f"{name}_value" if name in _RESERVED or not name else name)
            found[name].append(measure)
            if len(found) > MAX_MEASURES:
                raise UserError(f"{table.sheet.label} brings the measures to over the limit of {MAX_MEASURES:,}.")
    headings = {parts[0].heading: None for parts in found.values()}
    channels = [known[0] for name in found if (known := known_channel(name))]
    names = {key(name) for name in [*found, *headings, *channels]}
    asked = [column for name, column in source.columns.items() if name not in ROLES]
    for column in [*asked, *source.items, *(source.sensors or [])]:
        if key(column) not in names:
            raise unknown("column", column, headings)
    for name in as_typed.values():
        if name not in found:
            raise unknown("target" if name == source.target else "column", name, headings)
        if undated := [part.sheet.label for part in found[name] if "date" not in part.keys]:
            raise UserError(f"{undated[0]} has {name} but no column of dates. Name it: `columns: {{date: ...}}`.")
    return dict(sorted(found.items()))


def _kind(
    name: str, parts: list[Measure], targets: list[Measure], source: Source, tables: list[Table]
) -> tuple[Kind, str]:
    """What a measure is, and the reason where that is a guess."""
    known = known_channel(name)
    spellings = {key(name), key(parts[0].heading), key(known[0] if known else name)}
    chosen = bool(spellings & {key(column) for column in source.sensors or []})
    dated = all("date" in part.keys for part in parts)
    if name == source.target or name in source.items:
        if chosen:
            raise UserError(f"{name} is a self-report, so it cannot be in `sensors` too.")
        return "item", ""
    if not any(len(part.sheet.text(part.column)) for part in parts):
        return "dropped", "it is empty"
    if dated and (chosen or (known and known[1] and source.sensors is None)):
        return "channel", ""
    if is_bookkeeping(name):
        return "dropped", "it numbers rows or days, by its name. If it is a sensor, list it in `sensors`"
    numeric = any(holds_numbers(part.sheet, part.column) for part in parts)
    if sounds_self_reported(name) and not known:
        if numeric and dated:
            return "item", "a self-report by its name, so a report item. If it is a sensor, list it in `sensors`"
        return "dropped", "a self-report by its name, but not dated numbers"
    text = pd.concat([part.keys[["participant"]].assign(cell=part.sheet.text(part.column)).dropna() for part in parts])
    people = text["participant"].nunique()
    if len(text.drop_duplicates()) == people and (not dated or len(text) >= 3 * people > 3):
        return "trait", "one value for each person, so part of the profile, which prompts show"
    if not dated and known:
        raise UserError(f"{parts[0].sheet.label} has {name} but no column of dates. Name it: `columns: {{date: ...}}`.")
    if not dated:
        return "dropped", "its table has no dates. Name their column in `columns`"
    if source.sensors is not None:
        return "dropped", "not in `sensors` or `items`"
    if not numeric and not (known and text["cell"].str.contains(":").all()):
        return "dropped", "not numbers"
    if numeric and (clue := _like_a_report(parts, targets, source, tables)):
        return "item", f"{clue}, so a report item. If it is a sensor, list it in `sensors`"
    return "channel", ""


def _like_a_report(parts: list[Measure], targets: list[Measure], source: Source, tables: list[Table]) -> str:
    """Why numbers under an unknown name are likely to be answers. Empty if they are not, or only may be."""
    values = pd.concat([part.sheet.numbers(part.column) for part in parts]).dropna()
    if names_a_unit(parts[0].heading):
        return ""
    if (values % 1 == 0).all() and values.between(-5, 10).all():
        return "small whole numbers, like a rating"
    with_target = {part.sheet.label for part in targets}
    elsewhere = any("date" in table.roles and table.sheet.label not in with_target for table in tables)
    if elsewhere and all(part.sheet.label in with_target for part in parts):
        return f"in the table of {source.target} and not with the sensors"
    own, target = parts[0], targets[0]
    if own.sheet is target.sheet:
        answered = target.sheet.text(target.column).index
        if len(own.sheet) - len(answered) >= 10 and own.sheet.text(own.column).index.isin(answered).all():
            return f"filled only where {source.target} is"
    if source.scale and source.scale.holds(values).all():
        why = f"used as a sensor, but on the scale of {source.target}. If it is a self-report, list it in `items`"
        own.sheet.notes.add("warning", f"column {own.heading}", why)
    return ""


def _scale(name: str, parts: list[Measure], source: Source, notes: Notes) -> Scale:
    """An item's scale from params, or else the narrowest that holds its answers."""
    if name in source.items:
        return source.items[name]
    values = np.unique(pd.concat([part.sheet.numbers(part.column) for part in parts]).dropna())
    step = next((step for step in (1, 0.5, 0.1) if np.allclose(values / step, np.round(values / step), 0, 1e-7)), 0.01)
    low, high = np.round(np.round(values[[0, -1]] / step) * step, 2)
    scale = Scale(min=low, max=max(high, low + step), step=step)
    notes.add("inferred", f"scale of {name}", f"{scale}, from its answers; `items` sets it and words its ends")
    return scale


def _answers(name: str, parts: list[Measure], scale: Scale) -> pd.DataFrame:
    frames = []
    for part in parts:
        sheet, source = part.sheet, part.sheet.source
        if name == source.target or name in source.items:
            values = sheet.answers(part.column, scale, strict=name == source.target)
        else:
            values = scale.nearest(sheet.numbers(part.column))
        frames.append(part.keys[[*DAY, "time"]].assign(**{name: values}))
    return pd.concat(frames)


def _channels(
    found: dict[str, list[Measure]], notes: Notes
) -> tuple[pd.DataFrame, dict[str, str], pd.DataFrame | None]:
    """The daily frame, the column of it that says when each sleep channel was known, and the half-hourly frame."""
    channels = defaultdict(list)
    for name, parts in found.items():
        for part in parts:
            channel, values = channel_values(name, part)
            channels[channel].append((part, values))
    days, slots, known_at = {}, {}, {}
    for channel, readings in sorted(channels.items()):
        headings = ", ".join(sorted({part.heading for part, _ in readings}))
        notes.add("inferred", f"channel {channel}", f"from the column {headings}")
        daily, half_hours = by_day(channel, readings, notes)
        days[channel] = daily["value"]
        if half_hours is not None:
            slots[channel] = half_hours
        if is_nightly(channel):
            why = "taken as dated by waking and, with no `wake_time` column, as known at noon"
            notes.add("inferred", f"nights of {channel}", why, daily["known"].isna().sum())
            known_at[channel] = f"{channel}_known_at"
            noon = pd.Series(daily.index.get_level_values("date") + NOON, daily.index)
            days[known_at[channel]] = daily["known"].fillna(noon)
    if not days:
        notes.add("warning", "channels", "no column was taken for a sensor. List them in `sensors`")
        return pd.DataFrame(index=pd.MultiIndex.from_tuples([], names=DAY)), {}, None
    frame = pd.concat(days, axis=1)
    people, dates = (frame.index.get_level_values(name) for name in DAY)
    if slots and people.nunique() * (dates.max() - dates.min()).days * 48 * len(slots) > MAX_VALUES / 4:
        notes.add("dropped", "half-hourly channels", "too many values to hold; the days are kept", len(slots))
        slots = {}
    return frame, known_at, pd.concat(slots, axis=1).reset_index() if slots else None


def _profiles(traits: dict[str, list[Measure]]) -> pd.DataFrame | None:
    columns = {}
    for name, parts in traits.items():
        numeric = all(holds_numbers(part.sheet, part.column) for part in parts)
        cells = [
            part.keys[["participant"]].assign(cell=(part.sheet.numbers if numeric else part.sheet.text)(part.column))
            for part in parts
        ]
        columns[name] = pd.concat(cells).groupby("participant")["cell"].first()
    return pd.DataFrame(columns).rename_axis("participant").reset_index() if columns else None
