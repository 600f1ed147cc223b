"""Readings, lists, statistics, ranges, extremes and scale wording."""

import statistics
from collections.abc import Callable
from itertools import chain

from balmslab import evidence
from balmslab.claims.amounts import Amount, figure, time_of_day
from balmslab.claims.typed import (
    Attainable,
    Attested,
    Average,
    Days,
    Extreme,
    Intraday,
    Length,
    Level,
    Range,
    Readings,
    SameDay,
    Value,
    Wording,
)
from balmslab.claims.verify.outcome import (
    Outcome,
    distance,
    name_days,
    other_unit,
    show,
    show_size,
    too_few,
    unverifiable,
)
from balmslab.evidence import CLOCK, Series, Window

# Standard deviations from the person's mean: beyond the first a level is high or low, and beyond the second plainly so.
_LEANS, _PLAIN = 0.25, 0.8
_SLACK, _ROUND_SLACK = 0.05, 0.15  # how far the end of a loose range may lie beyond the readings


def _slope(series: Series, days: Days) -> float | None:
    line = evidence.trend(series, days)
    return line.slope if line else None


_STATISTICS: dict[str, tuple[str, Callable[[Series, Days], float | None]]] = {
    "mean": ("mean", evidence.mean),
    "total": ("total", evidence.total),
    "median": ("median", evidence.median),
    "mode": ("commonest value", lambda series, days: evidence.modes(series, days)[0]),
    "spread": ("standard deviation", evidence.standard_deviation),
    "slope": ("change a day", _slope),
    "width": ("range", evidence.width),
}


def value(claim: Value, series: Series) -> Outcome:
    is_size = claim.statistic in ("spread", "slope", "width")
    amount = claim.amount.as_size_in(series) if is_size else claim.amount.in_unit_of(series)
    if amount is None:
        return other_unit(series)
    if claim.statistic == "reading" or not evidence.readings(series, claim.days):
        return reading(amount, series, claim.days)
    name, compute = _STATISTICS[claim.statistic]
    true = compute(series, claim.days)
    if true is None:
        return too_few(series, claim.days)
    shown = show_size(true, series) if is_size else show(true, series)
    fact = f"the {name} of {series.label} over {name_days(claim.days)} is {shown}"
    if amount.holds(true) or any(map(amount.holds, _by_other_conventions(claim, series, true))):
        return Outcome("supported", fact, amount.value, true)
    if (
        claim.statistic in ("mean", "median")
        and _is_rounded(series)
        and (amount.holds(true - 0.5) or amount.holds(true + 0.5) or abs(amount.value - true) <= 0.5)
    ):
        return Outcome(
            "unverifiable", f"{fact}, which is as near as its whole-number readings can tell", amount.value, true
        )
    return Outcome("wrong_arithmetic", f"{fact}, not {amount}", amount.value, true)


def _is_rounded(series: Series) -> bool:
    """Whether it is a measurement kept in whole numbers, unlike a count or a rating, which are exact."""
    measured = not series.scale and series.unit not in ("", "count", "steps")
    return measured and all(value.is_integer() for value in series.recorded.values())


def _by_other_conventions(claim: Value, series: Series, true: float) -> list[float]:
    """A standard deviation may divide by n, a mode may be tied, and a mean time of day may be circular."""
    if claim.statistic == "spread":
        return [true * (1 - 1 / len(evidence.readings(series, claim.days))) ** 0.5]
    if claim.statistic == "mean" and series.unit == CLOCK:
        return [evidence.nearest_turn(evidence.mean_time(series, claim.days) or 0, true)]
    return evidence.modes(series, claim.days) if claim.statistic == "mode" else []


def reading(amount: Amount, series: Series, days: Days) -> Outcome:
    """Whether one of the days has this value; if not, whether another day has."""
    values = evidence.readings(series, days)
    if not values:
        return _unrecorded(amount, series, days)
    day = min(values, key=lambda day: (not amount.holds(values[day]), abs(values[day] - amount.value), -day))
    true = values[day]
    fact = f"{series.label} on day {day} is {show(true, series)}"
    if amount.holds(true):
        return Outcome("supported", fact, amount.value, true, days=(day,))
    elsewhere = evidence.days_where(series, amount.holds)
    if elsewhere and (amount.is_point or len(elsewhere) <= 2):
        reason = f"{amount} is {name_days(elsewhere)}, not {name_days(days)}"
        reason += f"; {fact}" if len(days) == 1 else ""
        return Outcome("wrong_day", reason, amount.value, true, distance(days, elsewhere))
    never = f"{series.label} is never {amount}; the nearest is {show(true, series)}, on day {day}"
    return Outcome("wrong_value", f"{fact}, not {amount}" if len(days) == 1 else never, amount.value, true)


def _unrecorded(amount: Amount, series: Series, days: Days) -> Outcome:
    if series.scale and days == (len(series),):
        return unverifiable("the report of the target day is what is being predicted")
    so_far = evidence.total_by(series, days[0]) if len(days) == 1 else None
    if so_far is not None and amount.holds(so_far):
        fact = f"the recorded part of day {days[0]} has {show(so_far, series)} of {series.label}"
        return Outcome("supported", fact, amount.value, so_far)
    return Outcome("missing_as_value", f"{series.label} is missing on {name_days(days)}", amount.value)


def readings(claim: Readings, series: Series) -> Outcome:
    """The first figure that is wrong decides."""
    amounts = [found for amount in claim.amounts if (found := amount.in_unit_of(series))]
    if len(amounts) < len(claim.amounts):
        return other_unit(series)
    if claim.complete:
        outcomes = [reading(amount, series, (day,)) for amount, day in zip(amounts, claim.days, strict=True)]
        days = list(claim.days)
    else:
        outcomes, days = [], []
        for amount in amounts:
            left = tuple(day for day in claim.days if day not in days) or claim.days
            outcomes.append(reading(amount, series, left))
            days += outcomes[-1].days or ()
    for day, outcome in zip(claim.days, outcomes, strict=False):
        if outcome.verdict != "supported":
            return outcome._replace(days=(day,) if claim.complete else None)
    return Outcome("supported", f"these are the readings of {series.label} on {name_days(days)}", days=tuple(days))


def attested(claim: Attested, window: Window) -> Outcome:
    days, half = claim.days, len(claim.days) // 2
    weeks = (days[max(end - 7, 0) : end] for end in range(len(days), 0, -7))
    spans = [days, days[:half], days[half:], *weeks]

    def has(series: Series, amount: Amount) -> bool:
        if (stated := amount.in_unit_of(series)) is None:
            return False
        readings = series.recorded.values() if claim.readings else ()
        means = (evidence.mean(series, span) for span in spans)
        return any(stated.holds(value) for value in chain(readings, means) if value is not None)

    channels = [window[claim.channel]] if claim.channel else window.channels
    for amount in claim.amounts:
        if not any(has(series, amount) for series in channels):
            return Outcome("wrong_value", f"{amount} is no reading and no week's mean", amount.value)
    return Outcome("supported", "each figure is a reading or a week's mean")


def average(claim: Average, series: Series) -> Outcome:
    amount, *figures = (each.in_unit_of(series) for each in (claim.amount, *claim.figures))
    if amount is None or None in figures:
        return other_unit(series)
    true = statistics.fmean(each.value for each in figures if each)
    fact = f"the mean of the figures given is {show(true, series)}"
    if amount.holds(true):
        return Outcome("supported", fact, amount.value, true)
    return Outcome("wrong_arithmetic", f"{fact}, not {amount}", amount.value, true)


def same_day(claim: SameDay) -> Outcome:
    """A night may go by the name of its evening or of its morning, so one day's difference is no fault."""
    if set(claim.days) & set(claim.others):
        return Outcome("supported", f"both names are of {name_days(claim.days)}")
    off = distance(claim.days, claim.others)
    fact = f"one name is of {name_days(claim.days)}, and the other of {name_days(claim.others)}"
    return Outcome("wrong_day", fact, days_off=off) if off > 1 else unverifiable(fact)


def attainable(claim: Attainable, series: Series) -> Outcome:
    amount = claim.amount.in_unit_of(series)
    values = evidence.readings(series, claim.days).values()
    if amount is None or not values:
        return too_few(series, claim.days)
    low, high = (claim.typical and evidence.quartiles(series, claim.days)) or (min(values), max(values))
    fact = f"{series.label} runs from {show(low, series)} to {show(high, series)}"
    if low <= amount.value <= high or amount.holds(low) or amount.holds(high):
        return Outcome("supported", fact)
    return Outcome("wrong_value", f"{fact}, and never reaches {amount}", amount.value)


def intraday(claim: Intraday, series: Series) -> Outcome:
    amount, day = claim.amount.in_unit_of(series), claim.days[0]
    true = (evidence.total_by if claim.cumulative else evidence.value_at)(series, day, claim.time)
    if amount is None:
        return other_unit(series)
    if true is None:
        return unverifiable(f"the window has no values of {series.label} within day {day}")
    when = f"{'by' if claim.cumulative else 'at'} {time_of_day(claim.time)} on day {day}"
    fact = f"{series.label} {when} is {show(true, series)}"
    if amount.holds(true):
        return Outcome("supported", fact, amount.value, true)
    return Outcome("wrong_value", f"{fact}, not {amount}", amount.value, true)


def length(claim: Length, series: Series, counts: Series) -> Outcome:
    amount, true = claim.amount.in_unit_of(series), evidence.mean_length(series, counts, claim.days) or 0
    if amount is None:
        return other_unit(series)
    days = evidence.days_where(counts, bool, claim.days) or claim.days
    fact = f"{counts.label} over {name_days(claim.days)} last {show(true, series)} on average"
    if amount.holds(true):
        return Outcome("supported", fact, amount.value, true, days=days)
    return Outcome("wrong_arithmetic", f"{fact}, not {amount}", amount.value, true, days=days)


def within(claim: Range, series: Series) -> Outcome:
    amount = claim.amount.in_unit_of(series)
    least, most = evidence.trough(series, claim.days), evidence.peak(series, claim.days)
    if amount is None:
        return other_unit(series)
    if least is None or most is None:
        return too_few(series, claim.days)
    low, high = amount.ends
    extent = f"from {show(least.value, series)} to {show(most.value, series)}"
    fact = f"{series.label} over {name_days(claim.days)} runs {extent}"
    for stated, true, inside in (
        (low, least.value, least.value >= low.value),
        (high, most.value, most.value <= high.value),
    ):
        slack = max(_ROUND_SLACK * abs(true), stated.step) if stated.is_round else _SLACK * abs(true)
        if stated.holds(true) or (inside and not claim.tight and abs(true - stated.value) <= slack):
            continue
        if inside and not claim.tight and all(end.is_round and end.value % 10 == 0 for end in (low, high)):
            return Outcome("unverifiable", f"{fact}, well inside {amount}", stated.value, true)
        return Outcome("wrong_arithmetic", f"{fact}, not from {amount}", stated.value, true)
    return Outcome("supported", fact)


def extreme(claim: Extreme, series: Series) -> Outcome:
    amount = claim.amount.in_unit_of(series) if claim.amount else None
    best = (evidence.peak if claim.direction > 0 else evidence.trough)(series, claim.within)
    if claim.amount and amount is None:
        return other_unit(series)
    if best is None:
        return too_few(series, claim.within)
    values = evidence.readings(series, claim.within)
    limit = sorted((claim.direction * value for value in values.values()), reverse=True)[: max(claim.rank, 1)][-1]
    ranked = {day: value for day, value in values.items() if claim.direction * value >= limit}
    scope = "" if len(claim.within) == len(series) else f" over {name_days(claim.within)}"
    side = "highest" if claim.direction > 0 else "lowest"
    fact = f"{series.label}{scope} is {side} on {name_days(best.days)}, at {show(best.value, series)}"
    stated = amount.value if amount else None
    fitting = [day for day, value in ranked.items() if amount is None or amount.holds(value)]
    if agreed := tuple(day for day in fitting if not claim.days or day in claim.days):
        return Outcome("supported", fact, stated, best.value, days=agreed)
    if amount and claim.days:
        found = reading(amount, series, claim.days)
        if found.verdict == "missing_as_value" or (not fitting and found.verdict != "supported"):
            return found._replace(reason=f"{found.reason}; {fact}")
    if not claim.days or (not fitting and set(best.days) & set(claim.days)):
        return Outcome("wrong_value", f"{fact}, not {amount}", stated, best.value, days=best.days)
    off = distance(claim.days, set(fitting or best.days) - set(claim.days) or claim.days)
    return Outcome("wrong_day", f"{fact}, not on {name_days(claim.days)}", stated, best.value, off)


def level(claim: Level, series: Series) -> Outcome:
    """High and low may also be meant by some outside norm, so only what is plainly the opposite is refuted."""
    own, score = evidence.mean(series, claim.days), evidence.deviation(series, claim.days, range(1, len(series) + 1))
    if own is None or score is None:
        return too_few(series, claim.days)
    usual = show(evidence.mean(series) or 0, series)
    fact = f"{series.label} is {show(own, series)} on {name_days(claim.days)}, and {usual} on average"
    lean = claim.direction * score
    return Outcome("supported" if lean >= _LEANS else "wrong_direction" if lean <= -_PLAIN else "unverifiable", fact)


def wording(claim: Wording, series: Series) -> Outcome:
    rating = claim.amount.value if claim.amount else evidence.mean(series, claim.days)
    if series.scale is None or rating is None or not series.scale.min <= rating <= series.scale.max:
        return unverifiable(f"{series.label} has no value on a scale to hold the words against")
    lean = claim.direction * (rating - series.scale.middle) / (series.scale.max - series.scale.min)
    end = "top" if rating > series.scale.middle else "bottom"
    fact = f"{series.label} runs from {series.scale}, so {figure(rating)} is toward the {end}"
    if abs(lean) < 0.1:
        return unverifiable(f"{figure(rating)} is near the middle of the scale of {series.label}")
    if lean > 0:
        return Outcome("supported", fact, true=rating)
    return Outcome("wrong_direction", f"{fact}; the words say the opposite", true=rating)
