"""The personal model as a system."""

from dataclasses import replace

import numpy as np

from balmslab.baselines.personal import ordinal
from balmslab.baselines.personal.drivers import Driver, attribute
from balmslab.baselines.personal.reports import Population, Reports, describe_reports
from balmslab.baselines.personal.sensors import Norms, describe_sensors
from balmslab.baselines.personal.slopes import fit_slopes
from balmslab.baselines.personal.smoothing import LONG, SMOOTHERS, Array
from balmslab.baselines.personal.terms import Terms, terms
from balmslab.cases.case import Case
from balmslab.cases.folds import Training
from balmslab.cases.system import Prediction, System
from balmslab.errors import UserError
from balmslab.stats.calibration import quantile

_MOST_CASES = 20_000  # beyond this, training takes every second case, or third, and so on


class Personal(System):
    """A partially pooled ordinal model of the person's reports, the weekday, the track's items and the sensors.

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

    def __init__(self, sensors: bool = True) -> None:
        self._sensors = sensors

    def fit(self, training: Training) -> None:
        used = slice(None, None, 1 + len(training) // _MOST_CASES)
        labels, tables = training.labels[used], training.features(describe_reports)[used]
        self._scale, self._population = training.scale, Population(tables, labels, training.scale)
        self._items: list[str] | None = None
        self._weights: Array | None = None
        self._slopes = np.zeros(0)
        if not len(training):
            return
        example, reports = training[0], self._population.read(tables)
        self._items, self._channels = list(example.items), list(example.daily)
        shifts = np.zeros((len(labels), 1 + SMOOTHERS))
        if self._sensors and self._channels:
            shifts = self._fit_sensors(training, used, reports)
        cuts = ordinal.training_cuts(labels, training.scale)
        columns = terms(self._population, reports, self._items, shifts, cuts)
        self._weights = ordinal.fit_weights(columns, labels[:, None] > cuts)

    def predict(self, case: Case) -> Prediction:
        columns, weights, _ = self._read(self._aligned(case))
        probabilities = ordinal.distribution(columns.values[0] @ weights)
        return Prediction(
            value=float(quantile(probabilities, 0.5, case.scale)),
            estimate=float(probabilities @ case.scale.points),
            distribution=probabilities,
            fallback=self._fallback(case),
        )

    def drivers(self, case: Case) -> list[Driver]:
        """What moved this prediction, largest first. An input that moved nothing is left out.

        The effects add up to the prediction's ``estimate`` less ``reference``.
        """
        case = self._aligned(case)
        return attribute(case, *self._read(case))

    def reference(self, case: Case) -> float:
        """Where the drivers start: the estimate for an unknown person on an ordinary day. It is the same in a fold."""
        columns, weights, _ = self._read(self._aligned(case))
        log_odds = columns.values[0] @ (weights * (columns.kind == "reference"))
        return float(ordinal.distribution(log_odds) @ case.scale.points)

    def _fit_sensors(self, training: Training, used: slice, reports: Reports) -> Array:
        """Learn the slopes, and give each case's shifts under slopes that were fitted without it.

        The ordinal regression then trusts the sensors only as far as they predict cases that they have not seen.
        """
        tables = training.features(describe_sensors)[used]
        self._norms = Norms(tables)
        scores = self._norms.standardise(tables)
        self._slopes, held_out = fit_slopes(
            sensors=scores[:, 0] - scores[:, 1 + LONG],
            others=np.hstack([reports.levels, reports.weekday, reports.items, reports.item_levels]),
            labels=(training.labels[used] - self._population.mean) / self._population.unit,
            people=training.participants[used],
        )
        return np.einsum("cmvf,cvf->cm", scores, held_out)

    def _aligned(self, case: Case) -> Case:
        """The case with the channels of the training cases: one that it lacks is missing, and a new one is unread."""
        if case.scale != self._scale or self._items not in (None, list(case.items)):
            raise UserError(f"The personal model was fitted on another target or track than that of case {case.id}.")
        if not self._slopes.any() or list(case.daily) == self._channels:
            return case
        missing = np.full(max(map(len, case.daily.values()), default=case.lookback), np.nan)
        return replace(case, daily={name: case.daily.get(name, missing) for name in self._channels})

    def _read(self, case: Case) -> tuple[Terms, Array, Array]:
        """The case's terms, their weights, and each channel and span's part in the sensors' present shift."""
        parts = np.zeros((1 + SMOOTHERS, 0))
        if self._slopes.any():
            parts = (self._norms.standardise(describe_sensors(case)[None])[0] * self._slopes).sum(axis=1)
        reports, cuts = self._population.read(describe_reports(case)[None]), ordinal.every_cut(case.scale)
        columns = terms(self._population, reports, list(case.items), parts.sum(axis=1)[None], cuts)
        return columns, columns.start if self._weights is None else self._weights, parts[0]

    def _fallback(self, case: Case) -> str:
        if self._weights is not None:
            return ""
        stand_in = "person's recent reports" if len(case.history.labels) else "middle of the scale"
        return f"{stand_in}: no training cases yet"
