"""Dated facts in code's own words, for where no model has given any: the control, a fallback, a worked example."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from balmslab import evidence
from balmslab.agents.figures import number
from balmslab.baselines.personal import Driver
from balmslab.claims import check
from balmslab.evidence import Days, Series, Window

CITED = 3  # in a rationale that code writes
_MOST_FACTS = 6
_RECENT = 7
_SUSTAINED = 3


@dataclass(frozen=True)
class Fact:
    text: str
    channel: str


def gather(window: Window, drivers: Sequence[Driver]) -> list[Fact]:
    """The facts that matter most first: those behind the prior's drivers, then whatever stands out."""
    sensors = [series for series in window.channels if series.scale is None]
    reports = [series for series in window.channels if series.scale is not None]
    unusual = sorted(sensors, key=unusualness, reverse=True)
    behind = [driver for driver in drivers if driver.kind == "channel" and driver.name in window and driver.days]
    candidates = [
        *map(_recent_reports, reports),
        *(_deviation(window[driver.name], driver.days) for driver in behind[:1]),
        *(_deviation(series, _latest(series)) for series in unusual[:1]),
        _sustained_change(sensors),
        _similar_day(sensors, reports),
        _longest_gap(sensors),
        *(_deviation(series, _latest(series)) for series in unusual[1:]),
        *(_extreme(series, window.days, kind) for kind in ("peak", "trough") for series in unusual),
    ]
    return list(islice(_confirmed(candidates, window), _MOST_FACTS))


def _confirmed(candidates: Sequence[Fact | None], window: Window) -> Iterator[Fact]:
    """The distinct facts that the checker reads as true. A channel with an odd name can defeat its grammar."""
    for fact in dict.fromkeys(filter(None, candidates)):
        if {finding.verdict for finding in check(fact.text, window)} == {"supported"}:
            yield fact


def _level(series: Series, days: Days) -> Fact | None:
    """The reading of a day, or the mean of several."""
    mean = evidence.mean(series, days)
    return None if mean is None else Fact(f"{series.label} {_stood(series, mean, days)}.", series.name)


def _extreme(series: Series, days: Days, kind: str) -> Fact | None:
    found = evidence.peak(series, days) if kind == "peak" else evidence.trough(series, days)
    if found is None:
        return None
    within = "" if len(days) == len(series) else f"Over {_span(days)}, "
    text = f"{'peaked at' if kind == 'peak' else 'hit a low of'} {_amount(series, found.value)} on day {found.days[-1]}"
    return Fact(f"{within}{series.label.lower() if within else series.label} {text}.", series.name)


def _deviation(series: Series, days: Days) -> Fact | None:
    before, days = range(1, min(days)), range(min(days), max(days) + 1)
    change = evidence.change(series, before, days)
    if change is None or len(before) < 2:
        return _level(series, days)
    usual = f"against a mean of {_amount(series, change.before)} over {_span(before)}"
    return Fact(f"{series.label} {_stood(series, change.after, days)}, {usual}.", series.name)


def _recent_reports(series: Series) -> Fact | None:
    (last,) = _latest(series)
    days = range(max(last - _RECENT + 1, 1), last + 1)
    values = evidence.readings(series, days)
    mean = f"{_stood(series, evidence.mean(series, days), days)} and " if len(values) > 1 else ""
    return Fact(f"Reported {series.label.lower()} {mean}{_stood(series, values[last], [last])}.", series.name)


def _sustained_change(sensors: list[Series]) -> Fact | None:
    """The largest shift of level, if it is at least one standard deviation."""
    shifts = [(series, shift) for series in sensors if (shift := evidence.shift(series, shortest=_SUSTAINED))]
    sizes = [abs(shift.change.difference) / (evidence.standard_deviation(series) or 1) for series, shift in shifts]
    if max(sizes, default=0) < 1:
        return None
    series, shift = shifts[sizes.index(max(sizes))]
    before = _stood(series, shift.change.before, range(1, shift.day))
    after = _stood(series, shift.change.after, range(shift.day, len(series) + 1))
    return Fact(f"{series.label} {before} and {after}.", series.name)


def _similar_day(sensors: list[Series], reports: list[Series]) -> Fact | None:
    """The earlier day nearest to the latest one over the channels that both have, with its report where it has one."""
    today = max((_latest(series)[0] for series in sensors), default=0)
    varying = [s for s in sensors if evidence.value_on(s, today) is not None and evidence.standard_deviation(s)]
    distances: dict[int, list[float]] = {}
    for series in varying:
        values, unit = evidence.readings(series), evidence.standard_deviation(series) or 1
        for day in values.keys() - {today}:
            distances.setdefault(day, []).append(abs(values[day] - values[today]) / unit)
    days = [day for day, each in distances.items() if len(each) == len(varying)]
    days = [day for day in days if reports and evidence.value_on(reports[0], day) is not None] or days
    if not days:
        return None
    day = min(days, key=lambda each: (sum(distances[each]), -each))
    told = [(s, value) for s in (varying[0], *reports[:1]) if (value := evidence.value_on(s, day)) is not None]
    readings = (f"{_name(series)} stood at {_amount(series, value)}" for series, value in told)
    return Fact(f"On day {day}, a similar day, {' and '.join(readings)}.", varying[0].name)


def _longest_gap(sensors: list[Series]) -> Fact | None:
    """Before the target day, whose totals are often not in yet."""
    gaps = [(gap, series) for series in sensors for gap in evidence.gaps(series, range(1, len(series)))]
    if not gaps:
        return None
    gap, series = max(gaps, key=lambda pair: (len(pair[0]), pair[0].stop))
    return Fact(f"{series.label} data are missing on {_span(gap)}.", series.name)


def _name(series: Series) -> str:
    return f"reported {series.label.lower()}" if series.scale else series.label.lower()


def _latest(series: Series) -> tuple[int]:
    return (max(evidence.readings(series)),)


def unusualness(series: Series) -> float:
    """How many standard deviations its latest reading lies from the earlier ones."""
    day = _latest(series)
    return abs(evidence.deviation(series, day, range(1, day[0])) or 0)


def _stood(series: Series, value: float | None, days: Days) -> str:
    verb, preposition = ("stood at", "on") if len(days) == 1 else ("averaged", "over")
    return f"{verb} {_amount(series, value or 0)} {preposition} {_span(days)}"


def _amount(series: Series, value: float) -> str:
    silent = series.unit in ("", "count", "units") or series.unit == series.label.lower()
    return number(value) + ("" if silent else series.unit if series.unit == "%" else f" {series.unit}")


def _span(days: Days) -> str:
    return f"day {days[0]}" if len(days) == 1 else f"days {days[0]} to {days[-1]}"
