"""The word lists in ``words/``, and the notation that they are written in."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("balmslab.claims") / "words" / f"{name}.toml").read_text(encoding="utf-8"))


CUES, NUMBERS, TIMES, CHANNEL_WORDS, PARTICLES = map(_load, ("cues", "numbers", "times", "channels", "particles"))
_PAIRS = [pair.split("/") for pair in PARTICLES["opposites"].split()]
OPPOSITES = {word: other for pair in _PAIRS for word, other in (pair, pair[::-1])}


@cache
def particles(name: str) -> frozenset[str]:
    return frozenset(PARTICLES[name].split())


def expand(entries: str, macros: Mapping[str, str] | None = None) -> Iterator[tuple[str, ...]]:
    """Every run of words that comma-separated entries stand for.

    ``a|b`` is either word, ``a?`` may be left out, ``a*`` takes regular endings, and ``{x}`` is the macro x.
    """
    for entry in (entries.format_map(macros) if macros else entries).split(","):
        for words in product(*map(_choices, entry.split())):
            if any(words):
                yield tuple(word for word in words if word)


def _choices(slot: str) -> list[str]:
    if slot == "|":
        return [slot]
    words = [form for word in slot.removesuffix("?").split("|") for form in _forms(word)]
    return [*words, ""] if slot.endswith("?") else words


def _forms(word: str) -> list[str]:
    """Spellings that no one writes, such as "droped", do no harm."""
    if not word.endswith("*"):
        return [word]
    word = word[:-1]
    stems = [word[:-1]] if word.endswith("e") else [word, word + word[-1]]
    plural = word + ("es" if word.endswith(("s", "sh", "ch", "x")) else "s")
    return [word, plural, *(stem + ending for stem in stems for ending in ("ed", "ing"))]
