"""Tokens to phrases: at each point, the longest time, channel, quantity or cue."""

from collections import defaultdict
from collections.abc import Sequence

from balmslab.claims.grammar import quantities, times
from balmslab.claims.grammar.mentions import NOUNS, Mentions
from balmslab.claims.grammar.phrase import NOTHING, Phrase
from balmslab.claims.grammar.tokens import Token, Trie, at
from balmslab.claims.lexicon import CUES, expand
from balmslab.evidence import Window

_TIME, _CHANNEL, _WORD = (frozenset([tag]) for tag in ("time", "channel", "word"))


def _cues() -> Trie[frozenset[str]]:
    tags: dict[tuple[str, ...], set[str]] = defaultdict(set, {(",",): {"pause"}})
    for tag, entries in CUES.items():
        for words in expand(entries):
            tags[words].add(tag)
    return Trie((words, frozenset(found)) for words, found in tags.items())


_CUES = _cues()
_NOUN_OPENERS = NOUNS.openers
_OPENERS = times.OPENERS | quantities.OPENERS | _NOUN_OPENERS
_AFTER_THE = times.AFTER_THE | NOUNS.seconds["the"]


class Phraser:
    """Finds the phrases in the sentences of one text, which it must be given in order."""

    def __init__(self, window: Window, mentions: Mentions) -> None:
        self._length = len(window)
        self._mentions = mentions
        self._times = times.Times(window)

    def __call__(self, tokens: Sequence[Token]) -> list[Phrase]:
        phrases: list[Phrase] = []
        index = 0
        while index < len(tokens):
            end, phrase = self._next(tokens, index, phrases[-1] if phrases else NOTHING)
            phrase.start, phrase.end = tokens[index].start, tokens[end - 1].end
            alone = end == index + 1
            phrase.text = tokens[index].text if alone else " ".join([token.text for token in tokens[index:end]])
            phrases.append(phrase)
            index = end
        return phrases

    def _next(self, tokens: Sequence[Token], index: int, previous: Phrase) -> tuple[int, Phrase]:
        """Where two readings are equally long, a time beats a channel, which beats a quantity, which beats a cue."""
        token, following = tokens[index], at(tokens, index + 1)
        opens = token.kind or token.text in _OPENERS
        if token.text == "the":  # too common to look for a phrase at each one
            opens = following.text in _AFTER_THE or following.kind in _AFTER_THE
        opens = opens or token.text in self._mentions.openers
        content = self._content(tokens, index) if opens else None
        if not content and (alone := _CUES.only(token, following)):
            return index + 1, Phrase(0, 0, "", alone)
        for end, tags in _CUES.matches(tokens, index):
            rate = "daily" in tags and end > index + 1 and at(tokens, end).text not in ("later", "earlier", "ago")
            if rate and previous.has("number", "channel"):
                return end, Phrase(0, 0, "", tags)  # "9,000 steps a day before the gap"
            if content and content[0] >= end:
                break
            if end == index + 1 or not self._cuts_into(tokens, end):
                return end, Phrase(0, 0, "", tags)
        return content or (index + 1, Phrase(0, 0, "", _WORD))

    def _cuts_into(self, tokens: Sequence[Token], end: int) -> bool:
        """Whether a cue's last word begins something longer, as "the most" does in "the most recent day"."""
        inner = self._content(tokens, end - 1)
        return inner is not None and inner[0] > end

    def _content(self, tokens: Sequence[Token], index: int) -> tuple[int, Phrase] | None:
        token, best = tokens[index], None
        if (token.kind or token.text in times.OPENERS) and (time := self._times.read(tokens, index)):
            best = time[0], Phrase(0, 0, "", _TIME, when=time[1])
        named = token.text in _NOUN_OPENERS or token.text in self._mentions.openers
        if named and (mention := self._mentions.read(tokens, index)) and not (best and best[0] >= mention[0]):
            kind = _CHANNEL | {"record"} if tokens[mention[0] - 1].text == "data" else _CHANNEL  # "no phone data"
            best = mention[0], Phrase(0, 0, "", kind, subjects=(mention[1],))
        if token.kind in quantities.OPENERS or token.text in quantities.OPENERS:
            found = quantities.quantity(tokens, index, self._mentions.units, self._length)
            if found and not (best and best[0] >= found[0]):
                end, amount, tags = found
                best = end, Phrase(0, 0, "", frozenset(tags), amounts=() if "word" in tags else (amount,))
        return best
