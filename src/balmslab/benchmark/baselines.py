"""Filling a run's baseline cells."""

import time
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from balmslab.baselines.sensor_model import SensorModel
from balmslab.benchmark.grid import NO_SENSORS, Cell, baseline_cells, baselines_of_agents, new_baseline
from balmslab.benchmark.predictions import tabulate
from balmslab.cases.batch import Rows
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import folds, in_order
from balmslab.cases.system import BatchSystem, Prediction, System
from balmslab.data.scale import Scale
from balmslab.progress import progress
from balmslab.study.context import Context

_REFERENCE_CASES = 64
_BATCH_VALUES = 40_000  # cases times points of the scale


@dataclass(frozen=True)
class _Done:
    rows: NDArray[np.intp]
    predictions: list[Prediction]
    offset: float
    seconds: float


def predict_baselines(context: Context) -> Iterator[pd.DataFrame]:
    """One table a cell. Each of a cell's folds is a job."""
    named, needed = context.params.baselines, baselines_of_agents(context.run.params)
    work = [(cases, baseline_cells(named, needed, cases.setting)) for cases in context.run.cases]
    with progress(label="Baselines", unit="case", total=sum(len(cases) * len(cells) for cases, cells in work)) as bar:
        for cases, cells in work:
            count, answers = sum(1 for _ in folds(cases)), dict[str, pd.DataFrame]()
            jobs = ((new_baseline(cell.system), cell.variant, n) for cell, n in product(cells, range(count)))
            with closing(context.map(partial(_predict_fold, cases), jobs, simulated=context.run.all_simulated)) as done:
                for cell in cells:
                    bar.set_postfix_str(cell.system, refresh=False)
                    parts = []
                    for part in islice(done, count):
                        parts.append(part)
                        bar.update(len(part.rows))
                    table = _tabulate(cell, cases, parts)
                    own = table[["prediction", "estimate"]]
                    unmoved = answers.setdefault(cell.system, own).equals(own) and cell.variant
                    if not unmoved or isinstance(new_baseline(cell.system), SensorModel):  # else it reads no sensor
                        yield table
            cases.forget()


def _tabulate(cell: Cell, cases: Cases, parts: list[_Done]) -> pd.DataFrame:
    order = np.concatenate([part.rows for part in parts]).argsort()
    predictions = [prediction for part in parts for prediction in part.predictions]
    seconds = sum(part.seconds for part in parts) / len(cases)
    table = tabulate(cell, cases, np.arange(len(cases)), [predictions[place] for place in order.tolist()], seconds)
    offsets = np.concatenate([np.full(len(part.rows), part.offset) for part in parts])
    return table.assign(fold_offset=offsets[order])


def _predict_fold(cases: Cases, job: tuple[System, str, int]) -> _Done:
    """A user's system is its own control on cases in which every reading is missing, whatever it then does."""
    system, variant, number = job
    if variant != NO_SENSORS:
        return _fit_and_predict(system, cases, number)
    if isinstance(system, SensorModel):
        return _fit_and_predict(system.without_sensors(), cases, number)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _fit_and_predict(system, cases.without_sensors, number)
    except Exception as error:
        rows = next(islice(folds(cases), number, None)).rows
        failure = Prediction(None, failure=f"it needs readings: {type(error).__name__}: {error}")
        return _Done(rows, [failure] * len(rows), 0.0, 0.0)


def _fit_and_predict(system: System, cases: Cases, number: int) -> _Done:
    fold = next(islice(folds(cases), number, None))
    with threadpool_limits(1):  # on matrices this small, threads only get in each other's way
        start = time.perf_counter()
        system.fit(fold.training)
        predictions = _predict(system, cases, fold.rows)
        seconds = time.perf_counter() - start
        return _Done(fold.rows, predictions, _offset(system, cases) if cases.scale.size == 2 else 0.0, seconds)


def _predict(system: System, cases: Cases, rows: NDArray[np.intp]) -> list[Prediction]:
    """In batches, unless a subclass has its own way with a case."""
    if isinstance(system, BatchSystem) and type(system).predict in (BatchSystem.predict, SensorModel.predict):
        batches = np.array_split(rows, min(1 + len(rows) * cases.scale.size // _BATCH_VALUES, len(rows)))
        return [prediction for batch in batches for prediction in system.predict_batch(Rows(cases, batch))]
    return [_on_scale(system.predict(cases[row]), cases.scale) for row in rows.tolist()]


def _offset(system: System, cases: Cases) -> float:
    """This fold's mean estimate on cases that are the same for every fold, which AUROC takes off its estimates.

    The more events the held-out people have, the fewer are left to train on. Without this, their estimates would be
    the lower for it, and a model that had learned nothing would rank worse than chance.
    """
    rows = np.unique(in_order(cases)[np.linspace(0, len(cases) - 1, _REFERENCE_CASES).astype(int)])
    answers = [each for each in _predict(system, cases, rows) if each.value is not None]
    own = [each for each in answers if not each.fallback] or answers
    estimates = pd.Series([each.value if each.estimate is None else each.estimate for each in own], dtype=float)
    return float(np.nan_to_num(estimates.mean()))


def _on_scale(prediction: Prediction, scale: Scale) -> Prediction:
    if prediction.value is None or scale.min <= prediction.value <= scale.max:
        return prediction
    return Prediction(None, failure=f"score off the scale: {prediction.value!r}")
