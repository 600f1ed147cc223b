"""Claims that days are missing, or that none are."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.clauses import Clause
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import COMPARISONS, MOVES, When
from balmslab.claims.typed import Claim, Count, Gap, Statement


def is_about_gaps(clause: Clause) -> bool:
    """True of "day 4 is missing", "nothing was logged" and "the record is complete"."""
    if clause.has("number", *MOVES, *COMPARISONS):
        return False
    described = clause.has("high", "low", "max", "min", "flat", "change", "notable")
    counts_records = clause.has("record") and clause.has("no", "every", "share") and not described
    return counts_records or clause.has("missing", "complete")


def gaps(clause: Clause, context: Context, *, sure: bool) -> Iterator[Statement]:
    """With no channel named, a gap in any channel bears the claim out, and completeness takes all of them."""
    shares_time = context.time_is_near and clause.link.text in ("which", "(", ",", "with", "when")
    time = next(iter(clause.whens), context.time if shares_time else None) or context.whole
    missing, counted = _says_missing(clause), clause.has("tally")
    subjects = clause.subjects or (context.subjects if context.subject_is_near and not clause.has("everything") else ())
    unknown = sum(phrase.has("word") for phrase in clause.phrases)
    explicit = clause.has("missing") and (bool(subjects) or clause.has("record", "tally") or not unknown)
    understood = explicit or unknown <= bool(subjects) + (time.is_definite and not clause.has("missing"))
    sure = sure and understood and not clause.has("usually") and (missing or counted or not unknown)
    sure = sure and (missing or bool(subjects) or not counted or clause.has("share") or time.kind == "whole")

    def claims(names: tuple[str, ...]) -> tuple[Claim, ...]:
        return tuple(claim for name in names for claim in _meanings(clause, name, time, missing=missing))

    if not subjects:
        every = clause.has("everything") or not (missing or counted)
        carried = tuple(series.name for subject in context.subjects if (series := context.series(subject)))
        yield Statement(*clause.span, claims(("",) if every else context.present), claims(carried), sure)
    for subject in subjects:
        if names := tuple(name for name in subject.names if name in context.present):
            # "Calls were absent" may mean that there were none.
            zeros = tuple(Count(name, days, Amount(0), "some") for name in names for days in time.options if missing)
            yield Statement(*clause.span, claims(names), zeros, sure and (time.is_definite or counted or not missing))


def _says_missing(clause: Clause) -> bool:
    cue = clause.find("missing")
    if cue is None:
        return clause.has("no")
    return not any(p.has("no") and (p.start < cue.start or p.text == "none") for p in clause.phrases)


def _meanings(clause: Clause, name: str, time: When, *, missing: bool) -> Iterator[Claim]:
    tally = clause.find("tally")
    for days in time.options:
        if tally and missing:
            yield Gap(name, days, "count", tally.amounts[0])
            if not tally.has("share"):
                yield Gap(name, days, "run", tally.amounts[0])
        elif tally:
            recorded = tally.amounts[0]
            whole = 100 if recorded.unit else len(days)
            yield Gap(name, days, "count", replace(recorded, value=whole - recorded.value))
        elif missing:
            all_of_them = time.is_definite and (len(days) < 7 or clause.has("every")) and not clause.has("sometimes")
            yield Gap(name, days, "all" if all_of_them else "some")
        else:
            yield Gap(name, days, "none")
