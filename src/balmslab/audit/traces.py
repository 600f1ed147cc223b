"""The BALMS paper's five faults of a code agent, found in its trace."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from balmslab.audit import code
from balmslab.audit.seen import Figures, seen_by
from balmslab.cases.case import Case
from balmslab.cases.system import STEP_LIMIT, Trace

_GLANCE = 5  # the rows that head() and tail() print
_NOT_FOUND = re.compile(r"NameError: name '(\w+)'|KeyError: '(\w+)'")


@dataclass(frozen=True)
class TraceFault:
    fault: str
    step: int
    detail: str


def trace_faults(case: Case, trace: Trace, rationale: str) -> list[TraceFault]:
    """Each fault with the step that shows it. An agent that runs no loop of code has none."""
    loops = trace.of("loop")
    if not loops:
        return []
    steps = [step | {"tree": code.parse(step["code"])} for step in trace.of("code")]
    faults = [*_silent(steps, loops[0]["repl"]), *_forgotten(steps), *_invented(steps, case), *_slots_as_days(steps)]
    if trace.ended == STEP_LIMIT and (figures := _uncomputed(case, trace, rationale)):
        faults.append(TraceFault("F3", loops[0]["max_steps"] + 1, f"cites {figures}, which no step printed"))
    return sorted(faults, key=lambda fault: (fault.step, fault.fault))


def _silent(steps: list[dict[str, Any]], repl: bool) -> Iterator[TraceFault]:
    """F1. It is no fault to assign a variable that persists, or to notice the silence and print the result next."""
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        body = step["tree"].body
        if step["output"].strip() or step["error"] or not body or (repl and not isinstance(body[-1], ast.Expr)):
            continue
        wanted = ast.unparse(getattr(body[-1], "value", None) or body[-1])
        if not (following and following["output"].strip() and wanted in ast.unparse(following["tree"])):
            yield TraceFault("F1", step["step"], "the code printed nothing, and the agent went on without its result")


def _forgotten(steps: list[dict[str, Any]]) -> Iterator[TraceFault]:
    """F2. A name that no earlier step made is an ordinary mistake."""
    made: dict[str, int] = {}
    for step in steps:
        missing = _NOT_FOUND.match(step["error"] or "")
        if missing and (name := missing[1] or missing[2]) in made:
            yield TraceFault("F2", step["step"], f"{name} was made in step {made[name]}, and is gone")
        if not step["error"]:
            made |= dict.fromkeys(code.defined(step["tree"]), step["step"])


def _invented(steps: list[dict[str, Any]], case: Case) -> Iterator[TraceFault]:
    """F4. A constant that an earlier step printed came from the data, as does a split made after looking at them."""
    printed = ""
    for step in steps:
        known = Figures.of(printed)
        unseen = [name for name in case.channels if not _was_printed(case, name, known)]
        if invented := [f"{c:g}" for c in code.thresholds(step["tree"], unseen) if not known.hold(c, 0.5)]:
            detail = f"compares a channel with {', '.join(invented)}, which came from nowhere"
            yield TraceFault("F4", step["step"], detail)
        printed += step["output"]


def _was_printed(case: Case, name: str, known: Figures) -> bool:
    """Whether the agent has seen how a channel is spread: half its readings or five of them, or both its ends."""
    values = sorted({value for value in case.daily.get(name, np.empty(0))[-case.lookback :].tolist() if value > 0})
    seen = [value for value in values if known.hold(value)]
    ends = len(seen) > 1 and (seen[0], seen[-1]) == (values[0], values[-1])
    return ends or len(seen) >= max(min(len(values) / 2, _GLANCE), 2)


def _slots_as_days(steps: list[dict[str, Any]]) -> Iterator[TraceFault]:
    for step in steps:
        if expression := next(code.slots_as_days(step["tree"]), None):
            yield TraceFault("F5", step["step"], f"{expression} treats sub-day rows as days")


def _uncomputed(case: Case, trace: Trace, rationale: str) -> str:
    """F3. Points of the scale, counts of days and the profile are figures that the agent needs no code for."""
    cited, seen = Figures.of(rationale), seen_by(trace)
    given = {*case.scale.points, *range(case.lookback + 1), *case.profile.values(), *case.items.values()}
    pairs = zip(cited.values, cited.slack, strict=True)
    return ", ".join(f"{value:g}" for value, slack in pairs if value not in given and not seen.hold(value, slack))
