"""What the reports say of a case: the person's history, the weekday and the track's other items."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from balmslab.baselines.personal.smoothing import LONG, MAX_REPORTS, Array, days_ago, decay, newest_first, smooth
from balmslab.cases.case import Case
from balmslab.data.scale import Scale

_AGES, _LABELS, _ITEMS = 0, 1, slice(2, None)
_POOLED_CHANGES = 5  # a person's own changeability counts for half after this many reports


def describe_reports(case: Case) -> Array:
    """A row for the reports' ages, one for the target and one an item. The present is first, then the past.

    The present of the ages is the weekday, and that of the target is unknown.
    """
    ages = days_ago(case)
    table = np.full((2 + len(case.items), 1 + MAX_REPORTS), np.nan)
    table[:, 0] = [case.date.day_of_week, np.nan, *case.items.values()]
    past = [case.history.labels, *(case.history.items[item] for item in case.items)]
    table[:, 1 : 1 + len(ages)] = [ages, *map(newest_first, past)]
    return table


@dataclass(frozen=True)
class Reports:
    """Some cases' reports, one row a case. Levels are in the population's standard deviations from its mean."""

    labels: Array  # the earlier ones, newest first
    weight: Array  # smoothers by earlier reports
    levels: Array  # of the target, in each smoother
    steadiness: Array  # 0 for a typical or unknown person, and more for one whose reports change less
    weekday: Array
    items: Array  # each item's distance from the person's usual answer, or 0 where it was left blank
    item_levels: Array  # of each item, in each smoother


class Population:
    """The training cases as a whole: what is assumed of a person until their own reports say otherwise.

    ``tables`` holds ``describe_reports`` of each case. One more label, spread evenly over the scale, joins the
    training labels, so that every point stays possible when they are constant or there are none.
    """

    def __init__(self, tables: Array, labels: Array, scale: Scale) -> None:
        self._points, self._sorted = scale.points, np.sort(labels)
        self.mean = float(labels.mean()) if len(labels) else scale.middle
        squares = np.square(labels - self.mean).sum() + np.square(self._points - self.mean).mean()
        self.unit = float(np.sqrt(squares / (len(labels) + 1)))
        answers = np.ma.masked_invalid(tables[:, _ITEMS, :1])
        self._item_means, sds = answers.mean(axis=0).filled(0), answers.std(axis=0).filled(0)
        self._item_units = np.where(sds > 1e-9, sds, np.inf)
        changes = np.abs(tables[:, _LABELS, 1] - tables[:, _LABELS, 2])
        self._change = (np.nansum(changes) + self.unit) / (np.isfinite(changes).sum() + 1)

    def above(self, cuts: Array) -> Array:
        """The share of labels above each cut."""
        count, uniform = len(self._sorted), 1 - np.searchsorted(self._points, cuts) / len(self._points)
        return (count - np.searchsorted(self._sorted, cuts) + uniform) / (count + 1)

    def read(self, tables: Array) -> Reports:
        weight, labels = decay(tables[:, _AGES, 1:]), tables[:, _LABELS, 1:]
        items = _or_zero((tables[:, _ITEMS] - self._item_means) / self._item_units)
        item_levels = smooth(weight, items[..., 1:].mT)
        counts = weight[:, LONG, 1:]
        changes = (counts * _or_zero(np.abs(np.diff(labels)))).sum(axis=1) / self._change
        return Reports(
            labels=labels,
            weight=weight,
            levels=smooth(weight, _or_zero(labels[..., None] - self.mean))[..., 0] / self.unit,
            steadiness=np.sqrt((counts.sum(axis=1) + _POOLED_CHANGES) / (changes + _POOLED_CHANGES)) - 1,
            weekday=np.eye(7)[tables[:, _AGES, 0].astype(int)] - 1 / 7,
            items=np.where(np.isnan(tables[:, _ITEMS, 0]), 0, items[..., 0] - item_levels[:, LONG]),
            item_levels=item_levels.reshape(len(tables), -1),
        )

    def own_log_odds(self, reports: Reports, cuts: Array) -> Array:
        """Cases by cuts by smoothers: how far the person's log odds of a label above the cut are from everybody's."""
        usual = self.above(cuts)
        own = usual + smooth(reports.weight, (reports.labels[..., None] > cuts) - usual)
        return (logit(own) - logit(usual)).mT


def _or_zero(values: Array) -> Array:
    return np.where(np.isnan(values), 0, values)
