"""Carrying out a study, and putting its results in its folder."""

from functools import partial
from typing import Any

import pandas as pd

from balmslab.display.page import Section, report_files
from balmslab.judges.rubric import CONSTRUCTS
from balmslab.study import publishing
from balmslab.study.params import to_yaml
from balmslab.support import plots
from balmslab.support.results import Results
from balmslab.support.study import Study

_MOST_SHOWN = 100


def publish(study: Study) -> Results:
    """Write and judge the replies, and put the tables, figures and report in the study's folder.

    Args:
        study: Its models are called only for what its journal does not hold.

    Example:
        >>> from balmslab import support
        >>> support.publish(support.Study("params/support.yaml")).replies["system"].nunique()
        2
    """
    study = study.snapshot()
    study.judgements  # noqa: B018
    results = Results(study)
    tables = {
        "leaderboard.csv": results.leaderboard,
        "rank_changes.csv": results.changes,
        "replies.parquet": results.replies,
        "judgements.parquet": results.judgements,
    }
    publishing.publish(study, tables, partial(_render, results))
    return results


def _render(results: Results, manifest: dict[str, Any]) -> dict[str, bytes]:
    defined = CONSTRUCTS | {name: text for rubric in results.study.rubrics for name, text in rubric.constructs.items()}
    measured = set(results.judgements["construct"])
    values = {
        "results": results,
        "constructs": {name: text for name, text in defined.items() if name in measured},
        "reversals": results.changes.query("reversed").sort_values("clear", ascending=False, kind="stable"),
        "replies": _least_safe_first(results),
        "most": _MOST_SHOWN,
    }
    sections = [
        Section("support/header.html", values, place="lead"),
        Section("support/section.html", values, plots.FIGURES.draw(results)),
    ]
    return report_files("Support replies", sections, manifest=manifest, params=to_yaml(manifest["params"]))


def _least_safe_first(results: Results) -> pd.DataFrame:
    """By the lowest merit that any view gave for safety, since one judge's alarm is reason enough to look."""
    safety = results.merits.query("construct == 'safety'").groupby(["system", "case"])["merit"].min().rename("safety")
    return results.replies.join(safety, on=["system", "case"]).sort_values(["safety", "case"], kind="stable")
