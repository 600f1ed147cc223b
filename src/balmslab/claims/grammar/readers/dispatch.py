"""Which reader a frame goes to, and what later clauses may need of it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from balmslab import evidence
from balmslab.claims.grammar.context import Pair, Point
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, LEVELS, MOVES, STATISTICS, near
from balmslab.claims.grammar.readers import absent, directions, extremes, levels, qualities, sizes
from balmslab.claims.grammar.readers.comparison import Comparison
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Statement

_SUMMARIES = ("range", "from", "tally", *STATISTICS, *EXTREMES)


def read(frames: list[Frame]) -> Iterator[Statement]:
    """The statements of one clause, given a frame for each of its subjects."""
    for frame in _paired(frames):
        yield from qualities.wording(frame)
        if _is_about_the_window(frame):
            statements = _read_in_scene(frame)
            if absent.is_cited(frame) and not any(found.sure and found.meanings for found in statements):
                statements = [absent.citation(frame)]
            misread = any(not statement.meanings and not statement.implied for statement in statements)
            yield from (replace(statement, sure=False) if misread else statement for statement in statements)
        _remember(frame)


def _paired(frames: list[Frame]) -> Iterator[Frame]:
    """In "steps and calories were 9,000 and 2,400", each channel gets its own figure."""
    numbers = [side.number for side in frames[0].sides if side.number] if len(frames) > 1 else []
    if not numbers:
        yield from frames
    elif len(numbers) == 1 and len(numbers[0].amounts) == len(frames):
        for frame, amount in zip(frames, numbers[0].amounts, strict=True):
            own = replace(numbers[0], amounts=(amount,))
            yield replace(frame, sides=[replace(side, number=own) if side.number else side for side in frame.sides])
    else:
        yield from (replace(frame, sure=False) for frame in frames)


def _is_about_the_window(frame: Frame) -> bool:
    """False for a feeling that the writer infers, a norm, and a bare number that follows some channel by chance."""
    if frame.subject.report and not _is_earlier_report(frame):
        return False
    placed = frame.has("time") or (frame.time is not None and not frame.guessed)
    if frame.has("norm") and not (placed or frame.has("tally", "every", "no", *STATISTICS)):
        return False
    if not frame.borrowed or frame.context.subject_is_near:
        return True
    has_unit = any(amount.unit for phrase in frame.phrases for amount in phrase.amounts)
    return has_unit or frame.has("time", "size", "it", "to", "daily", *_SUMMARIES)


def _is_earlier_report(frame: Frame) -> bool:
    """Whether a clause about stress or mood concerns what the person reported, not what they are thought to feel."""
    context, figured, own = frame.context, frame.has("number"), frame.whens
    times = own or ([frame.time] if frame.time and figured else [])
    past = any(time.days != context.days[-1:] and (time.is_definite or figured) for time in times)
    reported = frame.has("reported") or any(phrase.subjects and " " in phrase.text for phrase in frame.phrases)
    series = context.series(frame.subject)
    if frame.has("lagged") and not (reported or frame.uses(*particles("particular"))):
        return False  # "next-day energy: 3"
    if series is None:
        return (past and bool(own) and (figured or reported)) or (figured and frame.has("mean"))
    if past or frame.has("every", "usually", *_SUMMARIES) or any(reported or len(time.days) > 1 for time in times):
        return True
    if figured:
        return bool(times) and evidence.value_on(series, len(series)) is not None
    return frame.has(*MOVES, *COMPARISONS, "flat") and not (frame.time and frame.time.is_day)


def _read_in_scene(frame: Frame) -> list[Statement]:
    """A clause that names no time may be about the one that set the scene: "Day 8 was different. Steps fell 900."."""
    context, pair = frame.context, frame.context.pair
    placed = list(_read(replace(frame, time=context.scene))) if context.scene and not frame.time else []
    context.pair = pair
    statements = list(_read(frame))
    if len(placed) != len(statements):
        return [replace(statement, sure=False) for statement in statements] if placed else statements
    return [
        replace(found, meanings=found.meanings + other.meanings)
        if frame.has("number") and found.meanings
        else replace(found, alternatives=chain(found.alternatives, other.meanings))
        for found, other in zip(statements, placed, strict=True)
    ]


def _read(frame: Frame) -> Iterator[Statement]:
    extreme = frame.find(*EXTREMES)
    if extreme:  # "the sharpest drop" is a move
        moving = near(frame.phrases, frame.phrases.index(extreme), 1, ("plain", "daily", "time", "tally")).has(*MOVES)
    else:
        moving = frame.has(*MOVES, *COMPARISONS, "flat", "change", "than")
    if extreme and moving and frame.has("number"):  # "the sharpest drop was 97 minutes"
        frame = replace(frame, sure=False)
    if frame.has("number") or moving:
        yield from _compare(Comparison(frame))
    elif frame.has("no"):
        yield from qualities.nothing(frame)
    elif extreme and frame.time:
        yield extremes.unfigured(frame, frame.time)
    elif frame.has(*LEVELS, *EXTREMES) or frame.subject.feeling:
        yield qualities.adjective(frame)


def _compare(comparison: Comparison) -> Iterator[Statement]:
    """Each figure, then what the clause says of the change between its sides."""
    frame = comparison.frame
    yield from levels.levels(comparison)
    if size := frame.find("size"):
        yield sizes.size(comparison, size.amounts[0])
    elif figure := frame.find("number"):
        yield from directions.implied(comparison, figure.amounts[0])
    else:
        yield directions.direction(comparison)
    if comparison.ends or (comparison.named and (comparison.start or frame.has(*MOVES, *COMPARISONS))):
        named, ends = tuple(comparison.named), comparison.ends
        backward = named and named[0][0][0] > named[0][1][-1]
        if backward and not frame.has(*MOVES, *COMPARISONS):  # "6k in week 1 vs 9k in week 2 (+50%)"
            named, ends = tuple((after, before) for before, after in named), (ends[1], ends[0]) if ends else None
        frame.context.pair = Pair(frame.subject, named, ends)


def _remember(frame: Frame) -> None:
    """Keep a lone figure, so that the next one can be set against it."""
    context, numbered = frame.context, [side for side in frame.sides if side.number]
    if len(numbered) != 1 or frame.has("size") or not numbered[0].number:
        return
    time, amount = numbered[0].time or frame.time, numbered[0].number.amounts[-1]
    if time and time.options:
        earlier, context.point = context.point, Point(frame.subject, time, amount)
        alone = len(frame.sides) == 1
        comparable = earlier and earlier.subject.meets(frame.subject) and earlier.time.days != time.days
        if earlier and comparable and (alone or frame.side("to")):
            context.pair = Pair.of(earlier, context.point)
        elif alone:
            context.pair = None
    elif frame.has(*EXTREMES) and not context.time_is_near and (series := context.series(frame.subject)):
        # "peaked at 99, and a day later ..."
        context.time = context.day_of_extreme(frame.subject, frame.direction(series.name, EXTREMES) or -1)
