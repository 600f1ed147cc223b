"""Phrases to parts: stretches of a sentence with at most one figure, one channel and one time.

A sentence is cut at every comma, bracket and conjunction, at "from", "to" and "than", and before a second figure or
channel. A piece then rejoins the one before if it only fills in what that one lacks, as in "the shortest night, 353
minutes, was on Friday".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from balmslab.claims.grammar.phrase import (
    COMPARISONS,
    EXTREMES,
    LEVELS,
    MOVES,
    PREDICATES,
    STATISTICS,
    Phrase,
    Phrases,
    Subject,
    When,
    near,
)
from balmslab.claims.lexicon import particles

_OPENING, _CLOSING = ("(", "["), (")", "]")
_ASIDES = ("comment", "general", "hypothetical", "modal", "predict", "norm")
_MODIFIERS = ("plain", "word", "it", "daily", "weekly", "only", "record", "reported", "slightly", "strongly", "past")
_SAYS = (*PREDICATES, *STATISTICS, "size", "tally", "no")


class Stance(Enum):
    FACT = "reports on the window"
    UNSURE = "may report on the window: it can be confirmed, but not refuted"
    ASIDE = "gives advice, general knowledge, a guess or the prediction"


class Scope(NamedTuple):
    """The times that the text gives a part, the likeliest first. Unless they are ``fixed``, it may mean other days."""

    times: tuple[When, ...] = ()
    fixed: bool = False

    @property
    def is_day(self) -> bool:
        return bool(self.times) and self.times[0].is_day

    @property
    def is_whole(self) -> bool:
        return all(time.kind == "whole" for time in self.times)


@dataclass(slots=True, eq=False)
class Part(Phrases):
    """Its ``links`` tie it to what came before, and its ``role`` is ``from``, ``to``, ``than`` or none.

    A part in brackets has a ``host``, and ``previous`` and ``following`` are its neighbours within them. The rest is
    filled in by later steps: a ``borrowed`` subject was named elsewhere, and a ``doubtful`` one may be the wrong one.
    """

    links: Phrases = field(default_factory=Phrases)
    role: str = ""
    host: "Part | None" = None
    previous: "Part | None" = None
    following: "Part | None" = None
    brackets: "list[Part]" = field(default_factory=list)
    stance: Stance = Stance.FACT
    subjects: tuple[Subject, ...] = ()
    borrowed: bool = False
    doubtful: bool = False
    scope: Scope = field(default_factory=Scope)
    taken: set[Phrase] = field(default_factory=set)  # the phrases that some statement accounts for

    @property
    def figure(self) -> Phrase | None:
        """The level that it states, as opposed to the size of a change."""
        if "number" not in self.tags:
            return None
        return next((each for each in self.phrases if "number" in each.tags and "size" not in each.tags), None)

    @property
    def named(self) -> tuple[Subject, ...]:
        """The channels in its own words. "Activity ... 19 active minutes" is one, and the narrower name stands."""
        found: list[Subject] = []
        for subject in (subject for phrase in self.phrases for subject in phrase.subjects):
            known = next((index for index, other in enumerate(found) if other.meets(subject)), None)
            if known is None:
                found.append(subject)
            elif len(subject.names) < len(found[known].names) or (found[known].loose and not subject.loose):
                found[known] = subject
        return tuple(found)

    @property
    def before(self) -> "Part | None":
        """The part that it continues: the one before it, or the one whose bracket it opens."""
        return self.previous or self.host

    def earlier(self) -> Iterator["Part"]:
        """The parts before it, nearest first, passing over closed brackets."""
        part = self.before
        while part:
            yield part
            part = part.before

    def later(self) -> Iterator["Part"]:
        part = self.following
        while part:
            yield part
            part = part.following

    @property
    def head(self) -> "Part":
        """The part that a "from", "to" or "than" hangs on."""
        return next((part for part in (self, *self.earlier()) if not part.role), self)

    @property
    def is_negated(self) -> bool:
        """Whether its figure follows a denial, perhaps in the part before: "never got back | to 400"."""
        figure, denial = self.figure, self.find("no")
        if figure and figure.has("bracketed"):
            return False
        runs_on = self.role == "to" or not self.links.phrases or self.links.uses("or", "nor")
        if denial and (figure is None or denial.start < figure.start):
            return True
        return runs_on and self.previous is not None and (self.previous.has("no") or self.previous.is_negated)

    @property
    def is_detached(self) -> bool:
        """Whether its time is its own alone, as in "after the weekend, ..." and "apart from Monday, ..."."""
        return self.links.has("except") or self.links.uses("after", "before", "despite", "until")

    @property
    def is_listed(self) -> bool:
        """Whether it is a further item of a list, with no verb of its own."""
        joined = bool(self.links.phrases) and all(link.text in (",", "and", "&", "+") for link in self.links.phrases)
        return joined and not self.role and not self.has_verb()

    def has_verb(self, end: float = float("inf")) -> bool:
        """Whether it has a verb of its own, before some place in the text."""
        words, verbs = (each for each in self.phrases if each.start < end), particles("verbs")
        return any(
            each.text in verbs or each.text.endswith("ed") or each.has(*MOVES, "mean", "every") for each in words
        )

    @property
    def is_end(self) -> bool:
        """Whether it is one end of a change, as both figures of "20 → 87" are."""
        return self.role in ("from", "to") or (self.following is not None and self.following.role == "to")

    def strange(self, start: int = 0, end: float = float("inf")) -> list[Phrase]:
        """Its unknown words within a span of the text, other than adverbs."""
        words = (each for each in self.phrases if "word" in each.tags and start <= each.start < end)
        return [word for word in words if not word.text.endswith("ly")] if "word" in self.tags else []


def split(phrases: list[Phrase]) -> list[Part]:
    """The parts of a sentence, in the order in which they start."""
    parts = [part for part in _pieces(phrases) if part.phrases]
    _chain(parts)
    for part in list(parts):
        if target := _filled_in(part):
            _merge(part, target)
            parts.remove(part)
            _chain(parts)
    return parts


def _pieces(phrases: list[Phrase]) -> list[Part]:
    pieces = [part := Part()]

    def start(host: Part | None, moved: list[Phrase]) -> Part:
        pieces.append(Part(moved, host=host))
        return pieces[-1]

    for index, phrase in enumerate(phrases):
        if phrase.text in _OPENING:
            part = start(part, [])
            part.links.add(phrase)
        elif phrase.text in _CLOSING:
            part = part.host or part
        elif (role := _role(phrases, index, part)) or _is_link(phrase, part):
            if phrase.has(*COMPARISONS):
                part.add(phrase)
            if part.phrases:
                part = start(part.host, [])
            part.links.add(phrase)
            part.role = role or part.role
        else:
            if (cut := _cut(part, phrase)) is not None:
                moved, part.phrases[cut:] = part.phrases[cut:], []
                part.refresh()
                part = start(part.host, moved)
            part.add(phrase)
            if _is_multiple(phrases, index):
                part = start(part.host, [])
                part.role = "than"
    return pieces


def _is_multiple(phrases: list[Phrase], index: int) -> bool:
    """True of the ratio in "double that of week 1" and "four times Monday's", which compares with no "than"."""
    phrase, after = phrases[index], near(phrases, index, 1)
    ratio = "size" in phrase.tags and phrase.amounts[0].unit == "ratio" and not phrase.is_participle
    return ratio and (after.has("time", "mean") or after.text in particles("after_a_ratio"))


def _is_link(phrase: Phrase, part: Part) -> bool:
    return phrase.has("fresh", "pause") and not (phrase.has("so_far") and part.has("record", *EXTREMES))


def _role(phrases: list[Phrase], index: int, part: Part) -> str:
    """A "from" or "to" is a side of a change only if a figure or a time follows. So are "between" and its "and"."""
    phrase = phrases[index]
    if "than" in phrase.tags:
        return "than"
    if phrase.text == "between" or (phrase.text == "and" and part.links.uses("between")):
        time = near(phrases, index, 1, ("plain",)).when
        if time is None or time.ends or time.kind == "listed":
            return ""
        return "from" if phrase.text == "between" else "to"
    if not phrase.has("from", "to"):
        return ""
    for later in phrases[index + 1 : index + 8]:
        if later.when and later.when.ends and phrase.has("from"):  # "from day 3 to day 5" is one time
            break
        if later.has("number", "time", "mean", "median") and not later.has("size"):
            return "from" if phrase.has("from") else "to"
        if later.text == "be" or not later.has(*_MODIFIERS, *EXTREMES, *LEVELS):
            break
    return ""


def _cut(part: Part, phrase: Phrase) -> int | None:
    """Where to cut a part that turns to another figure or channel: before the words that go with the new one."""
    second_figure = "number" in phrase.tags and "size" not in phrase.tags and part.figure is not None
    named = part.named if phrase.subjects else ()
    second_channel = bool(named) and not any(old.meets(new) for old in named for new in phrase.subjects)
    if not (second_figure or second_channel):
        return None
    cut = len(part.phrases)
    while cut > 1:
        last, rest = part.phrases[cut - 1], Phrases(part.phrases[: cut - 1])
        repeated = (last.has("time") and rest.has("time")) or (last.has("channel") and rest.has("number"))
        describes = last.has("range", *STATISTICS, *EXTREMES, *LEVELS, *COMPARISONS, *MOVES) and rest.has(
            "number", *PREDICATES
        )
        if last.has("number") or not (repeated or describes or last.has(*_MODIFIERS, "whenever")):
            break
        cut -= 1
    return cut


def _chain(parts: list[Part]) -> None:
    lasts: dict[Part | None, Part] = {}
    for part in parts:
        while part.host and part.host not in parts:
            part.host = part.host.host
        part.previous, part.following, part.brackets = lasts.get(part.host), None, []
        if part.previous and part.links.uses(*_OPENING):
            part.previous = None
        if part.previous:
            part.previous.following = part
        if part.host:
            part.host.brackets.append(part)
        lasts[part.host] = part


def _filled_in(part: Part) -> Part | None:
    """The part that this one only fills in, if there is one."""
    target = part.before
    if target is None:
        return None
    if paired := _paired(part):
        return paired
    if part.host and part.host.role and part.host.figure and names_two_times(part):
        return None
    if part.role or part.has(*_ASIDES) or not part.links.phrases:
        return None
    joined = part.links.uses("and") and part.phrases[0].has("it") and not part.has("number", "channel")
    if not (joined or all(link.text in particles("apposing") for link in part.links.phrases)):
        return None
    if target.is_detached and not part.host and part.named:
        return None
    if target.named and part.named and not any(old.meets(new) for old in target.named for new in part.named):
        return None
    if not target.has("number", "word", *_SAYS, *LEVELS, *_ASIDES) and not target.role:  # a label, or a fronted time
        return None if _times_clash(target, part) or target.is_detached else target
    known = ("time", "plain", "it", "record", *(["word", "advice"] if part.uses("was", "came") else []))
    dates = part.has("time") and all(each.has(*known) for each in part.phrases) and len(part.strange()) < 2
    if dates and part.host and part.whens[0].is_day and target.phrases[-1] is target.figure:  # "4 (day 5)"
        return target
    loose = target.figure and target.whens and all(map(_is_loose, target.whens))
    if dates and loose and part.whens[0].is_definite and (part.host or not part.following):
        return target
    fronted = target.role and not part.host and not part.links.uses("which")
    if (part.figure and target.figure) or _times_clash(target, part) or fronted:
        return None
    if part.figure:
        return target if _takes_figure(target, part) else None
    opens_next = part.following and not part.host and not part.following.links.has("fresh") and target.has("time")
    return target if dates and not opens_next else None


def _is_loose(time: When) -> bool:
    """Whether a date may follow to say which days these are: "the latest rating was 4, on Sunday"."""
    return bool(time.readings) or time.kind in ("vague", "whole")


def _paired(part: Part) -> Part | None:
    """In "longer at weekends than on weekdays (480 vs 420 min)", each figure belongs to one side."""
    host, rival = part.host, part.following
    if not (host and host.role == "than" and part.figure) or host.figure or part.has("time"):
        return None
    if part.role == "than":
        return host
    opens = not part.previous and rival and rival.role == "than" and rival.figure and not rival.has("time")
    return host.head if opens and not host.head.figure else None


def names_two_times(part: Part) -> bool:
    """True of the first part of "(week 1 vs week 2)"."""
    rival = part.following
    return bool(rival and rival.role) and all(each and each.has("time") and not each.figure for each in (part, rival))


def _takes_figure(target: Part, part: Part) -> bool:
    """A trend is not about the figure that follows it, nor is a comparison about the start of a change."""
    if part.has(*PREDICATES, "size", "tally", "no") or (part.following and part.following.role == "to"):
        return False
    if part.following and part.following.role == "than" and any(time.ends for time in target.whens):
        return False
    if target.has(*EXTREMES) and any(not time.is_day and time.kind != "whole" for time in part.whens):
        return False
    if part.has(*STATISTICS) and target.has(*STATISTICS, *EXTREMES):
        return False
    if target.has("tally"):
        return not target.has("missing") and not part.has("time") and not part.figure.amounts[1:]  # type: ignore[union-attr]
    if target.has(*_ASIDES) or (target.has("word") and not target.has("channel", "time", *EXTREMES)):
        return bool(part.host) and not part.named
    return not target.has(*MOVES, *COMPARISONS, "size", "missing", "no") or (bool(part.host) and not part.has("time"))


def _times_clash(first: Part, second: Part) -> bool:
    """Two times clash unless one is the whole window, or the span within which the other is an extreme."""
    old, new = ([time for time in part.whens if time.kind != "whole"] for part in (first, second))
    extreme = first.has(*EXTREMES) or second.has(*EXTREMES)
    return bool(old and new) and not (
        extreme and old[-1].is_day != new[0].is_day and not (second.figure and old[-1].is_day)
    )


def _merge(part: Part, target: Part) -> None:
    if part.host and part.figure:
        part.figure.tags |= {"bracketed"}
    target.phrases = sorted(target.phrases + part.phrases, key=lambda phrase: phrase.start)
    target.refresh()
    for inner in part.brackets:
        inner.host = target
    if part.following and not part.previous:  # the bracket now opens with the next part
        part.following.links.phrases[:0] = part.links.phrases[:1]
        part.following.links.refresh()


def neighbour(part: Part, phrase: Phrase, step: int, skip: tuple[str, ...] = ()) -> Phrase:
    """The phrase before (-1) or after (1) one of the part's own."""
    return near(part.phrases, part.phrases.index(phrase), step, skip)
