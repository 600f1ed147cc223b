"""Rises, falls, comparisons and their sizes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, neighbour
from balmslab.claims.grammar.phrase import COMPARISONS, MOVES, Phrase, Subject
from balmslab.claims.grammar.readers.figures import statistic_of
from balmslab.claims.grammar.readers.saying import days_of, direction, is_placed, is_plain, say
from balmslab.claims.grammar.readers.sides import Pair, Side, pair_of
from balmslab.claims.typed import Change, Claim, Days, Statement, Summary, Trend, Value

_WAYS = (*MOVES, *COMPARISONS)
_RECENT = 3


def read(part: Part, context: Context) -> Iterator[Statement]:
    if (
        not part.has("size", "flat", *_WAYS)
        or not is_placed(part)
        or part.has("derived", "variability", "spread", "range")
    ):
        return
    cues = [each for each in part.phrases if each.has("flat", *_WAYS) and each not in part.taken]
    size = part.find("size")
    if size in part.taken or not (cues or size):
        return
    for subject in part.subjects:
        pair = pair_of(part, subject, context)
        if _is_readable(part, cues, pair):
            statement = _Direction(part, cues, size, subject, pair, context).statement()
            if statement.meanings:
                part.taken.update(filter(None, [*cues, size, part.find("tally") if not part.figure else None]))
                for side in filter(None, pair[:2]):
                    side.part.taken.update(each for each in side.part.phrases if each.when)
                yield statement


def _is_readable(part: Part, cues: list[Phrase], pair: Pair) -> bool:
    """Not if it only describes a noun ("longer sleep argues against it"), or compares with something unknown."""
    if before := pair.before:
        known = before.scope.times or before.amount
        return (
            bool(known)
            and is_placed(before.part)
            and is_placed(pair.after.part)
            and not before.part.has("norm", "general")
        )
    if pair.after.part.role == "to" and not pair.after.part.figure:  # "back to its first-week level"
        return False
    if part.has("size"):
        return True
    if part.figure and not part.figure.amounts[0].is_point and not part.has("flat"):  # "fell below 6 hours"
        part.taken.update(cues if part.figure in part.taken else ())
        return False
    noun = neighbour(part, cues[0], 1)
    describes = noun.has("channel") and cues[0].has(*COMPARISONS, "flat")
    describes = describes or (noun in part.strange() and not part.phrases[0].has("channel") and not cues[0].has(*MOVES))
    compares = cues[0].has(*COMPARISONS) and not cues[0].has(*MOVES) and not part.has("gradual", "stepwise", "run")
    dated = bool(pair.after.scope.times) and not pair.after.scope.is_whole
    return (dated and part.has("time") and not noun.has("word")) or not (describes or (compares and not dated))


@dataclass
class _Direction:
    part: Part
    cues: list[Phrase]
    size: Phrase | None
    subject: Subject
    pair: Pair
    context: Context

    def statement(self) -> Statement:
        part, (after, before, end) = self.part, self.pair
        stated = [side for side in (after, before) if side and side.part.figure and side.stated]
        return say(
            part,
            self.subject,
            self.context,
            self._meanings,
            self._alternatives,
            amount=self.size.amounts[0] if self.size else None,
            level=False,
            sure=self._is_sure(),
            span=(part.span[0], max(end, part.span[1]) if end > part.span[0] else part.span[1]),
            rests_on=tuple(side.part.span[0] for side in stated),
        )

    def _is_sure(self) -> bool:
        part, (after, before, _) = self.part, self.pair
        if self.size and not is_plain(part, self.size):
            return False
        if before and before.amount and after.amount:
            return not part.has("no")
        strange = len(part.strange()) + (len(before.part.strange()) if before and before.part is not part else 0)
        if strange > 1 + bool(part.named and part.has("time")) or (
            before and before.part.role and before.part.strange()
        ):
            return False
        if not before and (self._has_loose_time() or not self._is_predicated()):
            return False
        if self.context.restricted and not (after.scope.fixed and after.scope.is_day):
            return False
        if any(each.links.has("except") or each.links.uses("then") for each in self.context.parts) and not part.has(
            "time"
        ):
            return False
        if part.has("flat") and (part.figure or part.brackets or part.has("usually")):  # its figures say what it means
            return False
        return (after.scope.fixed or not after.scope.times) and not (
            part.borrowed and not part.has("time", "it", "size") and not before
        )

    def _is_predicated(self) -> bool:
        """Whether the direction is said of the channel, unlike in "reduced sleep" or "sleep is an area for improvement"."""
        part, channel = self.part, self.part.find("channel")
        if self.size or channel is None or not self.cues:
            return True
        cue = self.cues[0]
        if part.has("habit") and not part.has("time"):
            return False
        if cue.start > channel.start:
            return not part.strange(channel.start, cue.start) or part.scope.is_day
        return neighbour(part, cue, 1, ("gradual",)).text in ("in", "of") or (
            part.has("time") and cue is not part.phrases[0]
        )

    def _has_loose_time(self) -> bool:
        """Whether the sentence names a time that nothing else accounts for, which may be what is compared with."""
        own = self.pair.after.scope.times[:1]
        bare = (each for each in self.context.parts if each is self.part or not (each.figure or each.named))
        return any(time not in own and time.kind != "whole" for each in bare for time in each.whens)

    def _way(self, name: str) -> int | None:
        way = direction(self.cues, _WAYS, self.subject, self.context.mentions.better(name))
        return 0 if way is None and self.part.has("flat") and not self.part.has(*_WAYS) else way

    def _change(self, name: str, days: Days, before: Days, way: int | None) -> Change:
        after, earlier, _ = self.pair
        ends = (earlier.amount, after.amount) if earlier and earlier.amount and after.amount else None
        statistics = (_summary(earlier or after), _summary(after))
        emphasis = self.part.has("strongly") - self.part.has("slightly")
        size = self.size.amounts[0] if self.size else None
        return Change(name, days, before, way, size, statistics, ends, emphasis)

    def _meanings(self, name: str) -> Iterator[Claim]:
        part, (after, before, _), way = self.part, self.pair, self._way(name)
        if way is None and not (self.size and not part.has(*MOVES, *COMPARISONS)) and not _is_ratio(self.size):
            return
        if part.has("no"):
            if way and not before and part.has(*MOVES) and not after.scope.is_day and not self.size:
                stepwise = part.has("stepwise") or part.uses("any")
                yield from (Trend(name, days, way, stepwise, denied=True) for days in self._days(after, name)[:1])
            return
        listed = part.figure.amounts if part.figure and part.figure.has("chain") else ()
        if listed and way and not (before or self.size or part.has("brief")):  # "eased (4 → 3 → 2)"
            yield Change(name, (), (), way, ends=(listed[0], listed[-1]))
            return
        if before and before.amount and after.amount:
            yield self._change(name, (), (), way)
            if not self.size:
                return
        if before:
            yield from self._compared(name, after, before, way)
        else:
            yield from self._alone(name, after, way)

    def _days(self, side: Side, name: str) -> list[Days]:
        return days_of(side.scope, name, self.context)

    def _compared(
        self, name: str, after: Side, before: Side, way: int | None, *, every: bool = False
    ) -> Iterator[Claim]:
        """Only the likeliest days of a vague time confirm a bare direction."""
        if not before.scope.times:
            return
        for earlier in self._likeliest(before, name, every):
            if after.scope.times and not after.scope.is_whole:
                options = self._likeliest(after, name, every)
            elif before.scope.is_whole:
                options = [self.context.recorded(name, self.context.days)[-1:]] if every else []
            else:
                options = [self.context.days[earlier[-1] :], self.context.recorded(name, self.context.days)[-1:]]
                options = options[::-1] if len(earlier) == 1 else [options[0], self.context.other_than(earlier)]
            for days in filter(None, options):
                rest = tuple(day for day in earlier if day not in days)
                yield from (self._change(name, days, each, way) for each in (earlier, rest) if each and each != days)
                if self.size and len(days) == len(earlier) > 1 and not self.part.has("daily", "mean"):
                    yield replace(self._change(name, days, earlier, way), statistics=("total", "total"))
        if before.part is after.part and way and not self.size:  # "rose from Monday to Friday"
            yield from (Trend(name, days, way) for days in days_of(self.part.scope, name, self.context)[:1])

    def _likeliest(self, side: Side, name: str, every: bool) -> list[Days]:
        options = self._days(side, name)
        return options if every or self.size else options[: 1 + side.scope.times[0].trailing]

    def _alone(self, name: str, after: Side, way: int | None, *, every: bool = False) -> Iterator[Claim]:
        """With nothing to compare with: a day against the one before, a span in itself or against the rest."""
        part, context, tally = self.part, self.context, self.part.find("tally")
        if (
            way
            and not self.size
            and (part.has("stepwise", "run") or (part.has("every") and part.says("each", "every")))
        ):
            run = int(tally.amounts[0].value) if tally else None
            for days in self._days(after, name):
                ongoing = run and part.uses("has", "have") and not part.has("time")
                latest = context.recorded(name, days)[-(run or 0) - 1 :]
                yield Trend(name, latest if ongoing else days, way, stepwise=True, run=run)
            return
        if tally:
            return
        options = self._likeliest(after, name, every) if after.scope.times else [context.days]
        for days in options:
            earlier = context.days[: days[0] - 1]
            moves = part.has(*MOVES, "flat", "gradual") or bool(self.size and not part.has(*COMPARISONS))
            if len(days) == 1:
                previous = context.recorded(name, earlier)[-1:] if moves else context.other_than(days)
                yield from [self._change(name, days, previous, way)] if previous and way != 0 else ()
                continue
            if self.size and part.has("gradual") and part.has("daily") and way:
                slope = self.size.amounts[0]
                yield Value(name, days, replace(slope, value=way * slope.value), "slope")
            if self.size and moves:
                yield from (self._change(name, *ends, way) for ends in _ends(context.recorded(name, days)))
            elif moves and way is not None and not after.amount and not after.part.role:
                yield Trend(name, days, way)
                if len(days) <= _RECENT + 1 and len(recorded := context.recorded(name, days)) > 1:
                    yield self._change(name, recorded[-1:], recorded[:1], way)
            if (
                way != 0
                and not part.says("trend")
                and (against := earlier if moves and earlier else context.other_than(days))
            ):
                yield self._change(name, days, against, way)
                yield from [self._change(name, days, earlier[-len(days) :], way)] if earlier and self.size else ()

    def _alternatives(self, name: str) -> Iterator[Claim]:
        part, context, (after, before, _), way = self.part, self.context, self.pair, self._way(name)
        if way and self.subject.sign < 0 and not self.subject.feeling and after.amount:
            # Beside its figures, "stress rose" may be about the number, even where a higher one means less stress.
            yield from (replace(each, direction=-way) for each in self._meanings(name) if isinstance(each, Change))
        if before:
            if not (before.amount and after.amount and not self.size):
                yield from self._compared(name, after, before, way, every=True)
            return
        yield from self._alone(name, after, way, every=True)
        recorded = context.recorded(name, context.days)
        if after.scope.is_day:
            for days in self._days(after, name):
                earlier = context.days[: days[0] - 1]
                yield from (
                    self._change(name, days, each, way) for each in (earlier, earlier[-1:], earlier[-_RECENT:]) if each
                )
        if self.size and part.has("time") and part.uses("up", "down"):  # "down 11 on the first week"
            for days in self._days(after, name):
                later = context.days[days[-1] :]
                yield from (
                    self._change(name, each, days, way) for each in (later[:1], later[-len(days) :], later) if each
                )
        if after.scope.is_day or (self.size and part.has("gradual") and part.has("daily")):
            return
        if self.size:
            yield from (self._change(name, *ends, way) for ends in _moves(recorded))
            slope = self.size.amounts[0]
            yield Value(name, context.days, replace(slope, value=(way or 1) * slope.value), "slope")
            yield Value(name, context.days, self.size.amounts[0], "width")
        elif way and not after.scope.times and not _is_continuous(part) and len(recorded) > _RECENT:
            for count in (1, _RECENT):  # "has dropped" may be said of the last days alone
                yield replace(self._change(name, recorded[-count:], recorded[:-count], way), emphasis=1)
            if part.has("brief"):
                yield Trend(name, context.days, 0)
                yield Trend(name, context.days, -way)


def _ends(days: Days) -> list[tuple[Days, Days]]:
    """The end and the start of a span: its last and first day, half or week."""
    counts = {1, len(days) // 2, *([7] if len(days) >= 14 else [])}
    return [(days[-count:], days[:count]) for count in sorted(counts) if 0 < count < len(days)]


def _moves(days: Days) -> list[tuple[Days, Days]]:
    return [((day,), (earlier,)) for earlier, day in zip(days[-30:], days[-30:][1:], strict=False)] + [
        (days[-1:], days[:-1])
    ] * (len(days) > 1)


def _summary(side: Side) -> Summary:
    statistic = statistic_of(side.part)
    return statistic if statistic in ("median", "total") else "mean"  # type: ignore[return-value]


def _is_ratio(size: Phrase | None) -> bool:
    return size is not None and size.amounts[0].unit == "ratio"


def _is_continuous(part: Part) -> bool:
    """Whether it speaks of a lasting drift: "is rising", "a steady decline"."""
    return part.has("gradual") or any(each.has(*MOVES) and each.text.endswith("ing") for each in part.phrases)
