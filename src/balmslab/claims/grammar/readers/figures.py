"""A single figure: whether it can be read, and whether surely enough to be refuted."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, neighbour
from balmslab.claims.grammar.phrase import COMPARISONS, MOVES, STATISTICS, Phrase, Subject
from balmslab.claims.grammar.readers import lists
from balmslab.claims.grammar.readers.level import StatedLevel
from balmslab.claims.grammar.readers.saying import is_placed, is_plain, say, statistic_of
from balmslab.claims.grammar.stance import is_past
from balmslab.claims.grammar.subjects import is_level, is_width
from balmslab.claims.typed import Statement, Statistic
from balmslab.evidence import CLOCK

_LONGEST = 16 * 60  # minutes; a later "h:mm" is a time of day


def read(part: Part, context: Context) -> Iterator[Statement]:
    figure = part.figure
    if figure is None or figure in part.taken or not is_placed(part) or _is_norm(part, figure):
        return
    if len(figure.amounts) > 1:
        yield from lists.read(part, figure, context)
        return
    for subject in part.subjects:
        for amount in filter(None, (figure.amounts[0], figure.echo)):
            if (statement := _statement(part, figure, amount, subject, context)) and statement.meanings:
                part.taken.update([figure, *(each for each in part.phrases if each.has("hour", "range"))])
                yield statement


def _statement(part: Part, figure: Phrase, amount: Amount, subject: Subject, context: Context) -> Statement | None:
    statistic, series = _statistic(part, amount, subject, context), context.series(subject)
    denied = part.is_negated and amount.is_point
    if denied and (part.scope.is_day or statistic):
        return None
    if series and series.unit != CLOCK and not statistic and _is_time_of_day(part, figure):
        return None
    if not statistic and amount.is_point and amount.is_round and any(time.kind == "usual" for time in part.whens):
        amount = replace(amount, hedged=True)  # "his usual 200"
    doubts = (
        denied and not (part.has("reach") or part.links.has("reach")),
        part.is_negated and not part.scope.fixed and (context.restricted or part.scope.times),
        part.has("so_far") and part.scope.is_day,
        context.excepted is None and not part.scope.is_day,
        _is_paired(part),
        part.has("both") and amount.is_point and not (statistic or part.scope.fixed),  # "both earlier 3s"
        figure.text.isalpha() and not (amount.unit or figure.subjects),  # "those three" counts something
        series
        and series.scale
        and part.role == "to"
        and not (part.head.scope.times or part.scope.times or is_past(part.head)),
        not (statistic or part.scope.times or _is_predicated(part)),
        series and series.scale and amount.value > series.scale.max and not (statistic or part.scope.is_day),  # a count
        figure.subjects and amount.unit and neighbour(part, figure, -1).text == "a" and not part.scope.fixed,  # any one
        amount.bound and not statistic and (not _is_quantified(part) or (context.restricted and not part.has("time"))),
    )
    stated = StatedLevel(part, amount, statistic, context)
    level = is_level(part) and statistic != "spread" and not part.has("hour")
    sure = is_plain(part, figure) and not any(doubts)
    found = say(part, subject, context, stated.meanings, stated.alternatives, amount=amount, level=level, sure=sure)
    return replace(found, rests_on=tuple(each.span[0] for each in stated.averaged))


def _statistic(part: Part, amount: Amount, subject: Subject, context: Context) -> Statistic | None:
    """In "total sleep time was 7 hours", the total is only part of the channel's name."""
    statistic, total, series = statistic_of(part), part.find("total"), context.series(subject)
    if statistic == "total" and total and series and neighbour(part, total, 1, ("plain",)).has("channel"):
        summed = context.is_total(amount, series.name) or context.mentions.is_rare(series.name, context.window)
        return "total" if summed else "mean" if part.has("mean") else None
    return statistic or ("width" if is_width(part) else None)


def _is_predicated(part: Part) -> bool:
    """Whether an undated figure is plainly said of its channel, unlike "fixed bedtime at 22:00" or "back to 23:30"."""
    if part.borrowed and not any(each.named for each in part.earlier()) and not part.has("it"):
        return False
    if part.role == "to" and part.previous is part.head:
        return part.head.has(*MOVES, "range")
    return not part.strange() or _has_verb(part)


def _has_verb(part: Part) -> bool:
    return part.has_verb() and part.phrases[0] not in part.strange()


def _is_time_of_day(part: Part, figure: Phrase) -> bool:
    """Tells "sleeps at 21:05" from the duration in "sleep is low at 03:44"."""
    timed = neighbour(part, figure, -1).text in ("at", "until") and not part.has("high", "low", "good", "flat")
    timed = timed or figure.text.startswith(("past", "after", "before", "later", "earlier"))
    timed = timed or (part.borrowed and not part.role and not part.host)
    return figure.amounts[0].unit == "h:mm" and (timed or figure.amounts[0].value > _LONGEST)


def _is_norm(part: Part, figure: Phrase) -> bool:
    """True of "the usual 85% cut-off", which is no reading."""
    norm = part.find("norm")
    if norm is None or part.has("reach", "every", "mean") or (part.scope.is_day and part.has("time")):
        return False
    return abs(part.phrases.index(norm) - part.phrases.index(figure)) <= 2


def _is_quantified(part: Part) -> bool:
    """Whether a threshold is said of some named days, or of all, most or none."""
    if part.scope.fixed and not part.scope.is_whole:
        return True
    return part.is_negated or part.has("usually", "rarely") or (part.has("every") and not part.has("both"))


def _is_paired(part: Part) -> bool:
    """True of both figures of "a mean of 106 vs 197", which are of two periods that are not named."""
    first, second = (part.previous, part) if part.role == "than" else (part, part.following)
    if not (first and second and first.figure and second.figure and second.role == "than"):
        return False
    placed = any(each.has("time") or each.scope.fixed for each in (first, second))
    return not placed and not second.links.has(*COMPARISONS) and first.has(*STATISTICS) >= second.has(*STATISTICS)
