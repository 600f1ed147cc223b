"""The one interface of baselines and agents: fit on training cases, then a case in and a prediction out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balmslab.cases.batch import Batch, OneCase
from balmslab.cases.case import Case
from balmslab.cases.folds import Training

STEP_LIMIT = "step limit"  # how a trace ends when the agent was made to answer


@dataclass
class Trace:
    """How a prediction came about: model calls, retrievals and code steps in order, and why it ended."""

    events: list[dict[str, Any]] = field(default_factory=list)
    ended: str = ""

    def add(self, kind: str, **details: Any) -> None:
        """Record an event. The details must be plain JSON values."""
        self.events.append({"kind": kind, **details})

    def of(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["kind"] == kind]


@dataclass(frozen=True, eq=False)
class Prediction:
    """A system's answer to one case.

    Attributes:
        value: A point of the scale, or None where the system failed.
        estimate: The real number behind the value, if there is one. AUROC ranks cases by it.
        distribution: The probability of each point of the scale, for a system that gives one.
        rationale: The system's explanation.
        failure: Why there is no value.
        fallback: What stood in for the system's own method on this case, and why.
        trace: An agent's model calls, retrievals and code steps.

    >>> balmslab.Prediction(3.0, estimate=3.2, rationale="Sleep was as usual.").value
    3.0
    """

    value: float | None
    estimate: float | None = None
    distribution: NDArray[np.float64] | None = None
    rationale: str = ""
    failure: str = ""
    fallback: str = ""
    trace: Trace | None = None


class System(ABC):
    """Anything on the leaderboard. For each fold: ``fit(training)``, then ``predict(case)`` for each of its cases.

    A subclass defines ``predict``, which returns a ``Prediction``, and ``fit`` if it has anything to learn.

    Attributes:
        needs_history: Set it to True to run only on tracks with ``+history``.
        reads_sensors: Set it to False to spare it the control in which every reading is missing.

    >>> class Middle(balmslab.System):
    ...     def predict(self, case):
    ...         return balmslab.Prediction(float(case.scale.nearest(case.scale.middle)))
    """

    needs_history = False
    reads_sensors = True

    def fit(self, training: Training) -> None:  # noqa: B027 (most systems have nothing to learn)
        """Learn from a fold's training cases, replacing what an earlier fold taught."""

    @abstractmethod
    def predict(self, case: Case) -> Prediction: ...


class BatchSystem(System):
    """A system that predicts a whole fold at once. One case is a batch of one, so both ways give the same."""

    @abstractmethod
    def predict_batch(self, batch: Batch) -> list[Prediction]: ...

    def predict(self, case: Case) -> Prediction:
        return self.predict_batch(OneCase(case))[0]
