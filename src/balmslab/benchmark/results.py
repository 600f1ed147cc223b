"""A run's predictions, scored."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.comparisons import comparisons
from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.grid import CELL
from balmslab.benchmark.leaderboard import Metrics, corrected, leaderboard
from balmslab.benchmark.panels import MAE, Panel, panels
from balmslab.benchmark.planning import study_sizes
from balmslab.benchmark.subgroups import subgroups, trait_groups
from balmslab.benchmark.verdicts import verdicts
from balmslab.display import words
from balmslab.errors import UserError


class Scores:
    """The benchmark's part of ``balmslab.Results``. Later features add theirs by subclassing it."""

    def __init__(self, run: Benchmark, predictions: pd.DataFrame | None = None) -> None:
        self.run, self._whole = run.snapshot(), predictions is None
        self.predictions = self.run.table("predictions") if predictions is None else predictions

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """The table of leaderboard.csv: one row for each system, setting and sample set. See docs/scores.md."""
        return self._with_more_columns(self._scores).assign(simulated=self.run.simulated)

    @cached_property
    def standings(self) -> pd.DataFrame:
        """The leaderboard with Holm's correction, which one stored by version 1 has only in part."""
        return corrected(self.leaderboard)

    @property
    def verdicts(self) -> words.Verdicts:
        """For each setting, what the leaderboard shows, in sentences."""
        return verdicts(self.leaderboard, self._notes)

    @property
    def summary(self) -> pd.DataFrame:
        """The leaderboard's main columns, written for reading."""
        return summary(self.leaderboard)

    @cached_property
    def subgroups(self) -> pd.DataFrame:
        """The table of subgroups.csv: the leaderboard ``by`` earlier reports and by each trait in ``subgroups``."""
        run = self.run
        table = subgroups(self.panels, run.cases, trait_groups(run.cube, run.params.subgroups), self._own_metrics)
        return table.reindex(columns=["by", "group", *self.leaderboard]).assign(simulated=run.simulated)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """The table of comparisons.csv: each pair of systems on the same cases, with the better as ``a``."""
        return comparisons(self.panels, self._scores).assign(simulated=self.run.simulated)

    def plan(self, gain: float | None = None) -> pd.DataFrame:
        """With this run as a pilot, how large a study must be to detect a gain four times in five.

        Args:
            gain: In MAE, or in AUROC for a binary target. By default, a tenth of the error that is to be beaten.

        Returns:
            For each agent against its comparator, and each baseline against its no-sensor control: the ``people`` and
            ``cases`` that are needed, for several numbers of ``cases_each``. A pilot needs five participants.
        """
        return study_sizes(self.panels, self._scores, gain)

    @cached_property
    def rows_of_cells(self) -> dict[Any, Any]:
        """For each cell, the positions of its rows in ``predictions``."""
        return self.predictions.groupby(CELL).indices

    @cached_property
    def panels(self) -> list[Panel]:
        """Each setting's systems, on each set of cases that they share."""
        return list(panels(self.predictions, self.rows_of_cells.values(), self.run.scales))

    @cached_property
    def _scores(self) -> pd.DataFrame:
        return leaderboard(self.panels, self._own_metrics)

    @cached_property
    def _own_metrics(self) -> Metrics:
        own = {names.function(name): self.run.own("metric", name) for name in self.run.params.metrics}
        if len(own) < len(self.run.params.metrics):
            raise UserError("Each of `metrics` is a column named after its function, so no two may share a name.")
        return own

    def _with_more_columns(self, board: pd.DataFrame) -> pd.DataFrame:
        return board

    def _notes(self, rows: pd.DataFrame) -> Iterable[str]:
        """Further sentences on one setting's rows of the leaderboard."""
        return ()


def summary(board: pd.DataFrame) -> pd.DataFrame:
    rows = list(board.itertuples())
    tables = [f"{names.setting(row)}; {row.samples} samples, n = {row.n:,}" for row in rows]
    scores = {
        f"{metric.upper()} (95% interval)": [words.interval(row, metric) for row in rows]
        for metric in dict.fromkeys([MAE, *board["metric"]])
    }
    return pd.DataFrame(
        {
            **scores,
            "lift (95% interval)": list(map(names.lift, rows)),
            "failed": [row.n_failed for row in rows],
            "verdict": list(map(names.verdict, rows)),
        },
        index=pd.MultiIndex.from_arrays([tables, names.systems(board)], names=["setting", "system"]),
    )
