"""The folder of an export. A later export replaces an earlier one, and never a file that someone made or edited."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from balmslab.errors import UserError
from balmslab.files import cannot_write, replacing, write_text

_RECORD = ".balmslab-export"  # the hash of each file that was written


def check(out: Path) -> list[Path]:
    """The files of the earlier export in ``out``. Raises unless it is new, empty or such an export, unedited."""
    try:
        if not out.exists() or (out.is_dir() and not any(out.iterdir())):
            return []
        recorded = json.loads((out / _RECORD).read_bytes())
        earlier = [file for file in out.rglob("*") if file.relative_to(out).as_posix() in recorded]
        edited = [file for file in earlier if _hash(file.read_bytes()) != recorded[file.relative_to(out).as_posix()]]
    except (OSError, ValueError):
        raise UserError(f"{out} is there already, and is no export. Name a new or empty folder for --out.") from None
    if edited:
        raise UserError(f"{edited[0]} was edited after the last export. Name another folder for --out.")
    return earlier


def write(out: Path, files: Mapping[str, bytes]) -> list[Path]:
    earlier, paths = check(out), [out / name for name in files]
    if taken := [path for path in paths if path.exists() and path not in earlier]:
        raise UserError(f"{taken[0]} is not from an export, and would be replaced. Name another folder for --out.")
    try:
        for file in earlier:
            file.unlink()
    except OSError as error:
        raise cannot_write(out, error) from error
    write_text(out / _RECORD, json.dumps({name: _hash(content) for name, content in files.items()}, indent=1))
    for path, content in zip(paths, files.values(), strict=True):
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return paths


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
