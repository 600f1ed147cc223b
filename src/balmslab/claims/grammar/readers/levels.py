"""The figures of a clause, each matched with its days."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, Phrase, When
from balmslab.claims.grammar.quantities import span
from balmslab.claims.grammar.readers.comparison import Comparison, Options
from balmslab.claims.grammar.readers.figures import Figure
from balmslab.claims.grammar.sides import Side
from balmslab.claims.typed import Claim, Passage, Range, Statement, Value


def levels(comparison: Comparison) -> Iterator[Statement]:
    """A statement for each figure, or one for a pair that has no days of its own."""
    frame, start, finish = comparison.frame, comparison.start, comparison.finish
    dated = start is not None or (finish is not None and finish.is_day and not comparison.guessed)
    spanned = comparison.scope is not None and start is not None and start.is_day
    if comparison.ends and not frame.has(*EXTREMES) and (spanned or not dated):
        yield _passage(comparison, *comparison.ends)
        return
    for side in frame.sides:
        if side.number:
            guessed = comparison.guessed and side is comparison.after
            yield from _figures(frame, side, side.number, _time_of(comparison, side), guessed=guessed)


def _time_of(comparison: Comparison, side: Side) -> When | None:
    """A side's days. In "45 today, down from 60", the 60 is from some day before."""
    start, finish, days = comparison.start, comparison.finish, comparison.days
    paired = comparison.before is not None and comparison.before.number is not None
    if comparison.scope and not paired:
        return comparison.scope if side.role == "head" else finish
    if side is comparison.after:
        later = days[start.days[-1] :] if paired and side.role == "to" and start and start.options else ()
        return finish or (when(later[-1:], later, kind="vague") if later else None)
    if side is not comparison.before or start or side.has(*EXTREMES):
        return start if side is comparison.before else side.time
    if side.role == "than" or side.has(*STATISTICS) or not finish:
        return when(days, *(before for before, _ in comparison.named), kind="vague") if comparison.named else None
    earlier = days[: finish.days[0] - 1] if finish.options else ()
    return when(earlier, earlier[-1:], earlier[-7:], earlier[:7], kind="vague") if earlier else None


def _figures(frame: Frame, side: Side, number: Phrase, time: When | None, *, guessed: bool) -> Iterator[Statement]:
    first = next(other for other in frame.sides if other.number)
    extent = (frame if side is first else side).span[0], side.span[1]
    amount = number.amounts[0]
    if time is not None and not time.options:
        yield frame.say(lambda name: [Claim(name, ())], amount=amount, span=extent)
    elif len(number.amounts) > 1:
        if time and time.kind == "vague":  # "earlier reports of 4 and 3" need not be of days 1 and 2
            time = when(frame.context.days, *time.options, kind="vague")
        plain = replace(side, phrases=[phrase for phrase in side.phrases if not phrase.has(*EXTREMES)])
        for item, place in zip(number.amounts, _places(frame, len(number.amounts), time), strict=True):
            if place:
                yield Figure(frame, plain, item, place).statement(extent, guessed=guessed)
            else:
                yield _somewhere(frame, side, item, None if guessed else time, extent)
    elif time and time.kind == "listed" and amount.is_point and not side.has(*STATISTICS, *EXTREMES):
        for place in _places(frame, len(time.days), replace(time, ends=None)):  # "51 on days 2 and 3"
            yield Figure(frame, side, amount, place).statement(extent, guessed=guessed, listed=time)
    else:
        for said in (amount, number.echo) if number.echo else (amount,):
            yield Figure(frame, side, said, time).statement(extent, guessed=guessed)


def _places(frame: Frame, count: int, time: When | None) -> list[When | None]:
    """The time of each figure in a list: the weeks, the two periods or the days named, in order."""
    days = frame.context.days
    if (time is None or time.kind == "whole") and len(days) // 7 == count and frame.context.weekly:
        return [when(days[7 * week : 7 * week + 7]) for week in range(count)]
    if time and time.kind == "vague" and count < len(days) - 1:
        return [None] * count
    if time and time.ends and count == 2 and len(time.days) > 2:
        return list(time.ends)
    matching = [option for option in time.options if len(option) == count] if time else []
    return [when(*([option[index]] for option in matching)) if matching else None for index in range(count)]


def _somewhere(frame: Frame, side: Side, amount: Amount, time: When | None, extent: tuple[int, int]) -> Statement:
    """One of a list of figures that cannot be matched with days."""
    days = frame.context.days
    options = time.options if time and not time.is_day else (days,)
    halves = (days[: len(days) // 2], days[len(days) // 2 :])

    def meanings(name: str) -> Iterator[Claim]:
        yield from (Value(name, option, amount) for option in options)
        yield from (Value(name, half, amount, "mean") for half in halves if half)

    return frame.say(meanings, amount=amount, span=extent, sure=not side.has(*STATISTICS))


def _passage(comparison: Comparison, first: Amount, second: Amount) -> Statement:
    """Two figures with no days of their own: a range, two readings in turn, or the means of two periods."""
    frame, days = comparison.frame, comparison.days
    scope = comparison.scope or (None if comparison.guessed else comparison.finish) or frame.context.whole
    compared = frame.side("than") is not None
    directed = frame.has(*MOVES, *COMPARISONS, "size")
    ranging = frame.has("range") or (not directed and (frame.has("flat", "every") or first.value < second.value))
    periods = _periods(comparison, scope)

    def meanings(name: str) -> Iterator[Claim]:
        if ranging and not compared:
            tight = frame.has("range") or frame.side("from") is not None
            yield from (Range(name, option, *span(first, second).ends, tight) for option in scope.options)
            if frame.has("range"):
                return
        readings = [Passage(name, days[max(option[0] - 2, 0) : option[-1]], first, second) for option in scope.options]
        means = [Passage(name, after, first, second, before) for before, after in periods]
        yield from means + readings if compared or frame.has("mean", "daily", "total") else readings + means
        if compared:
            yield from (replace(claim, first=second, second=first) for claim in means + readings)

    placed = not compared or bool(comparison.remembered or comparison.named)
    return frame.say(meanings, amount=second, sure=placed and not frame.has("norm", "usually"))


def _periods(comparison: Comparison, scope: When) -> Options:
    """Pairs of periods that two undated means could belong to."""
    context, remembered = comparison.frame.context, comparison.remembered
    pairs = [*(remembered.options if remembered else ()), *comparison.named, *comparison.halves]
    pairs += [(days[: len(days) // 2], days[len(days) // 2 :]) for days in scope.options]
    if comparison.frame.side("than"):
        weekend = context.window.weekdays(5, 6)
        pairs.append((context.other_than(weekend), weekend))
    return [(before, after) for before, after in dict.fromkeys(pairs) if before and after and len(before + after) > 2]
