"""Words of direction and sizes of change: whether they can be read, and whether surely enough to be refuted."""

from collections.abc import Iterator

from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, neighbour
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, Phrase
from balmslab.claims.grammar.readers.movement import WAYS, Movement
from balmslab.claims.grammar.readers.saying import is_placed, is_plain, say
from balmslab.claims.grammar.readers.sides import Pair, Side, pair_of
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Statement


def read(part: Part, context: Context) -> Iterator[Statement]:
    if not part.has("size", "flat", *WAYS) or part.has("derived", "variability", "spread", "range"):
        return
    cues = [each for each in part.phrases if each.has("flat", *WAYS) and each not in part.taken]
    cues = [each for each in cues if each.has("than")] or cues  # "the spike is 45% above the mean" compares
    size = part.find("size")
    if size in part.taken or not (cues or size) or not is_placed(part) or _is_title(part):
        return
    if not size and part.figure and not part.figure.amounts[0].is_point and not part.has("flat"):
        part.taken.update(cues if part.figure in part.taken else ())  # "fell below 6 hours" is about the threshold
        return
    for subject in part.subjects:
        pair = pair_of(part, subject, context)
        if not _is_readable(part, cues, pair):
            continue
        movement = Movement(part, cues, size.amounts[0] if size else None, subject, pair, context)
        statement = say(
            part,
            subject,
            context,
            movement.meanings,
            movement.alternatives,
            amount=movement.size,
            level=False,
            sure=(size is None or is_plain(part, size)) and _is_sure(part, cues, pair, context),
            span=(part.span[0], max(pair.end, part.span[1])),
            rests_on=tuple(side.part.span[0] for side in pair.sides if side.part.figure and side.stated),
        )
        if statement.meanings:
            part.taken.update(filter(None, [*cues, size, None if part.figure else part.find("tally")]))
            for side in pair.sides:
                side.part.taken.update(each for each in side.part.phrases if each.when)
            yield statement


def _is_title(part: Part) -> bool:
    """True of "The Wednesday crash:", which names a topic and no channel."""
    labels = part.before is None and part.following is not None and part.following.links.uses(":")
    return labels and not (part.named or part.has("number") or part.uses(*particles("verbs")))


def _is_readable(part: Part, cues: list[Phrase], pair: Pair) -> bool:
    """Not if it only describes a noun ("longer sleep argues against it"), or compares with something unknown."""
    after, before, _ = pair
    if not all(is_placed(side.part) for side in pair.sides):
        return False
    if before:
        return bool(before.scope.times or before.amount) and not before.part.has("norm", "general")
    if after.part.role == "to" and not after.part.figure:  # "back to its first-week level"
        return False
    if part.has("size"):
        return True
    cue, noun = cues[0], neighbour(part, cues[0], 1)
    dated = bool(after.scope.times) and not after.scope.is_whole
    if dated and part.has("time") and not noun.has("word"):
        return True
    if cue.has(*MOVES):
        return True
    named = noun.has("channel") and not noun.subjects[0].feeling
    if named or (noun in part.strange() and not part.phrases[0].has("channel")):
        return False
    return dated or not cue.has(*COMPARISONS) or part.has("gradual", "stepwise", "run", "change")


def _is_sure(part: Part, cues: list[Phrase], pair: Pair, context: Context) -> bool:
    after, before, _ = pair
    stepwise = part.says("each", "every") or (part.has("daily") and (part.has("gradual") or after.scope.is_day))
    if part.has("size") and (stepwise or (part.figure and not before)):  # the size is not plainly of the whole move
        return False
    if before and before.part.role == "than" and before.part.uses("that") and before.part.uses("was", "is"):
        return False  # "the only rating above that was a 4"
    if before and context.chosen and not before.part.has("time") and before.part.has(*STATISTICS):  # "their mean"
        return False
    if before and before.amount and after.amount:
        return not part.has("no")
    in_turn = any(each.links.has("except") or each.links.uses("then") for each in context.parts)
    doubts = (
        len(part.strange(_clause_start(part))) > 1 + bool(part.named and part.has("time")),
        after.scope.times and not after.scope.fixed,
        context.restricted and not after.scope.is_day,
        in_turn and not part.has("time"),
        part.has("flat") and (part.figure or part.brackets or part.has("usually")),  # its figures say what it means
    )
    if any(doubts):
        return False
    return _is_clear_comparison(part, after, before) if before else _is_clear_alone(part, cues, pair, context)


def _clause_start(part: Part) -> int:
    """Where its claim begins, after a lead-in such as "the good news is that"."""
    channel = part.find("channel")
    return max(
        (each.end for each in part.phrases if each.text == "that" and channel and each.end < channel.start), default=0
    )


def _is_clear_comparison(part: Part, after: Side, before: Side) -> bool:
    if before.part.role and before.part.strange():
        return False
    if before.scope.is_day and before.part.says("before", "previous", "prior") and not after.scope.times:
        return False  # the day before what?
    placed = after.part.has("time") or after.amount or before.part is part
    return bool(placed or not part.has("size") or (part.named and after.scope.fixed))


def _is_clear_alone(part: Part, cues: list[Phrase], pair: Pair, context: Context) -> bool:
    """With nothing named to compare with, only a plain move of a channel over some days can be refuted."""
    after, size = pair.after, part.find("size")
    definite = bool(after.scope.times) and after.scope.times[0].is_definite and not part.says("since")
    moves = part.has(*MOVES) or (size is not None and size.is_participle)
    doubts = (
        after.part.role == "to" and not definite,  # it got there at some time
        size and not (moves and after.part.has("time")),  # "93 minutes more" than what?
        part.figure and part.scope.is_day and not moves,  # "a smaller one of 7,118 on day 12"
        _has_loose_time(part, pair, context),
        _moves_with_another(part),
        not after.part.role and any(each.role == "to" and each.borrowed for each in part.later()),  # a side went unread
    )
    return not any(doubts) and _is_predicated(part, cues)


def _moves_with_another(part: Part) -> bool:
    """True of "stress rose with phone use", which relates two channels."""
    after = part.following
    return bool(after and after.named and [link.text for link in after.links.phrases] == ["with"])


def _is_predicated(part: Part, cues: list[Phrase]) -> bool:
    """Whether the direction is said of the channel, unlike "reduced sleep" or "sleep is an area for improvement"."""
    channel = part.find("channel")
    if part.has("size") or not cues:
        return True
    if channel is None:
        return part.has("time", "it")
    if part.has("habit") and not part.has("time"):
        return False
    cue = cues[0]
    if cue.start > channel.start:
        return part.scope.is_day or not part.strange(channel.start, cue.start)
    beside = neighbour(part, cue, 1, ("gradual", "plain")) is channel
    return beside and (channel.subjects[0].feeling or part.has("time") or neighbour(part, channel, -1).text == "in")


def _has_loose_time(part: Part, pair: Pair, context: Context) -> bool:
    """Whether the sentence names a time that nothing else accounts for, which may be what is compared with."""
    bare = (each for each in context.parts if each is part or not (each.figure or each.named or _is_apart(each, part)))
    return any(time not in pair.after.scope.times[:1] and time.kind != "whole" for each in bare for time in each.whens)


def _is_apart(other: Part, move: Part) -> bool:
    """True of "and peaked on day 5" beside "rose over the window", but not of "after peaking on day 5"."""
    whole = move.has("time") and move.scope.is_whole
    return whole and bool(other.taken) and other.has(*EXTREMES, "missing") and not other.is_detached
