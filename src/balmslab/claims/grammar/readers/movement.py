"""The claims that a rise, a fall or a comparison makes, and those that it might make on days that it does not name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part
from balmslab.claims.grammar.phrase import COMPARISONS, MOVES, Phrase, Subject
from balmslab.claims.grammar.readers.saying import days_of, direction, statistic_of
from balmslab.claims.grammar.readers.sides import Pair, Side
from balmslab.claims.typed import Change, Claim, Days, Summary, Trend, Value
from balmslab.evidence import CLOCK

WAYS = (*MOVES, *COMPARISONS)
_RECENT = 3  # days
_MONTH = 30


@dataclass
class Movement:
    """A part's ``cues`` of direction and its ``size``, about one subject, between the sides of a ``pair``."""

    part: Part
    cues: list[Phrase]
    size: Amount | None
    subject: Subject
    pair: Pair
    context: Context

    def meanings(self, name: str) -> Iterator[Claim]:
        part, (after, before, _), way = self.part, self.pair, self._way(name)
        if way is None and (
            self.size is None or (part.has(*WAYS) and self.size.unit != "ratio" and not self._drifts(name))
        ):
            return
        if part.has("no"):
            if way and part.has(*MOVES) and not (before or after.scope.is_day or self.size):
                stepwise = part.has("stepwise") or part.uses("any")
                yield Trend(name, self._days(after, name)[0], way, stepwise, denied=True)
            return
        chain = part.figure.amounts if part.figure and part.figure.has("chain") else ()
        if chain and way and not (before or self.size or part.has("brief")):  # "eased (4 → 3 → 2)"
            yield Change(name, (), (), way, ends=(chain[0], chain[-1]))
            return
        if self._ends:
            yield self._change(name, (), ())
        if before is None:
            yield from self._alone(name, every=False)
        elif self.size or not self._ends:
            yield from self._compared(name, before, every=False)

    def alternatives(self, name: str) -> Iterator[Claim]:
        (after, before, _), way = self.pair, self._way(name)
        if way and self.subject.sign < 0 and not self.subject.feeling and after.amount:
            # Beside its figures, "stress rose" may be about the number, even where a higher one means less stress.
            yield from (replace(each, direction=-way) for each in self.meanings(name) if isinstance(each, Change))
        if before is None:
            yield from self._alone(name, every=True)
            yield from () if self._is_stepwise or self._is_slope else self._unnamed(name, way)
        elif self.size or not self._ends:
            yield from self._compared(name, before, every=True)

    @property
    def _ends(self) -> tuple[Amount, Amount] | None:
        after, before, _ = self.pair
        if not (before and before.amount and after.amount):
            return None
        alike = all(any(map(each.meets, before.part.subjects)) for each in after.part.subjects)
        return (before.amount, after.amount) if alike else None

    @property
    def _is_stepwise(self) -> bool:
        daily = self.part.has("every") and self.part.says("each", "every")
        return self.size is None and (daily or self.part.has("stepwise", "run"))

    @property
    def _is_slope(self) -> bool:
        """True of "a trend of 24 minutes a day"."""
        return self.size is not None and self.part.says("trend", "slope") and self.part.has("daily")

    def _way(self, name: str) -> int | None:
        if self.part.has("flat") and not self.part.has(*WAYS):
            return 0
        return (
            None if self._drifts(name) else direction(self.cues, WAYS, self.subject, self.context.mentions.better(name))
        )

    def _drifts(self, name: str) -> bool:
        """A time of day that "slips" or "falls" may go either way; only "later" and "earlier" say which."""
        timed = name in self.context.present and self.context.window[name].unit == CLOCK
        return (
            timed
            and not self.part.says("later", "earlier")
            and not any(each.has("signed") for each in self.part.phrases)
        )

    def _change(self, name: str, days: Days, before: Days) -> Change:
        after, earlier, _ = self.pair
        statistics = (_summary(earlier or after), _summary(after))
        emphasis = self.part.has("strongly") - self.part.has("slightly")
        return Change(name, days, before, self._way(name), self.size, statistics, self._ends, emphasis)

    def _days(self, side: Side, name: str, every: bool = True) -> list[Days]:
        """Only the likeliest days of a time confirm a bare direction."""
        options = days_of(side.scope, name, self.context)
        return options if every or self.size else options[:1]

    def _compared(self, name: str, before: Side, *, every: bool) -> Iterator[Claim]:
        after, context = self.pair.after, self.context
        latest = context.recorded(name, context.days)[-1:]
        for earlier in self._days(before, name, every) if before.scope.times else ():
            if after.scope.times and not after.scope.is_whole:
                options = self._days(after, name, every)
            elif before.scope.is_whole:
                options = [latest] if every else []
            elif len(earlier) == 1:
                options = [latest, context.days[earlier[-1] :]]
            else:
                options = [context.days[earlier[-1] :], context.other_than(earlier)]
            for days in filter(None, options):
                rest = tuple(day for day in earlier if day not in days)
                yield from (self._change(name, days, each) for each in (earlier, rest) if each and each != days)
                if self.size and len(days) == len(earlier) > 1 and not self.part.has("daily", "mean"):
                    yield replace(self._change(name, days, earlier), statistics=("total", "total"))
        if before.part is after.part and not self.size and (way := self._way(name)):  # "rose from Monday to Friday"
            yield Trend(name, days_of(self.part.scope, name, context)[0], way)

    def _alone(self, name: str, *, every: bool) -> Iterator[Claim]:
        """With nothing to compare with: a day against the one before, a span in itself or against the rest."""
        part, context, way, tally = self.part, self.context, self._way(name), self.part.find("tally")
        moves = part.has(*MOVES, "flat", "gradual", "change") or bool(self.size and not part.has(*COMPARISONS))
        for days in self._days(self.pair.after, name, every or self._is_stepwise):
            earlier, recorded = context.days[: days[0] - 1], context.recorded(name, days)
            if way and self._is_stepwise:
                run = int(tally.amounts[0].value) if tally else 0
                ongoing = run and part.uses("has", "have") and not part.has("time")
                yield Trend(name, (ongoing and recorded[-run - 1 :]) or days, way, stepwise=True, run=run or None)
            elif tally:
                return
            elif len(days) == 1:
                previous = context.recorded(name, earlier)[-1:] if moves else context.other_than(days)
                yield from [self._change(name, days, previous)] if previous and way != 0 else ()
            else:
                unbroken = moves and days[-1] - days[0] < len(days) + len(context.excepted or ())  # unlike "workdays"
                yield from self._within(name, days, way) if unbroken else ()
                against = earlier if unbroken and earlier else context.other_than(days)
                if against and way != 0 and not part.says("trend", "steadi", "gradual", "progressive"):
                    yield self._change(name, days, against)
                    yield from (
                        [self._change(name, days, earlier[-len(days) :])]
                        if earlier and (self.size or every or part.has("brief"))
                        else ()
                    )

    def _within(self, name: str, days: Days, way: int | None) -> Iterator[Claim]:
        """A move from the start of a span to its end: from its first day, half or week to its last."""
        after, recorded = self.pair.after, self.context.recorded(name, days)
        if self.size and self._is_slope:
            yield Value(name, days, replace(self.size, value=(way or 1) * self.size.value), "slope")
        elif self.size:
            counts = sorted({1, len(days) // 2, 7 if len(days) >= 14 else 1})
            for span in (recorded, days):
                yield from (self._change(name, span[-count:], span[:count]) for count in counts if count < len(span))
        elif way is not None and not after.amount and not after.part.role:
            yield Trend(name, days, way, consistent=way == 0 and self.part.uses("consistent", "stability"))
            if 1 < len(recorded) <= len(days) <= _RECENT + 1 and all(time.is_definite for time in after.scope.times):
                yield self._change(name, recorded[-1:], recorded[:1])

    def _unnamed(self, name: str, way: int | None) -> Iterator[Claim]:
        """Other things that it might be compared with."""
        part, context, scope = self.part, self.context, self.pair.after.scope
        for days in self._days(self.pair.after, name) if scope.times else ():
            earlier, later = context.days[: days[0] - 1], context.days[days[-1] :]
            if earlier and len(days) == 1:
                yield from (self._change(name, days, each) for each in (earlier, earlier[-1:], earlier[-_RECENT:]))
            if later and self.size and part.uses("up", "down"):  # "down 11 on the first week"
                yield from (self._change(name, each, days) for each in (later[:1], later[-len(days) :], later))
        recorded = context.recorded(name, self._days(self.pair.after, name)[0])
        if len(recorded) < 2:
            return
        if self.size and not any(time.pivot or part.says("since") for time in scope.times):
            yield from (self._change(name, (day,), (earlier,)) for earlier, day in pairwise(recorded[-_MONTH:]))
            yield self._change(name, recorded[-1:], recorded[:-1])
            yield Value(name, recorded, replace(self.size, value=(way or 1) * self.size.value), "slope")
            yield Value(name, recorded, self.size, "width")
        elif way and not (scope.times or self.size) and not _is_continuous(part) and len(recorded) > _RECENT:
            for count in (1, _RECENT):  # "has dropped" may be said of the last days alone
                yield replace(self._change(name, recorded[-count:], recorded[:-count]), emphasis=1)
            yield from (Trend(name, recorded, other) for other in (0, -way) if part.has("brief"))


def _summary(side: Side) -> Summary:
    statistic = statistic_of(side.part)
    return "median" if statistic == "median" else "total" if statistic == "total" else "mean"


def _is_continuous(part: Part) -> bool:
    """Whether it speaks of a lasting drift: "is rising", "a steady decline"."""
    return part.has("gradual") or any(each.has(*MOVES) and each.text.endswith("ing") for each in part.phrases)
