"""Peaks and troughs, with or without their figure and day, and the largest move from one day to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, neighbour
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, STATISTICS, Phrase, Subject
from balmslab.claims.grammar.readers.saying import days_of, direction, is_placed, is_plain, say
from balmslab.claims.lexicon import PARTICLES, particles
from balmslab.claims.typed import Claim, Days, Extreme, Jump, Statement, Value

_AMONG = 4  # "one of the lowest" is among so many, or in the lowest quarter


def read(part: Part, context: Context) -> Iterator[Statement]:
    cue = part.find(*EXTREMES)
    if cue is None or cue in part.taken or not is_placed(part) or part.has("no", "derived", "variability", *STATISTICS):
        return
    if part.has("together"):  # "the best correlate"
        return
    if cue.text in ("most", "least") and not neighbour(part, cue, 1).has("channel") and part.figure is None:
        return
    for subject in part.subjects:
        moved = neighbour(part, cue, 1, ("plain", "daily")).has(*MOVES, "change")
        statement = _jump(part, subject, context) if moved else _extreme(part, cue, subject, context)
        if statement and statement.meanings:
            part.taken.update(
                each for each in part.phrases if each.has("rank", *EXTREMES) or (moved and each.has(*MOVES))
            )
            yield statement


def _extreme(part: Part, cue: Phrase, subject: Subject, context: Context) -> Statement | None:
    figure = part.figure
    single = figure and not (figure.amounts[1:] or figure.echo or figure.amounts[0].upper or part.has("tally"))
    amount = figure.amounts[0] if figure and single else None
    if figure is None and part.borrowed and not part.scope.times:  # "11 calls, the most in the window"
        antecedent = next((each.figure for each in part.earlier() if each.figure and not each.role), None)
        amount = antecedent.amounts[0] if antecedent and not antecedent.amounts[1:] else None
    if amount is None and part.scope.is_whole:
        return None
    stated, sure = _StatedExtreme(part, cue, subject, amount, context), _is_sure(part, cue, amount, context)
    rests_on = (part.before.span[0],) if part.before and part.borrowed and not single else ()
    found = say(
        part, subject, context, stated.meanings, stated.alternatives, amount=amount, sure=sure, rests_on=rests_on
    )
    if figure and single and not sure:  # the figure is still a reading, whatever it is the extreme of
        return replace(found, start=cue.start, end=cue.end)
    if figure and single and found.meanings:
        part.taken.add(figure)
    return found


def _is_sure(part: Part, cue: Phrase, amount: Amount | None, context: Context) -> bool:
    noun, figure = neighbour(part, cue, 1, ("plain",)), part.figure if amount else None
    doubts = (
        noun in part.strange() and not noun.text.endswith("ed"),  # "the strongest predictor"
        (not amount or amount.hedged or part.has("daily"))
        and _is_of_a_span(part),  # "peaked in week 3" may be of its mean
        figure and not is_plain(part, figure),
        context.restricted and not (figure and part.scope.fixed),
        context.excepted != (),
        not noun.has("channel", "number") and part.uses(*particles("yielding")),  # "that night gave the highest"
        part.has("tally") or _is_narrowed(part, cue),
    )
    return not any(doubts)


def _is_of_a_span(part: Part) -> bool:
    return not part.scope.is_whole and len(part.scope.times[0].days) > 1


@dataclass
class _StatedExtreme:
    part: Part
    cue: Phrase
    subject: Subject
    amount: Amount | None
    context: Context

    def meanings(self, name: str) -> Iterator[Claim]:
        """A span beside a day is what the day is compared within. Alone, it may be that or where the day falls."""
        part, amount, context, scope, way = self.part, self.amount, self.context, self.part.scope, self._way(name)
        spans = tuple(time for time in part.whens if not (time.is_day or time.kind in ("listed", "whole")))
        bounded = bool(spans) and spans[0] not in scope.times
        withins = days_of(Scope(spans), name, context) if bounded else [context.days]
        withins += [context.days[-7:]] if part.has("weekly") and scope.is_day else []
        rank = _rank(part, self.cue, context)
        for days in [] if not way else [()] if scope.is_whole else days_of(scope, name, context):
            yield from (Extreme(name, days, way, _with(days, within, part), amount, rank) for within in withins)
            if amount and len(days) > 2 and not bounded:
                yield Extreme(name, (), way, days, amount, rank)

    def alternatives(self, name: str) -> Iterator[Claim]:
        """A peak may be a local one, or that of the span last named. With a borrowed day, it may be another day's."""
        part, amount, context, scope, way = self.part, self.amount, self.context, self.part.scope, self._way(name)
        days = () if scope.is_whole else scope.times[0].days
        indefinite = neighbour(part, self.cue, -1, ("time", "weekly")).text == "a"
        if amount and (indefinite or self.cue.text.endswith(("peaks", "highs", "lows")) or part.has("so_far")):
            yield from (Value(name, each, amount) for each in days_of(scope, name, context))
        if (
            amount and self.subject.sign < 0 and (part.borrowed or not self.subject.feeling)
        ):  # it may be about the number
            yield Extreme(name, days, -way, context.days, amount)
        if scope.times and not scope.fixed:
            yield Extreme(name, (), way, context.days, amount)
        if context.said.time and len(context.said.time.days) > 2:
            yield Extreme(name, days, way, context.said.time.days, amount)

    def _way(self, name: str) -> int:
        return direction([self.cue], EXTREMES, self.subject, self.context.mentions.better(name)) or 0


def _with(days: Days, within: Days, part: Part) -> Days:
    """The lowest "since Monday" may leave Monday out, and always takes in its own day."""
    since = any(time.pivot and time.days[0] == time.pivot for time in part.whens)
    return tuple(sorted({*within[since:], *days}))


def _rank(part: Part, cue: Phrase, context: Context) -> int:
    before = neighbour(part, cue, -1)
    if before.has("rank"):
        return int(before.amounts[0].value)
    if before.text in PARTICLES["ranks"]:
        return PARTICLES["ranks"][before.text]
    if any(each.has("among") and each.start < cue.start for each in part.phrases):
        return max(_AMONG, len(context.days) // _AMONG)
    return 1


def _is_narrowed(part: Part, cue: Phrase) -> bool:
    """True of "the longest of those" and "the highest in a while": the days compared are not known."""
    later = [each for each in part.phrases if each.start > cue.start]
    pairs = zip(later, [*later[1:], cue], [*later[2:], cue, cue], strict=False)
    return any(
        one.text in ("of", "among", "in")
        and (two.has("it", "word") or three.has("word", "foreign") or _is_a_bare_count(three))
        for one, two, three in pairs
    )


def _is_a_bare_count(phrase: Phrase) -> bool:
    return phrase.has("number") and phrase.text.isalpha()


def _jump(part: Part, subject: Subject, context: Context) -> Statement | None:
    if not part.scope.is_day:
        return None

    def meanings(name: str) -> Iterator[Claim]:
        if way := direction(part.phrases, MOVES, subject, context.mentions.better(name)):
            yield from (Jump(name, days, way) for days in days_of(part.scope, name, context))

    return say(part, subject, context, meanings, sure=part.scope.fixed)
