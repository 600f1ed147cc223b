"""Claims about two channels together: correlations, lags, and what goes with what."""

from dataclasses import replace

from balmslab.claims.grammar.clauses import Clause
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import MOVES, Subject
from balmslab.claims.typed import Link, Statement

_UP, _DOWN = ("up", "more", "high"), ("down", "less", "low")


def is_link(clause: Clause) -> bool:
    return clause.has("together", "opposite", "lag", "lead") and not clause.has(*MOVES) and len(clause.subjects) == 2


def link(clause: Clause, context: Context) -> Statement:
    """Reads "HRV tracks sleep", "they are inversely related (r = -0.6)" and "heart rate lags steps by two days"."""
    leader, follower = clause.subjects[::-1] if clause.has("lag") else clause.subjects
    tally, figure = clause.find("tally"), clause.find("number")
    delay = int(tally.amounts[0].value) if tally and clause.has("lag", "lead") else 0
    amount = figure.amounts[0] if figure and abs(figure.amounts[0].value) <= 1 else None
    negative = clause.has("opposite") or (figure is not None and figure.has("down"))
    directed = clause.has("together", "opposite") and not clause.says("mirror")
    claims = []
    if (directed or delay) and not clause.has("no"):
        claims = _links(leader, follower, -1 if negative else 1 if directed else None, delay, context)
    return Statement(*clause.span, tuple(replace(c, amount=amount) for c in claims))


def is_association(sentence: list[Clause]) -> bool:
    """Whether a sentence says what one channel does whenever another does something, and names no day."""
    if not any(clause.has("whenever") or clause.link.has("whenever") for clause in sentence):
        return False
    dated = any(time.is_definite and not time.relative for clause in sentence for time in clause.whens)
    return not dated and len({subject for clause in sentence for subject in clause.subjects}) > 1


def association(sentence: list[Clause], context: Context) -> Statement:
    """Reads "days with more screen time were followed by shorter sleep", on the same day or the next."""
    start, end = sentence[0].phrases[0].start, max(clause.phrases[-1].end for clause in sentence)
    parts = [clause for clause in sentence if clause.subjects]
    ways = [clause.has(*_UP) - clause.has(*_DOWN) for clause in parts]
    if len(parts) != 2 or not all(ways) or any(clause.has("no", "number", "general", "modal") for clause in sentence):
        return Statement(start, end, ())
    first, second = (clause.subjects[0] for clause in parts)
    direction = ways[0] * ways[1] * first.sign * second.sign
    later = any(clause.link.text == "followed by" or clause.says("after", "follow", "next") for clause in sentence)
    claims = [c for delay in ((1, 0) if later else (0, 1)) for c in _links(first, second, direction, delay, context)]
    claims += _links(second, first, direction, 1, context)
    return Statement(start, end, tuple(claims), sure=bool(context.series(first) and context.series(second)))


def _links(first: Subject, second: Subject, direction: int | None, delay: int, context: Context) -> list[Link]:
    pairs = ((leader, follower) for leader in context.channels(first) for follower in context.channels(second))
    return [Link(leader, context.days, follower, direction, delay) for leader, follower in pairs]
