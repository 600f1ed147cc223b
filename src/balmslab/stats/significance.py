"""Tests, and the correction for making several. Their libraries are slow to import, so each is imported when used."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05


def holm(p: ArrayLike) -> NDArray[np.float64]:
    """P-values corrected for how many there are, whatever their dependence. NaN is no test, and stays NaN."""
    from statsmodels.stats.multitest import multipletests

    corrected = np.array(p, dtype=float)
    if (tested := ~np.isnan(corrected)).any():
        corrected[tested] = multipletests(corrected[tested], method="holm")[1]
    return corrected


def sign_test(wins: int, losses: int) -> float:
    """The one-sided p-value of so many wins among the pairs that did not tie."""
    from scipy.stats import binomtest

    return binomtest(wins, wins + losses, alternative="greater").pvalue if wins + losses else 1.0


def fisher_test(hits: int, trials: int, other_hits: int, other_trials: int) -> float:
    """The one-sided p-value of the first rate being so far above the second."""
    from scipy.stats import fisher_exact

    return fisher_exact([[hits, trials - hits], [other_hits, other_trials - other_hits]], alternative="greater").pvalue
