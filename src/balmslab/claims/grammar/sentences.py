"""Where sentences start and end, in prose or Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from balmslab.claims.lexicon import TIMES

_WRAPPED = r"[^\n\r|]{55,130}(?<=[\w,%)])\r?\n *+(?=[a-z(]|\d++(?![.)] ))(?![\w ]{1,25}[:=])"
_LINE = re.compile(rf"(?:{_WRAPPED})*[^\n\r]+")
_MARKER = re.compile(r"[\s>#]{0,12}(?P<item>[-*+•–]\s|\(?\d{1,2}[.)]\s|step \d{1,2}[:.])?", re.IGNORECASE)  # noqa: RUF001
_STOP = re.compile(r"(?<!\.)[.!?][\"')*_\]]{0,4}(?=\s)")
_WORD_BEFORE = re.compile(r"[A-Za-z.]{1,8}\Z")
_NEXT = re.compile(r"\s{1,20}(.?)")
_NEVER_LAST = frozenset(["vs", "approx", "e.g", "i.e", "cf", "ca", "dr", "incl", "esp"])
_BEFORE_A_NUMBER = frozenset(["avg", "est", "no", "sept", "wk", *(name[:3] for name in TIMES["months"].split())])
_SHORTENED = _BEFORE_A_NUMBER | {"min", "max", "eff", "loc", "sed", "hr", "hrs", "mins", "a.m", "p.m", "etc"}


class Line(NamedTuple):
    """The span of a line, less its bullet, list number or other leading marks."""

    start: int
    end: int
    is_item: bool
    indent: int


def lines(text: str) -> Iterator[Line]:
    """A long line that breaks off in mid-sentence runs on into the next."""
    for line in _LINE.finditer(text):
        marker = _MARKER.match(text, line.start(), line.end())
        assert marker  # it may be empty
        if (end := line.start() + len(line.group().rstrip())) > marker.end():
            yield Line(
                marker.end(), end, marker.group("item") is not None, len(line.group()) - len(line.group().lstrip())
            )


def sentences(text: str, line: Line) -> Iterator[tuple[int, int]]:
    """The span of each sentence of a line."""
    start = line.start
    for stop in _STOP.finditer(text, start, line.end):
        if not _abbreviates(text, stop):
            yield start, stop.end()
            start = stop.end()
    if start < line.end:
        yield start, line.end


def _abbreviates(text: str, stop: re.Match[str]) -> bool:
    before = _WORD_BEFORE.search(text, max(stop.start() - 8, 0), stop.start())
    after = _NEXT.match(text, stop.end())
    if stop.group() != "." or not before or not after:
        return False
    word, following = before.group().lower(), after.group(1)
    if following.isdigit():
        return word in _NEVER_LAST or word in _BEFORE_A_NUMBER or word == "eff"
    return word in _NEVER_LAST or (word in _SHORTENED and not following.isupper())
