"""Predictions gathered into panels: one setting's systems, on a set of cases that all of them answered."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.baselines import comparator
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.cases.setting import Setting
from balmslab.data.scale import Scale
from balmslab.stats.scores import People, Score, auroc_score, mean_score

Key = tuple[Any, ...]  # a cell's values of CELL
MAE, AUROC = "mae", "auroc"
_UNSCORED = ["trace", "rationale", "failure", "ended", "date", "pit_low", "pit_high"]


@dataclass(frozen=True)
class Panel:
    """``cells`` holds each system's rows, indexed by case and in the same order."""

    samples: str
    cells: dict[Key, pd.DataFrame]
    scale: Scale

    @property
    def metric(self) -> str:
        """What it is judged on. An error rate cannot see a rare event, since "no" stays the best answer."""
        return AUROC if self.scale.size == 2 else MAE

    @property
    def cases(self) -> pd.DataFrame:
        return next(iter(self.cells.values()))

    @cached_property
    def setting(self) -> Setting:
        return Setting(**{name: value for name, value in named(next(iter(self.cells))).items() if name in SETTING})

    @cached_property
    def people(self) -> People:
        return pd.factorize(self.cases["participant"])[0]

    def mae(self, key: Key) -> Score:
        own = self.cells[key]
        return mean_score(np.abs(own["label"].to_numpy() - own["prediction"].to_numpy()), self.people)

    def score(self, key: Key) -> Score:
        return self._aurocs[key] if self.metric == AUROC else self.mae(key)

    def gain(self, key: Key, over: Key) -> Score:
        """Positive where ``key`` is the better."""
        own, other = self.score(key), self.score(over)
        return own - other if self.metric == AUROC else other - own

    def error(self, key: Key) -> float:
        """The MAE, or the share of pairs that are ranked wrongly."""
        return 1 - self.score(key).value if self.metric == AUROC else self.score(key).value

    def sibling(self, key: Key, **changes: Any) -> Key | None:
        other = tuple((named(key) | changes).values())
        return other if other in self.cells else None

    def rival(self, key: Key) -> Key:
        """The baseline that a system's lift is measured against."""
        against = comparator(named(key)["system"], self.setting.history)
        plain = {"system": against, "backbone": "", "cot": False, "variant": "", "replicate": 0}
        return tuple((named(key) | plain).values())

    def subset(self, rows: NDArray[np.intp]) -> "Panel":
        return replace(self, cells={key: own.iloc[rows] for key, own in self.cells.items()})

    @cached_property
    def _aurocs(self) -> dict[Key, Score]:
        positive = self.cases["label"].to_numpy() > self.scale.middle
        estimates = {key: (own["estimate"] - own["fold_offset"]).round(9) for key, own in self.cells.items()}
        return {key: auroc_score(positive, own.to_numpy(), self.people) for key, own in estimates.items()}


def named(key: Key) -> dict[str, Any]:
    return dict(zip(CELL, key, strict=True))


def panels(
    predictions: pd.DataFrame, rows_of_cells: Iterable[NDArray[np.intp]], scales: Mapping[str, Scale]
) -> Iterator[Panel]:
    """For each setting and each set of cases that some cell ran on, every cell that covers that set, cut down to it."""
    scored = predictions.drop(columns=[*_UNSCORED, *CELL]).set_index("case")
    settings: dict[Key, dict[Key, pd.DataFrame]] = {}
    for rows in sorted(rows_of_cells, key=lambda rows: rows[0]):
        cell = predictions.iloc[rows[:1]][CELL].to_dict("records")[0]
        settings.setdefault(tuple(cell[name] for name in SETTING), {})[tuple(cell.values())] = _taken(scored, rows)
    for cells in settings.values():
        for samples in ("all", "limited", "held_out"):
            ran = [cell.index[cell["samples"] == samples] for cell in cells.values()]
            if len(cases := ran[0].append(ran[1:]).unique()):
                found = {key: cell.index.get_indexer(cases) for key, cell in cells.items()}
                covering = {key: _taken(cells[key], rows) for key, rows in found.items() if rows.min() >= 0}
                yield Panel(samples, covering, scales[named(next(iter(cells)))["target"]])


def _taken(table: pd.DataFrame, rows: NDArray[np.intp]) -> pd.DataFrame:
    """Rows that lie together, as a cell's usually do, are not copied. A large study has millions."""
    return table.iloc[rows[0] : rows[-1] + 1] if (np.diff(rows) == 1).all() else table.iloc[rows]
