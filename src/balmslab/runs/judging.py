"""Judging a run's rationales, and testing each judge on planted faults. docs/judge.md lists the table's columns."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from balmslab.agents.variants import shown
from balmslab.backbones.spec import Backbone
from balmslab.cases.cutting import Cases
from balmslab.cases.protocols import stratified_sample
from balmslab.evidence.cases import window_of
from balmslab.judges.judge import context_of
from balmslab.judges.planting import plant
from balmslab.judges.rubric import TEMPORAL
from balmslab.runs.grading import WHAT, WHO, Text
from balmslab.runs.grid import CELL, SETTING, Cell
from balmslab.runs.panel import ask_panel
from balmslab.runs.params import Params
from balmslab.runs.rubrics import rubrics_in_use

MOST_PLANTED = 12
_SPARE = 10  # cases drawn for each one wanted, since a sparse window takes no faults
_COLUMNS = WHO | dict.fromkeys(CELL, "str") | {"cot": "bool", "lookback": "int64", "replicate": "int64"} | WHAT


def judge_run(
    params: Params, judges: Sequence[Backbone], journal_path: Path, all_cases: list[Cases], predictions: pd.DataFrame
) -> pd.DataFrame:
    """One row for each rater, text and metric of the run's rubrics, through the journal at ``journal_path``.

    The texts are every rationale in ``predictions`` that is not blank, and those of the planted-fault test, which go
    only before tiers that grade temporal accuracy. With no judges the table has its columns and no rows.
    """
    texts = [*rationales(all_cases, predictions, params.seed), *_planted(params, all_cases)]
    rows = ask_panel(params, judges, rubrics_in_use(params), journal_path, texts)
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def rationales(all_cases: list[Cases], predictions: pd.DataFrame, seed: int) -> Iterator[Text]:
    if predictions.empty:
        return
    cases_of = {tuple(getattr(cases.setting, name) for name in SETTING): cases for cases in all_cases}
    row_of = {case: row for row, case in enumerate(all_cases[0].table["case"])}
    for record in predictions[predictions["rationale"].str.strip() != ""].to_dict("records"):
        cases = cases_of[tuple(record[name] for name in SETTING)]
        prediction = None if record["failed"] else record["prediction"]
        context = partial(_context, cases, row_of[record["case"]], record["variant"], seed, prediction)
        yield Text({name: record[name] for name in (*CELL, "case", "participant")}, context, record["rationale"])


def _context(cases: Cases, row: int, variant: str, seed: int, prediction: float | None) -> str:
    return context_of(shown(cases, row, variant, seed), cases.table["label"].iloc[row], prediction)


def _planted(params: Params, all_cases: list[Cases]) -> Iterator[Text]:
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
