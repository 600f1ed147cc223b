"""What the sensors say of a case: how far each channel is from the person's own past.

A channel is seen in two views, and training decides what each is worth. In one a deviation is measured against the
person's own standard deviation; in the other it is relative to their level, and measured against everybody's.
"""

import numpy as np

from balmslab.baselines.personal.smoothing import SMOOTHERS, Array, days_ago, decay, smooth
from balmslab.cases.case import Case

SPANS = (range(1), range(1, 2), range(2, 3), range(3, 7))  # in days before the target day
_REACH = SPANS[-1].stop
_BASELINE_DAYS = 365
_POOLED_DAYS = np.array([[5], [1000]])  # in each view, the days after which a person's own variance counts for half
_LIMIT = 3.0
_VIEWS, _RECORDED = slice(2), slice(2, 3)
_MEAN, _VARIANCE, _MOMENTS = 0, 1, slice(2, None)


def describe_sensors(case: Case) -> Array:
    """Views by channels by figures: the mean, the variance, and the mean deviation over each span at each moment.

    The first moment is the target day, and the others are the days of the earlier reports, in each smoother. A missing
    day deviates by nothing, and none by more than 3 standard deviations. A last layer after the views has the number
    of recorded days in place of the mean, and the share that was recorded in place of each deviation.
    """
    past = np.array([series[: -_BASELINE_DAYS - 1 : -1] for series in case.daily.values()])
    recorded = np.isfinite(past)
    days = recorded.sum(axis=1, keepdims=True)
    views = np.where(recorded, [past, np.arcsinh(past)], 0)  # arcsinh is a logarithm that allows zero and less
    mean = views.sum(axis=-1, keepdims=True) / np.maximum(days, 1)
    deviation = recorded * (views - mean)
    variance = np.square(deviation).sum(axis=-1, keepdims=True) / np.maximum(days - 1, 1)
    limit = _LIMIT * np.sqrt(variance)

    layers = np.zeros((3, len(past), past.shape[1] + _REACH))
    layers[_VIEWS, :, :-_REACH], layers[_RECORDED, :, :-_REACH] = deviation.clip(-limit, limit), recorded
    ages = days_ago(case)
    starts = np.minimum(np.append(0, ages), past.shape[1])
    spans = layers[..., starts[:, None] + np.arange(_REACH)] @ _averages(case.lookback)
    earlier = smooth(decay(ages), spans[:, :, 1:]).reshape(3, len(past), -1)
    return np.concatenate([[*mean, days], [*variance, np.zeros(days.shape)], spans[:, :, 0], earlier], axis=-1)


def recorded_days(case: Case, channel: str, span: range) -> tuple[int, ...]:
    """The days of a span on which the channel has a value, numbered from 1 for the window's oldest."""
    inside = (back for back in reversed(span) if back < case.lookback)
    return tuple(case.lookback - back for back in inside if np.isfinite(case.daily[channel][-1 - back]))


class Norms:
    """Each channel's mean and variance in the training cases, which steady those of a person with a short record.

    ``tables`` holds ``describe_sensors`` of each case.
    """

    def __init__(self, tables: Array) -> None:
        degrees = np.maximum(tables[:, _RECORDED, :, _MEAN] - 1, 0)
        share = degrees / np.maximum(degrees.sum(axis=0), 1)
        means, variances = tables[:, _VIEWS, :, _MEAN], tables[:, _VIEWS, :, _VARIANCE]
        self._mean = (share * means).sum(axis=0)
        self._within = (share * np.sqrt(variances)).sum(axis=0) ** 2
        self._between = (share * (means - self._mean) ** 2).sum(axis=0)

    def standardise(self, tables: Array) -> Array:
        """Cases by moments by views by (channel, span): standard deviations from the person's pooled mean.

        A channel that never varied in training is 0 throughout.
        """
        days, own = tables[:, _RECORDED, :, _MEAN], tables[:, _VIEWS]
        degrees = np.maximum(days - 1, 0)
        variance = (degrees * own[..., _VARIANCE] + _POOLED_DAYS * self._within) / (degrees + _POOLED_DAYS)
        sd = np.where(self._within > 1e-18, np.sqrt(variance), np.inf)
        # The share of the person's distance from everybody that is more likely noise than their own level.
        shrinkage = self._within / np.maximum(self._within + days * self._between, 1e-18)
        offset = (shrinkage * (own[..., _MEAN] - self._mean) / sd).clip(-_LIMIT, _LIMIT)
        scores = own[..., _MOMENTS] / sd[..., None] + tables[:, _RECORDED, :, _MOMENTS] * offset[..., None]
        cases, views, _ = sd.shape
        scores = np.moveaxis(scores.reshape(cases, views, -1, 1 + SMOOTHERS, len(SPANS)), 3, 1)
        return scores.reshape(cases, 1 + SMOOTHERS, views, -1)


def _averages(lookback: int) -> Array:
    """Days back by spans: the matrix that averages each span's days inside the window."""
    inside = np.array([[back in span and back < lookback for span in SPANS] for back in range(_REACH)])
    return inside / np.maximum(inside.sum(axis=0), 1)
