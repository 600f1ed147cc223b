"""Whether a clause is understood well enough to be called false. Each guess leaves less room for another."""

from balmslab.claims.grammar.clauses import Clause
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, Phrase, Subject, near
from balmslab.claims.grammar.sides import Side
from balmslab.claims.lexicon import particles


def is_understood(clause: Clause, parts: list[Side], *, dated: bool, borrowed: bool) -> bool:
    """The more a clause pins down, the more unknown words may pass."""
    unknown = [index for index, phrase in enumerate(clause.phrases) if phrase.has("word")]
    if clause.has("derived") or _is_tangled(parts) or any(_matters(clause, index) for index in unknown):
        return False
    count = sum(not clause.phrases[index].text.endswith("ly") for index in unknown)
    if not count:
        return True
    if borrowed:
        anchored = clause.has("number") and clause.has("time", "to", "tally", "it")
        return not clause.has("no") and count <= (dated and clause.has("time")) + anchored
    loose = all(subject.loose for subject in clause.subjects)
    return count <= 1 + 2 * dated + clause.has("number") + clause.has("tally", "than") + clause.names_a_figure - loose


def may_borrow(clause: Clause, subjects: tuple[Subject, ...], context: Context) -> bool:
    """Whether a clause that names no channel is safely read as being about the last ones named."""
    figured = clause.has("number")
    if context.subject_is_near:  # the tail of a sentence qualifies what came before more often than it adds to it
        pair = context.pair if clause.has("size") else None
        derived = pair is not None and (pair.ends is not None or not clause.phrases[0].has(*MOVES))
        summarises = figured and clause.has("from", "tally", "range", *STATISTICS, *EXTREMES)
        return derived or summarises or clause.has("time")
    if _may_be_the_score(clause, context) and not any(subject.report for subject in subjects):
        return False
    if context.subject_is_contested and (clause.has("size") or not figured):
        return False
    if figured and (clause.has("it") or not clause.has("word")):
        return True
    # A sentence that goes on to name another channel may have meant that one all along.
    return all(later.report or any(map(later.meets, subjects)) for later in context.sentence_subjects)


def _may_be_the_score(clause: Clause, context: Context) -> bool:
    """True of "On balance, 2 today": a small bare number, said of no earlier day."""
    amounts = [amount for phrase in clause.phrases if phrase.has("number") for amount in phrase.amounts]
    small = len(amounts) == 1 and amounts[0].unit in ("", "rating") and amounts[0].value <= 10 and amounts[0].step == 1
    earlier = any(time.days != context.days[-1:] for time in clause.whens)
    return small and amounts[0].is_point and not (earlier or clause.has("mean", "tally", *EXTREMES))


def is_restricted(phrases: list[Phrase]) -> bool:
    """Whether a sentence picks out some days in a way that the grammar cannot follow: "on quiet days, ..."."""
    restricting = phrases[0].text.partition(" ")[0] in particles("restricting")
    if restricting and not (phrases[0].when or near(phrases, 0, 1, ("plain",)).has("time")):
        return True
    for index, phrase in enumerate(phrases):
        if phrase.text in particles("periods") and not near(phrases, index, -1).has("every", "no"):
            before = phrases[max(index - 4, 0) : index]
            if any(word.text in particles("temporal") for word in before) and not any(p.when for p in before):
                return True
    return False


def _is_tangled(parts: list[Side]) -> bool:
    """Whether figures compete for one place."""
    stray = any(side.role == "also" and not (side.times and parts[0].times) for side in parts)
    return stray or len({side.role for side in parts}) < len(parts)


def _matters(clause: Clause, index: int) -> bool:
    """Whether an unknown word may be a figure's unit or sign, an unknown time, or the noun of "the best predictor"."""
    phrases = clause.phrases
    word, previous = phrases[index].text, near(phrases, index, -1)
    if word == "between":
        return not any(phrase.when and phrase.when.ends for phrase in phrases[index:])
    if previous.has(*COMPARISONS) and not (word.endswith("ly") or clause.has("than", "number")):  # "more attention"
        return True
    bare = previous.has("number") and not (previous.subjects or previous.amounts[-1].unit)
    if bare and not (word.endswith("ly") or (clause.subjects and clause.has("time"))):
        return True
    following = near(phrases, index, 1)
    labels = previous.has("pause") and not (word.endswith(("ed", "ing", "ly")) or following.subjects)  # "(index 13)"
    if following.has("number") and (len(word) == 1 or (labels and not following.amounts[0].unit)):
        return True
    earlier = (phrase for phrase in reversed(phrases[:index]) if phrase.text not in particles("determiners"))
    before = next(earlier, phrases[index])
    if before.has(*EXTREMES):
        return not clause.has("number", "tally")
    return not any(time.is_definite for time in clause.whens) and before.text in particles("temporal")
