"""What each measure is: a report item, a sensor, a trait of the profile, or nothing that is used."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from balmslab.data import schema
from balmslab.data.channels import VOCABULARY, Origin
from balmslab.data.dictionary import Role
from balmslab.data.formats.form import Signal
from balmslab.data.raw import dates
from balmslab.data.raw.cells import key, plain
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import Source
from balmslab.data.tables import names
from balmslab.data.tables.columns import ROLES
from balmslab.data.tables.measures import Measure
from balmslab.errors import UserError

UNDECLARED = "not recognised, and beside a self-report. If it is a sensor, list it in `sensors`"


@dataclass(frozen=True, eq=False)
class Decision:
    """``name`` is the measure's in the cube. Only one that is ``asked`` for, or recognised, can stop a run."""

    measure: Measure
    role: Role
    why: str
    name: str = ""
    asked: bool = True
    signal: Signal | None = None
    origin: Origin = "other"


def decide(kinds: list[list[Measure]], source: Source) -> list[list[Decision]]:
    """For the measures of each kind of table."""
    target = source.target or ""
    holders = [m for own in kinds for m in own if key(_name(m, source)) == key(target)]
    # A device may have a score called stress. Only where no diary has the target is it looked for in a device's file.
    rank = min((("survey", "", "device").index(m.form.kind) for m in holders), default=0)
    trusted = {"survey", *([""] if rank or not source.reports else []), *(["device"] if rank == 2 else [])}
    return [list(_decisions(own, source, own[0].form.kind in trusted)) for own in kinds if own]


def spellings(measure: Measure, source: Source) -> set[str]:
    """The names by which params may refer to a measure."""
    name = _name(measure, source)
    signal = measure.form.signal(measure.heading) or names.known_signal(name)
    return {key(measure.heading), key(name), key(signal.channel if signal else name)}


def _name(measure: Measure, source: Source) -> str:
    renamed = (
        name for name, column in source.columns.items() if name not in ROLES and key(column) == key(measure.heading)
    )
    return next(renamed, measure.heading)


def _decisions(measures: list[Measure], source: Source, may_report: bool) -> Iterator[Decision]:
    settled = {measure: _declared(measure, source, may_report) or _recognised(measure, source) for measure in measures}
    form, roles = measures[0].form, [each.role for each in settled.values() if each]
    origins = {each.origin for each in settled.values() if each and each.role == "sensor"}
    ratings = [m for m, each in settled.items() if not each and form.kind != "device" and _is_like_a_rating(m)]
    reports = form.kind == "survey" or "target" in roles or "item" in roles or (ratings and "sensor" not in roles)
    origin: Origin = origins.pop() if len(origins) == 1 else "wearable" if form.kind == "device" else "other"
    stated = {each.name for each in settled.values() if each and each.signal and each.signal.factor}
    for measure, decision in settled.items():
        if decision and decision.signal and not decision.signal.factor and decision.name in stated:
            decision = Decision(measure, "left out", f"another column has {decision.name}, and states its unit")
        if decision and decision.role == "sensor" and decision.origin == "other":
            decision = replace(decision, origin=origin)
        yield decision or _unknown(measure, source, bool(reports), measure in ratings, origin)


def _declared(measure: Measure, source: Source, may_report: bool) -> Decision | None:
    name, called = _name(measure, source), spellings(measure, source)
    chosen = called & set(map(key, source.sensors or []))
    item = next((each for each in [source.target or "", *source.items] if key(each) == key(name)), None)
    if item is not None and may_report:
        if key(item) in chosen or key(measure.heading) in chosen:
            raise UserError(f"{item} is a self-report, so it cannot be in `sensors` too.")
        _require_dates(measure, item)
        is_target = item == source.target
        return Decision(
            measure,
            "target" if is_target else "item",
            f"named in `{'target' if is_target else 'items'}`",
            schema.storable(item),
        )
    if called & set(map(key, source.ignore)):
        return Decision(measure, "left out", "it is in `ignore`")
    if called & set(map(key, source.profile or [])):
        return Decision(measure, "profile", "named in `profile`", _stored(name))
    renamed = (
        name != measure.heading
        and source.sensors is None
        and not names.sounds_self_reported(name)
        and not names.is_demographic(name)
    )
    if (chosen and (key(measure.heading) in chosen or not measure.form.why_left_out(measure.heading))) or renamed:
        if measure.dated:
            return _sensor(measure, source, f"named in `{'columns' if renamed else 'sensors'}`")
        _require_dates(measure, name)
    return None


def _recognised(measure: Measure, source: Source) -> Decision | None:
    name, form = _name(measure, source), measure.form
    signal = form.signal(measure.heading) or names.known_signal(name)
    if why := form.why_left_out(measure.heading):
        return Decision(measure, "left out", why)
    if names.is_identifying(name) and not names.known_signal(name):
        return Decision(measure, "left out", "by its name, it could identify or locate someone")
    if not measure.parts and not signal:
        return Decision(measure, "left out", "two columns have this name")
    if not measure.filled.any():
        return Decision(measure, "left out", "it is empty")
    if signal and signal.factor is None and not _is_a_length(measure, name, signal.channel):
        signal = None
    if signal and measure.dated:
        if source.sensors is not None:
            return Decision(measure, "left out", "not in `sensors`")
        return _sensor(
            measure,
            source,
            f"recognised as {form.format}'s" if form.format and form.kind == "device" else "recognised by its name",
        )
    if names.is_demographic(name) and not _varies_by_day(measure, name):
        if source.profile is not None:
            return Decision(measure, "left out", "not in `profile`")
        return Decision(measure, "profile", "a demographic, by its name", _stored(name), asked=False)
    if names.may_hold_later_days(name):
        return Decision(measure, "left out", "by its name, it may be made from later days or from the label")
    if not measure.dated:
        return Decision(
            measure, "left out", "its table has no dates. If it was known from the start, list it in `profile`"
        )
    if names.is_bookkeeping(name):
        return Decision(measure, "left out", "by its name, it numbers rows or days, or is a setting")
    if names.sounds_self_reported(name) and form.kind != "device" and measure.is_numeric:
        why = "a self-report by its name. A system sees it only on a track that names it"
        return Decision(measure, "item", why, _stored(name), asked=False)
    return None


def _unknown(measure: Measure, source: Source, beside_reports: bool, is_rating: bool, origin: Origin) -> Decision:
    name = _name(measure, source)
    if _is_one_a_person(measure):
        return Decision(
            measure, "left out", "one value for each person. If it was known from the start, list it in `profile`"
        )
    if not measure.is_numeric:
        return Decision(measure, "left out", "not numbers")
    if is_rating and beside_reports:
        why = "small whole numbers, like a rating. If it is a sensor, list it in `sensors`"
        return Decision(measure, "item", why, _stored(name), asked=False)
    if source.sensors is not None:
        return Decision(measure, "left out", "not in `sensors`")
    if beside_reports:
        return Decision(measure, "left out", UNDECLARED)
    own = Signal(_channel(measure, name, source))
    return Decision(
        measure,
        "sensor",
        "numbers in a file that holds no self-report",
        own.channel,
        False,
        own,
        names.origin_of(name) or origin,
    )


def _sensor(measure: Measure, source: Source, why: str) -> Decision:
    name, given = _name(measure, source), measure.form.signal(measure.heading)
    signal = names.known_signal(name)
    if given and (name == measure.heading or not signal or signal.channel == given.channel):
        signal = given  # the format knows its unit
    signal = signal or Signal(_channel(measure, name, source))
    origin = VOCABULARY[signal.channel].source if signal.channel in VOCABULARY else names.origin_of(name) or "other"
    return Decision(measure, "sensor", why, signal.channel, True, signal, origin)


def _channel(measure: Measure, name: str, source: Source) -> str:
    """A device's own score may have the name of a self-report."""
    clashes = key(name) in map(key, [source.target or "", *source.items]) or (
        measure.form.kind == "device" and names.sounds_self_reported(name)
    )
    return _stored(f"device {name}" if clashes else name)


def _stored(name: str) -> str:
    return schema.storable(plain(name))


def _require_dates(measure: Measure, name: str) -> None:
    if not measure.dated:
        sheet = measure.table.sheet
        for column in (sheet.name(each) for each in ROLES["date"][:1] if each in sheet):
            sheet.stamps(column)  # which names the first cell that is no date
        columns = ", ".join(sheet.cells.columns[:20])
        raise UserError(
            f"{sheet.label} has {name}, but no column of dates among {columns}. Name it: `columns: {{date: ...}}`."
        )


def _is_a_length(measure: Measure, name: str, channel: str) -> bool:
    """For a name that gives no unit. Under the bare word "sleep", small whole numbers may be a rating of it."""
    if not measure.is_numeric:
        return bool(dates.durations(measure.read(Sheet.text).dropna().head(100)).notna().mean() >= 0.5)
    bare = key(name) in ("sleep", "awake", "screen")
    return bool(names.unit_of(channel, measure.numbers.median())) and not (bare and _is_like_a_rating(measure))


def _is_like_a_rating(measure: Measure) -> bool:
    if (
        not measure.is_numeric
        or not measure.dated
        or names.names_a_unit(measure.heading)
        or names.origin_of(measure.heading)
    ):
        return False
    values = measure.numbers.dropna()
    return bool((values % 1 == 0).all() and values.between(-5, 10).all()) and not _is_one_a_person(measure)


def _is_one_a_person(measure: Measure) -> bool:
    """A whole study's mean, a group, or a fact noted on a few days."""
    values = measure.numbers if measure.is_numeric else measure.read(Sheet.text).str.casefold()
    own = pd.DataFrame({"participant": measure.keys["participant"], "value": values}).dropna()
    people = own["participant"].nunique()
    return len(own) >= 3 * people and len(own.drop_duplicates()) == people


def _varies_by_day(measure: Measure, name: str) -> bool:
    """A scale's readings are a sensor's, and no trait."""
    if not measure.dated or not measure.is_numeric or not ("weight" in key(name) or "bmi" in key(name)):
        return False
    return bool(measure.numbers.groupby(measure.keys["participant"]).nunique().max() > 1)
