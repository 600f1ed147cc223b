"""The benchmark's stages, and its part in a run's checks, manifest and report."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from balmslab.agents.variants import SAMPLING_TEMPERATURE
from balmslab.benchmark import grid, names
from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.panels import MAE
from balmslab.benchmark.params import AgentKeys, BenchmarkParams
from balmslab.benchmark.subgroups import trait_groups
from balmslab.data.raw.cells import key
from balmslab.display.page import Section
from balmslab.errors import UserError
from balmslab.study.context import check_backbones
from balmslab.study.manifest import Prompts, decoding
from balmslab.study.provenance import hash_texts
from balmslab.study.stage import Feature, Stage

_MAE_VERSION = 1  # goes up if errors are ever counted otherwise, as by another rule for failed predictions
_TABULATING = ["stats", "benchmark.grid", "benchmark.predictions"]
AGENT_CODE = ["agents", "backbones", "baselines", "claims", "evidence", "sandbox", "benchmark.agents", *_TABULATING]


def agents_of(run: Benchmark) -> Any:
    """What the run's agents are, beyond their names: the user's code, and the saved programs."""
    programs = grid.programs(run.params).values()
    named = [*run.params.agents, *(grid.agent_of(program, run.params) for program in programs)]
    return run.code_of("agent", named), [program.model_dump() for program in programs]


def sampled(run: Benchmark) -> Any:
    return {target: rows.tolist() for target, rows in run.agent_rows.items()}


def _baselines_of(run: Benchmark) -> Any:
    agents_of(run)
    needed = grid.baselines_of_agents(run.params)
    return needed, run.code_of("baseline", [*run.params.baselines, *needed])


class BenchmarkFeature(Feature):
    stages = (
        Stage(
            "baselines",
            step="baselines",
            compute="balmslab.benchmark.baselines:predict_baselines",
            code=["baselines", *_TABULATING],
            reads=["baselines"],
            inputs=_baselines_of,
            adds_to="predictions",
        ),
        Stage(
            "agents",
            step="agents",
            compute="balmslab.benchmark.agents:predict_agents",
            code=AGENT_CODE,
            reads=[AgentKeys, "limit", "seed"],
            inputs=lambda run: [agents_of(run), sampled(run)],
            when=lambda params: params.prompted or params.programs,
            adds_to="predictions",
        ),
    )

    def check(self, run: Benchmark, params: BenchmarkParams) -> None:
        stated = params.scale.model_dump(exclude_defaults=True) if params.scale else {}
        for target, scale in run.scales.items():
            own_scale = len(run.scales) > 1 and key(target) in map(key, params.items)
            if not own_scale and not params.reverse and not stated.items() <= scale.model_dump().items():
                raise UserError(f"`scale` is for reading a table. In these data {target} runs from {scale}.")
            for name, program in grid.programs(params).items():
                if program.target != target:
                    raise UserError(
                        f"The program {name} was compiled for {program.target}, and the target is {target}."
                    )
        called = params.backbones if params.agents or params.programs else []
        check_backbones(params, called, simulated=run.all_simulated)
        trait_groups(run.cube, params.subgroups)
        agents_of(run)
        for kind in ("baseline", "metric", "figure"):
            for name in getattr(params, f"{kind}s"):
                if kind != "baseline" or ":" in name:
                    run.own(kind, name)

    def input_files(self, params: BenchmarkParams) -> Iterable[str]:
        return [*params.programs, *filter(None, [params.train_on])]

    def manifest(self, run: Benchmark, tables: dict[str, pd.DataFrame]) -> dict[str, dict[str, Any]]:
        """The models and prompts are read from the traces, so they are those that were used, even in a replay."""
        params, asked = run.params, tables["predictions.parquet"].query("backbone != ''")
        models = {str(name): _revision(own["trace"]) for name, own in asked.query("calls > 0").groupby("backbone")}
        scales = ", ".join(map(str, run.scales.values()))
        decodings = decoding_of(params, params.backbones, run.sent("agents"))
        return {
            "models": models,
            "decoding": {name: each for name, each in decodings.items() if name in models},
            "prompts": {name: _prompts(own["trace"]) for name, own in asked.groupby(names.agents(asked), sort=False)},
            "programs": {name: hash_texts([each.model_dump_json()]) for name, each in grid.programs(params).items()},
            "metrics": {MAE: {"version": _MAE_VERSION, "target": ", ".join(run.scales), "scale": scales}},
        }

    def sections(self, results: Any) -> Iterable[Section]:
        from balmslab.benchmark.report import sections

        return sections(results)


def decoding_of(params: BenchmarkParams, backbones: list[Any], sent: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    usual = SAMPLING_TEMPERATURE if params.replicates > 1 else 0.0
    seeds = range(params.seed, params.seed + params.replicates)
    return {each.label(backbones): decoding(each, usual, seeds, sent) for each in backbones}


def _revision(traces: pd.Series) -> str:
    return next((event["revision"] for trace in traces for event in json.loads(trace) if event.get("revision")), "")


def _prompts(traces: pd.Series) -> Prompts:
    instructions, sent = set(), hashlib.sha256()
    for event in (event for trace in traces for event in json.loads(trace or "[]")):
        if event["kind"] == "call":
            instructions |= {message["content"] for message in event["messages"] if message["role"] == "system"}
        if event["kind"] in ("call", "shared"):
            sent.update(json.dumps(event.get("messages") or event["key"]).encode())
    return Prompts(instructions=sorted(hash_texts([text]) for text in instructions), sha256=sent.hexdigest())
