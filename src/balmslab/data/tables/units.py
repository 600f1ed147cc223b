"""A sensor's numbers, in its channel's unit."""

import pandas as pd

from balmslab.data import wear
from balmslab.data.channels import VOCABULARY
from balmslab.data.raw import dates
from balmslab.data.raw.sheets import Sheet
from balmslab.data.source import advice
from balmslab.data.tables import names
from balmslab.data.tables.roles import Decision
from balmslab.errors import UserError

_CODES = [9999, 999, -9, -99, -999, -9999]
_FEWEST = 5  # values from which a wrong unit can be told


def values_of(decision: Decision) -> pd.Series:
    """In the channel's unit, and without codes for no value."""
    measure, channel, notes = decision.measure, decision.name, decision.measure.form.sheet.notes
    assert decision.signal
    unit, factor = VOCABULARY[channel].units if channel in VOCABULARY else "", decision.signal.factor
    if unit == "min" and not measure.is_numeric:
        notes.add("inferred", "unit", f"{measure.heading} is hours and minutes")
        return measure.read(_minutes)
    values = measure.read(
        lambda sheet, column: sheet.numbers(column, unit in ("steps", "kcal", "count"), decision.asked)
    )
    coded = values.isin(_CODES)
    if coded.any():  # a code stands far from all the readings
        low, high = values[~coded].min(), values[~coded].max()
        coded &= ((values < 0) & (low >= 0)) | ((values > 1.5 * high) & (channel != "steps"))
        notes.add("dropped", f"values of {measure.heading}", "taken as a code for no value", coded.sum())
        values = values.mask(coded)
    if factor is None:
        median = values[values > 0].median()
        if not (found := names.unit_of(channel, median)):
            line = advice("columns", {channel: measure.heading})
            where = f"{measure.heading} in {measure.label}"
            raise UserError(f"{where} has no unit, and its median is {median:g}. If it is minutes, set {line}.")
        notes.add("inferred", "unit", f"{measure.heading} is in {found[0]}, since its median is {median:g}")
        factor = found[1]
    if unit == "%" and 0 < values.max() <= 1:
        notes.add("inferred", "unit", f"{measure.heading} is a fraction, and becomes a percentage")
        factor = 100
    values = values if factor == 1 else (values * factor).round(6)
    # A step counter may run to any number.
    if (
        channel != "steps"
        and values.count() >= _FEWEST
        and (values > wear.possible(channel)[1]).sum() > values.count() / 2
    ):
        line = advice("columns", {channel.replace("minutes", "seconds") if unit == "min" else "NAME": measure.heading})
        raise UserError(
            f"{measure.heading} in {measure.label} would be {values.median():g} {unit} on a typical day. If it is in "
            f"another unit, give it a name that says so, as in {line}."
        )
    return values


def _minutes(sheet: Sheet, column: str) -> pd.Series:
    text = sheet.text(column)
    minutes = dates.durations(text).mask(text == "0", 0)
    sheet.refuse(column, minutes.isna(), "is not hours and minutes, as in 7:30 or 7h 30min")
    return minutes
