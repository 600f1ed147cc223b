"""What a run would cost, found by running its agents with no model."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balmslab.backbones.dry_run import DryRunClient
from balmslab.benchmark.agents import Bench
from balmslab.benchmark.grid import Cell, agent_cells
from balmslab.benchmark.params import BenchmarkParams
from balmslab.cases.cutting import Cases
from balmslab.sandbox.on_demand import OnDemand

_SAMPLE = 24


def estimate(
    params: BenchmarkParams, all_cases: list[Cases], rows: Mapping[str, NDArray[np.intp]]
) -> Iterator[dict[str, Any]]:
    """One row an agent cell, with its cases, calls and tokens, as if the journal were empty."""
    costs: dict[tuple[object, ...], tuple[int, int]] = {}
    with OnDemand(confined=not params.allow_unconfined_code) as sandbox:
        for backbone in params.backbones:
            bench = Bench(params.model_copy(update={"concurrency": 1}), DryRunClient(backbone), sandbox)
            for cases in all_cases:
                for cell in agent_cells(params, cases.setting, backbone):
                    alike = cell.system, cell.setting, cell.cot, cell.variant
                    own = bench.rows_of(cell, cases, rows[cases.target])
                    costs[alike] = calls, tokens = costs.get(alike) or _cost(bench, cell, cases, own)
                    yield cell.columns() | {"cases": len(own), "calls": calls, "tokens": tokens}


def _cost(bench: Bench, cell: Cell, cases: Cases, rows: NDArray[np.intp]) -> tuple[int, int]:
    sample = rows[np.unique(np.linspace(0, len(rows) - 1, _SAMPLE).astype(int))]
    tried = bench.predict(cell, cases, sample, lambda: None)
    if tried["shared_calls"].any():  # how much cases share cannot be told from a few of them
        tried = bench.predict(cell, cases, rows, lambda: None)
    calls, tokens = (tried[c].mean() * len(rows) + tried[f"shared_{c}"].sum() for c in ("calls", "tokens"))
    return round(calls), round(tokens)
