"""A dry run: the calls, tokens and price of a run's agents, probes, claim reader and judges. No model is called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from balmslab.audit.checking import revisit
from balmslab.audit.probing import ask_probes
from balmslab.audit.reading import read_claims
from balmslab.backbones.dry_run import DryRunClient, Usage
from balmslab.backbones.spec import Backbone
from balmslab.benchmark.dry_run import CellEstimate, estimate_cells
from balmslab.benchmark.feature import agents_of
from balmslab.benchmark.grid import CELL
from balmslab.evidence.cases import window_of
from balmslab.judges.grading import grade_texts
from balmslab.judges.judging import planted_texts, rationales
from balmslab.judges.selection import rubrics_in_use
from balmslab.study.context import Context

Row = dict[str, Any]
_TYPES = {"cot": "boolean", **dict.fromkeys(["lookback", "horizon", "replicate", "cases"], "Int64")}


def estimate(run: Any) -> pd.DataFrame:
    """One row for each agent cell, and one for each other role of a model. ``run`` is a snapshot."""
    agents_of(run)
    params = run.params.model_copy(update={"concurrency": 1})
    cells = list(estimate_cells(params, run.cases, run.agent_rows))
    rows = [each.cell.columns() | {"cases": each.cases} | each.usage.columns(each.backbone) for each in cells]
    rows += [row for feature in run.features for row in feature.estimate(run)]
    rows = [{"role": "agent"} | row for row in rows]
    rows += [*_probes(run, params), *_claim_reader(run, params, cells), *_judges(run, params, cells)]
    return pd.DataFrame(rows, columns=["role", *CELL, "cases", "calls", "tokens", "usd"]).astype(_TYPES)


class _DryRunContext(Context):
    def __init__(self, run: Any, params: Any) -> None:
        super().__init__(run, params)
        self.clients: list[DryRunClient] = []

    @contextmanager
    def client(self, backbone: Backbone) -> Iterator[Any]:
        self.clients.append(DryRunClient(backbone))
        yield self.clients[-1]


def _probes(run: Any, params: Any) -> Iterator[Row]:
    if params.probes and params.prompted:
        list(ask_probes(context := _DryRunContext(run, params)))
        called = (each for each in context.clients if not each.spec.recorded)
        yield from (_row("probes", each.spec, params.backbones, each.usage) for each in called)


def _claim_reader(run: Any, params: Any, cells: list[CellEstimate]) -> Iterator[Row]:
    def read(client: DryRunClient, written: pd.DataFrame) -> None:
        for prediction, case, _ in revisit(run.cases, written, params.seed, "Claim reader"):
            read_claims(client, prediction["rationale"], window_of(case))

    if reader := params.claim_reader:
        yield _row("claim reader", reader, [reader], _on_rationales(reader, cells, read))


def _judges(run: Any, params: Any, cells: list[CellEstimate]) -> Iterator[Row]:
    def grade(client: DryRunClient, written: pd.DataFrame) -> None:
        grade_texts(params, client, rubrics_in_use(params), list(rationales(run.cases, written, params.seed)))

    for judge in params.judges:
        grade_texts(
            params, tested := DryRunClient(judge), rubrics_in_use(params), list(planted_texts(params, run.cases))
        )
        yield _row("judge", judge, params.judges, tested.usage + _on_rationales(judge, cells, grade))


def _on_rationales(
    reader: Backbone, cells: list[CellEstimate], read: Callable[[DryRunClient, pd.DataFrame], None]
) -> Usage:
    """What it takes to read every cell's rationales, from a sample of each. Cells that are alike share theirs."""
    total, of_sample = Usage(), dict[int, Usage]()
    for each in cells:
        if id(each.sample) not in of_sample:
            read(client := DryRunClient(reader), each.sample[each.sample["rationale"] != ""])
            of_sample[id(each.sample)] = client.usage
        total += of_sample[id(each.sample)] * (each.cases / len(each.sample))
    return total


def _row(role: str, backbone: Backbone, among: list[Backbone], usage: Usage) -> Row:
    return {"role": role, "backbone": backbone.label(among)} | usage.columns(backbone)
