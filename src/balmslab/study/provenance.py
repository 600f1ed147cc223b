"""Which code a run was made with: commits, hashes of source, and versions of packages."""

import hashlib
import json
import platform
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from balmslab import __version__
from balmslab.study import workspace

PACKAGE = Path(__file__).parents[1]
_LIBRARIES = [
    "dspy", "numpy", "onnxruntime", "pandas", "pydantic", "scikit-learn", "scipy", "statsmodels", "tokenizers",
    "torch", "transformers", "xarray", "xllamacpp",
]  # fmt: skip


def digest(value: Any) -> str:
    """A hash of plain data."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def hash_texts(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()


def hash_files(files: Iterable[Path]) -> str:
    """The same on Windows, where git may have changed the ends of lines."""
    contents = (file.read_bytes().replace(b"\r\n", b"\n") for file in sorted(files, key=Path.as_posix))
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


@cache
def source(name: str) -> str:
    """A hash of one of balmslab's packages or modules, such as ``claims`` or ``benchmark.grid``."""
    path = PACKAGE.joinpath(*name.split("."))
    files = path.rglob("[!.]*.*") if path.is_dir() else [path.with_suffix(".py")]
    return hash_files(file for file in files if file.suffix != ".pyc")


def packages() -> dict[str, str]:
    """A hash of each of balmslab's packages, which an installed copy has too."""
    return {f"balmslab.{init.parent.name}": source(init.parent.name) for init in sorted(PACKAGE.glob("*/__init__.py"))}


@cache
def versions() -> dict[str, str]:
    """Of Python, the platform, and each installed library that computes or words something."""
    found = {"balmslab": __version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found | {"platform": f"{platform.system()} {platform.machine()}"}


def commits() -> dict[str, str]:
    """Of balmslab and of the workspace, for each that git tracks. One with uncommitted edits ends in ``+edits``."""
    found = {"balmslab": _commit(PACKAGE), "workspace": _commit(workspace.root())}
    return {name: commit for name, commit in found.items() if commit}


def _commit(folder: Path) -> str:
    def git(*words: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(folder), *words]
        return subprocess.run(command, capture_output=True, check=True, timeout=20).stdout.decode().strip()

    try:
        git("ls-files", "--error-unmatch", ".")  # a .venv may lie in someone's repository without being part of it
        edited = git("status", "--porcelain", "--untracked-files=no", ".")
        return git("rev-parse", "HEAD") + ("+edits" if edited else "")
    except (OSError, ValueError, subprocess.SubprocessError):
        return ""
