"""What a run's agents would cost, found by running them with no model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.backbones.dry_run import DryRunClient, Usage
from balmslab.backbones.spec import Backbone
from balmslab.benchmark.agents import Bench
from balmslab.benchmark.grid import UNBLENDED, Cell, agent_cells
from balmslab.benchmark.params import BenchmarkParams
from balmslab.cases.cutting import Cases
from balmslab.sandbox.on_demand import OnDemand

_SAMPLE = 24


@dataclass(frozen=True)
class CellEstimate:
    """A cell's ``usage`` on all its ``cases``, and the stand-in's predictions for a ``sample`` of them."""

    cell: Cell
    backbone: Backbone
    cases: int
    usage: Usage
    sample: pd.DataFrame


def estimate_cells(
    params: BenchmarkParams, all_cases: list[Cases], rows: Mapping[str, NDArray[np.intp]]
) -> Iterator[CellEstimate]:
    """One for each agent cell, as if the journal were empty."""
    known: dict[tuple[object, ...], tuple[Usage, pd.DataFrame]] = {}
    with OnDemand(confined=not params.allow_unconfined_code) as sandbox:
        for backbone in params.backbones:
            client = DryRunClient(backbone)
            bench = Bench(params.model_copy(update={"concurrency": 1}), client, sandbox)
            for cases in all_cases:
                for cell in agent_cells(params, cases.setting, backbone):
                    if cell.variant == UNBLENDED:  # its prompts are the plain row's
                        continue
                    alike = cell.system, cell.setting, cell.cot, cell.variant
                    own = bench.rows_of(cell, cases, rows[cases.target])
                    known[alike] = known.get(alike) or _usage(bench, client, cell, cases, own)
                    usage, sample = known[alike]
                    yield CellEstimate(cell, backbone, len(own), Usage() if backbone.recorded else usage, sample)


def _usage(
    bench: Bench, client: DryRunClient, cell: Cell, cases: Cases, rows: NDArray[np.intp]
) -> tuple[Usage, pd.DataFrame]:
    client.usage = Usage()
    sample = rows[np.unique(np.linspace(0, len(rows) - 1, _SAMPLE).astype(int))]
    tried = first = bench.predict(cell, cases, sample, lambda: None)
    if tried["shared_calls"].any():  # how much cases share cannot be told from a few of them
        tried = bench.predict(cell, cases, rows, lambda: None)
    calls, tokens = (tried[c].mean() * len(rows) + tried[f"shared_{c}"].sum() for c in ("calls", "tokens"))
    written = tokens * client.usage.completion_tokens / (client.usage.tokens or 1)
    return Usage(calls, tokens - written, written), first
