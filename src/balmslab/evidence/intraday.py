"""Values within a day, for a series that has ``slots``. Times are minutes after midnight."""

import numpy as np

from balmslab.evidence.clock import DAY
from balmslab.evidence.window import Series


def total_by(series: Series, day: int, time: float = DAY) -> float | None:
    """The sum of the day's slots that have ended by ``time``. None if none of them was recorded."""
    if series.slots is None:
        return None
    ended = series.slots[day - 1, : int(time * series.slots.shape[1] // DAY)]
    return None if np.isnan(ended).all() else float(np.nansum(ended))


def value_at(series: Series, day: int, time: float) -> float | None:
    """The value of the slot in which ``time`` falls. None if it was not recorded."""
    if series.slots is None:
        return None
    value = float(series.slots[day - 1, int(time % DAY * series.slots.shape[1] // DAY)])
    return None if np.isnan(value) else value
