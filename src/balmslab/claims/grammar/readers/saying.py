"""What the readers share: a part's direction and days, and the statement that it makes."""

from collections.abc import Callable, Iterable, Iterator

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, Stance, neighbour
from balmslab.claims.grammar.phrase import EXTREMES, STATISTICS, Phrase, Subject
from balmslab.claims.typed import Claim, Days, Statement, Statistic
from balmslab.data.channels import CHANNELS

Meanings = Callable[[str], Iterable[Claim]]
"""The claims that a stretch of text could be making, given the channel."""

_STATISTICS: tuple[Statistic, ...] = ("spread", "median", "mode", "total", "mean")
_SIGNS = {"up": 1, "more": 1, "max": 1, "high": 1, "down": -1, "less": -1, "min": -1, "low": -1}
_VALUED = {"improve": 1, "better": 1, "best": 1, "good": 1, "worsen": -1, "worse": -1, "worst": -1, "bad": -1}


def direction(cues: Iterable[Phrase], kinds: Iterable[str], subject: Subject, better: int) -> int | None:
    """Which way the numbers go by some kinds of cue; None if they disagree or there are none."""
    said = {tag for cue in cues for tag in cue.tags.intersection(kinds)}
    found = {_SIGNS[tag] * subject.sign for tag in said if tag in _SIGNS}
    found = found or {_VALUED[tag] * better for tag in said if tag in _VALUED}
    return found.pop() or None if len(found) == 1 else None


def days_of(scope: Scope, name: str, context: Context, *, excepting: bool = True) -> list[Days]:
    """The sets of days that a scope means for a channel; the whole window if it names no time.

    The days that the sentence excepts are left out, though a count such as "four of the five" takes them in.
    """
    times = scope.times or (context.whole,)
    found = dict.fromkeys(days for time in times for days in context.days_of(time, name))
    if context.excepted and excepting:
        return [tuple(day for day in days if day not in context.excepted) or days for days in found]
    return list(found)


def statistic_of(part: Part) -> Statistic | None:
    """The statistic that it names, or that of the parallel part before it: "an SD of 20 on weekdays and 50 ..."."""
    if named := next((name for name in _STATISTICS if part.has(name)), None):
        return named
    before = part.before
    if before is None or part.has("range", "no", *EXTREMES) or part.scope.is_day:
        return None
    if part.named:  # "on average, 4 hours of light sleep and 1 hour of REM"
        parallel = part.is_listed and bool(before.figure) and not (part.scope.times or before.scope.times)
    else:
        parallel = bool(before.figure or part.host or part.role) and bool(part.has("time") or part.host)
        parallel = parallel and not part.uses("was", "were")
    return statistic_of(before) if parallel else None


def is_placed(part: Part) -> bool:
    """Whether its time, if it has one, lies in the window."""
    return all(time.options for time in part.scope.times)


def is_plain(part: Part, figure: Phrase) -> bool:
    """Whether no unknown word stands where it could be the figure's unit, or say what the figure is."""
    before, after = neighbour(part, figure, -1), neighbour(part, figure, 1)
    strange = part.strange()
    measured = figure.subjects or figure.amounts[-1].unit or (before.text == "of" and part.named)
    if after in strange and not (measured or after.is_participle):
        return False
    if part.has("variability") and not part.has("spread", "range"):
        return False
    told = before.text == "averaged" and part.phrases[0].has("channel")  # what lies between is a gloss
    if not (part.scope.times or told) and len(strange) > 1 + part.has(*STATISTICS, *EXTREMES) + bool(figure.subjects):
        return False
    if neighbour(part, figure, -1, ("plain",)).text.endswith("percentile"):
        return False
    noun = neighbour(part, before, -1) if before.text == "of" else before
    described = before.text == "of" and noun in strange and not part.scope.is_day
    return not (described or (part.has("derived") and not part.has("spread")) or before.text == "within")


def say(
    part: Part,
    subject: Subject,
    context: Context,
    meanings: Meanings,
    alternatives: Meanings = lambda name: (),
    *,
    amount: Amount | None = None,
    level: bool = True,
    sure: bool = True,
    span: tuple[int, int] | None = None,
    rests_on: tuple[int, ...] = (),
) -> Statement:
    """A statement about the channels that fit the subject and the ``amount``, a ``level`` or a difference.

    A figure picks its channel among those that a loose word such as "activity" allows. A direction cannot, so it is
    confirmed only of the likeliest. A borrowed channel is no grounds for a fault if another one bears the figure out.
    """
    names = context.channels(subject, amount, level=level)
    if not names and amount and level and _is_outright(part, subject, amount):
        names = context.channels(subject)
    meant = names if amount else names[:1]
    start, end = span or part.span
    if names and names[0] not in context.present:
        cited = _is_cited(part, subject, context) and (
            names[0] in CHANNELS or bool(amount and sure) or part.scope.is_day
        )
        return Statement(start, end, (Claim(names[0], ()),), sure=cited)

    def others() -> Iterator[Claim]:
        yield from (claim for name in names for claim in alternatives(name))
        rivals = [name for name in subject.names if name in context.present and name not in meant]
        if (
            amount
            and level
            and part.borrowed
            and not subject.report
            and not (part.host and subject in part.host.named and not part.previous)
        ):
            named = {name for each in context.parts for other in each.named for name in other.names}
            pool = named if named.intersection(names) else context.present
            rivals += [
                name for name in context.present if name in pool and name not in names and not context.is_rated(name)
            ]
        if amount:
            rivals = context.channels(Subject(tuple(rivals), loose=True), amount, level=level)
        elif not (subject.loose or part.has(*_VALUED)):
            rivals = []
        yield from (claim for name in rivals for claim in (*meanings(name), *alternatives(name)))

    dated = amount is not None and part.scope.is_day and part.scope.fixed and part.borrowed
    dated = dated and amount is not None and bool(amount.unit or (amount.value >= 100 and part.has("time")))
    dated = dated and not (part.figure and neighbour(part, part.figure, -1) in part.strange())  # "bed 00:24"
    sure = sure and part.stance is Stance.FACT and (dated or not part.doubtful)
    claims = tuple(claim for name in meant for claim in meanings(name))
    return Statement(
        start, end, claims, others(), sure, dimension="C4" if part.has("lagged") else None, rests_on=rests_on
    )


def _is_outright(part: Part, subject: Subject, amount: Amount) -> bool:
    """True of "Steps were 7 on day 1", where even a wild figure can only be a reading."""
    if subject.loose or not (part.scope.is_day and part.has("time") and part.figure) or part.strange():
        return False
    stated = part.uses("was", "were") and not part.borrowed and not amount.unit
    return stated or bool(part.figure.subjects) or (part.role == "to" and not amount.unit)


def _is_cited(part: Part, subject: Subject, context: Context) -> bool:
    """Whether a channel that the window lacks is given as evidence, and is no other name for one that it has."""
    if part.stance is not Stance.FACT or part.doubtful or subject.vague or context.mentions.has_kin(subject):
        return False
    if len(part.strange()) > 2 or (part.borrowed and not (part.role and part.head.named)):
        return False
    if subject.report:
        return part.has("time", *STATISTICS) and part.figure is not None and len(part.strange()) < 2
    if subject.names[0] in CHANNELS:
        return True
    return part.has("time", "number") and not (part.has("norm", "comment") or part.head.is_negated)
