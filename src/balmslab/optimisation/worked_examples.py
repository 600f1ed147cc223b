"""Examples for a model that is too weak to write a good one: its own inputs, with an answer worked by code."""

from collections.abc import Sequence
from typing import Any

import dspy

from balmslab.agents.grounded.facts import CITED, gather
from balmslab.audit.seen import Figures, had_grounds
from balmslab.backbones.engine import attempt
from balmslab.cases.case import Case
from balmslab.claims import check
from balmslab.evidence.cases import window_of


def top_up(compiled: dspy.Module, plain: dspy.Module, examples: Sequence[dspy.Example], wanted: int) -> None:
    """Give each step of ``compiled`` that writes a rationale ``wanted`` examples, as far as the cases allow."""
    for step, untaught in zip(compiled.predictors(), plain.predictors(), strict=True):
        for example in examples if "reasoning" in step.signature.output_fields else ():
            if len(step.demos) >= wanted:
                break
            with dspy.context(trace=[]):
                attempt(plain, case=example.case)
                calls = [(inputs, answer) for called, inputs, answer in dspy.settings.trace if called is untaught]
            for inputs, answer in calls[-1:]:
                known = any(inputs.items() <= dict(demo).items() for demo in step.demos)
                if not known and (reasoning := _rationale(example.case, inputs)):
                    worked = dict(answer) | {"reasoning": reasoning, "score": type(answer.score)(example.label)}
                    step.demos = [*step.demos, dspy.Example(augmented=True, **inputs, **worked)]


def _rationale(case: Case, inputs: dict[str, Any]) -> str:
    """True facts that follow from what the step was shown. Any other would teach it to guess."""
    window, seen = window_of(case), Figures.of("\n".join(map(str, inputs.values())))
    facts = [fact.text for fact in gather(window, [])]
    borne_out = [text for text in facts if all(had_grounds(claim, window, seen) for claim in check(text, window))]
    return " ".join(borne_out[:CITED]) if len(borne_out) >= CITED else ""
