"""What a text has said so far, and which channel a figure belongs to."""

from dataclasses import dataclass, field

from balmslab import evidence
from balmslab.claims.amounts import Amount, conversion, unit_name
from balmslab.claims.grammar.calendar import Calendar, when
from balmslab.claims.grammar.mentions import Mentions
from balmslab.claims.grammar.phrase import Phrase, Subject, When
from balmslab.claims.lexicon import CHANNEL_WORDS
from balmslab.claims.typed import Days
from balmslab.data.channels import CHANNELS
from balmslab.evidence import Series, Window

_FAR = 5  # a figure this many times beyond a channel's values is taken to be about something else


@dataclass(frozen=True)
class Point:
    """A figure and its days."""

    subject: Subject
    time: When
    amount: Amount


@dataclass(frozen=True)
class Pair:
    """The two things last compared, for "that is a 20% rise". Either the days or the figures may be unknown."""

    subject: Subject
    options: tuple[tuple[Days, Days], ...]
    ends: tuple[Amount, Amount] | None = None

    @classmethod
    def of(cls, *points: Point) -> "Pair":
        first, second = sorted(points, key=lambda point: point.time.days[-1])
        ends = (first.amount, second.amount) if first.amount.is_point and second.amount.is_point else None
        return cls(second.subject, ((first.time.days, second.time.days),), ends)


@dataclass
class Context:
    """The window, and what later clauses may leave unsaid: the subject, the time and the pair last compared."""

    window: Window
    mentions: Mentions
    subjects: tuple[Subject, ...] = ()
    listed: tuple[Subject, ...] = ()
    subject_is_near: bool = False
    subject_is_contested: bool = False
    discussed: tuple[Subject, ...] = ()
    time: When | None = None
    heading: When | None = None
    scene: When | None = None
    time_is_near: bool = False
    time_is_fronted: bool = False
    pair: Pair | None = None
    point: Point | None = None
    sentence_times: list[When] = field(default_factory=list)
    sentence_figures: list[Phrase] = field(default_factory=list)
    excepted: When | None = None
    weekly: bool = False
    restricted: bool = False
    sentence_cues: frozenset[str] = frozenset()
    sentence_subjects: tuple[Subject, ...] = ()
    sentence_channels: tuple[str, ...] = ()
    _extents: dict[str, tuple[float, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.calendar = Calendar(self.window)
        self.days: Days = self.calendar.days
        self.whole = when(self.days, kind="whole")
        self.present = self.window.names

    def start_sentence(self, phrases: list[Phrase], heading: When | None) -> None:
        """The time of a ``heading`` counts as one that opens the sentence. One named with no channel sets the scene."""
        self.sentence_times = [phrase.when for phrase in phrases if phrase.when and phrase.when.is_definite]
        self.sentence_figures = [phrase for phrase in phrases if "number" in phrase.tags and "size" not in phrase.tags]
        if self.discussed:
            self.subject_is_contested = not all(map(self.discussed[-1].meets, self.discussed))
        if _opens_with_unknown_label(phrases):
            self.subjects = ()
        self.excepted, self.discussed = None, ()
        self.weekly = "week" in " ".join([phrase.text for phrase in phrases])
        self.sentence_cues = frozenset[str]().union(*[phrase.tags for phrase in phrases])
        self.sentence_subjects = tuple([subject for phrase in phrases for subject in phrase.subjects])
        named = self.subjects + self.sentence_subjects
        names = (name for subject in named for name in subject.names if name in self.present)
        self.sentence_channels = tuple(dict.fromkeys(names))
        self.heading = heading
        if self.sentence_times:
            sets_scene = not self.sentence_subjects and self.sentence_cues.isdisjoint(("number", "predict", "modal"))
            self.scene = self.sentence_times[-1] if sets_scene and self.sentence_times[-1].options else None
        self.subject_is_near = False
        self.time, self.time_is_near, self.time_is_fronted = heading or self.time, bool(heading), bool(heading)

    def implied_subject(self, amount: Amount) -> Subject | None:
        """The channel that a unit gives away: "bpm", or the unit of just one of the user's channels."""
        if names := CHANNEL_WORDS["implied"].get(amount.unit):
            return self.mentions.localise(Subject(tuple(names.split())))
        own = tuple(s.name for s in self.window.channels if s.name not in CHANNELS and unit_name(s.unit) == amount.unit)
        return Subject(own) if len(own) == 1 and amount.unit not in ("", "min", "h", "%", "points") else None

    def channels(self, subject: Subject, amount: Amount | None = None, *, level: bool = True) -> list[str]:
        """The channels that a subject can mean, given a figure stated about it: a ``level``, or the size of a change.

        One that the window lacks is returned only if nothing in the window could be meant.
        """
        present = [name for name in subject.names if name in self.present]
        if amount is None or (not level and amount.unit in ("%", "ratio", "sd")):
            return (present if subject.loose else present[:1]) or ([] if subject.loose else list(subject.names[:1]))
        distances = {name: self._distance(amount, name, level) for name in present}
        if fitting := [name for name in present if distances[name] < _FAR]:
            return sorted(fitting, key=distances.__getitem__)
        convertible = any(amount.in_unit_of(self.window[name]) for name in present)
        if convertible or (not amount.unit and (present or subject.loose)):
            return []
        for name in (name for name in subject.names if name not in self.present):
            if name not in CHANNELS or conversion(amount.unit, unit_name(CHANNELS[name].units)):
                return [name]
        return []

    def series(self, subject: Subject) -> Series | None:
        """The likeliest of a subject's channels that the window has."""
        return next((self.window[name] for name in subject.names if name in self.present), None)

    def day_of_extreme(self, subject: Subject, direction: int) -> When | None:
        series = self.series(subject)
        found = series and (evidence.peak if direction > 0 else evidence.trough)(series)
        return when(*([day] for day in found.days)) if found else None

    def other_than(self, days: Days) -> Days:
        return tuple(sorted(set(self.days).difference(days)))

    def in_unit(self, amount: Amount, name: str) -> Amount | None:
        return amount.in_unit_of(self.window[name]) if name in self.present else None

    def extent(self, name: str) -> tuple[float, float]:
        """The lowest and highest magnitude of a channel; zeros for one that is absent or empty."""
        if name not in self._extents:
            values = list(map(abs, self.window[name].recorded.values())) if name in self.present else []
            self._extents[name] = min(values, default=0), max(values, default=0)
        return self._extents[name]

    def is_total(self, amount: Amount, name: str) -> bool:
        """Whether a figure is too large for one day of a channel that adds up."""
        stated = self.in_unit(amount, name)
        return stated is not None and self.mentions.adds(name) and stated.value > 1.7 * self.extent(name)[1]

    def _distance(self, amount: Amount, name: str, level: bool) -> float:
        """How many times too large or small a figure is: 1 within the channel's values, infinite in another unit."""
        series = self.window[name]
        stated = amount.in_unit_of(series)
        if stated is None:
            return float("inf")
        low, high = self.extent(name)
        value = abs(stated.value)
        if not level or not high or low <= value <= high or series.scale:
            return 1
        if value > high:
            may_be_a_total = self.mentions.adds(name) and value < 2 * high * len(series)
            return min(value / high, _FAR - 1) if may_be_a_total else value / high
        if not value or (high < 100 and low < high / 3):
            return _FAR - 1
        return low / value if amount.unit or high < 1000 else min(low / value, _FAR - 1 if value >= 100 else low)


def _opens_with_unknown_label(phrases: list[Phrase]) -> bool:
    """True of "PVT: 310 ms", which is about something new even though the grammar cannot tell what."""
    return len(phrases) > 2 and phrases[0].has("word") and phrases[1].text == ":"
