"""The result of testing one claim, and the words that reasons are made of."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from balmslab import evidence
from balmslab.claims.amounts import figure, time_of_day, unit_name, with_unit
from balmslab.claims.findings import Verdict
from balmslab.evidence import CLOCK, Series

_MOST_RUNS = 5


class Outcome(NamedTuple):
    verdict: Verdict
    reason: str
    stated: float | None = None
    true: float | None = None
    days_off: int | None = None
    days: tuple[int, ...] | None = None  # those that decided it, if not all of the claim's


def unverifiable(reason: str) -> Outcome:
    return Outcome("unverifiable", reason)


def other_unit(series: Series) -> Outcome:
    return unverifiable(f"the figure is not in a unit of {series.label}")


def too_few(series: Series, days: Iterable[int]) -> Outcome:
    return unverifiable(f"{series.label} has too few readings on {name_days(days)}")


def name_days(days: Iterable[int]) -> str:
    """Writes "day 3", "days 1-7" or "days 2, 6-7"."""
    return _name_days(tuple(days))


@lru_cache(maxsize=1024)
def _name_days(days: tuple[int, ...]) -> str:
    runs = evidence.runs(days)
    names = [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs[:_MOST_RUNS]]
    more = f" and {sum(map(len, runs[_MOST_RUNS:]))} more" if runs[_MOST_RUNS:] else ""
    return f"{'day' if sum(map(len, runs)) == 1 else 'days'} {', '.join(names)}{more}" if runs else "no day"


def show(value: float, series: Series) -> str:
    return time_of_day(value) if series.unit == CLOCK else show_size(value, series)


def show_size(value: float, series: Series) -> str:
    return with_unit(figure(value), "min" if series.unit == CLOCK else unit_name(series.unit))


def distance(stated: Iterable[int], true: Iterable[int]) -> int:
    """The fewest days between two sets of days that share none."""
    merged = sorted([(day, 0) for day in stated] + [(day, 1) for day in true])
    return min(b - a for (a, first), (b, second) in pairwise(merged) if first != second)
