"""From a judge's grades to figures. Each function takes rows of the table of judgements, of one judge."""

from dataclasses import dataclass

import pandas as pd

from balmslab.stats.intervals import Estimate, jackknife


@dataclass(frozen=True)
class Scores:
    """One metric over many texts. Unscored texts are left out of all three figures.

    Attributes:
        invoked: The share of texts that were given a score.
        mean: The mean of those scores. Where they are 1 for right and 0 for wrong, it is the accuracy when invoked.
        coverage: The share of texts that were given the best score.
    """

    invoked: Estimate
    mean: Estimate
    coverage: Estimate


def normalised(rows: pd.DataFrame) -> pd.Series:
    """Each score from 0, its metric's worst, to 1, its best, whatever the scale and direction."""
    return (rows["score"] - rows["worst"]) / (rows["best"] - rows["worst"]) + 0.0  # adding 0 turns -0 into 0


def scores(rows: pd.DataFrame) -> Scores:
    """``rows`` are of one metric."""
    own, ends = rows[rows["unscored"] == ""], sorted(rows[["worst", "best"]].iloc[0])
    score, people = own["score"], own["participant"]
    return Scores(
        invoked=jackknife(score.notna(), people).clipped(0, 1),
        mean=jackknife(score.fillna(0), people, per=score.notna()).clipped(*ends),
        coverage=jackknife(score == own["best"], people).clipped(0, 1),
    )


def macro_accuracy(rows: pd.DataFrame) -> Estimate:
    """The mean of the accuracies of those metrics in ``rows`` that were ever invoked.

    The interval holds each metric's weight fixed as participants are left out.
    """
    invoked = rows.dropna(subset="score")
    weight = 1 / invoked.groupby("metric")["score"].transform("size")
    return jackknife(normalised(invoked) * weight, invoked["participant"], per=weight).clipped(0, 1)
