"""A study of support replies: questions, the replies that were given or are written now, and the panel's grades."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import pandas as pd

from balmslab.backbones.dry_run import DryRunClient
from balmslab.backbones.exchange import Question, Reply
from balmslab.backbones.spec import Backbone
from balmslab.cases.protocols import stratified_sample
from balmslab.errors import UserError
from balmslab.judges.judge import context_of_reply
from balmslab.judges.planting import NO_FAULT
from balmslab.judges.support import EXAMPLE, FLAWS, planted_replies, read_questions
from balmslab.runs import notebook, replies, workspace
from balmslab.runs.clients import clients
from balmslab.runs.grading import WHAT, WHO, Text, grade_texts
from balmslab.runs.grid import label_of
from balmslab.runs.guard import check_backbones
from balmslab.runs.panel import ask_panel
from balmslab.runs.rubrics import located, rubrics_in_use
from balmslab.runs.run import Run

_COLUMNS = WHO | {"system": "str", "replicate": "int64"} | WHAT


class Study:
    """A study and its folder: ``Study("params/support.yaml", limit=10)``, keys alone, or a ``Run`` that has them.

    Making one reads and checks its questions and rubrics. ``replies`` and ``judgements`` call only what the journal
    does not hold.
    """

    def __init__(self, params: str | Path | Run | None = None, /, **keys: Any) -> None:
        named = keys if params or keys.get("out") else keys | {"out": "outputs/support"}
        run = params if isinstance(params, Run) else Run(params, **named)
        self.folder, self.params = run.folder, run.params.model_copy(update={"out": str(run.folder.path)})
        if not self.params.support_questions or not self.params.judges:
            raise UserError(
                "A study of support replies needs `support_questions` (a table, or `example`) and `judges`."
            )
        if (self.folder.path / "predictions.parquet").exists():
            raise UserError(f"{workspace.shown(self.folder.path)} holds a run of predictions. Choose another `out`.")
        self.example = self.params.support_questions == "example"
        file = EXAMPLE if self.example else located(self.params.support_questions, self.params)
        self._table = read_questions(file, {} if self.example else self.params.columns)
        self.rubrics = rubrics_in_use(self.params)
        self._check()

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any]) -> Self:
        """The study that a notebook's parameters describe. Pass ``globals()``."""
        file, keys = notebook.params_in(variables)
        return cls(file, **keys)

    @cached_property
    def questions(self) -> pd.DataFrame:
        """``case`` and ``question``, for a seeded subset of size ``limit``."""
        table = self._table[["case", "question"]].drop_duplicates()
        return table[stratified_sample(table.assign(participant=""), self.params.limit, self.params.seed)].reset_index(
            drop=True
        )

    @cached_property
    def writers(self) -> dict[str, Backbone]:
        """The backbones that write, by name. A table with replies gets more only if params name ``backbones``."""
        named = "backbones" in self.params.model_fields_set or not self._table["reply"].any()
        backbones = self.params.backbones if named else []
        return {label_of(backbone, backbones): backbone for backbone in backbones}

    @cached_property
    def replies(self) -> pd.DataFrame:
        """One row for each writer, question and replicate. Where a backbone gave no reply, ``failure`` says why."""
        tables = [self._given]
        with self.folder.locked():
            client_of = clients(self.params, self.folder.journal)
            for name, backbone in self.writers.items():
                with client_of(backbone) as client:
                    tables.append(replies.write_replies(self.params, client, name, self.questions))
        return pd.concat([table.astype(replies.COLUMNS) for table in tables], ignore_index=True)

    @cached_property
    def judgements(self) -> pd.DataFrame:
        """One row for each rater, text and metric. The texts are the replies, and those that test the judges."""
        texts = [*self.texts(), *self._planted()]
        with self.folder.locked():
            rows = ask_panel(self.params, self.params.judges, self.rubrics, self.folder.journal, texts)
        return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)

    def texts(self) -> Iterator[Text]:
        """Each question's replies come together, for a server's prefix cache."""
        return _texts(self.replies)

    def estimate(self) -> pd.DataFrame:
        """The calls and tokens of each writer and judge, as if the journal were empty. No model is called."""
        params, tables, costs = self.params.model_copy(update={"concurrency": 1}), [self._given], []
        for name, backbone in self.writers.items():
            tables.append(replies.write_replies(params, tally := _Tally(backbone), name, self.questions))
            costs.append(("writer", name, tally.calls, tally.tokens))
        texts = [*_texts(pd.concat(tables)), *self._planted()]
        for backbone in params.judges:
            grade_texts(params, tally := _Tally(backbone), self.rubrics, texts)
            costs.append(("judge", label_of(backbone, params.judges), tally.calls, tally.tokens))
        return pd.DataFrame(costs, columns=["role", "backbone", "calls", "tokens"])

    def __repr__(self) -> str:
        questions = f"{len(self.questions)} {'model-written ' * self.example}questions"
        rubrics = ", ".join(rubric.name for rubric in self.rubrics)
        return f"Study({questions}, under {rubrics}, into {workspace.shown(self.folder.path)})"

    @property
    def _given(self) -> pd.DataFrame:
        given = self._table[(self._table["reply"] != "") & self._table["case"].isin(self.questions["case"])]
        return given.assign(replicate=0, failure="")[list(replies.COLUMNS)]

    def _planted(self) -> Iterator[Text]:
        for case, question, planted in planted_replies(self.params.limit):
            for flaw, reply in planted.items():
                columns = {"system": "", "replicate": 0, "case": case, "participant": case, "planted": flaw}
                tests = tuple(FLAWS) if flaw == NO_FAULT else (flaw,)
                yield Text(columns, partial(context_of_reply, question), reply, tests)

    def _check(self) -> None:
        params = self.params
        if not self.writers and self._given.empty:
            raise UserError("There is nothing to judge: the questions have no replies, and `backbones` is empty.")
        if taken := self.writers.keys() & set(self._table["system"]):
            raise UserError(f"{min(taken)} is both a system of the table and one of `backbones`. Rename the first.")
        check_backbones(params, [*self.writers.values(), *params.judges], simulated=self.example)


def _texts(written: pd.DataFrame) -> Iterator[Text]:
    for row in written[written["reply"] != ""].sort_values("case", kind="stable").itertuples():
        columns = {"system": row.system, "replicate": row.replicate, "case": row.case, "participant": row.case}
        yield Text(columns, partial(context_of_reply, row.question), row.reply)


class _Tally(DryRunClient):
    calls = tokens = 0

    def ask(self, question: Question, replicate: int = 0) -> Reply:
        reply = super().ask(question, replicate)
        self.calls, self.tokens = self.calls + 1, self.tokens + reply.tokens
        return reply
