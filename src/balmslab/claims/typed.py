"""Typed claims: what a text says about a window, in a form that code can verify.

Days count from 1. A direction is that of the numbers: 1 for up, -1 for down, 0 for no change.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from balmslab.claims.amounts import Amount

Days = tuple[int, ...]
Dimension = Literal["C1", "C2", "C3", "C4", "C5", "C6"]
Statistic = Literal["reading", "mean", "total", "median", "mode", "spread", "width", "slope"]
Summary = Literal["mean", "total", "median"]
Quantifier = Literal["all", "none", "most", "some", "few", "count", "run"]


@dataclass(frozen=True)
class Claim:
    """That a channel shows something on some days. Alone, it is wrong only if the window lacks the channel."""

    channel: str
    days: Days


@dataclass(frozen=True)
class Value(Claim):
    """A statistic of the days. A ``reading`` is the value of any one of them, and ``width`` is highest minus lowest."""

    amount: Amount
    statistic: Statistic = "reading"


@dataclass(frozen=True)
class Attainable(Claim):
    """Some of the days could have this mean: it lies within their range or, if ``typical``, their middle half."""

    amount: Amount
    typical: bool = False


@dataclass(frozen=True)
class Readings(Claim):
    """A recited list. It is the days' readings in order if ``complete``, and otherwise some of them."""

    amounts: tuple[Amount, ...]
    complete: bool = True


@dataclass(frozen=True)
class Attested(Claim):
    """Each figure is the mean of the window, or of a week or a half of it, or else one of its ``readings``.

    With an empty ``channel``, each may be of any.
    """

    amounts: tuple[Amount, ...]
    readings: bool = True


@dataclass(frozen=True)
class Average(Claim):
    """``amount`` is the mean of figures that the text has just given."""

    amount: Amount
    figures: tuple[Amount, ...]


@dataclass(frozen=True)
class Intraday(Claim):
    """On one of the days, the total by a ``time`` in minutes after midnight, or the value at it."""

    amount: Amount
    time: float
    cumulative: bool


@dataclass(frozen=True)
class Length(Claim):
    """The mean length of the events, such as naps, that the channel ``counts`` counts."""

    amount: Amount
    counts: str


@dataclass(frozen=True)
class SameDay(Claim):
    """Two names, as in "Monday (day 7)", are of one day: one of the ``days`` is among the ``others``."""

    others: Days


@dataclass(frozen=True)
class Range(Claim):
    """The lowest and highest values are the ends of ``amount``. Unless it is ``tight``, a round end is only a bound."""

    amount: Amount
    tight: bool = True


@dataclass(frozen=True)
class Count(Claim):
    """How many of the days have a value that fits ``amount``. A ``count`` or a ``run`` gives its ``number``."""

    amount: Amount
    quantifier: Quantifier
    number: Amount | None = None


@dataclass(frozen=True)
class Extreme(Claim):
    """The highest (1) or lowest (-1) value ``within`` some days falls on one of ``days``.

    With no ``days`` it may fall anywhere. With a ``rank`` of 3, it is one of the three most extreme.
    """

    direction: int
    within: Days
    amount: Amount | None = None
    rank: int = 1


@dataclass(frozen=True)
class Passage(Claim):
    """Within the days, the channel is at ``first`` and later at ``second``.

    Given the days ``before``, ``first`` is their mean or total, and ``second`` is that of the days.
    """

    first: Amount
    second: Amount
    before: Days = ()


@dataclass(frozen=True)
class Change(Claim):
    """How the days compare with those ``before``. The ``size`` is in the channel's unit, a percentage or a ratio.

    ``ends`` are the two levels, where the text gave them: a size may be worked out from these rounded figures.
    With no days, it is only these that are compared. ``statistics`` summarise the days before and the days.
    ``emphasis`` is 1 for "sharply" and -1 for "slightly".
    """

    before: Days
    direction: int | None
    size: Amount | None = None
    statistics: tuple[Summary, Summary] = ("mean", "mean")
    ends: tuple[Amount, Amount] | None = None
    emphasis: int = 0


@dataclass(frozen=True)
class Contrast(Claim):
    """The days' mean or spread is greater (1) or less (-1) than that of ``other`` on ``other_days``."""

    other: str
    other_days: Days
    direction: int
    statistic: Literal["mean", "spread"]


@dataclass(frozen=True)
class Level(Claim):
    """The days are high (1) or low (-1) for this person."""

    direction: int


@dataclass(frozen=True)
class Trend(Claim):
    """The drift over the days, or its absence if ``denied``. If ``stepwise``, it holds from each day to the next.

    ``run`` limits a stepwise trend to that many days in a row. A ``consistent`` channel also varies little.
    """

    direction: int
    stepwise: bool = False
    run: int | None = None
    denied: bool = False
    consistent: bool = False


@dataclass(frozen=True)
class Jump(Claim):
    """The largest rise or fall from one day to the next arrives on one of the days."""

    direction: int


@dataclass(frozen=True)
class Gap(Claim):
    """How many of the days are missing, or else ``recorded``. An empty ``channel`` means every channel, or all from
    one ``source``, such as the wearable.
    """

    quantifier: Quantifier
    number: Amount | None = None
    recorded: bool = False
    source: str = ""


@dataclass(frozen=True)
class Link(Claim):
    """``other`` moves with (1), against (-1) or apart from (0) the channel, ``delay`` days later. ``amount`` is r."""

    other: str
    direction: int | None
    delay: int = 0
    amount: Amount | None = None


@dataclass(frozen=True)
class Wording(Claim):
    """Words put the ``amount``, or else the days' mean, toward the top (1) or bottom (-1) of a self-report's scale."""

    direction: int
    amount: Amount | None = None


@dataclass(frozen=True)
class Statement:
    """A stretch of text, and the claims that it makes.

    Its ``meanings`` are what its words say: one claim, or a few where the words leave a choice, as between a week's
    mean and its total. It is confirmed if one holds, though a bare direction must also be ``sure``. It is refuted if
    all fail, it is ``sure``, and none of its ``alternatives`` holds: those are what it might mean on days or a channel
    that it does not name, so they can withhold a verdict and never give one. With no meanings it is unread, for the
    ``reason`` given.

    ``rests_on`` holds the starts of statements whose figures this one compares; their faults are not reported again.
    An ``implied`` statement is reported only when it fails.
    """

    start: int
    end: int
    meanings: tuple[Claim, ...]
    alternatives: Iterable[Claim] = ()
    sure: bool = True
    implied: bool = False
    dimension: Dimension | None = None
    rests_on: tuple[int, ...] = ()
    reason: str = "could not be read as a claim about the window"
