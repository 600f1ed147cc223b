"""The journal: every model reply and retrieval result of a run, appended as it arrives."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from balmslab.backbones.upgrade import upgraded
from balmslab.errors import UserError
from balmslab.files import cannot_write

FORMAT_VERSION = 2
Record = dict[str, Any]
Check = Callable[[Record], None]


class Journal:
    """A JSON Lines file of ``{v, key, request, result}``, and the only cache there is.

    A line cut short by a crash or a full disk is passed over, and its request is made again. The last line with a key
    wins. Threads may share a journal; processes may not, and a run's folder is locked for that reason.

    Args:
        path: The file. It is created by the first new result.
        replay: Compute nothing: a request that is not in the journal is an error.
        borrow: Another journal, whose results are copied in when they are asked for.
    """

    def __init__(self, path: Path, *, replay: bool = False, borrow: Path | None = None) -> None:
        self.path, self.replay = path, replay
        self._results = {record["key"]: record["result"] for record in read(path)} if path.exists() else {}
        self._borrowed = {record["key"]: record["result"] for record in read(borrow)} if borrow else {}
        self._fresh: dict[str, Future[Record]] = {}
        self._lock = threading.Lock()
        self.gave_transient = False  # whether a result was a passing fault, which a later run asks for again

    def results(self) -> list[Record]:
        """The results that the journal held when it was opened."""
        return list(self._results.values())

    def has_answered(self, backbone: str) -> bool:
        """Whether it holds, or can borrow, a lasting reply from the backbone of this identity."""
        fresh = [each.result() for each in list(self._fresh.values()) if each.done() and not each.exception()]
        results = [*self._results.values(), *self._borrowed.values(), *fresh]
        return any(result.get("backbone") == backbone and not result.get("transient") for result in results)

    def holds(self, request: Record) -> bool:
        """Whether a request has been made, here or in the journal that is borrowed from."""
        key = key_of(request)
        return key in self._results or key in self._fresh or key in self._borrowed

    def recall(self, request: Record) -> Record | None:
        key = key_of(request)
        return self._fresh[key].result() if key in self._fresh else self._results.get(key)

    def fetch(self, request: Record, compute: Callable[[], Record], check: Check = lambda _: None) -> Record:
        """The result of a request. However many threads ask for it, it is computed at most once.

        ``check`` is given a borrowed result before that is copied in, and may refuse it by raising.
        """
        result = self._fetch(request, compute, check)
        if result.get("transient"):
            self.gave_transient = True
        return result

    def _fetch(self, request: Record, compute: Callable[[], Record], check: Check) -> Record:
        key = key_of(request)
        result = self._results.get(key) or self._borrowed.get(key)
        if result and result.get("transient") and not self.replay:
            result = None
        if result is not None and key in self._results:
            return result
        with self._lock:
            first = key not in self._fresh
            future = self._fresh.setdefault(key, Future())
        if first:
            try:
                if result is None and self.replay:
                    raise UserError(
                        f"Cannot replay: {self.path} has no reply from {request['backbone']} to one of the prompts. "
                        "The agents never finished, or params, data or prompts have changed. Run them again, with "
                        "replay=False."
                    )
                if result is not None:
                    check(result)
                result = result or compute()
                self._append({"v": FORMAT_VERSION, "key": key, "request": request, "result": result})
                future.set_result(result)
            except BaseException as error:
                future.set_exception(error)
        return future.result()

    def _append(self, record: Record) -> None:
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        try:
            with self._lock, self.path.open("a+b") as file:
                if file.tell():
                    file.seek(-1, 2)
                    line = line if file.read(1) == b"\n" else b"\n" + line
                file.write(line)
        except OSError as error:
            raise cannot_write(self.path, error) from error


def key_of(request: Record) -> str:
    # Keys are not sorted: the order of a schema's fields decides whether a model reasons before it answers.
    return hashlib.sha256(json.dumps(request, separators=(",", ":")).encode()).hexdigest()[:32]


def read(path: Path) -> Iterator[Record]:
    """The whole lines of a journal, with those of version 1 as this version reads them."""
    try:
        lines = path.open("rb")
    except OSError as error:
        raise UserError(f"Cannot read the journal {path}: {error.strerror}.") from error
    with lines:
        for line in lines:
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if not isinstance(record, dict) or not {"v", "key", "request", "result"} <= record.keys():
                continue
            if record["v"] == 1:
                record["result"] = upgraded(record["request"], record["result"])
            elif record["v"] != FORMAT_VERSION:
                raise UserError(f"{path} is a version {record['v']} journal, which needs a newer balmslab.")
            yield record
