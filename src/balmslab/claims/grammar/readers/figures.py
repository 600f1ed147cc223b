"""A figure as a reading, a statistic, a range, a threshold or a list."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, neighbour
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, Phrase, Subject
from balmslab.claims.grammar.readers import lists
from balmslab.claims.grammar.readers.saying import days_of, is_placed, is_plain, say
from balmslab.claims.grammar.subjects import is_level, is_width
from balmslab.claims.typed import (
    Attainable,
    Claim,
    Count,
    Days,
    Intraday,
    Length,
    Quantifier,
    Range,
    Readings,
    Statement,
    Statistic,
    Value,
)
from balmslab.evidence import CLOCK

_QUANTIFIERS: dict[str, Quantifier] = {
    "rarely": "few",
    "usually": "most",
    "sometimes": "some",
    "every": "all",
}


def read(part: Part, context: Context) -> Iterator[Statement]:
    figure = part.figure
    if figure is None or figure in part.taken or not is_placed(part) or _is_norm(part):
        return
    if len(figure.amounts) > 1:
        yield from lists.read(part, figure, context)
        return
    for subject in part.subjects:
        for amount in filter(None, (figure.amounts[0], figure.echo)):
            statement = _statement(part, figure, amount, subject, context)
            if statement.meanings:
                part.taken.update([figure, *(each for each in part.phrases if each.has("hour", "range"))])
                yield statement


def statistic_of(part: Part) -> Statistic | None:
    """The statistic that it names, or that of the parallel part before it: "an SD of 20 on weekdays and 50 ..."."""
    for name in ("spread", "median", "mode", "total", "mean"):
        if part.has(name):
            return name
    before = part.before
    if before and part.named and not part.scope.times and part.is_listed and not before.scope.times:
        return statistic_of(before) if before.figure else None  # "on average, 4 h of light sleep and 1 h of REM"
    parallel = before and not part.named and not part.has("range", *EXTREMES) and not part.scope.is_day
    if before and parallel and (before.figure or part.host or part.role) and (found := statistic_of(before)):
        return found if part.has("time") or part.host else None
    return None


def _statement(part: Part, figure: Phrase, amount: Amount, subject: Subject, context: Context) -> Statement:
    statistic, hour = statistic_of(part), part.find("hour")
    if statistic is None and any(time.kind == "usual" for time in part.whens):
        amount = replace(amount, hedged=True) if amount.is_point else amount  # "his usual 200"
    if statistic is None and is_width(part):
        statistic = "width"
    series = context.series(subject)
    if (
        statistic == "total"
        and series
        and not (context.is_total(amount, series.name) or context.mentions.is_rare(series.name, context.window))
    ):
        if neighbour(part, part.find("total") or figure, 1, ("plain",)).has("channel"):  # "total sleep time"
            statistic = "mean" if part.has("mean") else None

    def meanings(name: str) -> Iterator[Claim]:
        if hour:
            cumulative = hour.has("by") and context.mentions.adds(name)
            days = days_of(part.scope, name, context)[0] if part.scope.times else context.days[-1:]
            yield from [Intraday(name, days, amount, hour.amounts[0].value, cumulative)] if len(days) == 1 else ()
            return
        for days in _meant(part, name, context):
            yield from _claims(part, amount, statistic, name, days, context)

    negated = (
        part.is_negated
        and amount.is_point
        and (part.scope.is_day or not (part.has("reach") or part.links.has("reach")))
    )
    if amount.unit == "h:mm" and series and series.unit != CLOCK and not statistic:
        timed = neighbour(part, figure, -1).text in ("at", "until") and not part.has("high", "low", "good", "flat")
        if timed or amount.value > 16 * 60:
            return Statement(*part.span, ())
    partial_day = part.has("so_far") and part.scope.is_day
    adrift = part.is_negated and not part.scope.fixed and (context.restricted or bool(part.scope.times))
    sure = is_plain(part, figure) and not (
        negated or adrift or partial_day or _is_paired(part) or (context.excepted is None and not part.scope.is_day)
    )
    level = is_level(part) and statistic != "spread"
    alternatives = partial(_alternatives, part, amount, statistic, context)
    lagged = any(each.has("lagged") for each in part.phrases)
    found = say(part, subject, context, meanings, alternatives, amount=amount, level=level, sure=sure)
    if negated and (part.scope.is_day or statistic):
        return replace(found, meanings=())
    return replace(found, dimension="C4") if lagged else found


def _meant(part: Part, name: str, context: Context) -> list[Days]:
    """With no time of its own, a mean may be of the days just listed, and one end of a change is beside the other."""
    found = days_of(part.scope, name, context)
    if part.scope.times and part.scope.times[0].kind == "usual":
        found = found[:2]
    if part.has(*STATISTICS) and not part.has("time"):
        listed = [each.scope.times[0].days[0] for each in part.earlier() if each.figure and each.scope.is_day]
        found += [tuple(sorted(listed))] if len(listed) > 1 and not part.role else []
        found += [context.days, context.days[-7:]] if part.has("weekly") else [context.days]
    if part.scope.times:
        return found
    if part.role == "from" and part.head.scope.is_day and part.head.scope.fixed and _opens_with_time(part.head):
        day = part.head.scope.times[0].days[0]
        return [context.recorded(name, context.days[: day - 1])[-1:] or context.days]
    other = part.following if part.role == "from" else part.previous if part.role == "to" else None
    if other and other.scope.times and (days := days_of(other.scope, name, context)[0]):
        beside = context.days[: days[0] - 1] if part.role == "from" else context.days[days[-1] :]
        return [beside or context.days]
    if part.role in ("from", "than") and part.head.figure and part.head.scope.times and not part.head.scope.is_day:
        return [*found, context.other_than(part.head.scope.times[0].days) or context.days]
    if part.role in ("from", "to") and part.head.scope.times and not part.head.scope.is_day:
        return [*days_of(part.head.scope, name, context), *found]
    return found


def _opens_with_time(part: Part) -> bool:
    first = part.find("time", "channel", *MOVES)
    return first is not None and first.has("time") and not part.figure


def _claims(
    part: Part, amount: Amount, statistic: Statistic | None, name: str, days: Days, context: Context
) -> Iterator[Claim]:
    quantifier = next((kind for cue, kind in _QUANTIFIERS.items() if part.has(cue)), None)
    quantifier = "none" if part.is_negated else quantifier
    if amount.is_point and (quantifier == "none" or (quantifier and part.has("reach"))):
        yield Count(name, days, replace(amount, bound=">="), quantifier)
        yield from [Count(name, days, replace(amount, bound="<="), "none")] if quantifier == "none" else ()
    elif len(days) == 1:
        yield Count(name, days, amount, "none") if quantifier == "none" else Value(name, days, amount)
    elif statistic:
        if statistic == "mean" and (counts := context.mentions.counter(name)):
            yield Length(name, days, amount, counts)
        yield Value(name, days, amount, statistic)
    elif amount.upper is not None and quantifier in (None, "all"):
        if counts := context.mentions.counter(name):
            days = tuple(day for day in days if context.window[counts].recorded.get(day)) or days
        yield Range(name, days, amount, tight=part.has("range") and not quantifier)
    elif not amount.is_point:
        yield Count(name, days, amount, quantifier or ("some" if _happened(part) else "all"))
        yield from [Value(name, days, amount, "mean")] if part.has("daily") and quantifier != "none" else ()
    else:
        yield from _point(part, amount, quantifier, name, days, context)


def _point(
    part: Part, amount: Amount, quantifier: Quantifier | None, name: str, days: Days, context: Context
) -> Iterator[Claim]:
    """One figure for several days, with no word for which statistic it is."""
    kind = part.scope.times[0].kind if part.scope.times else "whole"
    if kind == "listed" or (quantifier and (context.is_rated(name) or not amount.hedged)):
        each = kind == "listed" and quantifier in (None, "all")
        yield Readings(name, days, (amount,) * len(days)) if each else Count(name, days, amount, quantifier or "all")
        if context.is_rated(name) and amount.step == 1:
            yield from [Value(name, days, amount, "mode")] if quantifier == "most" else ()
            return
    if counts := context.mentions.counter(name):
        yield Length(name, days, amount, counts)
    elif _counts_events(part, name, context):
        yield Value(name, days, amount, "total")
        return
    one_day = _happened(part) or kind == "vague" or (part.is_end and all(time.kind == "whole" for time in part.whens))
    if one_day and not context.is_total(amount, name):
        yield Value(name, days, amount)
    if context.is_total(amount, name):
        yield Value(name, days, amount, "total")
    yield Value(name, days, amount, "mean")
    if part.has("usually", "flat") or kind == "usual":
        yield Value(name, days, amount, "median")


def _counts_events(part: Part, name: str, context: Context) -> bool:
    """True of "3 naps", a total, since most days have none."""
    return (
        not part.has("daily", "mean")
        and context.mentions.is_rare(name, context.window)
        and not context.mentions.counter(name)
    )


def _happened(part: Part) -> bool:
    """Whether the words say only that the figure was reached at some time: "dipped to 78", "a 5 last week"."""
    figure = part.figure
    if figure is None or part.has("daily"):
        return False
    article = neighbour(part, figure, -1).text == "a" and not figure.amounts[0].unit
    return article or part.has("brief", "reach", "event", *EXTREMES) or part.head.has("brief", *MOVES)


def _alternatives(
    part: Part, amount: Amount, statistic: Statistic | None, context: Context, name: str
) -> Iterator[Claim]:
    """What it might mean on days that it does not name. A figure that no day and no stretch has is false on any."""
    scope, days = part.scope, context.days
    named = days_of(scope, name, context)
    if statistic in ("spread", "width", "mode", "total", "median"):
        stretches = named if scope.fixed else [*named, days, days[:-1], *_nearby(context)]
        yield from (Value(name, each, amount, statistic) for each in stretches if len(each) > 1)
        yield from [Attainable(name, days, amount)] if context.restricted and statistic != "spread" else ()
        return
    if amount.is_point and not scope.is_day and _counts_events(part, name, context):
        return
    if not amount.is_point and not statistic:
        yield from _looser(part, amount, name, named, context)
        return
    pinned = part.role == "from" and not scope.times and len(_meant(part, name, context)[0]) == 1
    if scope.times and scope.times[0].kind == "usual":
        yield Attainable(name, days, amount, typical=not part.has("mean"))
    for each in (each for each in named if len(each) > 1 and not pinned):
        usual = bool(scope.times) and scope.times[0].kind == "usual"
        kinds = ("mean", "median") if usual else _other_statistics(part, statistic)
        yield from (Value(name, each, amount, kind) for kind in kinds if kind != "total" or context.mentions.adds(name))
        if part.has("every") and not context.is_rated(name):  # "every day cleared 6,500"
            yield from (
                Count(name, each, replace(amount, bound=bound), "all") for bound in (">=", "<=") if part.strange()
            )
    if scope.fixed and not part.has("time") and not context.is_rated(name) and not part.host:
        yield Value(name, context.recorded(name, days)[-1:] or days, amount)  # the time was only borrowed
        yield from (Value(name, each, amount, "mean") for each in (days, *_nearby(context, shortest=1)))
    if pinned or (scope.fixed and not scope.is_whole):
        return
    if context.restricted and not scope.fixed:
        yield Attainable(name, days, amount)
    elif statistic:
        yield Value(name, days[:-1] or days, amount, "mean")
        yield from (Value(name, each, amount, "mean") for each in _nearby(context) if not scope.fixed)
    else:
        yield Value(name, (context.recorded(name, days)[-1:] if _is_habitual(part, context) else ()) or days, amount)
        yield from (Value(name, each, amount, "mean") for each in (*_nearby(context), *_stretches(context)))


def _is_habitual(part: Part, context: Context) -> bool:
    """True of "your REM sleep is 52 minutes" where no day is in hand. It is of the latest day or of all, and no other."""
    present = part.uses("is", "are", "spend", "gets", "get") and part.uses(
        "your", "you", "their", "her", "his", "user", "users"
    )
    dated = any(time.is_day for each in (*context.parts, *context.said.parts) for time in each.whens)
    return present and not (dated or part.borrowed or _happened(part))


def _other_statistics(part: Part, statistic: Statistic | None) -> tuple[Statistic, ...]:
    if statistic is None:
        return ("reading", "median", "total")
    return () if part.has("mean") else ("reading", "mean", "total")


def _looser(part: Part, amount: Amount, name: str, named: list[Days], context: Context) -> Iterator[Claim]:
    """A threshold or a round range with no "always" may hold of most days or of the mean, and with no days, of any."""
    strict = part.is_negated or part.has("every", "range", "usually", "rarely")
    strict = strict or not (amount.bound or all(end.is_round for end in amount.ends))
    if not part.scope.fixed and (context.restricted or part.scope.times or (amount.bound and not strict)):
        if amount.bound or not strict:
            yield Count(name, context.days, amount, "some")
        else:
            yield Readings(name, context.days, amount.ends, complete=False)
    if not part.scope.times and not part.has("range"):
        for days in _nearby(context):
            yield (
                Count(name, days, amount, "none" if part.is_negated else "all")
                if amount.bound
                else Range(name, days, amount, tight=False)
            )
    for days in named if not strict or (context.is_rated(name) and not part.has("range", "every", "no")) else ():
        yield Count(name, days, amount, "most" if len(days) < 7 or not amount.bound else "some")
        yield Value(name, days, amount, "mean")


def _nearby(context: Context, shortest: int = 2) -> list[Days]:
    """The spans that this sentence and the last one name."""
    times = [time for part in (*context.parts, *context.said.parts) for time in part.whens]
    spans = [days for time in times for days in time.options[:2] if len(days) >= shortest]
    return spans + ([context.said.days] if len(context.said.days) > 1 else [])


def _stretches(context: Context) -> list[Days]:
    days, half = context.days, len(context.days) // 2
    return [each for each in dict.fromkeys([days, days[:half], days[half:], days[:7], days[-7:], days[-3:]]) if each]


def _is_norm(part: Part) -> bool:
    """True of "the usual 85% cut-off", which is no reading."""
    norm, figure = part.find("norm"), part.figure
    if norm is None or figure is None or part.has("reach", "every") or (part.scope.is_day and part.has("time")):
        return False
    return abs(part.phrases.index(norm) - part.phrases.index(figure)) <= 2 and not part.has("mean")


def _is_paired(part: Part) -> bool:
    """True of both figures of "a mean of 106 vs 197", which are of two periods that are not named."""
    other = part.previous if part.role == "than" else part.following
    if (
        part.has("time")
        or other is None
        or "than" not in (part.role, other.role)
        or other.has("time")
        or not other.figure
    ):
        return False
    return (
        not (part.scope.fixed or other.scope.fixed)
        and part.has(*STATISTICS) >= other.has(*STATISTICS)
        and not part.links.has(*COMPARISONS)
    )
