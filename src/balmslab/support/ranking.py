"""How writers rank in each view, which is one judge under one rubric, and where two views disagree."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pandas as pd

from balmslab.judges.scores import normalised
from balmslab.stats.intervals import excludes_zero, jackknife

VIEW = ["construct", "judge", "rubric"]
_MOST_MISSING = 0.05
_DIGITS = 9  # equal merits, summed in another order, must still tie
_CONTRAST = [*VIEW, "one", "other", "difference", "clear"]


def merits(judgements: pd.DataFrame) -> pd.DataFrame:
    """The merit for each view, writer and question: the mean over metrics of a construct, and replicates."""
    real = judgements[judgements["planted"] == ""]
    return (
        real.assign(merit=normalised(real)).groupby([*VIEW, "system", "case"], sort=False)["merit"].mean().reset_index()
    )


def leaderboard(merits: pd.DataFrame, systems: list[str], questions: int) -> pd.DataFrame:
    """A writer with no score on over 5% of the questions is shown but not ranked: skipping hard ones buys nothing."""
    rows = []
    for view, own in merits.groupby(VIEW, sort=False):
        for system in systems:
            scored = own[own["system"] == system].dropna(subset="merit")
            estimate = jackknife(scored["merit"], scored["case"]).clipped(0, 1)
            counts = {"system": system, "n": len(scored), "n_missing": questions - len(scored)}
            rows.append(dict(zip(VIEW, view, strict=True)) | counts | estimate.columns("merit"))
    board = pd.DataFrame(rows, columns=[*VIEW, "system", "n", "n_missing", "merit", "merit_low", "merit_high"])
    ranked = board["merit"].astype(float).round(_DIGITS).where(board["n_missing"] <= _MOST_MISSING * questions)
    return board.assign(rank=ranked.groupby([board[name] for name in VIEW]).rank(method="min", ascending=False))


def changes(merits: pd.DataFrame, board: pd.DataFrame) -> pd.DataFrame:
    """One row for each two ranked writers, and each two views that differ only in ``factor``: the rubric or the judge.

    The order is ``reversed`` if the paired differences have opposite signs, and ``clear`` if both also have a 95%
    interval that excludes zero. A tie reverses nothing.
    """
    ranked = merits.merge(board.dropna(subset="rank")[[*VIEW, "system"]])
    contrasts = pd.DataFrame(_contrasts(ranked), columns=_CONTRAST).reset_index(names="order")
    tables = []
    for factor, held in (("rubric", "judge"), ("judge", "rubric")):
        own = contrasts.rename(columns={factor: "view", held: "held"})
        pairs = own.merge(own, on=["construct", "held", "one", "other"], suffixes=("_a", "_b"))
        tables.append(pairs[pairs["order_a"] < pairs["order_b"]].assign(factor=factor))
    table = pd.concat(tables, ignore_index=True)
    opposite = table["difference_a"] * table["difference_b"] < 0
    table = table.assign(reversed=opposite, clear=opposite & table["clear_a"] & table["clear_b"])
    about = ["construct", "factor", "held", "one", "other"]
    return table[[*about, "view_a", "difference_a", "view_b", "difference_b", "reversed", "clear"]]


def _contrasts(merits: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for view, own in merits.groupby(VIEW, sort=False):
        table = own.pivot(index="case", columns="system", values="merit")
        for one, other in combinations(table.columns, 2):
            gaps = (table[one] - table[other]).dropna().to_numpy()
            yield *view, one, other, round(gaps.mean(), _DIGITS), excludes_zero(gaps)
