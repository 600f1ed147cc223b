"""The personal model as a system."""

from balmslab.baselines.effects import Effects
from balmslab.baselines.features.reports import Reports
from balmslab.baselines.personal import ordinal
from balmslab.baselines.personal.drivers import Driver, attribute
from balmslab.baselines.personal.terms import Terms, terms
from balmslab.baselines.sensor_model import SensorModel
from balmslab.cases.arrays import Array
from balmslab.cases.batch import Batch
from balmslab.cases.case import Case
from balmslab.cases.folds import Training
from balmslab.cases.system import Prediction
from balmslab.stats.calibration import quantile


class Personal(SensorModel):
    """A partially pooled ordinal model of the person's reports, the calendar, the track's items, profile and sensors.

    ``predict`` gives a ``distribution`` over the scale, with its median as the ``value`` and mean as the ``estimate``.
    It also works on a track with no history, where everyone is a new person. Only ``fit`` changes its state.

    Args:
        sensors: If False, it is the control, which reads no channel.

    >>> from balmslab.baselines.personal import Personal
    >>> from balmslab.cases import cutting, folds, protocols, setting
    >>> cube = balmslab.simulate(people=3, days=20)
    >>> cases = cutting.Cases(cube, protocols.select(cube, "stress"), "stress", setting.Setting("sensors+history"))
    >>> model = Personal()
    >>> model.fit(next(folds.folds(cases)).training)
    >>> model.predict(cases[10]).distribution.round(2)
    array([0.02, 0.1 , 0.54, 0.29, 0.04])
    """

    needs_history = True

    def fit(self, training: Training) -> None:
        training, reports = self._prepare(training)
        labels = self._population.standardise(training.labels)
        self._effects = Effects(training, reports, labels, sensors=self.reads_sensors)
        self._weights: Array | None = None
        if len(training):
            cuts = ordinal.training_cuts(training.labels, training.scale)
            columns = terms(self._population, reports, self._items, self._effects.held_out, cuts)
            self._weights = ordinal.fit_weights(columns, training.labels[:, None] > cuts)

    def predict_batch(self, batch: Batch) -> list[Prediction]:
        reports, scale = self._reports(batch), batch.scale
        columns, weights = self._terms(batch, reports)
        probabilities = ordinal.distribution(columns.values @ weights)
        medians, means = quantile(probabilities, 0.5, scale).tolist(), (probabilities @ scale.points).tolist()
        return [
            Prediction(median, mean, distribution, fallback=self._fallback(count))
            for median, mean, distribution, count in zip(medians, means, probabilities, reports.count, strict=True)
        ]

    def drivers(self, case: Case) -> list[Driver]:
        """What moved this prediction, largest first. An input that moved nothing is left out.

        The effects add up to the prediction's ``estimate`` less ``reference``.
        """
        aligned = self._aligned(case)
        return attribute(aligned, *self._terms(aligned, self._reports(aligned)), self._effects)

    def reference(self, case: Case) -> float:
        """Where the drivers start: the estimate for an unknown person on an ordinary day. It is the same in a fold."""
        aligned = self._aligned(case)
        columns, weights = self._terms(aligned, self._reports(aligned))
        log_odds = columns.values[0] @ (weights * (columns.kind == "reference"))
        return float(ordinal.distribution(log_odds) @ case.scale.points)

    def _terms(self, batch: Batch, reports: Reports) -> tuple[Terms, Array]:
        """At every cut of the scale, with their weights."""
        shifts, cuts = self._effects.shifts(batch, reports), ordinal.every_cut(batch.scale)
        columns = terms(self._population, reports, self._items, shifts, cuts)
        return columns, columns.start if self._weights is None else self._weights

    def _fallback(self, earlier_reports: int) -> str:
        if self._weights is not None:
            return ""
        stand_in = "person's recent reports" if earlier_reports else "middle of the scale"
        return f"{stand_in}: no training cases yet"
