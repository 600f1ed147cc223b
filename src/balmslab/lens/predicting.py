"""LENS in a run: its pairs, its one training, and its rows on the leaderboard."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.agents.variants import SENSOR_CONTROLS, shown
from balmslab.backbones.exchange import Question
from balmslab.benchmark.grid import Cell
from balmslab.benchmark.predictions import tabulate
from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases
from balmslab.cases.system import Prediction, Trace
from balmslab.errors import UserError
from balmslab.lens import questions
from balmslab.lens.bands import SUMMARY_QUESTION, band_of, read_bands
from balmslab.lens.narrator import Answer, Narrator
from balmslab.lens.pairs import Pair, build_pairs, narrated_scales, split_people
from balmslab.lens.params import LENS, TEXT_TUNED, LensParams
from balmslab.lens.recipe import Recipe
from balmslab.lens.rewriting import rewrite
from balmslab.lens.streams import Prompt, context_of, streams_of
from balmslab.study import workspace
from balmslab.study.context import Context


class LensStudy:
    """LENS on the cases of one setting. Its files go in the folder ``lens`` of the run's."""

    def __init__(self, context: Context, cases: Cases) -> None:
        run, params = context.run, context.params
        self.context, self.run, self.params, self.cases = context, run, params, cases
        self.folder = run.folder.path / "lens"
        self.scales = narrated_scales(run.cube, cases, params.lens_items)
        self.rows = held_out(params, cases, run.agent_rows[cases.target])

    @property
    def pairs(self) -> list[Pair]:
        return self._rewritten[0]

    @property
    def rewrites(self) -> pd.DataFrame:
        """One row for each rewording that was asked for, with the gate's ``objection`` if it had one."""
        return self._rewritten[1]

    @cached_property
    def narrator(self) -> Narrator:
        recipe = Recipe.of(self.params, self.params.seed)
        return Narrator(recipe, self.pairs, self.folder, self.context.journal, workspace.find)

    @cached_property
    def narrators(self) -> dict[str, Narrator]:
        """Each system that is trained: LENS and, if it is asked for, the same recipe with the streams as digits."""
        if not self.params.lens_text_tuned:
            return {LENS: self.narrator}
        recipe = replace(self.narrator.recipe, as_text=True)
        rival = Narrator(recipe, self.pairs, self.folder, self.context.journal, workspace.find)
        return {LENS: self.narrator, TEXT_TUNED: rival}

    def predict(self, cell: Cell) -> pd.DataFrame:
        """The score is read from the narrative, and the rationale adds the description of one stream."""
        asked = [_prompts(shown(self.cases, row, cell.variant, self.params.seed), self.params) for row in self.rows]
        answers: dict[Prompt, Answer] = {}
        for turn in ([each[0] for each in asked], [prompt for each in asked for prompt in each[1:]]):
            answers |= zip(turn, self.narrator.answer(turn), strict=True)
        predictions = [self._prediction({prompt: answers[prompt] for prompt in each}) for each in asked]
        return tabulate(cell, self.cases, self.rows, predictions).assign(samples="held_out")

    def _prediction(self, answers: dict[Prompt, Answer]) -> Prediction:
        trace, (summary, narrative) = Trace(), next(iter(answers.items()))
        trace.add("facts", text="\n".join(stream.text for stream in summary.streams))  # for the audit: what it saw
        for prompt, answer in answers.items():
            trace.add(
                "call",
                messages=[{"role": "user", "content": str(prompt)}],
                text=answer.text,
                revision=f"{self.narrator.training['revision']}+{self.narrator.training['weights']}",
                prompt_tokens=answer.read,
                completion_tokens=answer.written,
                seconds=answer.seconds,
                error="",
            )
        rationale = " ".join(answer.text for answer in answers.values()).strip()
        band = read_bands(narrative.text, self.scales).get(self.cases.target)
        value = None if band is None else self._value_of_band[band]
        trace.ended = "failed" if value is None else "answered"
        failure = f"unreadable reply: the narrative gives {self.cases.target} no band" if value is None else ""
        return Prediction(value, rationale=rationale, failure=failure, trace=trace)

    @cached_property
    def _value_of_band(self) -> list[float]:
        """The median training label in each band or, where there is none, the point nearest to the band's middle."""
        table, scale = self.cases.table, self.scales[self.cases.target]
        split = table["participant"].map(split_people(table["participant"], self.params.lens_split))
        labels = table.loc[split == "train", "label"].to_numpy()
        values = []
        for band in range(4):
            share = (band + 0.5) / 4
            middle = scale.min + (scale.max - scale.min) * (1 - share if scale.better == "high" else share)
            inside = [points[band_of(points, scale) == band] for points in (labels, scale.points)]
            values.append(float(scale.nearest(next((np.median(each) for each in inside if len(each)), middle))))
        return values

    @cached_property
    def _rewritten(self) -> tuple[list[Pair], pd.DataFrame]:
        splits = split_people(self.cases.table["participant"], self.params.lens_split)
        pairs = list(build_pairs(self.run.cube, self.cases, self.scales, splits, self.params.lens_hours))
        return rewrite(self.context, pairs, self.scales)


def predict_lens(context: Context) -> Iterator[pd.DataFrame]:
    """One table a cell. Each setting has one model, which its variants share."""
    for cases in context.run.cases:
        yield from map(LensStudy(context, cases).predict, _cells(context.params, cases))


def estimate_lens(run: Any) -> Iterator[dict[str, Any]]:
    """A dry run's row for each cell: the prompts of its answers, and not its training."""
    for cases in run.cases:
        own = held_out(run.params, cases, run.agent_rows[cases.target])
        prompts = [prompt for row in own for prompt in _prompts(cases[row], run.params)]
        words = Question([{"role": "user", "content": str(prompt)} for prompt in prompts], None, 0, 0, 0)
        patches = sum(stream.vectors(run.params.lens_patch) for each in prompts for stream in each.streams)
        cost = {"cases": len(own), "calls": len(prompts), "tokens": words.estimated_tokens + patches}
        yield from (cell.columns() | cost for cell in _cells(run.params, cases))


def _cells(params: LensParams, cases: Cases) -> list[Cell]:
    """LENS has a backbone of its own, and decodes greedily with no chain of thought."""
    variants = [variant for variant in params.variants if variant in ("plain", *SENSOR_CONTROLS)]
    return [Cell(LENS, cases.setting, params.lens_backbone, variant="" if v == "plain" else v) for v in variants]


def held_out(params: LensParams, cases: Cases, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Those of the agents' rows that belong to test participants."""
    people = cases.table["participant"]
    own = rows[(people.map(split_people(people, params.lens_split)) == "test").to_numpy()[rows]]
    if not len(own):
        raise UserError(f"`limit` is {params.limit}, which leaves no case of a participant that lens has not seen.")
    return own


def _prompts(case: Case, params: LensParams) -> list[Prompt]:
    """The request for a narrative, then for the description of a daily stream if there is one."""
    streams = streams_of(case, params.lens_hours)
    prompts, stream = [Prompt(streams, SUMMARY_QUESTION, context_of(case))], questions.subject(case.id, streams)
    return [*prompts, questions.ask(stream)] if stream else prompts
