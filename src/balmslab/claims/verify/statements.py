"""From the outcomes of a statement's meanings to one finding."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from balmslab.claims import typed
from balmslab.claims.findings import FAULTS, Finding
from balmslab.claims.typed import Claim, Dimension, Statement
from balmslab.claims.verify import changes, counts, levels
from balmslab.claims.verify.outcome import Outcome, unverifiable
from balmslab.claims.verify.repeats import count_once
from balmslab.errors import UserError
from balmslab.evidence import Series, Window

# Work is counted in days looked at, so that what is refused does not depend on the machine. The most is a few seconds.
_MOST_WORK = 5_000_000
_OVERHEAD = 100
_OPEN = "the words leave its meaning open; on the likeliest"

_Test = Callable[[Claim], Outcome]
_TESTS: dict[type[Claim], Callable[..., Outcome]] = {
    typed.Value: levels.value,
    typed.Attainable: levels.attainable,
    typed.Average: levels.average,
    typed.Readings: levels.readings,
    typed.Intraday: levels.intraday,
    typed.Length: levels.length,
    typed.Range: levels.within,
    typed.Extreme: levels.extreme,
    typed.Level: levels.level,
    typed.Wording: levels.wording,
    typed.Count: counts.count,
    typed.Passage: changes.passage,
    typed.Change: changes.change,
    typed.Contrast: changes.contrast,
    typed.Trend: changes.trend,
    typed.Jump: changes.jump,
    typed.Link: changes.link,
}


def verify(statements: Iterable[Statement], window: Window) -> list[Finding]:
    """A finding for each statement, in the order of the text. One mistake is reported once."""
    found: dict[Finding, Any] = {}
    firsts: dict[int, Finding] = {}
    work, channels = 0, {series.name: series for series in window.channels}

    def test(claim: Claim) -> Outcome:
        nonlocal work
        work += len(window) + _OVERHEAD
        if work > _MOST_WORK:
            raise UserError(f"The text makes too many claims to test on {len(window)} days. Check it in parts.")
        return _test(claim, window, channels)

    for statement in statements:
        finding, claim = _finding(statement, window, test)
        grounds = [firsts[start] for start in statement.rests_on if start in firsts]
        if any(ground.is_fault for ground in grounds):
            finding = Finding(statement.start, statement.end, "unverifiable", "rests on a figure that is refuted")
        elif isinstance(claim, typed.Change | typed.Average) and not claim.days:
            finding = _between_stated_figures(finding, grounds)
        elif (
            finding.is_fault
            and isinstance(claim, typed.Change)
            and any(each.verdict != "supported" for each in grounds)
        ):
            finding = Finding(statement.start, statement.end, "unverifiable", "rests on a figure that went unread")
        if statement.implied and not finding.is_fault:
            continue
        firsts.setdefault(statement.start, finding)
        found[finding] = claim
    return count_once(sorted(found.items(), key=lambda pair: pair[0].start))


def _finding(statement: Statement, window: Window, test: _Test) -> tuple[Finding, Claim | None]:
    """The finding, and the meaning that it is about."""
    if not statement.meanings:
        return Finding(statement.start, statement.end, "unverifiable", statement.reason), None
    tested = []
    for claim in dict.fromkeys(statement.meanings):
        tested.append((claim, outcome := test(claim)))
        if outcome.verdict == "supported":
            if not statement.sure and _could_hold_by_chance(claim):
                outcome = unverifiable(f"{_OPEN}, {outcome.reason}")
            break
    else:
        claim, outcome = tested[0]
        if outcome.verdict in FAULTS and _is_ambiguous(statement, [found for _, found in tested], test):
            outcome = unverifiable(f"{_OPEN}, {outcome.reason}")
    days = claim.before + claim.days if isinstance(claim, typed.Change | typed.Passage) else claim.days
    finding = Finding(
        statement.start,
        statement.end,
        dimension=statement.dimension or _dimension(claim),
        channels=tuple(dict.fromkeys(_channels(claim))) or window.names,
        **outcome._replace(days=tuple(sorted(set(outcome.days or days))))._asdict(),
    )
    return finding, claim


def _could_hold_by_chance(claim: Claim) -> bool:
    """A figure that matches shows that it was read rightly. A bare direction holds of every other misreading."""
    if isinstance(claim, typed.Change):
        return claim.size is None and claim.ends is None
    if isinstance(claim, typed.Gap):
        return claim.number is None and claim.quantifier == "some"
    return isinstance(claim, typed.Trend | typed.Level | typed.Contrast) or (
        isinstance(claim, typed.Link) and claim.amount is None
    )


def _between_stated_figures(finding: Finding, grounds: list[Finding]) -> Finding:
    """A comparison or a mean of the text's own figures is about their days, and needs them to be confirmed."""
    finding = replace(finding, days=tuple(sorted({day for ground in grounds for day in ground.days})))
    if finding.verdict != "unverifiable" and not (grounds and all(each.verdict == "supported" for each in grounds)):
        return replace(finding, verdict="unverifiable", reason=f"{finding.reason}, which could not be confirmed")
    return finding


def _channels(claim: Claim) -> tuple[str, ...]:
    """Those that a claim names. A gap may name none."""
    if isinstance(claim, typed.Link | typed.Contrast):
        return claim.channel, claim.other
    if isinstance(claim, typed.Length):
        return claim.channel, claim.counts
    return (claim.channel,) if claim.channel else ()


def _is_ambiguous(statement: Statement, outcomes: list[Outcome], test: _Test) -> bool:
    """An outcome with a true figure is a near miss; one without could not be computed, and excuses nothing."""
    near_miss = any(outcome.verdict == "unverifiable" and outcome.true is not None for outcome in outcomes)
    return (
        near_miss or not statement.sure or any(test(claim).verdict == "supported" for claim in statement.alternatives)
    )


def _test(claim: Claim, window: Window, channels: dict[str, Series]) -> Outcome:
    names = _channels(claim)
    if absent := next((name for name in names if name not in channels), None):
        said_missing = isinstance(claim, typed.Gap) and claim.quantifier == "all" and not claim.recorded
        reason = f"the window has no channel for {absent.replace('_', ' ')}"
        return Outcome("supported" if said_missing else "unknown_channel", reason)
    if isinstance(claim, typed.SameDay):
        return levels.same_day(claim)
    if isinstance(claim, typed.Attested):
        return levels.attested(claim, window)
    if isinstance(claim, typed.Gap):
        return counts.gap(claim, window)
    if test := _TESTS.get(type(claim)):
        return test(claim, *(channels[name] for name in names))
    return unverifiable("gives no figure or direction that the window can settle")


def _dimension(claim: Claim) -> Dimension:
    match claim:
        case typed.Link():
            return "C4" if claim.delay else "C6"
        case typed.Contrast():
            return "C2" if claim.channel == claim.other else "C6"
        case typed.Change():
            return "C2" if claim.size is None and claim.days else "C3"
        case typed.Passage():
            return "C2" if claim.before else "C3"
        case typed.Value():
            return "C1" if claim.statistic == "reading" else "C2"
        case typed.Count():
            return "C5" if claim.quantifier == "run" else "C2"
        case typed.Length() | typed.Level() | typed.Average():
            return "C2"
        case typed.Range() | typed.Extreme() | typed.Trend() | typed.Jump() | typed.Gap():
            return "C5"
    return "C1"
