"""Words for a level that give no figure: "high", "relaxed", "none at all"."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.clauses import Clause
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import EXTREMES, LEVELS, MOVES
from balmslab.claims.grammar.sides import Side
from balmslab.claims.typed import Change, Claim, Count, Statement, Value, Wording

_ZERO = Amount(0, step=0.1)


def adjective(frame: Frame) -> Statement:
    """On a self-report's scale, "high" can be refuted. Elsewhere the other days can only bear it out."""
    time, context = frame.time, frame.context

    def meanings(name: str) -> Iterator[Claim]:
        direction = _leaning(frame, name)
        if direction and _is_rated(frame, name):
            yield from (Wording(name, days, direction) for days in (time or context.whole).options)
        elif direction and time and time.kind != "whole" and not frame.guessed:
            yield from (Change(name, days, context.other_than(days), direction) for days in time.options)
        else:
            yield Claim(name, time.days if time else ())

    return frame.say(meanings, sure=frame.is_absent or (frame.subject.report and bool(time) and not frame.guessed))


def wording(frame: Frame) -> Iterator[Statement]:
    """Catches "high stress (4)" where 5 means relaxed, whether the 4 is a report or the prediction."""
    amounts = [side.number.amounts[0] for side in frame.sides if side.number]
    if not frame.subject.report or len(amounts) != 1 or frame.has("no", "tally", "more", "less", "than", "from"):
        return

    def meanings(name: str) -> Iterator[Claim]:
        if (direction := _leaning(frame, name)) and amounts[0].is_point and _is_rated(frame, name):
            yield Wording(name, frame.time.days if frame.time else (), direction, amounts[0])

    yield replace(frame.say(meanings, amount=amounts[0], implied=True), sure=True, alternatives=())


def nothing(frame: Frame) -> Iterator[Statement]:
    """Reads "they did not call anyone" as a count of zero, for a channel that comes near it."""
    context, time, tally = frame.context, frame.time, frame.find("tally")
    series = context.series(frame.subject)
    if series is None or frame.borrowed or frame.has(*LEVELS, *EXTREMES):
        return
    if context.extent(series.name)[0] > 1 or not context.mentions.adds(series.name):
        return

    def meanings(name: str) -> Iterator[Claim]:
        for days in (time or context.whole).options:
            if tally:
                yield Count(name, days, _ZERO, "run" if frame.has("run") else "count", tally.amounts[0])
            else:
                yield Value(name, days, _ZERO) if len(days) == 1 else Count(name, days, _ZERO, "all")

    yield frame.say(meanings, sure=tally is not None or (time is not None and time.is_definite and not frame.guessed))


def gloss(clause: Clause, rated: Clause, context: Context) -> Iterator[Statement]:
    """Catches "a rating of 5, which suggests high stress": the words are in one clause and the figure in another."""
    figures = [phrase for phrase in rated.phrases if phrase.has("number")]
    reports = all(subjects and all(s.report for s in subjects) for subjects in (clause.subjects, rated.subjects))
    explains = clause.link.has("comment") or clause.phrases[0].has("comment") or clause.link.text in ("(", "which")
    if len(figures) != 1 or not (reports and explains) or rated.has("size", "tally", "no", "predict", *LEVELS):
        return
    subject = next((other for other in clause.subjects if other.meets(rated.subjects[0])), None)
    if subject and not clause.has("time", "number", "predict", "modal", "general", "hypothetical", "scale", *MOVES):
        yield from wording(Frame(clause.phrases, context=context, subject=subject, sides=[Side(number=figures[0])]))


def _leaning(frame: Frame, name: str) -> int | None:
    if frame.has(*LEVELS):
        return frame.direction(name, LEVELS)
    named = (subject for phrase in frame.phrases for subject in phrase.subjects)
    signs = {subject.sign for subject in named if subject.feeling and name in subject.names}
    return signs.pop() if len(signs) == 1 else None


def _is_rated(frame: Frame, name: str) -> bool:
    return name in frame.context.present and frame.context.window[name].scale is not None
