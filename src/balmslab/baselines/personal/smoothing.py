"""Exponential smoothing of a person's earlier reports, at half-lives from under one report to thirty."""

import numpy as np
from numpy.typing import NDArray

from balmslab.cases.case import Case

Array = NDArray[np.float64]
MAX_REPORTS = 120  # older ones are forgotten, so that a long record costs no more a case than a short one
_HALF_LIVES = np.array([0.7, 3, 8, 30, 30])  # in reports; the last smoother holds only the target day's weekday
SMOOTHERS = len(_HALF_LIVES)
MEDIUM, LONG = 2, 3
_DECAY = 0.5 ** (np.arange(MAX_REPORTS) / _HALF_LIVES[:, None])
_POOLED_REPORTS = 1.5


def newest_first(series: NDArray) -> NDArray:
    """The kept part of a series with one value an earlier report."""
    return series[: -MAX_REPORTS - 1 : -1]


def days_ago(case: Case) -> NDArray[np.int64]:
    """The age of each kept report, newest first."""
    return (case.date.to_datetime64() - newest_first(case.history.dates)) // np.timedelta64(1, "D")


def decay(ages: Array | NDArray[np.int64]) -> Array:
    """The weights, smoothers by reports, for ages in days on the last axis. An age of NaN is no report."""
    held = ~np.isnan(ages)
    same_weekday = np.where(held, ages, 1).astype(int) % 7 == 0
    return np.stack([held] * (SMOOTHERS - 1) + [same_weekday], axis=-2) * _DECAY[:, : ages.shape[-1]]


def smooth(weight: Array, deviations: Array) -> Array:
    """Each smoother's mean of reports-by-columns ``deviations``, as if a few more reports had deviated by nothing.

    Those are the partial pooling: a person with no past is like everybody, and less so with each report.
    """
    return weight @ deviations / (weight.sum(axis=-1, keepdims=True) + _POOLED_REPORTS)


# The share of each smoother that is the person's own, once they have reported daily for long.
OWN_SHARE = smooth(decay(np.arange(MAX_REPORTS) + 1), np.ones((MAX_REPORTS, 1)))[:, 0]
