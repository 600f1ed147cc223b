"""The two things that a change or a comparison holds against each other."""

from itertools import takewhile
from typing import NamedTuple

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, Subject


class Side(NamedTuple):
    """Some days, and the part that speaks of them."""

    part: Part
    scope: Scope
    stated: bool = True  # whether the part's figure is this side's

    @property
    def amount(self) -> Amount | None:
        figure = self.part.figure if self.stated else None
        single = figure is not None and len(figure.amounts) == 1 and figure.amounts[0].is_point
        return figure.amounts[0] if figure and single and not self.part.has("spread", "tally") else None


class Pair(NamedTuple):
    """``after`` is what is said to be higher or lower. With no ``before``, the text does not say than what."""

    after: Side
    before: Side | None = None
    end: int = 0

    @property
    def sides(self) -> list[Side]:
        return [self.after, self.before] if self.before else [self.after]


def pair_of(part: Part, subject: Subject, context: Context) -> Pair:
    """The sides of the direction or the size that a part states."""
    roles = _roles(part) or _fronted(part)
    own = _own(part, subject, context)
    if "from" in roles and "to" in roles:
        return _pair(_side(roles["to"], context), _side(roles["from"], context))
    if "to" in roles and part.has("flat"):  # "similar to Monday"
        return _pair(own, _side(roles["to"], context))
    if "to" in roles:
        sequel = part.links.uses("then", "before") and own.part is not part  # "fell to 16, then rose to 36"
        return _pair(_side(roles["to"], context), own if part.figure or sequel else None)
    if other := roles.get("than") or roles.get("from"):
        return _pair(own, _side(other, context))
    time = part.scope.times[0] if part.scope.times else None
    if (
        time
        and time.ends
        and time.kind != "listed"
        and part.has("time")
        and (part.has("size") or not part.has(*COMPARISONS))
    ):
        first, last = (Side(part, Scope((end,), part.scope.fixed), stated=False) for end in time.ends)
        return _pair(last, first)
    return _spelt_out(part, subject, context) or _restated(part, subject, context) or Pair(own, None, part.span[1])


def _pair(after: Side, before: Side | None) -> Pair:
    return Pair(after, before, max(side.part.span[1] for side in (after, before) if side))


def _roles(part: Part) -> dict[str, Part]:
    """The "from", "to" and "than" that follow a part, or that open its bracket."""
    roles: dict[str, Part] = {}
    for later in part.later():
        if (
            not later.role
            or later.role in roles
            or later.links.uses("but", "while", ";")
            or (later.role == "than" and roles)
        ):
            break
        if later.role == "than" and later.links.has("fresh"):
            break
        roles[later.role] = later
        if later.has(*MOVES, *COMPARISONS):
            break
    if roles or (not part.figure and any(time.ends for time in part.whens)):
        return roles
    return {inner.role: inner for inner in reversed(part.brackets[:2]) if inner.role}


def _fronted(part: Part) -> dict[str, Part]:
    """Reads "compared with yesterday, HRV is down"."""
    before = part.previous
    if before is None or before.previous or before.links.uses("comparing"):  # "comparing A with B" has both sides
        return {}
    return {before.role: before} if before.role in ("than", "from") else {}


def _own(part: Part, subject: Subject, context: Context) -> Side:
    """The part itself, or the figure that it comments on, as in "447 min last night, well above the mean"."""
    compared = part.following is not None and bool(part.following.role)
    if part.figure or part.named or any(time.kind != "whole" or not compared for time in part.whens):
        return Side(part, part.scope)
    earlier = [each for each in part.earlier() if each.figure and each.role not in ("from", "than")]
    if not part.before and part.has("it"):
        earlier = [each for each in reversed(context.said.parts) if each.figure and each.role not in ("from", "than")]
    if earlier and any(map(subject.meets, earlier[0].subjects)):
        return _side(earlier[0], context)
    return Side(part, part.scope)


def _side(part: Part, context: Context) -> Side:
    """A statistic with no time is that of the window, and "the peak" is its day."""
    if part.has("time") and part.role == "than":
        return Side(part, Scope(part.scope.times[:1], part.scope.fixed), len(part.scope.times) == 1)
    if part.has(*STATISTICS) and not part.has("time") and (part.role == "than" or not part.scope.times):
        return Side(part, Scope((context.whole,), fixed=not context.restricted), len(part.scope.times) < 2)
    return Side(part, part.scope)


def _spelt_out(part: Part, subject: Subject, context: Context) -> Pair | None:
    """The figures that follow a change and show it: "improved (74 → 61)", "rose: 373 in week 1 but 468 in week 2"."""
    first = next(iter(part.brackets), None) or part.following
    if part.figure or first is None or first.role or not (first.host is part or first.links.uses(":", "—", ",")):
        return None
    second = first.following
    if second is None or not all(_is_bare(each, subject) for each in (first, second)):
        return None
    if second.role == "to":
        return _pair(_side(second, context), _side(first, context))
    *_, last = second, *takewhile(lambda each: each.is_listed and _is_bare(each, subject), second.later())
    return _in_order(first, last, context) if part.has(*MOVES) else None


def _restated(part: Part, subject: Subject, context: Context) -> Pair | None:
    """The two figures before a size that restates them: "from 58 to 67, a rise of 9"."""
    if not part.has("size") or part.figure or any(time.kind != "whole" for time in part.whens):
        return None
    before = context.parts[: context.parts.index(part)]
    stated = [each for each in (*(context.said.stated if part.has("it", "change") else ()), *before) if each.figure]
    stated = [each for each in stated if any(map(subject.meets, each.subjects)) and not each.has(*EXTREMES, "spread")]
    if len(stated) < 2:
        return None
    first, second = stated[-2:]
    if second.role in ("than", "from") and not (part.has(*MOVES) and _in_order(first, second, context)):
        return Pair(_side(first, context), _side(second, context), part.span[1])
    found = _in_order(first, second, context) or _pair(_side(second, context), _side(first, context))
    return found._replace(end=part.span[1])


def _is_bare(part: Part, subject: Subject) -> bool:
    return bool(part.figure) and any(map(subject.meets, part.subjects)) and not part.has(*MOVES, *COMPARISONS)


def _in_order(first: Part, second: Part, context: Context) -> Pair | None:
    if not all(
        each.scope.times and each.scope.times[0].options and not each.scope.is_whole for each in (first, second)
    ):
        return None
    before, after = sorted((first, second), key=lambda each: each.scope.times[0].days[-1])
    return _pair(_side(after, context), _side(before, context))
