"""Splitting the variance of scores among crossed sources, such as case, wording, replicate and judge."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from balmslab.stats.intervals import MIN_PEOPLE, Estimate, jackknife_interval, standard_error

Scores = NDArray[np.float64]


def components(scores: Scores) -> Scores:
    """The variance that each axis of ``scores`` adds to that of the axes before it. NaN is a missing score.

    These are the variance components of a random-effects model with every interaction, each interaction counted under
    its last axis: a judge answers for its leniency, and also for disagreeing on one text. With no score missing they
    equal the ANOVA estimates, so they are unbiased and can come out below zero. An axis with one level gets NaN, as
    does one along which no two scores can be paired.
    """
    varied = [axis for axis, size in enumerate(scores.shape) if size > 1]
    from_here_on = np.array([_semivariance(scores, varied[start:]) for start in range(len(varied))] + [0.0])
    found = np.full(scores.ndim, np.nan)
    found[varied] = -np.diff(from_here_on)
    return found


def shares(scores: Scores, least: float = -np.inf) -> Scores:
    """``components`` as shares of their total. Scores that never vary, or are too sparse to be split, have none."""
    parts = components(scores).round(12).clip(min=least)
    total = parts[np.array(scores.shape) > 1].sum()
    return parts / total if total > 0 else np.full(len(parts), np.nan)


def decompose(totals: Scores, counts: Scores, participants: NDArray[np.object_]) -> list[tuple[Estimate, float]]:
    """For each axis, its share of the variance of one score, and the standard deviation that it gives their mean.

    A score is a total over its count. The first axis is of cases, and ``participants`` says whose each is.
    """
    others = [participants != person for person in dict.fromkeys(participants)]
    scores = _ratio(totals, counts)
    # An estimate below zero counts as none. Its jackknife is of the raw ones, or "none" would look certain.
    whole, without_each = shares(scores, least=0), np.array([shares(scores[kept]) for kept in others])
    deviations = np.sqrt(components(_ratio(totals.sum(0, keepdims=True), counts.sum(0, keepdims=True))).clip(min=0))
    if len(others) >= MIN_PEOPLE:
        deviations[0] = standard_error(np.array([totals[kept].sum() / counts[kept].sum() for kept in others]))
    estimates = (jackknife_interval(*each).clipped(0, 1) for each in zip(whole, without_each.T, strict=True))
    return list(zip(estimates, deviations, strict=True))


def _ratio(totals: Scores, counts: Scores) -> Scores:
    return totals / np.where(counts > 0, counts, np.nan)


def _semivariance(scores: Scores, axes: list[int]) -> float:
    """Half the mean squared gap between two scores that differ on each of ``axes``, and agree on the others.

    Pairs that are free to differ on some axes are summed from totals. Inclusion and exclusion leaves those that must.
    """
    present, values = ~np.isnan(scores), np.nan_to_num(scores)
    gaps, pairs = 0.0, 0
    for size in range(len(axes) + 1):
        for free in combinations(axes, size):
            count, total, squares = (part.sum(axis=free) for part in (present, values, values**2))
            sign = (-1) ** (len(axes) - size)
            gaps += sign * float((count * squares - total**2).sum())
            pairs += sign * int((count**2).sum())
    return gaps / pairs if pairs else np.nan
