"""How large a study has to be, given how much a pilot's paired differences vary."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from balmslab.stats.intervals import MIN_PEOPLE


def variance_components(values: NDArray[np.float64], people: NDArray[np.intp]) -> tuple[float, float]:
    """Between people and within them, by one-way ANOVA. With one case each, all counts as between."""
    counts = np.bincount(people)
    means, total = np.bincount(people, values) / counts, len(values)
    within = np.square(values - means[people]).sum() / max(total - len(counts), 1)
    among = counts @ np.square(means - values.mean()) / (len(counts) - 1)
    usual_count = (total - counts @ counts / total) / (len(counts) - 1)
    return max(float((among - within) / usual_count), 0.0), float(within)


def people_needed(gain: float, variance: float) -> int:
    """For a two-sided t test at 5% to find ``gain`` four times in five, given the variance of one person's mean."""
    least = int((ndtri(0.975) + ndtri(0.8)) ** 2 * variance / gain**2)
    people = max(least, MIN_PEOPLE) + np.arange(10)
    detectable = (stdtrit(people - 1, 0.975) + stdtrit(people - 1, 0.8)) * np.sqrt(variance / people)
    return int(people[np.argmax(detectable <= gain)])
