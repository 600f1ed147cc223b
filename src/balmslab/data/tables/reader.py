"""The reader of ``dataset: table``: from a study's files to its cube and its data dictionary."""

import json
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from balmslab.data import dictionary
from balmslab.data.build import build_cube
from balmslab.data.channels import VOCABULARY, Channel
from balmslab.data.cube import Cube
from balmslab.data.days import DAY
from balmslab.data.dictionary import Entry
from balmslab.data.formats.form import Feed
from balmslab.data.notes import Notes
from balmslab.data.raw.cells import key
from balmslab.data.source import Source
from balmslab.data.tables import leaks, people, roles, units
from balmslab.data.tables.columns import renames
from balmslab.data.tables.diary import diary_days
from balmslab.data.tables.layout import Table
from balmslab.data.tables.ledger import Ledger
from balmslab.data.tables.measures import Measure, measures_of
from balmslab.data.tables.merging import merged
from balmslab.data.tables.profile import profiles_of
from balmslab.data.tables.reports import declared_scales, reports_of
from balmslab.data.tables.sensors import Sensors
from balmslab.data.tables.sources import Sources
from balmslab.errors import UserError, unknown


def read(source: Source) -> Cube:
    if source.target is None or not all(declared_scales(source).values()):
        raise UserError("A table needs `target`, the column to predict, and its `scale`, such as [1, 5].")
    ledger, exports = _survey(source)
    reports, scales = reports_of(ledger)
    labels = reports[DAY].assign(label=reports[next(iter(scales))]).dropna()
    feeds = [*_exported(ledger, exports), *_tabled(ledger)]
    channels = merged(feeds, set(map(key, renames(source).values())), ledger.notes)
    _check_sensors(channels.daily, labels, list(scales), ledger.notes)
    answered = reports.dropna(subset=list(ledger.by_name("target")), how="all")
    profiles = profiles_of(ledger, answered.groupby("participant")["date"].min())
    leaks.warn_of_leaks(ledger, channels.daily, labels)
    leaks.offer_undeclared(ledger, labels)
    for each in ledger.decided("left out"):
        ledger.enter(each)
    provenance = {"timezone": source.timezone, "dictionary": json.dumps(dictionary.records(ledger.entries))}
    cube = build_cube(
        "table",
        **vars(channels),
        reports=reports,
        scales=scales,
        profiles=profiles,
        channels={s.name: Channel(s.name, "", s.origin) for s in ledger.decided("sensor") if s.name not in VOCABULARY},
        notes=ledger.notes,
        provenance={name: value for name, value in provenance.items() if value},
    )
    return cube.with_profile(ledger.by_name("profile"), subgroups=ledger.by_name("subgroup"))


def _survey(source: Source) -> tuple[Ledger, list[Feed]]:
    """Open the files, and decide whose each row is and what each column is."""
    (found := Sources(source, notes := Notes())).read()
    if not found.tables:
        raise UserError(f"{source.data} has no table with rows in it, so no reports of {source.target}.")
    tables, exports = people.identified(found.tables, found.feeds, source, notes)
    tables = [replace(t, keys=t.keys.assign(date=diary_days(t, notes))) if "date" in t.keys else t for t in tables]
    kinds = measures_of(tables)
    _refuse_unknown_names(source, found, [measure for own in kinds for measure in own])
    keys = [entry for table in tables for entry in _keys(table, found, alone=len(tables) == 1)]
    return Ledger(source, notes, roles.decide(kinds, source), [*found.left_out, *keys]), exports


def _keys(table: Table, found: Sources, *, alone: bool) -> Iterator[Entry]:
    for role, column in table.roles.items():
        if column in found.headings:
            yield Entry(table.sheet.label, column, "key", role, why=table.form.format)
    if "participant" not in table.roles and not alone:
        yield Entry(table.sheet.label, "", "key", "participant", why="from the name of its folder, file or sheet")


def _refuse_unknown_names(source: Source, found: Sources, measures: list[Measure]) -> None:
    headings = [*found.headings, *(each.heading for each in measures), *(feed.channel for feed in found.feeds)]
    known = {*map(key, [*headings, "nap_minutes"]), *(name for m in measures for name in roles.spellings(m, source))}
    named = [*renames(source).values(), *source.items, *(source.sensors or []), *(source.profile or []), *source.ignore]
    for column in [*named, *(source.missing if isinstance(source.missing, dict) else ())]:
        if key(column) not in known:
            raise unknown("column", column, dict.fromkeys(headings))


def _exported(ledger: Ledger, exports: list[Feed]) -> Iterator[Feed]:
    for feed in (feed for feed in exports if len(feed.days)):
        entry = Entry(feed.label, feed.column, "left out", why="not in `sensors`, or in `ignore`")
        if _is_wanted(feed.channel, ledger.source):
            unit, why = VOCABULARY[feed.channel].units, f"recognised as {feed.format}"
            entry = Entry(feed.label, feed.column, "sensor", feed.channel, unit, feed.combined, feed.known, why)
            yield feed
        ledger.entries.append(entry)


def _tabled(ledger: Ledger) -> Iterator[Feed]:
    for own in ledger.decisions:
        has_reports = own[0].measure.form.kind == "survey" or any(each.role in ("target", "item") for each in own)
        values = {}
        for sensor in (each for each in own if each.role == "sensor"):
            with ledger.unless_odd(sensor):
                values[sensor] = units.values_of(sensor)
        sensors = Sensors(values, has_reports)
        for sensor in values:
            with ledger.unless_odd(sensor):
                for feed in sensors.feeds(sensor):
                    if feed.channel == sensor.name or _is_wanted(feed.channel, ledger.source):
                        unit = VOCABULARY.get(feed.channel, Channel("")).units
                        ledger.enter(replace(sensor, name=feed.channel), unit, feed.combined, feed.known)
                        yield feed


def _is_wanted(channel: str, source: Source) -> bool:
    """For one that has no column of its own."""
    chosen = source.sensors is None or key(channel) in map(key, source.sensors)
    return chosen and key(channel) not in map(key, source.ignore)


def _check_sensors(daily: pd.DataFrame, labels: pd.DataFrame, items: list[str], notes: Notes) -> None:
    if both := [name for name in items if name in daily]:
        raise UserError(
            f"{both[0]} is a self-report, but another column would be a sensor of that name. Set `sensors`."
        )
    if not len(daily):
        notes.add("warning", "study with no sensor", "no column was taken for one. List them in `sensors`")
    elif set(daily["participant"]).isdisjoint(labels["participant"]):
        one, other = daily["participant"].iloc[0], labels["participant"].iloc[0]
        raise UserError(
            f"Nobody has both sensors and reports: the sensors are of people such as {one!r}, and the reports "
            f"of such as {other!r}. Spell them alike, or name the right column: `columns: {{participant: ...}}`."
        )
