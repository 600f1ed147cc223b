"""ARIMA(1,0,1) on the person's own earlier reports, with a rolling origin."""

import warnings

import numpy as np
from numpy.typing import NDArray

from balmslab.baselines.simple import PersonMedian
from balmslab.cases.arrays import Array, ReportArrays
from balmslab.cases.batch import Batch
from balmslab.cases.system import Prediction

MIN_REPORTS = 10
_LARGEST_COEFFICIENT = 0.95  # regression does not keep the process stationary and invertible, as the filter needs
_REASONS = ["", f"under {MIN_REPORTS} earlier reports", "the reports have not varied", "the fit failed"]
Counts = NDArray[np.intp]


class Arima(PersonMedian):
    """Fitted afresh for each case, taking reports as evenly spaced.

    The fit is Hannan and Rissanen's two regressions, as statsmodels has them, done for many cases at once. It forecasts
    about as well as maximum likelihood. Where there is nothing to fit, the person's median stands in and the
    prediction says so.
    """

    def predict_batch(self, batch: Batch) -> list[Prediction]:
        forecasts, reasons = batch.of_reports(self._forecasts).T
        values = batch.scale.nearest(forecasts).tolist()
        return [
            Prediction(own.value, own.estimate, fallback=own.fallback or f"person's median: {_REASONS[int(reason)]}")
            if reason
            else Prediction(value, forecast)
            for value, forecast, reason, own in zip(
                values, forecasts.tolist(), reasons, super().predict_batch(batch), strict=True
            )
        ]

    @classmethod
    def _forecasts(cls, cases: ReportArrays) -> Array:
        """For each case, its forecast and the position in ``_REASONS`` of why it has none."""
        counts = np.isfinite(cases.labels).sum(axis=1)
        varied = (np.abs(cases.labels - cases.labels[:, :1]) > 0).any(axis=1)
        forecasts, fitted = np.full(len(counts), np.nan), (counts >= MIN_REPORTS) & varied
        if fitted.any():
            places = counts[fitted, None] - 1 - np.arange(counts.max())
            oldest_first = np.take_along_axis(cases.labels[fitted], places.clip(0), axis=1) * (places >= 0)
            forecasts[fitted] = cls._forecast(oldest_first, counts[fitted], steps_ahead(cases)[fitted])
        return np.column_stack([forecasts, np.select([counts < MIN_REPORTS, ~varied, np.isnan(forecasts)], [1, 2, 3])])

    @staticmethod
    def _forecast(series: Array, counts: Counts, steps: Counts) -> Array:
        ar, ma = hannan_rissanen(series, counts).clip(-_LARGEST_COEFFICIENT, _LARGEST_COEFFICIENT).T
        return forecast(series, counts, steps, ar, ma)


class MaximumLikelihoodArima(Arima):
    """The same model, fitted for each case by statsmodels' maximum likelihood. It is some hundred times slower."""

    @staticmethod
    def _forecast(series: Array, counts: Counts, steps: Counts) -> Array:
        from statsmodels.tsa.arima.model import ARIMA

        forecasts = np.full(len(series), np.nan)
        with warnings.catch_warnings(action="ignore"):  # short runs of whole numbers draw one on every other fit
            for row, (labels, count, ahead) in enumerate(zip(series, counts, steps, strict=True)):
                try:
                    forecasts[row] = ARIMA(labels[:count], order=(1, 0, 1)).fit().forecast(int(ahead))[-1]
                except (ValueError, np.linalg.LinAlgError):
                    continue
        return forecasts


def steps_ahead(cases: ReportArrays) -> Counts:
    """How many reports ahead the target is: one, or as many as the person has so far made in the horizon's days."""
    days = np.nanmax(cases.ages, axis=1, initial=0) - np.nanmin(cases.ages, axis=1, initial=np.inf) + 1
    return np.maximum(np.round(cases.horizon * np.isfinite(cases.ages).sum(axis=1) / days), 1).astype(int)


def hannan_rissanen(series: Array, counts: Counts) -> Array:
    """The AR and MA coefficient of each row, whose first ``counts`` values are a series and the rest zero."""
    length = series.shape[1]
    held = np.arange(length) < counts[:, None]
    centred = (series - series.sum(axis=1, keepdims=True) / counts[:, None]) * held
    orders = np.floor(np.log(counts) ** 2).astype(int)  # of the long autoregression, whose residuals stand for shocks
    lags = np.arange(1, orders.max() + 1)
    covariances = np.column_stack([(centred[:, lag:] * centred[:, : length - lag]).sum(axis=1) for lag in (0, *lags)])
    toeplitz, used = covariances[:, np.abs(lags - lags[:, None])], lags <= orders[:, None]
    equations = np.where(used[:, None] & used[..., None], toeplitz, np.eye(len(lags)))
    weights = np.linalg.solve(equations, (covariances[:, 1:] * used)[..., None])
    shocks = centred.copy()
    for lag in lags:
        shocks[:, lag:] -= weights[:, lag - 1] * centred[:, :-lag]
    rows = held[:, 1:] & (np.arange(1, length) > orders[:, None])
    regressors = np.stack([centred[:, :-1], shocks[:, :-1]], axis=-1) * rows[..., None]
    return (np.linalg.pinv(regressors, rtol=1e-10) @ centred[:, 1:, None])[..., 0]


def forecast(series: Array, counts: Counts, steps: Counts, ar: Array, ma: Array) -> Array:
    """By the innovations algorithm, around the mean that is most likely given the coefficients."""
    both = np.array([series, np.ones(series.shape)])  # the filter is linear, so the mean's part is filtered apart
    predicted, sums = np.zeros((2, len(series))), np.zeros((2, len(series)))
    variance = (1 + 2 * ar * ma + ma**2) / (1 - ar**2)
    for place in range(series.shape[1]):
        held, innovations = place < counts, both[..., place] - predicted
        sums += held * innovations * innovations[1] / variance
        predicted = np.where(held, ar * both[..., place] + ma * innovations / variance, predicted)
        variance = 1 + ma**2 - ma**2 / variance
    mean = sums[0] / sums[1]
    return mean + ar ** (steps - 1) * (predicted[0] - mean * predicted[1])
