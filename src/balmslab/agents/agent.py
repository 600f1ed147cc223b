"""A DSPy module on a backbone, as a system on the leaderboard."""

import copy
import inspect
import numbers
from typing import Any, Self

import dspy
import numpy as np

from balmslab import plugins
from balmslab.agents import AGENTS
from balmslab.backbones.engine import Decoding, ModelClient, answer_or_failure, using
from balmslab.cases.case import Case
from balmslab.cases.folds import Training
from balmslab.cases.system import Prediction, System, Trace
from balmslab.data.scale import Scale
from balmslab.errors import UserError
from balmslab.sandbox.on_demand import OnDemand


class Agent(System):
    """Whatever goes wrong with one reply is a failed prediction, with its trace. ``predict`` is safe in threads."""

    def __init__(self, module: dspy.Module, client: ModelClient, decoding: Decoding) -> None:
        self.module, self._client, self._decoding = module, client, decoding
        self._fitting = Trace()

    @property
    def learns(self) -> bool:
        return hasattr(self.module, "fit")

    def through(self, client: ModelClient) -> Self:
        """The same agent, as it is fitted now, with its calls going to another client."""
        other = copy.copy(self)
        other._client = client
        return other

    def fit(self, training: Training) -> None:
        if self.learns:
            self._fitting = Trace()
            with using(self._client, self._decoding, self._fitting):
                self.module.fit(training)

    def predict(self, case: Case) -> Prediction:
        trace = Trace(self._fitting.of("shared"))
        with using(self._client, self._decoding, trace):
            answer, failure = answer_or_failure(self.module, case=case)
        if failure:
            return _failed(failure, trace)
        score, scale = getattr(answer, "score", None), case.scale
        if isinstance(score, bool) or not isinstance(score, numbers.Real) or not scale.min <= float(score) <= scale.max:
            return _failed(f"score off the scale: {score!r}", trace)
        trace.ended = trace.ended or "answered"
        rationale = str(answer.get("reasoning") or answer.get("rationale") or "")
        value, fallback = float(scale.nearest(float(score))), str(answer.get("fallback") or "")
        distribution = answer.get("distribution")
        if not isinstance(distribution, np.ndarray) or distribution.shape != (scale.size,):
            return Prediction(value, float(score), rationale=rationale, fallback=fallback, trace=trace)
        return Prediction(value, float(distribution @ scale.points), distribution, rationale, "", fallback, trace)


def build_agent(name: str, scale: Scale, cot: bool = False) -> dspy.Module:
    """The DSPy program behind an agent, to look at. To score one, list it in a run's ``agents``.

    Args:
        name: As in params.
        scale: The target's.
        cot: Whether it reasons before it answers.

    >>> program = balmslab.build_agent("health_llm", balmslab.Scale(min=1, max=5), cot=True)
    >>> list(program.answer.signature.fields)
    ['task', 'person', 'window', 'reasoning', 'score']
    """
    return build(name, scale=scale, cot=cot, sandbox=OnDemand())


def build(name: str, **offered: Any) -> dspy.Module:
    """A copy of an instance, or a class's, given whichever of the ``offered`` arguments its constructor asks for."""
    make = plugins.load("agent", name, AGENTS)
    if isinstance(make, dspy.Module):
        return make.deepcopy()
    if not (isinstance(make, type) and issubclass(make, dspy.Module)):
        raise UserError(f"The agent {plugins.label(name)!r} must be a subclass of dspy.Module, or an instance of one.")
    return make(**{key: offered[key] for key in wanted_by(make) if key in offered})


def wanted_by(agent: type) -> list[str]:
    """The names of the arguments that an agent's constructor asks for."""
    return list(inspect.signature(agent.__init__).parameters)  # type: ignore[misc]


def _failed(why: str, trace: Trace) -> Prediction:
    trace.ended = "failed"
    return Prediction(None, failure=why, trace=trace)
