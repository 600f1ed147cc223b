"""The step that every agent ends with: a score on the target's scale, with or without chain of thought."""

from typing import Annotated, Any, Literal

import dspy
from pydantic import Field

from balmslab.data.scale import Scale

_MOST_CHOICES = 21
# DSPy's own description asks for a plan, to which small models reply with lifestyle advice.
_REASONING = "a few sentences that cite the channels, days and values that decide the score"


def answerer(signature: type[dspy.Signature], scale: Scale, cot: bool) -> dspy.Module:
    """Make the step that ends an agent.

    Args:
        signature: The instructions and input fields.
        scale: The target's scale, to which the score is held.
        cot: Whether to ask for ``reasoning`` before the score.

    Returns:
        A ``dspy.Predict`` with the fields of ``signature``, and a ``score`` as its last output.

    >>> import dspy
    >>> class Estimate(dspy.Signature):
    ...     window: str = dspy.InputField()
    >>> list(balmslab.answerer(Estimate, balmslab.Scale(min=1, max=5), cot=True).signature.fields)
    ['window', 'reasoning', 'score']
    """
    scored = signature.append("score", dspy.OutputField(desc=f"from {scale}"), type_=score_type(scale))
    if not cot:
        return dspy.Predict(scored)
    return dspy.Predict(scored.prepend("reasoning", dspy.OutputField(desc=_REASONING), type_=str))


def score_type(scale: Scale) -> Any:
    """A short scale is a list of choices, which constrained decoding enforces everywhere. A wide one is a range."""
    whole = scale.min.is_integer() and scale.step.is_integer()
    kind = int if whole else float
    if scale.size <= _MOST_CHOICES:
        return Literal[tuple(map(kind, scale.points))]
    return Annotated[kind, Field(ge=kind(scale.min), le=kind(scale.max))]
