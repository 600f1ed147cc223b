"""Health-LLM: the whole window in one prompt."""

import dspy

from balmslab.agents.answer import answerer
from balmslab.agents.wording import describe_person, describe_task, describe_window
from balmslab.cases.case import Case
from balmslab.data.scale import Scale

_TABLE = "one row a day, oldest first"


class ReadWindow(dspy.Signature):
    """You estimate how a person felt from their wearable and phone data."""

    task: str = dspy.InputField()
    person: str = dspy.InputField()
    window: str = dspy.InputField(desc="one value a day, oldest first; NaN is a missing day")


class HealthLLM(dspy.Module):
    def __init__(self, scale: Scale, cot: bool = False) -> None:
        self.answer = answerer(ReadWindow, scale, cot)

    def forward(self, case: Case) -> dspy.Prediction:
        shown = {"task": describe_task(case), "person": describe_person(case), "window": describe_window(case)}
        if case.variant == "dated_table":
            return self.answer(signature=self.answer.signature.with_updated_fields("window", desc=_TABLE), **shown)
        return self.answer(**shown)
