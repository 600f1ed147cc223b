"""What the sensors and the profile add to a label, as ``ridge`` and ``personal`` both learn it.

Days and people are fitted apart. There are many days, and a few dozen people at most: fitted together, a sensor that
happens to tell those people apart would pass for a strong effect.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from balmslab.baselines.features.design import COLUMNS, Design
from balmslab.baselines.features.reports import Reports
from balmslab.baselines.features.sensors import KEPT, Norms, describe_sensors
from balmslab.baselines.features.smoothing import SMOOTHERS
from balmslab.baselines.features.traits import Traits
from balmslab.baselines.regression import NO_SLOPES, WHOLE, Positions, Slopes, fit_screened, fit_slopes, inner_folds
from balmslab.cases.arrays import Array
from balmslab.cases.batch import Batch
from balmslab.cases.folds import Training

_MIN_CASES = 20
_MIN_PEOPLE = 10


@dataclass(frozen=True)
class Shifts:
    """One row a case, in the population's standard deviations of the label."""

    now: Array  # from the recent readings
    earlier: Array  # the same on the days of the earlier reports, in each smoother
    level: Array  # from the channels' usual levels, as far as the person's own reports have not yet taken over
    profile: Array  # from the traits, likewise


class Effects:
    """Fitted to standardised ``labels``.

    Attributes:
        held_out: The training cases' shifts under slopes that were fitted without them. A model that is fitted to
            these trusts the sensors only as far as they predict people whom they have not seen.
    """

    def __init__(self, training: Training, reports: Reports, labels: Array, *, sensors: bool) -> None:
        self._traits = Traits(training.profiles)
        self._days = self._levels = self._profile = NO_SLOPES
        self._width, design, fold = len(training.channels), None, np.zeros(len(labels), np.intp)
        if len(labels) >= _MIN_CASES:
            fold, person = inner_folds(training.participants), pd.factorize(training.participants)[0]
            if sensors and self._width:
                self._norms = Norms(tables := training.of_sensors(describe_sensors))
                design = Design(tables, self._norms, training)
                self._days = _day_slopes(design, labels, reports, person, fold)
                labels = labels - self._days.apply(design.take(self._days.columns), fold)
            if person.max() + 1 >= _MIN_PEOPLE:
                self._profile = _person_slopes(traits := self._traits.read(training.profiles), labels, person)
                labels = labels - self._profile.apply(traits[:, self._profile.columns], fold)
                if design:
                    self._levels = _person_slopes(self._norms.levels(design.tables), labels, person)
        self.held_out = self._shifts(training, design, reports, fold)

    @property
    def reads_sensors(self) -> bool:
        """Whether any was found to predict."""
        return bool(len(self._days.columns) or len(self._levels.columns))

    def shifts(self, batch: Batch, reports: Reports) -> Shifts:
        return self._shifts(batch, self._design(batch), reports, np.full(len(batch), WHOLE))

    def parts(self, case: Batch) -> tuple[Array, Array, list[tuple[str, float]]]:
        """Of one case's ``now``, by channel and column; of its ``level``, by channel; of its ``profile``, by trait."""
        now, levels = np.zeros(self._width * len(COLUMNS)), np.zeros(self._width)
        if design := self._design(case):
            now[self._days.columns] = design.take(self._days.columns)[0] * self._days.values[WHOLE]
            own = self._levels.columns
            levels[own] = self._norms.levels(design.tables)[0, own] * self._levels.values[WHOLE]
        traits = self._traits.read(case.profiles)[0, self._profile.columns] * self._profile.values[WHOLE]
        names = [self._traits.names[column] for column in self._profile.columns]
        return now.reshape(-1, len(COLUMNS)), levels, list(zip(names, traits.tolist(), strict=True))

    def _design(self, batch: Batch) -> Design | None:
        return Design(batch.of_sensors(describe_sensors), self._norms, batch) if self.reads_sensors else None

    def _shifts(self, batch: Batch, design: Design | None, reports: Reports, fits: Positions) -> Shifts:
        (now, level, profile), earlier = np.zeros((3, len(fits))), np.zeros((len(fits), SMOOTHERS))
        if design and len(self._days.columns):
            now = self._days.apply(design.take(self._days.columns), fits)
            earlier = self._earlier(design, reports, fits)
        if design and len(self._levels.columns):
            level = self._levels.apply(self._norms.levels(design.tables)[:, self._levels.columns], fits)
        if len(self._profile.columns):
            profile = self._profile.apply(self._traits.read(batch.profiles)[:, self._profile.columns], fits)
        return Shifts(now, earlier, level * reports.pooled_share, profile * reports.pooled_share)

    def _earlier(self, design: Design, reports: Reports, fits: Positions) -> Array:
        """A report older than the readings that are kept counts as of an ordinary day."""
        by_day, slopes = np.zeros((len(fits), KEPT + 1)), np.zeros(self._width * len(COLUMNS))
        for fit in np.unique(fits) if reports.count.any() else ():
            slopes[self._days.columns], rows = self._days.values[fit], np.flatnonzero(fits == fit)
            by_day[rows, :KEPT] = design.earlier_effects(slopes.reshape(-1, len(COLUMNS)), rows)
        at_reports = np.take_along_axis(by_day, np.fmin(reports.ages, KEPT).astype(int), axis=1)
        return reports.smooth(at_reports[:, None])[:, 0]


def _day_slopes(design: Design, labels: Array, reports: Reports, person: Positions, fold: Positions) -> Slopes:
    """On what the reports leave unexplained. With no history to stand for each person's level, their mean does."""
    centred = partial(_centred, groups=np.zeros_like(person) if reports.count.any() else person)
    others = centred(reports.columns)
    projection = np.linalg.solve(others.T @ others + np.eye(others.shape[1]), others.T)

    def residuals(values: Array) -> Array:
        return (own := centred(values)) - others @ (projection @ own)

    groups = np.tile([column.group for column in COLUMNS], design.tables.shape[1])
    unexplained = residuals(labels[:, None])[:, 0]
    return fit_screened(design.blocks(), lambda kept: residuals(design.take(kept)), groups, unexplained, fold)


def _person_slopes(columns: Array, labels: Array, person: Positions) -> Slopes:
    means = _means(np.column_stack([columns, labels]), person)
    return fit_slopes(means[:, :-1], means[:, -1], inner_folds(np.arange(len(means))))


def _means(values: Array, groups: Positions) -> Array:
    """Of each group's rows, which lie together."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.add.reduceat(values, starts, dtype=float) / np.bincount(groups)[:, None]


def _centred(values: Array, groups: Positions) -> Array:
    return values - _means(values, groups)[groups]
