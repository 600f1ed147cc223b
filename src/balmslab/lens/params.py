"""The keys of params that LENS reads. docs/lens.md explains each. This module needs no torch."""

from typing import Annotated

from pydantic import BaseModel, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationInfo, field_validator

from balmslab.backbones.spec import Backbone
from balmslab.judges.params import JudgeParams
from balmslab.study.params import MANY

LENS = "lens"  # its name among `agents`
TEXT_TUNED = "text_tuned"


class LensKeys(BaseModel):
    lens_items: Annotated[list[str], *MANY] = []
    lens_hours: NonNegativeInt = 48
    lens_split: tuple[PositiveInt, NonNegativeInt, PositiveInt] = (70, 15, 15)
    lens_rewriter: Backbone | None = None

    lens_backbone: str = Field(default="HuggingFaceTB/SmolLM2-135M-Instruct", min_length=1)
    lens_chat: bool = True
    lens_patch: int = Field(default=8, ge=1, le=1440)
    lens_lora_rank: int = Field(default=16, ge=0, le=1024)
    lens_steps: tuple[NonNegativeInt, PositiveInt] = (240, 250)
    lens_batch: PositiveInt = 4
    lens_learning_rate: PositiveFloat = 1e-3

    lens_text_tuned: bool = False
    lens_text_rival: Backbone | None = None
    lens_chart_rival: Backbone | None = None
    lens_rival_limit: PositiveInt | None = None
    lens_bertscore: str | None = "distilbert/distilbert-base-uncased"

    @field_validator("lens_split")
    @classmethod
    def _whole(cls, shares: tuple[int, int, int]) -> tuple[int, int, int]:
        if sum(shares) != 100:
            raise ValueError("the percentages for training, validation and test must add up to 100")
        return shares

    @field_validator("lens_text_tuned")
    @classmethod
    def _has_adapters(cls, tuned: bool, info: ValidationInfo) -> bool:
        if tuned and info.data.get("lens_lora_rank") == 0:
            raise ValueError("this rival has no encoder, so with a `lens_lora_rank` of 0 it has nothing to train")
        return tuned


class LensParams(LensKeys, JudgeParams):  # type: ignore[misc]
    other_agents = (LENS,)
