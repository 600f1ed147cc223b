"""A stage's receipt: what its output was made from. An output is used only while its receipt holds."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from balmslab.files import write_text
from balmslab.study.folder import Folder

Stamp = tuple[int, int, int] | None


class Receipt(BaseModel):
    """``stages/NAME.json``.

    Attributes:
        key: A hash of all that the stage declares.
        digest: A hash of its output, which enters the keys of the stages that need it.
        files: The stamp of its output, and of each file that the user's own code read.
        journal: The length and hash of the journal, which may since have grown and not otherwise changed.
        revisions: Of the embedded models that answered.
        sent: For each backbone, how its requests differed from what params ask for.
        provisional: Whether a call met a passing fault, which a live run asks for again.
    """

    key: str
    digest: str = ""
    files: dict[str, Stamp] = {}
    journal: tuple[int, str] | None = None
    revisions: dict[str, str] = {}
    sent: dict[str, dict[str, Any]] = {}
    provisional: bool = False

    @classmethod
    def find(cls, folder: Folder, name: str, key: str) -> Self | None:
        try:
            receipt = cls.model_validate_json((folder.stages / f"{name}.json").read_bytes())
        except (OSError, ValueError):
            return None
        grown = not receipt.journal or receipt.journal == journal_mark(folder, receipt.journal[0])
        return receipt if receipt.key == key and grown and receipt.unchanged(folder) else None

    def unchanged(self, folder: Folder) -> bool:
        return self.files == stamps(folder, self.files)

    def save(self, folder: Folder, name: str) -> None:
        write_text(folder.stages / f"{name}.json", self.model_dump_json())


def stamps(folder: Folder, files: Iterable[str | Path]) -> dict[str, Stamp]:
    """The size and times of each file. A relative path is taken from the folder, so a copy's files are its own."""

    def stamp(path: Path) -> Stamp:
        try:
            stat = path.stat()
        except OSError:
            return None
        return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns

    return {str(file): stamp(folder.path / file) for file in sorted(map(str, files))}


def journal_mark(folder: Folder, length: int = -1) -> tuple[int, str]:
    start = b""
    if folder.journal.exists():
        with folder.journal.open("rb") as file:
            start = file.read(length)
    return len(start), hashlib.sha256(start).hexdigest()
