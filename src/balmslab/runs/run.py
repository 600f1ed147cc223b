"""A run, stage by stage. Each stage can be called in a process of its own, as the notebooks do."""

import sys
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab import __version__
from balmslab.cases import protocols
from balmslab.cases.cutting import Cases
from balmslab.data import readers
from balmslab.data.cube import Cube
from balmslab.data.scale import Scale
from balmslab.data.source import Source
from balmslab.errors import UserError
from balmslab.files import replacing
from balmslab.runs import grid, notebook, provenance, workspace
from balmslab.runs.folder import Folder
from balmslab.runs.guard import check_backbones
from balmslab.runs.params import Params, read_params
from balmslab.runs.rubrics import rubrics_in_use
from balmslab.runs.spreading import spread
from balmslab.runs.stages import AFTER_AGENTS, STAGES


class Run:
    """An experiment and its folder: ``Run("params/pmdata.yaml", limit=20)``, or keys alone.

    The stages are ``ingest``, ``predict_baselines``, ``predict_agents`` and ``audit``; ``balmslab.publish`` then scores
    the run and writes its report.
    """

    def __init__(self, params: str | Path | None = None, /, **keys: Any) -> None:
        self.params = Params.checked((read_params(workspace.find(params)) if params else {}) | keys)
        name = Path(params).stem if params else self.params.dataset.rpartition(":")[2]
        self.folder = Folder(workspace.root() / Path(self.params.out or f"outputs/{name}").expanduser())
        if params and self.params.replay and workspace.find(params).resolve().parent == self.folder.path.resolve():
            self.params = self.params.model_copy(update={"kept_cube": True})
        if str(workspace.root()) not in sys.path:
            sys.path.append(str(workspace.root()))  # where a user's own readers and agents are found

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any]) -> Self:
        """The run that a notebook's parameters describe. Pass ``globals()``."""
        file, keys = notebook.params_in(variables)
        return cls(file, **keys)

    def ingest(self) -> Cube:
        """Read the data afresh, check the params against them, and keep the cube for the later stages."""
        self.cube = self.read()
        self.check()
        with self.folder.locked():
            self.folder.forget("cube")
            self.cube.save(self._staged_cube)
        return self.cube

    def read(self) -> Cube:
        """Read the data, writing nothing. A folder's own replay takes its cube, and so does any replay without data."""
        source, kept = self._source, self.folder.path / "params.yaml"
        absent = self.params.replay and source.data and not Path(source.data).exists()
        if (absent or self.params.kept_cube) and kept.exists():
            if Params.checked(read_params(kept)).source != self.params.source:
                why = f"`data` is {source.data}, which does not exist, and" if absent else "Params have changed, and"
                raise UserError(f"{why} the run's cube is of other data.")
            return Cube.open(self.folder.path / "cube.nc")
        return readers.ingest(source, partial(spread, self.params, simulated=False))

    def check(self) -> None:
        """Raise whatever mistake can be found before the work begins."""
        self.cases  # noqa: B018 (cutting them checks the target, tracks and channels)
        params = self.params
        rubrics_in_use(params)
        stated = params.scale.model_dump(exclude_defaults=True) if params.scale else {}
        if not stated.items() <= self.scale.model_dump().items():
            raise UserError(f"`scale` is for reading a table. In these data {self.target} runs from {self.scale}.")
        for name, program in grid.programs(params).items():
            if program.target != self.target:
                raise UserError(
                    f"The program {name} was compiled for {program.target}, and the target is {self.target}."
                )
        in_use = [*(params.backbones if params.agents or params.programs else []), *params.judges]
        check_backbones(params, in_use, simulated=self.cube.simulated)

    @cached_property
    def cube(self) -> Cube:
        return Cube.open(self._staged_cube) if self._staged_cube.exists() else self.read()

    @property
    def target(self) -> str:
        return self.params.target or self.cube.default_target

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

    def predict_baselines(self) -> pd.DataFrame:
        """A table that the same code made from the same data and params is kept. Your own systems always run."""
        kept = self._staged("baselines")
        if kept.exists() and not any(":" in name for name in self.params.baselines):
            self.check()
            return pd.read_parquet(kept)
        return self._make("baselines")

    def predict_agents(self) -> pd.DataFrame:
        """Calls only what the journal does not hold. With no agents in params, the table is empty."""
        return self._make("agents")

    def audit(self) -> None:
        """Check every rationale and trace, and ask the probes and judges that params name."""
        for stage in AFTER_AGENTS:
            self._make(stage)

    def predictions(self) -> pd.DataFrame:
        return pd.concat([self.table("baselines"), self.table("agents")], ignore_index=True)

    def table(self, stage: str) -> pd.DataFrame:
        """What a stage left. One that has not run is run now, with replies from the journal alone."""
        path = self._staged(stage)
        return pd.read_parquet(path) if path.exists() else self._make(stage, replay=True)

    def estimate(self) -> pd.DataFrame:
        """The calls and tokens of each agent cell. No model is called, and nothing is written."""
        from balmslab.runs.dry_run import estimate
        from balmslab.runs.support import Study

        if self.params.support_questions:
            return Study(self).estimate()
        return estimate(self.params, self.cases, self.agent_rows)

    def __repr__(self) -> str:
        return f"Run({self.params.dataset}, into {workspace.shown(self.folder.path)})"

    @property
    def _source(self) -> Source:
        source = self.params.source
        paths = {key: getattr(source, key) for key in ("data", "reports")}
        return source.model_copy(update={key: _located(path) for key, path in paths.items() if path})

    @cached_property
    def _staged_cube(self) -> Path:
        paths = [Path(path) for path in (self._source.data, self._source.reports) if path]
        files = [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
        own = self.folder.path.resolve()
        stats = [file.stat() for file in files if file.is_file() and not file.resolve().is_relative_to(own)]
        versions = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
        return self.folder.staged(
            "cube.nc", [__version__, self.params.source.model_dump(), versions, self.params.kept_cube]
        )

    def _staged(self, stage: str) -> Path:
        programs = [program.model_dump() for program in grid.programs(self.params).values()]
        programs += [{"rubric": rubric.digest} for rubric in rubrics_in_use(self.params) if stage == "judgements"]
        code = provenance.computing() if stage == "baselines" else __version__
        return self.folder.staged(f"{stage}.parquet", [code, self.params.record(), programs, self.cube.digest])

    def _make(self, stage: str, *, replay: bool = False) -> pd.DataFrame:
        self.check()
        with self.folder.locked():
            tables = list(STAGES[stage](self, self.params.model_copy(update={"replay": replay or self.params.replay})))
            table, path = pd.concat(tables or [pd.DataFrame()], ignore_index=True), self._staged(stage)
            for outdated in [stage, *AFTER_AGENTS * (stage == "agents")]:
                self.folder.forget(outdated)
            with replacing(path) as scratch:
                table.to_parquet(scratch, compression="zstd")
        return table


def _located(path: str) -> str:
    """Where a dataset's file or folder is. A zip of the same name stands in for a folder."""
    return str(next((found for name in (path, f"{path}.zip") if (found := workspace.find(name)).exists()), path))
