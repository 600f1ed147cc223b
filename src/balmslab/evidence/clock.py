"""Times of day. A channel with the unit ``clock`` holds minutes after midnight, and wraps."""

import math

from balmslab.evidence.summaries import readings
from balmslab.evidence.window import Days, Series

CLOCK = "clock"
DAY = 24 * 60


def mean_time(series: Series, days: Days | None = None) -> float | None:
    """The circular mean, in minutes after midnight: that of 23:30 and 00:30 is 0. None with no readings."""
    angles = [value * math.tau / DAY for value in readings(series, days).values()]
    if not angles:
        return None
    angle = math.atan2(math.fsum(map(math.sin, angles)), math.fsum(map(math.cos, angles)))
    return round(angle * DAY / math.tau, 6) % DAY


def nearest_turn(time: float, centre: float, period: float = DAY) -> float:
    """``time`` moved by whole periods to lie nearest to ``centre``: 00:30 beside 23:00 is 1,470 minutes."""
    return time + period * round((centre - time) / period)


def unwrapped(series: Series) -> Series:
    """Times of day on a line, each within 12 hours of their mean, so that every other computation applies to them.

    A series in any other unit is returned as it is.
    """
    centre = mean_time(series) if series.unit == CLOCK else None
    if centre is None:
        return series
    values = [value if math.isnan(value) else nearest_turn(value, centre) for value in series.values.tolist()]
    return Series(series.name, series.label, series.unit, values)
