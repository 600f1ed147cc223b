"""Runs the steps of the grammar over a text, and hands each part to the readers. What they leave is unread."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.grammar import caution, layout, relatives, scopes, senses, stance, subjects
from balmslab.claims.grammar.context import Context, Said
from balmslab.claims.grammar.groups import group
from balmslab.claims.grammar.mentions import Mentions
from balmslab.claims.grammar.parts import Part, Stance, split
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, Phrases, When
from balmslab.claims.grammar.phrases import Phraser
from balmslab.claims.grammar.readers import contrasts, counts, directions, extremes, figures, gaps, links, qualities
from balmslab.claims.typed import SameDay, Statement
from balmslab.evidence import Window

_READERS = (gaps.read, counts.read, extremes.read, figures.read, contrasts.read, directions.read, qualities.read)


def parse(text: str, window: Window) -> Iterator[Statement]:
    """What a text states about a window, in order. A question states nothing."""
    context = Context(window, Mentions.of(window))
    for sentence in layout.read(text, Phraser(window, context.mentions)):
        if not sentence.phrases:
            yield Statement(sentence.start, sentence.end, (), reason="the sentence is too long to read")
            continue
        if sentence.topic is not None:
            context.said = context.said._replace(subjects=sentence.topic)
        context.heading = sentence.heading
        for statement in _sentence(sentence, context):
            if statement.start < statement.end:  # a table's labels have no span in its cells
                yield statement if sentence.sure else replace(statement, sure=False)


def _sentence(sentence: layout.Sentence, context: Context) -> Iterator[Statement]:
    group(sentence.phrases)
    senses.settle(sentence.phrases, context)
    chosen = relatives.speaks_of_chosen_days(sentence.phrases)
    context.restricted = chosen or relatives.is_restricted(sentence.phrases, len(context.days))
    context.chosen = context.chosen or chosen
    context.parts = parts = split(sentence.phrases)
    for part in parts:
        relatives.resolve(part, context)
    context.excepted = relatives.excepted(parts)
    stance.settle(parts)
    for part in parts:
        subjects.bind(part, context)
        scopes.bind(part, context)
    yield from links.read(parts, context)
    for phrase in sentence.phrases:
        if phrase.when and phrase.when.clash:
            yield Statement(phrase.start, phrase.end, (SameDay("", phrase.when.days, phrase.when.clash),))
    scores = [part for part in parts if stance.is_score(part, context)]
    for part in scores:
        part.taken.update(part.phrases)
        yield from qualities.wording(part, context)
    reports = [part for part in parts if part.stance is not Stance.ASIDE and part not in scores]
    read = [(statement, part) for reader in _READERS for part in reports for statement in reader(part, context)]
    yield from (caution.tempered(statement, part, context) for statement, part in read)
    yield from (statement for part in parts for statement in _unread(part, context))
    context.said = _said(parts, context.said)


def _unread(part: Part, context: Context) -> Iterator[Statement]:
    """One statement for a part that has a figure, a day or a channel's direction that no reader took."""
    left = Phrases([phrase for phrase in part.phrases if phrase not in part.taken])
    told = bool(part.subjects) and part.stance is not Stance.ASIDE and not part.doubtful
    direction = told and left.has("flat", *MOVES, *COMPARISONS, *EXTREMES)
    day = any(_is_unread(time, part, context) for time in left.whens)
    if direction or day or left.has("number", "tally", "foreign", "hour", "r"):
        yield Statement(*part.span, (), reason=_why(part))


def _is_unread(time: When, part: Part, context: Context) -> bool:
    """Not if it names no day ("the latest readings"), dates another claim or the prediction, or is a heading."""
    if time.options and not (time.is_day or time.ends):
        return False
    if time.readings or (part.stance is Stance.ASIDE and time.days == context.days[-1:]):
        return False
    if len(context.parts) == 1 and part.tags <= {"time", "plain"} and time.options:
        return False
    return not caution.is_used(time, context)


def _why(part: Part) -> str:
    if part.stance is Stance.ASIDE:
        return "reads as advice, general knowledge or a guess, and not as a report of the window"
    if not all(time.options for time in part.whens):
        return "speaks of a time that could not be placed in the window"
    if not any(subject.names for subject in part.subjects):
        return "names no channel of the window"
    return "could not be read as a claim about the window"


def _said(parts: list[Part], before: Said) -> Said:
    """A sentence about something unknown leaves no subject to borrow."""
    named = tuple(subject for part in parts if not part.role for subject in part.subjects if not part.doubtful)
    strange = any(part.figure and (part.doubtful or not part.subjects) for part in parts)
    times: list[When] = [time for part in parts for time in part.whens if time.options and time.is_definite]
    days = tuple(dict.fromkeys(day for time in times if time.is_day or time.kind == "listed" for day in time.days))
    own = [time for part in parts if part.role not in ("from", "than") for time in part.whens if time in times]
    time = (own or times)[-1] if times else before.time
    history = tuple(dict.fromkeys(days[::-1] + before.history))[:10]
    stated = (*before.stated, *(part for part in parts if part.figure))[-2:]
    return Said(tuple(parts), named or (() if strange else before.subjects), time, days or before.days, history, stated)
