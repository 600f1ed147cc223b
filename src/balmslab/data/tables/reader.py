"""The reader of ``dataset: table``: from a study's files to its cube and its data dictionary."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from balmslab.data import dictionary
from balmslab.data.build import build_cube
from balmslab.data.channels import VOCABULARY, Channel
from balmslab.data.cube import Cube
from balmslab.data.days import DAY, join_reports
from balmslab.data.dictionary import Entry
from balmslab.data.formats.form import Feed
from balmslab.data.notes import Notes
from balmslab.data.raw.cells import key
from balmslab.data.scale import Scale
from balmslab.data.source import Source, advice
from balmslab.data.tables import answers, people, roles, sensors, units
from balmslab.data.tables.columns import ROLES
from balmslab.data.tables.diary import diary_days
from balmslab.data.tables.leaks import suspicious_correlation
from balmslab.data.tables.measures import Measure, measures_of
from balmslab.data.tables.merging import Channels, merged
from balmslab.data.tables.profile import trait
from balmslab.data.tables.roles import Decision
from balmslab.data.tables.sources import Sources
from balmslab.errors import UserError, unknown


def read(source: Source) -> Cube:
    if source.target is None or source.scale is None:
        raise UserError("A table needs `target`, the column to predict, and its `scale`, such as [1, 5].")
    return _Study(source).cube()


class _Study:
    def __init__(self, source: Source) -> None:
        self.source, self.notes = source, Notes()
        (found := Sources(source, self.notes)).read()
        if not found.tables:
            raise UserError(f"{source.data} has no table with rows in it, so no reports of {source.target}.")
        tables, self.exports = people.identified(found.tables, found.feeds, source, self.notes)
        tables = [
            replace(t, keys=t.keys.assign(date=diary_days(t, self.notes))) if "date" in t.keys else t for t in tables
        ]
        kinds = measures_of(tables)
        self._refuse_unknown_names(found, [measure for own in kinds for measure in own])
        self.decisions = roles.decide(kinds, source)
        self.entries = [
            *found.left_out,
            *(
                Entry(t.sheet.label, column, "key", role, why=t.form.format)
                for t in tables
                for role, column in t.roles.items()
                if column in found.headings
            ),
            *(
                Entry(t.sheet.label, "", "key", "participant", why="from the name of its folder, file or sheet")
                for t in tables
                if "participant" not in t.roles and len(tables) > 1
            ),
        ]

    def cube(self) -> Cube:
        reports, scales = self._reports()
        target = next(iter(scales))
        labels = reports.dropna(subset=target)[DAY].assign(label=reports[target])
        channels, vocabulary = self._channels(labels)
        if both := [name for name in scales if name in channels.daily.columns.drop(DAY)]:
            raise UserError(
                f"{both[0]} is a self-report, but another column would be a sensor of that name. Set `sensors`."
            )
        profiles = self._profiles(labels.groupby("participant")["date"].min())
        for each in self._decided("left out"):
            self._enter(each)
        self._suggest(labels)
        zone = {"timezone": self.source.timezone} if self.source.timezone else {}
        return build_cube(
            "table",
            **vars(channels),
            reports=reports,
            scales=scales,
            profiles=profiles,
            channels=vocabulary,
            notes=self.notes,
            provenance=zone | {"dictionary": json.dumps(dictionary.records(self.entries))},
        )

    def _refuse_unknown_names(self, found: Sources, measures: list[Measure]) -> None:
        source = self.source
        headings = (
            found.headings
            | {measure.heading: None for measure in measures}
            | {feed.channel: None for feed in self.exports}
        )
        known = {
            *map(key, headings),
            *(name for measure in measures for name in roles.spellings(measure, source)),
            "napminutes",
        }
        renamed = [column for name, column in source.columns.items() if name not in ROLES]
        for column in [*renamed, *source.items, *(source.sensors or []), *(source.profile or []), *source.ignore]:
            if key(column) not in known:
                raise unknown("column", column, headings)
        for column in source.missing if isinstance(source.missing, dict) else ():
            if key(column) not in {*map(key, headings), *map(key, source.columns)}:
                raise unknown("column", column, headings)
        self.headings = {measure.heading: None for measure in measures}

    def _decided(self, *wanted: str) -> list[Decision]:
        return [each for own in self.decisions for each in own if each.role in wanted]

    def _by_name(self, *wanted: str) -> dict[str, list[Decision]]:
        found = defaultdict(list)
        for each in self._decided(*wanted):
            found[each.name].append(each)
        return dict(sorted(found.items()))

    def _enter(self, decision: Decision, unit: str = "", combined: str = "", known: str = "") -> None:
        measure = decision.measure
        self.entries.append(
            Entry(measure.label, measure.heading, decision.role, decision.name, unit, combined, known, decision.why)
        )

    @contextmanager
    def _unless_odd(self, *decisions: Decision) -> Iterator[None]:
        """A column that nobody asked for is left out if it cannot be read."""
        try:
            yield
        except UserError as error:
            if any(each.asked for each in decisions):
                raise
            for each in decisions:
                self._enter(replace(each, role="left out", name="", why=str(error).rstrip(".")))

    def _reports(self) -> tuple[pd.DataFrame, dict[str, Scale]]:
        source, frames, scales = self.source, [], {}
        if not (targets := self._by_name("target")):
            raise unknown("target", source.target, self.headings or ["none of the tables has a measure"])
        declared = {key(name): scale for name, scale in source.items.items()}
        for name, own in (targets | {n: own for n, own in self._by_name("item").items() if n not in targets}).items():
            with self._unless_odd(*own):
                scale = source.scale if name in targets else declared.get(key(name))
                parts = [_answers(each, scale) for each in own]
                if all(part.isna().all() for part in parts) and (name in targets or not scale):
                    raise UserError(f"The column {own[0].measure.heading} of {own[0].measure.label} holds no answers.")
                scale = scale or answers.narrowest_scale(pd.concat(parts))
                keys = (each.measure.keys[[*DAY, "time"]] for each in own)
                frames.append(
                    pd.concat(
                        rows.assign(**{name: scale.nearest(part)}) for rows, part in zip(keys, parts, strict=True)
                    )
                )
                scales[name] = scale
                for each in own:
                    self._enter(
                        each,
                        str(scale),
                        "each is a report",
                        "when given" if each.measure.keys["time"].notna().any() else "when its day ends",
                    )
        reports = join_reports(frames, [*DAY, "time"])
        answered = reports.dropna(subset=next(iter(scales)))
        self.notes.add(
            "kept", "reports", "a further report on the same day; each is a case", answered.duplicated(DAY).sum()
        )
        why = "same day and no later time, so taken in the order of the file. Name a `time` column in `columns`"
        self.notes.add("warning", "reports", why, answered.duplicated([*DAY, "time"]).sum())
        return reports, scales

    def _channels(self, labels: pd.DataFrame) -> tuple[Channels, dict[str, Channel]]:
        source, vocabulary, feeds = self.source, dict[str, Channel](), list(self._exported())
        for own in self.decisions:
            values = {}
            for each in (each for each in own if each.role == "sensor"):
                with self._unless_odd(each):
                    values[each] = units.values_of(each)
            readings = sensors.Sensors(
                values, any(each.role in ("target", "item") for each in own) or own[0].measure.form.kind == "survey"
            )
            for each in values:
                with self._unless_odd(each):
                    for feed in (
                        f for f in readings.feeds(each) if f.channel == each.name or self._is_wanted(f.channel)
                    ):
                        about = VOCABULARY.get(feed.channel) or vocabulary.setdefault(
                            feed.channel, Channel(feed.channel, "", each.origin)
                        )
                        self._enter(replace(each, name=feed.channel), about.units, feed.combined, feed.known)
                        feeds.append(feed)
        channels = merged(
            feeds, {key(column) for name, column in source.columns.items() if name not in ROLES}, self.notes
        )
        if not len(channels.daily):
            self.notes.add("warning", "study with no sensor", "no column was taken for one. List them in `sensors`")
        elif set(channels.daily["participant"]).isdisjoint(labels["participant"]):
            one, other = channels.daily["participant"].iloc[0], labels["participant"].iloc[0]
            raise UserError(
                f"Nobody has both sensors and reports: the sensors are of people such as {one!r}, and the reports "
                f"of such as {other!r}. Spell them alike, or name the right column: `columns: {{participant: ...}}`."
            )
        for channel in channels.daily.columns.drop([*DAY, *channels.known_at.values()]):
            if r := suspicious_correlation(channels.daily[DAY].assign(value=channels.daily[channel]), labels):
                why = (
                    f"its rank correlation with {source.target} is {r:+.2f}, more than a sensor usually has. "
                    "If it is a self-report, or computed from one, put it in `ignore`"
                )
                self.notes.add("warning", f"channel {channel}", why)
        return channels, vocabulary

    def _is_wanted(self, channel: str) -> bool:
        """For one that has no column of its own."""
        chosen = self.source.sensors
        return key(channel) not in map(key, self.source.ignore) and (chosen is None or key(channel) in map(key, chosen))

    def _exported(self) -> Iterator[Feed]:
        for feed in (feed for feed in self.exports if len(feed.days)):
            entry = Entry(feed.label, feed.column, "left out", why="not in `sensors`, or in `ignore`")
            if self._is_wanted(feed.channel):
                unit, why = VOCABULARY[feed.channel].units, f"recognised as {feed.format}"
                entry = Entry(feed.label, feed.column, "sensor", feed.channel, unit, feed.combined, feed.known, why)
                yield feed
            self.entries.append(entry)

    def _profiles(self, first_reports: pd.Series) -> pd.DataFrame | None:
        traits = {}
        for name, own in self._by_name("profile").items():
            with self._unless_odd(*own):
                if len(values := trait(own, first_reports, self.notes)):
                    traits[name] = values
                elif not any(each.asked for each in own):
                    raise UserError("first noted after each person's first report")
                for each in own:
                    self._enter(each, "", "the first of each person's", "from the start")
        return pd.DataFrame(traits).rename_axis("participant").reset_index() if traits else None

    def _suggest(self, labels: pd.DataFrame) -> None:
        """The line that declares the columns which were left out, but for those that seem made from the answers."""
        undeclared = [each.measure for each in self._decided("left out") if each.why == roles.UNDECLARED]
        harmless = [
            m.heading
            for m in undeclared
            if not suspicious_correlation(m.keys.assign(value=m.numbers), labels, share=0.6)
        ]
        if harmless:
            used = [entry.name for entry in self.entries if entry.role == "sensor"]
            line = advice("sensors", list(dict.fromkeys([*used, *harmless])))
            why = f"not recognised, and beside a self-report. Strike out any that is no sensor, and paste {line}"
            self.notes.add("warning", "columns left out", why, len(set(harmless)))


def _answers(decision: Decision, scale: Scale | None) -> pd.Series:
    strict = decision.role == "target"
    if scale is None:
        return decision.measure.read(lambda sheet, column: sheet.numbers(column, strict=False))
    return decision.measure.read(lambda sheet, column: answers.declared_answers(sheet, column, scale, strict))
