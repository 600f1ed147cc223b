"""Words for a level that give no figure: "high", "relaxed". And a channel that the window lacks, whatever is said."""

from collections.abc import Iterator

from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part
from balmslab.claims.grammar.phrase import DIRECTIONS, LEVELS, MOVES, Subject
from balmslab.claims.grammar.readers.saying import days_of, direction, is_placed, say
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Claim, Level, Statement, Wording


def read(part: Part, context: Context) -> Iterator[Statement]:
    for subject in part.named:
        if not context.series(subject) and not part.taken and _is_described(part) and subject.names:
            statement = say(part, subject, context, lambda name: ())
            if statement.meanings and statement.sure:
                part.taken.update(part.phrases)
                yield statement
    if part.figure:
        yield from wording(part, context)
    elif part.scope.fixed and not part.scope.is_whole and part.has("time") and is_placed(part):
        yield from _adjective(part, context)


def wording(part: Part, context: Context) -> Iterator[Statement]:
    """Catches "high stress (4)" where 5 means relaxed, whether the 4 is a report or the prediction.

    The words may be in the next part: "a rating of 5, which suggests high stress".
    """
    figure, after = part.figure, part.following
    if figure is None or len(figure.amounts) > 1 or not figure.amounts[0].is_point:
        return
    glossed = (
        after
        and not part.has("predict", *LEVELS)
        and after.phrases[0].has("comment")
        and not after.has("number", "time")
    )
    for words in (part, after) if after and glossed else (part,):
        if words.has("no", "tally", "more", "less", "scale", "modal", "slightly", *MOVES) or words.role:
            continue
        for subject in (each for each in words.named if each.report and any(map(each.meets, part.subjects))):
            series = context.series(subject)
            if series and series.scale and (way := _leaning(words, subject, series.name, context)):
                days = part.scope.times[0].days if part.scope.is_day else ()
                claim = Wording(series.name, days, way, figure.amounts[0])
                yield Statement(part.span[0], words.span[1], (claim,), implied=True, rests_on=part.span[:1])


def _adjective(part: Part, context: Context) -> Iterator[Statement]:
    """On a self-report's scale "high" is one end. Elsewhere it is high for this person."""
    if part.has("no", "more", "less", "slightly", "variability", *MOVES) or any(
        each.has(*LEVELS) for each in part.taken
    ):
        return
    for subject in part.named:

        def meanings(name: str, subject: Subject = subject) -> Iterator[Claim]:
            way = _leaning(part, subject, name, context)
            for days in days_of(part.scope, name, context)[:1] if way else ():
                yield (Wording if context.is_rated(name) else Level)(name, days, way or 0)

        cue = part.find(*LEVELS)
        sure = not part.strange() and part.scope.times[0].is_definite and not (cue and cue.has("good", "bad"))
        sure = sure and (
            cue is not None or part.has("reported") or part.uses("they", "she", "he", "you")
        )  # not "a calm day"
        statement = say(part, subject, context, meanings, sure=sure and len(part.scope.times[0].options) == 1)
        if statement.meanings and context.series(subject):
            part.taken.update(each for each in part.phrases if each.has("time", *LEVELS))
            yield statement


def _is_described(part: Part) -> bool:
    owned = part.uses(*particles("particular")) and not part.phrases[0].has("channel")
    return part.has("flat", "time", *DIRECTIONS) or owned


def _leaning(part: Part, subject: Subject, name: str, context: Context) -> int | None:
    if part.has(*LEVELS):
        return direction(part.phrases, LEVELS, subject, context.mentions.better(name))
    named = (each for phrase in part.phrases for each in phrase.subjects)
    signs = {each.sign for each in named if each.feeling and name in each.names}
    return signs.pop() if len(signs) == 1 else None
