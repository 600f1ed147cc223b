"""A run's folder. Stages work in stages/, and a finished run is only ever moved, to earlier/."""

import glob
import json
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout
from pydantic import ValidationError

from balmslab.backbones import journal
from balmslab.display.words import some
from balmslab.errors import UserError
from balmslab.files import RUN_MARKER, cannot_write, write_text
from balmslab.study import workspace
from balmslab.study.manifest import FORMAT_VERSION, Manifest

_PATIENCE = 5  # seconds; the kernel of a run that was killed takes a moment to notice
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}
_CIRCUMSTANCES = {"created", "commits", "sources", "versions"}  # with the same results, these make no other experiment
_UNPUBLISHED = "stages/experiment.json"  # whose the companions are, until there is a manifest to say
# The results of a folder whose manifest does not list its files.
_UNLISTED = [
    "params.yaml", "leaderboard.csv", "rank_changes.csv", "report.html", "cube.nc", "figures/*", "inputs/*",
    *(f"{name}.parquet" for name in ("predictions", "claims", "trace_faults", "probes", "judgements", "replies")),
]  # fmt: skip


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def journal(self) -> Path:
        """A run in earlier/ shares that of the folder around it."""
        own, around = self.path / "journal.jsonl", self.path.absolute().parent
        if around.name == "earlier" and not own.exists() and (shared := Folder(around.parent).journal).exists():
            return shared
        return own

    @property
    def stages(self) -> Path:
        return self.path / "stages"

    @property
    def last_published(self) -> int:
        """When results were last put here, or found to be here already. It is 0 if that is not known."""
        receipt = self.stages / "report.json"
        return receipt.stat().st_mtime_ns if receipt.exists() else 0

    def is_working_file(self, file: Path) -> bool:
        return file == self.journal or file.is_relative_to(self.stages)

    def manifest(self) -> Manifest:
        """That of the finished run, or an error that says why there is none."""
        path = self.path / "manifest.json"
        if not self.path.is_dir():
            why = "is a file" if self.path.exists() else "does not exist"
            raise UserError(f"{self.path} {why}. Name a run's folder.")
        if not path.exists():
            raise UserError(f"{self.path} has no manifest.json: it is no run's folder, or the run never ended.")
        if "format_version" not in (content := self._recorded()):
            raise UserError(f"{path} is not a manifest. {self._renew}")
        self._check_version()
        try:
            return Manifest.model_validate(content)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise UserError(f"{path} has no valid `{key}`. {self._renew}") from None

    def table(self, file: str, read: Any = pd.read_parquet, **options: Any) -> pd.DataFrame:
        """One of the finished run's tables."""
        path = self.path / file
        try:
            return read(path, **options)
        except (OSError, ValueError) as error:
            raise UserError(f"{path} is {'damaged' if path.exists() else 'missing'}. {self._renew}") from error

    def figures(self) -> dict[str, bytes]:
        """The finished run's, by name."""
        return {file.stem: file.read_bytes() for file in self.path.glob("figures/*.png")}

    @contextmanager
    def locked(self, scope: str = "stage", *, private: bool) -> Iterator[None]:
        """Claim the folder, and hold it against other processes. The operating system lets go if this one dies."""
        # A singleton can be taken again by its holder, as when one stage needs another.
        lock = FileLock(self.stages / f".{scope}.lock", timeout=_PATIENCE, is_singleton=True)
        try:
            self._claim(private)
            lock.acquire()
        except Timeout:
            raise UserError(f"Another run is using {self.path}. Wait for it, or choose another folder.") from None
        except OSError as error:
            raise cannot_write(self.path, error) from error
        try:
            yield
        finally:
            lock.release()

    def make_way(self, new: Mapping[str, Any], companions: Iterable[str]) -> None:
        """Move the finished run to earlier/, unless it agrees with ``new``, which is all or part of a manifest.

        Any other file that ``new`` would replace goes with it. ``companions`` are patterns of files that were written
        outside of publishing, and belong to whichever run has these params and data.
        """
        finished = self._recorded()
        old = finished or self._recorded(_UNPUBLISHED)
        changed = [key for key in new if key not in _CIRCUMSTANCES and old.get(key) != new[key]]
        patterns = list(map(glob.escape, [*old.get("files", ()), *new.get("files", ()), "manifest.json"]))
        patterns += ["notebooks/*.ipynb", *([] if old.get("files") else _UNLISTED)] if finished else []
        patterns += companions if old and {"params", "data"} & set(changed) else []
        present = (file.relative_to(self.path) for depth in ("*", "*/*") for file in self.path.glob(depth))
        files = [
            file for file in present if any(file.match(p) and len(file.parts) == len(Path(p).parts) for p in patterns)
        ]
        if changed and files:
            place = self._dated(old.get("created") or datetime.now(UTC).isoformat(), files)
            for file in sorted(files, key=lambda file: file.name == "manifest.json"):  # last, so a move can be resumed
                (place / file).parent.mkdir(parents=True, exist_ok=True)
                (self.path / file).replace(place / file)
            keys = [key for key, value in old.get("params", {}).items() if new["params"].get(key) != value]
            why = f" This run differs in {some(keys or changed)}." if keys or "files" in old else ""
            print(f"The earlier results are now in {workspace.shown(place)}.{why}", flush=True)
        write_text(self.path / _UNPUBLISHED, json.dumps({key: new[key] for key in ("params", "data")}))

    def _dated(self, created: str, files: list[Path]) -> Path:
        name = re.sub(r"\W", "-", created[:19]).replace("T", "_")
        places = (self.path / "earlier" / (f"{name}_{number}" if number > 1 else name) for number in count(1))
        return next(
            place for place in places if not any((place / file).exists() for file in [*files, Path("manifest.json")])
        )

    def _claim(self, private: bool) -> None:
        self._check_version()
        held = {file.name for file in self.path.iterdir()} - _LITTER if self.path.exists() else set()
        if held and not self._is_a_runs():
            raise UserError(
                f"{self.path} has its own files, such as {min(held)}, and is no run's folder. "
                "Choose a new or empty one for `out`."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        if private and (mode := stat.S_IMODE(self.path.stat().st_mode)) & 0o077:
            try:
                self.path.chmod(mode & ~0o077)
            except PermissionError:
                raise UserError(
                    f"Cannot make {self.path} private, and the data are real. Choose another `out`."
                ) from None
        if RUN_MARKER not in held:
            (self.path / RUN_MARKER).touch()
        self.stages.mkdir(exist_ok=True)

    def _is_a_runs(self) -> bool:
        """A copy may have lost its hidden files, and version 1 wrote no marker."""
        if (self.path / RUN_MARKER).exists() or (self.stages / ".stage.lock").exists():
            return True
        with suppress(UserError):
            return bool(self.manifest())
        return (file := self.path / "journal.jsonl").is_file() and any(journal.read(file))

    def _check_version(self) -> None:
        version = self._recorded().get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UserError(f"{self.path} is a version {version} run folder, which needs a newer balmslab.")

    def _recorded(self, file: str = "manifest.json") -> dict[str, Any]:
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            if isinstance(content := json.loads((self.path / file).read_bytes()), dict):
                return content
        return {}

    @property
    def _renew(self) -> str:
        return f"To write it again: balmslab run {self.path / 'params.yaml'} --out {self.path} --replay"
