"""Each pair of systems on the same cases."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, CONTROLS, SETTING
from balmslab.benchmark.panels import Key, Panel, named
from balmslab.stats.significance import holm

_COLUMNS = [
    "a", "b", *SETTING, "samples", "n", "n_participants", "metric", "difference", "difference_low", "difference_high",
    "p", "p_holm", "n_agents",
]  # fmt: skip


def comparisons(panels: Iterable[Panel], board: pd.DataFrame) -> pd.DataFrame:
    """One row a pair, on the most cases that both have. ``a`` scored better, and the difference is its score less b's.

    Pairs of two agents, of an agent and a baseline, and of two baselines are three families for Holm's correction.
    """
    name_of = dict(zip(board[CELL].itertuples(index=False, name=None), names.systems(board), strict=True))
    table = pd.DataFrame((row for panel in panels for row in _pairs(panel, name_of)), columns=_COLUMNS)
    pairs = table[SETTING].assign(pair=list(map(frozenset, zip(table["a"], table["b"], strict=True))))
    table = table[~pairs.duplicated()].reset_index(drop=True)
    p_holm = table["p"].astype(float).fillna(1).groupby(table["n_agents"]).transform(holm)
    return table.assign(p_holm=p_holm.where(table["p"].notna()))


def _pairs(panel: Panel, name_of: dict[Key, str]) -> Iterator[dict[str, Any]]:
    scores = {key: panel.score(key) for key in panel.cells if named(key)["variant"] not in CONTROLS}
    about = {"samples": panel.samples, "n": len(panel.cases), "n_participants": panel.people.max() + 1}
    for a, b in combinations(sorted(scores, key=lambda key: round(panel.error(key), 9)), 2):
        difference = (scores[a] - scores[b]).estimate
        yield {
            **vars(panel.setting),
            **about,
            **difference.columns("difference"),
            "a": name_of[a],
            "b": name_of[b],
            "metric": panel.metric,
            "p": difference.p,
            "n_agents": sum(bool(named(key)["backbone"]) for key in (a, b)),
        }
