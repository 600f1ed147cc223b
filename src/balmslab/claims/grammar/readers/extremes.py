"""Peaks and troughs, with or without their figure and day, and the largest move from one day to the next."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, neighbour
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, STATISTICS, Phrase, Subject
from balmslab.claims.grammar.readers.saying import days_of, direction, is_placed, is_plain, say
from balmslab.claims.lexicon import PARTICLES
from balmslab.claims.typed import Claim, Days, Extreme, Jump, Statement, Value

_AMONG = 4  # "one of the lowest" is among so many, or in the lowest quarter


def read(part: Part, context: Context) -> Iterator[Statement]:
    cue = part.find(*EXTREMES)
    if cue is None or cue in part.taken or not is_placed(part) or part.has("no", "derived", "variability", *STATISTICS):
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
    figure = part.figure if part.figure and len(part.figure.amounts) == 1 and not part.figure.echo else None
    amount = figure.amounts[0] if figure and figure.amounts[0].upper is None and not part.has("tally") else None
    scope, antecedent = part.scope, None
    if not amount and not scope.times and part.borrowed and not part.figure:  # ", the most in the window"
        antecedent = next((each.figure for each in part.earlier() if each.figure and not each.role), None)
        amount = antecedent.amounts[0] if antecedent and len(antecedent.amounts) == 1 else None
    if not amount and (not scope.times or scope.is_whole):
        return None
    spans = [time for time in part.whens if not (time.is_day or time.kind in ("listed", "whole"))]
    bounded = scope.times and spans and scope.times[0] is not spans[0]

    def meanings(name: str) -> Iterator[Claim]:
        way = direction([cue], EXTREMES, subject, context.mentions.better(name))
        if way is None:
            return
        withins = days_of(Scope(tuple(spans)), name, context) if bounded else [context.days]
        for days in days_of(scope, name, context) if not scope.is_whole else [()]:
            rank = _rank(part, cue, days, context)
            for within in withins:
                yield Extreme(name, days, way, _with(days, within, part), amount, rank)
            if len(days) > 2 and not bounded and (amount or len(days) == len(context.days)):
                yield Extreme(name, (), way, days, amount, rank)
        if part.has("weekly") and len(context.days) > 7 and scope.is_day:
            yield Extreme(name, scope.times[0].days, way, context.days[-7:], amount)

    def alternatives(name: str) -> Iterator[Claim]:
        """A peak may be a local one, and with a borrowed day it may be another day's."""
        way = direction([cue], EXTREMES, subject, context.mentions.better(name)) or 0
        local = (
            neighbour(part, cue, -1, ("time", "weekly")).text == "a"
            or cue.text.endswith(("peaks", "highs", "lows"))
            or part.has("so_far")
        )
        for days in days_of(scope, name, context):
            if amount and (local or not scope.times):
                yield Value(name, days, amount) if local else Extreme(name, (), -way, context.days, amount)
            if len(days) > 2 and not amount:
                yield Claim(name, days)
            if subject.sign < 0 and not subject.feeling and amount:
                yield Extreme(name, () if scope.is_whole else days, -way, context.days, amount)
        if not scope.fixed and scope.times:
            yield Extreme(name, (), way, context.days, amount)
        if context.said.time and len(context.said.time.days) > 2:
            yield Extreme(name, () if scope.is_whole else scope.times[0].days, way, context.said.time.days, amount)

    after = neighbour(part, cue, 1, ("plain",))
    strange = after.has("word") and not after.text.endswith(("ed", "ly")) and not (amount and figure)
    period = not amount and len(scope.times[0].days) > 3
    sure = not (strange or period or part.has("tally") or (context.restricted and not (figure and scope.fixed)))
    sure = (
        sure and context.excepted == () and (figure is None or is_plain(part, figure)) and not _is_narrowed(part, cue)
    )
    rests_on = (part.before.span[0],) if part.before and part.borrowed and not figure else ()
    found = say(part, subject, context, meanings, alternatives, amount=amount, sure=sure, rests_on=rests_on)
    if figure and amount and found.meanings and sure:
        part.taken.add(figure)
    elif figure and amount:  # the figure is still a reading, whatever it is the extreme of
        return replace(found, start=cue.start, end=cue.end)
    return found


def _with(days: Days, within: Days, part: Part) -> Days:
    """The lowest "since Monday" may leave Monday out, and always takes in its own day."""
    since = any(time.pivot and time.days[0] == time.pivot for time in part.whens)
    return tuple(sorted({*within[since:], *days}))


def _rank(part: Part, cue: Phrase, days: Days, context: Context) -> int:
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
        one.text in ("of", "among", "in") and (two.has("it", "word") or three.has("word")) for one, two, three in pairs
    )


def _jump(part: Part, subject: Subject, context: Context) -> Statement | None:
    if not part.scope.is_day:
        return None

    def meanings(name: str) -> Iterator[Claim]:
        if way := direction(part.phrases, MOVES, subject, context.mentions.better(name)):
            yield from (Jump(name, days, way) for days in days_of(part.scope, name, context))

    return say(part, subject, context, meanings, sure=part.scope.fixed)
