"""Evidence from a channel that the window lacks. What is said of it need not be understood to be unfounded."""

from balmslab.claims.amounts import Amount, conversion, unit_name
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import DIRECTIONS, MOVES, STATISTICS, near
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Claim, Statement
from balmslab.data.channels import CHANNELS

_DESCRIPTIONS = ("number", "tally", "flat", "gradual", *DIRECTIONS, *STATISTICS)


def is_cited(frame: Frame) -> bool:
    """Whether a clause names an absent channel outright, and tells how it was for this person."""
    subject, phrases = frame.subject, frame.phrases
    if not frame.is_absent or not subject.names or subject.loose or subject.report or frame.borrowed:
        return False
    if not frame.factual or frame.has("norm", "missing") or (frame.has("no") and not frame.has(*MOVES)):
        return False
    fits = all(_may_measure(amount, subject.names[0]) for phrase in phrases for amount in phrase.amounts)
    if frame.has("scale") or "habit" in frame.context.sentence_cues or not fits:
        return False
    described = frame.has(*_DESCRIPTIONS)
    if any(time.options for time in frame.whens):
        return described
    named = next((index for index, phrase in enumerate(phrases) if phrase.subjects), 0)
    owned = near(phrases, named, -1).text in particles("possessives") and named == 1
    if subject.names[0] not in CHANNELS:  # "coffee" and "naps" are everyday words too
        return described and frame.uses(*particles("particular"))
    return described or (owned and frame.context.sentence_cues.isdisjoint(("missing", "no")))


def _may_measure(amount: Amount, name: str) -> bool:
    """False for the hours in "sleep steps down to 6 hours", where "steps" is no channel."""
    if name not in CHANNELS or amount.unit in ("%", "ratio", "sd"):
        return True
    return conversion(amount.unit, unit_name(CHANNELS[name].units)) is not None


def citation(frame: Frame) -> Statement:
    return Statement(*frame.span, (Claim(frame.subject.names[0], frame.time.days if frame.time else ()),))
