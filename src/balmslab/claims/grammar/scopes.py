"""Which days each part is about, and whether the text fixes them."""

from dataclasses import replace

from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, neighbour
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, Phrase, When, near
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Days

_BACKWARD = ("earlier_day", "earlier_days", "until_then", "rest")


def resolve(part: Part, context: Context) -> None:
    """Turn a part's durations and relative times into days."""
    _duration(part, context)
    for phrase in part.phrases if "time" in part.tags else ():
        if phrase.when and phrase.when.relative:
            phrase.tags |= {"lagged"} if phrase.when.relative == "later_day" else set()
            phrase.when = _relative(phrase.when, part, context)
    part.refresh()


def bind(part: Part, context: Context) -> None:
    """Give a part its own time, or the one that its place in the sentence lends it."""
    own = own_time(part)
    if own and not (own.kind == "whole" and part.has(*EXTREMES)):
        rivals = own.is_day and any(time.is_day and not time.readings and time.days != own.days for time in part.whens)
        part.scope = Scope((own,), fixed=(own.is_definite or not context.restricted) and not rivals)
        if part.role == "than" and part.figure and not part.head.figure and part.head.scope.times and not own.is_day:
            part.scope = Scope((own, *part.head.scope.times), part.head.scope.fixed)  # "above average (480 min)"
        return
    inner = (
        own_time(part.brackets[0])
        if part.brackets and not part.has("number", "size", "flat", *MOVES, *COMPARISONS)
        else None
    )
    scope = Scope((inner,), fixed=True) if inner and inner.is_definite else _lent(part, context)
    if part.has(*STATISTICS, "range") and scope.is_day and not part.has(*EXTREMES):
        compared = part.role == "than" and not part.head.figure
        scope = Scope((context.whole, *scope.times), scope.fixed) if compared else Scope()
    part.scope = Scope() if _is_taken(part, scope) else scope


def _is_taken(part: Part, scope: Scope) -> bool:
    """Whether the channel already has a figure for that day, in the same unit, so that this one is of some other."""
    figure = part.figure
    if figure is None or not scope.is_day or not figure.amounts[0].is_point:
        return False
    for earlier in part.earlier():
        if earlier.figure and earlier.scope.times[:1] == scope.times[:1]:
            old, new = earlier.figure.amounts[0], figure.amounts[0]
            alike = old.is_point and old.value != new.value and {old.unit, new.unit} not in ({"h", "min"}, {"h", ""})
            if alike and (old.unit == new.unit or not new.unit) and earlier.subjects == part.subjects:
                return True
    return False


def own_time(part: Part) -> When | None:
    """The narrowest of the times that it names. Two spans, as in "weekends in week 2", stand for their overlap."""
    times = part.whens
    if len(times) < 2:
        return times[0] if times else None
    if days := [time for time in times if time.is_day] or [time for time in times if time.kind == "listed"]:
        placed = [each for each in part.phrases if each.when in days and part.figure and each.start > part.figure.start]
        return placed[0].when if placed else days[0]
    if not all(time.options for time in times):
        return When()
    spans = [time for time in times if time.is_definite] or [time for time in times if time.kind != "whole"] or times
    shared = set(spans[0].days).intersection(spans[-1].days)
    return when(sorted(shared), *spans[0].options, *spans[-1].options) if len(spans) > 1 else spans[0]


def _lent(part: Part, context: Context) -> Scope:
    if (ends := _ends_of_host(part)) and part.figure:
        return Scope(ends, fixed=True)
    if part.role == "from":
        return Scope()
    if part.role == "to":
        head = part.head
        later = bool(head.scope.times) and not head.has("time") and head.scope.times[0].kind == "vague"
        return head.scope if (head.scope.is_day or later) and not head.figure else _trailing(part)
    if part.role == "than":
        head = part.head
        if part.has(*STATISTICS) and part.figure and not head.figure and (head.scope.is_day or part.figure.amounts[1:]):
            return head.scope
        return _trailing(part)
    if part.host and not part.previous:
        return part.host.scope if part.host.scope.times else _trailing(part.host)
    trailing, leading = _trailing(part), _leading(part, context)
    if trailing.times and not (leading.fixed and part.has_verb()):
        return Scope(trailing.times + leading.times, trailing.fixed or leading.fixed)
    return leading


def _ends_of_host(part: Part) -> tuple[When, ...]:
    """The two figures of "rose between the weeks (106 vs 197)" are for the two ends of its time, in either order."""
    time = own_time(part.host) if part.host else None
    paired = part.role in ("than", "to") or (part.following is not None and part.following.role in ("than", "to"))
    if not (time and time.ends and paired):
        return ()
    return time.ends[::-1] if part.role else time.ends


def _trailing(part: Part) -> Scope:
    """The time that closes a list: "251 min of screen time and 75 unlocks yesterday"."""
    for later in part.later():
        listed = later.links.phrases and all(link.text in (",", "and", "&", "+") for link in later.links.phrases)
        if not listed or later.role or later.has(*STATISTICS) != part.has(*STATISTICS):
            break
        time, first = own_time(later), later.find("number", "channel", *EXTREMES)
        if time is None:
            continue
        placed = later.find("time")
        if not (first and placed and first.start < placed.start and (later.named or later.has("both"))):
            break
        if time.kind == "whole" or (later.has_verb(placed.start) and not later.has("both")):
            break
        return Scope((time,), fixed=time.kind != "usual")
    return Scope()


def _leading(part: Part, context: Context) -> Scope:
    """The time last named. It is fixed if it opened the sentence, or if nothing since has begun a new statement."""
    tight, contrasted, sequel, step = True, False, False, part
    for earlier in part.earlier():
        tight = tight and _is_tight(step)
        contrasted = contrasted or step.links.uses(*particles("contrasts"))
        sequel = sequel or step.links.uses("then", "before")
        step, scope = earlier, earlier.scope
        if (earlier.role in ("from", "than") or earlier.links.has("except")) and part.host is not earlier:
            continue
        if not scope.times or (scope.is_whole and not tight):
            tight = tight and not earlier.has("number")
            continue
        if sequel and scope.times[0].options:  # "..., then back to 376"
            return Scope((when(context.days[scope.times[0].days[-1] :] or context.days, kind="vague"),))
        return Scope(scope.times[:2], scope.fixed and (tight or (_is_fronted(earlier) and not contrasted)))
    if context.heading:
        return Scope((context.heading,), fixed=not part.has("tally", *MOVES))
    restates = not part.before and part.phrases[0].text in ("that", "this") and not part.has(*STATISTICS)
    return Scope((context.said.time,)) if restates and context.said.time else Scope()


def _is_tight(part: Part) -> bool:
    """Whether it only adds to the statement before it: "..., when HRV was 40", "..., 25 active minutes"."""
    links = [link.text for link in part.links.phrases if link.text != ","]
    if part.role or (links and all(link in particles("tight_links") for link in links)):
        return True
    if not part.links.phrases or (part.phrases[0].has("it") and not part.named and not part.has(*MOVES)):
        return True
    return all(link in ("and", "&", "+") for link in links) and not part.has_verb()


def _is_fronted(part: Part) -> bool:
    """Whether its time, or the one that it has borrowed, sets the scene: "On day 4, ...", but not "Monday's sleep"."""
    time = part.find("time")
    if time is None:
        return part.before is not None and _is_fronted(part.before)
    first = part.find("time", "number", "channel", *EXTREMES)
    return first is time and not any(earlier.has("number") and earlier.named for earlier in part.earlier())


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
    if tally.subjects or amount.out_of or length < 1 or (counting and not lasting):
        return
    if 0 <= len(context.days) - length <= 1 and (lasting or summed or tally.has("weeks")):
        tally.become("time", when=context.whole)
    elif summed:
        tally.become("time", when=replace(when(context.days[-length:]), trailing=True))
    elif (lasting and not counting) or tally.has("weeks"):
        tally.become("time", when=when(context.days[-length:], context.days, kind="usual"))


def _relative(time: When, part: Part, context: Context) -> When:
    """Counted from the time last named in the sentence; else from the next, the last sentence's, or today."""
    if time.relative == "earlier_readings":
        placed = any(each.is_definite for other in context.parts for each in other.whens)
        return replace(
            when(context.days[-time.count - 1 : -1], context.days, kind="vague" if placed else "exact"),
            readings=time.count,
        )
    if time.relative == "same_span":
        earlier = context.said.time
        spans = [earlier.days] if earlier and len(earlier.days) > 1 and earlier.kind != "listed" else []
        spans += [tuple(range(min(context.said.days), max(context.said.days) + 1))] if context.said.days[1:] else []
        return when(*spans, context.days, kind="vague")
    if time.relative == "same" and time.count != 1:
        return _those_days(time.count, part, context)
    own = [each for each in part.whens if each.is_definite and each.options]
    order = context.parts.index(part)
    around = (*reversed(context.parts[:order]), *(context.parts[order + 1 :] if time.relative in _BACKWARD else ()))
    named = (each for other in around for each in reversed(other.whens) if each.options and each.kind != "whole")
    if anchor := next(iter(own), None) or next(named, None):
        return context.calendar.resolve(time, anchor)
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
        return when(sorted(singles), kind="listed")
    context.restricted = True
    earlier = [day for day in context.said.history if day != context.days[-1]]
    return when(
        *(sorted(days[:count]) for days in (earlier, context.said.history) if len(days) >= count > 0),
        context.days,
        kind="usual",
    )


def excepted(parts: list[Part]) -> Days | None:
    """The days that a sentence takes out of what it says. None if it takes out some that it does not name."""
    days: list[int] = []
    for part in (part for part in parts if part.links.has("except") or part.has("except")):
        times = [time for each in (part, *part.brackets) for time in each.whens if time.is_definite and time.options]
        if not times:
            return None
        days += (day for time in times for day in time.days)
    return tuple(days)


def is_restricted(phrases: list[Phrase]) -> bool:
    """Whether a sentence picks out some days in a way that the grammar cannot follow: "on quiet days, ..."."""
    for index, phrase in enumerate(phrases):
        before = phrases[max(index - 4, 0) : index]
        if phrase.text.partition(" ")[0] in particles("opening" if index == 0 else "restricting") and not (
            phrase.when or phrase.amounts
        ):
            if not near(phrases, index, 1, ("plain",)).has("time", "number", "max", "flat", "than", *MOVES) and not any(
                each.when for each in before
            ):
                return True
        elif phrase.has("whenever") or (
            phrase.text in particles("periods") and not near(phrases, index, -1).has("every", "no")
        ):
            if any(word.text in particles("temporal") for word in before) and not any(each.when for each in before):
                return True
    return False
