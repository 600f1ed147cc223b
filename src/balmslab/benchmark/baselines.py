"""Filling a run's baseline cells."""

import copy
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice, product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from balmslab.benchmark.grid import NO_SENSORS, Cell, baseline, baseline_cells, baselines_of_agents
from balmslab.benchmark.predictions import tabulate
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import Fold, folds
from balmslab.cases.system import Prediction, System
from balmslab.data.scale import Scale
from balmslab.progress import progress
from balmslab.study.context import Context


def predict_baselines(context: Context) -> Iterator[pd.DataFrame]:
    """One table a cell. Each of a cell's folds is a job."""
    named, needed = context.params.baselines, baselines_of_agents(context.run.params)
    work = [(cases, baseline_cells(named, needed, cases.setting)) for cases in context.run.cases]
    with progress(label="Baselines", unit="case", total=sum(len(cases) * len(cells) for cases, cells in work)) as bar:
        for cases, cells in work:
            split = list(folds(cases))
            jobs = product(map(_maker, cells), range(len(split)))
            with closing(context.map(partial(_predict_fold, cases, split), jobs, simulated=cases.simulated)) as done:
                for cell in cells:
                    bar.set_postfix_str(cell.system, refresh=False)
                    predictions, seconds = dict[int, Prediction](), 0.0
                    for own, spent in islice(done, len(split)):
                        predictions |= own
                        seconds += spent
                        bar.update(len(own))
                    rows = np.arange(len(cases))
                    yield tabulate(cell, cases, rows, [predictions[row] for row in rows.tolist()], seconds / len(cases))


def _maker(cell: Cell) -> partial[System]:
    """Each fold has a system of its own, so that nothing which one learns reaches the next, or the user's instance."""
    found = baseline(cell.system)
    if not isinstance(found, type):
        return partial(copy.deepcopy, found)
    return partial(found, sensors=False) if cell.variant == NO_SENSORS else partial(found)


def _predict_fold(
    cases: Cases, split: list[Fold], job: tuple[partial[System], int]
) -> tuple[dict[int, Prediction], float]:
    """The predictions of one fold by row, and the seconds that they took."""
    (make, number), scale = job, cases.scales[cases.target]
    system, fold = make(), split[number]
    with threadpool_limits(1):  # on matrices this small, threads only get in each other's way
        start = time.perf_counter()
        system.fit(fold.training)
        predictions = {row: _on_scale(system.predict(cases[row]), scale) for row in fold.rows.tolist()}
        return predictions, time.perf_counter() - start


def _on_scale(prediction: Prediction, scale: Scale) -> Prediction:
    if prediction.value is None or scale.min <= prediction.value <= scale.max:
        return prediction
    return Prediction(None, failure=f"score off the scale: {prediction.value!r}")
