"""By how much something changed: a difference, a percentage, a ratio or a rate."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from balmslab import evidence
from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES
from balmslab.claims.grammar.readers.comparison import Comparison, Options
from balmslab.claims.typed import Change, Claim, Statement, Value

_MOST_PAIRED = 4


def size(comparison: Comparison, amount: Amount) -> Statement:
    frame = comparison.frame
    options, ends = _compared(comparison)
    relative = amount.unit in ("%", "ratio")

    def meanings(name: str) -> Iterator[Claim]:
        if comparison.is_unplaced:
            yield Claim(name, ())
            return
        direction = frame.direction(name, (*MOVES, *COMPARISONS)) if amount.unit != "ratio" else None
        for way in frame.either_way(direction) if direction else (None,):
            for before, after in options:
                yield Change(name, after, before, way, amount, ends=ends)
                if len(before) == len(after) > 1 and not relative and not frame.has("daily", "mean"):
                    yield Change(name, after, before, way, amount, "total", ends)
        if direction and not relative and frame.has(*MOVES, "gradual") and frame.has("daily", "every"):
            rate = replace(amount, value=direction * amount.value)
            span = comparison.scope or comparison.finish or frame.context.whole
            yield from (Value(name, days, rate, "slope") for days in span.options)

    directed = amount.unit == "ratio" or frame.has(*MOVES, *COMPARISONS, "change")
    unanchored = frame.has("no", "norm", "brief", "tally", *EXTREMES) and not (ends or comparison.start)
    placed = comparison.start or comparison.finish or ends or comparison.remembered
    attributive = not (placed or frame.has(*MOVES, "change") or amount.unit == "ratio")  # "20 extra minutes helps"
    weighs = frame.has("signed") and not (placed or amount.unit)  # "poor sleep (-1)"
    vague = attributive or weighs or (comparison.finish is not None and comparison.finish.kind == "usual")
    return frame.say(
        meanings,
        lambda name: _alternatives(comparison, name, amount, ends),
        amount=amount,
        level=False,
        sure=directed and not (comparison.is_foreign or unanchored or vague or frame.has("usually")),
        dimension="C3",
    )


def _compared(comparison: Comparison) -> tuple[Options, tuple[Amount, Amount] | None]:
    """The days and the figures that the size is between. Where only figures are known, the days are empty."""
    frame, finish, pair = comparison.frame, comparison.finish, comparison.remembered
    if comparison.ends:
        return (comparison.named if comparison.start else []) or [((), ())], comparison.ends
    own_time = comparison.start or (finish and finish.kind != "whole" and frame.has("time"))
    if not pair or own_time:
        overall = [(comparison.days[:1], comparison.days[-1:]), *comparison.halves] if comparison.guessed else []
        return comparison.named + comparison.spanned + [(old, new) for old, new in overall if old and old != new], None
    if pair.ends:  # "That is a 20% rise."
        return list(pair.options) or [((), ())], pair.ends
    return [*pair.options, *comparison.named, *comparison.spanned], None


def _alternatives(
    comparison: Comparison, name: str, amount: Amount, ends: tuple[Amount, Amount] | None
) -> Iterator[Claim]:
    frame, finish, days = comparison.frame, comparison.finish, comparison.days
    if amount.unit not in ("ratio", "sd") and not frame.has("by", *COMPARISONS):  # "racked up 110" is a level
        yield from (Value(name, option, amount, "mean") for option in (finish or frame.context.whole).options)
    stated = [figure for phrase in frame.context.sentence_figures for figure in phrase.amounts if figure.is_point]
    figures, times = stated[:_MOST_PAIRED], frame.context.sentence_times[:_MOST_PAIRED]
    if not ends:  # it may be worked out from any two figures or times of the sentence
        yield from (Change(name, (), (), None, amount, ends=pair) for pair in permutations(figures, 2))
    if not (ends or (comparison.start and finish and len(times) <= 2)):
        dated = [time.days for time in times if time.days]
        yield from (Change(name, after, before, None, amount) for before, after in permutations(dated, 2))
    if ends:
        yield from [Change(name, (), (), None, amount, ends=ends[::-1])] if frame.has(*COMPARISONS) else []
    elif finish and not comparison.start and comparison.named:  # "13% down on the first week"
        direction = frame.direction(name, (*MOVES, *COMPARISONS))
        for before in finish.options:
            yield from (Change(name, after, before, direction, amount) for after in (days[-1:], days[-7:]))
    elif (frame.has("landmark") or not comparison.start) and name in frame.context.present:  # trough to peak, or back
        low, high = evidence.trough(frame.context.window[name]), evidence.peak(frame.context.window[name])
        if low and high:
            yield Change(name, low.days[:1], high.days[:1], None, amount)
            yield Change(name, high.days[:1], low.days[:1], None, amount)
