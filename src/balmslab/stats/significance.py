"""Tests, and the correction for making several. Their libraries are slow to import, so each is imported when used."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05


def holm(p: ArrayLike) -> NDArray[np.float64]:
    """P-values corrected for how many there are, whatever their dependence. NaN is no test, and stays NaN.

    statsmodels gives the same, but runs a full garbage collection for each family.
    """
    corrected = np.array(p, dtype=float)
    tests = np.count_nonzero(~np.isnan(corrected))
    rising = np.argsort(corrected)[:tests]  # NaN sorts last
    corrected[rising] = np.maximum.accumulate(corrected[rising] * np.arange(tests, 0, -1)).clip(max=1)
    return corrected


def sign_test(wins: int, losses: int) -> float:
    """The one-sided p-value of so many wins among the pairs that did not tie."""
    from scipy.stats import binomtest

    return binomtest(wins, wins + losses, alternative="greater").pvalue if wins + losses else 1.0


def fisher_test(hits: int, trials: int, other_hits: int, other_trials: int) -> float:
    """The one-sided p-value of the first rate being so far above the second."""
    from scipy.stats import fisher_exact

    return fisher_exact([[hits, trials - hits], [other_hits, other_trials - other_hits]], alternative="greater").pvalue
