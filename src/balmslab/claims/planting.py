"""The checker measures itself: change one figure, day or direction of a text, and see whether it finds a new fault.

Places are found by patterns of their own, and not by the grammar, so they take in what it could not read. A change to
words that made no claim, or one that leaves them true, counts as a miss; so recall measured this way errs low.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from balmslab import evidence
from balmslab.claims.checker import check
from balmslab.claims.findings import Finding
from balmslab.claims.lexicon import OPPOSITES, TIMES
from balmslab.evidence import Window

Kind = Literal["figure", "day", "direction"]

_WEEKDAYS, _MONTHS = (TIMES[key].title().split() for key in ("weekdays", "months"))
_MONTH = rf"(?:{'|'.join(_MONTHS + [name[:3] for name in _MONTHS])})"
_PLACE = re.compile(
    rf"""(?P<iso>\d{{4}}-\d\d-\d\d)
    | (?P<date>\b{_MONTH}\ \d{{1,2}}(?:st|nd|rd|th)?\b(?![,.:]\d)|\b\d{{1,2}}(?:st|nd|rd|th)?\ {_MONTH}(?!\w))
    | (?P<span>(?i:\b(?:days|nights|weeks?|wk)\ ?\d+(?:(?:\ ?[-\u2013]\ ?|,\ |\ and\ |\ to\ )\d+\b)*))
    | (?i:\b(?:day|night|d)\ ?)(?P<numbered>\d{{1,3}})\b
    | (?P<weekday>\b(?:{"|".join(_WEEKDAYS)})\b)
    | (?P<relative>(?i:\b(?:yesterday|today|last\ night)\b))
    | (?P<clock>\b\d{{1,2}}:\d\d\b)
    | (?P<hours>\b\d{{1,2}})\ ?(?:h|hours?)\ ?(?:and\ )?\d{{1,2}}(?![\d,.]\d)
    | (?P<ordinal>\d+(?:st|nd|rd|th)\b|(?<=/)\d+|(?<=out\ of\ )\d+)
    | (?P<number>(?<![\w.])(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}})(?:\.\d{{1,9}})?)
    | (?P<word>\b[A-Za-z]+\b)""",
    re.VERBOSE,
)
_UNDER = re.compile(r"(?:under|below|less than|fewer than|at most|[<\u2264])[ ~*]*\Z", re.IGNORECASE)
_OVER = re.compile(r"(?:over|above|more than|at least|[>\u2265])[ ~*]*\Z", re.IGNORECASE)
_DIFFERENT = 0.1  # how far apart two days' values must be for one to be false of the other


@dataclass(frozen=True)
class Place:
    """``text[start:end]``, and what would make it false. It was ``read`` if it lies in a confirmed claim."""

    kind: Kind
    start: int
    end: int
    replacement: str
    read: bool

    def planted_in(self, text: str) -> str:
        """The text with this one fault."""
        return text[: self.start] + self.replacement + text[self.end :]


def places(text: str, window: Window, findings: Sequence[Finding], seed: int | str = 0) -> list[Place]:
    """Each figure, single day and word of direction that lies in a confirmed or unread finding, and in no fault.

    A figure moves by 30%, or a small whole number by 2, an hour figure by 2 and a time of day by 90 minutes. A day
    becomes another of the window, and a direction its opposite.
    """
    rng, found = random.Random(seed), []
    for match in _PLACE.finditer(text):
        group = match.lastgroup or ""
        if group in ("span", "ordinal") or (group == "word" and match[group].lower() not in OPPOSITES):
            continue
        start, end = match.span(group)
        around = [each for each in findings if each.start <= start and end <= each.end]
        if not any(each.counted for each in around) or any(each.is_fault for each in around):
            continue
        confirmed = [each for each in around if each.verdict == "supported"]
        kind: Kind = "direction" if group == "word" else "figure" if group in ("number", "clock", "hours") else "day"
        if kind == "day":
            replacement = _other_day(match, window, confirmed, rng)
        else:
            replacement = _opposite(match[group]) if kind == "direction" else _other_figure(match, rng)
        if replacement and replacement != match[group]:
            found.append(Place(kind, start, end, replacement, bool(confirmed)))
    return found


def plant(text: str, window: Window, *, most: int | None = None, seed: int | str = 0) -> Iterator[tuple[Place, bool]]:
    """Plant faults in a text, one at a time, and check it again.

    Args:
        text: A rationale.
        window: What it is about.
        most: How many of its places to draw at random; all of them by default.
        seed: Of that draw, and of the changes.

    Returns:
        Each place, and whether the checker then found more faults than before.

    >>> from balmslab.claims.planting import plant
    >>> record = {"dates": ["2024-03-04", "2024-03-05"], "channels": [{"name": "steps", "values": [8200, 6100]}]}
    >>> window = balmslab.evidence.Window.from_record(record)
    >>> [(place.kind, caught) for place, caught in plant("Steps fell to 6,100 on day 2.", window)]
    [('direction', True), ('figure', True), ('day', True)]
    """
    findings = check(text, window)
    faults, found = sum(each.is_fault for each in findings), places(text, window, findings, seed)
    if most is not None and most < len(found):
        found = sorted(random.Random(seed).sample(found, most), key=lambda place: place.start)
    for place in found:
        yield place, sum(each.is_fault for each in check(place.planted_in(text), window)) > faults


def _opposite(word: str) -> str:
    other = OPPOSITES[word.lower()]
    return other.capitalize() if word[0].isupper() else other


def _other_figure(match: re.Match[str], rng: random.Random) -> str:
    """Written as the old one was. A threshold moves the way that makes it harder to meet."""
    written, before = match[match.lastgroup or ""], match.string[max(match.start() - 14, 0) : match.start()]
    bounded = _OVER.search(before)
    way = -1 if _UNDER.search(before) else 1 if bounded else rng.choice((-1, 1))
    if match.lastgroup == "clock":
        hours, minutes = written.split(":")
        moved = 60 * int(hours) + int(minutes) + (90 if int(hours) < 3 else -90)  # so that no "pm" runs past 12
        return f"{moved // 60:0{len(hours)}}:{moved % 60:02}"
    value, decimals = float(written.replace(",", "")), len(written.partition(".")[2])
    if not decimals and (value <= 10 or match.lastgroup == "hours"):
        return str(int(value) + (2 if value < 3 else -2 if value in (4, 5) and not bounded else 2 * way))
    if value < 1:
        return f"{value + (0.3 if value < 0.6 else -0.3):.{decimals}f}"
    way = -1 if match.string[match.end() : match.end() + 1] == "%" and value > 75 else way
    return f"{value * (1 + 0.3 * way):{',' if ',' in written else ''}.{decimals}f}"


def _other_day(match: re.Match[str], window: Window, confirmed: list[Finding], rng: random.Random) -> str:
    """Where the claim's day and channel are known, a day on which that channel is plainly different."""
    group, days = match.lastgroup, list(window.days)
    single = next((each for each in confirmed if len(each.days) == len(each.channels) == 1), None)
    if single and single.channels[0] in window:
        series = window[single.channels[0]]
        own = evidence.value_on(series, single.days[0]) or 0
        days = [day for day in days if abs((evidence.value_on(series, day) or 0) - own) > _DIFFERENT * abs(own)] or days
    if group == "weekday":
        days = [day for day in days if day > len(window) - 7]
    elif group == "relative":
        days = [day for day in days if day < len(window) - 1]
    written = (_write_day(match, window, day) for day in days)
    others = [text for text in written if _digits(text) != _digits(match[group or ""])]
    return rng.choice(others) if others else ""


def _digits(day: str) -> list[str]:
    return re.findall(r"\d+", day) or [day]


def _write_day(match: re.Match[str], window: Window, day: int) -> str:
    when = window.dates[day - 1]
    match match.lastgroup:
        case "iso":
            return when.isoformat()
        case "date":
            return f"{_MONTHS[when.month - 1]} {when.day}"
        case "numbered":
            return str(day)
        case "weekday":
            return _WEEKDAYS[when.weekday()]
    possessive = match.string[match.end() : match.end() + 1] in ("'", "\u2019")
    return f"day {day}" if possessive else f"on day {day}"
