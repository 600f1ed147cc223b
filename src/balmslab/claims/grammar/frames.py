"""A clause with its blanks filled in: which channel and days it is about, and how far that can be relied on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.clauses import Clause
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import DIRECTIONS, EXTREMES, STATISTICS, Phrase, Phrases, Subject, When
from balmslab.claims.grammar.sides import Side, sides
from balmslab.claims.grammar.timing import clause_time, resolve_durations, resolve_relatives
from balmslab.claims.grammar.trust import is_understood, may_borrow
from balmslab.claims.typed import Claim, Count, Dimension, Statement

Meanings = Callable[[str], Iterable[Claim]]
"""The claims that a stretch of text could be making, given the channel."""

_SIGNS = {"up": 1, "more": 1, "max": 1, "high": 1, "down": -1, "less": -1, "min": -1, "low": -1}
_VALUED = {"improve": 1, "better": 1, "best": 1, "good": 1, "worsen": -1, "worse": -1, "worst": -1, "bad": -1}


@dataclass(kw_only=True)
class Frame(Phrases):
    """One subject of a clause.

    The subject is ``borrowed`` if an earlier clause named it. ``time`` is the clause's own or else an earlier one's,
    and is ``guessed`` if the clause need not share it. A ``factual`` clause reports on the window, and is ``sure`` if
    it is also understood well enough to be at fault.
    """

    context: Context
    subject: Subject
    sides: list[Side]
    borrowed: bool = False
    time: When | None = None
    guessed: bool = False
    factual: bool = True
    sure: bool = True

    def side(self, role: str) -> Side | None:
        for side in self.sides:
            if side.role == role:
                return side
        return None

    @property
    def is_absent(self) -> bool:
        """Whether the window has none of the channels that the subject could mean."""
        return not any(name in self.context.present for name in self.subject.names)

    def direction(self, name: str, cues: tuple[str, ...], phrases: list[Phrase] | None = None) -> int | None:
        """Which way the numbers go according to these cues; None if they disagree or there are none."""
        said = self.tags.intersection(cues)
        if said and phrases:
            said &= Phrases(phrases).tags
        found = {_SIGNS[cue] * self.subject.sign for cue in said if cue in _SIGNS}
        found = found or {_VALUED[cue] * self.context.mentions.better(name) for cue in said if cue in _VALUED}
        return found.pop() or None if len(found) == 1 else None

    def either_way(self, direction: int) -> tuple[int, ...]:
        """Beside its figures, "stress rose" may be about the number, even where a higher one means less stress."""
        neutral = self.has("up", "down", "more", "less", "max", "min") and not self.subject.feeling
        neutral = neutral and not any(phrase.text.startswith(("eas", "subsid", "mount")) for phrase in self.phrases)
        return (direction, -direction) if neutral and self.subject.sign < 0 else (direction,)

    def say(
        self,
        meanings: Meanings,
        alternatives: Meanings = lambda name: (),
        *,
        amount: Amount | None = None,
        level: bool = True,
        span: tuple[int, int] | None = None,
        sure: bool = True,
        implied: bool = False,
        dimension: Dimension | None = None,
    ) -> Statement:
        """A statement about whichever channels fit the subject and the ``amount``, a ``level`` or a change's size."""
        names = self._channels(amount, level)

        def lazy_alternatives() -> Iterator[Claim]:
            yield from (claim for name in names for claim in alternatives(name))
            if amount and level:
                rivals = (claim for name in self._rivals(amount, names) for claim in meanings(name))
                yield from (claim for claim in rivals if not isinstance(claim, Count))

        absent = not any(name in self.context.present for name in names)
        second_choice = not self.subject.loose and names[:1] != list(self.subject.names[:1])
        if second_choice and (amount is None or (absent and not self.time)):
            sure = False
        elif absent and amount:
            sure = True  # whatever the figure says, it is about a channel that is not there
        claims = tuple(claim for name in names for claim in meanings(name))
        start, end = span or self.span
        return Statement(start, end, claims, lazy_alternatives(), sure and self.sure, implied, dimension)

    def _channels(self, amount: Amount | None, level: bool) -> list[str]:
        context, subject = self.context, self.subject
        if amount is None and not self.is_absent and self.has("improve", "worsen", "better", "worse", "best", "worst"):
            subject = replace(subject, loose=True)  # "sleep improved", by any measure of it
        names = context.channels(subject, amount, level=level)
        if not names and amount and (by_unit := context.implied_subject(amount)):
            return context.channels(by_unit, amount, level=level)
        if not names and amount and level and self._is_outright(amount):
            return context.channels(subject)
        return names

    def _is_outright(self, amount: Amount) -> bool:
        """True of "Steps were 7 on day 1", where even a wild figure can only be a reading."""
        dated = self.time is not None and self.time.is_day and not self.guessed
        copula = any(one.text in ("was", "were") and other.has("number") for one, other in pairwise(self.phrases))
        plain = not (amount.unit or self.borrowed or self.subject.loose or self.has("word"))
        return dated and copula and plain and len(self.sides) == 1

    def _rivals(self, amount: Amount, names: list[str]) -> list[str]:
        """Other channels that a figure could belong to, had the grammar picked the wrong one."""
        if not self.borrowed and (amount.hedged or self.names_a_figure):
            return []
        pool = self.context.present if self.borrowed else self.context.sentence_channels
        return self.context.channels(Subject(tuple(name for name in pool if name not in names)), amount)


def frames(clause: Clause, following: Clause | None, context: Context, *, factual: bool) -> list[Frame]:
    """A frame for each subject of the clause. The context moves on to this clause."""
    resolve_durations(clause, context)
    resolve_relatives(clause, following, context)
    clause.refresh()
    parts = sides(clause.phrases)
    subjects, borrowed, certain = _subjects(clause, context)
    certain = certain and (not borrowed or may_borrow(clause, subjects, context))
    time, guessed = clause_time(clause, following, parts, context)
    if subjects and not borrowed and not clause.link.has("anchor"):
        context.subjects, context.subject_is_near = subjects, True
        context.listed = subjects if len(subjects) > 1 else context.listed
    context.discussed += subjects
    dated = time is not None and time.is_definite and not guessed
    certain = certain and not (context.restricted and not dated and not clause.has("tally"))
    sure = factual and certain and is_understood(clause, parts, dated=dated, borrowed=borrowed)
    frame = partial(Frame, clause.phrases, context=context, sides=parts, borrowed=borrowed, time=time, guessed=guessed)
    return [frame(subject=subject, factual=factual, sure=sure) for subject in subjects]


def _subjects(clause: Clause, context: Context) -> tuple[tuple[Subject, ...], bool, bool]:
    """The clause's subjects, whether they come from earlier, and whether they can be relied on."""
    if own := clause.subjects:
        report = next((subject for subject in context.subjects if subject.report and context.series(subject)), None)
        if report and own[0].loose and clause.says("score"):
            return (replace(report, sign=1),), True, True
        unowned = own[0].loose and not context.series(own[0]) and clause.says("score", "device")
        return own, False, not unowned or clause.names_a_figure
    if context.listed and clause.has("former", "latter"):
        return (context.listed[-clause.has("latter")],), False, True
    figure = clause.find("number")
    if figure is None:
        pointed = _points_back(clause, context)
        foreign = _has_own_subject(clause) or clause.uses("i")
        foreign = foreign or (clause.phrases[-1].text == "one" and not clause.has(*EXTREMES))  # "a steady one"
        carried = () if foreign or not (pointed or clause.has("time")) else context.subjects
        return carried, True, pointed and any(map(context.series, carried))
    return _subject_of_figure(clause, figure, context)


def _subject_of_figure(clause: Clause, figure: Phrase, context: Context) -> tuple[tuple[Subject, ...], bool, bool]:
    """The last subject if the figure fits it, or else the one that its unit implies."""
    amount = figure.amounts[0]
    level = not figure.has("size") and not clause.has("spread", "range")
    carried = tuple(subject for subject in context.subjects if context.channels(subject, amount, level=level))
    if not carried and (implied := context.implied_subject(amount)):
        return (implied,), False, True
    sleep = context.mentions.localise(Subject(("sleep_minutes",)))
    nightly = amount.unit in ("h", "min") and any("night" in phrase.text for phrase in clause.phrases)
    if nightly and not any(map(sleep.meets, carried)):
        return (sleep,), bool(carried), True
    if len(carried) > 1:
        carried = (Subject(tuple(name for subject in carried for name in subject.names), loose=True),)
    present = any(name in context.present for subject in carried for name in subject.names)
    pointed = _points_back(clause, context) or clause.has("time")
    plain = not _has_own_subject(clause) or bool(amount.unit) or clause.has("time")
    return carried, True, present and pointed and plain


def _points_back(clause: Clause, context: Context) -> bool:
    return context.subject_is_near or clause.has("it", "size", "tally", "range", *EXTREMES, *STATISTICS)


def _has_own_subject(clause: Clause) -> bool:
    """Whether an unknown word stands where the subject would, as in "the risk is rising"."""
    cue = clause.find("number", "flat", *DIRECTIONS)
    return any(phrase.has("word") for phrase in clause.phrases[: (clause.phrases.index(cue) if cue else 0) + 2])
