"""Numbers with their hedges, bounds and units: "just under 6h 20m", "58-62 bpm", "five of the 14 nights"."""

from collections.abc import Sequence
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.mentions import NOUNS
from balmslab.claims.grammar.tokens import Token, Trie, at
from balmslab.claims.lexicon import CUES, NUMBERS, PARTICLES, expand, particles


def _trie(table: str) -> Trie[str]:
    return Trie((words, meaning) for meaning, entries in NUMBERS[table].items() for words in expand(entries))


UNITS = _trie("units")
_BEFORE, _AFTER = _trie("before"), _trie("after")
_WORDED = Trie(
    (words, Amount(value, unit, step, hedged=unit in ("ratio", "%"), worded=True))
    for entries, (value, unit, step) in NUMBERS["worded"].items()
    for words in expand(entries)
)
_CUES_WITHIN = {"recommended": {"norm"}} | {words[0]: {"event"} for words in expand(CUES["event"])}
_PARTS = Trie((words, part) for entries, part in NUMBERS["parts"].items() for words in expand(entries))
_DAYS, _WEEKS = (frozenset(NUMBERS["tallies"][key].split()) for key in ("nouns", "weeks"))
_MULTIPLE_OF = frozenset(NUMBERS["ratio"]["before"].split())
_COMPARATIVES = {"more": "more", "extra": "more", "additional": "more", "fewer": "less", "less": "less"}
_ADJECTIVES = PARTICLES["tally_adjectives"]
_TIMES = ("x", "\u00d7")
_LEADS = {words[0] for mark, entries in NUMBERS["before"].items() if mark for words in expand(entries)}
_REPORTS = ("reports", "ratings", "scores", "values", "entries", "readings")
_TEMPORAL = ("after", "before", "post", "pre", "later", "earlier")
_THRESHOLDS = particles("thresholds")
_SCALE_TOPS = (3, 4, 5, 6, 7, 10, 100)
_DECADES = {"low": (0, 4), "mid": (3, 7), "high": (6, 9.9), "upper": (6, 9.9)}

OPENERS = (
    _LEADS | _WORDED.openers | {"#", "#th", "@clock", "once", "twice", "between", "minus", "+", *_TIMES, *_DECADES}
)

Quantity = tuple[int, Amount, set[str]]
"""The index after a quantity, its amount, and its tags."""


def quantity(tokens: Sequence[Token], start: int, own_units: Trie[str], length: int) -> Quantity | None:
    """The quantity that begins at ``start``, in a window of ``length`` days."""
    if tokens[start].kind == "#th":
        ranks = at(tokens, start + 1).text.startswith(("percentile", "quartile", "decile"))
        return (start + 2, Amount(tokens[start].value), {"foreign"}) if ranks else None
    index, marks, tags = start, "", set()
    found = _bare(tokens, index, own_units, length)
    while not found and index < start + 6 and (lead := _BEFORE.longest(tokens, index)):
        if not (marks or lead[1]) or (marks.strip("~") and lead[1].strip("~")):
            return None
        tags |= _CUES_WITHIN.get(tokens[index].text, set())
        index, marks = lead[0], marks + lead[1]
        found = _bare(tokens, index, own_units, length)
    if not found:
        return None
    index, amount, own_tags = found
    timed = amount.unit in ("clock", "h:mm") and at(tokens, start + 1).text not in particles("determiners")
    untimely = tokens[start].text in _TEMPORAL and not timed
    untimely = untimely or (
        tokens[start].text == "past" and at(tokens, start - 1).text == "the" and "tally" not in own_tags
    )
    if untimely or (marks.strip("~") and _is_referred_to(tokens, start, index)):
        return None
    tail = _AFTER.longest(tokens, index)
    if tail and at(tokens, tail[0]).kind != "#" and at(tokens, tail[0]).text != "than":
        closes = at(tokens, index).text != "and" or not at(tokens, tail[0]).text.isalpha()
        index, marks = (tail[0], marks + tail[1]) if closes else (index, marks)
    bound = next((sign for sign in (">=", "<=", ">", "<") if sign in marks), amount.bound)
    hedged = marks in ("~>", "~<") if bound else "~" in marks or amount.hedged
    if bound and "~" in marks and not hedged and "tally" not in own_tags:  # "about 6 hours or less"
        amount = replace(amount, value=amount.value * (0.95 if bound.startswith(">") else 1.05))
    if "tally" in own_tags and tokens[start].text in ("over", "past"):
        bound = ""
    if bound and amount.upper is not None:  # "below 7-9 hours" is below 7
        amount = amount.ends[bound.startswith(">")]
    return index, replace(amount, bound=bound, hedged=hedged), tags | own_tags


def _is_referred_to(tokens: Sequence[Token], start: int, end: int) -> bool:
    """True of "below the 61 bpm average": the figure is a level of its own, and no threshold."""
    if tokens[start + 1].text == "than" and at(tokens, end).text == "on" and at(tokens, start - 2).text == "which":
        return True  # "417 today, which is lower than 439 on Monday"
    definite = any(token.text in ("the", "their", "usual") for token in tokens[start:end])
    nouns = {at(tokens, end).text, at(tokens, end + 1).text}
    return definite and nouns.isdisjoint(_THRESHOLDS) and tokens[end - 2].text != "recommended"


def _bare(tokens: Sequence[Token], index: int, own_units: Trie[str], length: int) -> Quantity | None:
    token, following = at(tokens, index), at(tokens, index + 1)
    if worded := _WORDED.longest(tokens, index):
        return _fraction(tokens, *worded)
    if token.text in _TIMES and following.is_whole and following.start == token.end:
        counted = _tally(tokens, index + 2, Amount(following.value), length)  # "x3 days"; alone, "x3" is ambiguous
        return (counted[0], counted[1], counted[2] | {"run"}) if counted else (index + 2, Amount(0), {"word"})
    if token.text in ("once", "twice"):
        if token.text == "twice" and following.text in _MULTIPLE_OF:
            return index + 1, Amount(2, "ratio", 0.5, hedged=True, worded=True), {"number"}
        return index + 1, Amount(NUMBERS["tallies"][token.text]), {"tally"}
    if token.text in _DECADES and following.kind == "#" and at(tokens, index + 2).text == "s":
        low, high = (following.value + offset * _decade(following.value) / 10 for offset in _DECADES[token.text])
        return index + 3, Amount(low, hedged=True, upper=high), {"number"}
    is_sign = token.text in ("minus", "+") and following.start - token.end < 2
    if is_sign and (signed := _measure(tokens, index + 1, own_units)):
        sign = {"number", "signed", "down" if token.text == "minus" else "up"}
        return (*signed[:2], sign) if following.start == token.end or token.text == "minus" else None
    if (token.text, following.text) == ("one", "of") and at(tokens, index - 1).text in ("is", "was", "'s"):
        return None  # "it is one of seven nights"
    between = token.text == "between"
    found = _measure(tokens, index + between, own_units)
    if not found:
        return None
    end, amount, tags = found
    joint = at(tokens, end).text
    if (
        joint == ("and" if between else "-")
        or (joint == "—" and amount.unit == "clock")
        or (between and joint in ("-", "to"))
    ):
        second = _measure(tokens, end + 1 + (at(tokens, end + 1).text in ("about", "roughly", "~")), own_units)
        if second:
            end, amount = second[0], span(amount, second[1])
    if between and (amount.upper is None or at(tokens, end).kind == "@month"):
        return None
    if amount.unit == "%" and (share := _share(tokens, end, amount)):
        return share
    if amount.unit == "%" and at(tokens, end).text == "of":
        return end, Amount(amount.value / 100, "ratio", amount.step / 100), tags
    if not amount.unit and token.is_whole and (counted := _tally(tokens, end, amount, length)):
        return counted
    return None if token.text == "one" and not amount.unit and _is_pronoun(tokens, index) else (end, amount, tags)


def _decade(value: float) -> int:
    """How far "the 60s", "the 400s" or "the 4,000s" reach."""
    return next((size for size in (1000, 100) if value % size == 0), 10)


def span(first: Amount, second: Amount) -> Amount:
    """The range between two figures, which may share a unit or a "k": "8-10k steps"."""
    if first.value < 100 and second.step >= 100 and second.value >= 1000:
        first = replace(first, value=first.value * 1000, step=first.step * 1000)
    if {first.unit, second.unit} == {"h", "min"}:
        first, second = (Amount(a.value * 60, "min", a.step * 60) if a.unit == "h" else a for a in (first, second))
    timed = {first.unit, second.unit} & {"clock", "h:mm"}
    low, high = (first.value, second.value) if timed else sorted((first.value, second.value))
    if second.unit == "clock" and not first.unit:  # "1-3 am"
        low, first = second.value - (second.value // 60 - first.value) % 12 * 60, second
    steps = (first.step, second.step) if low == first.value else (second.step, first.step)
    amount = Amount(low, second.unit or first.unit, steps[0], first.hedged, upper=high, upper_step=steps[1])
    return replace(amount, twelve_hour=first.twelve_hour and second.twelve_hour)


def _fraction(tokens: Sequence[Token], end: int, amount: Amount) -> Quantity | None:
    """Reads "a third" as a percentage, "a third of" as a ratio, and "half the days" as a tally."""
    half = replace(amount, value=50, unit="%", step=14) if amount.value == 0.5 else None
    percent = amount if amount.unit == "%" else half
    if percent and (share := _share(tokens, end, percent)):
        return share
    if amount.unit == "%" and at(tokens, end).text == "of":
        amount = replace(amount, value=amount.value / 100, unit="ratio", step=amount.step / 100)
    return (end, amount, {"number"}) if at(tokens, end).text not in ("check", "way") else None


def _share(tokens: Sequence[Token], end: int, percent: Amount) -> Quantity | None:
    """A tally as a percentage: "40% of the nights"."""
    position = end
    while at(tokens, position).text in ("of", "the", "all", "recorded") and position < end + 3:
        position += 1
    noun = at(tokens, position).text
    counts_days = (noun in _DAYS or noun == "time") and at(tokens, position + 1).kind != "#"
    return (position + 1, percent, {"tally", "share"}) if position > end and counts_days else None


def _measure(tokens: Sequence[Token], index: int, own_units: Trie[str]) -> Quantity | None:
    """One figure and its unit."""
    token, tags = at(tokens, index), {"number"}
    if token.kind == "@clock":
        hours, minutes = map(int, token.text.split(":"))
        unit = UNITS.longest(tokens, index + 1)
        if unit and unit[1] == "clock":
            return unit[0], _time_of_day(hours, minutes, tokens[unit[0] - 1], 1), tags
        lasts = unit is not None and unit[1] == "h"
        open_half = hours <= 12 and not token.text.startswith("0")
        precision = 15 if minutes == 0 and open_half else 1  # "around 7:00"
        return (
            index + 1 + lasts,
            Amount(60 * hours + minutes, "min" if lasts else "h:mm", precision, twelve_hour=open_half),
            tags,
        )
    if token.kind != "#" and not (token.text == "a" and at(tokens, index + 1).text in ("hundred", "thousand")):
        return None
    value = token.value if token.kind else 1
    step, bound, index = 10.0 ** -len(token.text.partition(".")[2]), "", index + 1
    if times := NUMBERS["multipliers"].get(at(tokens, index).text):
        value, step, index = value * times, step * times, index + 1
    if at(tokens, index).text == "+" and at(tokens, index).start == tokens[index - 1].end:
        bound, index = ">=", index + 1
    if at(tokens, index).text == "s" and value < 10 and at(tokens, index).start == token.end:  # "two 4s"
        return index + 1, Amount(value), tags
    if at(tokens, index).text == "s" and value % 10 == 0:  # "in the 60s"
        return index + 1, Amount(value, hedged=True, upper=value + 0.99 * _decade(value)), tags
    if part := _PARTS.longest(tokens, index):
        value, step, index = value + part[1], 0.5 if part[1] == 0.5 else 0.25, part[0]
    tail = _AFTER.longest(tokens, index)
    if tail and tail[1] != "~" and (UNITS.longest(tokens, tail[0]) or own_units.longest(tokens, tail[0])):
        index, bound = tail  # "seven or more hours"
    comparative = _COMPARATIVES.get(at(tokens, index).text)
    after = index + bool(comparative)
    found = own_units.longest(tokens, after) or UNITS.longest(tokens, after)
    if not found:
        return index, Amount(value, "", step, bound=bound), tags
    index, name = found
    if name == "times" and at(tokens, index).kind == "#" and at(tokens, index).start == tokens[index - 1].end:
        return after, Amount(value, "", step, bound=bound), tags
    tags |= {comparative} if comparative else set()
    if name == "clock":
        return index, _time_of_day(value, 0, tokens[index - 1], 60), tags
    if name == "h":
        return *_hours(tokens, index, Amount(value, "h", step, bound=bound)), tags
    if name == "times" and (tokens[index - 1].text != "times" or at(tokens, index).text in _MULTIPLE_OF):
        return index, Amount(value, "ratio", min(step, value / 4), bound=bound, worded=step == 1), tags
    return index, Amount(value, name, step, bound=bound), tags


def _time_of_day(hours: float, minutes: int, half: Token, step: float) -> Amount:
    if half.text == "o'clock":
        return Amount(60 * hours + minutes, "h:mm", step, twelve_hour=True)
    return Amount(60 * (hours % 12 + 12 * half.text.startswith("p")) + minutes, "clock", step)


def _hours(tokens: Sequence[Token], index: int, hours: Amount) -> tuple[int, Amount]:
    """Hours may run on into minutes: "6 hours and 12 minutes", "6h12"."""
    if part := _PARTS.longest(tokens, index):
        return part[0], replace(hours, value=hours.value + part[1], step=0.5)
    position = index + (at(tokens, index).text == "and")
    minutes, unit = at(tokens, position), UNITS.longest(tokens, position + 1)
    named = unit is not None and unit[1] == "min"
    attached = minutes.start == tokens[index - 1].end
    if hours.step == 1 and minutes.is_whole and minutes.value < 60 and (named or attached):
        return position + 1 + named, replace(hours, value=60 * hours.value + minutes.value, unit="min")
    return index, hours


def _tally(tokens: Sequence[Token], index: int, amount: Amount, length: int) -> Quantity | None:
    """A number of days, or a rating out of so many. ``index`` is that of the token after the number."""
    index += at(tokens, index).text == "out"
    whole, end = _denominator(tokens, index)
    if whole is None and at(tokens, index).text == "of":  # "three of the last five nights"
        counts = amount.value <= length and _names_days(tokens[index + 1 : index + 6])
        return (index, amount, {"tally"}) if counts else None
    tags = {"tally"} if whole is None else {"tally", "share"}
    position, amount = end, replace(amount, out_of=whole)
    while position < end + 2 and at(tokens, position).text in _ADJECTIVES:
        tags |= {_ADJECTIVES[tokens[position].text]} - {""}
        position += 1
    noun = at(tokens, position).text
    named = NOUNS.longest(tokens, position)
    if named and named[1].report and at(tokens, named[0]).text in _REPORTS:  # "11 stress reports"
        return position, amount, tags | {"rating"}
    if noun in _DAYS and amount.value <= max(2 * length, 31):
        of_all, after = _denominator(tokens, position + 2) if at(tokens, position + 1).text == "out" else (None, 0)
        if of_all and whole is None:  # "10 days out of 27"
            return after, replace(amount, out_of=of_all), tags | {"share"}
        return position + 1, amount, tags
    if whole is None:
        return (position + 1, replace(amount, value=7 * amount.value), tags | {"weeks"}) if noun in _WEEKS else None
    if amount.value > whole and tokens[end - 2].text != "the":  # a division, or part of a list
        return (end, amount, {"foreign"}) if whole <= length else None
    if whole != length and whole in _SCALE_TOPS and tokens[end - 2].text not in ("the", "those", "these"):
        return end, replace(amount, unit="points" if whole == 100 else "rating", out_of=None), {"number"}
    return (end, amount, tags) if whole <= length else None


def _denominator(tokens: Sequence[Token], index: int) -> tuple[float | None, int]:
    """The 14 of "5 of the 14" or "5/14", if there is one, and the index after it."""
    joint = at(tokens, index)
    position = index + 1 + (at(tokens, index + 1).text in ("the", "those", "these"))
    slash = joint.text == "/" and "/" not in (at(tokens, index - 2).text, at(tokens, position + 1).text)
    if (joint.text == "of" or slash) and at(tokens, position).is_whole:
        return tokens[position].value, position + 1
    return None, index


def _names_days(tokens: Sequence[Token]) -> bool:
    return any(token.text in _DAYS or token.text in ("them", "last") for token in tokens)


def _is_pronoun(tokens: Sequence[Token], index: int) -> bool:
    """The word "one" counts something only in "one call", "from one to" and the like."""
    before, after = at(tokens, index - 1).text, at(tokens, index + 1).text
    bounded = before in ("from", "to", "just", "least", "than") or (after == "to" and before != "only")
    bounded = bounded or (after in ("a", "per") and at(tokens, index + 2).text in ("day", "night"))
    counts = NOUNS.longest(tokens, index + 1) or bounded or (after == "was" and at(tokens, index + 2).is_whole)
    return not counts or before in ("the", "each", "this", "that", "no") or after in ("of", "off")
