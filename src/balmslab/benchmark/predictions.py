"""The table of predictions: one row for each cell and case. docs/formats.md lists its columns."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.benchmark.grid import Cell
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import folds
from balmslab.cases.system import Prediction, Trace
from balmslab.data.scale import Scale
from balmslab.stats.calibration import central_interval, pit_bounds, ranked_probability_score

_NO_TRACE = Trace()


def tabulate(
    cell: Cell,
    cases: Cases,
    rows: NDArray[np.intp],
    predictions: Sequence[Prediction],
    seconds: float | None = None,
) -> pd.DataFrame:
    """A failed prediction is filled with its fold's training median, so that skipping hard cases buys nothing.

    ``seconds`` is a baseline's time per case. An agent's comes from its traces, so that a replay gives the same.
    """
    table = cases.table.iloc[rows].drop(columns=["report", "time"]).reset_index(drop=True)
    values = np.array([prediction.value for prediction in predictions], dtype=float)
    failed = np.isnan(values)
    if failed.any():
        medians = np.empty(len(cases))
        for fold in folds(cases):
            medians[fold.rows] = fold.training.median
        values[failed] = medians[rows[failed]]
    estimates = np.array([prediction.estimate for prediction in predictions], dtype=float)
    traces = [prediction.trace or _NO_TRACE for prediction in predictions]
    outcome = pd.DataFrame(
        {
            "prediction": values,
            "estimate": np.where(np.isnan(estimates), values, estimates),
            "fold_offset": 0.0,
            **_forecast_scores(predictions, table["label"].to_numpy(), cases.scale),
            "samples": "all" if len(rows) == len(cases) else "limited",
            "failed": failed,
            "failure": [prediction.failure for prediction in predictions],
            "fallback": [prediction.fallback for prediction in predictions],
            "rationale": [prediction.rationale.encode(errors="replace").decode() for prediction in predictions],
            **_costs(traces, seconds),
            "ended": [trace.ended for trace in traces],
            "trace": [json.dumps(trace.events) if trace.events else "" for trace in traces],
        }
    )
    return pd.concat([pd.DataFrame(cell.columns(), index=table.index), table, outcome], axis=1)


def _forecast_scores(predictions: Sequence[Prediction], labels: NDArray[np.float64], scale: Scale) -> dict[str, Any]:
    """For a system that gives a distribution with every prediction; NaN for any other."""
    columns = ["low80", "high80", "rps", "pit_low", "pit_high"]
    if any(prediction.distribution is None for prediction in predictions):
        return dict.fromkeys(columns, np.nan)
    probabilities = np.array([prediction.distribution for prediction in predictions])
    score = ranked_probability_score(probabilities, labels, scale)
    return dict(
        zip(
            columns,
            [*central_interval(probabilities, scale), score, *pit_bounds(probabilities, labels, scale)],
            strict=True,
        )
    )


def _costs(traces: list[Trace], seconds: float | None) -> dict[str, list[float] | float]:
    """Work that cases share, such as a day's summary, is charged to the first case that uses it."""
    if seconds is not None:
        return {
            "calls": 0,
            "tokens": 0,
            "seconds": seconds,
            "shared_calls": 0,
            "shared_tokens": 0,
            "shared_seconds": 0.0,
        }
    charged: set[str] = set()
    costs = []
    for trace in traces:
        calls = trace.of("call")
        shared = {event["key"]: event for event in trace.of("shared") if event["key"] not in charged}
        charged |= shared.keys()
        costs.append(
            {
                "calls": len(calls),
                "tokens": sum(call["prompt_tokens"] + call["completion_tokens"] for call in calls),
                "seconds": float(sum(call["seconds"] for call in calls)),
                "shared_calls": len(shared),
                "shared_tokens": sum(event["tokens"] for event in shared.values()),
                "shared_seconds": float(sum(e["seconds"] for e in [*shared.values(), *trace.of("retrieval")])),
            }
        )
    return {name: [cost[name] for cost in costs] for name in costs[0]}
