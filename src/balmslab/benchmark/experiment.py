"""The data of a benchmark: its cube, and the cases that are cut from it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab import plugins
from balmslab.benchmark import grid
from balmslab.benchmark.params import BenchmarkParams, CaseKeys
from balmslab.benchmark.transfer import TRAINING_CUBE, TrainingStudy
from balmslab.cases import protocols
from balmslab.cases.cutting import Cases
from balmslab.data import readers
from balmslab.data.cube import Cube
from balmslab.data.raw.folders import files_under
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.display.tables import Whole
from balmslab.errors import UserError
from balmslab.study import own_code, provenance, workspace
from balmslab.study.context import Context
from balmslab.study.experiment import Experiment
from balmslab.study.params import read_params
from balmslab.study.receipt import Receipt, stamps

_STAGED = "stages/cube.nc"
_CUTTING = ("benchmark.experiment", "benchmark.transfer")


class Benchmark(Experiment):
    data_keys = (*Source.model_fields, *CaseKeys.model_fields)
    _origin: Receipt | None = None  # of the cube in memory
    _training: tuple[Receipt, TrainingStudy] | None = None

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
            if self._training:
                origin, study = self._training
                study.cube.save(self.folder.stages / TRAINING_CUBE)
                files = origin.files | stamps(self.folder, [f"stages/{TRAINING_CUBE}"])
                Receipt(key=origin.key, files=files).save(self.folder, "training_cube")
        return self.cube

    def read(self) -> Cube:
        """Read the data, writing nothing. A folder's own replay takes its cube, and so does any replay without data."""
        if self._takes_stored_cube:
            stored = self.params_model.checked(read_params(self.folder.path / "params.yaml"))
            keys = Source.model_fields.keys() - {"subgroups"}
            if stored.record(keys) != self.params.record(keys):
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
    def all_simulated(self) -> bool:
        return self.simulated and (self.training_study is None or self.training_study.cube.simulated)

    @property
    def scales(self) -> dict[str, Scale]:
        """Of each target."""
        return {
            self.cube.item(name): self.cube.scale(name) for name in self.params.targets or [self.cube.default_target]
        }

    @property
    def target(self) -> str:
        """The first, if there are several. ``scale`` is its."""
        return next(iter(self.scales))

    @property
    def scale(self) -> Scale:
        return self.scales[self.target]

    @property
    def training_study(self) -> TrainingStudy | None:
        """The one that ``train_on`` names."""
        if self.params.train_on and not self._training:
            self._refresh_training()
        return self._training[1] if self._training else None

    @cached_property
    def cases(self) -> list[Cases]:
        """Each target's cases under each setting of the grid."""
        params, cube, found = self.params, self.cube, []
        for target in self.scales:
            table = protocols.select(cube, target, params.protocol, params.split)
            found += [Cases(cube, table, target, each, params.channel_sets) for each in grid.settings(params, cube)]
        if study := self.training_study:
            for cases in found:
                study.teach(cases, cube)
        return found

    @cached_property
    def agent_rows(self) -> dict[str, NDArray[np.intp]]:
        """For each target, the positions of the cases that agents run on."""
        limit, seed = self.params.limit, self.params.seed
        return {
            name: np.flatnonzero(protocols.stratified_sample(own, limit, seed)) for name, own in self._tables_of.items()
        }

    def refresh(self) -> None:
        if self._origin and not (self._origin.key == (key := self._cube_key()) and self._origin.unchanged(self.folder)):
            self._replace_cube(self._read(key))
        if self.params.train_on:
            self._refresh_training()
        self.cases  # noqa: B018 (cutting them checks the target, tracks and channels)

    def data_identity(self) -> Any:
        cube, code = self.cube, [provenance.source(name) for name in ("data", "cases", *_CUTTING)]
        keys = self.params.record(CaseKeys.model_fields)
        return [cube.digest, cube.dataset, cube.simulated, list(self.scales), keys, self._described_training(), code]

    def describe(self) -> dict[str, Any]:
        ids = [case for table in self._tables_of.values() for case in table["case"]]
        cutoffs = dict.fromkeys(cases.setting.cutoff for cases in self.cases)
        return {
            "study": "predictions",
            "simulated": self.simulated,
            "params": self.params.record() | {"cutoff": list(cutoffs)},
            "data": {"dataset": self.cube.dataset, "sha256": self.cube.digest},
            "cases": {"count": len(ids), "sha256": provenance.hash_texts(ids)},
            "scale": self.scale.model_dump(mode="json"),
            "scales": {target: scale.model_dump(mode="json") for target, scale in self.scales.items()},
            "train_on": self._described_training(),
        }

    def __repr__(self) -> str:
        return f"Run({plugins.label(self.params.dataset)}, into {workspace.shown(self.folder.path)})"

    def _repr_html_(self) -> str:
        """From params alone, so that to look at a run reads no data."""
        params, finished = self.params, (self.folder.path / "manifest.json").exists()
        facts = {
            "data": ", ".join(filter(None, [plugins.label(params.dataset), params.data])),
            "target": params.targets or "the dataset's",
            "inputs": params.inputs,
            "lookback": params.lookback,
            "channels": params.channels,
            "baselines": list(map(plugins.label, params.baselines)),
            "agents": list(map(plugins.label, params.agents)),
            "backbones": [each.label(params.backbones) for each in params.backbones] if params.prompted else [],
            "limit": params.limit if params.agents else None,
            "folder": f"{workspace.shown(self.folder.path)}{', which holds a finished run' if finished else ''}",
        }
        rows = {key: ", ".join(map(str, v)) if isinstance(v, list) else str(v) for key, v in facts.items() if v}
        return Whole(pd.DataFrame(rows.items(), columns=["Run", ""]))._repr_html_()

    @property
    def _private(self) -> bool:
        """The folder is claimed before any file is read, so data count as real unless the simulator makes them."""
        return self.params.dataset != "simulated" or bool(self.params.train_on)

    @property
    def _tables_of(self) -> dict[str, pd.DataFrame]:
        return {cases.target: cases.table for cases in self.cases}

    def _described_training(self) -> dict[str, Any] | None:
        if not (study := self.training_study):
            return None
        taught = {cases.fitted_on.target: cases.fitted_on.table for cases in self.cases if cases.fitted_on}
        ids = [f"{target}/{case}" for target, table in taught.items() for case in table["case"]]
        data = {"dataset": study.cube.dataset, "sha256": study.cube.digest}
        return {"data": data, "cases": {"count": len(ids), "sha256": provenance.hash_texts(ids)}}

    def _refresh_training(self) -> None:
        """Read the other study if it has changed. A replay that takes this run's stored cube takes that one's too."""
        file, kept = self.params.train_on, self.folder.path / TRAINING_CUBE
        other = type(self)(workspace.locate(file, self.params))
        if other.params.train_on:
            raise UserError(f"{file} has a `train_on` of its own. Name the params of the study to fit on.")
        stored = self._takes_stored_cube and kept.exists()
        data = stamps(self.folder, [kept]) if stored else other._cube_key()
        key = provenance.digest([data, other.params.record(["target", "protocol", "split"])])
        if self._training and self._training[0].key == key and self._training[0].unchanged(self.folder):
            return
        if stored:
            origin, cube = Receipt(key=key, files={}), Cube.open(kept)
        elif staged := Receipt.find(self.folder, "training_cube", key):
            files = {name: stamp for name, stamp in staged.files.items() if name != f"stages/{TRAINING_CUBE}"}
            origin, cube = Receipt(key=key, files=files), Cube.open(self.folder.stages / TRAINING_CUBE)
        else:
            with other.running_own_code() as read:
                cube = other.read()
            origin = Receipt(key=key, files=stamps(self.folder, read))
        self._training = origin, TrainingStudy(file, other.params, cube)
        vars(self).pop("cases", None)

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
