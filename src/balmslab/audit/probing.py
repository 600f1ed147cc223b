"""Asking each agent of a run the probes of a few of its cases."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pandas as pd

from balmslab import plugins
from balmslab.agents.agent import Agent
from balmslab.audit.probes import CHOICE, Probe, probes
from balmslab.backbones.engine import Decoding
from balmslab.benchmark.agents import Bench, benches, has_fixed_scale
from balmslab.benchmark.grid import Cell, agent_cells
from balmslab.cases.cutting import Cases
from balmslab.cases.protocols import stratified_sample
from balmslab.cases.system import Prediction
from balmslab.study.context import Context
from balmslab.study.jobs import with_progress

_A_QUESTION = "This time, the task is a question about the data."


def ask_probes(context: Context) -> Iterator[pd.DataFrame]:
    """One table a cell, one row a probe. A failed reply is a wrong answer."""
    with closing(benches(context)) as each_bench:
        for bench in each_bench:
            yield from bench.unless_unrecorded(_probe_agents(bench, context.run.cases, context.params.probes))


def _probe_agents(bench: Bench, all_cases: list[Cases], count: int) -> Iterator[pd.DataFrame]:
    params = bench.params
    for cases in all_cases:
        rows = np.flatnonzero(stratified_sample(cases.table, count, params.seed)).tolist()
        asked = [probe for row in rows for probe in probes(cases[row], params.seed)]
        for cell in agent_cells(params, cases.setting, bench.client.spec):
            if asked and not cell.variant and not cell.replicate and not has_fixed_scale(cell.system):
                yield _ask(bench, cell, asked)


def _ask(bench: Bench, cell: Cell, asked: list[Probe]) -> pd.DataFrame:
    module = bench.module(cell, CHOICE)
    agent = Agent(module, bench.client, Decoding(seed=bench.params.seed))
    for predictor in module.predictors():
        if "task" in predictor.signature.input_fields:
            predictor.signature = predictor.signature.with_instructions(
                f"{predictor.signature.instructions} {_A_QUESTION}"
            )
    cases, threads = [probe.case for probe in asked], bench.params.threads(bench.client.spec)
    replies = with_progress(f"Probing {plugins.label(cell.system)}", agent.predict, cases, threads)
    return pd.DataFrame(cell.columns() | _row(probe, reply) for probe, reply in zip(asked, replies, strict=True))


def _row(probe: Probe, reply: Prediction) -> dict[str, object]:
    return {
        "case": probe.case.id,
        "participant": probe.case.participant,
        "dimension": probe.dimension,
        "question": probe.case.question,
        "day": probe.day,
        "answer": probe.answer,
        "given": np.nan if reply.value is None else reply.value,
        "right": reply.value == probe.answer,
    }
