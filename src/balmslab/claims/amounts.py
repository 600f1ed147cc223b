"""A number as a text states it, and when a true value bears it out."""

import operator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from balmslab import evidence
from balmslab.claims.lexicon import NUMBERS, expand
from balmslab.evidence import CLOCK, Series
from balmslab.evidence.clock import DAY

_HEDGE = 0.05
_JUST = 0.15  # how far "just over" reaches
_HEDGED_MINUTES = 20  # how far "around 22:30" reaches
_EPSILON = 1e-9
_BOUNDS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_BOUND_WORDS = {">": "above", ">=": "at least", "<": "below", "<=": "at most"}
_UNIT_NAMES = {" ".join(words): unit for unit, entries in NUMBERS["units"].items() for words in expand(entries)}
_COUNTED = ("", "count", "steps", "score", "index", "n")


@dataclass(frozen=True)
class Amount:
    """A stated figure. ``step`` is the precision shown: 0.1 for "7.2", 1000 for "12k".

    ``bound`` is one of ``>``, ``>=``, ``<`` and ``<=`` for a threshold, and ``upper`` closes a range that starts at
    ``value``. Besides real units there are ``ratio``, ``sd``, ``rating`` (as in "4 out of 5"), ``clock`` for a time of
    day, and ``h:mm`` for "6:37", which may be that or a duration. An amount that is ``worded``, like "doubled" or "a
    third", has no digits to cut. A count of days may be ``out_of`` so many.
    """

    value: float
    unit: str = ""
    step: float = 1
    hedged: bool = False
    bound: str = ""
    upper: float | None = None
    worded: bool = False
    out_of: float | None = None
    upper_step: float | None = None
    twelve_hour: bool = False  # whether a time such as "6:30" leaves its half of the day open

    @property
    def is_point(self) -> bool:
        return not self.bound and self.upper is None

    @property
    def ends(self) -> tuple["Amount", "Amount"]:
        """The two ends of a range, each as a figure of its own."""
        low = replace(self, upper=None, upper_step=None)
        return low, low if self.upper is None else replace(low, value=self.upper, step=self.upper_step or self.step)

    @property
    def is_round(self) -> bool:
        """Whether it could be a bound chosen for its roundness, as in "between 7 and 9 hours" or "under 60"."""
        if self.step >= 30 or self.hedged:
            return True
        return self.value >= 10 and self.value % (5 * 10 ** (len(str(int(self.value))) // 2 - 1)) == 0

    def holds(self, true: float) -> bool:
        """Whether the figure is ``true`` rounded or cut to the precision shown or, when hedged, within 5% of it."""
        if self.bound:
            reach = 2 * _HEDGED_MINUTES if self.unit == CLOCK else _JUST * abs(self.value)
            near = not self.hedged or abs(true - self.value) <= reach
            return near and _BOUNDS[self.bound](round(true - self.value, 9), 0)
        low, high = self._limits
        return low <= true <= high

    @cached_property
    def _limits(self) -> tuple[float, float]:
        if self.upper is None:
            return self._around(self.value)
        first, last = self.ends
        return first._limits[0], last._limits[1]

    def _around(self, stated: float) -> tuple[float, float]:
        """The lowest and highest values that a figure can stand for."""
        if self.unit == CLOCK:
            slack = max(self.step / 2, _HEDGED_MINUTES if self.hedged else 0) + _EPSILON
            return stated - slack, stated + max(slack, self.step - 2 * _EPSILON)
        size, hedge = abs(stated), _HEDGE if self.hedged else 0
        # The zeros of "8,400" show no precision. Those of "8,000" may come of cutting to hundreds, but no further.
        zeros = next((unit for unit in (1000, 100, 10) if size % unit == 0), 0) if size >= 1000 else 0
        rounding = max(self.step, zeros) / 2
        cut = 0 if self.worded else max(self.step, min(zeros, 100)) - 2 * _EPSILON
        low = min(size - rounding, size / (1 + hedge)) - _EPSILON
        high = max(size + rounding, size + cut, size / (1 - hedge)) + _EPSILON
        return (low, high) if stated >= 0 else (-high, -low)

    def in_unit_of(self, series: Series) -> "Amount | None":
        """The same figure in the channel's unit, or None if it measures something else."""
        target = unit_name(series.unit)
        if target == CLOCK:
            return self._as_time_of_day(series)
        return self._converted(self.unit or _understood_unit(self.value, target, series), target, series)

    def as_size_in(self, series: Series) -> "Amount | None":
        """The same, for a difference or a spread. That between two times of day is a duration."""
        target = unit_name(series.unit)
        target = "min" if target == CLOCK else target
        return self._converted(self.unit or target, target, series)

    def _as_time_of_day(self, series: Series) -> "Amount | None":
        """On the turn of the clock nearest to the channel's. A bedtime of "11:30" is 23:30."""
        if self.unit not in (CLOCK, "h:mm"):
            return None
        centre = evidence.mean(series) or 0
        ends = (self.value, self.value if self.upper is None else self.upper)
        period = DAY / 2 if self.twelve_hour else DAY
        low, high = sorted(evidence.nearest_turn(end, centre, period) for end in ends)
        return replace(self, value=low, unit=CLOCK, upper=None if self.upper is None else high)

    def _converted(self, unit: str, target: str, series: Series) -> "Amount | None":
        factor = conversion(unit, target, rated=series.scale is not None)
        if factor is None:
            return None
        if unit == "%" and not target and series.scale is None and _top(series) <= 1:
            factor = 0.01
        if factor == 1 and self.unit == target:
            return self
        upper, upper_step = (None if each is None else each * factor for each in (self.upper, self.upper_step))
        value, step = self.value * factor, self.step * factor
        return Amount(value, target, step, self.hedged, self.bound, upper, self.worded, upper_step=upper_step)

    def __str__(self) -> str:
        write = time_of_day if self.unit in (CLOCK, "h:mm") else figure
        text = write(self.value) if self.upper is None else f"{write(self.value)} to {write(self.upper)}"
        lead = _BOUND_WORDS.get(self.bound, "about" if self.hedged else "")
        return with_unit(f"{lead} {text}".strip(), self.unit)


@lru_cache(maxsize=256)
def unit_name(written: str) -> str:
    """The grammar's name for a channel's unit; a unit that it does not know keeps its own."""
    unit = written.strip().lower().removesuffix("/day").removesuffix("/night")
    return "" if unit in _COUNTED else _UNIT_NAMES.get(unit.replace("°", "° "), unit) if unit != "m" else unit


def conversion(unit: str, target: str, *, rated: bool = False) -> float | None:
    """What a figure in ``unit`` is multiplied by to be in ``target``, or None if it cannot be."""
    if unit in ("", target) or (unit, target) in (("times", ""), ("points", ""), ("points", "%")):
        return 1
    if unit in ("rating", "points") and rated:
        return 1
    if unit == "rating" and target in ("", "points"):
        return 1
    if unit == "h:mm":
        return conversion("min", target)
    for factors in NUMBERS["conversions"].values():
        if unit in factors and target in factors:
            return factors[unit] / factors[target]
    return None


def figure(value: float) -> str:
    """A number for a person to read: 8,123, 61.5 or 0.74."""
    digits = 0 if abs(value) >= 1000 else 1 if abs(value) >= 10 else 2
    text = f"{value:,.{digits}f}"
    return text.rstrip("0").rstrip(".") if digits else text


def time_of_day(minutes: float) -> str:
    """Minutes after any midnight, as 06:37."""
    return "{:02}:{:02}".format(*divmod(round(minutes) % DAY, 60))


def with_unit(text: str, unit: str) -> str:
    if unit in ("", "rating", "points", "times", CLOCK, "h:mm"):
        return text
    return text + unit if unit in ("%", "°") else f"{text} {'times' if unit == 'ratio' else unit}"


def _understood_unit(value: float, target: str, series: Series) -> str:
    """A bare "slept 7.5" means hours, though the channel is in minutes."""
    return "h" if target == "min" and 0 < value <= 16 and (evidence.mean(series) or 0) > 150 else target


def _top(series: Series) -> float:
    highest = evidence.peak(series)
    return highest.value if highest else 0
