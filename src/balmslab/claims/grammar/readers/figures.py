"""What one figure says about its days: a reading, a statistic, a range, a threshold or an extreme."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.frames import Frame
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, STATISTICS, When
from balmslab.claims.grammar.readers.extremes import extremes
from balmslab.claims.grammar.sides import Side
from balmslab.claims.typed import Claim, Count, Days, Quantifier, Range, Statement, Statistic, Value

_QUANTIFIERS: dict[str, Quantifier] = {
    "no": "none",
    "rarely": "few",
    "usually": "most",
    "sometimes": "some",
    "every": "all",
}
_STATISTICS: tuple[Statistic, ...] = ("spread", "median", "mode", "mean", "total")
_PRECISE = 0.004
_OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


class Figure:
    """An amount on one side of a frame, said of the days of ``time`` or of no day in particular."""

    def __init__(self, frame: Frame, side: Side, amount: Amount, time: When | None) -> None:
        self.frame, self.side, self.time = frame, side, time
        self.amount = amount if amount.unit else _with_neighbours_unit(frame, amount)
        alone = sum(other.number is not None for other in frame.sides) == 1
        self._words = Side(frame.phrases) if alone else side  # what bears on the figure
        self._tally = None if amount.is_point and side.has(*STATISTICS) else self._words.find("tally")

    def statement(self, extent: tuple[int, int], *, guessed: bool, listed: When | None = None) -> Statement:
        """``listed`` are the days that this one was named among, whose mean or total the figure could also be."""
        frame, side, amount = self.frame, self.side, self.amount
        denial = frame.find("no")
        if denial and side.number and denial.start < side.number.start and amount.is_point and not frame.has("reach"):
            return Statement(*extent, ())

        def meanings(name: str) -> Iterator[Claim]:
            if guessed and (side.has(*STATISTICS, *EXTREMES) or not amount.is_point):
                yield from self._on(None).meanings(name)
            yield from self.meanings(name)
            if listed:
                yield from (Value(name, listed.days, amount, "mean"), Value(name, listed.days, amount, "total"))

        return frame.say(
            meanings,
            lambda name: self._alternatives(name, guessed=guessed),
            amount=amount,
            level=not (side.has("spread", "range") and amount.is_point),
            span=extent,
            sure=not self._is_vague(guessed=guessed),
            dimension="C4" if side.has("lagged") else None,
        )

    def meanings(self, name: str) -> Iterator[Claim]:
        frame, side, amount = self.frame, self.side, self.amount
        if direction := self._extreme(name):
            yield from extremes(frame, name, direction, self.time, amount)
            return
        counted = self._tally is not None or frame.has("no")
        for days in self._options():
            if self._tally and len(days) == 1 and self.time and not self.time.is_definite:  # "now for five nights"
                days = frame.context.days
            if side.role == "from" and self.time is None and not side.has(*STATISTICS):
                yield Value(name, days, amount)
            if side.role == "to" and len(days) > 1 and not (counted or side.has(*STATISTICS, "every")):
                yield from (*self._values(name, days), Value(name, days[-1:], amount))  # where it ended up
            elif len(days) == 1 or (amount.is_point and not counted) or (side.has(*STATISTICS) and not self._tally):
                yield from self._values(name, days)
            else:
                yield from self._counts(name, days)

    def _on(self, time: When | None) -> "Figure":
        return Figure(self.frame, self.side, self.amount, time)

    def _options(self) -> tuple[Days, ...]:
        context = self.frame.context
        options = (self.time or context.whole).options
        if context.excepted and options and len(options[0]) > 1:
            rest = set(context.other_than(context.excepted.days))
            return (*when(*([day for day in days if day in rest] for days in options)).options, *options)
        return options

    def _extreme(self, name: str) -> int | None:
        """1 if the figure is said to be a peak, and -1 a trough."""
        frame, side, head = self.frame, self.side, self.frame.sides[0]
        threshold = self.amount.bound and (self._tally or frame.has("every", "no"))
        exact_range = self.amount.upper is not None and not self.amount.hedged
        if threshold or exact_range or (frame.has("range") and len(frame.sides) == 1):
            return None
        shares_head = side.role == "to" and not head.number
        return frame.direction(name, EXTREMES, head.phrases + side.phrases if shares_head else side.phrases)

    def _values(self, name: str, days: Days) -> Iterator[Claim]:
        frame, side, amount = self.frame, self.side, self.amount
        if len(days) == 1 and not (side.has("mean", "median") and self.time and not self.time.is_definite):
            yield Value(name, days, amount)
            if amount.bound and side.number and {"the", "their"} & set(side.number.text.split()):
                yield Value(name, days, replace(amount, bound=""))  # "less than the 452 minutes of day 1"
            return
        speakers = (side,) if side.role == "also" else (side, frame.sides[0])
        said = next((found for speaker in speakers for found in _STATISTICS if speaker.has(found)), None)
        large = frame.context.is_total(amount, name)
        if said == "total" and frame.has("daily") and not large:
            yield Value(name, days, amount, "mean")
        elif said == "mean" and large and side.has("weekly"):
            yield Value(name, days, replace(amount, value=amount.value / 7, step=amount.step / 7), "mean")
        elif said:
            yield Value(name, days, amount, said)
        elif frame.has("range") and len(frame.sides) == 1 and not frame.has("usually") and self._is_width(name):
            yield Value(name, days, amount, "width")
        elif large:
            yield Value(name, days, amount, "total")
        else:
            yield from self._unmarked(name, days)

    def _unmarked(self, name: str, days: Days) -> Iterator[Claim]:
        """A figure for several days, with no word for what it is: their typical level, or one day's reading."""
        frame, time, amount = self.frame, self.time, self.amount
        typical = frame.has("daily", "usually", "every", "flat") or amount.hedged
        arrives = frame.has(*MOVES, "reach")
        period = time is not None and time.is_definite and (len(frame.sides) > 1 or not arrives)
        if not (typical or period):
            yield Value(name, days, amount)
        yield from (Value(name, days, amount, "mean"), Value(name, days, amount, "median"))
        if frame.has("usually", "flat") or (time and time.kind in ("vague", "usual")):
            yield Count(name, days, amount, "most")
        if not amount.hedged and not frame.has("daily", "every") and frame.context.mentions.adds(name):
            yield Value(name, days, amount, "total")
        if (not typical and len(frame.sides) == 1) if period else (arrives and not frame.has("daily")):
            yield Value(name, days, amount)

    def _is_width(self, name: str) -> bool:
        """True in "varied by 3", and false in "fluctuated around 60"."""
        stated = self.frame.context.in_unit(self.amount, name)
        return stated is not None and (stated.value < self.frame.context.extent(name)[0] or not stated.hedged)

    def _counts(self, name: str, days: Days) -> Iterator[Claim]:
        """Claims that some number of the days lie above, below, within or at the figure."""
        frame, amount, tally = self.frame, self.amount, self._tally
        reached = amount.is_point and frame.has("reach")
        tests = [replace(amount, bound=">=", hedged=False)] if reached else []
        tests += [] if reached and amount.unit == "h" else [amount]
        quantifier = next((found for tag, found in _QUANTIFIERS.items() if self._words.has(tag)), None)
        if tally:
            if quantifier == "none":
                tests = [replace(tests[0], bound=_OPPOSITES.get(tests[0].bound, ""))]
            if not frame.has("run"):
                yield from (Count(name, days, test, "count", tally.amounts[0]) for test in tests)
            if frame.has("run") or not tally.has("share"):
                yield from (Count(name, days, test, "run", tally.amounts[0]) for test in tests)
        elif amount.upper is not None and quantifier in (None, "all"):
            exact = frame.has("range") and quantifier is None and not amount.hedged
            yield Range(name, days, *amount.ends, tight=exact)
            if amount.hedged and quantifier is None:
                yield Count(name, days, amount, "most")
        elif quantifier:
            yield Count(name, days, tests[0] if quantifier == "none" else amount, quantifier)
        elif frame.context.is_total(amount, name):
            yield Value(name, days, amount, "total")
        elif frame.has("daily") or amount.hedged:
            yield Value(name, days, amount, "mean")
        elif frame.has(*MOVES, "event", "reach"):
            yield Count(name, days, amount, "some")
        else:
            yield from (Count(name, days, amount, "all"), Value(name, days, amount, "mean"))

    def _is_vague(self, *, guessed: bool) -> bool:
        """Whether the figure may be about something beyond the window: a baseline, a norm or an unnamed past."""
        side, time = self.side, self.time
        if (time is None or guessed) and self.frame.has("past"):
            return True
        if (side.has("mean", "total") and side.has(*EXTREMES)) or (side.says("within") and self.amount.is_point):
            return True  # "the best days averaged 9,000", "within 90 minutes"
        if side.says("±") and not self.frame.uses("sd", "std"):  # perhaps half the range
            return True
        if time is None:
            return (side.has("norm", "among") and not self._tally) or (side.role == "than" and not side.has("mean"))
        if time.is_day and time.is_definite:
            return side.has("mean") and side.role != "than"  # a mean is not of one day
        return time.kind == "usual" or side.has("norm", "among")

    def _alternatives(self, name: str, *, guessed: bool) -> Iterator[Claim]:
        """What the figure says if the grammar has misread the sentence."""
        frame, time, amount = self.frame, self.time, self.amount
        days = (time or frame.context.whole).days
        for other in self._other_times(guessed=guessed):
            yield from self._on(other).meanings(name)
        is_round = amount.value % 1000 == 0 or (amount.unit, amount.step) == ("h", 1)
        exact = amount.is_point and not amount.hedged
        if frame.has("reach") and not self._tally and exact and (is_round or frame.has("event")):  # "hit 10,000"
            yield Value(name, days, replace(amount, bound=">", hedged=True))
        summarised = self.side.has(*STATISTICS, *EXTREMES) or frame.has("tally", "no", "every", "daily", "range")
        if summarised or len(days) == 1:
            return
        if amount.upper is not None:
            yield Count(name, days, amount, "most")
        elif not (time and time.is_definite and amount.is_point and amount.hedged):
            yield Value(name, days, amount)

    def _other_times(self, *, guessed: bool) -> Iterator[When | None]:
        """The sentence's times that no figure of this clause has taken, and others that could be meant."""
        frame, time, context = self.frame, self.time, self.frame.context
        taken = [time, *(side.time for side in frame.sides if side.number)]
        named = dict.fromkeys([*context.sentence_times, *(other for other in self.side.whens if other.options)])
        yield from (other for other in named if other not in taken)
        if guessed or (self.side.has("word") and self.side.has(*STATISTICS) and time):
            yield None
        elif time is None:
            if context.time and context.time.options:
                yield context.time
            if self.amount.step < _PRECISE * self.amount.value and not self.amount.hedged:
                days = context.days  # so exact a match with one of these is no accident
                yield from (when(part) for part in (days[:7], days[-7:], days[-3:]))
            staying = frame.has("every") and not (self.amount.is_point or self._words.says("every", "each"))
            if staying or (frame.has(*MOVES, "past") and not frame.has("no")):
                yield context.calendar.recently([])
        if frame.has("no") and time and time.pivot:  # "not since Friday" leaves Friday out
            yield when(day for day in time.days if day != time.pivot)


def _with_neighbours_unit(frame: Frame, amount: Amount) -> Amount:
    """In "from 5.5 to 7 hours" both figures are in hours."""
    for other in (side.number.amounts[-1] for side in frame.sides if side.number):
        if other.unit and other.value / 4 <= amount.value <= other.value * 4:
            return replace(amount, unit=other.unit)
    return amount
