"""The keys of params that make a study of support replies. docs/support.md explains each."""

from typing import Any

from pydantic import Field, model_validator

from balmslab.judges.params import JudgeParams


class SupportParams(JudgeParams):
    support_questions: str | None = Field(default=None, min_length=1)
    support_instructions: str = Field(
        default="Someone has written to you about a trouble of theirs. Reply to them with support, in one paragraph.",
        min_length=1,
    )

    @model_validator(mode="before")
    @classmethod
    def _questions_make_a_support_study(cls, values: Any) -> Any:
        study = isinstance(values, dict) and values.get("support_questions")
        return {"notebooks": ["support"]} | values if study else values

    @property
    def grades_replies(self) -> bool:
        return bool(self.support_questions)
