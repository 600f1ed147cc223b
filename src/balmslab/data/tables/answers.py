"""A report item's answers, as numbers or as words."""

import re

import numpy as np
import pandas as pd

from balmslab.data.raw import numbers
from balmslab.data.raw.cells import plain
from balmslab.data.raw.sheets import Sheet
from balmslab.data.scale import Scale
from balmslab.data.source import advice
from balmslab.errors import UserError

# The usual anchors, from the least to the most. Any of the words between slashes may stand at a point.
_ANCHORS = [
    "not at all/very slightly or not at all, a little/slightly, moderately, quite a bit/very/very much, extremely",
    "not at all, a little/a little bit/slightly, somewhat, quite a bit/quite a lot/a lot/very, very much/extremely",
    "not at all, several days, more than half the days, nearly every day",
    "never, almost never/rarely/seldom, sometimes, fairly often/often, very often/always/almost always",
    "none, mild, moderate, severe",
    "none, mild, moderate, severe, very severe/extreme",
    "very low, low, moderate/medium/average, high, very high",
    "low, moderate/medium, high",
    "very bad/very poor/awful, bad/poor, fair/okay/ok/neutral/average/meh, good, very good/rad",
    "poor, fair, good, very good, excellent",
    "strongly disagree, disagree, agree, strongly agree",
    "strongly disagree, disagree/somewhat disagree, neither agree nor disagree/neutral, agree/somewhat agree, "
    "strongly agree",
    "strongly disagree, disagree, somewhat disagree/slightly disagree, neither agree nor disagree/neutral, "
    "somewhat agree/slightly agree, agree, strongly agree",
    "unchecked, checked",
]
_LADDERS = [{plain(w): at for at, words in enumerate(each.split(",")) for w in words.split("/")} for each in _ANCHORS]
_NUMBERED = r"^\(?(-?\d+)\)?\s*(?:[-\u2013=:.,(]\s*)?[^\W\d]"  # as in 5 - Extremely


def declared_answers(sheet: Sheet, column: str, scale: Scale, strict: bool) -> pd.Series:
    """Points of a scale. Words take their numbers from `answers`, or are the usual anchors of such a scale."""
    cells, text = sheet.cells[sheet.name(column)], sheet.text(column)
    given = {plain(word): number for word, number in sheet.source.answers.items()}
    words = text[numbers.readings(text).isna().all(axis=1)]
    words = pd.concat([words, cells[cells.str.lower() == "none"]]) if len(words) else words
    if not len(words) and not given:
        return sheet.answers(column, scale, strict)
    spelt = cells.map({cell: plain(cell) for cell in cells.unique()})
    worded = spelt.map(given).astype(float).fillna(words.str.extract(_NUMBERED)[0].astype(float))
    unread = spelt[words.index][worded[words.index].isna()]
    ladder = _ladder(set(unread), scale) if len(unread) and not given else None
    # Among numbers, only the ends of a scale have words. Any other is a slip.
    if ladder and (2 * len(words) >= len(text) or set(ladder.values()) <= {scale.min, scale.max}):
        worded = worded.fillna(unread.map(ladder))
        meanings = ", ".join(
            f"{word.replace('_', ' ')} is {ladder[word]:g}" for word in sorted(set(unread), key=ladder.__getitem__)
        )
        sheet.notes.add("inferred", f"answers in {column}", f"the usual anchors: {meanings}")
    elif len(unread := unread[unread != "none"]) and strict and 2 * len(words) >= len(text):
        line = advice("answers", dict.fromkeys(cells[unread.index].unique()[:12].tolist(), "N"))
        problem = f"is not a number. Give the words their numbers in place of N: {line}"
        sheet.refuse(column, pd.Series(True, unread.index), problem)
    plain_numbers = sheet.rows(worded.isna()).numbers(column, strict=strict)
    return sheet.answers(column, scale, strict, worded.fillna(plain_numbers))


def _ladder(words: set[str], scale: Scale) -> dict[str, float] | None:
    """None unless every set of anchors that has these words, and the scale's length, gives them the same numbers."""
    fitting = [each for each in _LADDERS if words <= each.keys() and max(each.values()) + 1 == scale.size]
    if not fitting or any(each[word] != fitting[0][word] for each in fitting for word in words):
        return None
    top, bottom = (fitting[0].get(re.sub(r"_(mood|sleep)$", "", plain(end))) for end in (scale.high, scale.low))
    points = scale.points[::-1] if top == 0 or bottom == scale.size - 1 else scale.points
    return {word: float(points[fitting[0][word]]) for word in words}


def narrowest_scale(values: pd.Series) -> Scale:
    """That of an item which params do not declare."""
    seen = np.unique(values.dropna())
    step = next((step for step in (1, 0.5, 0.1) if np.allclose(seen / step, np.round(seen / step), 0, 1e-7)), 0.01)
    low, high = np.round(np.round(seen[[0, -1]] / step) * step, 2)
    if high - low > 1e9:
        raise UserError("its numbers are too far apart to be answers")
    return Scale(min=low, max=max(high, low + step), step=step)
