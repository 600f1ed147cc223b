"""The claims that one figure makes, and those that it might make on days that it does not name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from balmslab.claims import typed
from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, neighbour
from balmslab.claims.grammar.phrase import EXTREMES, MOVES, STATISTICS
from balmslab.claims.grammar.readers.saying import days_of
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Claim, Count, Days, Quantifier, Statistic, Value
from balmslab.evidence import CLOCK

_QUANTIFIERS: dict[str, Quantifier] = {"rarely": "few", "usually": "most", "sometimes": "some", "every": "all"}


@dataclass
class StatedLevel:
    """A part's figure as a reading, a ``statistic``, a range or a threshold."""

    part: Part
    amount: Amount
    statistic: Statistic | None
    context: Context

    def meanings(self, name: str) -> Iterator[Claim]:
        part, context = self.part, self.context
        if hour := part.find("hour"):
            days = days_of(part.scope, name, context)[0] if part.scope.times else context.days[-1:]
            cumulative = hour.has("by") and context.mentions.adds(name)
            if len(days) == 1:
                yield typed.Intraday(name, days, self.amount, hour.amounts[0].value, cumulative)
            return
        for days in self._meant(name):
            yield from self._claims(name, days)
        if figures := tuple(amount for each in self.averaged if each.figure for amount in each.figure.amounts):
            yield typed.Average(name, (), self.amount, figures)

    @property
    def averaged(self) -> list[Part]:
        """The parts that list the figures of which this may be the mean: "rated 3, 3 and 2, averaging 2.67"."""
        part = self.part
        if self.statistic != "mean" or part.has("time") or part.role or part.named:
            return []
        stated = [each for each in part.earlier() if each.figure and each.subjects == part.subjects]
        listed = [each for each in stated if each.figure and each.figure.amounts[1:]]
        singles = [each for each in stated if each.scope.is_day]
        return listed[:1] or (singles if len(singles) > 1 else [])

    def alternatives(self, name: str) -> Iterator[Claim]:
        """A figure that no day and no stretch has is false whichever days were meant."""
        amount, context, scope = self.amount, self.context, self.part.scope
        named = days_of(scope, name, context)
        if amount.unit == "h" and amount.step == 0.1 and amount.value % 1 == 0.5:  # "6.5 hours" may be to the half hour
            yield from replace(self, amount=replace(amount, step=0.25, worded=True)).meanings(name)
        if self.statistic and self.statistic != "mean":
            spans = (
                named
                if scope.fixed and not context.excepted
                else [*named, context.days, context.days[:-1], *self._nearby()]
            )
            yield from (Value(name, days, amount, self.statistic) for days in spans if len(days) > 1)
            if context.restricted and self.statistic != "spread":
                yield typed.Attainable(name, context.days, amount)
        elif not amount.is_point and not self.statistic:
            yield from self._looser(name, named)
        elif not self._is_pinned and (scope.is_day or not self._counts_events(name)):
            yield from self._other_statistics(name, named)
            yield from self._other_days(name)

    @property
    def _kind(self) -> str:
        return self.part.scope.times[0].kind if self.part.scope.times else "whole"

    @property
    def _quantifier(self) -> Quantifier | None:
        said = (kind for cue, kind in _QUANTIFIERS.items() if self.part.has(cue))
        return "none" if self.part.is_negated else next(said, None)

    @property
    def _is_pinned(self) -> bool:
        """True of the 4 in "on Friday stress dropped from 4 to 2", which is the reading before Friday's."""
        part, head = self.part, self.part.head
        first = head.find("time", "channel", *MOVES)
        fronted = first is not None and first.has("time") and not head.figure
        if self.amount.unit in (CLOCK, "h:mm") and not head.has(*MOVES):  # "in bed from 23:04 to 06:53"
            return False
        return part.role == "from" and not part.scope.times and fronted and head.scope.is_day and head.scope.fixed

    @property
    def _happened(self) -> bool:
        """Whether the words say only that the figure was reached at some time: "dipped to 78", "a 5 last week"."""
        part = self.part
        if part.figure is None or part.has("daily"):
            return False
        article = neighbour(part, part.figure, -1).text == "a" and not self.amount.unit
        moved = part.head.has(*MOVES) and (part.role or not self.amount.is_point or self._kind == "whole")
        return article or bool(moved) or part.has("reach", "event", *EXTREMES) or part.head.has("brief")

    @property
    def _is_habitual(self) -> bool:
        """True of "your REM sleep is 52 minutes" with no day in hand. It is of the latest day or of all."""
        part, context = self.part, self.context
        present = part.uses(*particles("present")) and part.uses(*particles("owners"))
        dated = any(time.is_day for each in (*context.parts, *context.said.parts) for time in each.whens)
        return present and not (dated or part.borrowed or self._happened)

    def _counts_events(self, name: str) -> bool:
        """True of "3 naps", a total, since most days have none."""
        mentions = self.context.mentions
        rare = mentions.is_rare(name, self.context.window) and not mentions.counter(name)
        return rare and not self.part.has("daily", "mean") and not self.part.phrases[0].text.startswith("one")

    def _counts_lengths(self, name: str) -> bool:
        """True of "3 naps", where the window has only their minutes."""
        timed = name in self.context.present and self.context.window[name].unit in ("min", "h")
        counted = self.part.figure is not None and bool(self.part.figure.subjects) and not self.amount.unit
        return timed and counted and self.context.mentions.is_rare(name, self.context.window)

    def _meant(self, name: str) -> list[Days]:
        """With no time of its own, a mean may be the window's, and one end of a change lies beside the other."""
        part, head, context = self.part, self.part.head, self.context
        found = days_of(part.scope, name, context)[: 2 if self._kind == "usual" else None]
        if part.scope.is_day and part.figure and neighbour(part, part.figure, -1, ("plain",)).has("mean", "median"):
            found.insert(0, context.days)  # "yesterday was near the average of 416"
        elif part.has(*STATISTICS) and not part.has("time"):
            found += [context.days, context.days[-7:]] if part.has("weekly") else [context.days]
        if (
            (context.restricted or context.chosen)
            and not part.scope.fixed
            and (self.statistic or self.amount.upper is not None)
        ):
            found += context.recalled()
        if name in context.mentions.sleep.names and part.says("before") and not part.has("daily", *STATISTICS):
            found += [(time.pivot,) for time in part.whens if time.pivot]  # the night before a day is dated by it
        if part.scope.times:
            return found
        if self._is_pinned:
            day = days_of(head.scope, name, context)[0][0]
            return [context.recorded(name, context.days[: day - 1])[-1:] or context.days]
        other = part.following if part.role == "from" else part.previous if part.role == "to" else None
        if other and other.scope.times and other.scope.times[0].options:
            days = days_of(other.scope, name, context)[0]
            return [(context.days[: days[0] - 1] if part.role == "from" else context.days[days[-1] :]) or context.days]
        if not part.role or not head.scope.times or head.scope.is_day:
            return found
        if head.figure and part.role != "to":
            return [*found, context.other_than(head.scope.times[0].days) or context.days]
        return found if part.role == "than" else [*days_of(head.scope, name, context), *found]

    def _claims(self, name: str, days: Days) -> Iterator[Claim]:
        part, amount, quantifier = self.part, self.amount, self._quantifier
        counts = self.context.mentions.counter(name)
        eventful = tuple(day for day in days if counts and self.context.window[counts].recorded.get(day))
        if amount.is_point and quantifier and (quantifier == "none" or part.has("reach")):  # "never reached 7 hours"
            yield Count(name, days, replace(amount, bound=">="), quantifier)
            yield from [Count(name, days, replace(amount, bound="<="), "none")] if quantifier == "none" else ()
        elif len(days) == 1:
            yield Count(name, days, amount, "none") if quantifier == "none" else Value(name, days, amount)
        elif self.statistic:
            yield from [typed.Length(name, days, amount, counts)] if counts and self.statistic == "mean" else ()
            yield Value(name, days, amount, self.statistic)
        elif amount.upper is not None and quantifier in (None, "all"):
            yield typed.Range(name, eventful or days, amount, tight=part.has("range") and not quantifier)
        elif not amount.is_point:
            yield Count(name, days, amount, quantifier or ("some" if self._happened else "all"))
            yield from [Count(name, eventful, amount, quantifier)] if eventful and quantifier in ("all", "most") else ()
            yield from [Value(name, days, amount, "mean")] if part.has("daily") and quantifier != "none" else ()
        else:
            yield from self._point(name, days)

    def _point(self, name: str, days: Days) -> Iterator[Claim]:
        """One figure for several days, with no word for which statistic it is."""
        part, amount, context, quantifier = self.part, self.amount, self.context, self._quantifier
        rating = context.is_rated(name) and amount.step == 1
        if self._kind == "listed" and quantifier in (None, "all"):
            yield typed.Readings(name, days, (amount,) * len(days))
        elif quantifier and (rating or not amount.hedged):
            yield Count(name, days, amount, quantifier)
        if rating and (quantifier or self._kind == "listed"):
            yield from [Value(name, days, amount, "mode")] if quantifier == "most" else ()
            return
        if counts := context.mentions.counter(name):
            yield typed.Length(name, days, amount, counts)
        elif self._counts_lengths(name):
            yield Count(name, days, Amount(0, step=0.1, bound=">"), "count", amount)
            return
        # "From 23 to 72 over the week" ends on a day, however large the figure. "From 23 last week" is of two spans.
        arrives = part.role == "to" and self._kind == "whole" and not (part.previous and part.previous.whens)
        if (context.is_total(amount, name) and not arrives) or self._counts_events(name):
            yield Value(name, days, amount, "total")
            return
        mean, reading = Value(name, days, amount, "mean"), Value(name, days, amount)
        if self._kind == "exact" and part.role and part.has("time"):  # "down from ~430 the week before"
            yield from (mean, reading) if self._happened and not amount.hedged else (mean,)
        elif self._happened or self._kind == "vague" or (part.is_end and self._kind == "whole"):
            yield from (reading, mean)
        else:
            yield mean
        if part.has("usually", "flat") or self._kind == "usual":
            yield Value(name, days, amount, "median")
        if not (part.scope.times or part.role or rating or quantifier or part.has("daily") or context.restricted):
            yield Value(name, context.recorded(name, days)[-1:] or days, amount)  # as things stand: the latest reading

    def _other_statistics(self, name: str, named: list[Days]) -> Iterator[Claim]:
        part, amount, context = self.part, self.amount, self.context
        kinds: list[Statistic] = ["reading", "mean", "median"]
        kinds += ["total"] if context.mentions.adds(name) else []
        if self._kind == "usual" and not part.scope.is_day:
            yield typed.Attainable(name, context.days, amount, typical=not part.has("mean"))
            kinds = ["mean", "median"]
        elif part.has("mean") or (self._kind == "listed" and context.is_rated(name)):
            kinds = []
        elif part.has("daily") or (self._is_habitual and self._kind == "whole"):
            kinds = kinds[1:]
        for days in (days for days in named if len(days) > 1):
            yield from (Value(name, days, amount, kind) for kind in kinds)
            if part.has("every") and part.strange() and not self.statistic:  # "every day cleared 6,500"
                yield from (Count(name, days, replace(amount, bound=bound), "all") for bound in (">=", "<="))

    def _other_days(self, name: str) -> Iterator[Claim]:
        part, amount, context, days = self.part, self.amount, self.context, self.context.days
        latest = context.recorded(name, days)[-1:] or days
        borrowed = part.scope.fixed and not (part.has("time") or part.host or context.is_rated(name))
        if borrowed or any(time.readings or not time.is_definite for time in part.scope.times):
            named = [each for other in context.parts for time in other.whens for each in time.options[:2]]
            yield from (Value(name, each, amount, "mean") for each in (latest, days, *named))
        if context.excepted and self.statistic:
            yield Value(name, days, amount, "mean")
        if part.scope.fixed and not part.scope.is_whole:
            return
        if context.restricted and not (part.scope.fixed or self.averaged):
            yield typed.Attainable(name, days, amount)
        elif self.statistic or part.has("daily"):
            cue = part.find(*STATISTICS)
            if cue and part.figure and cue.start > part.figure.start and not context.is_rated(name):
                yield Value(name, latest, amount)  # "355 min, in line with the average"
            singles = [time.days for each in context.parts for time in each.whens if time.is_day and time.options]
            if "mean" in context.window[name].label.lower():  # a channel such as "mean heart rate"
                yield from (Value(name, each, amount) for each in (latest, *singles))
            spans = [days[:-1] or days, *(() if part.scope.fixed else self._nearby())]
            yield from (Value(name, each, amount, "mean") for each in spans)
        else:
            yield Value(name, latest if self._is_habitual else days, amount)
            stretches = (days, days[: len(days) // 2], days[len(days) // 2 :], days[:7], days[-7:], days[-3:])
            yield from (Value(name, each, amount, "mean") for each in (*self._nearby(), *stretches) if each)

    def _looser(self, name: str, named: list[Days]) -> Iterator[Claim]:
        """A threshold or a round range with no "always" may hold of most days or the mean; with no days, of any."""
        part, amount, context = self.part, self.amount, self.context
        insists = part.is_negated or part.has("every", "range")
        rough = amount.bound or all(end.is_round for end in amount.ends)
        strict = insists or part.has("usually", "rarely") or not rough
        if not part.scope.fixed and (
            context.restricted or part.scope.times or part.is_end or (amount.bound and not strict)
        ):
            if amount.bound or not strict:
                yield Count(name, context.days, amount, "some")
            else:
                yield typed.Readings(name, context.days, amount.ends, complete=False)
        if not (insists or amount.bound):  # "a typical 79-80" need not take in every day
            yield from (typed.Readings(name, days, amount.ends, complete=False) for days in named)
        for days in () if part.scope.times or part.has("range") else self._nearby():
            quantifier: Quantifier = "none" if part.is_negated else "all"
            yield Count(name, days, amount, quantifier) if amount.bound else typed.Range(name, days, amount, False)
        for days in named if not strict or (context.is_rated(name) and not insists) else ():
            yield Count(name, days, amount, "most" if len(days) < 7 or not amount.bound else "some")
            yield Value(name, days, amount, "mean")

    def _nearby(self) -> list[Days]:
        """The spans that this sentence and the last one name."""
        said = self.context.said
        times = [time for part in (*self.context.parts, *said.parts) for time in part.whens]
        spans = [days for time in times for days in time.options[:2] if len(days) > 1]
        return [*spans, said.days] if len(said.days) > 1 else spans
