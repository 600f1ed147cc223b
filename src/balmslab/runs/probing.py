"""Asking each agent of a run the probes of a few of its cases."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from balmslab.agents.agent import Agent
from balmslab.audit.probes import CHOICE, Probe, probes
from balmslab.backbones.engine import Decoding
from balmslab.cases.cutting import Cases
from balmslab.cases.protocols import stratified_sample
from balmslab.cases.system import Prediction
from balmslab.progress import progress
from balmslab.runs.agents import Bench, benches
from balmslab.runs.grid import Cell, agent_cells
from balmslab.runs.jobs import run_jobs
from balmslab.runs.params import Params

_A_QUESTION = "This time, the task is a question about the data."


def ask_probes(params: Params, journal: Path, all_cases: list[Cases]) -> Iterator[pd.DataFrame]:
    """One table a cell, one row a probe. A failed reply is a wrong answer."""
    with closing(benches(params, journal)) as each_bench:
        for bench in each_bench:
            yield from _ask_on(bench, all_cases)


def _ask_on(bench: Bench, all_cases: list[Cases]) -> Iterator[pd.DataFrame]:
    params = bench.params
    rows = np.flatnonzero(stratified_sample(all_cases[0].table, params.probes, params.seed)).tolist()
    for cases in all_cases:
        asked = [probe for row in rows for probe in probes(cases[row], params.seed)]
        for cell in agent_cells(params, cases.setting, bench.client.spec):
            if asked and not cell.variant and not cell.replicate:
                yield from _ask(bench, cell, asked)


def _ask(bench: Bench, cell: Cell, asked: list[Probe]) -> Iterator[pd.DataFrame]:
    module = bench.module(cell, CHOICE)
    agent = Agent(module, bench.client, Decoding(seed=bench.params.seed))
    if agent.learns:  # it is fitted to the target, and cannot answer anything else
        return
    for predictor in module.predictors():
        if "task" in predictor.signature.input_fields:
            predictor.signature = predictor.signature.with_instructions(
                f"{predictor.signature.instructions} {_A_QUESTION}"
            )
    with progress(label=f"Probing {cell.system}", unit="probe", total=len(asked)) as bar:
        replies = run_jobs(
            agent.predict, [probe.case for probe in asked], bench.params.in_flight(bench.client.spec), bar.update
        )
    yield pd.DataFrame(cell.columns() | _row(probe, reply) for probe, reply in zip(asked, replies, strict=True))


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
