"""How many days had some value: "under six hours on five nights", "four of the five reports were 3"."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, Stance, neighbour
from balmslab.claims.grammar.phrase import DIRECTIONS, EXTREMES, MOVES, STATISTICS, Phrase
from balmslab.claims.grammar.readers.saying import days_of, is_placed, is_plain, say
from balmslab.claims.typed import Claim, Count, Days, Readings, Statement, Value

_ZERO = Amount(0, step=0.1)


def read(part: Part, context: Context) -> Iterator[Statement]:
    tallies = [each for each in part.phrases if each.has("tally")]
    beside = (each for each in tallies if neighbour(part, each, 1) is part.figure)  # "the six ratings are four 3s"
    tally = next(beside, part.find("tally"))
    if not is_placed(part) or tally in part.taken:
        return
    if tally and (tally.has("record", "rating") and not tally.has("share") and part.has("usually", "every")):
        return  # "the 26 earlier ratings are mostly 3"
    lasted = tally and (part.has("run") or neighbour(part, tally, -1).text == "for")
    if lasted and part.has(*MOVES) and part.figure and part.figure.amounts[0].is_point:
        return  # "fell for five days in a row, reaching 6,235"
    if tally is None:
        yield from _nothing(part, context)
    elif holder := _holder(part):
        yield from _count(part, tally, holder, context)
    elif part.has("no") and part.named:
        yield from _nothing(part, context)
    elif part.named and not part.strange() and not part.has("record", "missing", "run", *DIRECTIONS, *STATISTICS):
        yield from _something(part, tally, context)


def _holder(part: Part) -> Part | None:
    """The part with the value that is counted: this one, or the next in "13 days with a duration under 6 hours"."""
    if part.figure:
        itemised = (
            part.scope.is_day and part.has("time") and not part.has("run")
        )  # "the three days had 360 (day 7), ..."
        return None if itemised or part.has(*STATISTICS) or part.figure.amounts[1:] else part
    after = part.following
    if after and after.figure and not after.has("tally", "time") and not after.figure.amounts[0].is_point:
        return after if after.links.uses("with", "when", "where") or after.role == "than" else None
    host = part.host
    if host and part.has("share") and host.figure and host.figure.amounts[0].step == 1 and not host.figure.amounts[1:]:
        rated = host.subjects and host.subjects[0].report and not host.has("mean") and host.scope.is_whole
        return host if rated else None  # "mostly 3 (7 of 13)"
    before = part.previous
    if before and before.figure and not before.has("tally") and not before.figure.amounts[0].is_point:
        return before if part.links.uses(":") and not part.has("word") else None
    return None


def _count(part: Part, tally: Phrase, holder: Part, context: Context) -> Iterator[Statement]:
    figure, number = holder.figure, tally.amounts[0]
    assert figure
    amount, run = figure.amounts[0], part.has("run") or holder.has("run")
    scope = part.scope if part.has("time") or part.scope.fixed else Scope()
    several = run or (number.value > 1 and not part.has("time"))
    scope = Scope() if several and scope.is_day else scope  # "six days in a row now"
    listed = scope.times[0].days if scope.times and (scope.times[0].kind == "listed" or scope.is_day) else ()
    if part.has("norm", "reach") and amount.is_point and not listed:
        amount = replace(amount, bound=">=")

    def meanings(name: str) -> Iterator[Claim]:
        if listed and len(listed) <= number.value:
            yield Readings(name, listed, (amount,) * len(listed))
            return
        for days in days_of(Scope() if listed else scope, name, context, excepting=not number.out_of):
            if part.has("no") and not part.has("only"):
                return
            if run and days[-1] == context.days[-1] and len(days) == number.value:
                yield Count(name, days, amount, "all")
            lasting = neighbour(part, tally, -1).text in ("for", "after") or part.links.uses("after")
            yield Count(name, days, amount, "run" if run or lasting else "count", number)
            yield from [Count(name, days, amount, "count", number)] if lasting and not run else ()

    def alternatives(name: str) -> Iterator[Claim]:
        """A count may leave out the target day, or be among the days that the last sentence named."""
        nearby = [context.days[:-1]] if not scope.times or scope.is_whole else []
        nearby += [context.said.time.days] if context.said.time and not scope.times else []
        yield from (Count(name, days, amount, "count", number) for days in nearby if len(days) > 1 and not run)
        if not (scope.times or number.out_of or part.has("only")) and context.is_rated(name):  # "then four 3s"
            yield from [Count(name, context.days, amount, "run", number)] if _in_turn(context) else ()
        if figure.amounts[0].is_point and amount.bound:  # "reached 67 twice"
            yield from (Count(name, days, figure.amounts[0], "count", number) for days in days_of(scope, name, context))
        if amount.bound in (">", "<"):
            either = replace(amount, bound=f"{amount.bound}=")
            yield from (Count(name, days, either, "count", number) for days in days_of(scope, name, context) if not run)

    for subject in holder.subjects or part.subjects:
        names = context.channels(subject, amount)
        exact = amount.is_point and not amount.hedged and bool(names) and context.extent(names[0])[1] > 200
        known = bool(names) and _is_denominator(
            number.out_of, names[0], days_of(scope, names[0], context, excepting=False), context
        )
        sure = is_plain(holder, figure) and known and not (exact or amount.hedged or context.restricted)
        sure = (
            sure
            and (context.excepted is not None or bool(number.out_of))
            and len(part.strange()) <= 2 - (part.uses("the") and not number.out_of) * 2
            and part.stance is Stance.FACT
        )
        span = min(part.span[0], holder.span[0]), max(part.span[1], holder.span[1])
        statement = say(holder, subject, context, meanings, alternatives, amount=amount, sure=sure, span=span)
        if statement.meanings:
            part.taken.update([tally, *(each for each in part.phrases if each.has(*MOVES, *EXTREMES))])
            holder.taken.add(figure)
            yield statement
            if not known:
                yield Statement(tally.start, tally.end, (), reason="counts among some days that it does not name")


def _in_turn(context: Context) -> bool:
    return any(
        each.has("run", "lag") or each.links.has("lag", "whenever") or each.links.uses("then") for each in context.parts
    )


def _is_denominator(out_of: float | None, name: str, options: list[Days], context: Context) -> bool:
    """Whether "of the 11" are the days in hand, or the recorded ones among them, and not some that are not named."""
    sizes = {len(each) for days in options for each in (days, days[:-1], context.recorded(name, days))}
    return out_of is None or out_of in sizes


def _nothing(part: Part, context: Context) -> Iterator[Statement]:
    """Reads "they did not call anyone" as a count of zero, for a channel that comes near it."""
    denial, tally = part.find("no"), part.find("tally")
    if not denial or denial in part.taken or part.borrowed or part.tags & {"number", "high", "low", "flat", "change"}:
        return
    if denial is part.phrases[0] and denial.text == "not":  # "a second sleep, not a nap"
        return
    if part.has(*EXTREMES, *MOVES, "more", "less", "missing", "comment") or len(part.strange()) > 1:
        return

    def meanings(name: str) -> Iterator[Claim]:
        for days in days_of(part.scope, name, context):
            if tally:
                yield Count(name, days, _ZERO, "run" if part.has("run") else "count", tally.amounts[0])
            else:
                yield Value(name, days, _ZERO) if len(days) == 1 else Count(name, days, _ZERO, "all")

    for subject in part.subjects:
        series = context.series(subject)
        if series and context.extent(series.name)[0] == 0 and context.mentions.adds(series.name):
            part.taken.update(filter(None, (denial, tally)))
            rare = context.mentions.is_rare(series.name, context.window)
            sure = not part.strange() and not context.restricted and bool(tally or part.scope.fixed or rare)
            yield say(part, subject, context, meanings, sure=sure)


def _something(part: Part, tally: Phrase, context: Context) -> Iterator[Statement]:
    """Reads "napped on five days" as a count of the days above zero, for a channel that has days of none."""

    def meanings(name: str) -> Iterator[Claim]:
        if not tally.text.endswith(("once", "twice", "times")) or not context.mentions.counter(name):
            for days in days_of(part.scope, name, context):
                yield Count(name, days, replace(_ZERO, bound=">"), "count", tally.amounts[0])

    for subject in part.named:
        series = context.series(subject)
        if series and context.extent(series.name)[0] == 0 and context.mentions.adds(series.name):
            sure = not context.restricted and part.says("day", "night") and not part.figure
            if (statement := say(part, subject, context, meanings, sure=sure)).meanings:
                part.taken.add(tally)
                yield statement
