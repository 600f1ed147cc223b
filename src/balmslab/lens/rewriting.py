"""Rewording a template with a language model, and the gate that a rewording must pass."""

import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import dspy
import numpy as np
import pandas as pd

from balmslab.backbones.client import Client
from balmslab.backbones.engine import Decoding, attempt, using
from balmslab.backbones.spec import Backbone
from balmslab.cases.system import Trace
from balmslab.data.scale import Scale
from balmslab.errors import UserError
from balmslab.judges.judge import Grade, Judge, reason_chars
from balmslab.judges.rubric import Tier, read_rubric
from balmslab.lens.bands import read_bands
from balmslab.lens.pairs import Pair
from balmslab.study.context import Context, check_backbones
from balmslab.study.jobs import with_progress

_WORDINGS = 3  # of each template, so that the cost grows with the templates and not with the reports
_TEMPERATURE = 0.7
_COLUMNS = ["template", "rewording", "objection"]
FEWEST_JUDGES = 2
PASS_MARK = 20  # of 25
FLOOR = 4
_FLOORED = ("factual_alignment", "hallucination")


class Reword(dspy.Signature):
    """You reword a note on how someone felt so that it reads naturally. Name every item, keep the word that gives its
    severity or level, and add nothing."""

    note: str = dspy.InputField()
    rewording: str = dspy.OutputField()


def rewrite(context: Context, pairs: list[Pair], scales: Mapping[str, Scale]) -> tuple[list[Pair], pd.DataFrame]:
    """The pairs, reworded wherever the gate allows, and a table of its decisions."""
    params = context.params
    if params.lens_rewriter is None:
        return pairs, pd.DataFrame(columns=_COLUMNS)
    if len(params.judges) < FEWEST_JUDGES:
        raise UserError(f"`lens_rewriter` needs at least {FEWEST_JUDGES} `judges` to check what it writes.")
    check_backbones(params, [params.lens_rewriter, *params.judges], simulated=context.run.simulated)

    def each(backbone: Backbone, label: str, work: Callable[..., Any], jobs: Collection[Any]) -> dict[Any, Any]:
        with context.client(backbone) as client:
            done = with_progress(label, partial(work, client, params.seed), list(jobs), params.threads(backbone))
        return dict(zip(jobs, done, strict=True))

    facts = {_wording(pair): pair.bands for pair in pairs if pair.bands}
    texts = each(params.lens_rewriter, "Rewording", _reword, facts)
    # Scores are read from text, so a rewording that the reader cannot follow must not be taught.
    readable = [(job[0], text) for job, text in texts.items() if read_bands(text, scales) == facts[job]]
    grades = [each(judge, "Gate", _grade, dict.fromkeys(readable)) for judge in params.judges]
    objections = {job: objection([own[job] for own in grades]) for job in readable}
    rows = {
        job: (job[0], t, objections.get((job[0], t), "it does not state the same bands")) for job, t in texts.items()
    }
    passed = {job: text for job, (_, text, why) in rows.items() if not why}
    reworded = [replace(p, answer=passed[_wording(p)], rewritten=True) if _wording(p) in passed else p for p in pairs]
    return reworded, pd.DataFrame(rows.values(), columns=_COLUMNS)


def _wording(pair: Pair) -> tuple[str, int]:
    return pair.answer, zlib.crc32(pair.case.encode()) % _WORDINGS


def _reword(client: Client, seed: int, job: tuple[str, int]) -> str:
    with using(client, Decoding(job[1], _TEMPERATURE, seed), Trace()):
        reply = attempt(dspy.Predict(Reword), note=job[0])
    return " ".join(reply.rewording.encode(errors="replace").decode().split()) if reply else ""


def _grade(client: Client, seed: int, job: tuple[str, str]) -> list[Grade]:
    with using(client, Decoding(seed=seed), Trace()):
        return Judge(gate_tier(), reason_chars(gate_tier(), client.spec))(context=job[0], text=job[1]).grades


@cache
def gate_tier() -> Tier:
    return read_rubric(Path(__file__).with_name("gate.yaml"))["rewrite"]


def objection(panel: Sequence[Sequence[Grade]]) -> str:
    """Why a rewording fails, given each judge's grades, or nothing if it passes.

    The total is of means weighted by each judge's confidence. It would let fluency make up for an invented symptom,
    so on the two scales of truth no judge's score may be under the floor.
    """
    valid = [
        {grade.metric: grade.score or 0.0 for grade in grades}
        for grades in panel
        if all(grade.score is not None for grade in grades)
    ]
    if len(valid) < FEWEST_JUDGES:
        return f"fewer than {FEWEST_JUDGES} judges gave usable scores"
    for metric in _FLOORED:
        if min(scores[metric] for scores in valid) < FLOOR:
            return f"{metric.replace('_', ' ')} is under the floor"
    confidence = [scores.pop("confidence") for scores in valid]
    total = np.average([sum(scores.values()) for scores in valid], weights=confidence)
    return "" if round(total, 9) >= PASS_MARK else f"the total is under {PASS_MARK}"
