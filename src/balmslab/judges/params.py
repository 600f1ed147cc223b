"""The keys of params that say who judges, and how. docs/judge.md explains each."""

from typing import Annotated, Self

from pydantic import BaseModel, model_validator

from balmslab.audit.feature import AuditParams
from balmslab.backbones.spec import Backbone
from balmslab.benchmark.params import refuse_repeats
from balmslab.study.params import MANY


class JudgeKeys(BaseModel):
    judges: Annotated[list[Backbone], *MANY] = []
    rubrics: Annotated[list[str], *MANY] = []
    constructs: Annotated[list[str], *MANY] = []
    judge_reasons: bool = True
    rated: Annotated[list[str], *MANY] = []


class JudgeParams(JudgeKeys, AuditParams):
    @model_validator(mode="after")
    def _check_judges(self) -> Self:
        refuse_repeats("judges", self.judges)
        return self

    @property
    def grades_replies(self) -> bool:
        """Whether the texts are support replies, which have no sensor data to be held to."""
        return False
