"""What a figure may be of, where the grammar had to work out its days.

A writer who errs seldom hits on the exact figure of some other days. A grammar that errs nearly always does.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from balmslab.claims import typed
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part
from balmslab.claims.grammar.phrase import Phrase, When
from balmslab.claims.lexicon import NUMBERS
from balmslab.claims.typed import Claim, Days

_MOST_RECALLED = 5  # days, whose subsets may be "the similar days"


def claims(claim: Claim, part: Part, context: Context) -> Iterator[Claim]:
    """The claim again on other days. There are none if the words leave no doubt of its own."""
    if _is_explicit(part, context):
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
            if statistic == "reading" or not part.has("mean"):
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
            if amount and context.chosen:
                yield typed.Value(name, context.days, amount)
        case typed.Readings(amounts=amounts) if not rated or max(each.value for each in amounts) > 10:
            if not (claim.complete and len(amounts) > 2 and _is_absolute(part.find("time"))):
                yield typed.Attested(name, context.days, amounts)


def _is_explicit(part: Part, context: Context) -> bool:
    """Whether it names one time outright, or takes the only one from the part that it hangs on or from the sentence."""
    if part.has("lag", "lead", "chosen") or not part.scope.times:
        return False
    compared = part.role == "than" or (part.following is not None and part.following.role == "than")
    if compared and part.figure and part.figure.has("bracketed"):  # "more than today (7,038)" may be either's
        return False
    lender = part.host or (part.head.previous if part.head.links.uses("when") else None)
    for group in ([part], [lender] if lender else [], context.parts):
        if times := [each for source in group for each in source.phrases if each.when]:
            return len(times) == 1 and _is_absolute(times[0]) and part.scope.fixed and not _is_an_end(part, times[0])
    return part.scope.fixed


def _is_absolute(phrase: Phrase | None) -> bool:
    """Not if it counts from another time or from the last reading, or leaves out its noun, as "the second" does."""
    if phrase is None or phrase.when is None or phrase.has("relative") or phrase.when.readings:
        return False
    elliptical = phrase.text.removeprefix("the ") in ("first", "second", "third", "last") or _counts_nothing(phrase)
    return (phrase.when.is_definite or phrase.when.kind == "whole") and not elliptical


def _counts_nothing(time: Phrase) -> bool:
    """True of "the first three", which may be days, reports or weeks."""
    *_, order, count = ["", *time.text.split()]
    return order in ("first", "last", "final") and count in NUMBERS["cardinals"].split()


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
