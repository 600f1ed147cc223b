"""What the baselines that read sensors share."""

import copy
from dataclasses import replace
from typing import Self

import numpy as np

from balmslab.baselines.features.reports import Population, Reports, describe_reports
from balmslab.cases.batch import Batch, OneCase
from balmslab.cases.case import Case
from balmslab.cases.folds import Training
from balmslab.cases.system import BatchSystem, Prediction
from balmslab.errors import UserError

_MOST_CASES = 20_000  # that are trained on


class SensorModel(BatchSystem):
    """A fitted baseline. With ``sensors=False`` it is its own control, which reads all but the channels."""

    def __init__(self, sensors: bool = True) -> None:
        self.reads_sensors = sensors

    def without_sensors(self) -> Self:
        control = copy.copy(self)
        control.reads_sensors = False
        return control

    def predict(self, case: Case) -> Prediction:
        return self.predict_batch(self._aligned(case))[0]

    def _prepare(self, training: Training) -> tuple[Training, Reports]:
        """Learn the population, and give the cases to train on with their reports."""
        training = training.thinned(_MOST_CASES)
        tables = training.of_reports(describe_reports)
        self._scale, self._items = training.scale, training.items
        self._daily, self._slots = (training.channels[: (n := training.daily_channels)], training.channels[n:])
        self._population = Population(tables, training.labels, training.scale)
        return training, self._population.read(tables)

    def _reports(self, batch: Batch) -> Reports:
        return self._population.read(batch.of_reports(describe_reports))

    def _aligned(self, case: Case) -> OneCase:
        """The case with the channels of the training cases: one that it lacks is missing, and a new one is unread."""
        if not np.array_equal(case.scale.points, self._scale.points) or list(case.items) != self._items:
            raise UserError(f"The model was fitted on another target or track than that of case {case.id}.")
        no_days = np.full(case.lookback, np.nan)
        no_slots = np.full_like(next(iter(case.slots.values()), no_days[:, None]), np.nan)
        daily = {name: case.daily.get(name, no_days) for name in self._daily}
        return OneCase(replace(case, daily=daily, slots={name: case.slots.get(name, no_slots) for name in self._slots}))
