"""An experiment: params, a folder, and stages that are kept or recomputed by their keys."""

import copy
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd

from balmslab import plugins
from balmslab.backbones import weights
from balmslab.backbones.spec import Backbone
from balmslab.files import replacing
from balmslab.study import handover, notebook, own_code, provenance, workspace
from balmslab.study.context import Context
from balmslab.study.fingerprint import fingerprint
from balmslab.study.folder import Folder
from balmslab.study.params import Params, read_params
from balmslab.study.receipt import Receipt, journal_mark, stamps
from balmslab.study.stage import Feature, Stage

# Code may change its own state as it runs, as by filling a cache. That is no edit, so it keeps its earlier fingerprint.
_before_running: dict[str, str] = {}


class Experiment:
    """A subclass names its ``features``, and says what its data are."""

    params_model: ClassVar[type[Params]]
    features: ClassVar[Sequence[Feature]] = ()
    data_keys: ClassVar[Sequence[str]] = ()  # the params that decide its data
    params: Any

    def __init__(self, params: str | Path | None = None, /, **keys: Any) -> None:
        checked = self.params_model.checked((read_params(workspace.find(params)) if params else {}) | keys)
        out = checked.out or f"outputs/{Path(params).stem if params else self._default_name(checked)}"
        self.folder = Folder(workspace.root() / Path(out).expanduser())
        from_folder = params and workspace.find(params).resolve().parent == self.folder.path.resolve()
        self.params = checked.model_copy(update={"out": out})
        if from_folder and checked.replay:
            self.params = self.params.model_copy(update={"kept_cube": True})
        self._own: dict[tuple[str, str], tuple[Any, str]] = {}  # by kind and name: the user's object, its fingerprint
        self._receipts: dict[str, Receipt] | None = None  # only a snapshot has any

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any], step: str | None = None) -> Self:
        """The experiment that a notebook's parameters describe.

        Args:
            variables: The notebook's ``globals()``.
            step: For one of the pipeline's notebooks: ingest, baselines, agents, audit or report. It then goes on with
                the keys that the earlier ones set, and refuses settings that contradict theirs.
        """
        file, keys = notebook.params_in(variables, cls.params_model.model_fields)
        return handover.take_over(cls, file, keys, step) if step else cls(file, **keys)

    @classmethod
    def stages(cls) -> list[Stage]:
        return [stage for feature in cls.features for stage in feature.stages]

    @property
    def simulated(self) -> bool:
        """Whether the data are about no real person."""
        raise NotImplementedError

    @property
    def all_simulated(self) -> bool:
        """Whether that holds too for any data that systems learn from, so that all may leave the machine."""
        return self.simulated

    def describe(self) -> dict[str, Any]:
        """The manifest's keys that say which experiment this is, among them ``params`` and ``data``."""
        raise NotImplementedError

    def data_identity(self) -> Any:
        """What every stage depends on, as plain data."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Read the data again if they have changed."""

    def snapshot(self) -> Self:
        """The experiment with its data and the user's code as they are now. Later changes to either do not reach it."""
        if self._receipts is not None:
            return self
        self._own = {}
        self.refresh()
        frozen = copy.copy(self)
        frozen._receipts, frozen._own = {}, {}
        return frozen

    def check(self, *, replay: bool = False) -> None:
        """Raise whatever mistake can be found before the work begins."""
        run = self.snapshot()
        for feature in run.features:
            feature.check(run, run.params.model_copy(update={"replay": replay or run.params.replay}))

    def perform(self, step: str) -> pd.DataFrame:
        """Carry out a step's stages, calling models for what the journal lacks. Returns the last one's table."""
        run = self.snapshot()
        run.check()
        stages = [stage for stage in run.stages() if stage.step == step]
        tables = {stage: run._table(stage, live=not run.params.replay) for stage in stages}
        return concat(table for stage, table in tables.items() if stage.table == stages[-1].table)

    def table(self, name: str) -> pd.DataFrame:
        """A table of the stages', such as ``claims``. If it is out of date it is made now, from the journal alone."""
        run = self.snapshot()
        return concat(run._table(stage) for stage in run.stages() if stage.table == name)

    def backbones(self) -> list[Backbone]:
        """Every model that the stages call: those among the params that they read."""
        keys = {key for stage in self.stages() if stage.when(self.params) for key in stage.keys}
        values = [value for key, value in self.params if key in keys]
        entries = [entry for value in values for entry in (value if isinstance(value, list) else [value])]
        return [entry for entry in entries if isinstance(entry, Backbone)]

    def sent(self, stage: str) -> dict[str, dict[str, Any]]:
        """For each backbone of a stage, by identity, how its requests differed from what params ask for."""
        run = self.snapshot()
        return next((run._receipt(s).sent for s in run.stages() if s.name == stage and s.when(run.params)), {})

    def own(self, kind: str, name: str) -> Any:
        """The user's object of this name, as it was when first asked for."""
        if (kind, name) not in self._own:
            found = fingerprint(target := own_code.load(kind, name))
            self._own[kind, name] = target, _before_running.get(found, found)
        return self._own[kind, name][0]

    def code_of(self, kind: str, names: Iterable[str]) -> list[str]:
        """Load those of ``names`` that are the user's own. Their code may call any of balmslab's."""
        own = [name for name in names if ":" in name and self.own(kind, name) is not None]
        return [*(self._own[kind, name][1] for name in own), *provenance.packages().values()] if own else []

    def fingerprints(self) -> dict[str, str]:
        """Of the user's objects that have been loaded, by name."""
        return {str(name): found for (_, name), (_, found) in sorted(self._own.items())}

    def make_way(self, about: Mapping[str, Any] | None = None) -> None:
        """Move another experiment's finished results out of the way. The folder must be locked."""
        companions = [pattern for feature in self.features for pattern in feature.companions]
        self.folder.make_way(about or self.describe(), companions)

    def locked(self, scope: str = "stage") -> AbstractContextManager[None]:
        """Claim the folder, and hold it against other processes."""
        return self.folder.locked(scope, private=self._private)

    @contextmanager
    def running_own_code(self) -> Iterator[set[str]]:
        """Yield a set that will hold the files which any code of the user's tried to read within the block."""
        read, unedited = set[str](), self._unedited()
        with own_code.importable(), own_code.files_read() as opened:
            yield read
        if self._own:
            read |= {file for file in opened if not Path(file).is_dir() and not self.folder.is_working_file(Path(file))}
        _before_running.update({fingerprint(target): before for target, before in unedited})

    @property
    def _private(self) -> bool:
        return not self.simulated

    def _default_name(self, params: Any) -> str:
        raise NotImplementedError

    def _unedited(self) -> list[tuple[Any, str]]:
        """Those of the user's objects that are as they were when loaded. A cell may since have set one's globals."""
        now = ((target, before, fingerprint(target)) for target, before in self._own.values())
        return [(target, before) for target, before, found in now if _before_running.get(found, found) == before]

    def _table(self, stage: Stage, *, live: bool = False) -> pd.DataFrame:
        if not stage.when(self.params):
            return pd.DataFrame()
        self._receipt(stage, live=live)
        return pd.read_parquet(self.folder.stages / f"{stage.name}.parquet")

    def _receipt(self, stage: Stage, *, live: bool = False) -> Receipt:
        assert self._receipts is not None
        receipt = self._receipts.get(stage.name)
        if live or not receipt or not receipt.unchanged(self.folder):
            key = self._key(stage)
            receipt = Receipt.find(self.folder, stage.name, key)
            if not receipt or (live and not _final(receipt)):
                receipt = self._compute(stage, key, live=live)
            self._receipts[stage.name] = receipt
        return receipt

    def _key(self, stage: Stage) -> str:
        upstream = [s for s in self.stages() if s.table in stage.needs and s.when(self.params)]
        modules = [stage.compute.partition(":")[0].removeprefix("balmslab."), *stage.code]
        return provenance.digest(
            {
                "data": self.data_identity(),
                "params": self.params.record(stage.keys),
                "inputs": stage.inputs(self),
                "upstream": [self._receipt(each).digest for each in upstream],
                "code": [provenance.versions(), *map(provenance.source, modules)],
            }
        )

    def _compute(self, stage: Stage, key: str, *, live: bool) -> Receipt:
        self.check(replay=not live)
        compute, file = plugins.load("stage", stage.compute), f"stages/{stage.name}.parquet"
        context = Context(self, self.params.only(stage.keys, replay=not live), self.backbones())
        if len(self._unedited()) < len(self._own):
            key = ""  # it describes code that is no longer what will run
        with self.locked():
            with self.running_own_code() as read:
                table = concat(compute(context))
            with replacing(self.folder.path / file) as scratch:
                table.to_parquet(scratch, compression="zstd")
                digest = hashlib.sha256(scratch.read_bytes()).hexdigest()
            receipt = Receipt(key=key, digest=digest, files=stamps(self.folder, [file, *read]))
            if "journal" in vars(context):
                receipt.journal, receipt.revisions = journal_mark(self.folder), context.revisions
                receipt.sent, receipt.provisional = context.sent, context.journal.gave_transient
            receipt.save(self.folder, stage.name)
        return receipt


def concat(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table.columns)] or [pd.DataFrame()], ignore_index=True)


def _final(receipt: Receipt) -> bool:
    """Whether asking again would change nothing: no call is owed a retry, and no embedded model was replaced."""
    now = {name: weights.revision(workspace.find(name).as_posix()) for name in receipt.revisions}
    return not receipt.provisional and all(now[name] in (None, then) for name, then in receipt.revisions.items())
