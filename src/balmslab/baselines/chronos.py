"""Chronos, a pretrained forecaster, on the person's own earlier reports. It needs the extra ``chronos``."""

from functools import cache
from typing import Any

import numpy as np

from balmslab.baselines.arima import steps_ahead
from balmslab.baselines.simple import PersonMedian
from balmslab.cases.arrays import Array, ReportArrays
from balmslab.cases.batch import Batch
from balmslab.cases.system import Prediction
from balmslab.errors import UserError

MODEL = "amazon/chronos-bolt-small"
_MIN_REPORTS = 3


class Chronos(PersonMedian):
    """The median of Chronos-Bolt's forecast (Ansari et al., arXiv:2403.07815), taking reports as evenly spaced."""

    def predict_batch(self, batch: Batch) -> list[Prediction]:
        why, predictions = f"person's median: under {_MIN_REPORTS} earlier reports", super().predict_batch(batch)
        for row, (median, mean) in enumerate(batch.of_reports(_forecasts).tolist()):
            own = predictions[row]
            if np.isnan(median):
                predictions[row] = Prediction(own.value, own.estimate, fallback=own.fallback or why)
            else:
                predictions[row] = Prediction(float(batch.scale.nearest(median)), mean)
        return predictions


def _forecasts(cases: ReportArrays) -> Array:
    """For each case, the median and the mean of the deciles."""
    pipeline, forecasts = _pipeline(), np.full((len(cases.labels), 2), np.nan)
    import torch

    if len(rows := np.flatnonzero(np.isfinite(cases.labels).sum(axis=1) >= _MIN_REPORTS)):
        steps, context = steps_ahead(cases)[rows], torch.tensor(cases.labels[rows, ::-1].copy(), dtype=torch.float32)
        deciles = pipeline.predict_quantiles(context, prediction_length=int(steps.max()))[0].numpy()
        own = deciles[np.arange(len(rows)), steps - 1]
        forecasts[rows] = np.column_stack([np.median(own, axis=1), own.mean(axis=1)])
    return forecasts


@cache
def _pipeline() -> Any:
    try:
        from chronos import BaseChronosPipeline
    except ImportError as error:
        raise UserError('The baseline chronos needs an extra: pip install "balmslab[chronos]"') from error
    try:
        return BaseChronosPipeline.from_pretrained(MODEL, device_map="cpu")
    except OSError as error:
        raise UserError(f"The baseline chronos needs {MODEL}, which could not be downloaded: {error}") from error
