"""From the outcomes of a statement's meanings to one finding."""

from collections.abc import Callable, Iterable
from typing import Any

from balmslab.claims import typed
from balmslab.claims.findings import FAULTS, Finding
from balmslab.claims.typed import Claim, Dimension, Statement
from balmslab.claims.verify import changes, levels
from balmslab.claims.verify.outcome import Outcome, name_days, unverifiable
from balmslab.errors import UserError
from balmslab.evidence import Series, Window

# Work is counted in days looked at, so that what is refused does not depend on the machine. The most is a few seconds.
_MOST_WORK = 5_000_000
_OVERHEAD = 100

_Test = Callable[[Claim], Outcome]
_TESTS: dict[type[Claim], Callable[[Any, Series], Outcome]] = {
    typed.Value: levels.value,
    typed.Range: levels.within,
    typed.Count: levels.count,
    typed.Extreme: levels.extreme,
    typed.Wording: levels.wording,
    typed.Passage: changes.passage,
    typed.Change: changes.change,
    typed.Trend: changes.trend,
    typed.Jump: changes.jump,
}


def verify(statements: Iterable[Statement], window: Window) -> list[Finding]:
    """A finding for each statement, in the order of the text. One mistake is reported once."""
    findings: dict[Finding, None] = {}
    last_fault, work = -1, 0
    channels = {series.name: series for series in window.channels}

    def test(claim: Claim) -> Outcome:
        nonlocal work
        work += len(window) + _OVERHEAD
        if work > _MOST_WORK:
            raise UserError(f"The text makes too many claims to test on {len(window)} days. Check it in parts.")
        return _test(claim, window, channels)

    for statement in statements:
        finding = _finding(statement, window, test)
        if statement.implied and (not finding.is_fault or last_fault > statement.start):
            continue
        last_fault = finding.end if finding.is_fault else last_fault
        findings[finding] = None
    return sorted(findings, key=lambda finding: finding.start)


def _finding(statement: Statement, window: Window, test: _Test) -> Finding:
    if not statement.meanings:
        return Finding(statement.start, statement.end, "unverifiable", "could not be read as a claim about the window")
    tested = []
    for claim in dict.fromkeys(statement.meanings):
        tested.append((claim, outcome := test(claim)))
        if outcome.verdict == "supported":
            break
    else:
        claim, outcome = tested[0]
        if outcome.verdict in FAULTS and _is_ambiguous(statement, [found for _, found in tested], test):
            outcome = unverifiable(f"can be read in more than one way; on the likeliest, {outcome.reason}")
    days = claim.before + claim.days if isinstance(claim, typed.Change | typed.Passage) else claim.days
    return Finding(
        statement.start,
        statement.end,
        dimension=statement.dimension or _dimension(claim),
        channels=_channels(claim) or window.names,
        days=tuple(sorted(set(days))),
        **outcome._asdict(),
    )


def _channels(claim: Claim) -> tuple[str, ...]:
    """Those that a claim names. A gap may name none."""
    if isinstance(claim, typed.Link):
        return claim.channel, claim.other
    return (claim.channel,) if claim.channel else ()


def _is_ambiguous(statement: Statement, outcomes: list[Outcome], test: _Test) -> bool:
    """An outcome with a true figure is a near miss; one without could not be computed, and excuses nothing."""
    near_miss = any(outcome.verdict == "unverifiable" and outcome.true is not None for outcome in outcomes)
    return (
        near_miss or not statement.sure or any(test(claim).verdict == "supported" for claim in statement.alternatives)
    )


def _test(claim: Claim, window: Window, channels: dict[str, Series]) -> Outcome:
    for name in _channels(claim):
        if name and name not in channels:
            return Outcome("unknown_channel", f"the window has no channel for {name.replace('_', ' ')}")
    if isinstance(claim, typed.Gap | typed.Count) and _overcounts(claim):
        return unverifiable(f"counts more days than there are in {name_days(claim.days)}")
    if isinstance(claim, typed.Gap):
        return levels.gap(claim, window)
    if isinstance(claim, typed.Link):
        return changes.link(claim, channels[claim.channel], channels[claim.other])
    if test := _TESTS.get(type(claim)):
        return test(claim, channels[claim.channel])
    return unverifiable("gives no figure or direction that the window can settle")


def _overcounts(claim: typed.Gap | typed.Count) -> bool:
    """No writer counts five days among three, so the days have been misread."""
    return claim.number is not None and not claim.number.unit and not 0 <= claim.number.value <= len(claim.days)


def _dimension(claim: Claim) -> Dimension:
    match claim:
        case typed.Link():
            return "C4" if claim.delay else "C6"
        case typed.Change():
            return "C2" if claim.size is None else "C3"
        case typed.Passage():
            return "C2" if claim.before else "C3"
        case typed.Value():
            return "C1" if claim.statistic == "reading" else "C2"
        case typed.Count():
            return "C5" if claim.quantifier == "run" else "C2"
        case typed.Range() | typed.Extreme() | typed.Trend() | typed.Jump() | typed.Gap():
            return "C5"
    return "C1"
