"""A study's self-reports, from the columns that are its target and its other items."""

from functools import partial

import pandas as pd

from balmslab.data import schema
from balmslab.data.days import DAY, join_reports
from balmslab.data.raw.cells import key
from balmslab.data.raw.sheets import Sheet
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.data.tables.answers import declared_answers, narrowest_scale
from balmslab.data.tables.ledger import Ledger
from balmslab.data.tables.roles import Decision
from balmslab.errors import UserError, unknown

_WHEN = [*DAY, "time"]


def reports_of(ledger: Ledger) -> tuple[pd.DataFrame, dict[str, Scale]]:
    """One row a report, and each item's scale, the target's first."""
    source, frames, scales = ledger.source, [], {}
    found = ledger.by_name("target")
    for target in source.targets:
        if schema.storable(target) not in found:
            headings = {each.measure.heading: None for own in ledger.decisions for each in own}
            raise unknown("target", target, headings or ["a column that is not a date or a participant"])
    targets, declared = {name: found[name] for name in map(schema.storable, source.targets)}, declared_scales(source)
    for name, own in (targets | ledger.by_name("item") | targets).items():
        with ledger.unless_odd(*own):
            rows, scales[name] = _item(own, declared.get(key(name)))
            frames.append(rows)
            known = "when given" if rows["time"].notna().any() else "when its day ends"
            for each in own:
                ledger.enter(each, str(scales[name]), "each is a report", known)
    reports = join_reports(frames, _WHEN)
    answered = reports.dropna(subset=list(targets), how="all")
    why = "a further report on the same day; each is a case"
    ledger.notes.add("kept", "reports", why, answered.duplicated(DAY).sum())
    why = "same day and no later time, so taken in the order of the file. Name a `time` column in `columns`"
    ledger.notes.add("warning", "reports", why, answered.duplicated(_WHEN).sum())
    return reports, scales


def declared_scales(source: Source) -> dict[str, Scale | None]:
    """By key. ``scale`` is that of the one target, or of each of several that is not in ``items``."""
    of_items: dict[str, Scale | None] = {key(name): scale for name, scale in source.items.items()}
    of_targets = dict.fromkeys(map(key, source.targets), source.scale)
    return of_targets | of_items if len(of_targets) > 1 else of_items | of_targets


def _item(columns: list[Decision], scale: Scale | None) -> tuple[pd.DataFrame, Scale]:
    first, is_target = columns[0], columns[0].role == "target"
    read = partial(declared_answers, scale=scale, strict=is_target) if scale else partial(Sheet.numbers, strict=False)
    rows = pd.concat(each.measure.keys[_WHEN].assign(**{first.name: each.measure.read(read)}) for each in columns)
    if rows[first.name].isna().all() and (is_target or not scale):
        raise UserError(f"The column {first.measure.heading} of {first.measure.label} holds no answers.")
    scale = scale or narrowest_scale(rows[first.name])
    return rows.assign(**{first.name: scale.nearest(rows[first.name])}), scale
