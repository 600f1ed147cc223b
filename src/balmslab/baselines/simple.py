"""Baselines that read no sensors and have next to nothing to fit."""

import numpy as np

from balmslab.cases.arrays import Array, ReportArrays, padded
from balmslab.cases.batch import Batch
from balmslab.cases.folds import Training
from balmslab.cases.system import BatchSystem, Prediction

NO_TRAINING = "middle of the scale: no training cases yet"


class Median(BatchSystem):
    """The training median: the constant with the lowest MAE."""

    reads_sensors = False

    def fit(self, training: Training) -> None:
        self._constant = Prediction(training.median, fallback="" if len(training) else NO_TRAINING)

    def predict_batch(self, batch: Batch) -> list[Prediction]:
        return [self._constant] * len(batch)


class Mean(Median):
    """The training mean, left as a real number as in the BALMS paper."""

    def fit(self, training: Training) -> None:
        super().fit(training)
        if len(training):
            self._constant = Prediction(float(training.labels.mean()))


class PersonMedian(Median):
    """The median of the person's earlier reports."""

    needs_history = True

    def predict_batch(self, batch: Batch) -> list[Prediction]:
        medians, means = batch.of_reports(self._describe).T
        unknown = Prediction(self._constant.value, fallback="training median: no earlier report")
        answers = zip(batch.scale.nearest(medians).tolist(), means.tolist(), strict=True)
        return [unknown if np.isnan(mean) else Prediction(value, mean) for value, mean in answers]

    @staticmethod
    def _describe(cases: ReportArrays) -> Array:
        labels = np.ma.masked_invalid(padded(cases.labels, cases.labels.shape[1] + 1))
        return np.ma.column_stack([np.ma.median(labels, axis=1), labels.mean(axis=1)]).filled(np.nan)


class Last(PersonMedian):
    """The person's previous report."""

    @staticmethod
    def _describe(cases: ReportArrays) -> Array:
        return padded(cases.labels, 1).repeat(2, axis=1)
