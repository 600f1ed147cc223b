"""The files of a dataset, alike whether ``data`` is a folder, a zip or one file."""

import os
import platform
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from balmslab.errors import UserError
from balmslab.files import RUN_MARKER

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SPSS = (".sav", ".zsav")
TABLES = (".csv", ".tsv", ".parquet", *WORKBOOKS, *SPSS)
MAX_FILES = 200_000


@dataclass(frozen=True)
class File:
    """One file. ``path`` starts inside the folder or zip, so messages and notes carry no path of the machine."""

    path: PurePosixPath
    size: int
    opener: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        # A zip raises RuntimeError for a member that is encrypted, or packed by a method that Python lacks.
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise UserError(f"Cannot read {self}: {getattr(error, 'strerror', None) or error}.") from error

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Folder:
    """Files at any depth. Names match in any letter case."""

    files: list[File]

    def find(self, stem: str, suffixes: tuple[str, ...] = TABLES) -> File | None:
        """The file of this name, in the first of ``suffixes`` that it comes in. Two copies of it are refused."""
        for suffix in suffixes:
            found = [file for file in self.files if file.path.name.lower() == stem + suffix]
            if len(found) > 1:
                raise UserError(f"Both {found[0]} and {found[1]} are in the data. Remove one, or name one's folder.")
            if found:
                return found[0]
        return None

    def subfolders(self, pattern: str) -> dict[str, "Folder"]:
        """The folders whose name matches a regular expression, by name. Where they nest, the innermost counts."""
        found = defaultdict(list)
        for file in self.files:
            names = [part for part in file.path.parent.parts if re.fullmatch(pattern, part, re.IGNORECASE)]
            if names:
                found[names[-1]].append(file)
        return {name: Folder(found[name]) for name in sorted(found)}


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    """List ``path``, less hidden files and what macOS and Excel leave behind. A zip is read in place."""
    if not path.exists():
        raise UserError(f"{path} does not exist on {platform.node()}. A cluster's workers must see the same files.")
    if path.is_dir():
        yield _visible([_on_disk(file, path) for file in files_under(path)])
    elif path.suffix.lower() != ".zip":
        yield Folder([_on_disk(path, path.parent)])
    else:
        with ExitStack() as archives:
            yield _visible(_members(File(PurePosixPath(path), 0, lambda: path.open("rb")), PurePosixPath(), archives))


def unpacked(files: list[File], archives: ExitStack) -> list[File]:
    """With each zip among them as a folder of its name. The zips stay open for as long as ``archives``."""
    zips = [file for file in files if file.suffix == ".zip"]
    inner = [member for file in zips for member in _members(file, file.path.with_suffix(""), archives)]
    if len(inner) > MAX_FILES:
        raise UserError(f"The zip files in the data hold over {MAX_FILES:,} files.")
    there = {file.path: file for file in [*inner, *files] if file.suffix != ".zip"}
    return _visible(list(there.values())).files


def _members(file: File, folder: PurePosixPath, archives: ExitStack) -> list[File]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(file.opener())))
    except (OSError, RuntimeError, zipfile.BadZipFile) as error:
        raise UserError(f"{file} is not a readable zip file. Was its download cut short?") from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    names = (member.filename.replace("\\", "/").lstrip("/") for member in members)
    return [File(folder / name, m.file_size, partial(archive.open, m)) for name, m in zip(names, members, strict=True)]


def files_under(root: Path) -> Iterator[Path]:
    """The files of a folder at any depth, through links. A run's folder may lie inside it, and is passed over."""

    def refuse(error: OSError) -> None:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.")

    seen, count = set(), 0
    for folder, inner, names in os.walk(root, onerror=refuse, followlinks=True):
        seen.add(Path(folder).resolve())
        inner[:] = [name for name in inner if not name.startswith(".") and Path(folder, name).resolve() not in seen]
        inner[:] = [name for name in inner if not os.path.lexists(Path(folder, name, RUN_MARKER))]
        count += len(names)
        if count > MAX_FILES:
            raise UserError(f"{root} holds over {MAX_FILES:,} files. Set `data` to the dataset's own folder.")
        yield from (Path(folder, name) for name in names)


def _on_disk(path: Path, root: Path) -> File:
    size = path.stat().st_size if path.exists() else 0  # a broken link is an error only if it is read
    return File(PurePosixPath(path.relative_to(root).as_posix()), size, lambda: path.open("rb"))


def _visible(files: list[File]) -> Folder:
    shown = [file for file in files if not any(part.startswith((".", "__MACOSX", "~$")) for part in file.path.parts)]
    return Folder(sorted(shown, key=lambda file: file.path))
