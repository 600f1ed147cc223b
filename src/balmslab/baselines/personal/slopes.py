"""The sensors' slopes, chosen so that many useless channels cost little and a strong one keeps its size.

Ridge regressions suit many faint effects, and adaptive lassos a few strong ones. Cross-validation inside the training
cases weighs them all against having no slopes.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.linear_model import lars_path_gram

from balmslab.baselines.personal.smoothing import Array

_FOLDS = 5
_MIN_CASES = 20
_RIDGES = np.logspace(4.5, 1.5, 7)
_THRESHOLDS = np.array([5, 4, 3.3, 2.7, 2.2, 1.7])  # about the t statistic that a slope needs to enter each lasso
# Both count squared error saved on held-out cases, in units of one case's squared error.
_LEAST_GAIN = 3  # with less from every candidate, the sensors are left out
_TEMPERATURE = 6  # a candidate that saves this much less than another gets 1/e of its weight


def fit_slopes(sensors: Array, others: Array, labels: Array, people: NDArray[np.object_]) -> tuple[Array, Array]:
    """Slopes for cases-by-views-by-features ``sensors``, on what ``others`` leave unexplained.

    Returns the slopes, and for each case the slopes that were fitted without its fold. Both are zero where no
    candidate predicts held-out cases clearly better than no slopes do.
    """
    nothing = np.zeros(sensors.shape[1:]), np.zeros(sensors.shape)
    if len(labels) < _MIN_CASES:
        return nothing
    fold, labels = _inner_folds(people), _residuals(labels, others)
    views = (_residuals(view, others) for view in sensors.swapaxes(0, 1))
    tried = [_cross_validate(np.column_stack([view, labels]), fold) for view in views]
    slopes, held_out, gains = map(np.array, zip(*tried, strict=True))
    if gains.max() <= _LEAST_GAIN * max(labels.var(), 1e-9):
        return nothing
    noise = max(labels @ labels - gains.max(), 1e-9) / len(labels)
    blend = softmax(gains / (_TEMPERATURE * noise))
    return np.einsum("vc,vcf->vf", blend, slopes), np.einsum("vc,vkcf->kvf", blend, held_out)[fold]


def _cross_validate(columns: Array, fold: NDArray[np.intp]) -> tuple[Array, Array, Array]:
    """Each candidate's slopes, its slopes without each fold, and the squared error that those save on that fold.

    The last column is the labels. Everything is computed from the folds' cross-products.
    """
    parts = [columns[fold == k] for k in range(_FOLDS)]
    products = np.array([part.T @ part for part in parts])
    whole = products.sum(axis=0)
    held_out = np.array([_candidates(whole - products[k], len(fold) - len(parts[k])) for k in range(_FOLDS)])
    gains = (held_out * (2 * products[:, None, -1, :-1] - held_out @ products[:, :-1, :-1])).sum(axis=(0, 2))
    return _candidates(whole, len(fold)), held_out, gains


def _candidates(products: Array, cases: int) -> Array:
    gram, moments, noise = products[:-1, :-1], products[:-1, -1], products[-1, -1] / cases
    values, vectors = np.linalg.eigh(gram)
    ridges = (moments @ vectors / (values + _RIDGES[:, None])) @ vectors.T
    size = np.abs(ridges[-2])  # the lasso is adaptive: it spares a slope that a mild ridge finds large
    ridged = (gram + np.eye(len(gram))) * np.outer(size, size)  # two channels may be copies of each other
    penalties = _THRESHOLDS**2 * noise / cases
    knots, _, path = lars_path_gram(moments * size, ridged, n_samples=cases, alpha_min=penalties[-1], method="lasso")
    lassos = np.column_stack([np.interp(-penalties, -knots, slope) for slope in path]) * size
    return np.vstack([ridges, lassos])


def _residuals(values: Array, others: Array) -> Array:
    others = np.column_stack([others, np.ones(len(others))])
    return values - others @ np.linalg.solve(others.T @ others + np.eye(others.shape[1]), others.T @ values)


def _inner_folds(people: NDArray[np.object_]) -> NDArray[np.intp]:
    """By person, or with too few people, in runs of consecutive cases."""
    names, person = np.unique(people.astype(str), return_inverse=True)
    return person % _FOLDS if len(names) >= _FOLDS else np.arange(len(people)) * _FOLDS // len(people)
