"""Everything but the pairs that decides what a training gives. This module needs no torch."""

from dataclasses import dataclass
from typing import Self

from balmslab.lens.params import LensKeys

_WARM_UP = 10  # steps


@dataclass(frozen=True)
class Recipe:
    backbone: str
    chat: bool
    patch: int
    lora_rank: int  # 0 leaves the backbone frozen
    steps: tuple[int, int]
    batch: int
    learning_rate: float
    seed: int
    as_text: bool = False  # streams enter as digits, and there is no encoder

    @classmethod
    def of(cls, options: LensKeys, seed: int) -> Self:
        names = [name for name in cls.__annotations__ if name not in ("seed", "as_text")]
        return cls(**{name: getattr(options, f"lens_{name}") for name in names}, seed=seed)


def schedule(step: int, total: int, falling: float) -> float:
    """A step's share of the peak learning rate: a short climb, a plateau, and a straight fall over the last part."""
    return min((step + 1) / _WARM_UP, 1.0, (total - step) / (falling * total))
