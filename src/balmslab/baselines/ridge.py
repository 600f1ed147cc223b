"""Ridge regression on the sensors, the profile, the calendar and whatever else the track shows."""

import numpy as np

from balmslab.baselines.effects import Effects, Shifts
from balmslab.baselines.features.reports import Reports
from balmslab.baselines.features.smoothing import SMOOTHERS
from balmslab.baselines.regression import WHOLE, Positions, fit_slopes, inner_folds
from balmslab.baselines.sensor_model import SensorModel
from balmslab.cases.arrays import Array
from balmslab.cases.batch import Batch
from balmslab.cases.folds import Training
from balmslab.cases.system import Prediction
from balmslab.data.scale import Scale

_MIN_CASES = 10


class Ridge(SensorModel):
    """The penalties are chosen by cross-validation inside the training cases. The answer is a point of the scale."""

    def fit(self, training: Training) -> None:
        training, reports = self._prepare(training)
        self._median, self._effects = training.median, None
        if len(training) < _MIN_CASES:
            return
        labels, fold = self._population.standardise(training.labels), inner_folds(training.participants)
        self._effects = Effects(training, reports, labels, sensors=self.reads_sensors)
        shift, columns = _parts(reports, self._effects.held_out)
        self._centre, self._sd = columns.mean(axis=0), np.where((sd := columns.std(axis=0)) > 1e-9, sd, np.inf)
        self._slopes = fit_slopes((columns - self._centre) / self._sd, labels - shift, fold)
        self._intercept = float((labels - shift).mean())
        estimates = self._estimates(reports, self._effects.held_out, fold)
        self._offset = rounding_offset(estimates, training.labels, training.scale)

    def predict_batch(self, batch: Batch) -> list[Prediction]:
        if self._effects is None:
            why = f"training median: under {_MIN_CASES} training cases"
            return [Prediction(self._median, fallback=why)] * len(batch)
        reports = self._reports(batch)
        estimates = self._estimates(reports, self._effects.shifts(batch, reports), np.full(len(batch), WHOLE))
        return list(map(Prediction, batch.scale.nearest(estimates + self._offset).tolist(), estimates.tolist()))

    def _estimates(self, reports: Reports, shifts: Shifts, fits: Positions) -> Array:
        shift, columns = _parts(reports, shifts)
        rest = self._slopes.apply(((columns - self._centre) / self._sd)[:, self._slopes.columns], fits)
        return self._population.mean + self._population.unit * (self._intercept + shift + rest)


def _parts(reports: Reports, shifts: Shifts) -> tuple[Array, Array]:
    """What the sensors and profile add, and the columns that are fitted to the rest."""
    columns = reports.columns
    columns[:, :SMOOTHERS] -= shifts.earlier
    return shifts.now + shifts.level + shifts.profile, columns


def rounding_offset(estimates: Array, labels: Array, scale: Scale) -> float:
    """The median residual, with each label spread evenly over its step. MAE asks for the median, not the mean."""
    spread = scale.step * np.linspace(-0.475, 0.475, 20)[:, None]
    return float(np.median(labels - estimates + spread))
