"""One figure or one time in a few words, for a reader other than the grammar."""

from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.groups import group
from balmslab.claims.grammar.layout import LONGEST_SENTENCE
from balmslab.claims.grammar.mentions import Mentions
from balmslab.claims.grammar.phrase import Phrase, When
from balmslab.claims.grammar.phrases import Phraser
from balmslab.claims.grammar.tokens import tokenize
from balmslab.evidence import Window


def read_amount(text: str, window: Window) -> Amount | None:
    """The one figure in "just under 6h 20m" or "-0.45"; None if there is none or there are several."""
    found = [(phrase, amount) for phrase in _phrases(text, window) if phrase.has("number") for amount in phrase.amounts]
    if len(found) != 1:
        return None
    phrase, amount = found[0]
    negative = phrase.has("signed") and phrase.has("down") and amount.value <= 1  # a correlation, and no fall
    return replace(amount, value=-amount.value) if negative else amount


def read_time(text: str, window: Window) -> When | None:
    """The one time in "on the second Friday"; None if there is none or there are several."""
    found = [phrase.when for phrase in _phrases(text, window) if phrase.when]
    return found[0] if len(found) == 1 else None


def _phrases(text: str, window: Window) -> list[Phrase]:
    phrases = Phraser(window, Mentions.of(window))(tokenize(text)[:LONGEST_SENTENCE])
    group(phrases)
    return phrases
