"""What the model is asked: to look things up, to forecast and explain, and to mend what was faulty."""

from typing import Annotated, Any

import dspy
from pydantic import Field

from balmslab.agents.grounded.forecast import band_names
from balmslab.agents.grounded.tools import MOST_LOOKUPS, TOOLS, Lookup
from balmslab.data.scale import Scale

_MOST_EVIDENCE = 5
_RULES = (
    "Write no figure yourself. Write a reference in its place, which will be filled in: {CHANNEL@5} for a channel's "
    "value on day 5, {CHANNEL@2-6} for its mean over days 2 to 6, {CHANNEL@usual} for its usual level. Name the "
    'channel and the day in words too, as in "Steps were {steps@5} on day 5, against a usual {steps@usual}." '
    "Each sentence is checked against the data. Give no diagnosis and no advice."
)
_EVIDENCE = "three to five short sentences, each one fact that bears on the answer, with references for its figures"
_Sentences = Annotated[list[str], Field(max_length=_MOST_EVIDENCE)]


class _Shown(dspy.Signature):
    task: str = dspy.InputField()
    person: str = dspy.InputField()
    record: str = dspy.InputField()
    prior: str = dspy.InputField()


class Ask(_Shown):
    """You estimate how a person felt from their wearable and phone data. First, look up what else you need to know."""

    lookups: Annotated[list[Lookup], Field(max_length=MOST_LOOKUPS)] = dspy.OutputField(
        desc=f"up to {MOST_LOOKUPS}, on any days from day 1. The tool {TOOLS}"
    )


class Repair(dspy.Signature):
    __doc__ = f"You correct sentences that you wrote about a person's data. {_RULES}"

    record: str = dspy.InputField()
    looked_up: str = dspy.InputField()
    faults: str = dspy.InputField()
    sentences: _Sentences = dspy.OutputField(desc="a corrected sentence for each faulty one")


def forecasting(scale: Scale, cot: bool) -> Any:
    """With chain of thought the explanation comes before the probabilities, and without it after them."""
    names = band_names(scale)
    percents = Annotated[list[Annotated[int, Field(ge=0, le=100)]], Field(min_length=len(names), max_length=len(names))]
    chances = f"your own chance in percent of each answer, in this order: {', '.join(names)}. They add up to 100"
    forecast = [("probabilities", percents, chances)]
    explanation = [
        ("evidence", _Sentences, _EVIDENCE),
        ("interpretation", str, "one sentence, with no figures, on what the evidence suggests about the target day"),
    ]
    signature = _Shown.with_instructions(f"You estimate how a person felt from their wearable and phone data. {_RULES}")
    signature = signature.append("looked_up", dspy.InputField(), type_=str)
    for name, kind, description in explanation + forecast if cot else forecast + explanation:
        signature = signature.append(name, dspy.OutputField(desc=description), type_=kind)
    return signature
