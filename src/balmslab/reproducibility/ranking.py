"""Whether two runs put their systems in the same order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from balmslab.audit.feature import FAULT_RATE
from balmslab.benchmark import names
from balmslab.benchmark.grid import CONTROLS, SETTING
from balmslab.benchmark.leaderboard import MOST_FAILURES
from balmslab.benchmark.panels import MAE
from balmslab.reproducibility.observations import FAILED, named
from balmslab.stats.intervals import ratio_gap
from balmslab.stats.significance import holm


@dataclass(frozen=True)
class Ranking:
    """Systems of one setting, by one metric, on cases that all of them have in both runs.

    Attributes:
        table: ``a``, ``b``, ``rank_a`` and ``rank_b`` by name. One with over 5% of failures has no rank.
        reversals: Each pair in which A's leader trails in B, leader first.
        firm: Those reversals in which both orders are beyond noise, corrected for the number of pairs.
    """

    metric: str
    judge: str
    setting: str
    cases: int
    table: pd.DataFrame
    reversals: list[tuple[str, str]]
    firm: list[tuple[str, str]]

    @property
    def changed(self) -> bool:
        return not self.table["rank_a"].equals(self.table["rank_b"])


def rankings(pairs: pd.DataFrame, metrics: dict[str, dict[str, Any]]) -> Iterator[Ranking]:
    """By MAE and by each judged score. A fault rate is not ranked, since saying less would win."""
    scored = pairs[(pairs["count_a"] > 0) & (pairs["count_b"] > 0) & (pairs["metric"] != FAULT_RATE)]
    for (metric, *_), rows in scored[~scored["variant"].isin(CONTROLS)].groupby(
        ["metric", "judge", *SETTING], sort=False
    ):
        rows = rows.assign(name=named(rows, {"replicate": 0}))
        cases_of = {name: frozenset(own) for name, own in rows.groupby("name", sort=False)["case"]}
        # As on the leaderboard, each set of cases that some system ran on is a table. A judge's gaps are no such set.
        sets = cases_of.values() if metric == MAE else [frozenset.intersection(*cases_of.values())]
        for cases in filter(None, dict.fromkeys(sets)):
            if len(covering := [name for name, own in cases_of.items() if own >= cases]) > 1:
                own_rows = rows[rows["name"].isin(covering) & rows["case"].isin(cases)]
                yield _ranking(own_rows, lower_wins=metrics[metric].get("direction", "lower") == "lower")


def _ranking(rows: pd.DataFrame, lower_wins: bool) -> Ranking:
    scores = {side: rows.pivot_table(f"total_{side}", ["participant", "case"], "name", sort=False) for side in "ab"}
    table, first = pd.DataFrame({side: own.mean().round(9) for side, own in scores.items()}), next(rows.itertuples())
    for side in "ab":
        failures = (rows[f"answer_{side}"] == FAILED).groupby(rows["name"]).mean()
        ranks = table[side].where(failures <= MOST_FAILURES).rank(method="min", ascending=lower_wins)
        table[f"rank_{side}"] = ranks.astype("Int64")
    table = table.sort_values(["rank_a", "rank_b"], kind="stable")

    # A system with fewer replicates, such as a baseline, gives its one score in each.
    repeated = [rows.pivot_table(f"total_{side}", ["participant", "case", "replicate"], "name") for side in "ab"]
    repeated = [own.fillna(own.groupby("case").transform("mean")) for own in repeated]
    people, replicates = (repeated[0].index.get_level_values(level) for level in ("participant", "replicate"))

    def p_value(pair: tuple[str, str]) -> float:
        """Of the less certain of the pair's two gaps."""
        gaps = (ratio_gap((own[pair[0]], own[pair[1]]), people, replicates=replicates) for own in repeated)
        return float(np.max([gap.p for gap in gaps]))

    couples, rank_a, rank_b = list(combinations(table.dropna().index, 2)), table["rank_a"], table["rank_b"]
    turned = [rank_a[one] < rank_a[other] and rank_b[one] > rank_b[other] for one, other in couples]
    corrected = holm([p_value(pair) if turn else 1 for pair, turn in zip(couples, turned, strict=True)])
    return Ranking(
        metric=first.metric,
        judge=first.judge,
        setting=names.setting(first) if first.inputs else "",
        cases=rows["case"].nunique(),
        table=table,
        reversals=[pair for pair, turn in zip(couples, turned, strict=True) if turn],
        firm=[pair for pair, p in zip(couples, corrected, strict=True) if p < 0.05],
    )
