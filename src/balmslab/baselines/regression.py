"""Ridge regression with its penalties chosen so that many useless columns cost little, and a strong one keeps its size.

One penalty on a whole group of columns suits many faint effects. A light one on the few columns that forward selection
admits suits strong effects. Cross-validation weighs all such candidates against having no slopes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from balmslab.cases.arrays import Array

Positions = NDArray[np.intp]
FOLDS = 5
_PENALTIES = np.logspace(4.5, 0.5, 9)
_THRESHOLDS = np.array([5, 4, 3.3, 2.7, 2.2])  # the t statistic that a column needs to be admitted
_MOST_ADMITTED = 12
_SCREENED, _SCREENED_IN_A_GROUP = 48, 96  # of many columns, a fit sees those that correlate most with its labels
# Both count squared error saved on held-out cases, in units of one case's squared error.
_LEAST_GAIN = 4  # with less from every candidate, there are no slopes
_TEMPERATURE = 6  # a candidate that saves this much less than another gets 1/e of its weight


@dataclass(frozen=True)
class Slopes:
    """``values`` has a row for the fit without each inner fold, and a last one, ``WHOLE``, for the fit on all."""

    columns: Positions
    values: Array

    def apply(self, taken: Array, fits: Positions) -> Array:
        """Each case's sum under its row of ``values``, from its values of ``columns``."""
        return (taken @ self.values.T)[np.arange(len(taken)), fits]


WHOLE = FOLDS
NO_SLOPES = Slopes(np.zeros(0, np.intp), np.zeros((FOLDS + 1, 0)))


def inner_folds(people: ArrayLike) -> Positions:
    """By person in their order of appearance or, with too few people, in runs of consecutive cases."""
    person, names = pd.factorize(np.asarray(people))
    return person % FOLDS if len(names) >= FOLDS else np.arange(len(person)) * FOLDS // len(person)


def fit_slopes(columns: Array, labels: Array, fold: Positions) -> Slopes:
    """For a matrix of standardised columns, which are one group."""
    centred = columns - columns.mean(axis=0)
    groups = np.ones(columns.shape[1], int)
    return fit_screened([centred], lambda kept: centred[:, kept], groups, labels - labels.mean(), fold)


def fit_screened(
    blocks: Iterable[Array], take: Callable[[Positions], Array], groups: Positions, labels: Array, fold: Positions
) -> Slopes:
    """For a matrix that need not fit in memory. There are no slopes unless some clearly predict held-out cases.

    Args:
        blocks: The matrix, some columns at a time.
        take: Gives the columns that pass screening, with all taken out of them that was taken out of ``labels``.
        groups: For each column, its group, or 0 if it is only for forward selection.
        labels: Centred.
        fold: Each case's inner fold.
    """
    if not len(groups):
        return NO_SLOPES
    allowed = _screen(blocks, groups, labels, fold)
    kept = np.flatnonzero(allowed.any(axis=0))
    table = np.column_stack([take(kept), labels])
    products = np.array([(part := table[fold == k]).T @ part for k in range(FOLDS)])
    fits = zip(_without_each(products), _without_each(np.bincount(fold, minlength=FOLDS)), allowed, strict=True)
    tried = np.array([_candidates(own, cases, np.where(may[kept], groups[kept], -1)) for own, cases, may in fits])
    held_out = tried[:FOLDS]
    gains = (held_out * (2 * products[:, None, -1, :-1] - held_out @ products[:, :-1, :-1])).sum(axis=(0, 2))
    if gains.max() <= _LEAST_GAIN * max(labels.var(), 1e-9):
        return NO_SLOPES
    noise = max(labels @ labels - gains.max(), 1e-9) / len(labels)
    blend = softmax(gains / (_TEMPERATURE * noise))
    slopes = np.where(blend > 1e-6, blend, 0) @ tried
    return Slopes(kept[slopes.any(axis=0)], slopes[:, slopes.any(axis=0)])


def _without_each(sums: NDArray) -> NDArray:
    """From each inner fold's sums, those of each fit."""
    whole = sums.sum(axis=0, keepdims=True)
    return np.concatenate([whole - sums, whole])


def _screen(blocks: Iterable[Array], groups: Positions, labels: Array, fold: Positions) -> NDArray[np.bool_]:
    """Fits by columns. Each fit screens on its own cases, or cross-validation would take luck for an effect."""
    inside, strengths = _without_each(fold == np.arange(FOLDS)[:, None]).astype(np.float32), []
    for block in blocks:
        moments, squares = (inside * labels).astype(block.dtype) @ block, inside @ np.square(block)
        strengths.append(np.square(moments) / np.maximum(squares, 1e-9))
    strength, allowed = np.hstack(strengths), np.zeros((FOLDS + 1, len(groups)), bool)
    for group in np.union1d(groups, [0]):
        members = np.flatnonzero(groups == group) if group else np.arange(len(groups))
        best = np.argsort(-strength[:, members], axis=1, kind="stable")
        np.put_along_axis(allowed, members[best[:, : _SCREENED_IN_A_GROUP if group else _SCREENED]], True, axis=1)
    return allowed & (strength > 0)


def _candidates(products: Array, cases: int, groups: Positions) -> Array:
    """Candidates by columns, from the cross-products of the columns and then the labels. Group -1 is left out."""
    gram, moments = products[:-1, :-1], products[:-1, -1]
    dense = np.zeros((2, len(_PENALTIES), len(moments)))
    for group, slopes in enumerate(dense, 1):
        own = np.flatnonzero(groups == group)
        values, vectors = np.linalg.eigh(gram[np.ix_(own, own)])
        slopes[:, own] = (moments[own] @ vectors / (values + _PENALTIES[:, None])) @ vectors.T
    admitted, t = _forward_selection(products, cases, groups >= 0)
    sparse = np.zeros((len(_THRESHOLDS), len(moments)))
    for slopes, threshold in zip(sparse, _THRESHOLDS, strict=True):
        own = admitted[np.minimum.accumulate(t) > threshold]
        penalised = gram[np.ix_(own, own)]
        penalised[np.diag_indices(len(own))] *= 1 + threshold / t[: len(own)] ** 2
        slopes[own] = np.linalg.solve(penalised, moments[own])
    return np.vstack([*dense, sparse])


def _forward_selection(products: Array, cases: int, allowed: NDArray[np.bool_]) -> tuple[Positions, Array]:
    """The columns in their order of entry, and the t statistic with which each entered."""
    squares, moments = products.diagonal().copy(), products[-1].copy()
    least, steps = 1e-3 * squares[:-1] + 1e-9, np.zeros((0, len(squares)))
    admitted, t = list[int](), list[float]()
    while len(admitted) < min(_MOST_ADMITTED, cases // 5) and (free := allowed & (squares[:-1] > least)).any():
        saved = np.where(free, np.square(moments[:-1]) / np.maximum(squares[:-1], least), 0)
        best = int(saved.argmax())
        entry = np.sqrt(saved[best] * (cases - len(admitted) - 2) / max(squares[-1] - saved[best], 1e-9))
        if entry <= _THRESHOLDS[-1]:
            break
        step = (products[best] - steps[:, best] @ steps) / np.sqrt(squares[best])
        squares, moments, steps = squares - step**2, moments - step * step[-1], np.vstack([steps, step])
        admitted.append(best)
        t.append(entry)
    return np.array(admitted, np.intp), np.array(t)
