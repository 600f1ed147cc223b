"""A run's predictions, scored."""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.leaderboard import leaderboard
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

    @property
    def verdicts(self) -> words.Verdicts:
        """For each setting, what the leaderboard shows, in sentences."""
        return verdicts(self.leaderboard, self._notes)

    @property
    def summary(self) -> pd.DataFrame:
        """The leaderboard's main columns, written for reading."""
        return summary(self.leaderboard)

    @cached_property
    def _scores(self) -> pd.DataFrame:
        own = {names.function(name): self.run.own("metric", name) for name in self.run.params.metrics}
        if len(own) < len(self.run.params.metrics):
            raise UserError("Each of `metrics` is a column named after its function, so no two may share a name.")
        return leaderboard(self.predictions, self.run.scale, own)

    def _with_more_columns(self, board: pd.DataFrame) -> pd.DataFrame:
        return board

    def _notes(self, rows: pd.DataFrame) -> Iterable[str]:
        """Further sentences on one setting's rows of the leaderboard."""
        return ()


def summary(board: pd.DataFrame) -> pd.DataFrame:
    rows = list(board.itertuples())
    tables = [f"{names.setting(row)}; {row.samples} samples, n = {row.n:,}" for row in rows]
    return pd.DataFrame(
        {
            "MAE (95% interval)": [words.interval(row, "mae") for row in rows],
            "lift (95% interval)": list(map(names.lift, rows)),
            "failed": [row.n_failed for row in rows],
            "verdict": list(map(names.verdict, rows)),
        },
        index=pd.MultiIndex.from_arrays([tables, names.systems(board)], names=["setting", "system"]),
    )
