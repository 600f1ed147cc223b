"""Which way something went: a comparison of two periods, a move on some days, a trend or its absence."""

from collections.abc import Iterator

from balmslab import evidence
from balmslab.claims.amounts import Amount, unit_name
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, LEVELS, MOVES, When
from balmslab.claims.grammar.readers.comparison import Comparison
from balmslab.claims.typed import Change, Claim, Count, Days, Jump, Quantifier, Statement, Trend

_CUES = (*MOVES, *COMPARISONS)


def implied(comparison: Comparison, figure: Amount) -> Iterator[Statement]:
    """The direction in "rose to 66", which is worth a finding only if the figure holds and the verb does not."""
    frame, ends = comparison.frame, comparison.ends
    directed = frame.has(*MOVES) or (frame.has(*COMPARISONS) and not frame.side("to"))
    if not directed or frame.has("no", "tally") or not (comparison.named or ends):
        return

    def meanings(name: str) -> Iterator[Claim]:
        direction = frame.direction(name, _CUES)
        for way in frame.either_way(direction) if direction else ():
            if ends is None:
                options = comparison.named + comparison.spanned
                yield from (Change(name, after, before, way, emphasis=-1) for before, after in options)
                continue
            yield Change(name, (), (), way, ends=ends)
            if frame.side("than") and not comparison.start:  # "higher in week 2 (70 vs 62)", in either order
                yield Change(name, (), (), way, ends=ends[::-1])

    sure = not (comparison.guessed or comparison.is_foreign or frame.has("norm"))
    yield frame.say(meanings, amount=figure, implied=True, sure=sure)


def direction(comparison: Comparison) -> Statement:
    """A clause with no figure."""
    frame, days = comparison.frame, comparison.days
    if comparison.is_foreign and not frame.is_absent:
        return Statement(*frame.span, ())
    placed = comparison.finish is not None and not comparison.guessed

    def meanings(name: str) -> Iterator[Claim]:
        way = frame.direction(name, _CUES) or (frame.direction(name, LEVELS) if frame.side("than") else None)
        if frame.is_absent:
            yield from [] if frame.has("no") else [Claim(name, ())]
        elif way and not comparison.is_unplaced:
            yield from _moves(comparison, name, way)
        elif not frame.has(*_CUES) and frame.has("change" if frame.has("no") else "flat"):
            yield from (Change(name, after, before, 0) for before, after in comparison.named if _is_paired(comparison))
            yield from (Trend(name, span, 0) for span in _spans(comparison))

    def alternatives(name: str) -> Iterator[Claim]:
        """An undated "fell" may be about the last few days."""
        way = frame.direction(name, _CUES)
        if way and len(days) > 4 and not (comparison.finish or _is_stepwise(frame) or frame.has("no", "gradual")):
            yield from (Change(name, days[-count:], days[:-count], way, emphasis=1) for count in (3, 1))

    sure = (placed or _is_moving(frame)) if frame.is_absent else not _is_vague(frame, placed=placed)
    return frame.say(meanings, alternatives, sure=sure, dimension="C4" if frame.has("lagged") else None)


def _moves(comparison: Comparison, name: str, way: int) -> Iterator[Claim]:
    frame, tally, target = comparison.frame, comparison.frame.find("tally"), comparison.frame.side("to")
    counted = frame.has("tally", "every", "usually") and not frame.has(*MOVES, "stepwise", "no")
    if counted and comparison.start and frame.side("than"):
        yield from _against_mean(frame, name, way, comparison.start)
    elif frame.has(*EXTREMES):
        yield from (Jump(name, days, way) for days in (comparison.finish or When()).options)
    elif _is_stepwise(frame) and not _is_paired(comparison):
        run = int(tally.amounts[0].value) if tally else None
        for days in _spans(comparison) or [comparison.days]:
            yield Trend(name, days, way, stepwise=True, run=run, denied=frame.has("no"))
    elif frame.has("no"):
        yield from (Trend(name, days, way, denied=True) for days in _spans(comparison))
    elif target and target.time and not frame.side("from") and not comparison.scope:
        yield from _return(frame, name, target.time)
    else:
        emphasis = -1 if frame.has("slightly") else 1 if frame.has("strongly") else 0
        undated = comparison.finish is None or comparison.guessed
        options = comparison.named if comparison.finish or _is_paired(comparison) else []
        trends = [Trend(name, days, way) for days in _spans(comparison) if _is_moving(frame)]
        changes = [Change(name, after, before, way, emphasis=emphasis) for before, after in options]
        yield from [*trends, *changes] if undated or frame.has("gradual") else [*changes, *trends]


def _against_mean(frame: Frame, name: str, way: int, reference: When) -> Iterator[Claim]:
    """Reads "below their average on five of the last seven nights"."""
    series, tally = frame.context.window[name], frame.find("tally")
    reference = next(iter(frame.sides[-1].whens), reference)
    scope = next((time for time in frame.whens if time is not reference), frame.context.whole)
    unnumbered: Quantifier = "most" if frame.has("usually") else "all"
    quantifier: Quantifier = unnumbered if tally is None else "run" if frame.has("run") else "count"
    for level in (evidence.mean(series, days) for days in reference.options):
        if level is not None:
            threshold = Amount(level, unit_name(series.unit), bound=">" if way > 0 else "<")
            for days in scope.options:
                yield Count(name, days, threshold, quantifier, tally.amounts[0] if tally else None)


def _return(frame: Frame, name: str, level: When) -> Iterator[Claim]:
    """Reads "recovered to its first-week level"."""
    since = frame.sides[0].time or frame.context.whole
    for count in (3, 1):
        yield from (Change(name, days[-count:], before, 0) for days in since.options for before in level.options)


def _is_paired(comparison: Comparison) -> bool:
    """Whether the clause sets two times against each other, as opposed to spanning the days from one to the other."""
    return comparison.start is not None and not (comparison.scope and comparison.start.is_day)


def _spans(comparison: Comparison) -> list[Days]:
    """The runs of days that a trend could be over."""
    if _is_paired(comparison):
        return []
    time = comparison.scope or comparison.finish
    spans = [*([comparison.days] if time is None or comparison.guessed else []), *(time.options if time else ())]
    return [days for days in spans if len(days) > 2 and days[-1] - days[0] < len(days)]


def _is_stepwise(frame: Frame) -> bool:
    """Whether the move is said to happen from each day to the next."""
    if frame.has("weekly", "weeks") or frame.uses("week", "weeks"):
        return False
    daily = any(phrase.has("every") and phrase.text.endswith(("day", "night", "morning")) for phrase in frame.phrases)
    return frame.has("stepwise", "run") or (daily and frame.has(*MOVES) and not frame.has("usually"))


def _is_moving(frame: Frame) -> bool:
    return frame.has(*MOVES, "gradual", "flat", "change") or _is_stepwise(frame)


def _is_vague(frame: Frame, *, placed: bool) -> bool:
    """Whether the words may be about moments that they do not name: "dipped", "sometimes fell", "had risen"."""
    occasional = frame.has("sometimes") and not frame.has("gradual", *COMPARISONS)
    loosely_counted = frame.has("tally") and not _is_stepwise(frame) and not frame.side("than")
    context = frame.context
    turns = {"up", "down"} <= context.sentence_cues and len(set(context.sentence_subjects)) < 2 and not placed
    manner = any(phrase.has("gradual", "strongly") and phrase.text != "been" for phrase in frame.phrases)
    denies_the_manner = frame.has("no") and manner
    passing = frame.has("brief", "past") and not placed
    return frame.has("norm") or occasional or turns or denies_the_manner or loosely_counted or passing
