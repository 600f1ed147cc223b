"""Claims that days are missing, or that they are recorded."""

from collections.abc import Iterator
from dataclasses import replace

from balmslab.claims.amounts import Amount
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Scope, Stance
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, Phrase, Subject
from balmslab.claims.grammar.readers.saying import days_of, is_placed
from balmslab.claims.lexicon import particles
from balmslab.claims.typed import Count, Gap, Statement
from balmslab.data.channels import VOCABULARY


def read(part: Part, context: Context) -> Iterator[Statement]:
    """With no channel named, it is about all the channels, those of one device, or those last named."""
    if not part.has("missing", "complete", "record", "tally") or not is_placed(part):
        return
    tally = part.find("tally")
    if tally and not part.has("missing", "no") and _counts_records(part, tally):
        yield from _recorded(part, tally, context)
        return
    if not _is_about_gaps(part, context):
        return
    missing = _says_missing(part)
    scope = part.scope if part.has("time") or part.scope.fixed or part.scope.is_day else Scope()
    subjects = part.subjects if part.named or (part.before and not part.has("everything")) else ()
    if missing and not (scope.times or tally or any(not each.feeling for each in part.named)):
        return  # "the missing data" says nothing of which

    def claims(names: tuple[str, ...]) -> tuple[Gap, ...]:
        return tuple(claim for name in names for claim in _meanings(part, scope, name, context, missing=missing))

    sure = part.stance is Stance.FACT and len(part.strange()) <= 1 and not part.has("usually", "except")
    sure = sure and (scope.fixed or not (context.restricted or scope.times)) and (missing or not part.strange())
    part.taken.update(each for each in part.phrases if not each.has("number"))
    if not subjects or part.borrowed:
        names = tuple(name for subject in subjects for name in subject.names if name in context.present)
        every = part.has("everything") or not (missing or tally)
        carried = tuple(series.name for subject in context.said.subjects if (series := context.series(subject)))
        worn = part.says("wearable", "watch", "tracker", "fitbit", "worn")
        sources = ("wearable",) if worn else ("",) if every else ("", "wearable", "phone")
        whole = tuple(replace(claim, source=source) for source in sources for claim in claims(("",)))
        some = tuple(name for name in context.present if not worn or _is_worn(name))
        others = (*whole, *claims(carried if every else some))
        yield Statement(*part.span, claims(names) or whole + claims(() if every or worn else carried), others, sure)
        return
    for subject in subjects:
        names = _names(subject, context)
        # "Calls were absent" may mean that there were none.
        zeros = [Count(name, days, Amount(0), "some") for name in names for days in days_of(scope, name, context)]
        known = bool(names) and names[0] in context.present
        yield Statement(
            *part.span,
            claims(names),
            zeros if missing and not part.says("data", "missing", "reading") else (),
            sure and known,
        )


def _is_worn(name: str) -> bool:
    return name not in VOCABULARY or VOCABULARY[name].source == "wearable"


def _names(subject: Subject, context: Context) -> tuple[str, ...]:
    present = tuple(name for name in subject.names if name in context.present)
    return (present if subject.loose else present[:1]) or subject.names[:1]


def _is_about_gaps(part: Part, context: Context) -> bool:
    """True of "day 4 is missing", "nothing was logged" and "the record is complete"."""
    if part.has("number", *MOVES, *COMPARISONS):
        return False
    rare = any(context.mentions.is_rare(name, context.window) for each in part.named for name in each.names)
    if rare and not part.says("missing", "data"):
        return False  # "no naps were recorded" and "the absence of naps" count naps
    if part.has("missing", "complete"):
        return not part.uses("gap") or part.has("time", "tally", "record", "no")
    if part.following and not (part.following.links.phrases or part.has("time")):  # "the logs show no | naps"
        return False
    if rare:
        return False
    described = part.has("high", "low", "flat", "change", "notable", *EXTREMES)
    return part.has("record") and (part.has("no") or part.says(*particles("all"))) and not described


def _counts_records(part: Part, tally: Phrase) -> bool:
    """True of "the 11 available reports" and "recorded on 12 of 14 days"."""
    if tally.amounts[0].out_of:
        return part.has("record") and not part.has("number")
    counted = part.figure is None or part.has("mean", "median", "range") or len(part.figure.amounts) > 1
    followed = not part.figure and part.following is not None and part.following.links.uses("with", "when", "where")
    return (
        counted
        and not followed
        and not part.has("run", *MOVES)
        and (tally.has("record") or bool(tally.subjects) or tally.text.endswith("readings"))
    )


def _recorded(part: Part, tally: Phrase, context: Context) -> Iterator[Statement]:
    scope = part.scope if part.has("time") else Scope()
    names = [name for subject in part.subjects for name in _names(subject, context)] or list(context.present)
    claims = tuple(
        Gap(name, days, "count", tally.amounts[0], recorded=True)
        for name in names
        if name in context.present
        for days in days_of(scope, name, context)
    )
    part.taken.add(tally)
    total = (
        tally.has("record", "share") or part.uses("the", "only", "all", "across", "over", "there") or part.has("only")
    )
    sure = part.stance is Stance.FACT and total and not (part.strange(tally.start) or context.restricted)
    sure = sure and not (context.chosen and tally.amounts[0].value <= 3)
    chosen = any(each.figure and not each.figure.amounts[0].is_point for each in part.earlier())
    sure = sure and (bool(part.named) or (part.uses("n") and len(part.subjects) == 1 and not chosen))
    yield Statement(tally.start, tally.end, claims, sure=sure and not part.scope.is_day)


def _says_missing(part: Part) -> bool:
    cue = part.find("missing")
    if cue is None:
        return part.has("no")
    return not any(each.has("no") and (each.start < cue.start or each.text == "none") for each in part.phrases)


def _meanings(part: Part, scope: Scope, name: str, context: Context, *, missing: bool) -> Iterator[Gap]:
    tally = part.find("tally")
    definite = bool(scope.times) and scope.times[0].is_definite
    for days in days_of(scope, name, context):
        if tally and missing:
            yield Gap(name, days, "count", tally.amounts[0])
            yield from [] if tally.has("share") else [Gap(name, days, "run", tally.amounts[0])]
        elif tally:
            yield Gap(name, days, "count", tally.amounts[0], recorded=True)
        elif missing:
            days = days if scope.times else days[:-1] or days  # the target day is seldom complete
            all_of_them = definite and (len(days) < 7 or part.has("every", "no") or bool(scope.times[0].ends))
            whole = bool(name) and name not in context.present
            yield Gap(name, days, "all" if whole or (all_of_them and not part.has("sometimes")) else "some")
        else:
            yield Gap(name, days, "none")
