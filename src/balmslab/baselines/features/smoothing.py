"""Exponential smoothing of a person's earlier reports, at half-lives from under one report to thirty."""

import numpy as np

from balmslab.cases.arrays import Array

MAX_REPORTS = 120  # older ones are forgotten, so that a long record costs no more a case than a short one
_HALF_LIVES = np.array([0.7, 3, 8, 30, 30])  # in reports; the last smoother holds only the target day's weekday
SMOOTHERS = len(_HALF_LIVES)
MEDIUM, LONG = 2, 3
DECAY = 0.5 ** (np.arange(MAX_REPORTS)[:, None] / _HALF_LIVES)
_POOLED_REPORTS = 3


class Smoother:
    """For cases-by-reports ``ages`` in days, newest first. An age of NaN is no report."""

    def __init__(self, ages: Array) -> None:
        self.held = ~np.isnan(ages)
        self._same_weekday = np.where(self.held, ages, 1).astype(np.int32) % 7 == 0
        totals = self._sums(self.held[:, None])[:, 0]
        self._divisor = totals + _POOLED_REPORTS
        self.own_share = totals / self._divisor

    def __call__(self, deviations: Array) -> Array:
        """Cases by columns by smoothers, from cases by columns by reports, with 0 where there is no report.

        Each is a mean as if a few more reports had deviated by nothing. Those are the partial pooling: a person with
        no past is like everybody, and less so with each report.
        """
        return self._sums(deviations) / self._divisor[:, None]

    def _sums(self, values: Array) -> Array:
        cases, columns, reports = values.shape
        sums = values.reshape(cases * columns, reports) @ DECAY[:reports]
        sums[:, -1] = (values * self._same_weekday[:, None]).reshape(len(sums), reports) @ DECAY[:reports, -1]
        return sums.reshape(cases, columns, SMOOTHERS)


# The share of each smoother that is the person's own, once they have reported daily for long.
OWN_SHARE = Smoother(np.arange(1.0, MAX_REPORTS + 1)[None]).own_share[0]
