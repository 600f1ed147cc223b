"""A study of support replies: questions, the replies that were given or are written now, and the panel's grades."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from balmslab.backbones.spec import Backbone
from balmslab.benchmark.feature import decoding_of
from balmslab.cases.protocols import stratified_sample
from balmslab.errors import UserError
from balmslab.judges.feature import JUDGE_CODE, JudgesFeature, panel_of
from balmslab.judges.params import JudgeKeys
from balmslab.judges.selection import rubrics_in_use
from balmslab.study import provenance, workspace
from balmslab.study.context import check_backbones
from balmslab.study.experiment import Experiment
from balmslab.study.manifest import revisions
from balmslab.study.stage import Stage
from balmslab.support.params import SupportParams
from balmslab.support.questions import EXAMPLE, read_questions

_RECORDED = [*JudgeKeys.model_fields, "support_questions", "support_instructions", "columns", "limit", "seed"]


class SupportFeature(JudgesFeature):
    stages = (
        Stage(
            "replies",
            step="agents",
            compute="balmslab.support.replies:write_replies",
            code=["backbones", "agents.variants"],
            reads=["support_instructions", "replicates", "seed"],
            inputs=lambda study: [writer.model_dump(mode="json") for writer in study.writers.values()],
        ),
        Stage(
            "judgements",
            step="audit",
            compute="balmslab.support.replies:judge_replies",
            code=["support", *JUDGE_CODE],
            reads=[JudgeKeys, "limit", "seed"],
            needs=["replies"],
            inputs=panel_of,
        ),
    )

    def check(self, run: "Study", params: Any) -> None:
        super().check(run, params)
        if not run.writers and run.given.empty:
            raise UserError("There is nothing to judge: the questions have no replies, and `backbones` is empty.")
        if taken := run.writers.keys() & set(run.given["system"]):
            raise UserError(f"{min(taken)} is both a system of the table and one of `backbones`. Rename the first.")
        check_backbones(params, run.writers.values(), simulated=run.simulated)

    def input_files(self, params: Any) -> Iterable[str]:
        return [*super().input_files(params), params.support_questions]

    def manifest(self, run: "Study", tables: Any) -> dict[str, dict[str, Any]]:
        """The writers' prompt is whole in params."""
        parts, writers = super().manifest(run, tables), list(run.writers.values())
        parts["decoding"] = decoding_of(run.params, writers, run.sent("replies")) | parts["decoding"]
        return parts | {"models": revisions(run.folder.journal, writers)}


class Study(Experiment):
    """A study of support replies, and its folder. Making one reads and checks its questions and rubrics.

    Args:
        params: A params file, or a ``Run`` whose params have ``support_questions``.
        **keys: Params keys, which override the file's. docs/support.md lists them.

    Attributes:
        questions: ``case`` and ``question``, for a seeded subset of size ``limit``.
        given: The replies to those that came with the table.
        writers: The backbones that write, by name. A table with replies gets more only if params name ``backbones``.

    Example:
        >>> from balmslab import support
        >>> len(support.Study("params/support.yaml", limit=2).questions)
        2
    """

    params_model = SupportParams
    features = (SupportFeature(),)

    def __init__(self, params: str | Path | Experiment | None = None, /, **keys: Any) -> None:
        if isinstance(params, Experiment):
            known = params.params.model_fields_set & SupportParams.model_fields.keys()
            keys = {key: getattr(params.params, key) for key in known} | {"out": params.folder.path}
            params = None
        super().__init__(params, **keys)
        if not self.params.support_questions or not self.params.judges:
            raise UserError(
                "A study of support replies needs `support_questions` (a table, or `example`) and `judges`."
            )
        self.example = self.params.support_questions == "example"
        self.check()

    @property
    def simulated(self) -> bool:
        return self.example

    @property
    def replies(self) -> pd.DataFrame:
        """One row for each writer, question and replicate. It calls only what the journal does not hold."""
        return self.perform("agents")

    @property
    def judgements(self) -> pd.DataFrame:
        """One row for each rater, text and metric. The texts are the replies, and those that test the judges."""
        study = self.snapshot()
        study.perform("agents")
        return study.perform("audit")

    def estimate(self) -> pd.DataFrame:
        """The calls, tokens and price of each writer and judge, as if the journal were empty. No model is called."""
        from balmslab.support.replies import estimate

        return estimate(self.snapshot())

    def backbones(self) -> list[Backbone]:
        return [*self.writers.values(), *super().backbones()]

    def refresh(self) -> None:
        params = self.params
        file = EXAMPLE if self.example else workspace.locate(params.support_questions, params)
        table = read_questions(file, {} if self.example else params.columns)
        asked = table[["case", "question"]].drop_duplicates()
        asked = asked[stratified_sample(asked.assign(participant=""), params.limit, params.seed)]
        given = table[(table["reply"] != "") & table["case"].isin(asked["case"])]
        self.questions, self.rubrics = asked.reset_index(drop=True), rubrics_in_use(params)
        self.given = given.assign(replicate=0, failure="")[
            ["system", "replicate", "case", "question", "reply", "failure"]
        ]
        backbones = params.backbones if "backbones" in params.model_fields_set or not table["reply"].any() else []
        self.writers: dict[str, Backbone] = {backbone.label(backbones): backbone for backbone in backbones}

    def data_identity(self) -> Any:
        return [table.to_numpy().tolist() for table in (self.questions, self.given)]

    def describe(self) -> dict[str, Any]:
        texts, writers = provenance.digest(list(map(sorted, self.data_identity()))), self.writers.values()
        return {
            "study": "support",
            "simulated": False,
            "params": self.params.record([*_RECORDED, "replicates"])
            | {"backbones": [writer.model_dump(mode="json") for writer in writers]},
            "data": {"dataset": "example questions" if self.example else "questions", "sha256": texts},
            "cases": {"count": len(self.questions), "sha256": provenance.hash_texts(self.questions["case"])},
        }

    def __repr__(self) -> str:
        questions = f"{len(self.questions)} {'model-written ' if self.example else ''}questions"
        rubrics = ", ".join(rubric.name for rubric in self.rubrics)
        return f"Study({questions}, under {rubrics}, into {workspace.shown(self.folder.path)})"

    def _default_name(self, params: Any) -> str:
        return "support"
