"""What the layout of a text adds to its words: a heading dates the list below it, and a table labels its cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from balmslab.claims.grammar.phrase import Phrase, Phrases, Subject, When
from balmslab.claims.grammar.phrases import Phraser
from balmslab.claims.grammar.quantities import UNITS
from balmslab.claims.grammar.sentences import Line, lines, sentences
from balmslab.claims.grammar.tokens import Token, at, tokenize
from balmslab.errors import UserError

LONGEST_SENTENCE = 250  # tokens; it bounds the work of joining clauses
_LONGEST_HEADING = 10  # phrases, or tokens of a column's title
_MOST_CELLS = 1000
_RULE = re.compile(r"[\s|:]*+-[-\s|:]*+")
_CELL = re.compile(r"[^|]+|(?<=\|)(?=\|)")
_NUMBERED = ("day", "night", "week")
_COLON = Phrase(0, 0, ":", frozenset(["pause"]))


@dataclass(slots=True)
class Sentence:
    """A sentence or a table's cell. One that is too long to read has no phrases.

    ``heading`` is the time that stands over it. One that opens a line under a heading has that ``topic``.
    """

    start: int
    end: int
    phrases: list[Phrase]
    heading: When | None = None
    sure: bool = True
    topic: tuple[Subject, ...] | None = None


def read(text: str, phraser: Phraser) -> Iterator[Sentence]:
    """The sentences and cells of a text, in order, less its questions."""
    found = list(lines(text))
    heading: When | None = None
    topic: tuple[Subject, ...] = ()
    columns: list[list[Token]] = []
    cells, depth = 0, -1
    for line, following in zip(found, [*found[1:], None], strict=False):
        if _is_rule(text, line):
            continue
        if text.find("|", line.start, line.end) < 0:
            columns = []
        elif following and _is_rule(text, following) and "|" in text[following.start : following.end]:
            columns = [title[:_LONGEST_HEADING] for title in _cells(text, line)]
            continue
        elif columns:
            if (cells := cells + len(columns)) > _MOST_CELLS:
                raise UserError(f"The text has over {_MOST_CELLS:,} cells of tables. Check it in parts.")
            yield from _row(_cells(text, line), columns, phraser, heading)
            continue
        if not line.is_item or line.indent <= depth:  # an item heads only those that are indented under it
            heading, topic = None, topic if line.indent > depth else ()
        for start, end in sentences(text, line):
            tokens = tokenize(text, start, end)
            if len(tokens) > LONGEST_SENTENCE:
                yield Sentence(tokens[0].start, tokens[-1].end, [])
            elif tokens and tokens[-1].text != "?":
                phrases = phraser(tokens)
                is_title = start == line.start and not line.is_item and text[end - 1] not in ".!"
                is_heading = end == line.end and (is_title or tokens[-1].text == ":")
                above, heading = (None, _time_of_heading(phrases)) if is_heading else (heading, heading)
                yield Sentence(start, end, phrases, above, topic=topic if topic and start == line.start else None)
                if is_heading:
                    topic = tuple(subject for phrase in phrases for subject in phrase.subjects)
                    depth = line.indent if line.is_item and following and following.indent > line.indent else -1


def _is_rule(text: str, line: Line) -> bool:
    return _RULE.fullmatch(text, line.start, line.end) is not None


def _time_of_heading(phrases: list[Phrase]) -> When | None:
    """The one time that a few words name, if they say little else: "**Week 1**", "Over the last three days:"."""
    times = [phrase.when for phrase in phrases if phrase.when]
    told = any(phrase.has("number", "predict", "than") or any(s.report for s in phrase.subjects) for phrase in phrases)
    plain = len(phrases) <= _LONGEST_HEADING and sum(phrase.has("word") for phrase in phrases) <= 1 and not told
    return times[0] if plain and len(times) == 1 and times[0].options and times[0].is_definite else None


def _cells(text: str, line: Line) -> list[list[Token]]:
    start = line.start + (text[line.start] == "|")
    return [tokenize(text, *cell.span())[:LONGEST_SENTENCE] for cell in _CELL.finditer(text, start, line.end)]


def _row(
    cells: list[list[Token]], columns: list[list[Token]], phraser: Phraser, heading: When | None
) -> Iterator[Sentence]:
    """Each cell as a sentence: the row's labels, the column's title, and the cell's own words."""
    labels: list[list[Phrase]] = []
    values: list[tuple[list[Token], list[Phrase]]] = []
    for cell, title in zip(cells, columns, strict=False):
        numbered = len(title) == 1 and title[0].text in _NUMBERED and at(cell, 0).is_whole and not values
        phrases = phraser([*title, *cell] if numbered else cell)
        if _is_label(Phrases(phrases), is_first=cell is cells[0]):
            labels.append(phrases)
        elif phrases:
            values.append((title, phrases))
    unit = _unit(cells[0]) if cells else ""
    for title, phrases in values:
        start, end = phrases[0].start, phrases[-1].end
        parts = [_outside_brackets(part) for part in (*labels[:3], phraser(title))]
        words = (phrase for part in parts for phrase in (*part[:_LONGEST_HEADING], _COLON))
        lead = [replace(phrase, start=start, end=start) for phrase in words]
        for phrase in phrases:
            if phrase.has("number") and not phrase.amounts[0].unit:
                phrase.amounts = (replace(phrase.amounts[0], unit=_unit(title) or unit),)
        yield Sentence(start, end, lead + phrases, heading, not any(phrase.has("word") for phrase in lead))


def _is_label(cell: Phrases, *, is_first: bool) -> bool:
    """A row is labelled by its first cell, unless that has a figure, and by any that only names a time or channel."""
    if is_first:
        return not cell.has("number")
    return cell.has("time", "channel") and cell.tags <= {"time", "channel", "plain", "pause"}


def _unit(tokens: list[Token]) -> str:
    """The unit of "Sleep (min)"."""
    bracketed = (UNITS.longest(tokens, index + 1) for index, token in enumerate(tokens) if token.text == "(")
    return next((unit[1] for unit in bracketed if unit), "")


def _outside_brackets(phrases: list[Phrase]) -> list[Phrase]:
    """A label without its bracket, unless that names the days: "Mean (days 1-7)"."""
    opens = next((index for index, phrase in enumerate(phrases) if phrase.text == "("), len(phrases))
    return phrases if any(phrase.has("time", "tally") for phrase in phrases[opens:]) else phrases[:opens]
