"""Any scikit-learn estimator as a baseline, and gradient boosting as one."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.ensemble import HistGradientBoostingRegressor

from balmslab.baselines.effects import Effects, Shifts
from balmslab.baselines.features.reports import Reports, or_zero
from balmslab.baselines.features.sensors import LATEST, PLAIN, WHOLE, Norms, describe_sensors
from balmslab.baselines.regression import inner_folds
from balmslab.baselines.ridge import rounding_offset
from balmslab.baselines.sensor_model import SensorModel
from balmslab.cases.arrays import Array
from balmslab.cases.batch import Batch
from balmslab.cases.folds import Training
from balmslab.cases.system import Prediction
from balmslab.errors import UserError
from balmslab.stats.calibration import quantile

_MIN_CASES = 20
_MOST_CHANNELS = 40
_LAGS = 8


class Estimator(SensorModel):
    """A regressor or classifier on a table of standardised columns, in which a missing value is 0.

    The table has the history, calendar and items that ``ridge`` reads, and each channel's recent deviations from the
    person's own past. The channels' usual levels and the profile are one column each, as ``ridge`` weighs them: an
    estimator that does not know whose each case is would use them to learn its training people by heart.

    Args:
        estimator: It is cloned for each fold. A ``random_state`` of None becomes 0.
        sensors: If False, it is the control, which reads no channel.
    """

    def __init__(self, estimator: Any, sensors: bool = True) -> None:
        super().__init__(sensors)
        self._estimator = estimator

    def fit(self, training: Training) -> None:
        training, reports = self._prepare(training)
        self._median, self._model, self._offset = training.median, None, 0.0
        if len(training) < _MIN_CASES or np.ptp(training.labels) == 0:
            return
        labels, self._channels = self._population.standardise(training.labels), np.zeros(0, np.intp)
        self._effects = Effects(training, reports, labels, sensors=self.reads_sensors)
        if self.reads_sensors and training.channels:
            self._norms = Norms(training.of_sensors(describe_sensors))
            self._channels = self._most_correlated(training)
        self._model = clone(self._estimator)
        seeds = {key: 0 for key, seed in self._model.get_params().items() if "random_state" in key and seed is None}
        try:
            self._fit(self._model.set_params(**seeds), self._table(training, reports, self._effects.held_out), training)
        except (TypeError, ValueError) as error:
            raise UserError(f"{type(self._model).__name__} cannot be fitted to these cases: {error}") from error

    def predict_batch(self, batch: Batch) -> list[Prediction]:
        if self._model is None:
            why = f"training median: under {_MIN_CASES} training cases, or all with one label"
            return [Prediction(self._median, fallback=why)] * len(batch)
        reports, scale = self._reports(batch), batch.scale
        table = self._table(batch, reports, self._effects.shifts(batch, reports))
        if not is_classifier(self._model):
            estimates = np.ravel(self._model.predict(table)).astype(float)
            return list(map(Prediction, scale.nearest(estimates + self._offset).tolist(), estimates.tolist()))
        if not hasattr(self._model, "predict_proba"):
            values = scale.points[self._model.predict(table)].tolist()
            ranks = scale.size == 2 and hasattr(self._model, "decision_function")
            return list(map(Prediction, values, self._model.decision_function(table).tolist() if ranks else values))
        probabilities = np.zeros((len(table), scale.size))
        probabilities[:, self._model.classes_] = self._model.predict_proba(table)
        medians, means = quantile(probabilities, 0.5, scale), probabilities @ scale.points
        return list(map(Prediction, medians.tolist(), means.tolist(), probabilities))

    def _fit(self, model: Any, table: Array, training: Training) -> None:
        classes = np.round((training.labels - training.scale.min) / training.scale.step).astype(int)
        model.fit(table, classes if is_classifier(model) else training.labels)

    def _table(self, batch: Batch, reports: Reports, shifts: Shifts) -> Array:
        parts = [reports.columns, reports.pooled_share, shifts.level, shifts.profile]
        if len(self._channels):
            parts.append(
                self._recent(batch.of_sensors(describe_sensors), self._channels, batch).reshape(len(batch), -1)
            )
        return np.column_stack(parts)

    def _recent(self, tables: Array, channels: Array, batch: Batch) -> Array:
        """Cases by channels by columns."""
        own = tables[:, channels]
        own[:, channels < batch.daily_channels, batch.lookback : LATEST] = np.nan
        return or_zero(self._columns(own, channels))

    def _columns(self, tables: Array, channels: Array) -> Array:
        return self._norms.deviations(tables, channels, PLAIN)[..., [*range(_LAGS), LATEST, WHOLE]]

    def _most_correlated(self, training: Training) -> Array:
        """The positions of the channels, or in a wide table of those with a column that follows the labels best."""
        every = np.arange(len(training.channels))
        if len(every) <= _MOST_CHANNELS:
            return every
        tables, labels, strengths = training.of_sensors(describe_sensors), training.labels - training.labels.mean(), []
        for channels in np.array_split(every, len(every) // _MOST_CHANNELS):
            columns = self._recent(tables, channels, training)
            squares = np.maximum(np.square(columns).sum(axis=0), 1e-9)
            strengths.append((np.tensordot(labels, columns, 1) ** 2 / squares).max(axis=1))
        return np.sort(np.argsort(-np.concatenate(strengths), kind="stable")[:_MOST_CHANNELS])


class Boosting(Estimator):
    """Gradient-boosted trees, as many as best predict a fifth of the people, who are held out to find that number.

    They also see the latest values as they are, and can find a threshold that is the same for everybody.
    """

    def __init__(self, sensors: bool = True) -> None:
        trees = HistGradientBoostingRegressor(
            learning_rate=0.05, max_iter=300, max_depth=4, max_features=0.5, max_bins=32, early_stopping=True,
            n_iter_no_change=20,
        )  # fmt: skip
        super().__init__(trees, sensors)

    def _fit(self, model: Any, table: Array, training: Training) -> None:
        held, labels = inner_folds(training.participants) == 0, training.labels
        model.fit(table[~held], labels[~held], X_val=table[held], y_val=labels[held])
        best = max(int(model.validation_score_.argmax()), 1)
        model.set_params(max_iter=best, early_stopping=False).fit(table, labels)
        self._offset = rounding_offset(model.predict(table), labels, training.scale)

    def _columns(self, tables: Array, channels: Array) -> Array:
        among_all = self._norms.standardised(tables[..., [0, 1, LATEST]], channels)
        return np.dstack([super()._columns(tables, channels), among_all])
