"""Intervals that respect that one person's cases are not independent."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

MIN_PEOPLE = 5
Pair = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. Where the interval is withheld it is NaN, and ``withheld`` says why.

    ``detectable`` is the true value that would exclude zero four times in five, at this precision. ``p`` is the
    two-sided p-value of zero, so it is under 0.05 just when the interval excludes zero.
    """

    value: float
    low: float = np.nan
    high: float = np.nan
    detectable: float = np.nan
    withheld: str = ""
    p: float = np.nan

    def clipped(self, low: float, high: float = np.inf) -> Self:
        """The same, with its interval cut to the values that the figure can take."""
        return replace(self, low=float(np.clip(self.low, low, high)), high=float(np.clip(self.high, low, high)))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def jackknife(values: ArrayLike, participants: ArrayLike, per: ArrayLike = 1.0) -> Estimate:
    """The mean of ``values``, with an interval from leaving out each participant in turn and a t quantile.

    With ``per``, it is the ratio of the two totals, such as faults per claim. A percentile bootstrap would be
    too narrow with the dozen or so people that these studies have.
    """
    people = _totals(values, participants, per).query("count > 0")
    return jackknife_interval(*_ratios(people))


def ratio_gap(values: Pair, participants: ArrayLike, per: Pair = (1.0, 1.0), replicates: ArrayLike = 0) -> Estimate:
    """The second ratio less the first, where each has its own denominator. A participant is left out of both.

    With several ``replicates`` the interval also allows for noise that a whole replicate shares, as from one seed.
    """
    first, second = (_totals(own, participants, count) for own, count in zip(values, per, strict=True))
    counted = (first["count"] > 0) | (second["count"] > 0)
    (before, before_without), (after, after_without) = _ratios(first[counted]), _ratios(second[counted])
    extra, degrees = 0.0, 1
    if np.unique(replicates).size > 1 and counted.sum() > 1 and not np.isnan(after - before):
        influences = (
            (np.asarray(own, dtype=float) - ratio * np.asarray(count, dtype=float)) / people["count"].sum()
            for own, count, ratio, people in zip(values, per, (before, after), (first, second), strict=True)
        )
        table = pd.Series(np.subtract(*influences)).groupby([np.asarray(participants), np.asarray(replicates)]).sum()
        extra, degrees = _replicate_variance(table.unstack(fill_value=0)[counted].to_numpy())
    return jackknife_interval(after - before, after_without - before_without, extra, degrees)


def _replicate_variance(influences: NDArray[np.float64]) -> tuple[float, int]:
    """How much more the replicates (columns) differ than the noise of single participants (rows) would make them."""
    people, replicates = influences.shape
    between = replicates * influences.sum(0).var(ddof=1)
    residuals = influences - influences.mean(0) - influences.mean(1, keepdims=True) + influences.mean()
    excess = between - influences.size * (residuals**2).sum() / ((people - 1) * (replicates - 1))
    return max(excess, 0.0), replicates - 1


def jackknife_interval(
    value: float, without_each: NDArray[np.float64], extra_variance: float = 0.0, extra_degrees: int = 1
) -> Estimate:
    """The interval of any statistic, given its value on everyone and its values with each participant left out.

    A variance from another source is added to the jackknife's, with Satterthwaite's degrees of freedom.
    """
    n = len(without_each)
    if np.isnan(value):
        return Estimate(np.nan, withheld="there is nothing to count")
    if n < MIN_PEOPLE:
        return Estimate(value, withheld=f"an interval needs {MIN_PEOPLE} participants, and there are {n}")
    own = standard_error(without_each)
    error = float(np.hypot(own, np.sqrt(extra_variance)))
    if np.isnan(error):
        return Estimate(value, withheld="no interval, because the figure rests on one participant")
    if error < 1e-12:
        return Estimate(value, withheld="no interval, because every participant gives the same figure")
    freedom = min(n - 1, error**4 / (own**4 / (n - 1) + extra_variance**2 / extra_degrees))
    margin = float(stdtrit(freedom, 0.975)) * error
    detectable, p = margin + float(stdtrit(freedom, 0.8)) * error, 2 * float(stdtr(freedom, -abs(value) / error))
    return Estimate(value, value - margin, value + margin, detectable, p=p)


def standard_error(without_each: NDArray[np.float64]) -> float:
    return float(np.sqrt((len(without_each) - 1) * without_each.var()))


def excludes_zero(differences: NDArray[np.float64]) -> bool:
    """Whether the 95% t interval of the mean does. With one value a cluster that is the jackknife's, found quicker."""
    n = len(differences)
    margin = stdtrit(n - 1, 0.975) * differences.std(ddof=1) / np.sqrt(n) if n >= MIN_PEOPLE else np.inf
    return bool(abs(round(differences.mean(), 9)) > margin)


def _totals(values: ArrayLike, participants: ArrayLike, per: ArrayLike) -> pd.DataFrame:
    rows = pd.DataFrame({"total": np.asarray(values, dtype=float), "count": np.asarray(per, dtype=float)})
    return rows.groupby(pd.Index(participants)).sum()


def _ratios(people: pd.DataFrame) -> tuple[float, NDArray[np.float64]]:
    """The ratio of everyone's totals, and the same without each person. With nothing to divide by, it is NaN."""
    totals, counts = people["total"].to_numpy(), people["count"].to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(totals.sum() / counts.sum()), (totals.sum() - totals) / (counts.sum() - counts)
