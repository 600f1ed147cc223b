"""Readings, statistics, ranges, counts, extremes, gaps and scale wording."""

import statistics
from collections.abc import Callable

from balmslab import evidence
from balmslab.claims.amounts import Amount, figure
from balmslab.claims.typed import Count, Days, Extreme, Gap, Quantifier, Range, Value, Wording
from balmslab.claims.verify.outcome import Outcome, distance, name_days, other_unit, show, too_few, unverifiable
from balmslab.evidence import Series, Window


def _width(series: Series, days: Days) -> float | None:
    high, low = evidence.peak(series, days), evidence.trough(series, days)
    return high.value - low.value if high and low else None


def _slope(series: Series, days: Days) -> float | None:
    line = evidence.trend(series, days)
    return line.slope if line else None


def _mode(series: Series, days: Days) -> float | None:
    return next(iter(statistics.multimode(evidence.readings(series, days).values())), None)


_STATISTICS: dict[str, tuple[str, Callable[[Series, Days], float | None]]] = {
    "mean": ("mean", evidence.mean),
    "total": ("total", evidence.total),
    "median": ("median", evidence.median),
    "mode": ("commonest value", _mode),
    "spread": ("standard deviation", evidence.standard_deviation),
    "slope": ("change a day", _slope),
    "width": ("range", _width),
}


def value(claim: Value, series: Series) -> Outcome:
    amount = claim.amount.in_unit_of(series)
    if amount is None:
        return other_unit(series)
    if claim.statistic == "reading" or not evidence.readings(series, claim.days):
        return reading(amount, series, claim.days)
    name, compute = _STATISTICS[claim.statistic]
    true = compute(series, claim.days)
    if true is None:
        return too_few(series, claim.days)
    fact = f"the {name} of {series.label} over {name_days(claim.days)} is {show(true, series)}"
    if amount.holds(true) or _holds_otherwise(claim, amount, series, true):
        return Outcome("supported", fact, amount.value, true)
    return Outcome("wrong_arithmetic", f"{fact}, not {amount}", amount.value, true)


def _holds_otherwise(claim: Value, amount: Amount, series: Series, true: float) -> bool:
    """A standard deviation may divide by n, and a mode may be tied."""
    values = evidence.readings(series, claim.days).values()
    if claim.statistic == "spread":
        return amount.holds(true * (1 - 1 / len(values)) ** 0.5)
    return claim.statistic == "mode" and any(map(amount.holds, statistics.multimode(values)))


def reading(amount: Amount, series: Series, days: Days) -> Outcome:
    """Whether one of the days has this value; if not, whether another day has."""
    values = evidence.readings(series, days)
    if not values and series.scale and tuple(days) == (len(series),):
        return unverifiable(f"the target day's {series.label} is what is being predicted")
    if not values:
        return Outcome("missing_as_value", f"{series.label} is missing on {name_days(days)}", amount.value)
    day = min(values, key=lambda day: (not amount.holds(values[day]), abs(values[day] - amount.value)))
    true = values[day]
    fact = f"{series.label} on day {day} is {show(true, series)}"
    if amount.holds(true):
        return Outcome("supported", fact, amount.value, true)
    elsewhere = evidence.days_where(series, amount.holds)
    if elsewhere and (amount.is_point or len(elsewhere) <= 2):
        reason = f"{amount} is {name_days(elsewhere)}, not {name_days(days)}" + (f"; {fact}" if len(days) == 1 else "")
        return Outcome("wrong_day", reason, amount.value, true, distance(days, elsewhere))
    never = f"{series.label} is never {amount}; the nearest is {show(true, series)}, on day {day}"
    return Outcome("wrong_value", f"{fact}, not {amount}" if len(days) == 1 else never, amount.value, true)


def within(claim: Range, series: Series) -> Outcome:
    low, high = claim.low.in_unit_of(series), claim.high.in_unit_of(series)
    least, most = evidence.trough(series, claim.days), evidence.peak(series, claim.days)
    if low is None or high is None:
        return other_unit(series)
    if least is None or most is None:
        return too_few(series, claim.days)
    fact = f"{series.label} over {name_days(claim.days)} runs from {figure(least.value)} to {show(most.value, series)}"
    ends = (low, least.value, least.value >= low.value), (high, most.value, most.value <= high.value)
    for stated, true, inside in ends:
        if not (stated.holds(true) or (inside and not claim.tight)):
            return Outcome("wrong_arithmetic", f"{fact}, not from {figure(low.value)} to {high}", stated.value, true)
    return Outcome("supported", fact)


def count(claim: Count, series: Series) -> Outcome:
    amount = claim.amount.in_unit_of(series)
    recorded = evidence.readings(series, claim.days)
    if amount is None:
        return other_unit(series)
    if not recorded:
        return too_few(series, claim.days)
    hits = evidence.days_where(series, amount.holds, claim.days)
    holds, true = _how_many(claim.quantifier, claim.number, hits, len(recorded))
    if claim.quantifier == "run":
        fact = f"the longest run with {series.label} {amount} is {true} ({name_days(evidence.longest(hits))})"
    else:
        fact = f"{series.label} is {amount} on {len(hits)} of the {len(recorded)} recorded in {name_days(claim.days)}"
    stated = claim.number.value if claim.number else None
    if holds is None:
        return unverifiable(fact)
    if holds:
        return Outcome("supported", fact, stated, true)
    claimed = claim.number or {"few": "just a few"}.get(claim.quantifier, claim.quantifier)
    return Outcome("wrong_arithmetic", f"{fact}, not {claimed}", stated, true)


def _how_many(quantifier: Quantifier, number: Amount | None, hits: Days, out_of: int) -> tuple[bool | None, int]:
    """Whether the hits bear out the quantifier, or None if that is a matter of taste; and the true number."""
    if number is not None and number.unit == "%":
        return number.holds(100 * len(hits) / out_of), round(100 * len(hits) / out_of)
    if number is not None:
        exact = Amount(number.value, step=2 if number.hedged else 0.1, bound=number.bound, upper=number.upper)
        if quantifier != "run":
            return exact.holds(len(hits)), len(hits)
        lengths = [len(run) for run in evidence.runs(hits)] or [0]
        return any(map(exact.holds, lengths)) or (None if max(lengths) > number.value else False), max(lengths)
    share = len(hits) / out_of
    verdicts = {
        "all": share == 1,
        "none": share == 0,
        "some": share > 0,
        "most": None if 0.4 < share <= 0.5 else share > 0.5,
        "few": None if 0.3 < share < 0.5 else share <= 0.3,
    }
    return verdicts.get(quantifier), len(hits)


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
    if fitting and (not claim.days or set(fitting) & set(claim.days)):
        return Outcome("supported", fact, stated, best.value)
    if amount and claim.days:
        found = reading(amount, series, claim.days)
        if found.verdict == "missing_as_value" or (not fitting and found.verdict != "supported"):
            return found._replace(reason=f"{found.reason}; {fact}")
    if not claim.days or (not fitting and set(best.days) & set(claim.days)):
        return Outcome("wrong_value", f"{fact}, not {amount}", stated, best.value)
    off = distance(claim.days, set(fitting or best.days) - set(claim.days) or claim.days)
    return Outcome("wrong_day", f"{fact}, not on {name_days(claim.days)}", stated, best.value, off)


def gap(claim: Gap, window: Window) -> Outcome:
    channels = [window[claim.channel]] if claim.channel else window.channels
    if not channels or not claim.days:
        return unverifiable("there is nothing that could be missing")
    for series in channels:
        missing = evidence.missing_days(series, claim.days)
        holds, true = _how_many(claim.quantifier, claim.number, missing, len(claim.days))
        stated = claim.number.value if claim.number else None
        fact = f"{series.label} is missing on {name_days(evidence.missing_days(series))}"
        if holds is None:
            return unverifiable(fact)
        if not holds and claim.number and missing:
            return Outcome("wrong_arithmetic", f"{fact}: that is {true}, not {claim.number}", stated, true)
        number = true if claim.number else None
        if not holds:
            if claim.quantifier == "all":
                fact += f", and recorded on {name_days(evidence.readings(series, claim.days))}"
            return Outcome("missing_as_value", fact, stated, number)
    return Outcome("supported", fact if claim.channel else "this holds for every channel", stated, number)


def wording(claim: Wording, series: Series) -> Outcome:
    level = claim.amount.value if claim.amount else evidence.mean(series, claim.days)
    if series.scale is None or level is None or not series.scale.min <= level <= series.scale.max:
        return unverifiable(f"{series.label} has no value on a scale to hold the words against")
    lean = claim.direction * (level - series.scale.middle) / (series.scale.max - series.scale.min)
    end = "top" if level > series.scale.middle else "bottom"
    fact = f"{series.label} runs from {series.scale}, so {figure(level)} is toward the {end}"
    if abs(lean) < 0.1:
        return unverifiable(f"{figure(level)} is near the middle of the scale of {series.label}")
    if lean > 0:
        return Outcome("supported", fact, true=level)
    return Outcome("wrong_direction", f"{fact}; the words say the opposite", true=level)
