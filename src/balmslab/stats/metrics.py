"""What MAE hides. Each ``@metric`` is a column of the leaderboard, and is NaN where it is not defined."""

import inspect
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.data.scale import Scale
from balmslab.errors import unknown

Values = NDArray[np.float64]
_MOST_CLASSES = 11
_BANDS = 5
METRICS: dict[str, Callable[..., float]] = {}


def metric(function: Callable[..., float]) -> Callable[..., float]:
    """Add a column to the leaderboard, named after the function. See ``measure`` for its arguments."""
    METRICS[function.__name__] = function
    return function


def measure(function: Callable[..., float], cases: pd.DataFrame, scale: Scale) -> float:
    """A metric on one system's rows of predictions. It is given whichever of the arguments below it asks for."""
    columns = {f"{name}s": name for name in ("label", "prediction", "estimate", "participant")}
    offered, wanted = [*columns, "scale"], inspect.signature(function).parameters
    for name, parameter in wanted.items():
        if name not in offered and parameter.default is parameter.empty:
            raise unknown("argument of a metric", name, offered)
    values = {name: cases[columns[name]].to_numpy() if name in columns else scale for name in offered if name in wanted}
    return float(function(**values))


@metric
def macro_mae(labels: Values, predictions: Values, scale: Scale) -> float:
    """MAE with every label weighted alike, however rare. A wide scale is cut into five bands."""
    groups = pd.factorize(classes(labels, scale))[0]
    return float(_group_means(np.abs(labels - predictions), groups).mean())


def classes(values: Values, scale: Scale) -> Values:
    """The nearest point of a short scale, or the lower edge of the fifth of a wide one that each value lies in."""
    if scale.size <= _MOST_CLASSES:
        return scale.nearest(values)
    width = (scale.max - scale.min) / _BANDS
    return scale.min + width * np.clip((values - scale.min) // width, 0, _BANDS - 1)


@metric
def within_person_r(labels: Values, predictions: Values, participants: NDArray[np.object_]) -> float:
    """Whether predictions follow a person's ups and downs: the correlation once each person's means are removed."""
    people = pd.factorize(participants)[0]
    one, other = (values - _group_means(values, people)[people] for values in (labels, predictions))
    return float(np.corrcoef(one, other)[0, 1]) if min(one.std(), other.std()) > 1e-9 else np.nan


@metric
def bad_day_sensitivity(labels: Values, predictions: Values, scale: Scale) -> float:
    """Of the reports on the unhealthy side of the scale's middle, the share predicted on that side."""
    if scale.better is None:
        return np.nan
    worse = 1 if scale.better == "low" else -1
    bad, called = (worse * (scale.nearest(values) - scale.middle) > 0 for values in (labels, predictions))
    return float(called[bad].mean()) if bad.any() else np.nan


@metric
def balanced_accuracy(labels: Values, predictions: Values, scale: Scale) -> float:
    if not _both_classes(labels, scale):
        return np.nan
    return 1 - macro_mae(labels, scale.nearest(predictions), scale) / scale.step


def mode_rate(predictions: Values, scale: Scale) -> float:
    """The share of predictions that fall on the most common point."""
    counts = np.unique(scale.nearest(predictions), return_counts=True)[1]
    return float(counts.max() / len(predictions)) if len(predictions) else np.nan


def _group_means(values: Values, groups: NDArray[np.intp]) -> Values:
    return np.bincount(groups, values) / np.bincount(groups)


def _both_classes(labels: Values, scale: Scale) -> bool:
    return scale.size == 2 and len(np.unique(labels)) == 2
