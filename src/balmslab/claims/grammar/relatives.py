"""Times that count from another, and words that pick out or take out some days."""

import re
from dataclasses import replace

from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, neighbour
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, STATISTICS, Phrase, When, near
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Days

_BACKWARD = ("earlier_day", "earlier_days", "until_then", "rest")
_FEW = re.compile(r" (all|of the|of those|the other) (two|three|four) | (each|all|none|both|most) of them ")


def resolve(part: Part, context: Context) -> None:
    """Turn a part's durations and relative times into days."""
    _duration(part, context)
    for phrase in part.phrases if "time" in part.tags else ():
        if phrase.when and phrase.when.relative:
            phrase.tags |= {"relative"}
            phrase.tags |= {"lagged"} if phrase.when.relative == "later_day" else set()
            phrase.tags |= {"recalled"} if phrase.when.relative == "same" and phrase.when.count != 1 else set()
            phrase.when = _relative(phrase.when, part, context)
    part.refresh()


def excepted(parts: list[Part]) -> Days | None:
    """The days that a sentence takes out of what it says. None if it takes out some that it does not name."""
    days: list[int] = []
    for part in (part for part in parts if part.links.has("except") or part.has("except")):
        named = list(part.earlier()) if part.uses("otherwise") else [part, *part.brackets]
        times = [time for each in named for time in each.whens if time.is_definite and time.options]
        if not times:
            return None
        days += (day for time in times for day in time.days)
    return tuple(days)


def is_restricted(phrases: list[Phrase], length: int) -> bool:
    """Whether a sentence picks out some days in a way that the grammar cannot follow: "on quiet days, ..."."""
    if phrases[0].text in ("all", "those", "these") and near(phrases, 0, 1).text in ("were", "had", "are"):
        return True
    for index, phrase in enumerate(phrases):
        before = phrases[max(index - 4, 0) : index]
        chosen = phrase.has("tally") and not phrase.subjects and near(phrases, index, -1).text == "the"
        if chosen and phrase.amounts[0].value < length - 1:  # "the three retrieved days"
            return True
        if phrase.when or phrase.amounts or any(each.when for each in before):
            continue
        if phrase.text.partition(" ")[0] in particles("opening" if index == 0 else "restricting"):
            after = near(phrases, index, 1, ("plain",))
            sequel = after.has("max", "flat", *MOVES) and after.text.endswith(("ing", "ing out"))  # "before easing"
            if not (sequel or after.has("time", "number", "than")):
                return True
        period = phrase.text in particles("periods") and not near(phrases, index, -1).has("every", "no")
        if (period or phrase.has("whenever")) and any(word.text in particles("temporal") for word in before):
            return True
    return False


def speaks_of_chosen_days(phrases: list[Phrase]) -> bool:
    """True of "the similar days", "on all three" and "each of them"."""
    texts = " ".join(["", *(phrase.text for phrase in phrases), ""])
    return any(phrase.has("chosen") for phrase in phrases) or _FEW.search(texts) is not None


def _duration(part: Part, context: Context) -> None:
    """Reads "over ten days" and "the two-week mean" as times, unless there is a threshold, run or gap to count."""
    tally = part.find("tally")
    if tally is None or tally.has("share") or tally.text in ("once", "twice") or part.has("run", "missing", "lag"):
        return
    amount, figure = tally.amounts[0], part.figure
    before, after = neighbour(part, tally, -1), neighbour(part, tally, 1, ("channel",))
    summed = after.has(*STATISTICS, *EXTREMES, "gradual") and not tally.subjects
    lasting = tally.text.startswith("over") or before.text in particles("lasting")
    if before.text in particles("definite"):
        lasting = neighbour(part, before, -1).text in particles("lasting")
    counting = figure is not None and not figure.amounts[0].is_point and not summed
    length = int(amount.value)
    if (
        tally.subjects
        or tally.text.endswith("readings")
        or tally.has("rating")
        or amount.out_of
        or length < 1
        or (counting and not lasting)
    ):
        return
    if 0 <= len(context.days) - length <= 1 and (lasting or summed or tally.has("weeks")):
        tally.become("time", when=context.whole)
    elif summed:
        tally.become("time", when=replace(when(context.days[-length:]), trailing=True))
    elif (lasting and not counting) or tally.has("weeks"):
        tally.become("time", when=when(context.days[-length:], context.days, kind="usual"))


def _relative(time: When, part: Part, context: Context) -> When:
    if time.relative == "earlier_readings":
        placed = any(each.is_definite for other in context.parts for each in other.whens)
        found = when(context.days[-time.count - 1 : -1], context.days, kind="vague" if placed else "exact")
        return replace(found, readings=time.count)
    if time.relative == "same_span":
        earlier, days = context.said.time, context.said.days
        span = earlier.days if earlier and len(earlier.days) > 1 and earlier.kind != "listed" else ()
        return when(span, range(min(days), max(days) + 1) if days[1:] else (), context.days, kind="vague")
    if time.relative == "same" and time.count != 1:
        return _those_days(time.count, part, context)
    return _counted(time, part, context)


def _counted(time: When, part: Part, context: Context) -> When:
    """From the time last named in the sentence; else from the next, the last sentence's, or today."""
    own = [each for each in part.whens if each.is_definite and each.options]
    order = context.parts.index(part)
    around = (*reversed(context.parts[:order]), *(context.parts[order + 1 :] if time.relative in _BACKWARD else ()))
    named = (each for other in around for each in reversed(other.whens) if each.options and each.kind != "whole")
    anchors = own or list(named)
    if time.relative in ("until_then", "rest") and len(anchors) > 1:  # any of the times named may be the one
        return when(*(days for each in anchors for days in context.calendar.resolve(time, each).options), kind="vague")
    if anchors:
        return context.calendar.resolve(time, anchors[0])
    earlier = context.calendar.resolve(time, context.said.time) if context.said.time else When()
    if time.relative not in _BACKWARD:
        return earlier
    if time.relative in ("until_then", "rest"):
        return when(context.days, *earlier.options, kind="usual")
    latest = context.calendar.resolve(time, when(context.days[-1:]))
    return replace(when(*earlier.options, *latest.options, kind=latest.kind), trailing=not earlier.options)


def _those_days(count: int, part: Part, context: Context) -> When:
    """The span or the days last named, if there are as many; otherwise some days that are not known."""
    before = [time for other in context.parts[: context.parts.index(part)] for time in other.whens]
    span = next((time for time in (*before[::-1], context.said.time) if time and time.is_definite), None)
    if span and len(span.days) > 1 and count in (0, len(span.days)):
        return span
    singles = dict.fromkeys([*context.said.days, *(time.days[0] for time in before if time.is_day and time.options)])
    if len(singles) > 1 and count in (0, len(singles)):
        return when(sorted(singles), sorted(context.said.days) if context.said.days[1:] else (), kind="listed")
    context.restricted = True
    earlier = [day for day in context.said.history if day != context.days[-1]]
    named = (sorted(days[:count]) for days in (earlier, context.said.history) if len(days) >= count)
    return when(*named, context.days, kind="usual")
