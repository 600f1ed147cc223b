"""What a figure may be of, where the grammar had to work out its days.

A writer who errs seldom hits on the exact figure of some other days. A grammar that errs nearly always does.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from balmslab.claims import typed
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, neighbour
from balmslab.claims.grammar.phrase import STATISTICS, Phrase, When
from balmslab.claims.lexicon import NUMBERS
from balmslab.claims.typed import Claim, Days

_MOST_RECALLED = 5  # days, whose subsets may be "the similar days"
_ORDERS = ("first", "second", "third", "last", "final")


def claims(claim: Claim, part: Part, context: Context) -> Iterator[Claim]:
    """The claim again on other days. There are none if the words leave no doubt of its own."""
    if _is_explicit(part, context) and not (context.chosen and isinstance(claim, typed.Extreme)):
        return
    undated = not part.scope.fixed or not any(each.has("time") for each in (part, *filter(None, [part.host])))
    spans = list(dict.fromkeys(_days_in_play(context, earlier=undated and (part.borrowed or context.chosen))))
    name, rated = claim.channel, context.is_rated(claim.channel)
    match claim:
        case typed.Count(number=number) if number:
            yield from (replace(claim, days=days) for days in spans if len(days) > 2)
        case typed.Value(amount=amount, statistic=statistic) if statistic != "reading" or not rated or amount.step < 1:
            summary = "mean" if statistic == "reading" else statistic
            yield from (typed.Value(name, days, amount, summary) for days in spans if len(days) > 1)
            if statistic == "reading" or not part.has(*STATISTICS):
                yield typed.Attested(name, context.days, (amount,), readings=statistic == "reading")
            if context.chosen and undated and (part.uses("their") or len(context.named_days()) < 2):
                yield typed.Attainable(name, context.days, amount)
        case typed.Range(amount=amount):
            yield from (replace(claim, days=days) for days in spans)
            if context.chosen or not part.scope.is_whole:
                yield typed.Attested("" if context.chosen else name, context.days, amount.ends)
        case typed.Extreme(amount=amount):
            days = () if amount else claim.days
            yield from (replace(claim, days=days, within=within) for within in spans if len(within) > 1)
            yield from (typed.Value(name, each, amount, "mean") for each in spans if amount and len(each) > 1)
            if amount and context.chosen:
                yield typed.Value(name, claim.days or context.days, amount)
                yield from [] if part.has("time") else [typed.Value(name, context.days, amount)]
        case typed.Readings(amounts=amounts) if not rated or max(each.value for each in amounts) > 10:
            time = part.find("time")
            if not (claim.complete and len(amounts) > 2 and time and not _is_elliptical(time)):
                yield typed.Attested(name, context.days, amounts)


def _is_explicit(part: Part, context: Context) -> bool:
    """Whether it names one time outright, or takes the only one from the part that it hangs on or from the sentence."""
    if part.has("lag", "lead", "chosen") or not part.scope.fixed:
        return False
    compared = any(each and each.role == "than" for each in (part, part.following, *part.brackets[:1]))
    if compared and part.figure and part.figure.has("bracketed"):  # "more than today (7,038)" may be either's
        return False
    if part.host and part.host.role == "than" and not part.has("time"):  # the bracket may give both sides
        return False
    lender = part.host or (part.head.previous if part.head.links.uses("when") else None)
    for group in ([part], [lender] if lender else [], context.parts):
        if times := [(each, source) for source in group for each in source.phrases if each.when]:
            return len(times) == 1 and _is_outright(*times[0]) and not _is_an_end(part, times[0][0])
    return True


def _is_outright(time: Phrase, part: Part) -> bool:
    """Not if it counts from the last reading or from an event, or is a span that counts from another time."""
    assert time.when
    if time.when.readings or _is_elliptical(time):
        return False
    if time.has("relative"):
        follows_an_event = time.text.endswith(("after", "before")) and bool(neighbour(part, time, 1).tags)
        return time.when.is_day and len(time.when.options) == 1 and not follows_an_event
    return time.when.is_definite or time.when.kind == "whole"


def _is_elliptical(time: Phrase) -> bool:
    """True of "the second" and "the first three", which may be days, reports or weeks."""
    words = time.text.removeprefix("the ").split()
    return words[0] in _ORDERS and all(word in NUMBERS["cardinals"].split() for word in words[1:])


def _is_an_end(part: Part, time: Phrase) -> bool:
    """True of "to 60.7 between the two weeks", which is of the second."""
    return bool(part.role in ("from", "to") and time.when and time.when.ends)


def _days_in_play(context: Context, *, earlier: bool) -> Iterator[Days]:
    """Those that the sentence names, the whole window, and perhaps those that ``earlier`` sentences named."""
    parts = (*context.parts, *(context.said.parts if earlier else ()))
    times: list[When] = [each for part in parts for time in part.whens for each in (time, *(time.ends or ()))]
    yield from (days for time in times for days in time.options[:2])
    yield context.days
    named = context.named_days()[: _MOST_RECALLED if context.chosen else 3] if earlier else ()
    for size in range(2, len(named) + 1):
        yield from combinations(sorted(named), size)
