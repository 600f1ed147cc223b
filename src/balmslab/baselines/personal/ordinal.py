"""The ordinal regression: one logistic model of "is the label above this cut?", shared by all cuts of the scale."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from balmslab.baselines.personal.terms import Terms
from balmslab.cases.arrays import Array
from balmslab.data.scale import Scale

_MOST_CUTS = 10


def every_cut(scale: Scale) -> Array:
    """The midpoints between neighbouring points of the scale."""
    return scale.points[:-1] + scale.step / 2


def training_cuts(labels: Array, scale: Scale) -> Array:
    """Every cut of a short scale, and on a wide one those next to evenly spaced quantiles of the labels."""
    cuts = every_cut(scale)
    if len(cuts) <= _MOST_CUTS:
        return cuts
    quantiles = np.quantile(labels, (np.arange(_MOST_CUTS) + 0.5) / _MOST_CUTS)
    return cuts[np.unique(np.searchsorted(cuts, quantiles).clip(max=len(cuts) - 1))]


def fit_weights(terms: Terms, above: NDArray[np.bool_]) -> Array:
    """Penalised maximum likelihood, given for each case and cut whether the label was above it."""
    penalty = terms.penalty * np.sqrt(above.shape[1])  # one case's cuts are far from independent evidence
    columns, above = terms.values.reshape(above.size, -1), above.ravel()

    def loss(weights: Array) -> tuple[float, Array]:
        log_odds, moved = columns @ weights, weights - terms.start
        log_loss = -log_expit(np.where(above, log_odds, -log_odds)).sum()
        return log_loss + moved @ penalty @ moved / 2, (expit(log_odds) - above) @ columns + penalty @ moved

    def hessian(weights: Array) -> Array:
        probability = expit(columns @ weights)
        scaled = columns * np.sqrt(probability * (1 - probability))[:, None]
        return scaled.T @ scaled + penalty

    options = {"gtol": 0.05, "initial_trust_radius": 10}
    return minimize(loss, terms.start, jac=True, hess=hessian, method="trust-exact", options=options).x


def distribution(log_odds: Array) -> Array:
    """The probability of each point, from the log odds of being above each cut.

    Sorting mends cuts that cross, and leaves the mean as it was.
    """
    return np.diff(np.sort(expit(-log_odds)), prepend=0, append=1)
