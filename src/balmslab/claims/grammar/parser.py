"""Runs the steps of the grammar over a text, and hands each clause to the reader for its kind of claim."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar import layout
from balmslab.claims.grammar.clauses import Clause, clauses
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.frames import frames
from balmslab.claims.grammar.groups import group
from balmslab.claims.grammar.mentions import Mentions
from balmslab.claims.grammar.phrases import Phraser
from balmslab.claims.grammar.readers import dispatch, gaps, links, qualities
from balmslab.claims.grammar.senses import settle
from balmslab.claims.grammar.stance import Stance, stances
from balmslab.claims.grammar.tokens import tokenize
from balmslab.claims.grammar.trust import is_restricted
from balmslab.claims.typed import Statement
from balmslab.evidence import Window


def parse(text: str, window: Window) -> Iterator[Statement]:
    """What a text states about a window, in order. A question states nothing."""
    context = Context(window, Mentions.of(window))
    for sentence in layout.read(text, Phraser(window, context.mentions)):
        if phrases := sentence.phrases:
            group(phrases)
            settle(phrases, context)
            context.start_sentence(phrases, sentence.heading)
            context.restricted = is_restricted(phrases)
            for statement in _sentence(clauses(phrases), context):
                if statement.start < statement.end:  # a table's labels have no span in its cells
                    yield statement if sentence.sure else replace(statement, sure=False)
        else:
            yield Statement(sentence.start, sentence.end, ())


def _sentence(found: list[Clause], context: Context) -> Iterator[Statement]:
    if links.is_association(found):
        yield links.association(found, context)
        return
    exceptions = (time for clause in found if clause.link.has("except") for time in clause.whens)
    context.excepted = next((time for time in exceptions if time.options), None)
    neighbours = zip([None, *found], found, [*found[1:], None], strict=False)
    for (previous, clause, following), stance in zip(neighbours, stances(found, context), strict=True):
        if previous:
            yield from qualities.gloss(clause, previous, context)
        if stance is Stance.ASIDE:
            if not previous and clause.subjects and not clause.subjects[0].report:
                context.subjects = clause.subjects  # "Sleep may matter here, since it fell to ..."
            if day := next((time for time in clause.whens if time.is_definite and len(time.days) == 1), None):
                context.time, context.time_is_near = day, True  # "The turn may have been day 7, when ..."
            continue
        framed = frames(clause, following, context, factual=stance is Stance.FACT)
        if stance is Stance.SCORE:
            yield from (statement for frame in framed for statement in qualities.wording(frame))
        elif links.is_link(clause):
            yield links.link(clause, context)
        elif gaps.is_about_gaps(clause):
            yield from gaps.gaps(clause, context, sure=stance is Stance.FACT)
        else:
            yield from dispatch.read(framed)


def read_amount(text: str, window: Window) -> Amount | None:
    """The one figure in a few words, such as "just under 6h 20m"; None if there is none or there are several."""
    phrases = Phraser(window, Mentions.of(window))(tokenize(text)[: layout.LONGEST_SENTENCE])
    group(phrases)
    amounts = [amount for phrase in phrases if phrase.has("number") for amount in phrase.amounts]
    return amounts[0] if len(amounts) == 1 else None
