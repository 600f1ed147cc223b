"""Peaks and troughs."""

from collections.abc import Iterator

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import EXTREMES, Phrase, When, near
from balmslab.claims.lexicon import PARTICLES
from balmslab.claims.typed import Change, Claim, Days, Extreme, Statement, Value

_AMONG = 3  # "one of the highest" is taken to be in the top three


def extremes(frame: Frame, name: str, direction: int, time: When | None, amount: Amount | None) -> Iterator[Claim]:
    """A span is where the extreme falls, unless a day is named too or the span follows "of" or "since"."""
    context, rank = frame.context, _rank(frame)
    scope = next((phrase for phrase in frame.phrases if _is_scope(frame, phrase, time)), None)
    scopes = scope.when.options if scope and scope.when else (context.days,)
    if scope and scope.text.startswith("since"):  # "the lowest since Monday" may leave Monday out
        scopes = (*scopes, scopes[0][1:])
    places: tuple[Days, ...] = time.options if time and not (scope and scope.when is time) else ((),)
    ways = frame.either_way(direction) if amount else (direction,)
    for days in places:
        if amount is None and 1 < len(days) < len(context.days):  # "highest at weekends"
            yield Change(name, days, context.other_than(days), direction)
        for within in scopes:
            so_far = tuple(day for day in within if day <= days[-1]) if days and frame.has("so_far") else within
            yield from (Extreme(name, days, way, so_far, amount, rank) for way in ways)
        if amount and len(days) > 1:
            yield from (Extreme(name, (), direction, days, amount, rank), Value(name, days, amount, "mean"))


def unfigured(frame: Frame, time: When) -> Statement:
    """An extreme with no figure: on its own days, or on those of the figure last given."""
    point = frame.context.point
    if time.kind == "whole" and frame.borrowed and point and point.subject.meets(frame.subject):
        time = point.time

    def meanings(name: str) -> Iterator[Claim]:
        direction = frame.direction(name, EXTREMES)
        if direction and time.options and time.kind != "whole":
            yield from extremes(frame, name, direction, time, None)
        else:
            yield Claim(name, ())

    sure = not frame.guessed or frame.borrowed
    return frame.say(meanings, sure=sure, dimension="C4" if frame.has("lagged") else None)


def _is_scope(frame: Frame, phrase: Phrase, time: When | None) -> bool:
    span = phrase.when
    if not span or not span.options or span.is_day or span.kind == "listed":
        return False
    index = frame.phrases.index(phrase)
    follows_of = any(word.text == "of" for word in frame.phrases[max(index - 2, 0) : index])
    return span is not time or span.kind == "whole" or follows_of or phrase.text.startswith("since")


def _rank(frame: Frame) -> int:
    """2 for "second highest" and for "the two lowest"."""
    cue, counted = frame.find(*EXTREMES), frame.find("rank", "tally")
    word = near(frame.phrases, frame.phrases.index(cue), -1).text.removeprefix("the ") if cue else ""
    hedge = frame.find("among")  # "among the highest", but not "the highest among them"
    among = _AMONG if hedge and not (cue and hedge.text.startswith("among") and cue.start < hedge.start) else 1
    return max(among, int(counted.amounts[0].value) if counted else 1, PARTICLES["ranks"].get(word, 1))
