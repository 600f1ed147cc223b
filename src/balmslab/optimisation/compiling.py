"""Compiling an agent with DSPy's optimisers, against its error and the truth of its claims."""

import contextlib
import io
from typing import Any

import dspy
import numpy as np

from balmslab.agents.programs import Program
from balmslab.audit.checking import findings_in
from balmslab.backbones.engine import Decoding, using
from balmslab.benchmark.agents import benches
from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.grid import agent_cells
from balmslab.cases.case import Case
from balmslab.cases.folds import Training
from balmslab.cases.protocols import people_in, stratified_sample
from balmslab.cases.system import Trace
from balmslab.errors import UserError
from balmslab.evidence.cases import window_of
from balmslab.optimisation.worked_examples import top_up
from balmslab.study import own_code
from balmslab.study.context import Context

_ENOUGH_CLAIMS = 3
_MOST_EXAMPLES = 2


def optimise(run: Benchmark) -> Program:
    """Compile the run's first agent, on its first backbone and setting, from cases of the dev participants.

    The key ``optimiser`` says how. ``few_shot`` keeps two of the agent's own answers that score over a half, or worked
    examples where it has too few. ``gepa`` has the backbone rewrite the instructions from the checker's reasons, which
    takes a capable model. Calls go through the journal.

    Args:
        run: A ``Run`` with at least one of ``agents``.

    Returns:
        The program. ``save`` it, and name the file under ``programs``.

    Example:
        >>> balmslab.optimise(balmslab.Run("params/demo.yaml", out="outputs/optimise"))
        health_llm + CoT compiled by few_shot: 2 examples, from 4 participants
    """
    run = run.snapshot()
    optimiser, cases = run.params.optimiser, run.params.optimiser_cases
    if not run.params.prompted:
        raise UserError("There is no agent to optimise: name one in `agents`.")
    run.check()
    source = run.cases[0]
    dev = source.table[source.table["participant"].isin(people_in(run.cube, "dev"))]
    if dev.empty:
        raise UserError("Optimising learns from the dev participants, and this run has none of their cases.")
    chosen = dev[stratified_sample(dev, cases, run.params.seed)].sample(frac=1, random_state=run.params.seed)
    examples_in = [
        dspy.Example(case=source[row], label=chosen["label"][row]).with_inputs("case") for row in chosen.index
    ]
    cell = agent_cells(run.params.model_copy(update={"variants": ["plain"]}), source.setting, run.params.backbones[0])[
        0
    ]

    with run.locked(), own_code.importable(), contextlib.closing(benches(Context(run))) as each_bench:
        bench = next(each_bench)
        module = bench.module(cell, run.scale)
        with using(bench.client, Decoding(seed=run.params.seed), Trace()), contextlib.redirect_stdout(io.StringIO()):
            if hasattr(module, "fit"):
                module.fit(Training(source, np.array(dev.index)))
            compiled = _optimiser(optimiser, cases).compile(module, trainset=examples_in)
            if optimiser == "few_shot":
                top_up(compiled, module, examples_in, _MOST_EXAMPLES)
    return Program(
        agent=cell.system,
        cot=cell.cot,
        dataset=run.cube.dataset,
        target=run.target,
        optimiser=optimiser,
        participants=sorted(set(dev["participant"])),
        state=compiled.dump_state(),
    )


def reward(case: Case, label: float, score: float, rationale: str) -> tuple[float, str]:
    """From 0 to 1, with reasons: half for closeness to the label, and half for three true claims and no false one.

    A rationale with no claims earns nothing of the second half, or the best prompt would be the one that cites nothing.
    """
    findings = findings_in(rationale, window_of(case))
    false = [finding.reason for finding in findings if finding.is_fault]
    true = sum(finding.verdict == "supported" for finding in findings)
    closeness = max(0.0, 1 - 2 * abs(score - label) / (case.scale.max - case.scale.min))
    truth = 0.0 if false else min(true / _ENOUGH_CLAIMS, 1)
    reasons = [
        f"The answer was {score:g} and the report {label:g}.",
        f"True claims: {true}.",
        *(f"False: {r}." for r in false),
    ]
    return (closeness + truth) / 2, " ".join(reasons)


def _metric(example: dspy.Example, answer: dspy.Prediction, *_: Any) -> dspy.Prediction:
    rationale = answer.get("reasoning") or answer.get("rationale") or ""
    score, feedback = reward(example.case, example.label, answer.score, rationale)
    return dspy.Prediction(score=score, feedback=feedback)


def _optimiser(name: str, cases: int) -> Any:
    if name == "gepa":
        return dspy.GEPA(_metric, max_metric_calls=6 * cases, reflection_lm=dspy.settings.lm, num_threads=1, seed=0)

    def passes(example: dspy.Example, answer: dspy.Prediction, *_: Any) -> bool:
        score = _metric(example, answer).score
        return score > 0.5 if answer.get("reasoning") or answer.get("rationale") else score == 0.5

    return dspy.BootstrapFewShot(
        passes, max_bootstrapped_demos=_MOST_EXAMPLES, max_labeled_demos=0, max_errors=cases + 1
    )
