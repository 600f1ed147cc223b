"""Which days each part is about, and whether the text fixes them."""

from dataclasses import replace

from balmslab import evidence
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, neighbour
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, STATISTICS, Phrase, When, near
from balmslab.claims.lexicon import particles

_BACKWARD = ("earlier_day", "earlier_days", "until_then", "rest")


def resolve(part: Part, context: Context) -> None:
    """Turn a part's durations, conditions and relative times into days."""
    _duration(part, context)
    for phrase in part.phrases if "time" in part.tags else ():
        if phrase.when and phrase.when.relative:
            phrase.tags |= {"lagged"} if phrase.when.relative == "later_day" else set()
            phrase.when = _relative(phrase.when, part, context)
    _condition(part, context)
    part.refresh()


def bind(part: Part, context: Context) -> None:
    """Give a part its own time, or the one that its place in the sentence lends it."""
    own = own_time(part)
    if own and not (own.kind == "whole" and part.has(*EXTREMES)):
        rivals = [time for time in part.whens if time.is_day and time is not own and own.is_day]
        part.scope = Scope((own, *rivals), fixed=own.is_definite or not context.restricted)
        if part.role == "than" and part.figure and not part.head.figure and part.head.scope.times and not own.is_day:
            part.scope = Scope((own, *part.head.scope.times), part.head.scope.fixed)  # "above average (480 min)"
        return
    scope = _lent(part, context)
    if part.has(*STATISTICS, "range") and scope.is_day and not part.has(*EXTREMES):
        compared = part.role == "than" and not part.head.figure
        scope = Scope((context.whole, *scope.times), scope.fixed) if compared else Scope()
    part.scope = scope


def own_time(part: Part) -> When | None:
    """The narrowest of the times that it names. Two spans, as in "weekends in week 2", stand for their overlap."""
    times = part.whens
    if len(times) < 2:
        return times[0] if times else None
    if days := [time for time in times if time.is_day] or [time for time in times if time.kind == "listed"]:
        return days[0]
    if not all(time.options for time in times):
        return When()
    spans = [time for time in times if time.is_definite] or [time for time in times if time.kind != "whole"] or times
    shared = set(spans[0].days).intersection(spans[-1].days)
    return when(sorted(shared), *spans[0].options, *spans[-1].options) if len(spans) > 1 else spans[0]


def _lent(part: Part, context: Context) -> Scope:
    if part.role == "from":
        return Scope()
    if part.role == "to":
        head = part.head
        return head.scope if head.scope.is_day and not head.figure else _trailing(part)
    if part.role == "than":
        head = part.head
        if part.has(*STATISTICS) and part.figure and not head.figure and head.scope.is_day:
            return head.scope
        return _trailing(part)
    if part.host and not part.previous:
        return part.host.scope if part.host.scope.times else _trailing(part.host)
    trailing, leading = _trailing(part), _leading(part, context)
    if trailing.times and not (leading.fixed and _is_clause(part)):
        return Scope(trailing.times + leading.times, trailing.fixed or leading.fixed)
    return leading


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
        if time.kind == "whole" or (_is_clause(later, placed.start) and not later.has("both")):
            break
        return Scope((time,), fixed=True)
    return Scope()


def _leading(part: Part, context: Context) -> Scope:
    """The time last named. It is fixed if it opened the sentence, or if nothing since has begun a new statement."""
    tight, contrasted, step = True, False, part
    for earlier in part.earlier():
        tight = tight and _is_tight(step)
        contrasted = contrasted or step.links.uses(*particles("contrasts"))
        step, scope = earlier, earlier.scope
        if earlier.role in ("from", "than") and part.host is not earlier:
            continue
        if not scope.times or (scope.is_whole and not tight):
            tight = tight and not earlier.has("number")
            continue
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
    return all(link in ("and", "&", "+") for link in links) and not _is_clause(part)


def _is_clause(part: Part, end: float = float("inf")) -> bool:
    """Whether it has a verb of its own, before some place in the text."""
    verbs = particles("verbs")
    return any(each.start < end and (each.text in verbs or each.has(*MOVES, "mean", "every")) for each in part.phrases)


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
        return replace(when(context.days[-time.count - 1 : -1], context.days, kind="vague" if placed else "exact"), readings=time.count)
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
    return when(context.days, kind="usual")


def _condition(part: Part, context: Context) -> None:
    """Reads "on the nights under six hours" as those days; "after" them is the day after."""
    figure = part.figure
    if not figure or figure.amounts[0].is_point or part.has("tally", "time", "no", "every", "usually", "sometimes"):
        return
    lead = part.previous.phrases[-3:] if part.previous and part.links.uses("with", "when", "where") else []
    words = [*lead, *part.links.phrases, *part.phrases[: part.phrases.index(figure)]]
    noun = next((word for word in words if word.text.split()[0] in particles("periods")), None)
    subject = next(iter(part.named), None)
    if noun and noun.text.startswith("night") and subject is None:
        subject = context.mentions.sleep
    opener = near(words, words.index(noun), -1).text if noun else ""
    names = context.channels(subject, figure.amounts[0]) if subject and opener in particles("before_days") else []
    if not names or names[0] not in context.present:
        return
    series = context.window[names[0]]
    amount = figure.amounts[0].in_unit_of(series)
    days = evidence.days_where(series, amount.holds) if amount else ()
    later = [day + 1 for day in days if day < len(series)]
    figure.become("time", when=when(days, later) if part.links.uses("after") or opener == "following" else when(days))
    figure.tags |= {"condition"}
    for phrase in part.phrases:
        phrase.subjects = () if phrase.start <= figure.start else phrase.subjects


def is_restricted(phrases: list[Phrase]) -> bool:
    """Whether a sentence picks out some days in a way that the grammar cannot follow: "on quiet days, ..."."""
    for index, phrase in enumerate(phrases):
        before = phrases[max(index - 4, 0) : index]
        if phrase.text.partition(" ")[0] in particles("restricting") and not phrase.when:
            if not near(phrases, index, 1, ("plain",)).has("time") and not any(each.when for each in before):
                return True
        elif phrase.has("whenever") or (phrase.text in particles("periods") and not near(phrases, index, -1).has("every", "no")):
            if any(word.text in particles("temporal") for word in before) and not any(each.when for each in before):
                return True
    return False
