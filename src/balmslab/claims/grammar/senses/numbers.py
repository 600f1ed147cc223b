"""What a number is: a level, the size of a change, a count of days, or no figure at all."""

from dataclasses import replace

from balmslab import evidence
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, LEVELS, MOVES, Phrase, near
from balmslab.claims.lexicon import particles


def _number(phrases: list[Phrase], index: int, context: Context) -> None:
    """Numbers that are no figure: "four columns", "the three shortest", "the best of the 28", "dipped 3 times"."""
    phrase, before, after = phrases[index], near(phrases, index, -1), near(phrases, index, 1)
    amount = phrase.amounts[0]
    is_length = amount.value == len(context.days) and near(phrases, index - 1, -1).text in particles("lasting")
    label = near(phrases, index, -1, ("pause",))
    lettered = (
        before.text == "=" and len(label.text) == 1 and label.text not in "nm" and label.has("word")
    )  # "z = -0.3"
    numbered = index == 1 and before.has("word") and after.text == ":"  # "Strategy 1:"
    if lettered or numbered or label.text in ("age", "aged", "ages") or amount.unit == "years":
        phrase.become("foreign")
    elif phrase.text in ("24 h", "24 hour"):  # "the 24-hour mean"
        phrase.become("plain")
    elif days := _listed_days(phrases, index, context):
        phrase.become("time", when=when(days, kind="listed"))
    elif phrase.has("signed") and _is_negative(phrases, index, context):
        phrase.become("number", amount=replace(amount, value=-amount.value if phrase.has("down") else amount.value))
    elif phrase.text in particles("multiples") and near(phrases, index, 1, ("plain",)).has("word"):
        phrase.become("word")
    elif amount.unit == "times" and amount.value <= len(context.days):
        rivals = [other for rival in phrases if rival is not phrase for other in rival.amounts]
        if any(not other.is_point for other in rivals) or (rivals and any(cue.has("reach") for cue in phrases)):
            phrase.become("tally", amount=replace(amount, unit=""))
    elif amount.unit or phrase.subjects or len(phrase.amounts) > 1:
        return
    elif before.text == "=" and near(phrases, index - 1, -1).text == "n":
        phrase.become("tally", amount=amount)
        phrase.tags |= {"record"}
        for each in phrases[index - 2 : index]:
            each.become("plain")
    elif _is_rating(phrases, index, context) and context.report:
        phrase.subjects = (context.report,)
    elif _counts_days(phrases, index, context):
        phrase.become("tally", amount=amount)
    elif phrase.text.isalpha() and (index == 0 or _counts_something_else(after)) and not before.has("channel", "to"):
        phrase.become("foreign")
    elif before.text in particles("definite") and after.has(*EXTREMES) and amount.value < 8:
        phrase.become("rank", amount=amount)
    elif before.text in particles("definite") and is_length:
        phrase.become("time", when=context.whole)


def _counts_something_else(noun: Phrase) -> bool:
    """True of what follows the number in "four factors", "three Mondays" and "two missing wearable days"."""
    feeling = any(subject.feeling for subject in noun.subjects)
    return (
        feeling
        or noun.has("word", "missing", *LEVELS)
        or (noun.has("time") and noun.text.endswith("s") and " " not in noun.text)
    )


def _listed_days(phrases: list[Phrase], index: int, context: Context) -> list[int]:
    """The numbers of "two missing days (6 and 23)", if they rise and lie in the window."""
    phrase, noun = phrases[index], near(phrases, index - 1, -1)
    bracketed = (near(phrases, index, -1).text, near(phrases, index, 1).text) == ("(", ")")
    days = [int(each.value) for each in phrase.amounts if not each.unit and each.step == 1 and each.is_point]
    if not (bracketed and noun.text.endswith("days") and not noun.when and len(days) == len(phrase.amounts) > 1):
        return []
    rated = context.report is not None and max(days) <= context.extent(context.report.names[0])[1]
    return days if days == sorted(set(days)) and set(days) <= set(context.days) and not rated else []


def _is_rating(phrases: list[Phrase], index: int, context: Context) -> bool:
    """True of "a 4", "the only 2" and "4s", where the window has a self-report with that point on its scale."""
    phrase, after = phrases[index], near(phrases, index, 1)
    series = context.series(context.report) if context.report else None
    noun = phrase.text.endswith(" s") or near(phrases, index, -1).text in particles("before_a_rating")
    noun = noun or (near(phrases, index, -1).text, near(phrases, index - 1, -1).text) == ("only", "the")
    noun = noun or (near(phrases, index, -1).text == "the" and after.text in ("came", "fell", "followed", "was"))
    describes = after.has("channel", *MOVES, *COMPARISONS) and after.text != "fell"
    if describes or not (noun and series and series.scale and phrase.text[0].isdigit()):
        return False
    return phrase.amounts[0].step == 1 and series.scale.min <= phrase.amounts[0].value <= min(series.scale.max, 10)


def _counts_days(phrases: list[Phrase], index: int, context: Context) -> bool:
    """True of the first figure in "of those nights, six were under 7 hours"."""
    amount, verb = phrases[index].amounts[0], near(phrases, index, 1)
    is_subject = near(phrases, index, -1, ("only",)).has("pause", "fresh") and verb.has("plain", *MOVES, "past")
    counts = amount.step == 1 and amount.value <= len(context.days) and amount.is_point
    if counts and verb.has("number") and verb.text.endswith(" s"):  # "four 3s"
        return True
    value = near(phrases, index + 1, 1, ("plain", "reported", "channel")).amounts
    plural = verb.text in ("were", "are")
    is_subject = is_subject or (index == 0 and plural)
    return is_subject and counts and bool(value) and (not value[0].is_point or plural or phrases[index].text == "one")


def _is_negative(phrases: list[Phrase], index: int, context: Context) -> bool:
    """Whether the channel last named goes below zero, so that a sign marks a level and not a change."""
    subjects = next((phrase.subjects for phrase in phrases[index::-1] if phrase.subjects), context.said.subjects)
    series = context.series(subjects[0]) if subjects else None
    lowest = evidence.trough(series) if series else None
    return lowest is not None and lowest.value < 0


def _rating(phrases: list[Phrase], index: int, context: Context) -> None:
    """In a ten-day window, "mood 6/10" is still a rating and no count of days."""
    phrase = phrases[index]
    rated = any(subject.report for earlier in phrases[max(index - 4, 0) : index] for subject in earlier.subjects)
    if rated and phrase.text[-1].isdigit() and " the " not in phrase.text:
        phrase.become("number", amount=replace(phrase.amounts[0], unit="rating", out_of=None))


def _scale_ends(phrases: list[Phrase], index: int, context: Context) -> None:
    """The figures of "from 1 (relaxed) to 5 (stressed)" describe the scale, unless something is said to move."""
    ends = [phrases[index], near(phrases, index + 1, 1)]
    labelled = all(end.amounts and end.subjects and end.subjects[0].feeling for end in ends)
    if not labelled or any(phrase.has(*MOVES) or phrase.text == "went" for phrase in phrases):
        return
    series = context.series(ends[0].subjects[0])
    if series and series.scale and {end.amounts[0].value for end in ends} & {series.scale.min, series.scale.max}:
        for end in ends:
            end.become("plain")
            end.subjects = ()


def mark_sizes(phrases: list[Phrase]) -> None:
    for index, phrase in enumerate(phrases):
        if "number" in phrase.tags and _is_size(phrases, index):
            phrase.tags |= {"size"}
            _as_share(phrases, index)


def _is_size(phrases: list[Phrase], index: int) -> bool:
    """Whether a figure measures a change rather than a level: "by 12%", "up 9", "45 minutes less"."""
    phrase, amount = phrases[index], phrases[index].amounts[0]
    if phrase.has("signed", "more", "less") or amount.unit in ("ratio", "sd"):
        return True
    after = near(phrases, index, 1, ("daily",))
    if after.has(*COMPARISONS):
        return True
    if after.has(*MOVES, "change") and not after.text.startswith("spike") and not _is_verb(phrases, index + 1):
        starts_a_move = near(phrases, index + 1, 1).has("to", "from")  # "72 down to 44"
        if not starts_a_move or amount.unit == "%" or near(phrases, index, -1).text in ("a", "an"):
            return True
    end = near(phrases, index + 1, 1).amounts if after.has("to") else (amount,)
    start = after.has("to") and not (end and end[0].value > 3 * amount.value)  # "rose 58 to 67", but "rose 4 to 66"
    return _follows_a_change(phrases, index) and not start


def _is_verb(phrases: list[Phrase], index: int) -> bool:
    """Tells "six fell short" and "6,000 steps fall 900 short" from "a 6 bpm fall"."""
    word = near(phrases, index - 1, 1).text
    return word in ("fell", "rose") or (word in ("fall", "falls") and near(phrases, index, 1).has("number"))


def _as_share(phrases: list[Phrase], index: int) -> None:
    """To fall by a fraction, or to lose it, is a percentage and no ratio."""
    phrase, amount = phrases[index], phrases[index].amounts[0]
    halved = phrase.text.endswith(("in half", "halved", "halving"))
    if amount.unit == "ratio" and amount.value < 1 and not halved and near(phrases, index, -1).has("by", *MOVES):
        phrase.amounts = (replace(amount, value=100 * amount.value, step=100 * amount.step, unit="%"),)


def _follows_a_change(phrases: list[Phrase], index: int) -> bool:
    phrase, position = phrases[index], index
    while near(phrases, position, -1).text in particles("before_a_size"):
        position -= 1
    cue = near(phrases, position, -1)
    if phrase.amounts[0].unit in ("clock", "h:mm") and not cue.has("change"):
        return False
    if cue.text == ":":
        return near(phrases, position - 1, -1).text in ("difference", "change", "delta", "gap")
    if (cue.has("range") or phrase.text.startswith("between")) and phrase.amounts[0].upper is not None:
        return False
    if cue.has("by") and phrase.subjects and phrase.subjects[0].report:  # "followed by a 3"
        return False
    if cue.has("by"):
        return not near(phrases, position - 1, -1).has("range")  # "varied by 3" is a width
    if cue.text in ("is", "was"):
        return near(phrases, index, -1, ("plain", "channel")).has("change", *MOVES) and phrase.amounts[0].is_point
    if phrase.amounts[0].bound:  # "fell more than 5", but "fell below 5"
        return cue.has(*MOVES) and phrase.text.startswith(("more", "less", "over", "at least"))
    names_a_level = cue.has("brief") and (position < index or cue.text in ("spike", "dip"))  # "a spike of 14k"
    return cue.has(*MOVES, "change") and not names_a_level


def _correlation(phrases: list[Phrase], index: int, context: Context) -> None:
    """The figure of "r = -0.45" and of "a correlation of 0.3"."""
    phrase, amount = phrases[index], phrases[index].amounts[0]
    if amount.unit or amount.value > 1 or amount.step == 1 or phrase.amounts[1:] or phrase.subjects:
        return
    position = index - 1 - (near(phrases, index, -1).text in ("=", "of", "is", "was", ":"))
    lettered = position >= 0 and phrases[position].text in ("r", "rho", "\u03c1", "corr")
    if lettered or any(each.text.startswith(("correlat", "anticorrelat")) or each.has("r") for each in phrases[:index]):
        negative = phrase.has("signed") and phrase.has("down")
        phrase.tags = frozenset(["r", *phrase.tags & {"signed"}])
        phrase.amounts = (replace(amount, value=-amount.value if negative else amount.value),)
        for each in phrases[position:index] if lettered else ():
            each.become("plain")


def _hour(phrases: list[Phrase], index: int, context: Context) -> None:
    """In "664 steps by 09:00" the time of day says when, and is no figure of the channel."""
    phrase, before = phrases[index], near(phrases, index, -1)
    if phrase.amounts[0].unit not in ("clock", "h:mm") or before.text not in ("by", "at", "until", "before", "as of"):
        return
    subjects = [subject for each in (*phrases[:index][::-1], *phrases[index:]) for subject in each.subjects]
    series = context.series(subjects[0]) if subjects else None
    if series and series.unit != evidence.CLOCK and (before.text != "at" or series.unit not in ("min", "h")):
        phrase.tags = frozenset(["hour"] if before.text == "at" else ["hour", "by"])
        before.become("plain")


def _night_length(phrases: list[Phrase], index: int, context: Context) -> None:
    """The figure of "nights of 380 and 419 minutes" and of "a 426-minute night" is one of sleep."""
    phrase, noun = phrases[index], near(phrases, index - 1, -1)
    follows = near(phrases, index, -1).text == "of" and noun.text in ("night", "nights", "a night")
    follows = follows or near(phrases, index, -1).text == "nights of"
    precedes = phrase.text.endswith(("minute", "hour")) and near(phrases, index, 1).text in ("night", "nights")
    if phrase.amounts[0].unit in ("h", "min") and not phrase.subjects and (follows or precedes):
        phrase.subjects = (context.mentions.sleep,)
        if noun.has("daily"):
            noun.become("plain")


RULES = (
    (("number",), _night_length),
    (("number",), _correlation),
    (("number",), _hour),
    (("number",), _scale_ends),
    (("number",), _number),
    (("share",), _rating),
)
