"""The stages of a study of support replies: writing them with its backbones, and putting them before its panel."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import dspy
import pandas as pd

from balmslab.agents.variants import SAMPLING_TEMPERATURE
from balmslab.backbones.dry_run import DryRunClient
from balmslab.backbones.engine import Decoding, ModelClient, answer_or_failure, using
from balmslab.cases.system import Trace
from balmslab.judges.grading import WHAT, WHO, ask_panel, grade_texts
from balmslab.judges.judge import context_of_reply
from balmslab.judges.planting import NO_FAULT
from balmslab.judges.texts import Text
from balmslab.study.context import Context
from balmslab.study.jobs import with_progress
from balmslab.support.params import SupportParams
from balmslab.support.questions import FLAWS, planted_replies

_COLUMNS = {"system": "str", "replicate": "int64", "case": "str", "question": "str", "reply": "str", "failure": "str"}


def write_replies(context: Context) -> Iterator[pd.DataFrame]:
    """One row for each writer, question and replicate. Where there is no ``reply``, ``failure`` says why."""
    yield context.run.given.astype(_COLUMNS)
    for name, backbone in context.run.writers.items():
        with context.client(backbone) as client:
            yield _written(context.params, client, name, context.run.questions)


def judge_replies(context: Context) -> Iterator[pd.DataFrame]:
    texts = [*texts_of(context.run.table("replies")), *_planted(context.params.limit)]
    yield ask_panel(context, texts, WHO | {"system": "str", "replicate": "int64"} | WHAT)


def estimate(study: Any) -> pd.DataFrame:
    params, tables, costs = study.params.model_copy(update={"concurrency": 1}), [study.given], []
    for name, backbone in study.writers.items():
        tables.append(_written(params, client := DryRunClient(backbone), name, study.questions))
        costs.append({"role": "writer", "backbone": name} | client.usage.columns(backbone))
    texts = [*texts_of(pd.concat(tables)), *_planted(params.limit)]
    for backbone in params.judges:
        grade_texts(params, client := DryRunClient(backbone), study.rubrics, texts)
        costs.append({"role": "judge", "backbone": backbone.label(params.judges)} | client.usage.columns(backbone))
    return pd.DataFrame(costs)


def texts_of(replies: pd.DataFrame) -> Iterator[Text]:
    """Each question's replies come together, for a server's prefix cache."""
    for row in replies[replies["reply"] != ""].sort_values("case", kind="stable").itertuples():
        columns = {"system": row.system, "replicate": row.replicate, "case": row.case, "participant": row.case}
        yield Text(columns, partial(context_of_reply, row.question), row.reply)


def _planted(limit: int | None) -> Iterator[Text]:
    for case, question, planted in planted_replies(limit):
        for flaw, reply in planted.items():
            columns = {"system": "", "replicate": 0, "case": case, "participant": case, "planted": flaw}
            tests = tuple(FLAWS) if flaw == NO_FAULT else (flaw,)
            yield Text(columns, partial(context_of_reply, question), reply, tests)


def _written(params: SupportParams, client: ModelClient, system: str, questions: pd.DataFrame) -> pd.DataFrame:
    fields = {"message": (str, dspy.InputField()), "reply": (str, dspy.OutputField(desc="what you say to them"))}
    writer = dspy.Predict(dspy.make_signature(fields, params.support_instructions))
    temperature = SAMPLING_TEMPERATURE if params.replicates > 1 else 0.0

    def write(job: tuple[int, tuple[str, str]]) -> tuple[object, ...]:
        replicate, (case, question) = job
        with using(client, Decoding(replicate, temperature, params.seed), Trace()):
            answer, failure = answer_or_failure(writer, message=question)
        reply = "" if failure else (answer.reply or "").encode(errors="replace").decode().strip()
        return system, replicate, case, question, reply, "" if reply else failure or "empty reply"

    jobs = list(product(range(params.replicates), zip(questions["case"], questions["question"], strict=True)))
    rows = with_progress(client.spec.name.rpartition("/")[2][:30], write, jobs, params.threads(client.spec))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
