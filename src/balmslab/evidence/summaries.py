"""What a series holds on a day, or over a set of days, with its streaks and gaps. ``days=None`` is the whole window."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from balmslab.errors import UserError
from balmslab.evidence.window import Days, Series


@dataclass(frozen=True)
class Extreme:
    """The highest or lowest value, and every day that ties for it."""

    value: float
    days: tuple[int, ...]


def readings(series: Series, days: Days | None = None) -> dict[int, float]:
    """The recorded values by day, oldest first. A day outside the window is a UserError."""
    recorded = series.recorded
    if days is None:
        return dict(recorded)
    ordered = sorted(days)
    for day in ordered[:1] + ordered[-1:]:
        if not 1 <= day <= len(series):
            raise UserError(f"Day {day} is outside the window, which has days 1 to {len(series)}.")
    return {day: recorded[day] for day in ordered if day in recorded}


def value_on(series: Series, day: int) -> float | None:
    return readings(series, (day,)).get(day)


def total(series: Series, days: Days | None = None) -> float | None:
    """The sum, which is None rather than 0 where nothing was recorded."""
    values = readings(series, days).values()
    return math.fsum(values) if values else None


def mean(series: Series, days: Days | None = None) -> float | None:
    values = readings(series, days).values()
    return math.fsum(values) / len(values) if values else None


def median(series: Series, days: Days | None = None) -> float | None:
    values = readings(series, days).values()
    return statistics.median(values) if values else None


def modes(series: Series, days: Days | None = None) -> list[float]:
    """The commonest value, or all that tie for it. Empty with no readings."""
    return statistics.multimode(readings(series, days).values())


def quartiles(series: Series, days: Days | None = None) -> tuple[float, float] | None:
    """The first and third quartile, which need two readings."""
    values = readings(series, days).values()
    if len(values) < 2:
        return None
    first, _, third = statistics.quantiles(values, method="inclusive")
    return first, third


def width(series: Series, days: Days | None = None) -> float | None:
    """The highest reading less the lowest. None with no readings."""
    values = readings(series, days).values()
    return max(values) - min(values) if values else None


def mean_length(lengths: Series, counts: Series, days: Days | None = None) -> float | None:
    """The mean length of an event such as a nap, from each day's total length and count. None if there was none."""
    both = tuple(readings(lengths, days).keys() & readings(counts, days).keys())
    events = total(counts, both)
    return (total(lengths, both) or 0) / events if events else None


def standard_deviation(series: Series, days: Days | None = None) -> float | None:
    """The sample standard deviation, which needs two readings."""
    values = readings(series, days).values()
    if len(values) < 2:
        return None
    if min(values) == max(values):
        return 0.0
    centre = math.fsum(values) / len(values)
    return math.sqrt(math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1))


def peak(series: Series, days: Days | None = None) -> Extreme | None:
    return _extreme(readings(series, days), max)


def trough(series: Series, days: Days | None = None) -> Extreme | None:
    return _extreme(readings(series, days), min)


def days_where(series: Series, test: Callable[[float], bool], days: Days | None = None) -> tuple[int, ...]:
    """The recorded days whose value passes ``test``. A missing day passes no test."""
    return tuple(day for day, value in readings(series, days).items() if test(value))


def nearest_days(series: Series, day: int, count: int, among: Days | None = None) -> tuple[int, ...]:
    """The earlier days whose readings are nearest to that of ``day``, the nearest first and then the latest."""
    value, earlier = value_on(series, day), {d: v for d, v in readings(series, among).items() if d < day}
    return () if value is None else tuple(sorted(earlier, key=lambda d: (abs(earlier[d] - value), -d))[:count])


def runs(days: Days) -> tuple[range, ...]:
    """Days grouped into runs of consecutive ones, oldest first."""
    present = set(days)
    starts = sorted(day for day in present if day - 1 not in present)
    stops = sorted(day + 1 for day in present if day + 1 not in present)
    return tuple(map(range, starts, stops))


def longest(days: Days) -> range:
    """The longest run among ``days``: the latest if several tie, and empty if there are no days."""
    return max(reversed(runs(days)), key=len, default=range(0))


def streak(series: Series, test: Callable[[float], bool], days: Days | None = None) -> range:
    """The longest run of days whose values pass ``test``. A missing day ends a run."""
    return longest(days_where(series, test, days))


def missing_days(series: Series, days: Days | None = None) -> tuple[int, ...]:
    recorded = readings(series, days)
    return tuple(day for day in (range(1, len(series) + 1) if days is None else sorted(days)) if day not in recorded)


def gaps(series: Series, days: Days | None = None) -> tuple[range, ...]:
    """The runs of missing days, oldest first."""
    return runs(missing_days(series, days))


def _extreme(values: dict[int, float], pick: Callable[..., float]) -> Extreme | None:
    if not values:
        return None
    best = pick(values.values())
    return Extreme(best, tuple(day for day, value in values.items() if value == best))
