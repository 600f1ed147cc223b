"""A model's probabilities, and how far they may move the prior's."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from balmslab.cases.folds import Training
from balmslab.data.scale import Scale
from balmslab.stats.calibration import quantile

Distribution = NDArray[np.float64]

_MOST_POINTS, _BANDS = 11, 10
_FEWEST_TRIALS = 8


class Trial(NamedTuple):
    prior: Distribution
    proposed: Distribution
    label: float


def bands(scale: Scale) -> list[NDArray[np.intp]]:
    """The positions of the points that share one probability: each alone on a short scale, or in ten bands."""
    return np.array_split(np.arange(scale.size), scale.size if scale.size <= _MOST_POINTS else _BANDS)


def band_names(scale: Scale) -> list[str]:
    return [" to ".join(dict.fromkeys(f"{scale.points[end]:g}" for end in band[[0, -1]])) for band in bands(scale)]


def percentages(distribution: Distribution, scale: Scale) -> list[int]:
    return [round(100 * distribution[band].sum()) for band in bands(scale)]


def distribution(percents: Sequence[float], scale: Scale) -> Distribution | None:
    """A model's percentages over every point, scaled to add up. None unless there is one for each band."""
    given, groups = np.array(percents, dtype=float), bands(scale)
    if len(given) != len(groups) or not (np.isfinite(given).all() and given.min() >= 0 and given.sum() > 0):
        return None
    sizes = np.array([len(band) for band in groups])
    return np.repeat(given / given.sum() / sizes, sizes)


def sample(training: Training, size: int) -> list[int]:
    """The training cases whose ids hash lowest. Folds thus choose nearly the same ones, and share their replies."""
    return np.argsort([zlib.crc32(case.encode()) for case in training.ids], kind="stable")[:size].tolist()


def blend(prior: Distribution, proposed: Distribution, weight: float) -> Distribution:
    return (1 - weight) * prior + weight * proposed


def learn(trials: Sequence[Trial], scale: Scale) -> float:
    """The model's weight: the chance that it beats the prior, up to an equal share; or more, if the trials show more.

    A few dozen trials cannot measure a good model's small gain, but they soon show up a poor one.
    """
    if len(trials) < _FEWEST_TRIALS:
        return 0.0
    priors, proposed, labels = map(np.array, zip(*trials, strict=True))
    chance = _chance_of_gain(priors, proposed, labels, scale)
    return max(min(chance, 0.5), _shrunk_slope(priors, proposed, labels, scale))


def _chance_of_gain(priors: Distribution, proposed: Distribution, labels: NDArray[np.float64], scale: Scale) -> float:
    """That the model's median has the smaller absolute error, from the t distribution. 0 if the two never differ."""
    before, after = (np.abs(quantile(each, 0.5, scale) - labels) for each in (priors, proposed))
    gains = before - after
    if not gains.std():
        return float(gains.mean() > 0)
    return float(stdtr(len(gains) - 1, gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains))))


def _shrunk_slope(priors: Distribution, proposed: Distribution, labels: NDArray[np.float64], scale: Scale) -> float:
    """The weight with the least ranked probability score, a least-squares slope, after James-Stein shrinkage."""
    errors = (scale.points >= scale.nearest(labels)[:, None]) - priors.cumsum(axis=1)
    moves = (proposed - priors).cumsum(axis=1)
    gains, sizes = (errors * moves).sum(axis=1), np.square(moves).sum(axis=1)
    if gains.sum() <= 0:
        return 0.0
    best = gains.sum() / sizes.sum()
    variance = np.square(gains - best * sizes).sum() / sizes.sum() ** 2
    return float(np.clip(best - variance / best, 0, 1))
