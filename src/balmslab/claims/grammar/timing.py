"""Which days a clause is about, where its words count from another time or name none."""

from balmslab import evidence
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.clauses import Clause
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, STATISTICS, Subject, When, near
from balmslab.claims.grammar.sides import Side, sides
from balmslab.claims.lexicon import particles

_OF_MANY_DAYS = ("range", "tally", "size", "gradual", *MOVES, *EXTREMES, *STATISTICS)


def resolve_durations(clause: Clause, context: Context) -> None:
    """Reads "over ten days" as how long something took, unless there is a threshold, a run or a gap to count."""
    if not clause.has("tally"):
        return
    figures = [phrase for phrase in clause.phrases if phrase.has("number") and not phrase.has("size")]
    counting = clause.has("run", "missing", "record", "lag", "lead") or any(not p.amounts[0].is_point for p in figures)
    for index, phrase in enumerate(clause.phrases):
        if not phrase.has("tally") or phrase.has("share") or phrase.text in ("once", "twice"):
            continue
        length, weeks = int(phrase.amounts[0].value), phrase.has("weeks")
        before, after = near(clause.phrases, index, -1), near(clause.phrases, index, 1)
        lasting = phrase.text.startswith("over") or before.text in particles("lasting")
        lasting = lasting or after.has(*STATISTICS, *EXTREMES, "gradual")
        if 0 <= len(context.days) - length <= 1 and (lasting or weeks or not counting) and not clause.has("run"):
            phrase.become("time", when=context.whole)
        elif (lasting and not counting) or (weeks and not clause.has("missing")):
            kind = "vague" if after.has(*STATISTICS) else "usual"
            phrase.become("time", when=when(context.days[-length:], context.days, kind=kind))


def resolve_relatives(clause: Clause, following: Clause | None, context: Context) -> None:
    """Replace each relative time with days, counted from the clause's own time, an event or the time last named."""
    own = next((time for time in clause.whens if not time.relative and time.kind not in ("whole", "usual")), None)
    calendar = context.calendar
    for phrase in clause.phrases:
        time = phrase.when
        if not time or not time.relative:
            continue
        event = following if following and following.link.has("anchor") and phrase is clause.phrases[-1] else None
        anchor = _event(event, context) if event else own or context.time
        found = calendar.resolve(time, anchor) if anchor else When()
        backward = time.relative in ("earlier_day", "earlier_days", "until_then", "rest")
        if backward and not (own or event or context.time_is_near or clause.has("it")):
            latest = when(context.days[-1:], context.days[-time.count :] if time.relative == "earlier_days" else ())
            found = when(*found.options, *calendar.resolve(time, latest).options, kind=found.kind)
        if time.relative == "until_then" and not own:
            reported = clause.has("reported") or any(subject.report for subject in clause.subjects)
            found = when(*found.options, *calendar.start([]).options, kind="vague" if reported else "usual")
        phrase.when = found
        phrase.tags |= {"lagged"} if time.relative == "later_day" else set()
        own = own or (None if backward else found)


def _event(clause: Clause, context: Context) -> When | None:
    """When something like "steps peaked" happened, by the clause's own word or else by the data."""
    if stated := next((time for time in clause.whens if time.is_definite and time.options), None):
        return stated
    found = [series for subject in clause.subjects or context.subjects if (series := context.series(subject))]
    figure = clause.find("number")
    if found and figure and (amount := figure.amounts[0].in_unit_of(found[0])) and not figure.has("size"):
        return when(*([day] for day in evidence.days_where(found[0], amount.holds)[:3]))
    rising, falling = clause.has("max", "up"), clause.has("min", "down")
    if not found or rising == falling:
        return None
    if clause.has("max", "min", "brief"):
        return context.day_of_extreme(Subject((found[0].name,)), 1 if rising else -1)
    moves = (evidence.largest_move(found[0], "up" if rising else "down"), evidence.shift(found[0]))
    return when(*([move.day] for move in moves if move), kind="vague")


def clause_time(
    clause: Clause, following: Clause | None, parts: list[Side], context: Context
) -> tuple[When | None, bool]:
    """The clause's time, and whether it is only a guess from a neighbour. The context moves on to it."""
    if own := parts[0].time or next((side.time for side in parts if side.role == "to" and side.times), None):
        _remember(own, clause, context)
        return own, False
    if following and following.link.text == "and" and following.has("both"):  # "... and ... both came today"
        shared = sides(following.phrases)[0].time
        if shared and not shared.relative:
            return shared, False
    if clause.link.has("anchor"):
        return None, False
    link, earlier = clause.link.text, context.time
    if earlier and earlier is context.heading and earlier.is_day and clause.has(*_OF_MANY_DAYS):
        context.scene = earlier
        return None, False
    if earlier and earlier.options and context.time_is_near:
        if link == "when" and earlier.pivot:
            return when([earlier.pivot]), False
        tight = link in particles("tight_links") and earlier.is_day
        listed = context.time_is_fronted and (not link or link in particles("listing_links"))
        return earlier, not (tight or listed)
    restates = clause.phrases[0].text in ("that", "this") and not clause.has("size", "daily", *MOVES, *STATISTICS)
    return (context.point.time, True) if context.point and restates else (None, False)


def _remember(time: When, clause: Clause, context: Context) -> None:
    if clause.link.has("except"):
        context.time = time
    elif time.kind not in ("whole", "usual") or not context.time_is_near:
        first = clause.find("time", "number", "channel", *EXTREMES)
        opens = first is not None and first.has("time")
        context.time_is_fronted = opens and not context.subject_is_near and clause.link.text not in ("after", "before")
        context.time, context.time_is_near = time, True
