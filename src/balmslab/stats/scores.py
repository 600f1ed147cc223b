"""The two figures on which systems are judged, in a form that can be subtracted case by case."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.stats.intervals import Estimate, jackknife_interval

Values = NDArray[np.float64]
People = NDArray[np.intp]  # each case's participant, numbered from 0


@dataclass(frozen=True)
class Score:
    """A figure on some cases, the same without each participant, and the cases' parts, whose mean it is."""

    value: float
    without_each: Values
    parts: Values

    def __sub__(self, other: "Score") -> "Score":
        return Score(self.value - other.value, self.without_each - other.without_each, self.parts - other.parts)

    @property
    def estimate(self) -> Estimate:
        return jackknife_interval(self.value, self.without_each)


def mean_score(values: Values, people: People) -> Score:
    with np.errstate(invalid="ignore", divide="ignore"):
        without_each = (values.sum() - np.bincount(people, values)) / (len(values) - np.bincount(people))
    return Score(float(values.mean()), without_each, values)


def auroc_score(positive: NDArray[np.bool_], estimates: Values, people: People) -> Score:
    """The chance that a positive case has a higher estimate than a negative one, ties counting half.

    It is NaN unless there are both. The cases' parts are DeLong's placement values.
    """
    wins, own_wins = (_wins(positive, estimates, groups) for groups in (np.zeros_like(people), people))
    total, ones, zeros = wins[positive].sum(), positive.sum(), (~positive).sum()
    pairs = (ones - np.bincount(people, positive)) * (zeros - np.bincount(people, ~positive))
    with np.errstate(invalid="ignore", divide="ignore"):
        value = total / (ones * zeros)
        without_each = np.where(pairs, (total - np.bincount(people, wins - own_wins / 2)) / pairs, np.nan)
        parts = value + len(wins) * (wins - value * np.where(positive, zeros, ones)) / (ones * zeros)
    return Score(float(value), without_each, parts)


def _wins(positive: NDArray[np.bool_], estimates: Values, groups: People) -> Values:
    """For each case, in how many pairs with a case of the other class and of its group the positive is higher."""
    values = pd.Series(estimates)
    below = (values.groupby(groups).rank() - values.groupby([groups, positive]).rank()).to_numpy()
    return np.where(positive, below, np.bincount(groups, positive)[groups] - below)
