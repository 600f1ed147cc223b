"""A text that is put before judges and people, and the row that one grade of it makes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from balmslab.judges.judge import Grade
from balmslab.judges.rubric import Metric, Rubric, Tier


@dataclass(frozen=True)
class Text:
    """A text to grade, and the columns that tell it from the others. ``context`` is written only when it is needed.

    ``tests`` is empty for a system's text. A planted one goes only before tiers with a metric of those constructs.
    """

    columns: dict[str, Any]
    context: Callable[[], str]
    text: str
    tests: tuple[str, ...] = ()

    def suits(self, tier: Tier) -> bool:
        return not self.tests or any(metric.measures in self.tests for metric in tier.metrics)


def row_of(rubric: Rubric, metric: Metric, text: Text, grade: Grade) -> dict[str, Any]:
    """It says what its score means, so that a table can be read without the rubric's file."""
    worst, best = metric.ends
    return {
        "rubric": rubric.name,
        "rubric_version": rubric.version,
        "tier": next(tier.name for tier in rubric.tiers if metric in tier.metrics),
        "title": metric.title or metric.name.replace("_", " "),
        "construct": metric.measures,
        "worst": worst,
        "best": best,
        "planted": "",
        "planted_text": text.text if text.tests else "",
        **text.columns,
        **vars(grade),
    }
