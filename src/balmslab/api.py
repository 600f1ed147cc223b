"""``Run`` and ``Results``, put together from the features."""

from pathlib import Path
from typing import Any, NoReturn, Self

import pandas as pd

from balmslab import support
from balmslab.agents.variants import shown
from balmslab.audit.feature import OPTIONAL_TABLES, AuditFeature
from balmslab.backbones.spec import Backbone
from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.feature import BenchmarkFeature
from balmslab.benchmark.grid import SETTING
from balmslab.benchmark.stored import migrated, read_scores
from balmslab.benchmark.transfer import TRAINING_CUBE, TrainingStudy
from balmslab.cases.case import Case
from balmslab.data.cube import Cube
from balmslab.display.words import SIMULATED
from balmslab.errors import UserError
from balmslab.judges.feature import Judged, JudgesFeature
from balmslab.lens.feature import LensFeature
from balmslab.lens.params import LensParams
from balmslab.optimisation.params import OptimiserParams
from balmslab.report import publishing
from balmslab.reproducibility.feature import StabilityFeature
from balmslab.study import own_code, workspace
from balmslab.study.folder import Folder
from balmslab.study.manifest import Manifest
from balmslab.study.params import read_params
from balmslab.support.params import SupportParams

FEATURES = (BenchmarkFeature(), AuditFeature(), JudgesFeature(), LensFeature(), StabilityFeature())
_READ_ONLY = "A loaded run is read-only. To compute it again: balmslab run FOLDER --replay"


class Params(SupportParams, LensParams, OptimiserParams):
    """Every key."""


class Run(Benchmark):
    """An experiment and its folder.

    Its stages are ``ingest``, ``predict_baselines``, ``predict_agents`` and ``audit``, and ``balmslab.publish`` then
    writes the report. A stage's table is kept until its data, the params that it reads or its code change.

    Args:
        params: A params file.
        **keys: Params keys, which override the file's; docs/params.md lists them. ``baselines`` and ``agents`` take
            names, classes and configured instances, and ``baselines`` scikit-learn's estimators too.
            ``dataset``, ``metrics`` and ``figures`` take functions.

    Raises:
        UserError: For an unknown key, or a value that it cannot have.

    Example:
        >>> run = balmslab.Run(sim_people=5, sim_days=12, baselines=["mean"], out="outputs/mine")
        >>> run.predict_baselines()["system"].unique().tolist()
        ['mean', 'median']
    """

    params_model = Params
    features = FEATURES

    def predict_baselines(self) -> pd.DataFrame:
        """Fit and run the baselines, their controls and the comparators. Returns one row for each system and case."""
        return self.perform("baselines")

    def predict_agents(self) -> pd.DataFrame:
        """Run the agents, calling only what the journal does not hold. With no agents, the table is empty."""
        return self.perform("agents")

    def audit(self) -> None:
        """Check every rationale and trace, and ask the probes and judges that params name."""
        self.perform("audit")

    def predictions(self) -> pd.DataFrame:
        """The rows of the baselines and the agents together. It calls no model."""
        return self.table("predictions")

    def case(self, row: Any) -> Case:
        """The case behind a row of the predictions or the claims, as from ``itertuples`` or ``iloc``."""
        cases = next(
            each for each in self.cases if all(getattr(row, key) == getattr(each.setting, key) for key in SETTING)
        )
        return shown(cases, cases.row_of(row.case), row.variant, self.params.seed)

    def backbones(self) -> list[Backbone]:
        """Every model that the run calls, as an agent, a judge or otherwise."""
        idle = [] if self.params.prompted or self.params.programs else self.params.backbones
        return [each for each in super().backbones() if not any(each is other for other in idle)]

    def estimate(self) -> pd.DataFrame:
        """What the run would cost with an empty journal. No model is called, and nothing is written.

        Returns:
            A row for each agent in each setting, and for each model's probes, judging or claim reading. ``role`` says
            which; then come ``calls``, ``tokens`` and ``usd``, which is NaN where no list price is known.
        """
        if self.params.support_questions:
            return support.Study(self).estimate()
        from balmslab.dry_run import estimate

        with own_code.importable():
            return estimate(self.snapshot())


class Results(Judged):
    """A run's scores and audit: ``leaderboard``, ``summary``, ``verdicts``, ``audit``, ``probes`` and ``judgements``.

    ``subgroups`` and ``comparisons`` break the scores down, and ``plan`` sizes the next study.

    Args:
        run: A stage of it that is out of date is redone from the journal. No model is called. To look at a finished
            folder as it is, use ``balmslab.load``.
        predictions: Some of the run's predictions, such as the baselines' alone, to score just those.

    Example:
        >>> run = balmslab.Run(sim_people=5, sim_days=12, baselines=["mean"], out="outputs/mine")
        >>> sorted(balmslab.Results(run).leaderboard["system"])
        ['mean', 'median']
    """

    figures: dict[str, bytes] | None = None  # the report's, by name, once published or loaded

    def __repr__(self) -> str:
        from balmslab.report import overview

        ending = [SIMULATED] if self.run.simulated else []
        return "\n".join([overview.title(self.run), overview.text(self), *ending])

    def _repr_html_(self) -> str:
        from balmslab.report import overview

        return overview.notebook_html(self)


def publish(run: Run) -> Results:
    """Score a run, and write its leaderboard, figures, report and manifest to its folder. It calls no model.

    If the folder holds another experiment's results, they move to a dated folder in ``earlier/``.

    Args:
        run: Its agents must have been run.

    Example:
        >>> run = balmslab.Run(sim_people=5, sim_days=12, baselines=["mean"], out="outputs/mine")
        >>> balmslab.publish(run).leaderboard["n"].max() == len(run.cases[0])
        np.True_
    """
    if isinstance(run, _Stored):
        raise UserError(_READ_ONLY)
    results = Results(run)
    publishing.write(results)
    results.figures = run.folder.figures()
    return results


def load(folder: str | Path) -> Any:
    """Open a finished run as it is stored. It computes no stage, calls nothing and writes nothing.

    Args:
        folder: A run's folder, or one in its ``earlier/``. The raw data, models and your own code are not needed.

    Returns:
        Its ``Results``, or ``support.Results`` for a study of support replies.

    Raises:
        UserError: If the run never finished, or a file is missing or damaged.

    Example:
        >>> int(balmslab.load("outputs/a").leaderboard["n_participants"].max())
        5
    """
    stored = Folder(workspace.find(folder).absolute())
    manifest = stored.manifest()
    if manifest.study == "support":
        return support.Results.stored(stored, manifest)
    results = Results(_Stored(stored, manifest))
    results.leaderboard = results._scores = migrated(stored.table("leaderboard.csv", read_scores), manifest)
    results._own_metrics = {}
    if manifest.format_version > 1:
        results.subgroups = stored.table("subgroups.csv", read_scores)
        results.comparisons = stored.table("comparisons.csv", read_scores)
    results.figures = stored.figures()
    return results


def export(folder: str | Path, out: str | Path) -> list[Path]:
    """Write a finished run's tables, figures, methods and report for a paper, with no participant's data.

    Args:
        folder: A run's folder, which is only read.
        out: A new or empty folder, or that of an earlier export.

    Returns:
        The files that were written. docs/paper.md describes them.

    Raises:
        UserError: If the study has under five people, or a file of yours in ``out`` would be replaced.

    Example:
        >>> balmslab.export("outputs/a", "paper")[1].name
        'methods.md'
    """
    from balmslab.report.export import write

    manifest = Folder(workspace.find(folder).absolute()).manifest()
    return write(load(folder), manifest, Path(out).expanduser())


class _Stored(Benchmark):
    """What a finished run's results are given in place of the run. All is read at once, so no later run can mix in."""

    training_study: TrainingStudy | None = None

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self.folder, self.params = folder, Params.checked(manifest.params)
        self.cube = Cube.open(folder.path / "cube.nc")
        absent = {name: pd.DataFrame() for name in OPTIONAL_TABLES if not (folder.path / f"{name}.parquet").exists()}
        names = (name for name in dict.fromkeys(stage.table for stage in Run.stages()) if name not in absent)
        self._tables = absent | {name: migrated(folder.table(f"{name}.parquet"), manifest) for name in names}
        if file := self.params.train_on:
            params = Params.checked(read_params(folder.path / "inputs" / Path(file).name))
            self.training_study = TrainingStudy(file, params, Cube.open(folder.path / TRAINING_CUBE))

    def snapshot(self) -> Self:
        return self

    def table(self, name: str) -> pd.DataFrame:
        return self._tables[name]

    def ingest(self) -> NoReturn:
        raise UserError(_READ_ONLY)

    def locked(self, scope: str = "stage") -> NoReturn:
        raise UserError(_READ_ONLY)
