"""A frame read as a move from one side to another, and the days that each side could mean."""

from dataclasses import replace
from functools import cached_property

from balmslab import evidence
from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.context import Pair
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, When
from balmslab.claims.typed import Days

Options = list[tuple[Days, Days]]
"""Pairs of days before and days after, the likeliest first."""


class Comparison:
    """The side ``before``, with its time ``start``, and the side ``after``, with its time ``finish``.

    Any of these may be left unsaid. Where one phrase names both times ("from Monday to Friday"), ``scope`` is the span
    between them. ``ends`` are the two sides' figures, if both have one.
    """

    def __init__(self, frame: Frame) -> None:
        self.frame, self.days = frame, frame.context.days
        head, target = frame.sides[0], frame.side("to")
        self.before = frame.side("from") or frame.side("than") or (head if target and head.number else None)
        self.after = target or head
        self.start, self.finish = self._times()
        self.guessed = frame.guessed and self.finish is frame.time
        self.scope: When | None = None
        opens_span = self.before is not None and self.before.role == "from" and not (self.before.number or target)
        span = self.finish if not self.start else self.start if opens_span else None
        if span and span.ends:
            self.scope, (self.start, self.finish) = span, span.ends
        figures = (side.number if side else None for side in (self.before, self.after))
        first, second = (figure.amounts[-1] if figure else None for figure in figures)
        self.ends = _same_unit(first, second) if first and second and first.is_point and second.is_point else None

    def _times(self) -> tuple[When | None, When | None]:
        frame, head, before = self.frame, self.frame.sides[0], self.before
        start, finish, move = before.time if before else None, self.after.time, frame.find(*MOVES)
        if before is head and start and not finish:
            announced = move is not None and head.number is not None and move.start < head.number.start
            return (None, start) if announced or not start.is_day else (start, None)  # "rose on day 9 (182 to 320)"
        series = frame.context.series(frame.subject)
        if frame.has("landmark") and not finish and series and (way := frame.direction(series.name, EXTREMES)):
            finish = frame.context.day_of_extreme(frame.subject, way)  # "the best day beat the worst by 900"
        finish = finish or frame.time
        only_dates = before is not None and before.role == "from" and not before.number and self.after is head
        if only_dates and start and start.is_day and head.number and not (finish or move):  # "above 500 from day 3"
            return None, when(*(self.days[days[0] - 1 :] for days in start.options))
        return start, finish

    @property
    def is_unplaced(self) -> bool:
        """Whether it names a time that the window does not hold."""
        return any(time and not time.options for time in (self.start, self.finish))

    @property
    def is_foreign(self) -> bool:
        """Whether it compares with something other than a time or a figure: "than most people", "below it"."""
        other = self.frame.side("than")
        if other is None:
            return False
        pronoun = other.phrases[0].text != "than" and [phrase.text for phrase in other.phrases[1:2]] == ["it"]
        return pronoun or not (other.times or other.number)

    @property
    def remembered(self) -> Pair | None:
        """What an earlier clause compared, if it was about the same channel."""
        pair = self.frame.context.pair
        return pair if pair and pair.subject.meets(self.frame.subject) else None

    @cached_property
    def named(self) -> Options:
        """The days compared, as far as the clause names them."""
        start, finish = self.start, self.finish
        if start and finish:
            pairs = [(before, after) for before in start.options for after in finish.options]
        elif start:
            pairs = [(before, after) for before in start.options for after in self._sequels(before)]
            pairs += [(self.days[-14:-7], self.days[-7:])] if start.days == self.days[-8:-7] else []  # "a week ago"
        elif finish and finish.kind != "whole":
            pairs = [(before, after) for after in finish.options for before in self._references(after)]
        else:
            pairs = []
        return [(before, after) for before, after in pairs if before and after and before != after]

    @cached_property
    def spanned(self) -> Options:
        """A move within a span, or within the window: from its first reading to its last, or from half to half."""
        if self.start and not (self.scope and self.start.is_day):
            return []
        within = self.scope or self.finish or self.frame.context.whole
        series = self.frame.context.series(self.frame.subject)
        pinned = self.scope is not None and self.frame.uses("from", "between")
        pairs: Options = []
        for days in within.options:
            recorded = tuple(evidence.readings(series, days)) if series else days
            if len(recorded) > 1:
                pairs += [(recorded[:1], recorded[-1:]), *(self.halves if len(days) == len(self.days) else [])]
                pairs += [((days[0] - 1,), recorded[-1:])] if days[0] > 1 and not pinned else []
        return [(before, after) for before, after in pairs if before and before != after]

    @property
    def halves(self) -> Options:
        """The usual ways to set the window's past against its present."""
        days, half = self.days, len(self.days) // 2
        return [(days[:half], days[half:]), (days[:7], days[-7:]), (days[-14:-7], days[-7:]), (days[:3], days[-3:])]

    def _sequels(self, before: Days) -> tuple[Days, ...]:
        """What is compared with some days when the text does not say: the figure last given, or what came later."""
        point = self.frame.context.point
        given = point.time.options if point and point.subject.meets(self.frame.subject) else ()
        if given and self.frame.phrases[0].has("it"):
            return given
        return (*given, self.days[before[-1] :], self.days[-1:], self.days[-7:])

    def _references(self, after: Days) -> tuple[Days, ...]:
        """What some days are compared with when the text does not say: those just before, or all the others."""
        earlier, others = self.days[: after[0] - 1], self.frame.context.other_than(after)
        if len(after) == 1:
            return earlier[-1:], earlier, others
        scattered = after[-1] - after[0] >= len(after)
        return (others,) if scattered or not earlier else (earlier[-len(after) :], earlier)


def _same_unit(first: Amount, second: Amount) -> tuple[Amount, Amount]:
    if max(first.value, second.value) > 6 * min(first.value, second.value):
        return first, second
    return replace(first, unit=first.unit or second.unit), replace(second, unit=second.unit or first.unit)
