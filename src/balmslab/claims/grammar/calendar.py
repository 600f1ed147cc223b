"""From the words of a time to the days of a window: one method for each rule in ``words/times.toml``."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from balmslab import evidence
from balmslab.claims.grammar.phrase import When
from balmslab.claims.grammar.tokens import Token
from balmslab.claims.lexicon import TIMES
from balmslab.claims.typed import Days
from balmslab.evidence import Window

Words = Sequence[Token]

_FIRST, _LAST = (frozenset(TIMES["macros"][name].split("|")) for name in ("first", "last"))
_WEEKS = frozenset(["week", "weeks"])
_LONGER_UNITS = ((_WEEKS, 7), (("fortnight",), 14), (("month", "months"), 30))
_READINGS = frozenset(["recorded", *TIMES["macros"]["readings"].split("|")])
_MOST_OPTIONS = 5  # a bare "Friday" in a year's window is too vague to refute


def when(*options: Iterable[int], kind: str = "exact") -> When:
    """A time with these options, less the empty and the repeated."""
    return When(tuple(dict.fromkeys(days for option in options if (days := tuple(option)))), kind)


def _number(words: Words, default: int = 1) -> int:
    return next((int(word.value) for word in words if word.kind in ("#", "#th")), default)


def _says(words: Words, choices: Iterable[str]) -> bool:
    return any(word.text in choices for word in words)


def _length(words: Words, default: int = 1) -> int:
    """The days in "three days", "two weeks" or "48 hours"."""
    if _says(words, ("hours", "h")):
        return _number(words) // 24
    unit = next((days for names, days in _LONGER_UNITS if _says(words, names)), 0)
    return _number(words, 2 if _says(words, ("couple", "few")) else 1) * unit if unit else _number(words, default)


class Calendar:
    """The days of a window, or of the part of it that a time lies in, as in "the last day of week 1"."""

    def __init__(self, window: Window, days: Days | None = None) -> None:
        self.window = window
        self.days = tuple(window.days) if days is None else days

    def today(self, words: Words) -> When:
        if _says(words, ("recent", "latest")):  # "the most recent day" of a channel whose today is not yet in
            return replace(when(self.days[-1:], kind="vague"), readings=1)
        if _says(words, _LAST) and not _says(words, ("night",)):  # "the last day"
            return when(self.days[-1:])
        return self._before_today(0)

    def latest(self, words: Words) -> When:
        if _says(words, ("now", "currently", "current", "present")):
            return replace(when(self.days[-1:], self.days[-3:], self.days[-7:], kind="vague"), readings=1)
        return replace(when(self.days[-1:]), readings=1)

    def yesterday(self, words: Words) -> When:
        return self._before_today(1)

    def ago(self, words: Words) -> When:
        back = 2 if _says(words, ("yesterday",)) else _length(words)
        if back == len(self.days) and _says(words, _WEEKS):
            return self.start([])
        backs = (back, back - 1) if _says(words, ("nights",)) else (back,)  # last night may be the first one back
        return self._before_today(*backs)

    def _before_today(self, *counts: int) -> When:
        """In a forecast, today may be the last known day or the target day, so it fixes no day."""
        if self.window.horizon:
            return When()
        return when(*(self._nth(len(self.days) - count) for count in counts))

    def numbered_day(self, words: Words) -> When:
        return when(self._nth(_number(words)))

    def dated(self, words: Words) -> When:
        if words[0].kind == "@date":
            try:
                day = self.window.day_of(date.fromisoformat(words[0].text))
            except ValueError:
                day = None
            return when([day] if day else [])
        month = next(int(word.value) for word in words if word.kind == "@month")
        found = [self.on(month, int(word.value)).days for word in words if word.kind in ("#", "#th")]
        if not all(found):
            return When()
        if _says(words, ("and",)):
            return when(found[0] + found[1], kind="listed")
        return when(range(found[0][0], found[-1][0] + 1))

    def on(self, month: int | None, day_of_month: int) -> When:
        """A date with no year, and perhaps no month; the latest first if there are several."""
        dates = ((day, self.window.dates[day - 1]) for day in self.days[::-1])
        return when(*([day] for day, on in dates if on.day == day_of_month and month in (None, on.month)))

    def weekday(self, words: Words) -> When:
        name = next(word for word in words if word.kind == "@weekday")
        found = self._pick(words, [(day,) for day in self._on_weekdays(int(name.value))])
        if _says(words, ("night",)):  # Friday night ends on Saturday
            return when(*found.options, *(self._nth(days[0] + 1) for days in found.options), kind=found.kind)
        return found

    def every_weekday(self, words: Words) -> When:
        return when(self._on_weekdays(int(words[-1].value)))

    def weekend(self, words: Words) -> When:
        days = self._on_weekdays(5, 6)
        found = self._pick(words, [tuple(run) for run in evidence.runs(days)])
        return when(days, *found.options) if len(words) == 1 else found

    def weekends(self, words: Words) -> When:
        return when(self._on_weekdays(5, 6))

    def workdays(self, words: Words) -> When:
        return when(self._on_weekdays(0, 1, 2, 3, 4))

    def numbered_week(self, words: Words) -> When:
        number = _number(words)
        return when(self.days[7 * number - 7 : 7 * number] if number else ())

    def last_week(self, words: Words) -> When:
        if words[0].text == "last" and len(self.days) > 7:  # "the last week" is definite, and "last week" is not
            return replace(when(self.days[-7:], self.days[-14:-7]), trailing=True)
        return replace(when(self.days[-7:], kind="whole" if len(self.days) <= 7 else "exact"), trailing=True)

    def week_to_week(self, words: Words) -> When:
        if len(self.days) > 14:
            return when(self.days, kind="whole")
        ends = replace(when(self.days[-14:-7]), trailing=True), when(self.days[-7:])
        return When((self.days,), ends=ends) if len(self.days) > 7 else When()

    def two_weeks(self, words: Words) -> When:
        first, *rest = (self.numbered_week([word]) for word in words if word.kind == "#th")
        second = rest[0] if rest else when(self.days[-7:])
        if not (first.options and second.options):
            return When()
        return (
            When((tuple(range(first.days[0], second.days[-1] + 1)),), ends=(first, second))
            if first.days[0] < second.days[0]
            else When()
        )

    def week_before(self, words: Words) -> When:
        before_today = self.days[-8:-1] if len(self.days) > 7 and words[-1].text == "week" else ()
        return replace(when(self.days[-14:-7], before_today), trailing=True)  # "the previous week" may be either

    def half(self, words: Words) -> When:
        cuts = (len(self.days) // 2, (len(self.days) + 1) // 2)
        early = _says(words, _FIRST | {"earlier", "front"}) or _number(words, 2) == 1
        return when(*(self.days[:cut] if early else self.days[cut:] for cut in cuts))

    def first_days(self, words: Words) -> When:
        counts = self._counts(words[1:])
        time = when(*(self.days[:count] for count in counts), kind="exact" if len(counts) == 1 else "vague")
        return replace(time, readings=-counts[0]) if _says(words, _READINGS) else time

    def last_days(self, words: Words) -> When:
        counts = self._counts(words)
        kind = "vague" if len(counts) > 1 else "whole" if counts[0] >= len(self.days) else "exact"
        time = when(*(self.days[-count:] for count in counts if count), kind=kind)
        of_readings = words[-1].kind == "#" or words[-1].text in _LAST or _says(words, _READINGS)
        return replace(time, readings=counts[0] if of_readings else 0, trailing=True)

    def whole(self, words: Words) -> When:
        length = _length(words, len(self.days))
        if length + 3 < len(self.days):
            return when(self.days[-length:] if length else (), self.days, kind="vague")
        return when(self.days, kind="whole")

    def the_week(self, words: Words) -> When:
        if len(self.days) <= 8:
            return when(self.days, kind="whole")
        return when(self.days[-7:], self.days, self._on_weekdays(0, 1, 2, 3, 4), kind="vague")

    def these_days(self, words: Words) -> When:
        length = _length(words)
        about_all = length == len(self.days) or (length > 7 and abs(length - len(self.days)) <= 3)
        all_recorded = any(len(series.recorded) == length for series in self.window.channels)
        whole = about_all or all_recorded or _says(words, ("recorded", "complete", "available"))
        return when(self.days, kind="whole") if whole else When(relative="same", count=length)

    def start(self, words: Words) -> When:
        return when(*(self.days[:count] for count in self._edge(words)), kind="vague")

    def end(self, words: Words) -> When:
        return replace(when(*(self.days[-count:] for count in self._edge(words)), kind="vague"), trailing=True)

    def recently(self, words: Words) -> When:
        return replace(when(*(self.days[-count:] for count in (3, 2, 4, 5, 7, 1)), kind="vague"), trailing=True)

    def middle(self, words: Words) -> When:
        size = len(self.days)
        midweek = self._on_weekdays(1, 2, 3) if _says(words, ("week", "midweek")) else ()
        return when(self.days[size // 3 : size - size // 3], midweek, self.days[size // 2 :], kind="usual")

    def month(self, words: Words) -> When:
        first, last = {"early": (1, 12), "mid": (10, 21), "late": (19, 31)}.get(words[0].text, (1, 31))
        dates = ((day, self.window.dates[day - 1]) for day in self.days)
        days = [day for day, on in dates if on.month == words[-1].value and first <= on.day <= last]
        return when(days, kind="exact" if len(words) == 1 else "vague")

    def usual(self, words: Words) -> When:
        days = self.days
        return when(days, days[:-1], days[: len(days) // 2], days[:-3], days[:7], days[:-7], kind="usual")

    def around_gap(self, words: Words) -> When:
        gaps = [gap for series in self.window.channels for gap in evidence.gaps(series)]
        if not gaps:
            return When()
        gap = max(gaps, key=len)
        days = self.days[: gap.start - 1] if words[0].text in ("before", "pre") else self.days[gap.stop - 1 :]
        return when(days, kind="exact" if len(set(gaps)) == 1 else "usual")

    def unplaced(self, words: Words) -> When:
        return When()

    def relative(self, rule: str, words: Words) -> When:
        if _says(words, _READINGS) and rule in ("earlier_day", "earlier_days"):  # "the previous report"
            return When(relative="earlier_readings", count=_length(words))
        if rule == "same" and _says(words, ("stretch", "span", "period", "window", "fortnight")):
            return When(relative="same_span")
        single = rule.endswith("_day") or _says(words, ("day", "night", "morning", "date"))
        return When(relative=rule, count=_length(words, 1 if single else 0))

    def resolve(self, time: When, anchor: When) -> When:
        """A relative time, counted from ``anchor``."""
        if time.relative == "same":
            if time.count == 1 and anchor.pivot:
                return when([anchor.pivot])
            if time.count != 1 and anchor.is_day:
                return when(self.days, kind="vague") if not time.count else When()
            return anchor if time.count in (0, len(anchor.days)) else When()
        starts = [(anchor.pivot,)] if anchor.pivot else list(anchor.options)
        if anchor.readings:  # the latest reading is often yesterday's
            starts += [tuple(day - 1 for day in days) for days in anchor.options[:1]]
        options = [option for days in starts for option in self._from(time, days)]
        definite = anchor.is_definite and (time.count or time.relative in ("since_then", "rest"))
        inside = ([day for day in days if 1 <= day <= len(self.days)] for days in options)
        return when(*inside, kind="exact" if definite else "vague")

    def _from(self, time: When, days: Days) -> list[Sequence[int]]:
        first, last, count, end = min(days), max(days), time.count, len(self.days) + 1
        match time.relative:
            case "earlier_day":
                weeks = [range(max(last - count - 6, 1), last - count + 1)] if count and count % 7 == 0 else []
                return [*weeks, [first - count]] if len(days) > 1 else [[first - count], *weeks]
            case "later_day":
                return [[last + count]]
            case "earlier_days":
                return [range(max(first - size, 1), first) for size in ([count] if count else [end, 3, 2])]
            case "later_days":
                return [range(last + 1, min(last + 1 + size, end)) for size in ([count] if count else [end, 3, 2])]
            case "days_from":
                return [range(first, first + count)]
            case "days_until":
                return [range(last + 1 - count, last + 1), range(last - count, last)]
            case "since_then":
                return [range(last + 1, end), range(last, end)]
            case "until_then":
                return [range(1, first), [first - 1], range(1, min(first, end // 2 + 1))]
        return [sorted(set(self.days) - set(days))]

    def _nth(self, number: int) -> Days:
        return self.days[number - 1 : number] if number > 0 else ()

    def _on_weekdays(self, *weekdays: int) -> Days:
        return tuple(day for day in self.days if self.window.dates[day - 1].weekday() in weekdays)

    def _pick(self, words: Words, found: list[Days]) -> When:
        """Among the Fridays or weekends, those that "second", "last" or no word at all could mean."""
        if words[0].kind == "#th":
            return when(*found[_number(words) - 1 : _number(words)])
        if _says(words, _LAST | {"this"}):
            open_ended = found and words[0].text == "last" and found[-1][-1] >= self.days[-1] - 1
            return when(*found[::-1][: 2 if open_ended else 1])
        return when(*found[::-1][:_MOST_OPTIONS], kind="exact" if len(found) <= _MOST_OPTIONS else "usual")

    def _counts(self, words: Words) -> tuple[int, ...]:
        if _says(words, _WEEKS) or not _says(words, ("few", "several", "couple")):
            return (_length(words),)
        return (2, 3) if _says(words, ("couple",)) else (3, 4, 5, 2)

    def _edge(self, words: Words) -> tuple[int, ...]:
        half = max(len(self.days) // 2, 1)
        stretch = _says(words, ("early", "late", "later", "stretch", "part", "toward", "towards"))
        return (min(3, half), half, 2, 1, min(5, half), min(7, half)) if stretch else (1, 2, 3, min(7, half))
