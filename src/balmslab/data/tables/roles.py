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
from balmslab.data.tables.columns import renames
from balmslab.data.tables.measures import Measure
from balmslab.errors import UserError

_IF_A_SENSOR = "If it is a sensor, list it in `sensors`"
_IF_A_TRAIT = "If it was known from the start, list it in `profile`"
UNDECLARED = f"not recognised, and beside a self-report. {_IF_A_SENSOR}"
_A_COPY = "a self-report, whose answers are taken from `reports`"
_A_SCORE = "named like a self-report, in a device's file. If it is the device's own, rename it in `columns`"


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
    holders = [m for own in kinds for m in own if key(_name(m, source)) == key(source.target or "")]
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
    renamed = (name for name, column in renames(source).items() if key(column) == key(measure.heading))
    return next(renamed, measure.heading)


def _decisions(measures: list[Measure], source: Source, may_report: bool) -> Iterator[Decision]:
    """What is declared or recognised comes first, since it shows whether the table holds a self-report."""
    form = measures[0].form
    settled = {measure: _declared(measure, source, may_report) or _recognised(measure, source) for measure in measures}
    for measure, decision in settled.items():
        if spellings(measure, source) & set(map(key, source.subgroups)) and (
            not decision or decision.role == "left out"
        ):
            why = "named in `subgroups`. No system sees it"
            settled[measure] = Decision(measure, "subgroup", why, _stored(_name(measure, source)))
    sensors = [each for each in settled.values() if each and each.role == "sensor"]
    ratings = [m for m, each in settled.items() if not each and form.kind != "device" and _is_like_a_rating(m)]
    answers = any(each and (each.role in ("target", "item") or each.why == _A_COPY) for each in settled.values())
    beside_reports = form.kind == "survey" or answers or bool(ratings and not sensors)
    origins = {each.origin for each in sensors} - {"other"}
    origin: Origin = origins.pop() if len(origins) == 1 else "wearable" if form.kind == "device" else "other"
    stated = {each.name for each in sensors if each.signal and each.signal.factor}
    for measure, decision in settled.items():
        decision = decision or _unknown(measure, source, beside_reports, is_rating=measure in ratings)
        if decision.signal and not decision.signal.factor and decision.name in stated:
            decision = _left_out(measure, f"another column has {decision.name}, and states its unit")
        yield replace(decision, origin=origin) if decision.origin == "other" else decision


def _declared(measure: Measure, source: Source, may_report: bool) -> Decision | None:
    name, called = _name(measure, source), spellings(measure, source)
    chosen = called & set(map(key, source.sensors or []))
    item = next((each for each in [*source.targets, *source.items] if key(each) == key(name)), None)
    if item is not None and may_report:
        if key(item) in chosen or key(measure.heading) in chosen:
            raise UserError(f"{item} is a self-report, so it cannot be in `sensors` too.")
        _require_dates(measure, item)
        if item in source.targets:
            return Decision(measure, "target", "named in `target`", schema.storable(item))
        return Decision(measure, "item", "named in `items`", schema.storable(item))
    if item is not None and measure.form.kind != "device":
        return _left_out(measure, _A_COPY)
    if called & set(map(key, source.ignore)):
        return _left_out(measure, "it is in `ignore`")
    if called & set(map(key, source.profile or [])):
        return Decision(measure, "profile", "named in `profile`", _stored(name))
    if chosen and (key(measure.heading) in chosen or not measure.form.why_left_out(measure.heading)):
        return _sensor(measure, source, "named in `sensors`")
    is_other = item is not None or names.sounds_self_reported(name) or names.is_demographic(name)
    if name != measure.heading and source.sensors is None and not is_other:
        return _sensor(measure, source, "named in `columns`")
    return _left_out(measure, _A_SCORE) if item is not None else None


def _recognised(measure: Measure, source: Source) -> Decision | None:
    name, form = _name(measure, source), measure.form
    signal = form.signal(measure.heading) or names.known_signal(name)
    if why := form.why_left_out(measure.heading):
        return _left_out(measure, why)
    if names.is_identifying(name) and not names.known_signal(name):
        return _left_out(measure, "by its name, it could identify or locate someone")
    if not measure.parts and not signal:
        return _left_out(measure, "two columns have this name")
    if not measure.filled.any():
        return _left_out(measure, "it is empty")
    if signal and measure.dated and (signal.factor or _is_a_length(measure, name, signal.channel)):
        why = f"recognised as {form.format}'s" if form.kind == "device" else "recognised by its name"
        return _sensor(measure, source, why) if source.sensors is None else _left_out(measure, "not in `sensors`")
    if names.is_demographic(name) and not _varies_by_day(measure, name):
        trait = Decision(measure, "profile", "a demographic, by its name", _stored(name), asked=False)
        return trait if source.profile is None else _left_out(measure, "not in `profile`")
    if names.may_hold_later_days(name):
        return _left_out(measure, "by its name, it may be made from later days or from the label")
    if not measure.dated:
        return _left_out(measure, f"its table has no dates. {_IF_A_TRAIT}")
    if names.is_bookkeeping(name):
        return _left_out(measure, "by its name, it numbers rows or days, or is a setting")
    if names.sounds_self_reported(name) and measure.is_numeric:
        why = "a self-report by its name. A system sees it only on a track that names it"
        return _left_out(measure, _A_SCORE) if form.kind == "device" else _item(measure, name, why)
    return None


def _unknown(measure: Measure, source: Source, beside_reports: bool, *, is_rating: bool) -> Decision:
    if _is_one_a_person(measure):
        return _left_out(measure, f"one value for each person. {_IF_A_TRAIT}")
    if not measure.is_numeric:
        return _left_out(measure, "not numbers")
    if is_rating and beside_reports:
        return _item(measure, _name(measure, source), f"small whole numbers, like a rating. {_IF_A_SENSOR}")
    if source.sensors is not None:
        return _left_out(measure, "not in `sensors`")
    if beside_reports:
        return _left_out(measure, UNDECLARED)
    name = _stored(_name(measure, source))
    why = "numbers in a file that holds no self-report"
    return Decision(measure, "sensor", why, name, False, Signal(name), names.origin_of(name) or "other")


def _left_out(measure: Measure, why: str) -> Decision:
    return Decision(measure, "left out", why)


def _item(measure: Measure, name: str, why: str) -> Decision:
    return Decision(measure, "item", why, _stored(name), asked=False)


def _sensor(measure: Measure, source: Source, why: str) -> Decision:
    name, given = _name(measure, source), measure.form.signal(measure.heading)
    _require_dates(measure, name)
    signal = names.known_signal(name)
    if given and (name == measure.heading or not signal or signal.channel == given.channel):
        signal = given  # the format knows its unit
    signal = signal or Signal(_channel(name, source))
    origin = VOCABULARY[signal.channel].source if signal.channel in VOCABULARY else names.origin_of(name) or "other"
    return Decision(measure, "sensor", why, signal.channel, True, signal, origin)


def _channel(name: str, source: Source) -> str:
    """A device's own score may have the name of a self-report."""
    clashes = key(name) in map(key, [*source.targets, *source.items])
    return _stored(f"device {name}" if clashes else name)


def _stored(name: str) -> str:
    return schema.storable(plain(name))


def _require_dates(measure: Measure, name: str) -> None:
    if not measure.dated:
        sheet = measure.table.sheet
        if "date" in sheet:
            sheet.stamps("date")  # which names the first cell that is no date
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
    is_measured = names.names_a_unit(measure.heading) or names.origin_of(measure.heading)
    if is_measured or not measure.is_numeric or not measure.dated:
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
