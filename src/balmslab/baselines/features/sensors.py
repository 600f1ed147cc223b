"""What is kept of each channel of a case, and the training cases' norms by which it is standardised.

A sub-day channel is treated as a daily one is, with slots in place of days and the last 24 hours for the window.
"""

import numpy as np
from numpy.typing import NDArray

from balmslab.baselines.features.reports import or_zero
from balmslab.cases.arrays import Array, SensorArrays, padded

Tables = Array  # cases by channels by the figures below, in single precision
KEPT = 21
# The newest values; the latest that was recorded; the means of the window's quarters, and of it all or the day so far.
RECENT, LATEST, QUARTERS, WHOLE = slice(KEPT), KEPT, slice(KEPT + 1, KEPT + 5), KEPT + 5
VALUES = slice(WHOLE + 1)
# Of the person's whole past: the number of values, and their mean and standard deviation in each view.
_COUNT, _MEANS, _SDS = WHOLE + 1, slice(WHOLE + 2, WHOLE + 4), slice(WHOLE + 4, WHOLE + 6)
PLAIN, LOG = 0, 1
_POOLED_DAYS = (5, 1000)  # in each view, after which a person's own variance counts for half
LIMIT = 3.0


def describe_sensors(cases: SensorArrays) -> Tables:
    today = np.where(np.arange(cases.slots.shape[-1]) < cases.slots_today[:, None, None], cases.slots, np.nan)
    daily = _described(cases.daily, cases.lookback, cases.daily[..., : cases.lookback])
    return np.concatenate([daily, _described(cases.slots, cases.slots_a_day, today)], axis=1, dtype=np.float32)


def _described(past: Array, span: int, whole: Array) -> Array:
    window = padded(past, span)
    latest = np.take_along_axis(window, np.isfinite(window).argmax(axis=-1, keepdims=True), axis=-1)[..., 0]
    means = [_mean(part) for part in (*np.array_split(window, 4, axis=-1), whole)]
    count, views = np.isfinite(past).sum(axis=-1), np.array([past, np.arcsinh(past)])  # a logarithm that allows 0
    level = or_zero(_mean(views))
    sd = np.sqrt(np.nansum(np.square(views - level[..., None]), axis=-1) / np.maximum(count - 1, 1))
    return np.concatenate([padded(past, KEPT), np.stack([latest, *means, count, *level, *sd], axis=-1)], axis=-1)


def _mean(values: Array) -> Array:
    count = np.isfinite(values).sum(axis=-1)
    return np.nansum(values, axis=-1) / np.where(count, count, np.nan)


class Norms:
    """Each channel's mean and variances in the training cases, which steady those of a person with a short record.

    A deviation has two views. The plain one is measured against the person's own standard deviation. The other is
    relative to their level, and measured against everybody's. A channel that never varied in training is 0 throughout.
    """

    def __init__(self, tables: Tables) -> None:
        counts = tables[..., _COUNT, None].astype(float)
        degrees = np.maximum(counts - 1, 0)
        share, weight = (each / np.maximum(each.sum(axis=0), 1) for each in (degrees, counts))
        mean = (weight * tables[..., _MEANS]).sum(axis=0)
        noise = np.square(1e-6 * mean) + 1e-18  # of rounding
        within = (share * tables[..., _SDS]).sum(axis=0) ** 2
        between = (weight * (tables[..., _MEANS] - mean) ** 2).sum(axis=0)
        self._mean, self._within, self._between = mean, *(np.where(v > noise, v, 0) for v in (within, between))

    def deviations(self, tables: Tables, channels: NDArray[np.intp], view: int, values: slice = VALUES) -> Tables:
        """Standard deviations from the person's pooled mean, capped at 3. ``tables`` holds ``channels`` alone."""
        within, degrees = self._within[channels, view], np.maximum(tables[..., _COUNT] - 1, 0)
        variance = degrees * np.square(tables[..., _SDS][..., view], dtype=float) + _POOLED_DAYS[view] * within
        sd = np.where(within > 0, np.sqrt(variance / (degrees + _POOLED_DAYS[view])), np.inf)
        level = self._mean[channels, view] + self._distance(tables, channels, view)
        own = np.arcsinh(tables[..., values]) if view == LOG else tables[..., values]
        return _scores(own, level, sd)

    def standardised(self, values: Tables, channels: NDArray[np.intp]) -> Tables:
        """Standard deviations from everybody's mean."""
        sd = np.sqrt(self._within + self._between)[channels, PLAIN]
        return _scores(values, self._mean[channels, PLAIN], np.where(sd > 0, sd, np.inf))

    def levels(self, tables: Tables) -> Tables:
        """Cases by channels: the person's pooled mean, in standard deviations between people."""
        sd = np.sqrt(self._between[:, PLAIN])
        distance = self._distance(tables, np.arange(len(sd)), PLAIN)
        return (distance / np.where(sd > 0, sd, np.inf)).clip(-LIMIT, LIMIT)

    def _distance(self, tables: Tables, channels: NDArray[np.intp], view: int) -> Tables:
        """Of the person's mean from everybody's, less the share that is more likely noise than their own level."""
        evidence = tables[..., _COUNT] * self._between[channels, view]
        reliability = evidence / np.maximum(evidence + self._within[channels, view], 1e-30)
        return reliability * (tables[..., _MEANS][..., view] - self._mean[channels, view])


def _scores(values: Tables, mean: Array, sd: Array) -> Tables:
    return ((values - mean[..., None].astype(np.float32)) / sd[..., None].astype(np.float32)).clip(-LIMIT, LIMIT)
