"""Time expressions: a rule from ``words/times.toml``, then the lists, spans and prepositions built on it."""

from collections.abc import Sequence
from dataclasses import replace

from balmslab.claims.grammar.calendar import Calendar, when
from balmslab.claims.grammar.mentions import NOUNS
from balmslab.claims.grammar.phrase import When
from balmslab.claims.grammar.quantities import UNITS
from balmslab.claims.grammar.tokens import Token, Trie, at
from balmslab.claims.lexicon import TIMES, expand, particles
from balmslab.evidence import Window

_RULES = Trie((words, rule) for rule, entries in TIMES["rules"].items() for words in expand(entries, TIMES["macros"]))
_HOLIDAYS = Trie((words, day) for entries, day in TIMES["holidays"].items() for words in expand(entries))
_PREFIXES, _SUFFIXES = (
    Trie((words, side) for side, entries in TIMES[table].items() for words in expand(entries))
    for table in ("prefixes", "suffixes")
)
_ONES = Trie(
    (words, latest)
    for latest, entries in ((False, "#th|{first} one"), (True, "most? {last} one"))
    for words in expand(entries, TIMES["macros"])
)
_UNITS = {"numbered_day": "day", "numbered_week": "week", "last_week": "week", "half": "half"}
_RANKS = ("percentile", "quartile", "decile", "highest", "lowest", "best", "worst", "longest", "shortest")
_COMPARATIVES = ("later", "earlier")
_NEED_A_DAY = ("days_from", "days_until")
_THROUGH, _AND = particles("through"), particles("enumerating")

_ONE_OPENERS, _HOLIDAY_OPENERS = _ONES.openers, _HOLIDAYS.openers
_SIMPLE = _RULES.openers | _HOLIDAY_OPENERS | _ONE_OPENERS
OPENERS = _SIMPLE | _PREFIXES.openers | {"from"}
AFTER_THE = _RULES.seconds["the"] | {"#th", "last"}

Time = tuple[int, When]
"""The index after a time, and the time."""


class Times:
    """Reads the times of one text. It remembers the last unit named, for "the first week ... the second"."""

    def __init__(self, window: Window) -> None:
        self.calendar = Calendar(window)
        self._unit = ""

    def read(self, tokens: Sequence[Token], start: int) -> Time | None:
        """The time that begins at ``start``, with any preposition that makes a span of it."""
        plain = self._placed(tokens, start)
        prefix = _PREFIXES.longest(tokens, start)
        if prefix and (found := self._after_article(tokens, prefix[0])):
            end, time = found
            takes_spans = tokens[start].text in particles("open_ended")
            fits = (time.is_definite and (time.is_day or takes_spans)) or prefix[1] == "since"
            owns = at(tokens, end).text == "'s" and prefix[1] != "since"  # "after Friday's peak"
            if fits and not owns and not time.relative and not (plain and plain[0] >= end):
                return end, self._beside(prefix[1], time)
        opened = self._after_article(tokens, start + 1) if tokens[start].text == "from" else plain
        if opened and opened[1].options:  # "from Friday on", "day 9 onward"
            end, time = opened
            trailing_on = opened is not plain and at(tokens, end).text == "on" and not at(tokens, end + 1).kind
            if trailing_on or _SUFFIXES.longest(tokens, end):
                return end + 1, self._beside("since", time)
        return plain

    def _after_article(self, tokens: Sequence[Token], start: int) -> Time | None:
        return self._placed(tokens, start) or self._placed(tokens, _skip(tokens, start, "the"))

    def _placed(self, tokens: Sequence[Token], start: int) -> Time | None:
        """A time, perhaps placed by another: "two days after March 3", "the end of week 1"."""
        found = self._simple(tokens, start, self.calendar)
        if not found:
            return None
        end, time = found
        dangling = time.relative and tokens[end - 1].text in ("before", "after", "prior", "of")
        if time.relative in _NEED_A_DAY or dangling:
            base = self._simple(tokens, _skip(tokens, end, "to", "the"), self.calendar)
            if base and base[1].options:
                placed = self.calendar.resolve(time, base[1])
                if time.count == 1 and [token.text for token in tokens[end - 2 : end]] == ["night", "before"]:
                    placed = when(*base[1].options, *placed.options)  # it ends on that day, and is dated by it
                return base[0], placed
        compares = tokens[start].text in _COMPARATIVES and at(tokens, start - 1).text in particles(
            "before_a_comparative"
        )
        nested = at(tokens, end).text in ("of", "in") and not compares
        return (nested and self._nested(tokens, start, end, time)) or found

    def _nested(self, tokens: Sequence[Token], start: int, end: int, time: When) -> Time | None:
        """The time at ``start``, read again within the longer one that follows its "of" or "in"."""
        outer = self._simple(tokens, end + 1, self.calendar)
        outer = outer or self._simple(tokens, _skip(tokens, end + 1, "the", "this"), self.calendar)
        if not outer or len(outer[1].days) < max(min(map(len, time.options), default=0), 2):
            return None
        after, span, belongs = *outer, tokens[end].text == "of"
        if span.kind == "whole":
            return (after, time) if belongs or not time.is_day else None
        inner = (self._simple(tokens, start, Calendar(self.calendar.window, days)) for days in span.options)
        options = [days for placed in inner if placed for days in placed[1].options]
        if not options or (not belongs and time.is_definite and len(time.options) == 1):
            return None
        if not span.is_definite:
            return after, when(*options, *time.options, kind="vague")
        return after, when(*options, kind="exact" if time.kind == "whole" else time.kind)

    def _simple(self, tokens: Sequence[Token], start: int, calendar: Calendar) -> Time | None:
        first = at(tokens, start)
        if not (first.kind or first.text in _SIMPLE):
            return None
        if (first.kind == "#th" or first.text in _ONE_OPENERS) and (one := _ONES.longest(tokens, start)):
            return one[0], self._by_last_unit(tokens[one[0] - 2], latest=one[1])
        if first.text in _HOLIDAY_OPENERS and (holiday := _HOLIDAYS.longest(tokens, start)):
            return holiday[0], calendar.on(*holiday[1])
        for end, rule in _RULES.matches(tokens, start):
            words = tokens[start:end]
            if any(word.kind == "#" and not word.is_whole for word in words):
                continue
            if words[-1].kind == "#" and (self._is_measure(tokens, end, rule) or _is_slashed(tokens, end)):
                continue
            if rule in _NEED_A_DAY and not self._starts_with_a_day(tokens, _skip(tokens, end, "the")):
                continue
            if rule == "last_days" and words[0].text == "latest" and words[-1].text.isdigit():
                continue  # "the latest 4" is a rating
            if rule == "unplaced" and words[-1].kind == "#" and words[-1].value == len(calendar.days):
                continue
            if rule == "these_days" and words[-1].kind == "#" and at(tokens, end).text not in particles("verbs"):
                continue  # only in "all four had ..." does a number stand for its days
            if rule == "numbered_day" and words[0].kind == "#th" and at(tokens, end).text in ("in", "running", "under"):
                continue  # "the third night in a row"
            if rule == "same" and at(tokens, end).is_whole and words[0].text == "both":  # "both days 5 and 6"
                continue
            if rule == "same" and words[0].text in ("the", "this") and words[1].text != "same":
                continue
            if rule in ("start", "end") and at(tokens, end).kind == "@clock":  # "sleep begins at 23:10"
                continue
            if rule in ("start", "end") and words[-1].text in ("around", "near"):
                end -= 1  # the hedge belongs to the figure
            if not hasattr(calendar, rule):
                return end, calendar.relative(rule, words)
            time = getattr(calendar, rule)(words)
            if rule == "last_week" and at(tokens, start - 1).text == "the":
                time = replace(time, options=time.options[:1])
            self._unit = _UNITS.get(rule, self._unit)
            if rule in ("numbered_day", "numbered_week", "dated") and words[-1].kind in ("#", "#th"):
                end, time = self._continued(tokens, start, end, rule, time)
            return _after_year(tokens, end) if rule in ("dated", "month") else end, time
        if first.kind == "#":
            return self._slashed(tokens, start)
        return self._elliptical(tokens, start) if first.text == "the" else None

    def _starts_with_a_day(self, tokens: Sequence[Token], start: int) -> bool:
        found = _RULES.longest(tokens, start)
        return found is not None and found[1] in ("dated", "numbered_day", "today", "yesterday", "weekday")

    def _is_measure(self, tokens: Sequence[Token], end: int, rule: str) -> bool:
        """Whether the number before ``end`` is a figure after all: "best day 95 ms", "this week 40 calls"."""
        number, following = tokens[end - 1].value, at(tokens, end).text
        unit = UNITS.longest(tokens, end)
        if (unit and following not in ("hr", "min", "sd")) or following == "k":
            return rule != "last_days" or following not in ("hours", "h")
        limit = 31 if rule == "dated" else len(self.calendar.days) // (7 if rule == "numbered_week" else 1) + 1
        return number > limit and (rule == "dated" or number > 2 * limit or bool(NOUNS.longest(tokens, end)))

    def _continued(self, tokens: Sequence[Token], start: int, end: int, rule: str, time: When) -> Time:
        """Bare numbers that carry on a day or date: "days 3, 5 and 7", "March 2-4"."""
        head, last = tokens[start], tokens[end - 1]
        plural = head.text.endswith("s") and not head.kind
        while time.options:
            joint = at(tokens, end).text
            position = _skip(tokens, end + 1, "and") if joint == "," else end + 1
            number = at(tokens, position)
            ascends = (number.is_whole or number.kind == "#th") and number.value > last.value
            if joint not in _THROUGH | _AND or not ascends:
                break
            later = getattr(self.calendar, rule)([head, number])
            if not later.options or self._is_figure(tokens, position, surely_days=plural or joint == "-"):
                break
            time = between(time, later) if joint in _THROUGH else together(time, later)
            end, last = position + 1, number
        return end, time

    def _is_figure(self, tokens: Sequence[Token], index: int, *, surely_days: bool) -> bool:
        """Whether a number after a date counts something else, as the 12 does in "on March 3 to 12 on March 8"."""
        following = at(tokens, index + 1)
        if UNITS.longest(tokens, index + 1) or following.text in ("k", "days", "nights", "of"):
            return True
        apposed = tokens[index - 1].text == "," and following.text not in (*_AND, ")")
        placed = following.text in particles("after_a_figure") or NOUNS.longest(tokens, index + 1) is not None
        return not surely_days and (apposed or placed)

    def _elliptical(self, tokens: Sequence[Token], start: int) -> Time | None:
        """Reads "the second" after "the first week", and "the 14th" of the month."""
        word, following = at(tokens, start + 1), at(tokens, start + 2)
        ordinal = word.kind == "#th" or word.text == "last"
        if not ordinal or _RULES.longest(tokens, start + 1) or following.text.startswith(_RANKS):
            return None
        if word.text[0].isdigit():
            return start + 2, self.calendar.on(None, int(word.value))
        if at(tokens, start - 1).text in particles("verbs"):  # "they were the second and third highest"
            return None
        if following.text.isalpha() and following.text not in particles("after_an_ordinal"):
            return None
        return start + 2, self._by_last_unit(word, latest=word.text == "last")

    def _by_last_unit(self, word: Token, *, latest: bool) -> When:
        rules = {"day": ("numbered_day", "today"), "week": ("numbered_week", "last_week"), "half": ("half", "half")}
        unit = self._unit or ("week" if len(self.calendar.days) > 7 else "day")
        time = getattr(self.calendar, rules[unit][latest])([word])
        return replace(time, options=time.options[:1], kind=time.kind if self._unit else "usual")

    def _slashed(self, tokens: Sequence[Token], start: int) -> Time | None:
        """Reads "3/14" or "03-14", where it can only be a date of the window."""
        first, joint, second = tokens[start], at(tokens, start + 1), at(tokens, start + 2)
        if not (first.is_whole and second.is_whole and joint.text in ("/", "-") and first.end + 1 == second.start):
            return None
        padded = first.text.startswith("0") or second.text.startswith("0")
        before = at(tokens, start - 1)
        placed = joint.text == "/" and (before.text in particles("before_a_date") or before.kind == "@weekday")
        too_large = second.value > max(len(self.calendar.days), 10)
        no_fraction = joint.text == "/" and too_large and at(tokens, start - 1).text != "/"
        if not (padded or placed or no_fraction) or at(tokens, start + 3).text in ("days", "nights", "/"):
            return None
        one, two = int(first.value), int(second.value)
        found = when(*self.calendar.on(one, two).options, *self.calendar.on(two, one).options)
        return (start + 3, found) if found.options else None

    def _beside(self, side: str, time: When) -> When:
        days = self.calendar.days
        options: list[Sequence[int]] = []
        for option in time.options:
            first, last = option[0], option[-1]
            options += {
                "since": [days[first - 1 :], days[last:]],
                "after": [days[last:]],
                "before": [days[: first - 1]],
                "until": [days[:last], days[: first - 1]],
                "around": [option, days[max(first - 2, 0) : last + 1]],
            }[side]
        kind = "vague" if side == "around" else time.kind if time.kind != "listed" else "exact"
        return replace(when(*options, kind=kind), pivot=time.days[0] if time.is_day else None)


def between(first: When, second: When) -> When:
    """The span from one time to another. Where weekdays leave a choice, it is that of any week, or of every week."""
    pairs = [(a, b) for a in first.options for b in second.options if a[0] <= b[0]]
    spans = [range(a[0], b[-1] + 1) for a, b in pairs]
    if first.is_definite and second.is_definite:
        shortest = [days for days in spans if len(days) == min(map(len, spans))]
        return replace(when(*shortest, sorted({day for days in shortest for day in days})), ends=(first, second))
    return replace(when(*spans[:1], kind="vague"), ends=(first, second))


def together(first: When, second: When) -> When:
    """Days named one after another. Weekdays are taken from the same week, and all of them if they are plural."""
    options = [a + b for a, b in zip(first.options, second.options, strict=False)]
    if len(first.options) > 1:
        options += [a + b for a in first.options for b in second.options if 0 < b[0] - a[-1] < 7]
    single = second.is_day and (first.is_day or first.kind == "listed")
    joined = when(*(dict.fromkeys(days) for days in options), kind="listed" if single else "exact")
    return replace(joined, ends=None if first.kind == "listed" else (first, second))


def _is_slashed(tokens: Sequence[Token], end: int) -> bool:
    """True after the first number of "night 1/30", which is a date."""
    slash, number = at(tokens, end), at(tokens, end + 1)
    return slash.text == "/" and slash.start == tokens[end - 1].end and number.value > 14


def _skip(tokens: Sequence[Token], index: int, *words: str) -> int:
    for word in words:
        index += at(tokens, index).text == word
    return index


def _after_year(tokens: Sequence[Token], end: int) -> int:
    position = _skip(tokens, end, ",")
    year = at(tokens, position)
    is_year = year.text.isdigit() and 1990 <= year.value <= 2100 and not UNITS.longest(tokens, position + 1)
    return position + 1 if is_year and at(tokens, position + 1).text not in ("steps", "calories") else end
