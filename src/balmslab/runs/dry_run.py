"""What a run would cost, found by rehearsing its agents with no model."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.backbones.dry_run import DryRunClient
from balmslab.cases.cutting import Cases
from balmslab.runs.agents import Bench
from balmslab.runs.grid import CELL, Cell, agent_cells
from balmslab.runs.lens import estimate_lens
from balmslab.runs.params import Params
from balmslab.sandbox.on_demand import OnDemand

_SAMPLE = 24


def estimate(params: Params, all_cases: list[Cases], rows: NDArray[np.intp]) -> pd.DataFrame:
    """One row an agent cell, with its cases, calls and tokens, as if the journal were empty."""
    costs: dict[tuple[object, ...], tuple[int, int]] = {}
    table = []
    with OnDemand(confined=not params.allow_unconfined_code) as sandbox:
        for backbone in params.backbones:
            bench = Bench(params.model_copy(update={"concurrency": 1}), DryRunClient(backbone), sandbox)
            for cases in all_cases:
                for cell in agent_cells(params, cases.setting, backbone):
                    alike = cell.system, cell.setting, cell.cot, cell.variant
                    own = bench.rows_of(cell, cases, rows)
                    costs[alike] = calls, tokens = costs.get(alike) or _rehearse(bench, cell, cases, own)
                    table.append(cell.columns() | {"cases": len(own), "calls": calls, "tokens": tokens})
    table += [row for cases in all_cases for row in estimate_lens(params, cases, rows)]
    return pd.DataFrame(table, columns=[*CELL, "cases", "calls", "tokens"])


def _rehearse(bench: Bench, cell: Cell, cases: Cases, rows: NDArray[np.intp]) -> tuple[int, int]:
    sample = rows[np.unique(np.linspace(0, len(rows) - 1, _SAMPLE).astype(int))]
    rehearsed = bench.predict(cell, cases, sample, lambda: None)
    if rehearsed["shared_calls"].any():  # how much cases share cannot be told from a few of them
        rehearsed = bench.predict(cell, cases, rows, lambda: None)
    calls, tokens = (rehearsed[c].mean() * len(rows) + rehearsed[f"shared_{c}"].sum() for c in ("calls", "tokens"))
    return round(calls), round(tokens)
