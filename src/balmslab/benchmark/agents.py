"""Filling a run's agent cells."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import dspy
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from balmslab import plugins
from balmslab.agents import AGENTS
from balmslab.agents.agent import Agent, build, wanted_by
from balmslab.agents.programs import Program
from balmslab.agents.variants import SAMPLING_TEMPERATURE, shown
from balmslab.backbones.client import Client
from balmslab.backbones.engine import Decoding, ModelClient
from balmslab.backbones.relay import Message, Relay, answer
from balmslab.benchmark.grid import NO_MODEL, UNBLENDED, Cell, agent_cells, agent_of, programs
from balmslab.benchmark.params import AgentOptions, BenchmarkParams, no_paper_scale
from balmslab.benchmark.predictions import tabulate
from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import folds
from balmslab.cases.system import Prediction
from balmslab.data.scale import Scale
from balmslab.errors import UserError
from balmslab.progress import progress
from balmslab.sandbox import Sandbox
from balmslab.sandbox.on_demand import OnDemand
from balmslab.study.context import Context
from balmslab.study.jobs import run_jobs

if TYPE_CHECKING:
    from balmslab.study.cluster import Cluster


def predict_agents(context: Context) -> Iterator[pd.DataFrame]:
    """One table a cell."""
    run = context.run
    with context.cluster(simulated=run.all_simulated) as cluster, closing(benches(context)) as each:
        for bench in each:
            tables = replace(bench, cluster=cluster).predict_all(run.cases, run.agent_rows)
            yield from bench.unless_unrecorded(tables)


def benches(context: Context) -> Generator["Bench"]:
    """A bench for each backbone in turn. Close the generator, so that an error stops the model's server at once."""
    with OnDemand(confined=not context.params.allow_unconfined_code) as sandbox:
        if not context.params.scheduler and _runs_code(context.params):  # a cluster's workers have their own
            context.checks.append(sandbox)
        for backbone in context.params.backbones:
            with context.client(backbone) as client:
                yield Bench(context.params, client, sandbox)


@dataclass(frozen=True)
class Bench:
    """What the agents of one backbone work with."""

    params: BenchmarkParams
    client: ModelClient
    sandbox: Callable[[], Sandbox]
    cluster: "Cluster | None" = None

    def predict_all(self, all_cases: list[Cases], rows: Mapping[str, NDArray[np.intp]]) -> Iterator[pd.DataFrame]:
        spec = self.client.spec
        cells = [(cell, cases) for cases in all_cases for cell in agent_cells(self.params, cases.setting, spec)]
        work = [(cell, cases, self.rows_of(cell, cases, rows[cases.target])) for cell, cases in cells]
        with progress(label=spec.name.rpartition("/")[2][:30], unit="case", total=sum(len(w[2]) for w in work)) as bar:
            for cell, cases, own_rows in work:
                bar.set_postfix_str(plugins.label(cell.system) + (" with CoT" if cell.cot else ""), refresh=False)
                yield self.predict(cell, cases, own_rows, bar.update)

    def unless_unrecorded(self, tables: Iterator[pd.DataFrame]) -> Iterable[pd.DataFrame]:
        """A recorded backbone gives all of its tables or none, so that other params can still run the live ones."""
        if not self.client.spec.recorded:
            return tables
        try:
            return list(tables)
        except UserError:
            print(f"{self.client.spec.model} is left out: its recording is of other prompts.", file=sys.stderr)
            return []

    def rows_of(self, cell: Cell, cases: Cases, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Compiled programs run only on participants from whom none of them learned."""
        if cell.variant not in self._programs:
            return rows
        taught = [person for p in self._programs.values() if p.dataset == cases.dataset for person in p.participants]
        held_out = rows[~cases.table["participant"].iloc[rows].isin(taught).to_numpy()]
        if not len(held_out):
            raise UserError(f"The program {cell.variant} learned from every participant of this run. Try split: test.")
        return held_out

    def module(self, cell: Cell, scale: Scale) -> dspy.Module:
        options = self.params.model_dump(include=set(AgentOptions.model_fields))
        module = build(cell.system, scale=scale, cot=cell.cot, sandbox=self.sandbox, **options)
        if cell.variant == NO_MODEL:
            module.drop_model()
        if cell.variant == UNBLENDED:
            module.unblend()
        if cell.variant in self._programs:
            module.load_state(self._programs[cell.variant].state)
        return module

    def predict(self, cell: Cell, cases: Cases, rows: NDArray[np.intp], done: Callable[[], object]) -> pd.DataFrame:
        params, scale = self.params, cases.scale
        module = self.module(cell, shown(cases, 0, cell.variant, params.seed).scale)
        temperature = SAMPLING_TEMPERATURE if params.replicates > 1 else 0.0
        agent = Agent(module, self.client, Decoding(cell.replicate, temperature, params.seed))
        if cell.variant == "paper_scale" and has_fixed_scale(cell.system):
            raise no_paper_scale(cell.system)

        def predict(ask: Callable[[Case], Prediction], row: int) -> Prediction:
            prediction = ask(shown(cases, row, cell.variant, params.seed))
            if prediction.value is None or scale.holds(prediction.value):
                return prediction
            note = "nearest point: the answer was on the scale as stated, and off the real one"
            return replace(prediction, value=float(scale.nearest(prediction.value)), fallback=note)

        predictions: dict[int, Prediction] = {}
        for batch in _fitted_batches(agent, cases, rows):
            work = partial(predict, self._placed(agent))
            predictions |= zip(batch, run_jobs(work, batch, params.threads(self.client.spec), done), strict=True)
        table = tabulate(cell, cases, rows, [predictions[row] for row in rows])
        return table.assign(samples="held_out") if cell.variant in self._programs else table

    def _placed(self, agent: Agent) -> Callable[[Case], Prediction]:
        """The agent's ``predict``, done on a worker if there is a cluster. A worker is sent one case at a time."""
        if self.cluster is None or not isinstance(self.client, Client):
            return agent.predict
        relay = Relay(self.client.spec, {}, _unsent)
        work = partial(_predict_on_worker, agent.through(relay), relay)
        return self.cluster.with_callback(work, partial(answer, self.client))

    @cached_property
    def _programs(self) -> dict[str, Program]:
        return programs(self.params)


def _runs_code(params: BenchmarkParams) -> bool:
    named = [*params.prompted, *(agent_of(program, params) for program in programs(params).values())]
    agents = (plugins.load("agent", name, AGENTS) for name in named)
    return any(isinstance(agent, type) and "sandbox" in wanted_by(agent) for agent in agents)


def has_fixed_scale(name: str) -> bool:
    """An agent that is fitted to the target, or that was passed ready built, can answer on no other scale."""
    agent = plugins.load("agent", name, AGENTS)
    return hasattr(agent, "fit") or not isinstance(agent, type)


def _fitted_batches(agent: Agent, cases: Cases, rows: NDArray[np.intp]) -> Iterator[list[int]]:
    """The rows in batches, with the agent fitted for each. One that learns nothing takes them all at once."""
    if not agent.learns:
        yield rows.tolist()
        return
    for fold in folds(cases):
        if batch := np.intersect1d(fold.rows, rows).tolist():
            with threadpool_limits(1, "blas"):  # as for the baselines, which an agent may hold
                agent.fit(fold.training)
            yield batch


def _predict_on_worker(agent: Agent, relay: Relay, send: Callable[[Message], Any], case: Case) -> Prediction:
    return agent.through(replace(relay, send=send)).predict(case)


def _unsent(message: Message) -> None:
    raise RuntimeError("This relay has not reached a worker.")
