"""The workspace: the folder with notebooks/ and params/, from which relative paths are taken."""

import shutil
from pathlib import Path

from balmslab.errors import UserError
from balmslab.files import cannot_write
from balmslab.study.params import Params

QUICKSTART = "params/quickstart.yaml"
_FOLDERS = ("notebooks", "params")


def root() -> Path:
    """The nearest workspace at or above the current folder, or the current folder if there is none.

    papermill starts a notebook in the caller's folder and JupyterLab in the notebook's own; both find the same root.
    """
    here = Path.cwd()
    return next((f for f in (here, *here.parents) if all((f / name).is_dir() for name in _FOLDERS)), here)


def shipped() -> Path:
    """The notebooks and params that come with balmslab: inside the wheel, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / "workspace" if (package / "workspace").is_dir() else package.parents[1]


def find(path: str | Path) -> Path:
    """A file to read, looked for from the current folder, then the workspace, then among the shipped files."""
    path = Path(path).expanduser()
    places = [Path(), root(), *([shipped()] if path.parts[:1] in [(name,) for name in _FOLDERS] else [])]
    return next((place / path for place in places if (place / path).exists()), path)


def locate(entry: str, params: Params) -> Path:
    """A file that params name. A replay on a machine without it takes the copy in the run's folder."""
    path = find(entry)
    kept = root() / Path(params.out or "").expanduser() / "inputs" / path.name
    return kept if params.replay and not path.exists() and kept.exists() else path


def shown(path: Path) -> str:
    """A path as a person in the workspace would type it."""
    return str(path.relative_to(root()) if path.is_relative_to(root()) else path)


def init(folder: Path) -> tuple[int, int]:
    """Copy the shipped notebooks and params into ``folder``. Returns how many were copied, and how many were there."""
    files = [file for name in _FOLDERS for file in sorted((shipped() / name).iterdir()) if file.is_file()]
    new = {file: target for file in files if not (target := folder / file.relative_to(shipped())).exists()}
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file, not a folder.")
    try:
        for name in (*_FOLDERS, "outputs"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for file, target in new.items():
            shutil.copyfile(file, target)
    except OSError as error:
        raise cannot_write(folder, error) from error
    return len(new), len(files) - len(new)
