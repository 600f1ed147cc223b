"""Stability: how much of a score is owed to the wording of the task, the luck of decoding, and the choice of judge."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from textwrap import indent
from typing import Any

import numpy as np
import pandas as pd

from balmslab.agents.variants import PARAPHRASES
from balmslab.benchmark.grid import CELL
from balmslab.benchmark.panels import MAE
from balmslab.display import words
from balmslab.display.tables import plain_table
from balmslab.display.words import counted
from balmslab.judges.feature import Judged
from balmslab.reproducibility.observations import FAILED, named, observations, title
from balmslab.stats.variance import decompose

ANSWER = "answer"
SOURCES = {"case": "case", "wording": "variant", "replicate": "replicate", "judge": "judge"}  # each with its column
_POOLED = {"variant": "", "replicate": 0}
_NOTHING_REPEATED = (
    "Nothing was repeated. Set `replicates` above 1, add paraphrases to `variants`, or name two `judges`."
)


@dataclass(frozen=True, repr=False, eq=False)
class Stability:
    """A run's repeats, taken together. It is false if the run has none.

    Attributes:
        sources: One row for each agent, metric and source that was varied, with its number of ``levels``. ``share`` is
            its part of the variance of one case's score, with an interval over participants. ``sd_of_mean`` is how
            far another level, or for ``case`` other participants, would typically move the agent's mean score.
        repeats: The leaderboard's row for each wording and replicate, with the agent's ``name``.
    """

    sources: pd.DataFrame
    repeats: pd.DataFrame

    def __bool__(self) -> bool:
        return len(self.sources) > 0

    def sections(self) -> Iterator[tuple[str, list[str], dict[str, pd.DataFrame]]]:
        """For each agent: its name, sentences, and tables by caption, written for reading."""
        for name, rows in self.sources.groupby("name", sort=False):
            tables = {
                "Share of the variance of one case's score (95% interval)": _by_source(rows, _share),
                "Standard deviation of the mean score": _by_source(
                    rows[rows["metric"] != ANSWER], lambda row: words.number(row.sd_of_mean)
                ).rename(columns={"case": "participants"}),
            }
            yield str(name), list(_sentences(rows, self.repeats[self.repeats["name"] == name])), tables

    def __repr__(self) -> str:
        def section(name: str, sentences: list[str], tables: dict[str, pd.DataFrame]) -> str:
            shown = [f"\n{caption}\n{plain_table(table)}" for caption, table in tables.items()]
            return name + "\n" + indent("\n".join([*sentences, *shown]), "  ")

        return "\n\n".join(section(*each) for each in self.sections()) or _NOTHING_REPEATED


def stability(results: Judged) -> Stability:
    """Split the variance of each agent's scores among cases, wordings, replicates and judges.

    Args:
        results: Of a run with ``replicates``, paraphrases among its ``variants``, or several ``judges``. The plain
            wording counts as one beside the paraphrases; controls do not.

    Example:
        >>> bool(balmslab.stability(balmslab.load("outputs/a")))  # nothing was repeated
        False
    """
    run, board = results.run, results.leaderboard
    seen = observations(results.predictions, results.audit.claims, results.judgements, run.scales)
    judges = ["", *(judge.label(run.params.judges) for judge in run.params.judges)]
    seen = _of_agents(seen[seen["judge"].isin(judges)])
    answered = seen[(seen["metric"] == MAE) & (seen["answer"] != FAILED)]
    seen = pd.concat([answered.assign(metric=ANSWER, total=answered["answer"]), seen], ignore_index=True)
    rows = [
        {"name": name, "metric": metric} | row
        for name, own in seen.groupby("name", sort=False)
        for metric, scores in own.groupby("metric", sort=False)
        for row in _split(scores)
    ]
    columns = ["name", "metric", "source", "levels", "share", "share_low", "share_high", "sd_of_mean"]
    repeats = _of_agents(board.drop_duplicates(CELL))
    return Stability(pd.DataFrame(rows, columns=columns), repeats[repeats.duplicated("name", keep=False)])


def _of_agents(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[(rows["backbone"] != "") & rows["variant"].isin(["", *PARAPHRASES])]
    return rows.assign(name=named(rows, _POOLED))


def _split(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    rows = rows[rows["count"] > 0]
    places = tuple(pd.factorize(rows[column])[0] for column in SOURCES.values())
    shape = tuple(rows[column].nunique() for column in SOURCES.values())
    if shape[0] < 2 or max(shape[1:]) < 2:
        return
    totals, counts = np.zeros(shape), np.zeros(shape)
    totals[places], counts[places] = rows["total"], rows["count"]
    parts = decompose(totals, counts, rows.drop_duplicates("case")["participant"].to_numpy())
    for source, levels, (share, deviation) in zip(SOURCES, shape, parts, strict=True):
        if levels > 1:
            yield {"source": source, "levels": levels, **share.columns("share"), "sd_of_mean": deviation}


def _sentences(sources: pd.DataFrame, repeats: pd.DataFrame) -> Iterator[str]:
    levels = sources.groupby("source", sort=False)["levels"].max()
    yield f"{words.listed([counted(count, str(source)) for source, count in levels.items()])}."
    if len(repeats):
        best, worst = (words.number(value) for value in repeats["mae"].agg(["min", "max"]))
        span = f"is {best} in all" if best == worst else f"runs from {best} to {worst} over"
        tally = [f'"{verdict}" in {count}' for verdict, count in repeats["verdict"].value_counts().items()]
        against = repeats["lift_against"].iloc[0]
        yield f"Its MAE {span} {len(repeats)} repeats. Against {against}, the verdict is {words.listed(tally)}."
    if sources["share"].isna().any():
        yield "A score that never varies, or that was seldom given, has no shares."


def _by_source(rows: pd.DataFrame, written: Callable[[Any], str]) -> pd.DataFrame:
    cells = rows.assign(cell=list(map(written, rows.itertuples())), metric=rows["metric"].map(title))
    table = cells.pivot(index="metric", columns="source", values="cell").rename_axis(index=None, columns=None)
    return table.reindex(cells["metric"].unique(), columns=[each for each in SOURCES if each in table]).fillna("")


def _share(row: Any) -> str:
    interval = f" ({row.share_low:.0%} to {row.share_high:.0%})" if pd.notna(row.share_low) else ""
    return words.percent(row.share) + interval
