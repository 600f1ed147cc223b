"""The judges' stage, and their part in a run's checks, manifest and report."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from balmslab.audit.results import Audited
from balmslab.display.page import Section
from balmslab.errors import UserError
from balmslab.judges.params import JudgeKeys, JudgeParams
from balmslab.judges.rubric import SHIPPED
from balmslab.judges.selection import rubrics_in_use
from balmslab.study import workspace
from balmslab.study.context import check_backbones
from balmslab.study.manifest import RubricUsed, decoding, revisions
from balmslab.study.stage import Feature, Stage

JUDGE_CODE: list[str] = ["judges", "agents", "backbones", "evidence"]


class Judged(Audited):
    @cached_property
    def judgements(self) -> pd.DataFrame:
        """One row for each judge, text and metric. docs/judge.md lists the columns."""
        return self.run.table("judgements")


def panel_of(run: Any) -> Any:
    """What the files that params name hold: the rubrics, and people's ratings."""
    return [rubric.model_dump(mode="json") for rubric in rubrics_in_use(run.params)], _sheets(run.params)


def judge_role(label: str) -> str:
    """A judge's key in the manifest's ``decoding``, since one model may both answer and judge."""
    return f"{label} as judge"


class JudgesFeature(Feature):
    stages: ClassVar[Sequence[Stage]] = (
        Stage(
            "judgements",
            step="audit",
            compute="balmslab.judges.judging:judge_run",
            code=JUDGE_CODE,
            reads=[JudgeKeys, "limit", "seed"],
            needs=["predictions"],
            inputs=panel_of,
            when=lambda params: params.judges,
        ),
    )

    def check(self, run: Any, params: JudgeParams) -> None:
        rubrics_in_use(params)
        check_backbones(params, params.judges, simulated=run.simulated)

    def input_files(self, params: JudgeParams) -> Iterable[str]:
        return [*(entry for entry in params.rubrics if entry not in SHIPPED), *params.rated]

    def manifest(self, run: Any, tables: Any) -> dict[str, dict[str, Any]]:
        judges, rubrics = run.params.judges, rubrics_in_use(run.params)
        seeds, sent = [run.params.seed], run.sent("judgements")
        return {
            "judges": revisions(run.folder.journal, judges),
            "decoding": {judge_role(each.label(judges)): decoding(each, 0.0, seeds, sent) for each in judges},
            "sheets": _sheets(run.params),
            "rubrics": {rubric.name: RubricUsed(version=rubric.version, sha256=rubric.digest) for rubric in rubrics},
            "metrics": {
                f"{rubric.name}.{metric.name}": {
                    **metric.model_dump(mode="json", by_alias=True, exclude={"name"}, exclude_none=True),
                    "instructions": tier.instructions,
                    "sha256": rubric.metric_digests[metric.name],
                }
                for rubric in rubrics
                for tier in rubric.tiers
                for metric in tier.metrics
            },
        }

    def sections(self, results: Judged) -> Iterable[Section]:
        if len(results.judgements):
            from balmslab.judges.summary import judging

            yield Section("judges/section.html", {"judging": judging(results.judgements, results.audit.claims)})


def _sheets(params: JudgeParams) -> dict[str, str]:
    files = [workspace.locate(entry, params) for entry in params.rated]
    if len({file.stem for file in files}) < len(files):
        raise UserError("Each of `rated` is one person, named after the file, so no two files may share a name.")
    return {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()}
