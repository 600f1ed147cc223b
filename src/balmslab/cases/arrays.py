"""What several cases hold, as arrays with one row a case, the newest value first and NaN beyond the oldest.

``Cases`` cuts them for many cases at once, and ``of`` takes them from one ``Case``. The two agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from balmslab.cases.case import Case

Array = NDArray[Any]  # of single or double precision
DAY = np.timedelta64(1, "D")
PAST_DAYS = 365  # of a daily channel, unless the window is longer
SLOT_DAYS = 7  # of a sub-day channel


@dataclass(frozen=True)
class SensorArrays:
    daily: Array  # cases by channels by days, from the window's last
    slots: Array  # cases by channels by slots, from the last that had ended
    slots_a_day: int
    slots_today: NDArray[np.intp]  # how many of those are of the window's last day
    lookback: int

    @classmethod
    def of(cls, case: Case) -> Self:
        days = max(PAST_DAYS, case.lookback)
        size = next((past.shape[1] for past in case.slots.values()), 1)
        ended = slots_ended(case.cutoff.to_datetime64() - case.last_day.to_datetime64(), size)
        slots = [past.ravel()[: past.size - size + ended][::-1][: SLOT_DAYS * size] for past in case.slots.values()]
        daily = [past[::-1][:days] for past in case.daily.values()]
        return cls(_row(daily), _row(slots), size, np.array([ended]), case.lookback)


@dataclass(frozen=True)
class ReportArrays:
    ages: Array  # cases by earlier reports: the days from each to the target day
    labels: Array  # the same shape
    earlier_items: Array  # cases by items by earlier reports
    items: Array  # cases by items
    weekday: NDArray[np.intp]  # of the target day
    hour: Array  # of the cutoff
    horizon: int

    @classmethod
    def of(cls, case: Case) -> Self:
        history = case.history
        earlier = [history.items[item][::-1] for item in case.items]
        return cls(
            ages=(case.date.to_datetime64() - history.dates[None, ::-1]) / DAY,
            labels=history.labels[None, ::-1],
            earlier_items=_row(earlier) if earlier else np.empty((1, 0, len(history.labels))),
            items=np.array([list(case.items.values())]),
            weekday=np.array([case.date.day_of_week]),
            hour=np.array([(case.cutoff - case.last_day).total_seconds() / 3600]),
            horizon=case.horizon,
        )


def slots_ended(since_midnight: NDArray[np.timedelta64] | np.timedelta64, slots_a_day: int) -> NDArray[np.intp]:
    return np.minimum(since_midnight * slots_a_day // DAY, slots_a_day)


def padded(values: Array, length: int) -> Array:
    """Exactly ``length`` long on the last axis."""
    result = np.full((*values.shape[:-1], length), np.nan, values.dtype)
    result[..., : values.shape[-1]] = values[..., :length]
    return result


def _row(series: Sequence[Array]) -> Array:
    length = max(map(len, series), default=0)
    return np.array([padded(each.astype(float), length) for each in series]).reshape(1, len(series), length)
