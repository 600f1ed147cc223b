"""Synthetic streams, of which there is no end and which need no labels."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from balmslab.agents.figures import number
from balmslab.lens.streams import DAY, Stream

_COMPLETE = 0.35  # of streams have no gap


def invent(like: Stream, rng: np.random.Generator) -> Stream:
    """A stream with the name and length of ``like``, about its mean and spread, and a shape that owes it nothing."""
    shape = _shape(len(like.values), like.minutes, rng)
    spread = (like.scale or 1.0) * rng.lognormal(0, 0.3)
    values = like.offset + spread * (rng.normal() + (shape - shape.mean()) / (shape.std() or 1.0))
    if np.nanmin(like.values) >= 0:
        values = values.clip(min=0)
    written = np.array([float(number(value)) for value in values.tolist()])  # so that digits tell what vectors do
    return replace(like, values=np.where(_gaps(len(values), rng), np.nan, written))


def _shape(count: int, minutes: float, rng: np.random.Generator) -> NDArray[np.float64]:
    """Noise, with a random choice of a slope, a drift, a cycle, a step and a spike. Some are skewed, as counts are."""
    time = np.arange(count)
    period = 7 if minutes == DAY else DAY / minutes
    parts = np.array([
        3.5 * time / count,
        rng.normal(size=count).cumsum() * 2 / count**0.5,
        1.5 * np.sin(2 * np.pi * (time / period + rng.random())),
        2.0 * (time >= rng.integers(count)),
        4.0 * (time == rng.integers(count)),
    ])  # fmt: skip
    weights = rng.normal(size=len(parts)) * (rng.random(len(parts)) < 0.4)
    shape = weights @ parts + rng.normal(size=count) * rng.uniform(0.3, 1.2)
    return np.exp(shape / np.abs(shape).max() * rng.uniform(1, 3)) if rng.random() < 0.3 else shape


def _gaps(count: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Scattered values, and at times a run of them. One value is always kept."""
    if rng.random() < _COMPLETE:
        return np.zeros(count, dtype=bool)
    missing = rng.random(count) < rng.beta(1, 4)
    if rng.random() < 0.4:
        start = rng.integers(count)
        missing[start : start + 1 + int(count * rng.beta(1, 3))] = True
    missing[rng.integers(count)] = False
    return missing
