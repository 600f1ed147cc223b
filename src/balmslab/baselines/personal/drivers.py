"""What moved a prediction."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

from balmslab.baselines.effects import Effects
from balmslab.baselines.features.design import COLUMNS
from balmslab.baselines.personal.terms import Terms
from balmslab.cases.arrays import Array
from balmslab.cases.batch import OneCase
from balmslab.cases.case import Case

_NOTHING = 1e-12
Kind = Literal["history", "weekday", "item", "channel", "profile"]


@dataclass(frozen=True)
class Driver:
    """One input's part in the distance from ``Personal.reference`` to a prediction's estimate.

    Attributes:
        kind: ``history`` stands for all of the person's earlier reports together, and ``weekday`` includes the time
            of day.
        name: The channel, item or trait. It is empty for the history and the weekday.
        days: The window's days that it rests on, numbered from 1. The history also reaches back before the window,
            and may have no day in it. Nor has a trait, a channel's sub-day readings, or a value that counts by being
            missing.
        effect: In points of the scale; positive raises the estimate.
    """

    kind: Kind
    name: str
    days: tuple[int, ...]
    effect: float


def attribute(aligned: OneCase, terms: Terms, weights: Array, effects: Effects) -> list[Driver]:
    """The drivers of one case, largest first."""
    case, log_odds = aligned.case, terms.values[0] * weights
    start, end = log_odds[:, terms.kind == "reference"].sum(axis=1), log_odds.sum(axis=1)
    moved = case.scale.step * _secant_slope(start, end) @ log_odds

    def total(kind: str, name: str = "") -> float:
        return float(moved[(terms.kind == kind) & (terms.name == name)].sum())

    def shared(kind: str, parts: Array) -> Array:
        return parts * total(kind) / parts.sum() if parts.sum() else parts * 0

    today = () if case.horizon else (case.lookback,)
    found = defaultdict[tuple[Kind, str, tuple[int, ...]], float](float)
    found["history", "", tuple((np.flatnonzero(np.isfinite(case.reported)) + 1).tolist())] = total("history")
    found["weekday", "", today] = total("weekday")
    for item in case.items:
        found["item", item, today] = total("item", item)
    now, levels, traits = effects.parts(aligned)
    for (trait, _), share in zip(traits, shared("profile", np.array([part for _, part in traits])), strict=True):
        found["profile", trait, ()] += share
    now, levels = shared("channel", now), shared("level", levels)
    for place, column in zip(*np.nonzero(now), strict=True):
        channel, span = aligned.channels[place], COLUMNS[column].days
        days = _recorded_days(case, channel, span) if place < aligned.daily_channels else ()
        found["channel", channel, days] += now[place, column]
    for place in np.flatnonzero(levels):
        found["channel", aligned.channels[place], _recorded_days(case, aligned.channels[place])] += levels[place]
    drivers = (Driver(*key, float(effect)) for key, effect in found.items() if abs(effect) > _NOTHING)
    return sorted(drivers, key=lambda driver: -abs(driver.effect))


def _recorded_days(case: Case, channel: str, span: range | None = None) -> tuple[int, ...]:
    """The days of a span, or of the window, on which the channel has a value, numbered from 1 for the oldest."""
    inside = (
        back for back in reversed(range(case.lookback)) if channel in case.daily and (span is None or back in span)
    )
    return tuple(case.lookback - back for back in inside if np.isfinite(case.daily[channel][-1 - back]))


def _secant_slope(start: Array, end: Array) -> Array:
    """The probability gained for each unit of log odds, on the straight way from ``start`` to ``end``.

    Parts that add up in log odds add up in probability too once multiplied by this (their Aumann-Shapley values).
    """
    moved = np.abs(end - start) > 1e-6
    return np.divide(expit(end) - expit(start), end - start, out=expit(start) * expit(-start), where=moved)
