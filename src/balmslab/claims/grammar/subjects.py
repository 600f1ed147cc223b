"""Which channel each part is about, and whether the text leaves that in doubt."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Stance, neighbour
from balmslab.claims.grammar.phrase import DIRECTIONS, STATISTICS, Subject
from balmslab.claims.lexicon import particles
from balmslab.evidence import CLOCK


def bind(part: Part, context: Context) -> None:
    """Give a part the channels that it names, or else the nearest earlier one that its figure fits."""
    stated = part.figure or part.find("size")
    if named := part.named:
        part.subjects = _narrowed(named, part, context)
        part.doubtful = _is_compound(part) and not any(time.is_definite for time in part.whens)
        return
    listed = next((each.subjects for each in context.said.parts if len(each.subjects) > 1), ())
    if listed and part.has("former", "latter"):
        part.subjects = (listed[-1] if part.has("latter") else listed[0],)
        return
    amount = stated.amounts[0] if stated else None
    named = tuple(dict.fromkeys(subject for earlier in part.earlier() for subject in earlier.named))[::-1]
    if stated and len(named) == len(stated.amounts) > 1 and part.has(*STATISTICS):  # "their means of 220 min and 62"
        part.subjects = named
        return
    part.borrowed, strange = True, _has_own_subject(part)
    for subjects, doubtful in _candidates(part, amount, context):
        if not all(subject.names for subject in subjects):  # a measure that the window cannot have
            part.subjects = subjects
            return
        if fitting := tuple(each for each in subjects if amount is None or _may_borrow(each, amount, part, context)):
            part.subjects, part.doubtful = _pooled(fitting) if amount else fitting, doubtful or strange
            return


def is_level(part: Part) -> bool:
    """Whether its figure is a value of the channel, and no difference or spread."""
    return part.figure is not None and not (part.has("spread") or is_width(part))


def is_width(part: Part) -> bool:
    """True of "varied by 3 hours", "spanned just 2 bpm" and "a range of 11"."""
    figure = part.figure
    if figure is None or not part.has("range") or not figure.amounts[0].is_point or figure.subjects:
        return False
    cue = neighbour(part, figure, -1, ("by", "only", "plain"))
    return cue.has("range") and figure.amounts[0].unit not in (CLOCK, "h:mm") and not part.uses("as")


def _may_borrow(subject: Subject, amount: Amount, part: Part, context: Context) -> bool:
    """Whether a figure is like a channel's own. A bare 3 is no number of hours, and a bare 6,000 no total."""
    if part.role == "to" and subject in part.head.named and not amount.unit:
        return True
    names = context.channels(subject, amount, level=is_level(part))
    if amount.unit == "h:mm" and part.uses("at", "until", "by"):  # no duration
        return any(name in context.present and context.window[name].unit == CLOCK for name in names)
    if not names or amount.unit or names[0] not in context.present or not is_level(part):
        return bool(names)
    low, high = context.extent(names[0])
    if context.is_total(amount, names[0]):
        return part.has("total") or (
            part.has("time") and amount.value < high * len(context.days) / 2 and not amount.hedged
        )
    return amount.step < 1 or 3 * amount.value >= low or context.is_rated(names[0])


def _candidates(part: Part, amount: Amount | None, context: Context) -> Iterator[tuple[tuple[Subject, ...], bool]]:
    """The subjects that it could borrow, the likeliest first, and whether each is in doubt."""
    reported = part.figure is not None and neighbour(part, part.figure, -1).text in ("reported", "reporting", "scored")
    if amount and context.report and (reported or part.has("rating")):
        yield (context.report,), False
    passed = False
    for earlier in part.earlier():
        if _is_strange_label(earlier):
            return
        if earlier.subjects:
            yield earlier.subjects, (earlier.doubtful and earlier.has("number")) or (passed and not amount)
            passed = True
        elif _has_own_subject(earlier) and earlier.figure:
            return
    if amount and (implied := context.implied_subject(amount)):
        yield (implied,), False
    if (
        amount
        and amount.unit in ("h", "min")
        and any(each.says("night") for each in (part, *part.earlier(), *filter(None, [part.following])))
    ):
        yield (context.mentions.localise(Subject(("sleep_minutes",))),), False
    said = context.said.subjects
    contested = not all(map(said[-1].meets, said)) if said else False
    if not amount:
        yield said[-1:], contested or not part.has("it")
        return
    following = next((later.named for later in part.later() if later.named), ())[:1]
    if following and not part.before and not part.has("it"):  # "Apart from 319 min on Monday, screen time ..."
        yield (*following, *said[-1:]), not (amount.unit or part.has("time"))
    for subject in reversed(said):
        pointed = amount.unit or part.has("time", "tally", *STATISTICS) or (part.has("it") and not contested)
        yield (subject,), not pointed or (passed and not amount.unit)
    yield following, True
    if context.report and part.has("reported"):
        yield (context.report,), False
    if amount.unit and part.figure and any(time.is_day for time in part.whens) and not part.strange():
        yield (Subject(context.present, loose=True),), False  # "today's 393 min" is false if no channel has it


def _narrowed(named: tuple[Subject, ...], part: Part, context: Context) -> tuple[Subject, ...]:
    """A bare "duration" or "score" is that of the channel in hand, if it has one."""
    if len(named) > 1 or not named[0].vague:
        return tuple(subject for subject in named if not subject.vague) or named
    nearby = [*(each for earlier in part.earlier() for each in earlier.subjects), *reversed(context.said.subjects)]
    amount = part.figure.amounts[0] if part.figure else None
    if part.says("score"):
        report = context.report if not context.series(named[0]) else None
        rated = nearby[0] if nearby and nearby[0].report and (context.series(nearby[0]) or part.before) else report
        if rated and (not amount or context.channels(rated, amount)):
            return (replace(rated, sign=1),)
    elif any(earlier.subjects for earlier in part.earlier()) and _lasts(nearby[0], amount, context):
        return (nearby[0],)
    return named if context.series(named[0]) else (Subject(()),)


def _lasts(subject: Subject, amount: Amount | None, context: Context) -> bool:
    """Whether a channel is a duration that could be this long. A time of day is none, though it is written like one."""
    series = context.series(subject)
    return not (series and series.unit == CLOCK) and bool(context.channels(subject, amount or Amount(1, "h")))


def _pooled(subjects: tuple[Subject, ...]) -> tuple[Subject, ...]:
    """One figure after several channels belongs to one of them."""
    if len(subjects) == 1:
        return subjects
    return (Subject(tuple(name for subject in subjects for name in subject.names), loose=True),)


def _has_own_subject(part: Part) -> bool:
    """Whether an unknown word stands where the subject would, as in "the risk is rising"."""
    cue = part.find("number", "flat", *DIRECTIONS)
    if cue is None or part.stance is Stance.ASIDE:
        return False
    end = neighbour(part, cue, 1).end if cue.has(*DIRECTIONS) and not part.figure else cue.start
    for word in part.strange(end=max(end, cue.start)):
        before, after = neighbour(part, word, -1), neighbour(part, word, 1)
        governs = (
            after is cue or after.text in particles("after_a_subject") or after.has(*STATISTICS, *DIRECTIONS, "range")
        )
        if not word.is_participle and (governs or before.has(*STATISTICS, *DIRECTIONS) or not part.before):
            return True
    return False


def _is_strange_label(part: Part) -> bool:
    """True of the first part of "PVT: 310 ms", which is about something new though the grammar cannot tell what."""
    return part.tags == {"word"} and not part.before and part.following is not None and part.following.links.uses(":")


def _is_compound(part: Part) -> bool:
    """True of "sleep pressure is 40", where the channel only describes another noun."""
    for phrase in part.phrases if "word" in part.tags else ():
        word = neighbour(part, phrase, 1)
        if "channel" in phrase.tags and word in part.strange() and not word.is_participle:
            verb = neighbour(part, word, 1)
            if verb.text in particles("after_a_subject") or verb.has(*STATISTICS):
                return True
    return False
