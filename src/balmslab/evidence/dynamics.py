"""How a series moves, alone and beside another."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from balmslab.evidence.summaries import mean, readings, standard_deviation
from balmslab.evidence.window import Days, Series

_CLEAR = 2.0  # standard errors that a slope needs to count as a trend
_FEWEST_PAIRS = 4


@dataclass(frozen=True)
class Change:
    """A move from one level to another."""

    before: float
    after: float

    @property
    def difference(self) -> float:
        return self.after - self.before

    @property
    def percent(self) -> float | None:
        """The difference as a percentage of ``before``, or None if that is 0."""
        return 100 * self.difference / abs(self.before) if self.before else None


@dataclass(frozen=True)
class Trend:
    """A least-squares line: its slope a day, its rise from first to last reading, and the slope in standard errors."""

    slope: float
    rise: float
    strength: float

    @property
    def direction(self) -> Literal["up", "down", "flat"]:
        """``flat`` unless the slope is at least two standard errors from zero."""
        return "flat" if abs(self.strength) < _CLEAR else "up" if self.slope > 0 else "down"


@dataclass(frozen=True)
class Shift:
    """A change, and the first day at the new level."""

    day: int
    change: Change


@dataclass(frozen=True)
class Lag:
    """By how many days one series follows another, and their correlation at that delay."""

    days: int
    correlation: float


def change(series: Series, before: Days, after: Days) -> Change | None:
    """From the mean of one set of days to the mean of another. Either may be a single day."""
    old, new = mean(series, before), mean(series, after)
    return None if old is None or new is None else Change(old, new)


def deviation(series: Series, days: Days, baseline: Days) -> float | None:
    """The mean of ``days``, in standard deviations from the baseline's mean. None if the baseline never varies."""
    moved, unit = change(series, baseline, days), standard_deviation(series, baseline)
    return moved.difference / unit if moved and unit else None


def trend(series: Series, days: Days | None = None) -> Trend | None:
    """The line through the readings, which needs three of them."""
    values = readings(series, days)
    if len(values) < 3:
        return None
    x, y = np.array(list(values), dtype=float), np.array(list(values.values()))
    r = _pearson(x, y)
    if r is None:
        return Trend(0.0, 0.0, 0.0)
    slope = r * float(y.std() / x.std())
    strength = r * math.sqrt((len(x) - 2) / (1 - r * r)) if abs(r) < 1 else math.copysign(math.inf, r)
    return Trend(slope, slope * float(x[-1] - x[0]), strength)


def shift(series: Series, days: Days | None = None, *, shortest: int = 2) -> Shift | None:
    """The change point: the split into two levels that leaves the least squared error.

    Each side has at least ``shortest`` readings. A series that never varies has none.
    """
    values = readings(series, days)
    y, shortest = np.array(list(values.values())), max(shortest, 1)
    if len(y) < 2 * shortest or y.min() == y.max():
        return None
    sizes = np.arange(shortest, len(y) - shortest + 1)
    explained = np.cumsum(y - y.mean())[sizes - 1] ** 2 / (sizes * (len(y) - sizes))
    split = int(sizes[explained.argmax()])
    return Shift(list(values)[split], Change(float(y[:split].mean()), float(y[split:].mean())))


def largest_move(series: Series, direction: Literal["up", "down"], days: Days | None = None) -> Shift | None:
    """The largest rise or fall from one day to the next, both recorded; the earliest if several tie."""
    values, sign = readings(series, days), 1 if direction == "up" else -1
    moves = [Shift(day, Change(values[day - 1], value)) for day, value in values.items() if day - 1 in values]
    best = max(moves, key=lambda move: sign * move.change.difference, default=None)
    return best if best and sign * best.change.difference > 0 else None


def correlation(leader: Series, follower: Series, delay: int = 0, days: Days | None = None) -> float | None:
    """Pearson's r between ``leader`` on each of ``days`` and ``follower`` ``delay`` days later.

    None with fewer than four pairs, or if either side never varies.
    """
    later = readings(follower)
    pairs = [(value, later[day + delay]) for day, value in readings(leader, days).items() if day + delay in later]
    return _pearson(*np.array(pairs).T) if len(pairs) >= _FEWEST_PAIRS else None


def lag(leader: Series, follower: Series, most: int = 3) -> Lag | None:
    """The delay, from 0 to ``most`` days, with the strongest correlation of either sign; the shortest if tied."""
    found = [Lag(delay, r) for delay in range(most + 1) if (r := correlation(leader, follower, delay)) is not None]
    return max(found, key=lambda entry: round(abs(entry.correlation), 9), default=None)


def _pearson(x: NDArray[np.float64], y: NDArray[np.float64]) -> float | None:
    if x.min() == x.max() or y.min() == y.max():
        return None
    x, y = x - x.mean(), y - y.mean()
    norm = math.sqrt(x @ x) * math.sqrt(y @ y)
    return max(-1.0, min(1.0, float(x @ y) / norm)) if norm else None
