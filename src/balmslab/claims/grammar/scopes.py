"""Which days each part is about, and whether the text fixes them."""

from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, names_two_times
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, When
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Days


def bind(part: Part, context: Context) -> None:
    """Give a part its own time, or the one that its place in the sentence lends it."""
    own = own_time(part)
    if own and not (own.kind == "whole" and part.has(*EXTREMES)):
        rivals = own.is_day and any(time.is_day and not time.readings and time.days != own.days for time in part.whens)
        loose = not own.is_definite and (context.restricted or (own.is_day and own.kind == "usual"))
        recalled = part.has("recalled") and own.kind == "listed"  # "those days" are only the likeliest
        part.scope = Scope((own,), fixed=not (loose or rivals or recalled))
        if part.role == "than" and part.figure and not part.head.figure and part.head.scope.times and not own.is_day:
            part.scope = Scope((own, *part.head.scope.times), part.head.scope.fixed)  # "above average (480 min)"
        return
    if listed := _one_for_each(part, context):
        part.scope = Scope((when(listed, kind="listed"),), fixed=True)
        return
    described = part.brackets and not part.has("number", "flat", *MOVES, *COMPARISONS)
    inner = own_time(part.brackets[0]) if described else None  # "the shortest nights (321-323 min on days 2-4)"
    scope = Scope((inner,), fixed=True) if inner and inner.is_definite else _lent(part, context)
    ranged = part.figure is not None and part.figure.amounts[0].upper is not None
    if scope.is_day and (ranged or part.has("except", "range", *STATISTICS)) and not part.has(*EXTREMES):
        compared = part.role == "than" and not part.head.figure
        scope = Scope((context.whole, *scope.times), scope.fixed) if compared else Scope()
    part.scope = Scope() if _is_taken(part, scope) or part.has("chosen") else scope


def _one_for_each(part: Part, context: Context) -> Days:
    """The days that the sentence has named one by one, if a list has a figure for each: "..., rated 3, 3 and 2"."""
    earlier = context.parts[: context.parts.index(part)] if part.figure and not part.role else []
    days = tuple(time.days[0] for each in earlier for time in each.whens if time.is_day and len(time.options) == 1)
    alone = not any(each.role or each.subjects == part.subjects for each in earlier)
    return days if part.figure and alone and len(days) == len(part.figure.amounts) > 1 else ()


def _is_taken(part: Part, scope: Scope) -> bool:
    """Whether the channel already has a figure for those days, in the same unit, so that this one is of some other."""
    figure = part.figure
    if figure is None or scope.is_whole or (part.host and not scope.is_day) or not figure.amounts[0].is_point:
        return False
    if not scope.is_day and part.has(*STATISTICS, *EXTREMES):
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
    times = [time for time in times if time.kind != "vague" or not any(each.is_definite for each in times)]
    if days := [time for time in times if time.is_day] or [time for time in times if time.kind == "listed"]:
        days = [time for time in days if not time.readings] or days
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
    if labelled := _labelled_in_brackets(part):
        return Scope((labelled,), fixed=True)
    if part.role == "from":
        return part.head.scope if part.figure and part.figure.amounts[1:] else Scope()
    if part.role == "to":
        head = part.head
        alone = part.previous is head and not head.scope.is_whole  # with a "from", a span covers both ends
        return head.scope if (head.scope.is_day or alone) and not head.figure else _trailing(part)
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


def _labelled_in_brackets(part: Part) -> When | None:
    """The time of either figure of "477 → 394 min (week 1 vs week 2)"."""
    second = part if part.role in ("to", "than") else part.following
    if not (part.figure and second and second.role and second.figure and second.brackets):
        return None
    return second.brackets[second is part].whens[0] if names_two_times(second.brackets[0]) else None


def _ends_of_host(part: Part) -> tuple[When, ...]:
    """The two figures of "rose between the weeks (106 vs 197)" are for the two ends of its time, in either order."""
    if part.role in ("from", "to") and not part.head.figure and (time := own_time(part.head)) and time.ends:
        spans = all(len(end.days) > 1 for end in time.ends)  # "between week 1 and week 2, from 161 to 234"
        return (time.ends[part.role == "to"],) if spans else ()
    time = own_time(part.host) if part.host else None
    paired = part.role in ("than", "to") or (part.following is not None and part.following.role in ("than", "to"))
    if not (time and time.ends and paired):
        return ()
    return time.ends[::-1] if part.role else time.ends


def _trailing(part: Part) -> Scope:
    """The time that closes a list: "251 min of screen time and 75 unlocks yesterday"."""
    for later in part.later():
        listed = later.links.phrases and all(link.text in (",", "and", "&", "+") for link in later.links.phrases)
        if not listed or later.role or later.has("except") or later.has(*STATISTICS) != part.has(*STATISTICS):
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
        if step.phrases[0].has("lag", "lead"):  # ", following a low of 4,280"
            return Scope()
        tight = tight and _is_tight(step)
        contrasted = contrasted or step.links.uses(*particles("contrasts"))
        sequel = sequel or step.links.uses("then", "before")
        step, scope = earlier, earlier.scope
        if (earlier.role in ("from", "than") or earlier.is_detached) and part.host is not earlier:
            continue
        if not scope.times or (scope.is_whole and not tight):
            tight = tight and not earlier.has("number")
            continue
        if sequel and scope.times[0].options:  # "..., then back to 376"
            return Scope((when(context.days[scope.times[0].days[-1] :] or context.days, kind="vague"),))
        rated = any(subject.report for subject in (*part.subjects, *earlier.subjects))
        # Beside another channel's figure, "with" or "when" need not mean the same day.
        beside = part.named and part.figure and earlier.figure and not part.figure.amounts[1:]
        tight = tight and (rated or part.host is earlier or not beside)
        return Scope(scope.times[:2], scope.fixed and (tight or (_is_fronted(earlier) and not contrasted)))
    if context.heading and not (context.heading.is_day and part.has(*EXTREMES)):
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
    opens = not part.before and part.phrases[0].text in particles("temporal")
    return (opens or first is time) and not any(earlier.has("number") and earlier.named for earlier in part.earlier())
