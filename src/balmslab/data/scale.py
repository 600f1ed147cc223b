"""The scale of a self-report item."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat, field_validator, model_validator


class Scale(BaseModel):
    """The values that a self-report item can take, and what its ends mean. Params may give it as ``[min, max]``.

    Attributes:
        min, max: The two ends.
        step: The distance between points: a number, or a fraction such as ``"1/3"``.
        low, high: The two ends in words.
        better: Which end is the healthy one, where either is.

    Raises:
        pydantic.ValidationError: If whole steps do not lead up from ``min`` to ``max``.

    >>> print(balmslab.Scale(min=1, max=5, low="very stressed", high="very relaxed", better="high"))
    1 (very stressed) to 5 (very relaxed)
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    min: float
    max: float
    step: PositiveFloat = 1.0
    low: str = ""
    high: str = ""
    better: Literal["low", "high"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        if len(value) != 2:
            raise ValueError("give [min, max], or {min, max, step, low, high}")
        return {"min": value[0], "max": value[1]}

    @field_validator("step", mode="before")
    @classmethod
    def _from_fraction(cls, step: Any) -> Any:
        over, slash, under = step.partition("/") if isinstance(step, str) else ("", "", "")
        return float(over) / float(under) if slash and float(under) else step

    @field_validator("low", "high", mode="before")
    @classmethod
    def _from_yes_or_no(cls, meaning: Any) -> Any:
        """YAML reads a bare yes or no as true or false."""
        return ("yes" if meaning else "no") if isinstance(meaning, bool) else meaning

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.max <= self.min:
            raise ValueError("max must be above min")
        if not np.isclose(self.min + (self.size - 1) * self.step, self.max):
            raise ValueError(f"steps of {self.step:g} do not lead from {self.min:g} to {self.max:g}")
        return self

    @property
    def size(self) -> int:
        """How many points the scale has."""
        return round((self.max - self.min) / self.step) + 1

    @property
    def points(self) -> NDArray[np.float64]:
        return np.linspace(self.min, self.max, self.size).round(10)

    @property
    def middle(self) -> float:
        return (self.min + self.max) / 2

    def nearest(self, values: ArrayLike) -> Any:
        """The point of the scale nearest to each value. Halves go up, and NaN stays NaN."""
        steps = np.floor((np.asarray(values, dtype=float) - self.min) / self.step + 0.5)
        return np.round(self.min + self.step * np.clip(steps, 0, self.size - 1), 10)

    def holds(self, values: ArrayLike) -> Any:
        """Whether each value is a point of the scale."""
        return np.abs(self.nearest(values) - np.asarray(values, dtype=float)) < 1e-8

    def __str__(self) -> str:
        low, high = (f" ({meaning})" if meaning else "" for meaning in (self.low, self.high))
        step = "" if self.step == 1 else f" in steps of {self.step:g}"
        return f"{self.min:g}{low} to {self.max:g}{high}{step}"
