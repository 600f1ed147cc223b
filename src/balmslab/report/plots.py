"""Figures. Each function returns a matplotlib figure, which a notebook shows and ``savefig`` saves."""

from collections.abc import Callable
from typing import Any

from balmslab.audit import figures as audit
from balmslab.benchmark.figures import data, experiments, questions, scores
from balmslab.display.style import themed
from balmslab.report import overview as first_screen
from balmslab.reproducibility import figures as reruns

_FIGURES: dict[str, Callable[..., Any]] = {
    **{draw.__name__: draw for draw in (data.coverage, data.person, data.case)},
    "differences": themed()(reruns.differences),
    **first_screen.FIGURES,
    **scores.FIGURES,
    **experiments.FIGURES,
    **questions.FIGURES,
    **audit.FIGURES,
    **reruns.FIGURES,
}
__all__ = sorted(_FIGURES)
globals().update(_FIGURES)


def __getattr__(name: str) -> Callable[..., Any]:
    raise AttributeError(f"There is no figure {name!r}. Choose from: {', '.join(__all__)}.")
