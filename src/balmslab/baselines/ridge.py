"""Ridge regression on the sensors, the weekday and whatever else the track shows."""

import numpy as np
from numpy.typing import NDArray
from sklearn import linear_model
from sklearn.model_selection import GroupKFold, TimeSeriesSplit
from sklearn.preprocessing import StandardScaler

from balmslab.cases.case import Case
from balmslab.cases.folds import MIN_PEOPLE, Training
from balmslab.cases.system import Prediction, System

_PENALTIES = np.logspace(0, 5, 11)
_MIN_CASES = 10
_INNER_FOLDS = 5
_LAGS = 3
_MIN_DAYS = 5
_LIMIT = 3.0


class Ridge(System):
    """The penalty is chosen by cross-validation inside the training cases. The answer is rounded to the scale."""

    def __init__(self, sensors: bool = True) -> None:
        self._parts = [_report_features, _weekday_features, *([_sensor_features] if sensors else [])]

    def fit(self, training: Training) -> None:
        self._median, self._weights = training.median, None
        if len(training) < _MIN_CASES:
            return
        features = np.hstack([training.features(part) for part in self._parts])
        scaler = StandardScaler().fit(features)
        features = scaler.transform(features)
        model = linear_model.Ridge(_best_penalty(features, training)).fit(features, training.labels)
        self._weights = model.coef_ / scaler.scale_
        self._intercept = model.intercept_ - self._weights @ scaler.mean_

    def predict(self, case: Case) -> Prediction:
        if self._weights is None:
            return Prediction(self._median, fallback=f"training median: under {_MIN_CASES} training cases")
        estimate = float(self._intercept + self._weights @ np.concatenate([part(case) for part in self._parts]))
        return Prediction(float(case.scale.nearest(estimate)), estimate=estimate)


def _best_penalty(features: NDArray[np.float64], training: Training) -> float:
    people = len(set(training.participants))
    if people >= MIN_PEOPLE - 1:
        splits = GroupKFold(min(people, _INNER_FOLDS)).split(features, groups=training.participants)
    else:
        splits = TimeSeriesSplit(_INNER_FOLDS).split(features)
    # One copy of the labels for each penalty lets a single fit try them all.
    labels = np.repeat(training.labels[:, None], len(_PENALTIES), axis=1)
    error = np.zeros(len(_PENALTIES))
    for fit, check in splits:
        model = linear_model.Ridge(_PENALTIES).fit(features[fit], labels[fit])
        error += np.square(model.predict(features[check]) - labels[check]).sum(axis=0)
    return float(_PENALTIES[error.argmin()])


def _report_features(case: Case) -> NDArray[np.float64]:
    """The last report, the means of the last 7 and of all, and the track's other items. Absent, each is mid-scale."""
    labels = case.history.labels - case.scale.middle
    history = [labels[-1], labels[-7:].mean(), labels.mean(), 0] if len(labels) else [0, 0, 0, 1]
    return np.nan_to_num([*history, *(value - case.scales[item].middle for item, value in case.items.items())])


def _sensor_features(case: Case) -> NDArray[np.float64]:
    """For each channel, its deviation on the target day, the two days before, and on average over the window.

    An unknown deviation is 0, the person's usual.
    """
    window = _deviations(case)
    known = np.nan_to_num(window)
    average = known.sum(axis=1) / np.maximum((~np.isnan(window)).sum(axis=1), 1)
    return np.column_stack([known[:, : -_LAGS - 1 : -1], average]).ravel()


def _weekday_features(case: Case) -> NDArray[np.float64]:
    return np.eye(7)[case.date.day_of_week]


def _deviations(case: Case) -> NDArray[np.float64]:
    """Channels by window days: standard deviations from the person's mean before the target day.

    Sensors are measured against the person's own past, since people differ more than days do.
    It is NaN for a missing day and for a channel with too short or flat a past, and is capped at 3 either way.
    """
    past = np.array(list(case.daily.values()), ndmin=2) if case.daily else np.empty((0, case.lookback))
    before = past[:, :-1]
    days = (~np.isnan(before)).sum(axis=1, keepdims=True)
    mean = np.nansum(before, axis=1, keepdims=True) / np.maximum(days, 1)
    sd = np.sqrt(np.nansum((before - mean) ** 2, axis=1, keepdims=True) / np.maximum(days - 1, 1))
    sd[(days < _MIN_DAYS) | (sd < 1e-9)] = np.nan
    return np.clip((past[:, -case.lookback :] - mean) / sd, -_LIMIT, _LIMIT)
