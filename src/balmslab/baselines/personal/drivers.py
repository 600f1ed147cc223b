"""What moved a prediction."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
from scipy.special import expit

from balmslab.baselines.personal.sensors import SPANS, recorded_days
from balmslab.baselines.personal.smoothing import Array, days_ago
from balmslab.baselines.personal.terms import Terms
from balmslab.cases.case import Case

_NOTHING = 1e-12


@dataclass(frozen=True)
class Driver:
    """One input's part in the distance from ``Personal.reference`` to a prediction's estimate.

    Attributes:
        kind: ``history`` stands for all of the person's earlier reports together.
        name: The channel or item. It is empty for the history and the weekday.
        days: The window's days that it rests on, numbered from 1. The history also reaches back before the window,
            and may have no day in it.
        effect: In points of the scale; positive raises the estimate.
    """

    kind: Literal["history", "weekday", "item", "channel"]
    name: str
    days: tuple[int, ...]
    effect: float


def attribute(case: Case, terms: Terms, weights: Array, shifts: Array) -> list[Driver]:
    """The drivers of one case, largest first. ``shifts`` is each channel and span's part in the sensors' column."""
    log_odds = terms.values[0] * weights
    start, end = log_odds[:, terms.kind == "reference"].sum(axis=1), log_odds.sum(axis=1)
    effects = case.scale.step * _secant_slope(start, end) @ log_odds

    def total(kind: str, name: str = "") -> float:
        return float(effects[(terms.kind == kind) & (terms.name == name)].sum())

    today, reported = (case.lookback,), np.unique(case.lookback - days_ago(case))
    drivers = [
        Driver("history", "", tuple(reported[reported > 0].tolist()), total("history")),
        Driver("weekday", "", today, total("weekday")),
        *(Driver("item", item, today, total("item", item)) for item in case.items),
    ]
    if shifts.sum():
        shares = (shifts * total("channel") / shifts.sum()).tolist()
        for (channel, span), share in zip(product(case.daily, SPANS), shares, strict=True):
            drivers.append(Driver("channel", channel, recorded_days(case, channel, span), share))
    return sorted((driver for driver in drivers if abs(driver.effect) > _NOTHING), key=lambda one: -abs(one.effect))


def _secant_slope(start: Array, end: Array) -> Array:
    """The probability gained for each unit of log odds, on the straight way from ``start`` to ``end``.

    Parts that add up in log odds add up in probability too once multiplied by this (their Aumann-Shapley values).
    """
    moved = np.abs(end - start) > 1e-6
    return np.divide(expit(end) - expit(start), end - start, out=expit(start) * expit(-start), where=moved)
