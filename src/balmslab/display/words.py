"""Figures and findings, written for a reader."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import pandas as pd

SIMULATED = "SIMULATED DATA: these figures are about no real person, and show only that the method works."
_MOST_NAMED = 5
_LONGEST = 90
_NOTHING = 1e-12  # the rounding errors of sums


class Text(str):
    """A string that a notebook shows as it is: no quotes, and never as HTML."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Verdict:
    """What one setting or judge shows. Each finding is a kind, by which the report colours it, and a sentence."""

    title: str
    comparator: str
    findings: list[tuple[str, str]]

    def __str__(self) -> str:
        return "\n".join([self.title, f"  {self.comparator}", *(f"  - {text}" for _, text in self.findings)])


class Verdicts(list[Verdict]):
    def __repr__(self) -> str:
        return "\n\n".join(map(str, self))


def number(value: float, signed: bool = False, beside: float = 0) -> str:
    """Three decimals, or one if it or the figure ``beside`` it reaches 10. What would round to 0 gets more."""
    if pd.isna(value):
        return ""
    digits = 1 if abs(value) >= 10 or beside >= 10 else 3
    while abs(value) > _NOTHING and not round(value, digits):
        digits += 1
    return f"{round(value, digits) + 0.0:{'+' if signed else ''}.{digits}f}"  # adding 0.0 turns -0.0 into 0.0


def interval(row: Any, name: str, signed: bool = False) -> str:
    """A column's value, with its interval unless that was withheld."""
    numbers = [getattr(row, name + suffix) for suffix in ("", "_low", "_high")]
    value, low, high = (number(each, signed, beside=max(map(abs, numbers))) for each in numbers)
    return f"{value} ({low} to {high})" if low else value


def percent(share: float) -> str:
    return "" if pd.isna(share) else f"{share:.0%}"


def listed(words: list[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def wrapped(name: str, width: int) -> str:
    """On several lines, and broken only at spaces, since a model's name is full of hyphens."""
    return textwrap.fill(name, width, break_on_hyphens=False)


def some(things: list[str]) -> str:
    rest = len(things) - _MOST_NAMED
    return listed([*things[:_MOST_NAMED], f"{rest} more"] if rest > 1 else things)


def from_to(before: Any, after: Any) -> str:
    """Two values on one line, quoted and escaped. Long texts are cut down to where they part."""
    if isinstance(before, str) and isinstance(after, str) and max(len(before), len(after)) > _LONGEST:
        before, after = _where_they_part(before.split(" "), after.split(" "))
    return f"{_written(before)} in A, {_written(after)} in B"


def differing(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[str]:
    """The keys whose values differ, one that is absent counting as None."""
    return [key for key in {**a, **b} if a.get(key) != b.get(key)]


def _where_they_part(before: list[str], after: list[str]) -> tuple[str, str]:
    parting = next((at for at, (one, other) in enumerate(zip_longest(before, after)) if one != other), 0)
    start = max(parting - 4, 0)
    first, second = (" ".join(["...", *words[start:]] if start else words) for words in (before, after))
    return _cut(first), _cut(second)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + " ..."


def _written(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "none" if value is None else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
