"""What a fitted system may learn from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from balmslab.cases.batch import Rows
from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases, Features

MIN_PEOPLE = 3
_MOST_FOLDS = 20
_FOLDS_OF_A_LARGE_STUDY = 10


class Training(Rows):
    """A fold's training cases with their labels. ``training[i]`` is a ``Case``, and a loop visits each.

    It may be empty, in the first week of a study of one person.

    Attributes:
        labels: Each case's answer. ``participants`` and ``ids`` are in the same order.
        scale: The target's scale.

    >>> from balmslab.cases import cutting, folds, protocols, setting
    >>> cube = balmslab.simulate(people=3, days=20)
    >>> cases = cutting.Cases(cube, protocols.select(cube, "stress"), "stress", setting.Setting())
    >>> training = next(folds.folds(cases)).training
    >>> len(training), training.median
    (29, 3.0)
    """

    @cached_property
    def labels(self) -> NDArray[np.float64]:
        return self._cases.table["label"].to_numpy()[self._rows]

    @cached_property
    def participants(self) -> NDArray[np.object_]:
        return self._cases.profiles.index.to_numpy(object)[self._cases.person[self._rows]]

    @property
    def ids(self) -> list[str]:
        return self._cases.table["case"].iloc[self._rows].tolist()

    def emptied(self) -> "Training":
        """No cases, on the same scale."""
        return Training(self._cases, self._rows[:0])

    def thinned(self, most: int) -> "Training":
        """Every second case, or third, and so on, so that there are no more than ``most``."""
        return self if len(self) <= most else Training(self._cases, self._rows[:: 1 + len(self) // most])

    def __getitem__(self, position: int) -> Case:
        return self._cases[int(self._rows[position])]

    def features(self, describe: Features) -> NDArray[np.float64]:
        """``describe`` of each training case. Pass the same function in every fold, and each case is described once."""
        return self._cases.features(describe)[self._rows]

    @property
    def median(self) -> float:
        """The best constant answer, as a point of the scale. With no cases it is the middle of the scale."""
        return float(self.scale.nearest(np.median(self.labels) if len(self) else self.scale.middle))


@dataclass(frozen=True)
class Fold:
    training: Training
    rows: NDArray[np.intp]  # the cases to predict


def folds(cases: Cases) -> Iterator[Fold]:
    """Every case is predicted in exactly one fold.

    Folds leave out one participant, or a tenth of them in a large study. With fewer than three people they run
    forward instead: each week is predicted from the reports that were known before it. Cases that are fitted on
    another study are one fold. Neither the folds nor the order of their training cases depend on participants' names.
    """
    if other := cases.fitted_on:
        yield Fold(Training(other, in_order(other)), np.arange(len(cases)))
        return
    order, (ranks, person) = in_order(cases), np.unique(cases.rank, return_inverse=True)
    if len(ranks) >= MIN_PEOPLE:
        group = cases.person if len(ranks) <= _MOST_FOLDS else person % _FOLDS_OF_A_LARGE_STUDY
        for held_out in np.unique(group):
            yield Fold(Training(cases, order[group[order] != held_out]), np.flatnonzero(group == held_out))
    else:
        dates = cases.table["date"]
        week = ((dates - dates.min()).dt.days // 7).to_numpy()
        for now in np.unique(week):
            rows = np.flatnonzero(week == now)
            yield Fold(Training(cases, order[((week < now) & cases.known_before(rows))[order]]), rows)


def scheme(people: int) -> str:
    """What ``folds`` does in a study of this size, for a methods text."""
    if people < MIN_PEOPLE:
        return "predicting each week from the reports before it"
    if people <= _MOST_FOLDS:
        return "leave-one-participant-out cross-validation"
    return f"{_FOLDS_OF_A_LARGE_STUDY}-fold cross-validation over participants"


def in_order(cases: Cases) -> NDArray[np.intp]:
    """The positions of the cases by participant, in their canonical order, and then by time."""
    return np.argsort(cases.rank, kind="stable")
