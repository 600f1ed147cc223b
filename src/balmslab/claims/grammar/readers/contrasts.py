"""One channel against another, and one spread against another: "bedtime varies more than wake time"."""

from collections.abc import Iterator

from balmslab.claims.amounts import unit_name
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Stance
from balmslab.claims.grammar.phrase import Phrase
from balmslab.claims.grammar.readers.saying import days_of, is_placed
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Contrast, Statement
from balmslab.evidence import CLOCK, Series


def read(part: Part, context: Context) -> Iterator[Statement]:
    cue, rival = part.find("more", "less"), part.following if part.following and part.following.role == "than" else None
    if cue is None or part.has("size", "no") or len(part.subjects) != 1 or not is_placed(part):
        return
    measures = [each for each in part.phrases if each.has("variability", "spread", "range") or _is_steady(each)]
    measure = min(measures, key=lambda each: abs(each.start - cue.start), default=None)
    spread = measure is not None
    series = context.series(part.subjects[0])
    other = context.series(rival.named[0]) if rival and rival.named else series
    if series is None or other is None or not (_are_comparable(series, other, spread=spread)):
        return
    days = days_of(part.scope, series.name, context)[0]
    if rival and rival.has("time"):
        if not is_placed(rival) or rival.scope.is_whole:
            return
        other_days = days_of(rival.scope, other.name, context)[0]
    elif other is series:
        if rival or not part.has("time") or part.scope.is_whole:
            return
        other_days = context.other_than(days)
    else:
        other_days = days
    way = (1 if cue.has("more") else -1) * (-1 if measure and _is_steady(measure) else 1)
    sides = [part, rival] if rival else [part]
    sure = part.stance is Stance.FACT and not (part.doubtful or context.restricted or part.subjects[0].loose)
    sure = sure and not any(each.has("general", "norm") or len(each.strange()) > 1 for each in sides)
    part.taken.update(each for each in part.phrases if each.has("more", "less", "flat", "time"))
    if rival:
        rival.taken.update(each for each in rival.phrases if each.when)
    claim = Contrast(series.name, days, other.name, other_days, way, "spread" if spread else "mean")
    yield Statement(part.span[0], sides[-1].span[1], (claim,), sure=sure)


def _is_steady(word: Phrase) -> bool:
    return word.text in particles("steady")


def _are_comparable(series: Series, other: Series, *, spread: bool) -> bool:
    """Two means of one channel are a change, and those of two times of day say nothing."""
    units = {unit_name(each.unit) for each in (series, other)}
    if spread:
        return series is other or units in ({CLOCK}, {"min"}, {CLOCK, "min"})
    return series is not other and units == {"min"}
