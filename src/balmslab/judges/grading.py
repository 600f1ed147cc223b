"""Putting texts before a run's judges, whether rationales or support replies. docs/judge.md lists the columns."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from balmslab.backbones.engine import Decoding, ModelClient, using
from balmslab.cases.system import Trace
from balmslab.judges.judge import Grade, Judge, reason_chars
from balmslab.judges.params import JudgeParams
from balmslab.judges.rubric import Rubric, Tier
from balmslab.judges.selection import rubrics_in_use
from balmslab.judges.sheets import read_sheet
from balmslab.judges.texts import Text, row_of
from balmslab.progress import progress
from balmslab.study import workspace
from balmslab.study.context import Context
from balmslab.study.jobs import run_jobs

# The columns that every table of judgements has, before and after those that say whose text it is.
WHO = {"judge": "str", "person": "bool", "revision": "str", "rubric": "str", "rubric_version": "int64"}
WHAT = {
    **dict.fromkeys(["case", "participant", "planted", "tier", "metric", "title", "construct"], "str"),
    **dict.fromkeys(["worst", "best", "score"], "float64"),
    **dict.fromkeys(["answer", "reason", "unscored", "planted_text"], "str"),
}


def ask_panel(context: Context, texts: Sequence[Text], columns: dict[str, str]) -> pd.DataFrame:
    """One row for each rater, text and metric. Sheets are read first, since a mistake in one costs no call."""
    params, rubrics, rows = context.params, rubrics_in_use(context.run.params), []
    real = [text for text in texts if not text.tests]
    people = [row for entry in params.rated for row in read_sheet(workspace.locate(entry, params), rubrics, real)]
    for backbone in params.judges:
        with context.client(backbone) as client:
            graded = grade_texts(params, client, rubrics, texts)
        who = {"judge": backbone.label(params.judges), "person": False, "revision": client.revision}
        rows += [who | row for row in graded]
    return pd.DataFrame(rows + people, columns=list(columns)).astype(columns)


def grade_texts(
    params: JudgeParams, client: ModelClient, rubrics: Sequence[Rubric], texts: Sequence[Text]
) -> list[dict[str, Any]]:
    """One row for each text and metric, from one judge."""
    work = [(rubric, tier, [t for t in texts if t.suits(tier)]) for rubric in rubrics for tier in rubric.tiers]
    label = f"Judge {client.spec.name.rpartition('/')[2][:24]}"
    with progress(label=label, unit="call", total=sum(len(own) for *_, own in work)) as bar:
        return [row for each in work for row in _grade(params, client, *each, bar.update)]


def _grade(
    params: JudgeParams, client: ModelClient, rubric: Rubric, tier: Tier, texts: list[Text], done: Callable[[], object]
) -> Iterator[dict[str, Any]]:
    judge = Judge(tier, reason_chars(tier, client.spec) if params.judge_reasons else 0)

    def grade(text: Text) -> list[Grade]:
        with using(client, Decoding(seed=params.seed), Trace()):
            return judge(context=text.context(), text=text.text).grades

    for text, grades in zip(texts, run_jobs(grade, texts, params.threads(client.spec), done), strict=True):
        yield from (row_of(rubric, metric, text, each) for metric, each in zip(tier.metrics, grades, strict=True))
