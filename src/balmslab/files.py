"""Writing files so that a crash or a full disk leaves the earlier version whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from balmslab.errors import UserError

RUN_MARKER = ".balmslab"  # the file by which a run's folder is known


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` if the block ends without error.

    A ``private`` file can be read by its owner alone.
    """
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(0o600 if private else 0o666)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    with replacing(path, private=private) as scratch:
        scratch.write_text(text, encoding="utf-8")


def cannot_write(path: Path, error: OSError) -> UserError:
    cause = os.strerror(error.errno) if error.errno else str(error)
    return UserError(f"Cannot write {path}: {cause}.")
