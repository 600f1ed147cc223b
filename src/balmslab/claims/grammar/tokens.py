"""Words, numbers and symbols, and a trie that finds phrases among them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from balmslab.claims.lexicon import NUMBERS, TIMES

T = TypeVar("T")

_TOKEN = re.compile(
    r"""\ ?(?: (?P<plain>[A-Za-z]++(?![\w'\u2019]|\.\w))
      | (?P<markup></?[A-Za-z]{1,10}\ ?/?>|\x1b\[[\d;]{0,20}m)
      | (?P<date>\d{4}-\d\d-\d\d)
      | (?P<clock>\d{1,2}:\d\d(?!\d))
      | (?P<ordinal>\d{1,3}(?:st|nd|rd|th))\b
      | (?P<number>\d{1,3}(?:[,\u202f\u2009]\d{3}){1,4}(?!\d)(?:\.\d{1,9})?|\d{1,15}(?:\.\d{1,15})?|(?<![\w.])\.\d{1,9})
      | (?P<word>(?:i\.e|e\.g|[ap]\.m)\b|[^\W\d_]+(?:['\u2019][^\W\d_]{1,5})?)
      | (?P<symbol>(?<=\w)\[[-:\d]{1,9}\]|-{1,2}>|=>|[<>]=|\+/-|\.\.\.|--|[^\s*_`"'\u2018\u2019\u201c\u201d#.!\\$]))""",
    re.VERBOSE | re.IGNORECASE,
)
_ARROWS = dict.fromkeys(["->", "-->", "=>", "⇒", "⟶"], "→")
_SYMBOLS = _ARROWS | {">=": "≥", "<=": "≤", "+/-": "±", "...": "…", "--": "—"}
_SEPARATORS = str.maketrans("", "", ",\u202f\u2009")
_DASHES = frozenset("-\u2010\u2011\u2013\u2212")
_CONTRACTIONS = {"t": "not", "d": "would", "ll": "will", "ve": "have", "re": "are", "m": "be", "s": "'s"}
_NEGATED = {"can": "can", "won": "will"}
_CARDINALS = {word: value for value, word in enumerate(NUMBERS["cardinals"].split())}
_TENS = {word: 20 + 10 * index for index, word in enumerate(NUMBERS["tens"].split())}
_ORDINALS = {word: value for value, word in enumerate(NUMBERS["ordinals"].split(), 1)}
_SHORT = TIMES["abbreviations"]
_CAPITALISED = frozenset(TIMES["capitalised"].split())


def _names() -> dict[str, tuple[str, int]]:
    names = {name: ("@month", number) for number, name in enumerate(TIMES["months"].split(), 1)}
    names |= {name: ("@weekday", number) for number, name in enumerate(TIMES["weekdays"].split())}
    plurals = {f"{name}s": ("@weekdays", number) for name, (kind, number) in names.items() if kind == "@weekday"}
    short = {name[:3]: meaning for name, meaning in names.items()}
    return names | plurals | short | {word: names[name] for word, name in TIMES["short"].items()}


_KINDS = (
    _names()
    | {word: ("#", value) for word, value in (_CARDINALS | _TENS).items()}
    | {word: ("#th", value) for word, value in _ORDINALS.items()}
)
_SPECIAL = frozenset(["d", *_KINDS, *_SHORT])


@dataclass(slots=True)
class Token:
    """Lower-case text and its span. A number (``#``), ordinal (``#th``), month or weekday has a kind and a value."""

    text: str
    start: int
    end: int
    kind: str = ""
    value: float = 0

    @property
    def is_whole(self) -> bool:
        """Whether it is a number that could count days."""
        return self.kind == "#" and self.value < 1000 and "." not in self.text


END = Token("", 0, 0)


def at(tokens: Sequence[Token], index: int) -> Token:
    """The token at an index, or an empty one beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else END


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of ``text[start:end]``. Markdown's marks, HTML tags, quotes and hyphens in words are dropped."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        group = match.lastgroup or ""
        written = match[group]
        token = Token(written.lower(), match.start(group), match.end())
        if group == "plain" and token.text not in _SPECIAL:
            tokens.append(token)
            continue
        if group == "markup":
            continue
        if group == "plain" and token.text == "d" and _follows_a_count(tokens, token):
            token.text = "day"
        if group in ("plain", "word"):
            _add_word(tokens, token, capital=written[0].isupper())
            continue
        if group == "number":
            token.kind, token.value = "#", float(written.translate(_SEPARATORS))
        elif group == "ordinal":
            token.kind, token.value = "#th", int(written[:-2])
        elif group == "symbol":
            token.text = _dash(text, token) if written in _DASHES else _SYMBOLS.get(written, token.text)
        else:
            token.kind = f"@{group}"
        tokens.append(token)
    return [token for index, token in enumerate(tokens) if token.text != "-" or not _is_hyphen(tokens, index)]


def _follows_a_count(tokens: list[Token], token: Token) -> bool:
    """True of the last token of "14 d" and of "14-d"."""
    number = at(tokens, len(tokens) - 1 - (at(tokens, len(tokens) - 1).text == "-"))
    return number.is_whole and token.start - number.end < 2


def _add_word(tokens: list[Token], token: Token, *, capital: bool) -> None:
    stem, _, ending = token.text.replace("\u2019", "'").partition("'")
    if ending in _CONTRACTIONS:
        split = token.end - len(ending) - 1
        word = _NEGATED.get(stem, stem[:-1]) if ending == "t" else stem
        _add_word(tokens, Token(word, token.start, split), capital=capital)
        tokens.append(Token(_CONTRACTIONS[ending], split, token.end))
        return
    token.text = _SHORT.get(token.text, token.text)
    if stem in _KINDS and (capital or stem not in _CAPITALISED):
        token.kind, token.value = _KINDS[stem]
        back = 2 if at(tokens, len(tokens) - 1).text == "-" else 1
        tens = at(tokens, len(tokens) - back)
        if tens.text in _TENS and token.kind in ("#", "#th") and token.value < 10:
            token = Token(f"{tens.text} {stem}", tens.start, token.end, token.kind, tens.value + token.value)
            del tokens[-back:]
    tokens.append(token)


def _dash(text: str, token: Token) -> str:
    """A minus sign, a joining dash or a pause, by the spaces around it."""
    before, after = text[max(token.start - 1, 0) : token.start], text[token.end : token.end + 1]
    if not (before.isalnum() or before == "%") and after.isdigit():
        return "minus"
    around = text[max(token.start - 2, 0) : token.start], text[token.end : token.end + 2]
    between_digits = all(side.strip().isdigit() for side in around)
    return "-" if between_digits or not (before.isspace() or after.isspace()) else "—"


def _is_hyphen(tokens: Sequence[Token], index: int) -> bool:
    """True in "first-week" and "day-3"; false in "3-5", "Tue-Thu" and "d3-d5"."""
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    if after.text[:1].isdigit():
        return before.text in ("day", "week", "night", "first", "last", "past", "sub", "low", "mid", "high")
    if after.kind.startswith("@"):
        return not before.kind
    return not (before.kind == "#" and after.text in ("d", "day") and at(tokens, index + 2).is_whole)


class Trie(Generic[T]):
    """Phrases and what they mean. A phrase's words match a token's text or its kind."""

    def __init__(self, entries: Iterable[tuple[Sequence[str], T]]) -> None:
        self._root: dict[str | None, Any] = {}
        for words, meaning in entries:
            node = self._root
            for word in words:
                node = node.setdefault(word, {})
            node.setdefault(None, meaning)

    @property
    def openers(self) -> set[str]:
        """The words and kinds that a phrase can start with."""
        return {word for word in self._root if word}

    def matches(self, tokens: Sequence[Token], start: int) -> list[tuple[int, T]]:
        """The end and meaning of each phrase that begins at ``start``, the longest first."""
        found: list[tuple[int, T]] = []
        paths, length = [(self._root, start)], len(tokens)
        for node, index in paths:  # grows as it goes, so shorter phrases are met first
            if None in node:
                found.append((index, node[None]))
            if index < length:
                token = tokens[index]
                if token.kind in node:
                    paths.append((node[token.kind], index + 1))
                if token.text in node:
                    paths.append((node[token.text], index + 1))
        return found[::-1]

    @property
    def seconds(self) -> dict[str, set[str | None]]:
        """What may follow each opener; None where it is a phrase by itself."""
        return {word: set(node) for word, node in self._root.items() if word}

    def only(self, token: Token, following: Token) -> T | None:
        """The meaning of a word by itself, provided that it starts no longer phrase here."""
        node = self._root.get(token.text)
        return None if node is None or following.text in node or following.kind in node else node.get(None)

    def longest(self, tokens: Sequence[Token], start: int) -> tuple[int, T] | None:
        if start >= len(tokens) or not ((token := tokens[start]).text in self._root or token.kind in self._root):
            return None
        found = self.matches(tokens, start)
        return found[0] if found else None
