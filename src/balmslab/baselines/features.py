"""A case as numbers. Sensors are measured against the person's own past, since people differ more than days do."""

import numpy as np
from numpy.typing import NDArray

from balmslab.cases.case import Case

LAGS = 3
_MIN_DAYS = 5
_LIMIT = 3.0


def deviations(case: Case) -> NDArray[np.float64]:
    """Channels by window days: standard deviations from the person's mean before the target day.

    It is NaN for a missing day and for a channel with too short or flat a past, and is capped at 3 either way.
    """
    past = np.array(list(case.daily.values()), ndmin=2) if case.daily else np.empty((0, case.lookback))
    before = past[:, :-1]
    days = (~np.isnan(before)).sum(axis=1, keepdims=True)
    mean = np.nansum(before, axis=1, keepdims=True) / np.maximum(days, 1)
    sd = np.sqrt(np.nansum((before - mean) ** 2, axis=1, keepdims=True) / np.maximum(days - 1, 1))
    sd[(days < _MIN_DAYS) | (sd < 1e-9)] = np.nan
    return np.clip((past[:, -case.lookback :] - mean) / sd, -_LIMIT, _LIMIT)


def sensor_features(case: Case) -> NDArray[np.float64]:
    """For each channel, its deviation on the target day, the two days before, and on average over the window.

    An unknown deviation is 0, the person's usual.
    """
    window = deviations(case)
    known = np.nan_to_num(window)
    average = known.sum(axis=1) / np.maximum((~np.isnan(window)).sum(axis=1), 1)
    return np.column_stack([known[:, : -LAGS - 1 : -1], average]).ravel()


def weekday_features(case: Case) -> NDArray[np.float64]:
    return np.eye(7)[case.date.day_of_week]
