"""The window as the grammar sees it, and what a text has said so far."""

from dataclasses import dataclass, field
from typing import NamedTuple

from balmslab import evidence
from balmslab.claims.amounts import Amount, conversion, unit_name
from balmslab.claims.grammar.calendar import Calendar, when
from balmslab.claims.grammar.mentions import Mentions
from balmslab.claims.grammar.parts import Part
from balmslab.claims.grammar.phrase import Subject, When
from balmslab.claims.lexicon import CHANNEL_WORDS
from balmslab.claims.typed import Days
from balmslab.data.channels import VOCABULARY
from balmslab.evidence import Series, Window

_FAR = 3  # a figure this many times beyond a channel's values is taken to be about something else


class Said(NamedTuple):
    """What a sentence leaves for the next: its parts, the channels and the time last named, and its single days.

    ``history`` is every single day that the text has named, the last named first, and ``stated`` its last two
    parts with a figure.
    """

    parts: tuple[Part, ...] = ()
    subjects: tuple[Subject, ...] = ()
    time: When | None = None
    days: Days = ()
    history: Days = ()
    stated: tuple[Part, ...] = ()


@dataclass
class Context:
    """``parts`` are those of the sentence in hand. It is ``restricted`` if it picks out days in words not understood,
    and the days that it has ``excepted`` are None if it does not name them. Once a text has spoken of some ``chosen``
    days, such as the similar ones, any later figure may be of those.
    """

    window: Window
    mentions: Mentions
    said: Said = field(default_factory=Said)
    parts: list[Part] = field(default_factory=list)
    heading: When | None = None
    restricted: bool = False
    chosen: bool = False
    excepted: Days | None = ()
    _extents: dict[str, tuple[float, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.calendar = Calendar(self.window)
        self.days: Days = self.calendar.days
        self.whole = when(self.days, kind="whole")
        self.present = self.window.names
        rated = [series.name for series in self.window.channels if series.scale]
        self.report = Subject(tuple(rated), loose=len(rated) > 1, report=True) if rated else None

    def implied_subject(self, amount: Amount) -> Subject | None:
        """The channel that a unit gives away: "bpm", or the unit of just one of the user's channels."""
        if names := CHANNEL_WORDS["implied"].get(amount.unit):
            return self.mentions.localise(Subject(tuple(names.split())))
        if amount.unit in ("", "min", "h", "%", "points"):
            return None
        own = tuple(series.name for series in self.window.channels if unit_name(series.unit) == amount.unit)
        return Subject(own) if len(own) == 1 and amount.unit != evidence.CLOCK else None

    def channels(self, subject: Subject, amount: Amount | None = None, *, level: bool = True) -> list[str]:
        """The channels that a subject can mean, given a figure stated about it: a ``level``, or a difference.

        One that the window lacks is returned only if it has none that the subject could mean.
        """
        present = [name for name in subject.names if name in self.present]
        if present and (amount is None or (not level and amount.unit in ("%", "ratio", "sd"))):
            return present if subject.loose else present[:1]
        if present and amount:
            fitting = [name for name in present if self._fits(amount, name, level)]
            if not amount.unit and (counters := [name for each in present if (name := self.mentions.counter(each))]):
                return counters[:1] if amount.step == 1 and amount.value <= 2 * len(self.days) else fitting
            if fitting or not amount.unit or any(amount.in_unit_of(self.window[name]) for name in present):
                return sorted(fitting, key=lambda name: not self._spans(amount, name))
        if subject.loose and not (amount and amount.unit):
            return []
        absent = (name for name in subject.names if name not in self.present)
        return [name for name in absent if not amount or not level or _may_measure(amount, name)][:1]

    def series(self, subject: Subject) -> Series | None:
        """The likeliest of a subject's channels that the window has."""
        return next((self.window[name] for name in subject.names if name in self.present), None)

    def days_of(self, time: When, name: str) -> list[Days]:
        """The sets of days that a time means for one channel. Its last days may end with its last reading."""
        options = list(time.options)
        if name not in self.present or not (recorded := tuple(self.window[name].recorded)):
            return options
        if time.readings:
            if self.mentions.is_rare(name, self.window):  # "the last two" of naps
                recorded = evidence.days_where(self.window[name], bool) or recorded
            own = recorded[-time.readings :] if time.readings > 0 else recorded[: -time.readings]
            return [own] if time.kind == "exact" else [own, *options]
        if time.trailing and recorded[-1] < self.days[-1]:
            options += [tuple(day - 1 for day in days if day > 1) for days in options if days[-1] > 1]
        return options

    def day_of_extreme(self, subject: Subject, direction: int) -> When | None:
        series = self.series(subject)
        found = series and (evidence.peak if direction > 0 else evidence.trough)(series)
        return when(*([day] for day in found.days)) if found else None

    def recalled(self) -> list[Days]:
        """What "the similar days" are likeliest to be: the last three, or two, earlier days that the text named."""
        named = self.named_days()
        return [tuple(sorted(named[:count])) for count in (3, 2) if len(named) >= count]

    def named_days(self) -> Days:
        """The single days before the last that the text has named, up to this sentence's end. The latest is first."""
        times = (time for part in self.parts for time in part.whens if time.is_day or time.kind == "listed")
        days = [day for time in times for day in time.days][::-1] + list(self.said.history)
        return tuple(day for day in dict.fromkeys(days) if day != self.days[-1])

    def other_than(self, days: Days) -> Days:
        return tuple(sorted(set(self.days).difference(days)))

    def recorded(self, name: str, days: Days) -> Days:
        values = self.window[name].recorded if name in self.present else {}
        return tuple(day for day in days if day in values)

    def extent(self, name: str) -> tuple[float, float]:
        """The lowest and highest magnitude of a channel; zeros for one that is absent or empty."""
        if name not in self._extents:
            values = list(map(abs, self.window[name].recorded.values())) if name in self.present else []
            self._extents[name] = min(values, default=0), max(values, default=0)
        return self._extents[name]

    def is_total(self, amount: Amount, name: str) -> bool:
        """Whether a figure is too large for one day of a channel that adds up."""
        stated = amount.in_unit_of(self.window[name]) if name in self.present else None
        return stated is not None and self.mentions.adds(name) and stated.value > 1.7 * self.extent(name)[1]

    def is_rated(self, name: str) -> bool:
        return name in self.present and self.window[name].scale is not None

    def _spans(self, amount: Amount, name: str) -> bool:
        stated, (low, high) = amount.in_unit_of(self.window[name]), self.extent(name)
        return stated is not None and low <= abs(stated.value) <= high

    def _fits(self, amount: Amount, name: str, level: bool) -> bool:
        """Whether a figure is in the channel's unit, and of a size that it could have."""
        series = self.window[name]
        stated = amount.in_unit_of(series) if level else amount.as_size_in(series)
        if stated is None:
            return False
        (low, high), value = self.extent(name), abs(stated.value)
        rating = self.report and not amount.unit and amount.step == 1 and amount.value < 6
        if level and rating and stated.value != amount.value:  # a bare 4 is a rating sooner than a number of hours
            return False
        if series.scale:
            return value <= 2 * series.scale.max
        if not level or not high:
            return True
        if series.unit == evidence.CLOCK:
            return (
                min(series.recorded.values()) - _FAR * 60 <= stated.value <= max(series.recorded.values()) + _FAR * 60
            )
        days = len(series) if self.mentions.adds(name) else 1
        return value <= _FAR * high * days and (value >= low / _FAR or (high < 100 and low < high / 3))


def _may_measure(amount: Amount, name: str) -> bool:
    return name not in VOCABULARY or conversion(amount.unit, unit_name(VOCABULARY[name].units)) is not None
