"""How many days have some value, or none."""

from balmslab import evidence
from balmslab.claims.amounts import Amount
from balmslab.claims.typed import Count, Days, Gap, Quantifier
from balmslab.claims.verify.outcome import Outcome, name_days, other_unit, too_few, unverifiable
from balmslab.data.channels import VOCABULARY
from balmslab.evidence import Series, Window


def count(claim: Count, series: Series) -> Outcome:
    amount = claim.amount.in_unit_of(series)
    recorded = evidence.readings(series, claim.days)
    if amount is None:
        return other_unit(series)
    if not recorded:
        return too_few(series, claim.days)
    if (
        claim.number
        and claim.number.value > len(claim.days)
        and not claim.number.unit
        and len(claim.days) < len(series)
    ):
        return unverifiable(f"counts more days than there are in {name_days(claim.days)}")
    hits = evidence.days_where(series, amount.holds, claim.days)
    holds, true = _how_many(claim.quantifier, claim.number, hits, len(recorded))
    if claim.quantifier == "run":
        fact = f"the longest run with {series.label} {amount} is {true} ({name_days(evidence.longest(hits))})"
    else:
        fact = f"{series.label} is {amount} on {len(hits)} of the {len(recorded)} recorded in {name_days(claim.days)}"
    stated = claim.number.value if claim.number else None
    if holds is None:
        return unverifiable(fact)
    if holds:
        deciding = tuple(evidence.longest(hits)) if claim.quantifier == "run" else hits
        return Outcome("supported", fact, stated, true, days=deciding or None)
    claimed = claim.number or {"few": "just a few"}.get(claim.quantifier, claim.quantifier)
    return Outcome("wrong_arithmetic", f"{fact}, not {claimed}", stated, true)


def gap(claim: Gap, window: Window) -> Outcome:
    channels = [window[claim.channel]] if claim.channel else [s for s in window.channels if _is_from(s, claim.source)]
    if not channels or not claim.days:
        return unverifiable("there is nothing that could be missing")
    for series in channels:
        missing = evidence.missing_days(series, claim.days)
        counted = tuple(evidence.readings(series, claim.days)) if claim.recorded else missing
        holds, true = _how_many(claim.quantifier, claim.number, counted, len(claim.days))
        stated = claim.number.value if claim.number else None
        fact = f"{series.label} is missing on {name_days(evidence.missing_days(series))}"
        if holds is None:
            return unverifiable(fact)
        if claim.number and counted:
            fact = f"{series.label} is {'recorded' if claim.recorded else 'missing'} on {true} days"
            if not holds:
                return Outcome("wrong_arithmetic", f"{fact}, not {claim.number}", stated, true)
        number = true if claim.number else None
        if not holds:
            if claim.quantifier == "all":
                fact += f", and recorded on {name_days(evidence.readings(series, claim.days))}"
            return Outcome("missing_as_value", fact, stated, number)
    return Outcome(
        "supported",
        fact if claim.channel else f"this holds for every {claim.source or 'sensor'} channel",
        stated,
        number,
    )


def _is_from(series: Series, source: str) -> bool:
    """Self-reports come from no device."""
    return not series.scale and source in ("", VOCABULARY[series.name].source if series.name in VOCABULARY else "")


def _how_many(quantifier: Quantifier, number: Amount | None, hits: Days, out_of: int) -> tuple[bool | None, int]:
    """Whether the hits bear out the quantifier, or None if that is a matter of taste; and the true number."""
    if number is not None and number.unit == "%":
        return number.holds(100 * len(hits) / out_of), round(100 * len(hits) / out_of)
    if number is not None:
        exact = Amount(number.value, step=2 if number.hedged else 0.1, bound=number.bound, upper=number.upper)
        if quantifier != "run":
            return exact.holds(len(hits)), len(hits)
        lengths = [len(run) for run in evidence.runs(hits)] or [0]
        return any(map(exact.holds, lengths)) or (None if max(lengths) > number.value else False), max(lengths)
    share = len(hits) / out_of
    verdicts = {
        "all": share == 1,
        "none": share == 0,
        "some": share > 0,
        "most": None if 0.4 < share <= 0.5 else share > 0.5,
        "few": None if 0.3 < share < 0.5 else share <= 0.3,
    }
    return verdicts.get(quantifier), len(hits)
