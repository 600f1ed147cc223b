"""Phrases that belong together: a number and its noun, lists, ranges, and spans of days.

Each join looks at the phrase at an index. If it takes in the phrases that follow, it returns the index of the last.
"""

from dataclasses import replace

from balmslab.claims.amounts import Amount, conversion
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.phrase import COMPARISONS, LEVELS, MOVES, Phrase, When, near
from balmslab.claims.grammar.quantities import span
from balmslab.claims.grammar.times import between, together
from balmslab.claims.lexicon import particles

_THROUGH, _ENUMERATING, _SEQUENCING = particles("through"), particles("enumerating"), particles("sequencing")
_DURATIONS = {"h", "min"}


def group(phrases: list[Phrase]) -> None:
    """Join what belongs together, in place."""
    joins = (  # the tag that each looks for, and how many phrases with it a join needs
        ("no", 1, (_zero,)),
        ("number", 1, (_with_noun, _with_feeling)),
        ("number", 1, (_with_blank,)),
        ("number", 2, (_offset, _echoed, _listed_numbers, _ranged)),
        ("time", 2, (_apposed_time, _renamed_time, _joined_times)),
        ("channel", 2, (_listed_channels,)),
    )
    for tag, fewest, steps in joins:
        tagged = [phrase for phrase in phrases if tag in phrase.tags]
        for join in steps if len(tagged) >= fewest else ():
            for phrase in tagged:
                while tag in phrase.tags and phrase in phrases:
                    index = phrases.index(phrase)
                    if (end := join(phrases, index)) is None:
                        break
                    phrase.end = phrases[end].end
                    del phrases[index + 1 : end + 1]


def _zero(phrases: list[Phrase], index: int) -> int | None:
    """Reads "no calls" and "from none" as a count of 0, unless they are said not to have been recorded."""
    counted = phrases[index].text == "no" and near(phrases, index, 1).text.endswith("calls")
    counted = counted or (phrases[index].text in ("none", "nothing") and near(phrases, index, -1).has("from", "to"))
    if not counted or any(phrase.has("record") for phrase in phrases[index : index + 5]):
        return None
    phrases[index].become("number", amount=Amount(0))
    return index


def _with_noun(phrases: list[Phrase], index: int) -> int | None:
    """Joins "8,000 steps", "six hours of sleep" and "2,000 fewer steps"."""
    number, position = phrases[index], index
    if number.subjects or number.amounts[0].unit == "ratio":
        return None
    position += near(phrases, position, 1).text in particles("comparatives")
    position += near(phrases, position, 1).text in ("of", "total", "daily")
    noun = near(phrases, position, 1)
    starts_anew = near(phrases, position + 1, 1).has("number") and near(phrases, index, -1).has("channel")
    if not noun.has("channel") or starts_anew or noun.subjects[0].feeling:
        return None
    number.subjects = noun.subjects
    for word in phrases[index + 1 : position + 1]:
        number.tags |= word.tags & {"more", "less", "total", "daily"}
    return position + 1


def _with_feeling(phrases: list[Phrase], index: int) -> int | None:
    """Joins "1 (very stressed)"."""
    position = index + 2 + (near(phrases, index + 1, 1).has("plain"))
    label = near(phrases, position - 1, 1)
    bracketed = near(phrases, index, 1).text == "(" and near(phrases, position, 1).text == ")"
    if phrases[index].subjects or not (bracketed and label.has("channel") and label.subjects[0].feeling):
        return None
    phrases[index].subjects = label.subjects
    return position + 1


def _with_blank(phrases: list[Phrase], index: int) -> int | None:
    """Passes over the blank in "3, NaN, 4", so that the list is one of the recorded days."""
    blank = near(phrases, index + 1, 1).text in ("nan", "null") and near(phrases, index + 2, 1).text in (",", ")", "]")
    return index + 2 if blank and near(phrases, index, 1).text == "," else None


def _offset(phrases: list[Phrase], index: int) -> int | None:
    """Reads "20 minutes short of seven hours" as 400 minutes."""
    first, second = phrases[index], near(phrases, index, 1)
    if not (second.has("number") and first.amounts[0].is_point and second.amounts[0].bound):
        return None
    margin, mark = first.amounts[0], second.amounts[0]
    factor = conversion(mark.unit, margin.unit) if margin.unit else 1
    if (
        factor is None
        or (not margin.unit and (first.text.isalpha() or mark.value <= 10))
        or margin.value > mark.value * factor
        or not second.text[0].isalpha()
    ):
        return None
    value = mark.value * factor + (margin.value if mark.bound.startswith(">") else -margin.value)
    first.amounts = (replace(margin, value=value, unit=margin.unit or mark.unit),)
    first.subjects = first.subjects or second.subjects
    return index + 1


def _echoed(phrases: list[Phrase], index: int) -> int | None:
    """Joins "372 minutes (6.2 hours)"."""
    number, opener, echo = phrases[index], near(phrases, index, 1), near(phrases, index + 1, 1)
    if not (echo.has("number") and opener.text in ("(", "or", "=")) or number.echo:
        return None
    closes = near(phrases, index + 2, 1).text == ")"
    if {number.amounts[0].unit or "min", echo.amounts[0].unit} != _DURATIONS or closes != (opener.text == "("):
        return None
    number.echo = echo.amounts[0]
    return index + 2 + closes


def _listed_numbers(phrases: list[Phrase], index: int) -> int | None:
    """Joins "62, 67 and 59 minutes". Two figures with an arrow between them are a change, and three are a list."""
    position = _after_joint(phrases, index, _SEQUENCING, _SEQUENCING)
    if position is None or not phrases[position].has("number"):
        return None
    first, second, following = phrases[index], phrases[position], near(phrases, position, 1)
    chained = following.has("to") and near(phrases, position + 1, 1).has("number")
    converted = phrases[position - 1].text == "," and {first.amounts[0].unit, second.amounts[0].unit} == _DURATIONS
    if converted and not first.amounts[1:] and following.text not in (",", "and"):  # "436 min, ~7.3 h"
        return None
    if phrases[position - 1].has("to") and not (chained or first.has("chain")):
        return None
    if following.text in ("were", "was", "are", "is", "of") and (
        second.text.isalpha() or near(phrases, index, -1).text in ("were", "are")
    ):
        return None  # "seven were 3 and four were 4"
    if following.has("number") and following.text.endswith(" s"):
        return None  # "seven 3s, four 4s"
    if second.has("signed", "more", "less") or following.has("more", "less", "up", "down"):
        return None
    if len(first.amounts) == 1 and _ends_a_statement(phrases, index, position):
        return None
    apposed = first.subjects and not second.subjects and phrases[position - 1].text == ","
    if apposed and following.tags and following.text not in _SEQUENCING:  # "45 calls, 23 of them in week 1"
        return None
    if not _are_of_a_kind(first, second, phrases[:index]):
        return None
    unit = second.amounts[0].unit
    first.amounts = (*(replace(amount, unit=amount.unit or unit) for amount in first.amounts), *second.amounts)
    first.subjects = first.subjects or second.subjects
    first.tags |= {"chain"} if chained else set()
    return position


def _ends_a_statement(phrases: list[Phrase], index: int, position: int) -> bool:
    """True of the first figure in "fell to 45, 12 below" and in "today it is 45, 50 yesterday"."""
    if near(phrases, index, -1).has("to") and near(phrases, position, 1).text not in (",", "and"):
        return True
    label = near(phrases, index, -1, ("plain",)).when
    return label is not None and label.is_day and near(phrases, position, 1, ("plain",)).has("time")


def _are_of_a_kind(first: Phrase, second: Phrase, earlier: list[Phrase]) -> bool:
    """Whether two figures can share a list: they measure the same thing, or answer a list of channels."""
    one, other = first.amounts[-1], second.amounts[0]
    if not (one.is_point and other.is_point) or len({first.subjects, second.subjects} - {()}) > 1:
        return False
    channels = sum(phrase.has("channel") for phrase in earlier)
    if channels > 1 and not (first.subjects or second.subjects or any(phrase.amounts for phrase in earlier)):
        return True
    if one.unit and not other.unit and second.subjects:
        return False
    if one.unit and other.unit:
        return one.unit == other.unit or {one.unit, other.unit} == _DURATIONS
    return max(one.value, other.value) <= 12 * max(min(one.value, other.value), 2)


def _ranged(phrases: list[Phrase], index: int) -> int | None:
    """Reads "10 to 14 devices" as a range, if nothing around it speaks of a move."""
    joint = near(phrases, index, 1).text
    if joint == "or" and near(phrases, index + 1, 1).text == "a" and near(phrases, index + 2, 1).has("number"):
        del phrases[index + 2]  # "a 3 or a 4"
    first, second = phrases[index], near(phrases, index + 1, 1)
    if joint not in ("to", "or") or not second.has("number") or len(first.amounts + second.amounts) > 2:
        return None
    low, high = first.amounts[0], second.amounts[0]
    if not (low.is_point and high.is_point):
        return None
    opener = near(phrases, index, -1)
    ranges = any(each.has("range") for each in phrases[max(index - 4, 0) : index])
    if (joint == "or" and high.value - low.value == 1) or (
        joint == "to" and ranges and not near(phrases, index + 2, 1, ("plain",)).when
    ):
        if opener.has("from"):
            opener.become("plain")
        first.amounts, first.subjects = (span(low, high),), first.subjects or second.subjects
        first.tags |= {"either"} if joint == "or" else set()
        return index + 2
    if joint == "or":
        return None
    around = phrases[:index] + phrases[index + 3 : index + 5]
    is_size = opener.text in ("of", "by") and (not low.unit or bool(high.unit))  # but not "by 2 bpm to 72"
    if not is_size and any(phrase.has("from", "change", *MOVES) for phrase in around):
        return None
    if low.value >= high.value:
        return None
    first.amounts, first.subjects = (span(low, high),), first.subjects or second.subjects
    return index + 2


def _next_time(phrases: list[Phrase], index: int) -> tuple[When, When, int, set[str]] | None:
    """A time, the one that follows it, the index of that one, and the words between them."""
    joints = _THROUGH | _ENUMERATING | {"("}
    position = _after_joint(phrases, index, joints, joints | particles("before_a_time")) or index + 1
    first, second = phrases[index].when, near(phrases, position - 1, 1).when
    if not first or not second or first.relative or not second.options:
        return None
    return first, second, position, {phrase.text for phrase in phrases[index + 1 : position]}


def _apposed_time(phrases: list[Phrase], index: int) -> int | None:
    """Joins "Friday, January 12" before it is held against the time whose bracket it stands in."""
    return None if near(phrases, index, 1).text == "(" else _renamed_time(phrases, index)


def _renamed_time(phrases: list[Phrase], index: int) -> int | None:
    """Joins one time that is named twice: "Sunday, January 9", "week 1 (days 1-7)"."""
    if not (found := _next_time(phrases, index)):
        return None
    first, second, position, words = found
    bracketed = "(" in words
    apposed = words <= {",", "(", "the", "on"} and (bracketed or second.is_definite or not words)
    if second.kind == "usual" and near(phrases, position, 1).has("number"):  # "the highest in the period (usual 54)"
        return None
    if not (apposed and (same := _same_time(first, second, bracketed=bracketed))):
        return None
    phrases[index].when = same
    if bracketed and near(phrases, position, 1).text != ")":
        del phrases[position]
        return None
    return position + bracketed


def _joined_times(phrases: list[Phrase], index: int) -> int | None:
    """Joins "Monday to Wednesday" and "day 3 and day 9"."""
    if not (found := _next_time(phrases, index)):
        return None
    first, second, position, words = found
    if not words and second.pivot and phrases[position].text.split()[0] in _THROUGH:
        second, words = when([second.pivot]), {"through"}
    after_figure = near(phrases, index, -1, ("plain", "daily")).has("number")
    has_own_figure = after_figure and near(phrases, position, 1, ("plain", "mean")).has("number", "channel")
    fronted = words == {","} and near(phrases, index, -1, ("plain",)).has("than")  # "against week 1, week 2 ..."
    if not words or fronted or "(" in words or has_own_figure or "usual" in (first.kind, second.kind):
        return None
    if words & _THROUGH or (near(phrases, index, -1, ("plain",)).text == "between" and "and" in words):
        joined = between(first, second)
    else:
        is_subject = near(phrases, position, 1).text in ("'s", *particles("auxiliaries"))
        starts_clause = (after_figure or is_subject) and {",", "and"} <= words and first.kind != "listed"
        joined = together(first, second) if _are_alike(first, second) and not starts_clause else When()
    if not joined.options:
        return None
    phrases[index].when = joined
    return position


def _are_alike(first: When, second: When) -> bool:
    """Whether both are days, or both are periods."""
    one, other = (time.is_day or time.kind == "listed" for time in (first, second))
    return first.is_definite and second.is_definite and one == other


def _same_time(first: When, second: When, *, bracketed: bool) -> When | None:
    """Two names for one time. If they disagree, either may be the one meant, and the clash is a claim of its own."""
    if shared := tuple(days for days in first.options if days in second.options):
        return replace(second if second.is_definite else first, options=shared)
    if first.readings and second.is_definite and len(second.days) == first.readings:
        return second
    if first.is_day and second.is_day and first.is_definite and second.is_definite and (bracketed or first.options[1:]):
        named, other = sorted((second, first), key=lambda time: len(time.options))
        return replace(named, options=named.options + other.options[:1], clash=tuple(days[0] for days in other.options))
    if not bracketed or first.is_day != second.is_day:
        return second if bracketed and not first.is_definite and first.kind != "whole" else None
    return replace(second, options=second.options + first.options) if first.is_definite else second


def _listed_channels(phrases: list[Phrase], index: int) -> int | None:
    """Joins "steps and calories", unless the first ends a clause of its own."""
    position = _after_joint(phrases, index, _ENUMERATING, _ENUMERATING | particles("definite"))
    if position is None or not phrases[position].has("channel"):
        return None
    before, after = near(phrases, index, -1), near(phrases, position, 1, ("plain",))
    if before.has(*LEVELS, *COMPARISONS, *MOVES, "max", "min", "flat") and near(phrases, position, 1).tags:
        return None
    if before.text in ("of", "in") and after.has("number", "up", "down", "mean"):
        return None
    phrases[index].subjects += phrases[position].subjects
    phrases[index].tags |= phrases[position].tags
    return position


def _after_joint(phrases: list[Phrase], index: int, first: frozenset[str], rest: frozenset[str]) -> int | None:
    """The index after a joint, such as ", and on", that starts with a word of ``first`` and goes on with ``rest``."""
    if near(phrases, index, 1).text not in first:
        return None
    position = index + 2
    while position < index + 5 and near(phrases, position - 1, 1).text in rest:
        position += 1
    return position if position < len(phrases) else None
