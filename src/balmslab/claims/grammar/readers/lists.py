"""A list of figures: the readings of some days, or one for each of several channels, periods or weeks."""

from collections.abc import Iterator
from functools import partial

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part
from balmslab.claims.grammar.phrase import STATISTICS, Phrase
from balmslab.claims.grammar.readers.saying import days_of, is_plain, say
from balmslab.claims.typed import Claim, Days, Readings, Statement, Statistic, Value

_MOST_RUNS = 30


def read(part: Part, figure: Phrase, context: Context) -> Iterator[Statement]:
    """A recited list is one statement. Figures for different channels or periods are one each."""
    amounts, sure = figure.amounts, is_plain(part, figure)
    if len(part.subjects) == len(amounts):
        days = [days_of(part.scope, subject.names[0], context)[0] for subject in part.subjects if subject.names]
        each = zip(part.subjects, amounts, days, strict=False)
    elif periods := _periods(part, len(amounts), context):
        each = zip(part.subjects[:1] * len(amounts), amounts, periods, strict=False)
    else:
        each = None
    if each:
        sure = sure and (part.scope.fixed or part.has("weekly", *STATISTICS))
        found = [
            say(part, subject, context, partial(_level, amount, days, context), amount=amount, sure=sure)
            for subject, amount, days in each
        ]
    else:
        sure = sure and not part.scope.is_day  # one day has no list of readings
        placed = part.scope.fixed and (not part.borrowed or len(part.scope.times[0].days) == len(amounts))
        sure = sure and (placed or sum(len(each.named) for each in context.parts) < 2)
        meanings, alternatives = (partial(make, part, amounts, context) for make in (_recited, _elsewhere))
        sure = (
            sure
            and (figure.has("bracketed") or not any(each.has("weekly", *STATISTICS) for each in (part, part.head)))
            and not (part.uses("respectively") and not part.scope.fixed)
        )
        found = [
            say(part, subject, context, meanings, alternatives, amount=amounts[0], sure=sure)
            for subject in part.subjects[:1]
        ]
    for statement in found:
        if statement.meanings:
            part.taken.add(figure)
            yield statement


def _periods(part: Part, count: int, context: Context) -> list[Days]:
    """The two periods of "on weekdays and weekends", or the weeks of "by week"."""
    ends = part.scope.times[0].ends if part.scope.times else None
    if ends and count == 2 and all(len(end.days) > 1 for end in ends):
        return [end.days for end in ends]
    if part.has("weekly") and count == len(context.days) // 7:
        return [context.days[7 * week : 7 * week + 7] for week in range(count)]
    return []


def _level(amount: Amount, days: Days, context: Context, name: str) -> Iterator[Claim]:
    if len(days) == 1:
        yield Value(name, days, amount)
    else:
        kinds: tuple[Statistic, ...] = ("total", "mean") if context.is_total(amount, name) else ("mean", "total")
        yield from (Value(name, days, amount, kind) for kind in kinds)


def _recited(part: Part, amounts: tuple[Amount, ...], context: Context, name: str) -> Iterator[Claim]:
    """In order, if there is a figure for each day. That some days have had these ratings says too little to confirm."""
    for days in days_of(part.scope, name, context) if not part.scope.is_day else [context.days]:
        recorded = context.recorded(name, days)
        moved = context.recorded(name, context.days[: days[0] - 1])[-1:] + recorded if part.role == "from" else ()
        fitting = [each for each in (days, recorded, moved) if len(each) == len(amounts)]
        if fitting:
            yield Readings(name, fitting[0], amounts)
        elif part.has("chain") or (context.is_rated(name) and len(amounts) > 3):  # readings in a row
            runs = [recorded[start : start + len(amounts)] for start in range(len(recorded) - len(amounts) + 1)]
            yield from (Readings(name, run, amounts) for run in reversed(runs[-_MOST_RUNS:]))
        elif len(days) > len(amounts) and not (context.is_rated(name) and len(days) > 2 * len(amounts)):
            yield Readings(name, days, amounts, complete=False)


def _elsewhere(part: Part, amounts: tuple[Amount, ...], context: Context, name: str) -> Iterator[Claim]:
    named = days_of(part.scope, name, context)
    yield from (Readings(name, days, amounts[::-1]) for days in named if len(days) == len(amounts) > 2)
    if part.scope.is_day or not (part.scope.fixed and part.scope.times[0].is_definite):
        yield Readings(name, context.days, amounts, complete=False)
