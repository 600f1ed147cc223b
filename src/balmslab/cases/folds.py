"""What a fitted system may learn from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases, Features
from balmslab.data.scale import Scale

MIN_PEOPLE = 3
_MOST_FOLDS = 20
_FOLDS_OF_A_LARGE_STUDY = 10


class Training:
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

    def __init__(self, cases: Cases, rows: NDArray[np.intp]) -> None:
        self._cases, self._rows = cases, rows
        self.scale: Scale = cases.scales[cases.target]
        self.labels: NDArray[np.float64] = cases.table["label"].to_numpy()[rows]
        self.participants: NDArray[np.object_] = cases.table["participant"].iloc[rows].to_numpy()

    @property
    def ids(self) -> list[str]:
        return self._cases.table["case"].iloc[self._rows].tolist()

    def emptied(self) -> "Training":
        """No cases, on the same scale."""
        return Training(self._cases, self._rows[:0])

    def __len__(self) -> int:
        return len(self._rows)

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
    forward instead: each week is predicted from the weeks before it.
    """
    table = cases.table
    people, person = np.unique(table["participant"].to_numpy(str), return_inverse=True)
    if len(people) >= MIN_PEOPLE:
        group = person if len(people) <= _MOST_FOLDS else person % _FOLDS_OF_A_LARGE_STUDY
        for held_out in np.unique(group):
            yield Fold(Training(cases, np.flatnonzero(group != held_out)), np.flatnonzero(group == held_out))
    else:
        week = ((table["date"] - table["date"].min()).dt.days // 7).to_numpy()
        for now in np.unique(week):
            yield Fold(Training(cases, np.flatnonzero(week < now)), np.flatnonzero(week == now))
