"""What the reports say of a case: the person's history, the calendar and the track's other items."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from balmslab.baselines.features.smoothing import DECAY, LONG, MAX_REPORTS, Smoother
from balmslab.cases.arrays import Array, ReportArrays, padded
from balmslab.data.scale import Scale

_AGES, _LABELS, _ITEMS = 0, 1, slice(2, None)
_POOLED_CHANGES = 5  # a person's own changeability counts for half after this many reports


def describe_reports(cases: ReportArrays) -> NDArray[np.float32]:
    """For each case, a row for the reports' ages, one for the target and one an item: the present, then the past.

    The present of the ages is the weekday. That of the target is unknown, so the hour of the cutoff has its place.
    """
    present = np.column_stack([cases.weekday, cases.hour, cases.items])[..., None]
    past = np.concatenate([cases.ages[:, None], cases.labels[:, None], cases.earlier_items], axis=1)
    return np.concatenate([present, padded(past, MAX_REPORTS)], axis=-1).astype(np.float32)


@dataclass(frozen=True)
class Reports:
    """Some cases' reports, one row a case. Levels are in the population's standard deviations from its mean."""

    ages: Array  # of the earlier ones, newest first
    labels: Array
    smooth: Smoother
    levels: Array  # of the target, in each smoother
    steadiness: Array  # 0 for a typical or unknown person, and more for one whose reports change less
    calendar: Array  # the weekday and the time of day
    items: Array  # each item's distance from the person's usual answer, or 0 where it was left blank
    item_levels: Array  # of each item, in each smoother

    @property
    def count(self) -> Array:
        return self.smooth.held.sum(axis=1)

    @property
    def pooled_share(self) -> Array:
        """How much of the person's level is still taken from other people: all of it before their first report."""
        return 1 - self.smooth.own_share[:, LONG]

    @property
    def columns(self) -> Array:
        """All that a linear model needs of them. The levels are first."""
        return np.hstack([self.levels, self.calendar, self.items, self.item_levels])


class Population:
    """The training cases as a whole: what is assumed of a person until their own reports say otherwise.

    ``tables`` holds ``describe_reports`` of each case. One more label, spread evenly over the scale, joins the
    training labels, so that every point stays possible when they are constant or there are none.
    """

    def __init__(self, tables: NDArray[np.float32], labels: Array, scale: Scale) -> None:
        self._points, self._sorted = scale.points, np.sort(labels)
        self.mean = float(labels.mean()) if len(labels) else scale.middle
        squares = np.square(labels - self.mean).sum() + np.square(self._points - self.mean).mean()
        self.unit = float(np.sqrt(squares / (len(labels) + 1)))
        answers = np.ma.masked_invalid(tables[:, _ITEMS, :1].astype(float))
        self._item_means, sds = answers.mean(axis=0).filled(0), answers.std(axis=0).filled(0)
        self._item_units = np.where(sds > 1e-9, sds, np.inf)
        changes = np.abs(tables[:, _LABELS, 1] - tables[:, _LABELS, 2])
        self._change = (np.nansum(changes, dtype=float) + self.unit) / (np.isfinite(changes).sum() + 1)
        self._usual_clock = _clock(tables).sum(axis=0) / max(len(tables), 1)

    def standardise(self, labels: Array) -> Array:
        return (labels - self.mean) / self.unit

    def above(self, cuts: Array) -> Array:
        """The share of labels above each cut."""
        count, uniform = len(self._sorted), 1 - np.searchsorted(self._points, cuts) / len(self._points)
        return (count - np.searchsorted(self._sorted, cuts) + uniform) / (count + 1)

    def read(self, tables: NDArray[np.float32]) -> Reports:
        longest = np.isfinite(tables[:, _AGES, 1:]).any(axis=0).sum()
        rows = tables[..., : 2 + longest].astype(float)
        ages, labels, weekday = rows[:, _AGES, 1:], rows[:, _LABELS, 1:], rows[:, _AGES, 0].astype(int)
        smooth, items = Smoother(ages), or_zero((rows[:, _ITEMS] - self._item_means) / self._item_units)
        item_levels, weight = smooth(items[..., 1:]), DECAY[1 : ages.shape[1], LONG]
        changes = or_zero(np.abs(np.diff(labels))) @ weight / self._change
        return Reports(
            ages=ages,
            labels=labels,
            smooth=smooth,
            levels=smooth(or_zero(self.standardise(labels))[:, None])[:, 0],
            steadiness=np.sqrt((smooth.held[:, 1:] @ weight + _POOLED_CHANGES) / (changes + _POOLED_CHANGES)) - 1,
            calendar=np.hstack([np.eye(7)[weekday] - 1 / 7, (_clock(tables) - self._usual_clock).round(9)]),
            items=np.where(np.isnan(rows[:, _ITEMS, 0]), 0, items[..., 0] - item_levels[..., LONG]),
            item_levels=item_levels.reshape(len(tables), item_levels.shape[1] * item_levels.shape[2]),
        )

    def own_log_odds(self, reports: Reports, cuts: Array) -> Array:
        """Cases by cuts by smoothers: how far the person's log odds of a label above the cut are from everybody's."""
        usual = self.above(cuts)[:, None]
        own = reports.smooth(reports.labels[:, None] > cuts[:, None]) + usual * (1 - reports.smooth.own_share[:, None])
        return logit(own) - logit(usual)


def or_zero(values: Array) -> Array:
    return np.where(np.isnan(values), 0, values)


def _clock(tables: NDArray[np.float32]) -> Array:
    """Two harmonics of the time of day. A control has them too, or a sensor would get credit for being a clock."""
    angles = np.outer(tables[:, _LABELS, 0].astype(float), [1, 2]) * np.pi / 12
    return np.hstack([np.sin(angles), np.cos(angles)]) / 2
