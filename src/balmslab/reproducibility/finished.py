"""A finished run, read from its folder alone. Nothing that its params name is loaded, called or written."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from balmslab.benchmark.grid import CELL, SETTING
from balmslab.benchmark.stored import migrated
from balmslab.data.cube import Cube
from balmslab.study import workspace
from balmslab.study.folder import Folder

# A study's rows are given the columns of a run's cells, so that both are compared alike.
_NO_SETTING = dict.fromkeys([*SETTING, "variant"], "") | {"cot": False, "lookback": 0, "horizon": 0}


class Finished:
    def __init__(self, path: str | Path) -> None:
        self.folder = Folder(workspace.find(path))
        self.manifest = self.folder.manifest()

    @cached_property
    def cube(self) -> Cube:
        return Cube.open(self.folder.path / "cube.nc")

    @property
    def is_study(self) -> bool:
        return self.manifest.study == "support"

    @cached_property
    def answers(self) -> pd.DataFrame:
        """One row for each cell and case: the predictions, or a support study's replies."""
        if self.is_study:
            return self._table("replies", "question", "reply")
        return self._table("predictions", "participant", "label", "prediction", "failed", "rationale", "trace")

    @cached_property
    def claims(self) -> pd.DataFrame:
        return self._table("claims", "verdict")

    @cached_property
    def judgements(self) -> pd.DataFrame:
        if not self.manifest.judges:
            return pd.DataFrame()
        return self._table("judgements", "participant", "judge", "rubric", "metric", "planted", "score", "unscored")

    def _table(self, name: str, *columns: str) -> pd.DataFrame:
        cell = ["system", "replicate"] if self.is_study else CELL
        table = migrated(self.folder.table(f"{name}.parquet"), self.manifest)[[*cell, "case", *columns]]
        if not self.is_study:
            return table
        by_a_model = table["system"].isin(self.manifest.models)
        return table.assign(**_NO_SETTING, backbone=by_a_model.map({True: "a model", False: ""}))
