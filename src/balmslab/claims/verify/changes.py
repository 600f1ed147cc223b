"""Changes, trends and links between channels."""

from dataclasses import replace
from itertools import pairwise
from typing import Literal

from balmslab import evidence
from balmslab.claims.amounts import Amount, figure, with_unit
from balmslab.claims.findings import Verdict
from balmslab.claims.typed import Change, Contrast, Jump, Link, Passage, Trend
from balmslab.claims.verify.levels import reading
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
from balmslab.evidence import Series

# Sizes of a difference, in standard deviations of the channel and as a share of its level.
_NEGLIGIBLE, _NEGLIGIBLE_SHARE = 0.25, 0.02
_CLEAR, _LARGE_SHARE = 0.5, 0.1
# Standard errors of a slope: below the first there is no trend, and above the second no stability.
_NO_TREND, _STRONG_TREND = 1.0, 3.0
_WEAK_LINK, _CLEAR_LINK = 0.1, 0.3
_COMPARED = {1: "higher", -1: "lower", 0: "the same"}
_SUMMARIES = {"mean": evidence.mean, "total": evidence.total, "median": evidence.median}
_WAYS = {1: "rises", -1: "falls", 0: "stays level"}


def passage(claim: Passage, series: Series) -> Outcome:
    first, second = claim.first.in_unit_of(series), claim.second.in_unit_of(series)
    if first is None or second is None:
        return other_unit(series)
    if claim.before:
        return _periods(claim, first, second, series)
    starts, ends = (evidence.days_where(series, amount.holds, claim.days) for amount in (first, second))
    if not starts or not ends:
        return reading(second if starts else first, series, claim.days)
    if starts[0] < ends[-1]:
        fact = f"{series.label} is {first} on day {starts[0]} and {second} on day {ends[-1]}"
        return Outcome("supported", fact, second.value, evidence.value_on(series, ends[-1]), days=(starts[0], ends[-1]))
    reason = f"{second} ({name_days(ends)}) comes before {first} ({name_days(starts)}), not after"
    return Outcome("wrong_direction", reason, days=starts + ends)


def _periods(claim: Passage, first: Amount, second: Amount, series: Series) -> Outcome:
    moved = evidence.change(series, claim.before, claim.days)
    if moved is None:
        return too_few(series, claim.before + claim.days)
    for name, levels in (("mean", moved), ("total", _totals(claim, series))):
        if first.holds(levels.before) and second.holds(levels.after):
            return Outcome("supported", _levels(name, levels, claim, series), second.value, levels.after)
    stated, true = (second, moved.after) if first.holds(moved.before) else (first, moved.before)
    reason = f"{_levels('mean', moved, claim, series)}, not {figure(first.value)} and {second}"
    return Outcome("wrong_arithmetic", reason, stated.value, true)


def _totals(claim: Passage, series: Series) -> evidence.Change:
    return evidence.Change(evidence.total(series, claim.before) or 0, evidence.total(series, claim.days) or 0)


def _levels(statistic: str, moved: evidence.Change, claim: Change | Passage, series: Series) -> str:
    name = series.label if len(claim.before) == len(claim.days) == 1 else f"the {statistic} of {series.label}"
    earlier = f"{show(moved.before, series)} on {name_days(claim.before)}"
    return f"{name} is {earlier} and {show(moved.after, series)} on {name_days(claim.days)}"


def change(claim: Change, series: Series) -> Outcome:
    first, second = (amount.in_unit_of(series) for amount in claim.ends) if claim.ends else (None, None)
    said = evidence.Change(first.value, second.value) if first and second else None
    if not claim.days:
        if said is None:
            return other_unit(series)
        fact = f"the figures given are {show(said.before, series)} and {show(said.after, series)}"
        return _judge(claim, [said], fact, series)
    earlier, later = claim.statistics
    old, new = _SUMMARIES[earlier](series, claim.before), _SUMMARIES[later](series, claim.days)
    if old is None or new is None:
        return too_few(series, claim.before + claim.days)
    moved = evidence.Change(old, new)
    rounded = [said] if said and first and second and first.holds(moved.before) and second.holds(moved.after) else []
    return _judge(claim, [moved, *rounded], _levels(later, moved, claim, series), series)


def _judge(claim: Change, moves: list[evidence.Change], fact: str, series: Series) -> Outcome:
    """The first of ``moves`` is the true one, and any other is between the text's own rounded figures."""
    moved, at_most = moves[0], claim.size and claim.size.bound.startswith("<")
    if claim.direction and claim.direction * moved.difference <= 0 and not at_most:
        true = _COMPARED[(moved.difference > 0) - (moved.difference < 0)]
        return Outcome("wrong_direction", f"{fact}: {true}, not {_COMPARED[claim.direction]}", true=moved.difference)
    if claim.size:
        return _size(claim, moves, fact, series)
    sd, level = evidence.standard_deviation(series) or 0, _level(series, max(abs(moved.before), abs(moved.after)))
    gap = abs(moved.difference)
    negligible = gap <= _NEGLIGIBLE * sd and gap <= _NEGLIGIBLE_SHARE * level
    clear = gap >= _CLEAR * sd or gap >= _LARGE_SHARE * level
    if claim.direction == 0:
        if gap <= _CLEAR * sd or gap <= 2 * _NEGLIGIBLE_SHARE * level:
            return Outcome("supported", fact, true=moved.difference)
        if gap >= sd and gap >= _LARGE_SHARE * level:
            return Outcome("wrong_direction", f"{fact}, which is a clear change", true=moved.difference)
    if not claim.direction:
        return unverifiable(fact)
    if len(claim.days) > 1 and claim.emphasis >= 0 and negligible:
        verdict: Verdict = "wrong_direction" if claim.emphasis else "unverifiable"
        return Outcome(verdict, f"{fact}, which is next to no change", true=moved.difference)
    if claim.days and claim.emphasis > 0 and not clear:
        return unverifiable(f"{fact}, which is no large change")
    return Outcome("supported", fact, true=moved.difference)


def _level(series: Series, level: float) -> float:
    """What a change is large or small beside. A time of day has no zero, so a night's length stands in."""
    return 8 * 60 if series.unit == evidence.CLOCK else abs(level)


def _size(claim: Change, moves: list[evidence.Change], fact: str, series: Series) -> Outcome:
    assert claim.size
    size: Amount | None = claim.size
    match claim.size.unit:
        case "ratio":
            sizes = [move.after / move.before for move in moves if move.before]
            # "more than halved" is less than half, and so is "less than half"
            if claim.size.value < 1 and claim.size.bound:
                size = replace(claim.size, bound="<=")
        case "%":
            sizes = [abs(move.percent) for move in moves if move.percent is not None]
            sizes += [abs(move.difference) for move in moves if series.unit == "%"]
        case "sd":
            baseline = claim.before if len(claim.before) > 2 else None
            sd, count = evidence.standard_deviation(series, baseline), len(evidence.readings(series, baseline))
            units = (sd, sd * (1 - 1 / count) ** 0.5) if sd else ()  # it may divide by n
            sizes = [abs(move.difference) / unit for move in moves for unit in units]
        case _:
            sizes = [abs(move.difference) for move in moves]
            size = claim.size.as_size_in(series)
    if size is None or not sizes:
        return unverifiable(f"{fact}, which gives no such figure")
    true = next((found for found in sizes if size.holds(found)), None)
    if true is not None:
        return Outcome("supported", f"{fact}: {with_unit(figure(true), size.unit)}", size.value, true)
    backwards = size.unit == "ratio" and (size.value - 1) * (sizes[0] - 1) < 0
    kind = "" if size.unit == "ratio" else "a difference of "
    reason = f"{fact}: {kind}{with_unit(figure(sizes[0]), size.unit)}, not {size}"
    return Outcome("wrong_direction" if backwards else "wrong_arithmetic", reason, size.value, sizes[0])


def contrast(claim: Contrast, series: Series, other: Series) -> Outcome:
    """Within a twentieth of each other, two spreads could be ranked either way by another measure of spread."""
    name, compute = (
        ("standard deviation", evidence.standard_deviation) if claim.statistic == "spread" else ("mean", evidence.mean)
    )
    own, rival = compute(series, claim.days), compute(other, claim.other_days)
    if own is None or rival is None:
        return too_few(series, claim.days) if own is None else too_few(other, claim.other_days)
    fact = (
        f"the {name} of {series.label} over {name_days(claim.days)} is {show_size(own, series)}, "
        f"and that of {other.label} over {name_days(claim.other_days)} is {show_size(rival, other)}"
    )
    if abs(own - rival) <= _LARGE_SHARE / 2 * max(abs(own), abs(rival)):
        return unverifiable(f"{fact}, which is next to no difference")
    verdict: Verdict = "supported" if claim.direction * (own - rival) > 0 else "wrong_direction"
    return Outcome(verdict, fact, true=own - rival, days=(*claim.days, *claim.other_days))


def trend(claim: Trend, series: Series) -> Outcome:
    if claim.stepwise:
        return _stepwise(claim, series)
    line, level = evidence.trend(series, claim.days), evidence.mean(series, claim.days)
    if line is None or level is None:
        return too_few(series, claim.days)
    way = _WAYS[(line.slope > 0) - (line.slope < 0)]
    course = "has no clear trend" if line.direction == "flat" else f"{way} by {show_size(abs(line.rise), series)}"
    fact = f"{series.label} over {name_days(claim.days)} {course}"
    level = _level(series, level)
    strong = abs(line.strength) >= _STRONG_TREND and abs(line.rise) >= _LARGE_SHARE * level
    toward = claim.direction * line.strength
    if claim.direction == 0:
        holds = line.direction == "flat" or abs(line.rise) < _LARGE_SHARE / 2 * level
        if claim.consistent and (evidence.standard_deviation(series, claim.days) or 0) > _LARGE_SHARE * level:
            holds = False
        fails = strong
    elif claim.denied:
        holds, fails = toward <= 0 or line.direction == "flat", toward > 0 and strong
    else:
        holds, fails = toward > 0 and line.direction != "flat", toward <= _NO_TREND
    return Outcome("supported" if holds else "wrong_direction" if fails else "unverifiable", fact, true=line.rise)


def _stepwise(claim: Trend, series: Series) -> Outcome:
    values = evidence.readings(series, claim.days)
    if len(values) < 2:
        return too_few(series, claim.days)
    moves = {day: claim.direction * (values[day] - values[earlier]) for earlier, day in pairwise(values)}
    agreeing = [day for day, move in moves.items() if move > 0]
    way = _WAYS[claim.direction]
    if claim.run is not None:
        # Four falls in a row span five days, and writers count either.
        true = len(evidence.longest(agreeing))
        fact = f"{series.label} {way} on at most {true} days in a row"
        if true + 1 >= claim.run and true:
            return Outcome("supported", fact, claim.run, true, days=tuple(evidence.longest(agreeing)))
        verdict: Verdict = "wrong_arithmetic" if true > 1 else "wrong_direction"
        return Outcome(verdict, f"{fact}, not {claim.run}", claim.run, true)
    fact = f"{series.label} {way} on {len(agreeing)} of {len(moves)} days within {name_days(claim.days)}"
    if claim.denied:
        return Outcome("wrong_direction" if agreeing else "supported", fact)
    if len(agreeing) == len(moves):
        return Outcome("supported", fact)
    return Outcome("wrong_direction" if min(moves.values()) < 0 or not agreeing else "unverifiable", fact)


def jump(claim: Jump, series: Series) -> Outcome:
    way: Literal["up", "down"] = "up" if claim.direction > 0 else "down"
    found, name = evidence.largest_move(series, way), "rise" if way == "up" else "fall"
    if found is None:
        return unverifiable(f"{series.label} has no {name} from one day to the next")
    true = found.change.difference
    fact = f"the largest {name} of {series.label} is on day {found.day}, by {show_size(abs(true), series)}"
    stated = evidence.largest_move(series, way, sorted({*claim.days, max(claim.days[0] - 1, 1)}))
    if found.day in claim.days or (stated and stated.change.difference == true):
        return Outcome("supported", fact, true=true, days=(found.day - 1, found.day))
    reason = f"{fact}, not on {name_days(claim.days)}"
    return Outcome("wrong_day", reason, true=true, days_off=distance(claim.days, [found.day]))


def link(claim: Link, series: Series, other: Series) -> Outcome:
    r = evidence.correlation(series, other, claim.delay, claim.days)
    if r is None:
        return unverifiable(f"{series.label} and {other.label} have too few days in common, or never vary")
    later = f" {claim.delay} {'day' if claim.delay == 1 else 'days'} later" if claim.delay else ""
    fact = f"the correlation of {series.label} with {other.label}{later} is {r:.2f}"
    if claim.amount and not claim.amount.holds(r):
        verdict: Verdict = "wrong_direction" if claim.amount.value * r < 0 else "wrong_arithmetic"
        return Outcome(verdict, f"{fact}, not {claim.amount}", claim.amount.value, r)
    if claim.amount and (claim.direction or 0) * r >= 0:
        return Outcome("supported", fact, claim.amount.value, r)
    if claim.direction == 0:
        weak, strong = abs(r) < _CLEAR_LINK, abs(r) >= 2 * _CLEAR_LINK
        return Outcome("supported" if weak else "wrong_direction" if strong else "unverifiable", fact, true=r)
    toward = abs(r) if claim.direction is None else claim.direction * r
    if toward < _WEAK_LINK:
        return Outcome("wrong_direction", f"{fact}, which is not what the words say", true=r)
    best = evidence.lag(series, other, max(claim.delay + 1, 3)) if claim.direction is None else None
    if best and abs(best.correlation) > toward + _CLEAR_LINK:
        reason = f"{fact}, but {best.correlation:.2f} at a lag of {best.days}"
        return Outcome("wrong_day", reason, claim.delay, best.days, abs(best.days - claim.delay))
    return Outcome("supported" if toward >= _CLEAR_LINK else "unverifiable", fact, true=r)
