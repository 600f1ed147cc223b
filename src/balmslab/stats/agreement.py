"""How well one rater agrees with another who rated the same things."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from balmslab.stats.intervals import MIN_PEOPLE, Estimate

STATISTICS = ("icc_consistency", "icc_agreement", "alpha", "bias")
_RESAMPLES = 2000
_MOST_UNDEFINED = 0.05  # the share of resamples in which a statistic may be 0 / 0
_TINY = 1e-12


def agreement(
    rater: ArrayLike, reference: ArrayLike, clusters: ArrayLike | None = None, seed: int = 0
) -> dict[str, Estimate]:
    """Each of ``STATISTICS`` for paired ratings, with a percentile bootstrap over ``clusters``, or over the pairs.

    The ICCs are McGraw and Wong's ICC(C,1) and ICC(A,1), ``alpha`` is Krippendorff's with interval distances, and
    ``bias`` is the rater's mean less the reference's. A statistic is NaN where nothing varies for it to explain.
    """
    one, other = np.asarray(rater, dtype=float), np.asarray(reference, dtype=float)
    if not len(one):
        return dict.fromkeys(STATISTICS, Estimate(np.nan, withheld="nothing was rated by both"))
    total, gap = one + other - (one + other).mean(), one - other
    moments = pd.DataFrame({"n": 1.0, "total": total, "total2": total**2, "gap": gap, "gap2": gap**2})
    sums = moments.groupby(np.arange(len(one)) if clusters is None else np.asarray(clusters)).sum().to_numpy()
    values, count = _statistics(sums.sum(axis=0)), len(sums)
    if count < MIN_PEOPLE:
        why = f"an interval needs {MIN_PEOPLE} to resample, and there are {count}"
        return {name: Estimate(float(value), withheld=why) for name, value in zip(STATISTICS, values, strict=True)}
    rng = np.random.default_rng(seed)
    draws = [np.bincount(rng.integers(count, size=count), minlength=count) @ sums for _ in range(_RESAMPLES)]
    return dict(zip(STATISTICS, map(_estimate, values, _statistics(np.transpose(draws))), strict=True))


def kappa(one: ArrayLike, other: ArrayLike) -> float:
    """Cohen's kappa of two raters' yes or no. NaN if there are none, or if both always give the same one answer."""
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(one, other)) if len(np.union1d(one, other)) > 1 else np.nan


def _statistics(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """With two raters, every mean square of the two-way ANOVA follows from their sum and their difference."""
    n, total, total2, gap, gap2 = sums
    subjects = _ratio(total2 - total**2 / n, 2 * (n - 1))
    error = _ratio(gap2 - gap**2 / n, 2 * (n - 1))
    raters = gap**2 / (2 * n)
    pooled_variance = ((n - 1) * (subjects + error) + raters) / (2 * n - 1)
    return np.array(
        [
            _ratio(subjects - error, subjects + error),
            _ratio(subjects - error, subjects + error + 2 * (raters - error) / n),
            1 - _ratio(gap2 / n, 2 * pooled_variance),
            gap / n,
        ]
    )


def _ratio(top: NDArray[np.float64], bottom: NDArray[np.float64]) -> NDArray[np.float64]:
    return top / np.where(bottom > _TINY, bottom, np.nan)


def _estimate(value: float, resampled: NDArray[np.float64]) -> Estimate:
    value = round(float(value), 12) + 0.0  # what a constant rater's 0 gathers in rounding errors
    if np.isnan(value) or np.isnan(resampled).mean() > _MOST_UNDEFINED:
        return Estimate(value, withheld="the ratings vary too little")
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    if high - low < 1e-9:
        return Estimate(value, withheld="every resample gives the same figure")
    return Estimate(value, float(low), float(high))
