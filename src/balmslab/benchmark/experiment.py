"""The data of a benchmark: its cube, and the cases that are cut from it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balmslab import plugins
from balmslab.benchmark import grid
from balmslab.benchmark.params import BenchmarkParams, CaseKeys
from balmslab.cases import protocols
from balmslab.cases.cutting import Cases
from balmslab.data import readers
from balmslab.data.cube import Cube
from balmslab.data.raw.folders import files_under
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.errors import UserError
from balmslab.study import own_code, provenance, workspace
from balmslab.study.context import Context
from balmslab.study.experiment import Experiment
from balmslab.study.params import read_params
from balmslab.study.receipt import Receipt, stamps

_STAGED = "stages/cube.nc"


class Benchmark(Experiment):
    data_keys = (*Source.model_fields, *CaseKeys.model_fields)
    _origin: Receipt | None = None  # of the cube in memory

    def ingest(self) -> Cube:
        """Read the data afresh, check the params against them, and keep the cube for the later stages."""
        self._own = {}
        self._replace_cube(self._read(self._cube_key()))
        self.check()
        with self.locked():
            self.cube.save(self.folder.path / _STAGED)
            assert self._origin
            files = self._origin.files | stamps(self.folder, [_STAGED])
            Receipt(key=self._origin.key, files=files).save(self.folder, "cube")
        return self.cube

    def read(self) -> Cube:
        """Read the data, writing nothing. A folder's own replay takes its cube, and so does any replay without data."""
        if self._takes_stored_cube:
            stored = self.params_model.checked(read_params(self.folder.path / "params.yaml"))
            if stored.record(Source.model_fields) != self.params.record(Source.model_fields):
                why = (
                    "Params have changed" if self.params.kept_cube else f"`data` is {self.params.data}, which is absent"
                )
                raise UserError(f"{why}, and the run's cube is of other data.")
            return Cube.open(self.folder.path / "cube.nc")
        if ":" in self.params.dataset:
            own_code.load("dataset", self.params.dataset)
        with own_code.importable():
            return readers.ingest(self._source, Context(self).map)

    @cached_property
    def cube(self) -> Cube:
        """The data, as ``ingest`` left them if they have not changed since."""
        if receipt := Receipt.find(self.folder, "cube", key := self._cube_key()):
            self._origin = Receipt(key=key, files={k: v for k, v in receipt.files.items() if k != _STAGED})
            return Cube.open(self.folder.path / _STAGED)
        return self._read(key)

    @property
    def simulated(self) -> bool:
        return self.cube.simulated

    @property
    def target(self) -> str:
        return self.cube.item(self.params.target or self.cube.default_target)

    @property
    def scale(self) -> Scale:
        return self.cube.scale(self.target)

    @cached_property
    def cases(self) -> list[Cases]:
        """The same cases under each setting of the grid."""
        params, cube = self.params, self.cube
        table = protocols.select(cube, self.target, params.protocol, params.split)
        return [Cases(cube, table, self.target, each, params.channel_sets) for each in grid.settings(params, cube)]

    @cached_property
    def agent_rows(self) -> NDArray[np.intp]:
        """The positions of the cases that agents run on."""
        return np.flatnonzero(protocols.stratified_sample(self.cases[0].table, self.params.limit, self.params.seed))

    def refresh(self) -> None:
        if self._origin and not (self._origin.key == (key := self._cube_key()) and self._origin.unchanged(self.folder)):
            self._replace_cube(self._read(key))
        self.cases  # noqa: B018 (cutting them checks the target, tracks and channels)

    def data_identity(self) -> Any:
        cube, code = self.cube, [provenance.source(name) for name in ("data", "cases", "benchmark.experiment")]
        return [cube.digest, cube.dataset, cube.simulated, self.target, self.params.record(CaseKeys.model_fields), code]

    def describe(self) -> dict[str, Any]:
        ids, cutoffs = self.cases[0].table["case"], dict.fromkeys(cases.setting.cutoff for cases in self.cases)
        return {
            "study": "predictions",
            "simulated": self.simulated,
            "params": self.params.record() | {"cutoff": list(cutoffs)},
            "data": {"dataset": self.cube.dataset, "sha256": self.cube.digest},
            "cases": {"count": len(ids), "sha256": provenance.hash_texts(ids)},
            "scale": self.scale.model_dump(mode="json"),
        }

    def __repr__(self) -> str:
        return f"Run({plugins.label(self.params.dataset)}, into {workspace.shown(self.folder.path)})"

    @property
    def _private(self) -> bool:
        """The folder is claimed before any file is read, so data count as real unless the simulator makes them."""
        return self.params.dataset != "simulated"

    def _default_name(self, params: BenchmarkParams) -> str:
        return params.dataset.rpartition(":")[2]

    @property
    def _source(self) -> Source:
        paths = {key: getattr(self.params, key) for key in ("data", "reports")}
        return self.params.source.model_copy(update={key: _located(path) for key, path in paths.items() if path})

    @property
    def _takes_stored_cube(self) -> bool:
        absent = self.params.replay and (data := self._source.data) and not Path(data).exists()
        return bool(absent or self.params.kept_cube) and (self.folder.path / "params.yaml").exists()

    def _cube_key(self) -> str:
        if self._takes_stored_cube:
            files, code = [self.folder.path / "cube.nc"], []
        else:
            paths = [Path(path).expanduser().absolute() for path in (self._source.data, self._source.reports) if path]
            files = [file for path in paths for file in (files_under(path) if path.is_dir() else [path])]
            code = self.code_of("dataset", [self.params.dataset])
        source = self.params.record(Source.model_fields)
        return provenance.digest([source, stamps(self.folder, files), code, provenance.source("data")])

    def _read(self, key: str) -> Cube:
        with self.running_own_code() as read:
            cube = self.read()
        self._origin = Receipt(key=key, files=stamps(self.folder, read))
        return cube

    def _replace_cube(self, cube: Cube) -> None:
        self.cube = cube
        for derived in ("cases", "agent_rows"):
            vars(self).pop(derived, None)


def _located(path: str) -> str:
    """Where a dataset's file or folder is. A zip of the same name stands in for a folder."""
    return str(next((found for name in (path, f"{path}.zip") if (found := workspace.find(name)).exists()), path))
