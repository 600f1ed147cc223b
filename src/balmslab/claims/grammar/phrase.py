"""The units that sentences are made of: numbers, times, channels and cues."""

from dataclasses import dataclass, field

from balmslab.claims.amounts import Amount
from balmslab.claims.typed import Days

MOVES = ("up", "down", "improve", "worsen")
COMPARISONS = ("more", "less", "better", "worse")
EXTREMES = ("max", "min", "best", "worst")
LEVELS = ("high", "low", "good", "bad")
DIRECTIONS = (*MOVES, *COMPARISONS, *EXTREMES, *LEVELS)
STATISTICS = ("mean", "total", "median", "mode", "spread")
PREDICATES = (*MOVES, *COMPARISONS, *EXTREMES, "flat", "missing", "range", "together", "opposite")


@dataclass(frozen=True, slots=True)
class When:
    """The sets of days that a time could mean, the likeliest first; none if it lies outside the window.

    ``kind`` is ``exact``, ``listed`` (days named one by one), ``whole``, ``vague`` ("recently") or ``usual`` ("their
    baseline"). A ``relative`` time names a rule, which needs an earlier time and a ``count`` to yield options. A span
    keeps its two ``ends``, and "until Friday" keeps Friday as its ``pivot``. Two kinds depend on the channel: "the
    last five ``readings``" (the first five are -5), and a ``trailing`` span, which may end a day early.
    """

    options: tuple[Days, ...] = ()
    kind: str = "exact"
    relative: str = ""
    count: int = 0
    ends: "tuple[When, When] | None" = None
    pivot: int | None = None
    readings: int = 0
    trailing: bool = False
    clash: Days = ()  # the days of its other name, where the two disagree

    @property
    def days(self) -> Days:
        return self.options[0] if self.options else ()

    @property
    def is_day(self) -> bool:
        return len(self.days) == 1 or self.relative in ("earlier_day", "later_day")

    @property
    def is_definite(self) -> bool:
        return self.kind in ("exact", "listed")


@dataclass(frozen=True, slots=True)
class Subject:
    """The channels that a mention could mean, the likeliest first, whether or not the window has them.

    A ``loose`` mention ("activity") may mean any of them. For a self-report, ``sign`` is -1 where more of what the word
    names is a lower number, and a ``feeling`` ("relaxed") names one end of the scale. A ``vague`` word, such as
    "score", takes its channel from those nearby. With no names, it is a measure that no window has.
    """

    names: tuple[str, ...]
    loose: bool = False
    report: bool = False
    sign: int = 1
    feeling: bool = False
    vague: bool = False

    def meets(self, other: "Subject") -> bool:
        return any(name in other.names for name in self.names)


@dataclass(slots=True, eq=False)
class Phrase:
    """A few tokens that mean one thing.

    ``tags`` holds its cues, or one of ``number``, ``tally`` (a number of days), ``time``, ``channel`` and ``word`` (not
    understood), or ``foreign`` for a figure that is no channel's. A list has several ``amounts`` or ``subjects``,
    and "8,000 steps" has one of each. The ``echo`` is the same figure in another unit, as in "372 minutes (6.2 hours)".
    """

    start: int
    end: int
    text: str
    tags: frozenset[str]
    amounts: tuple[Amount, ...] = ()
    when: When | None = None
    subjects: tuple[Subject, ...] = ()
    echo: Amount | None = None

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def is_participle(self) -> bool:
        """Whether it looks like a verb's form, and so is no noun. "Bed" and "ring" do not."""
        return len(self.text) > 4 and self.text.endswith(("ed", "ing"))

    def become(self, tag: str, *, amount: Amount | None = None, when: When | None = None) -> None:
        """Drop the present meaning for another."""
        self.tags, self.amounts, self.when = frozenset([tag]), (amount,) if amount else (), when


@dataclass(slots=True, eq=False)
class Phrases:
    """A run of phrases, and all their ``tags``. Whatever changes the phrases other than by ``add`` must ``refresh``."""

    phrases: list[Phrase] = field(default_factory=list)
    tags: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.refresh()

    def refresh(self) -> None:
        self.tags = set()
        for phrase in self.phrases:
            self.tags |= phrase.tags

    def add(self, phrase: Phrase) -> None:
        self.phrases.append(phrase)
        self.tags |= phrase.tags

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def find(self, *tags: str) -> Phrase | None:
        for phrase in () if self.tags.isdisjoint(tags) else self.phrases:
            if not phrase.tags.isdisjoint(tags):
                return phrase
        return None

    def uses(self, *texts: str) -> bool:
        """Whether any phrase is exactly one of these."""
        return any(phrase.text in texts for phrase in self.phrases)

    def says(self, *stems: str) -> bool:
        """Whether any word starts with one of these."""
        spoken = " ".join(["", *[phrase.text for phrase in self.phrases]])
        return any(f" {stem}" in spoken for stem in stems)

    @property
    def span(self) -> tuple[int, int]:
        return self.phrases[0].start, self.phrases[-1].end

    @property
    def whens(self) -> list[When]:
        return [phrase.when for phrase in self.phrases if phrase.when]


NOTHING = Phrase(0, 0, "", frozenset())


def near(phrases: list[Phrase], index: int, step: int, skip: tuple[str, ...] = ()) -> Phrase:
    """The phrase next to an index, going by ``step`` and passing over those with a tag in ``skip``."""
    index += step
    while 0 <= index < len(phrases):
        if phrases[index].tags.isdisjoint(skip):
            return phrases[index]
        index += step
    return NOTHING
