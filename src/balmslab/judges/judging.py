"""Judging a run's rationales, and testing each judge on planted faults. docs/judge.md lists the table's columns."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from balmslab.agents.variants import shown
from balmslab.benchmark.grid import CELL, SETTING, Cell
from balmslab.cases.cutting import Cases
from balmslab.cases.protocols import stratified_sample
from balmslab.evidence.cases import window_of
from balmslab.judges.grading import WHAT, WHO, ask_panel
from balmslab.judges.judge import context_of
from balmslab.judges.params import JudgeParams
from balmslab.judges.planting import plant
from balmslab.judges.rubric import TEMPORAL
from balmslab.judges.texts import Text
from balmslab.study.context import Context

MOST_PLANTED = 12
_SPARE = 10  # cases drawn for each one wanted, since a sparse window takes no faults
_TYPES = {"cot": "bool", "lookback": "int64", "horizon": "int64", "replicate": "int64"}
_COLUMNS = WHO | dict.fromkeys(CELL, "str") | _TYPES | WHAT


def judge_run(context: Context) -> Iterator[pd.DataFrame]:
    """One row for each rater, text and metric of the run's rubrics.

    The texts are every rationale that is not blank, and those of the planted-fault test, which go only before tiers
    that grade temporal accuracy.
    """
    run, params = context.run, context.params
    texts = [*rationales(run.cases, run.table("predictions"), params.seed), *planted_texts(params, run.cases)]
    yield ask_panel(context, texts, _COLUMNS)


def rationales(all_cases: list[Cases], predictions: pd.DataFrame, seed: int) -> Iterator[Text]:
    if predictions.empty:
        return
    cases_of = {tuple(getattr(cases.setting, name) for name in SETTING): cases for cases in all_cases}
    for record in predictions[predictions["rationale"].str.strip() != ""].to_dict("records"):
        cases = cases_of[tuple(record[name] for name in SETTING)]
        prediction = None if record["failed"] else record["prediction"]
        context = partial(_context, cases, cases.row_of(record["case"]), record["variant"], seed, prediction)
        yield Text({name: record[name] for name in (*CELL, "case", "participant")}, context, record["rationale"])


def _context(cases: Cases, row: int, variant: str, seed: int, prediction: float | None) -> str:
    return context_of(shown(cases, row, variant, seed), cases.table["label"].iloc[row], prediction)


def planted_texts(params: JudgeParams, all_cases: list[Cases]) -> Iterator[Text]:
    """On the run's longest window, for cases spread over participants. Each text comes with the right prediction."""
    cases = max(all_cases, key=lambda cases: cases.setting.lookback)
    table, wanted = cases.table, min(params.limit or MOST_PLANTED, MOST_PLANTED)
    drawn = np.flatnonzero(stratified_sample(table, _SPARE * wanted, params.seed)).tolist()
    texts = {row: plant(window_of(cases[row]), f"{params.seed}/{table['case'].iloc[row]}") for row in drawn}
    suitable = np.array([row for row in drawn if texts[row]], dtype=int)
    for row in suitable[stratified_sample(table.iloc[suitable], wanted, params.seed)].tolist():
        case = table.iloc[row]
        columns = Cell("", cases.setting).columns() | {"case": case["case"], "participant": case["participant"]}
        context = partial(_context, cases, row, "", params.seed, case["label"])
        for fault, text in texts[row].items():
            yield Text(columns | {"planted": fault}, context, text, tests=(TEMPORAL,))
