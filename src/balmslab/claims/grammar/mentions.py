"""The words that name channels: the vocabulary's synonyms, and the names and labels of a window's own channels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from balmslab.claims.amounts import unit_name
from balmslab.claims.grammar.phrase import Subject
from balmslab.claims.grammar.tokens import Token, Trie, at, tokenize
from balmslab.claims.lexicon import CHANNEL_WORDS, CUES, NUMBERS, expand
from balmslab.data.channels import CHANNELS
from balmslab.data.scale import Scale
from balmslab.evidence import Window

Words = tuple[str, ...]

_KNOWN, _REPORTS = CHANNEL_WORDS["channels"], CHANNEL_WORDS["reports"]
_GENERIC, _MEASURES, _OTHER_MEASURE, _NUMERIC, _NEGATIONS, _DEGREES = (
    frozenset(CHANNEL_WORDS[key].split())
    for key in ("generic", "measures", "other_measure", "numeric", "negations", "degrees")
)
_CUE_WORDS = frozenset(words[0] for entries in CUES.values() for words in expand(entries) if len(words) == 1)
_ENDINGS = ("ations", "ation", "ated", "ating", "ate", "ings", "ing", "ed", "es", "s", "e")


def _vocabulary() -> dict[Words, Subject]:
    found = {words: Subject((name,)) for name, entry in _KNOWN.items() for words in expand(entry["words"])}
    for table in ("families", "loose"):
        for entries, names in CHANNEL_WORDS[table].items():
            found |= dict.fromkeys(expand(entries), Subject(tuple(names.split()), loose=table == "loose"))
    for entries, names in CHANNEL_WORDS["vague"].items():
        found |= dict.fromkeys(expand(entries), Subject(tuple(names.split()), vague=True))
    found |= dict.fromkeys(expand(CHANNEL_WORDS["unrecorded"]), Subject(()))
    for name, entry in _REPORTS.items():
        found |= dict.fromkeys(expand(entry["words"]), Subject((name,), report=True))
    return {_words(name): Subject((name,)) for name in CHANNELS} | found


def _words(text: str) -> Words:
    return tuple(token.text for token in tokenize(text.partition("(")[0]) if token.text[0].isalnum())


def _by_main_words() -> dict[frozenset[str], Subject]:
    """Each channel under its words in any order, less the generic ones, where those name no other channel."""
    found: dict[frozenset[str], set[Subject]] = defaultdict(set)
    for words, subject in _VOCABULARY.items():
        found[frozenset(words) - _GENERIC].add(subject)
    return {words: subjects.pop() for words, subjects in found.items() if words and len(subjects) == 1}


_VOCABULARY = _vocabulary()
_MAIN_WORDS = _by_main_words()
_EVERYDAY = frozenset(expand(CHANNEL_WORDS["everyday"]))
NOUNS = Trie(_VOCABULARY.items())


class _Own(NamedTuple):
    name: str
    label: str
    unit: str
    scale: Scale | None


class Mentions:
    """Finds channel mentions for windows with a given set of channels."""

    def __init__(self, channels: tuple[_Own, ...]) -> None:
        self._present = {own.name for own in channels}
        self._channels = channels
        self._aliases: dict[str, list[str]] = {}
        self._better: dict[str, int] = {}
        self._signs: dict[str, int] = {}
        phrases: dict[Words, Subject] = {}
        custom = [own for own in channels if own.name not in CHANNELS]
        for own in custom:
            self._adopt(own)
            phrases |= self._feelings(own)
        for own in custom:
            for words in self._parts(own):
                earlier = phrases.get(words, Subject(())).names
                phrases[words] = replace(self._subject(own), names=(*earlier, own.name), loose=bool(earlier))
        if reports := tuple(self._signs):
            phrases |= dict.fromkeys(expand(CHANNEL_WORDS["any_report"]), Subject(reports, loose=True, report=True))
        for own in channels:
            for words in (_words(own.name), _words(own.label)):
                if own in custom or words not in _VOCABULARY:
                    phrases[words] = self._with_kin(own)
        self._own = Trie((words, subject) for words, subject in phrases.items() if words)
        self.openers = self._own.openers
        self.sleep = self.localise(Subject(("sleep_minutes",)))
        units = [(_words(own.unit), unit_name(own.unit)) for own in custom]
        self.units = Trie(
            (form, unit)
            for words, unit in units
            if words and unit and unit not in NUMBERS["units"] and not at(tokenize(unit), 0).kind
            for form in (words, (*words[:-1], words[-1].removesuffix("s")))
        )

    @staticmethod
    def of(window: Window) -> "Mentions":
        return _mentions(tuple(_Own(own.name, own.label, own.unit, own.scale) for own in window.channels))

    def read(self, tokens: Sequence[Token], start: int) -> tuple[int, Subject] | None:
        """The mention that begins at ``start``. Another measure of a channel, such as "sleep onset", has no names."""
        own, known = self._own.longest(tokens, start), NOUNS.longest(tokens, start)
        if known and not (own and own[0] >= known[0]):
            own = known[0], self.localise(known[1])
        if not own:
            return None
        end, subject = own
        if self._present.isdisjoint(subject.names) and tuple(each.text for each in tokens[start:end]) in _EVERYDAY:
            return None
        if at(tokens, end).text in _MEASURES and subject.names and not subject.report:  # "deep sleep duration"
            end += 1
        following = at(tokens, end).text
        if following in _OTHER_MEASURE:
            is_heading = at(tokens, end + 1).text == ":"
            return end + 1, subject if is_heading else Subject(())
        if subject.report and not subject.feeling and following in _NUMERIC:
            return end + 1, replace(subject, sign=1)
        return end, subject

    def localise(self, subject: Subject) -> Subject:
        """A subject of the vocabulary, under the names that this window uses."""
        if not subject.names:
            return subject
        names = tuple(own for name in subject.names for own in self._aliases.get(name, [name]))
        return replace(
            subject, names=names, report=subject.report or names[0] in self._signs, sign=self._signs.get(names[0], 1)
        )

    def counter(self, name: str) -> str | None:
        """The channel that counts the events whose daily length this one holds, as with naps."""
        units = {own.name: unit_name(own.unit) for own in self._channels}
        kin = (own for names in self._aliases.values() if name in names for own in names)
        return next((own for own in kin if not units[own]), None) if units.get(name) in ("min", "h") else None

    def is_rare(self, name: str, window: Window) -> bool:
        """Whether a channel counts something that most days do not have, so that a bare figure is its total."""
        values = window[name].recorded.values() if name in self._present else ()
        return self.adds(name) and 2 * sum(not value for value in values) > len(values)

    def has_kin(self, subject: Subject) -> bool:
        """Whether a channel that the window lacks shares a main word with one of the user's own."""
        stems = {_stem(word) for word in _words(subject.names[0]) if word not in _GENERIC | {"sleep"}}
        own = (_words(each.name) + _words(each.label) for each in self._channels if each.name not in CHANNELS)
        return any(_stem(word) in stems for words in own for word in words)

    def better(self, name: str) -> int:
        """1 if higher numbers are healthier, -1 if lower ones are, and 0 if that is not known."""
        return self._better.get(name, _KNOWN.get(name, {}).get("better", 0))

    def adds(self, name: str) -> bool:
        """Whether a total over days could be meant."""
        return _KNOWN[name].get("adds", False) if name in _KNOWN else name not in self._signs

    def _subject(self, own: _Own) -> Subject:
        return Subject((own.name,), report=own.name in self._signs, sign=self._signs.get(own.name, 1))

    def _with_kin(self, own: _Own) -> Subject:
        """Under its own name, and then those that stand for the same thing in another unit."""
        kin = [name for names in self._aliases.values() if own.name in names for name in names if name != own.name]
        return replace(self._subject(own), names=(own.name, *kin))

    def _adopt(self, own: _Own) -> None:
        """Let a channel of the user's stand for the known one that its name or label gives, with all its synonyms."""
        known = ""
        for words in (_words(own.label), _words(own.name)):
            subject = _VOCABULARY.get(words) or _VOCABULARY.get(tuple(word for word in words if word not in _GENERIC))
            subject = subject or _MAIN_WORDS.get(frozenset(words) - _GENERIC)
            if (
                not known
                and subject
                and subject.names
                and not (subject.loose or subject.vague)
                and (subject.report or not own.scale)
            ):
                known = subject.names[0]
        if not (known or own.scale):
            parts = filter(None, (_VOCABULARY.get((word,)) for word in _words(own.label) + _words(own.name)))
            absent = (part for part in parts if part.names and part.names[0] not in CHANNELS)
            known = next((part.names[0] for part in absent if not part.report), "")
        if known and (known not in self._present or known not in CHANNELS):
            self._aliases.setdefault(known, []).append(own.name)
            self._better[own.name] = _KNOWN.get(known, {}).get("better", 0)
        if own.scale or known in _REPORTS:
            report = _REPORTS.get(known, {})
            self._signs[own.name] = sign = _sign(own, report) if own.scale else 1
            stated = {"high": 1, "low": -1}.get(own.scale.better or "", 0) if own.scale else 0
            self._better[own.name] = stated or sign * report.get("better", 0) or _pleasant_end(own.scale)

    def _parts(self, own: _Own) -> Iterator[Words]:
        """Shorter names: "coffee" for "Coffee intake", and "meditated" for "meditation_minutes"."""
        for word in dict.fromkeys(_words(own.label) + _words(own.name)):
            known = _VOCABULARY.get((word,))
            taken = known and (own.scale or self._present & set(self.localise(known).names))
            if word in _GENERIC or word in _CUE_WORDS or len(word) < 3 or taken:
                continue
            if word not in ("sleep", "heart", "phone"):
                forms = {word, *(_stem(word) + ending for ending in ("", *_ENDINGS))}
                yield from ((form,) for form in sorted(forms) if form not in _CUE_WORDS)

    def _feelings(self, own: _Own) -> dict[Words, Subject]:
        """The words for each end of a self-report's scale."""
        if not own.scale:
            return {}
        aliased = (entry for name, entry in _REPORTS.items() if own.name in self._aliases.get(name, ()))
        report: dict[str, Any] = next(aliased, {})
        signs = dict.fromkeys(report.get("much", "").split(), self._signs[own.name])
        signs |= dict.fromkeys(report.get("little", "").split(), -self._signs[own.name])
        for end, label in ((-1, own.scale.low), (1, own.scale.high)):
            words = [word for word in _words(label) if word not in _DEGREES]
            signs |= {words[0]: end} if len(words) == 1 else {}
        return {
            (word,): Subject((own.name,), report=True, sign=end, feeling=True)
            for word, end in signs.items()
            if word not in _CUE_WORDS
        }


_mentions = lru_cache(maxsize=256)(Mentions)


def _stem(word: str) -> str:
    endings = (ending for ending in _ENDINGS if word.endswith(ending) and len(word) > len(ending) + 3)
    return word.removesuffix(next(endings, ""))


def _leaning(label: str, much: set[str], little: set[str]) -> int:
    """1 if an end's label names much of a feeling, -1 if little, 0 if neither."""
    words = _words(label)
    found = any(word in much or _stem(word) in much for word in words) - any(word in little for word in words)
    return (-found or -1) if _NEGATIONS.intersection(words) else found


def _sign(own: _Own, report: dict[str, Any]) -> int:
    """-1 for a scale on which more of what the item is called is a lower number, like stress with 5 for relaxed."""
    assert own.scale
    much = {*report.get("much", "").split(), *map(_stem, _words(own.name)), "high"}
    little = set(report.get("little", "").split())
    lean = _leaning(own.scale.high, much, little) - _leaning(own.scale.low, much, little)
    if not lean and own.scale.better and report:
        lean = report["better"] * (1 if own.scale.better == "high" else -1)
    return -1 if lean < 0 else 1


def _pleasant_end(scale: Scale | None) -> int:
    """Which way is better, going by the labels alone."""
    if not scale:
        return 0
    good = {word for entry in _REPORTS.values() for word in entry["much" if entry["better"] > 0 else "little"].split()}
    bad = {word for entry in _REPORTS.values() for word in entry["little" if entry["better"] > 0 else "much"].split()}
    high, low = (bool(good & set(_words(label))) - bool(bad & set(_words(label))) for label in (scale.high, scale.low))
    return (high > low) - (high < low)
