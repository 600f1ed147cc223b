"""The less of a sentence is understood, the less may be refuted.

A misreading seldom comes alone: it has an unknown word in it, or a figure or a day beside it that nothing accounts for.
There only a figure that is true of no day at all is a fault.
"""

from dataclasses import replace
from itertools import chain

from balmslab.claims import typed
from balmslab.claims.amounts import Amount
from balmslab.claims.grammar import rivals
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Stance
from balmslab.claims.grammar.phrase import EXTREMES, STATISTICS, When
from balmslab.claims.grammar.readers.saying import statistic_of
from balmslab.claims.grammar.subjects import is_level
from balmslab.claims.typed import Claim, Statement


def tempered(statement: Statement, part: Part, context: Context) -> Statement:
    """The statement as it is, if its part is understood; otherwise with a fault withheld where it could be true."""
    statement = _cautious(statement, part, context)
    if statement.meanings:
        others = rivals.claims(statement.meanings[0], part, context)
        statement = replace(statement, alternatives=chain(statement.alternatives, others))
    if statement.sure or not (figures := _exact_readings(statement, part, context)):
        return statement
    nowhere = typed.Attested("", context.days, figures)
    return replace(statement, sure=True, alternatives=chain([nowhere], statement.alternatives))


def _exact_readings(statement: Statement, part: Part, context: Context) -> tuple[Amount, ...]:
    """Its figures, if they can only be readings: they are exact, of a reading's size, and no statistic is in sight.

    Such a figure is false if no channel has it on any day, whatever else the words mean.
    """
    figure, name = part.figure, statement.meanings[0].channel if statement.meanings else ""
    if figure is None or name not in context.present or context.is_rated(name) or part.stance is not Stance.FACT:
        return ()
    if not _anywhere(statement.meanings[0], context) or part.has("tally", "hour") or not is_level(part):
        return ()
    summarised = (*STATISTICS, "derived", "weekly", "daily", "usually")
    around = [part, *part.earlier()] if figure.amounts[1:] or part.borrowed or part.role else [part]
    if any(each.has(*summarised) for each in around) or (statistic_of(part) is not None):
        return ()
    figures = tuple(end for amount in figure.amounts for end in dict.fromkeys(amount.ends))
    stated = [each.in_unit_of(context.window[name]) for each in figures]
    low, high = context.extent(name)
    exact = any(not each.is_round and each.value % 15 for each in figures) and all(
        each.step == 1 and not each.hedged for each in figures
    )
    return (
        figures
        if exact and all(each and each.step <= 1 and low / 2 <= each.value <= 1.5 * high for each in stated)
        else ()
    )


def _cautious(statement: Statement, part: Part, context: Context) -> Statement:
    if not statement.meanings or _is_self_contained(part) or not (part.strange() or _has_loose_end(part, context)):
        return statement
    claim = statement.meanings[0]
    if type(claim) is Claim or isinstance(claim, typed.Gap):
        return statement
    if part.strange() and part.borrowed and not any(each.named for each in part.earlier()) and not part.scope.is_day:
        return replace(statement, sure=False)
    anywhere = _anywhere(claim, context)
    return replace(
        statement, alternatives=chain(anywhere, statement.alternatives), sure=statement.sure and bool(anywhere)
    )


def _is_self_contained(part: Part) -> bool:
    """Whether its own words name the channel, and the days or the statistic."""
    named = part.named or (part.role and part.head.named)
    if not named or len(part.strange()) > 2 or sum(time.is_definite for time in part.whens) > 1 + part.has(*EXTREMES):
        return False
    return any(time.is_definite for time in part.whens) or part.has("tally", "range", *STATISTICS)


def _has_loose_end(part: Part, context: Context) -> bool:
    """Whether a day, a count or a size in it or beside it went unread."""
    index = context.parts.index(part)
    for each in context.parts[max(index - 1, 0) : index + 2]:
        left = [phrase for phrase in each.phrases if phrase not in each.taken and each.stance is not Stance.ASIDE]
        if any(phrase.has("tally", "size") for phrase in left):
            return True
        times = (phrase.when for phrase in left if phrase.when and phrase.when.kind in ("exact", "listed"))
        if any(not is_used(time, context) for time in times):
            return True
    return False


def is_used(time: When, context: Context) -> bool:
    """Whether a time is that of some part that was read, or is excepted from it."""
    excepted = bool(context.excepted) and set(time.days) <= set(context.excepted or ())
    return excepted or any(time in part.scope.times for part in context.parts if part.taken)


def _anywhere(claim: Claim, context: Context) -> list[Claim]:
    """That the claim's figures are readings of some days or other. Empty if it has none."""
    if isinstance(claim, typed.Readings):
        figures = claim.amounts
    elif isinstance(claim, typed.Value | typed.Extreme | typed.Range) and claim.amount and not claim.amount.bound:
        figures = claim.amount.ends[: 1 if claim.amount.is_point else 2]
    else:
        return []
    return [typed.Readings(claim.channel, context.days, tuple(dict.fromkeys(figures)), complete=False)]
