"""Claims about two channels together: correlations, lags, and what goes with what."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Stance
from balmslab.claims.grammar.phrase import COMPARISONS, MOVES, Phrase, Phrases, Subject
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Link, Statement

_UP, _DOWN = ("up", "more", "high"), ("down", "less", "low")
_RELATED = ("together", "opposite", "lag", "lead", "whenever")


def read(parts: list[Part], context: Context) -> Iterator[Statement]:
    """Each stretch of the sentence that ends in a stated r; or else the one that relates two channels in words."""
    start = 0
    first: list[Subject] = []
    for index, part in enumerate(parts):
        if stated := part.find("r"):
            stretch = _stretch(parts[start : index + 1])
            start = index + 1
            statement, first = _link(stretch, stated, first, context)
            yield from [statement] if statement else ()
    if start or not any(part.has(*_RELATED) or part.links.has(*_RELATED) for part in parts):
        return
    cue = next(index for index, part in enumerate(parts) if part.has(*_RELATED) or part.links.has(*_RELATED))
    ends = (
        index for index in range(cue + 1, len(parts)) if parts[index].links.uses(":", "and", *particles("contrasts"))
    )
    stretch = _stretch(parts[: next(ends, len(parts))])
    if statement := _link(stretch, None, [], context)[0]:
        yield statement


def _stretch(parts: list[Part]) -> list[Part]:
    """The last of these parts, back to the start of their statement or to a figure."""
    for index in range(len(parts) - 1, -1, -1):
        if parts[index].figure and index < len(parts) - 1 and not parts[index].has("r"):
            return parts[index + 1 :]
        if parts[index].links.uses(*particles("contrasts")):
            return parts[index:]
    return parts


def _link(
    parts: list[Part], stated: Phrase | None, first: list[Subject], context: Context
) -> tuple[Statement | None, list[Subject]]:
    """The statement, and its two channels, either of which a further r in the sentence may share."""
    words = Phrases([each for part in parts for each in (*part.links.phrases, *part.phrases)])
    named: list[Subject] = []
    for subject in (subject for part in parts for subject in (part.named or (part.subjects if part.has("it") else ()))):
        named += [] if any(map(subject.meets, named)) else [subject]
    dated = any(time.is_definite and not each.has("lagged") for each in words.phrases if (time := each.when))
    shared: list[Subject] = []
    if stated and len(named) == 1:
        shared = [other for other in (first or filter(None, [context.report])) if not other.meets(named[0])]
        named = [*shared[:1], *named]
    if len(named) != 2 or (not stated and (dated or words.has("number") or parts[0].stance is Stance.ASIDE)):
        return None, first
    way = _way(parts, words, named)
    tally = words.find("tally") if words.has("lag", "lead") else None
    if not stated and way is None and not tally:
        return None, first
    later = words.has("lag", "lead", "lagged") or words.says("after", "follow", "next", "previous", "prior", "earlier")
    delays = (int(tally.amounts[0].value),) if tally else (1, 0) if later else (0,)
    amount = stated.amounts[0] if stated else None
    orders = [named[::-1] if words.has("lag") else named]
    orders += [] if tally else [orders[0][::-1]]
    if stated and any(part.has("it") and part.borrowed for part in parts):  # "its link with steps"
        shared = [*named[:1], *first, *filter(None, [context.report])]
    orders += [[other, named[1]] for other in shared[1:] if not other.meets(named[1])]

    def links(wanted: tuple[int, ...]) -> tuple[Link, ...]:
        return tuple(
            Link(leader, context.days, follower, way, delay, amount)
            for delay in wanted
            for one, other in orders
            for leader in context.channels(one)
            for follower in context.channels(other)
        )

    for part in parts:
        part.taken.update(
            each for each in part.phrases if each.has("r", "tally", "time", "high", "low", *MOVES, *COMPARISONS)
        )
    known = all(map(context.series, named))
    general = words.has("general") or (words.has("habit") and not words.says("days", "nights"))
    factual = bool(stated) or (all(part.stance is Stance.FACT for part in parts) and not general)
    span = min(part.span[0] for part in parts), max(part.span[1] for part in parts)
    meant = links(delays if stated else delays[:1])
    others = () if tally else links((0, 1))
    if stated and amount and way == -1 and not stated.has("signed"):  # "inversely related (r = 0.6)"
        others += tuple(replace(each, amount=replace(amount, value=-amount.value)) for each in meant)
    spanned = any(time.is_definite and len(time.days) > 1 for time in words.whens)
    other_measure = spanned or words.says("spearman", "rank", "partial", "kendall", "rho", "\u03c1")
    return Statement(
        *span, meant, others, sure=known and factual and not other_measure
    ), first if shared and first else named


def _way(parts: list[Part], words: Phrases, named: list[Subject]) -> int | None:
    """The sign that the words give the link; 0 if they deny one."""
    if words.has("no", "unrelated"):
        return 0 if words.has("together", "unrelated") else None
    if words.has("opposite"):
        return -1
    ways = [
        way
        for part in parts
        for each in part.phrases
        if (way := each.has(*_UP) - each.has(*_DOWN)) and not each.has("r")
    ]
    if len(ways) == 2:
        return ways[0] * ways[1] * named[0].sign * named[1].sign
    positive = words.says("positive", "in tandem", "in step", "in lockstep", "in parallel", "together", "track")
    return 1 if positive and words.has("together", "r") and len(ways) < 2 else None
