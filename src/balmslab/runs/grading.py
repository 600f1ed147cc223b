"""Putting texts before a run's judges, whether rationales or support replies. docs/judge.md lists the columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from balmslab.backbones.engine import Decoding, ModelClient, using
from balmslab.cases.system import Trace
from balmslab.judges.judge import Grade, Judge, reason_chars
from balmslab.judges.rubric import Metric, Rubric, Tier
from balmslab.progress import progress
from balmslab.runs.jobs import run_jobs
from balmslab.runs.params import Params

# The columns that every table of judgements has, before and after those that say whose text it is.
WHO = {"judge": "str", "person": "bool", "revision": "str", "rubric": "str", "rubric_version": "int64"}
WHAT = {
    **dict.fromkeys(["case", "participant", "planted", "tier", "metric", "title", "construct"], "str"),
    **dict.fromkeys(["worst", "best", "score"], "float64"),
    **dict.fromkeys(["answer", "reason", "unscored", "planted_text"], "str"),
}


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


def grade_texts(
    params: Params, client: ModelClient, rubrics: Sequence[Rubric], texts: Sequence[Text]
) -> list[dict[str, Any]]:
    """One row for each text and metric, from one judge."""
    work = [(rubric, tier, [t for t in texts if t.suits(tier)]) for rubric in rubrics for tier in rubric.tiers]
    label = f"Judge {client.spec.name.rpartition('/')[2][:24]}"
    with progress(label=label, unit="call", total=sum(len(own) for *_, own in work)) as bar:
        return [row for each in work for row in _grade(params, client, *each, bar.update)]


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


def _grade(
    params: Params, client: ModelClient, rubric: Rubric, tier: Tier, texts: list[Text], done: Callable[[], object]
) -> Iterator[dict[str, Any]]:
    judge = Judge(tier, reason_chars(tier, client.spec) if params.judge_reasons else 0)

    def grade(text: Text) -> list[Grade]:
        with using(client, Decoding(seed=params.seed), Trace()):
            return judge(context=text.context(), text=text.text).grades

    for text, grades in zip(texts, run_jobs(grade, texts, params.in_flight(client.spec), done), strict=True):
        yield from (row_of(rubric, metric, text, each) for metric, each in zip(tier.metrics, grades, strict=True))
