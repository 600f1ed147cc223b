"""One case's process, seen from outside. Whatever it sends is untrusted: bounded in size, and read only as JSON."""

import json
import pickle
import re
import signal
import socket
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from keyword import iskeyword

import pandas as pd
import psutil

from balmslab.errors import UserError
from balmslab.sandbox.inside import wire
from balmslab.sandbox.worker import StartError, Worker

MAX_FILES = 256
WATCH_SECONDS = 0.02
START_SECONDS = 120
ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}")
CRASHED = "SystemError: the code crashed its process"
OUT_OF_MEMORY = "MemoryError: the code ran out of memory"
TIMED_OUT = "TimeoutError: the code ran past its time limit"


@dataclass(frozen=True)
class Result:
    """What the code printed, and the exception or limit that stopped it, as in ``"KeyError: 'steps'"``."""

    output: str
    error: str | None = None


class _LostError(Exception):
    """The process has to go. The message, if there is one, is for the model; otherwise the exit status tells."""


class Session:
    """Made by ``Sandbox.session``. Runs take turns if several threads share one."""

    def __init__(self, worker: Worker, frames: Mapping[str, pd.DataFrame], repl: bool) -> None:
        for name in frames:
            if not (isinstance(name, str) and name.isidentifier()) or iskeyword(name) or name in ("pd", "np"):
                raise UserError(f"A frame cannot be named {name!r}: use a Python name other than pd and np.")
        self._worker = worker
        self._limits = worker.limits
        self._repl = repl
        self._frames = pickle.dumps(dict(frames), pickle.HIGHEST_PROTOCOL)
        self._lock = threading.Lock()
        self._closed = False
        self._pid: int | None = None
        self._start()

    def run(self, code: str) -> Result:
        """Run ``code``. Nothing that it does raises here, or makes the session unusable.

        A crash, or a limit on time, memory or scratch space, costs the process: the output is dropped, since it
        depends on when the end came, and the next run starts from the frames alone.
        """
        with self._lock:
            if self._closed:
                raise RuntimeError("This session is closed.")
            if self._pid is None:
                try:
                    self._start()
                except StartError as error:
                    raise UserError(f"The sandbox could not restart a case's process: {error}.") from None
            try:
                return self._exchange([code.encode(errors="replace")], self._limits.wall_seconds)
            except _LostError as lost:
                cause = self._end(lost)
                return Result("", f"{cause}. All variables were lost; the data is reloaded." if self._repl else cause)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._discard()

    def _start(self) -> None:
        self._channel, theirs = socket.socketpair()
        try:
            with theirs:
                self._pid = self._worker.fork(theirs)
            self._scratch = self._worker.folder / str(self._pid)
            self._process = psutil.Process(self._pid)
            error = self._exchange([json.dumps(self._repl).encode(), self._frames], START_SECONDS).error
        except _LostError as lost:
            error = self._end(lost)
        except BaseException:
            self._discard()
            raise
        if error:
            self._discard()
            raise StartError(error)

    def _exchange(self, messages: list[bytes], seconds: float) -> Result:
        """The process runs only during an exchange, so a thread that the code left behind is never unwatched."""
        deadline = time.monotonic() + seconds
        try:
            self._process.resume()
            self._channel.settimeout(seconds)
            for message in messages:
                self._channel.sendall(wire.framed(message))
            self._channel.settimeout(WATCH_SECONDS)
            most = wire.longest_reply(self._limits.output_chars)
            reply = wire.read(lambda size: self._receive(size, deadline), most)
            self._process.suspend()
            self._check_usage()
            match json.loads(reply):
                case [str(output), str() | None as error]:
                    return Result(self._tidy(output), self._tidy(error) if error else None)
            raise _LostError(CRASHED)
        except TimeoutError:
            raise _LostError(TIMED_OUT) from None
        except (ValueError, RecursionError):
            raise _LostError(CRASHED) from None
        except (EOFError, OSError, psutil.Error):
            raise _LostError from None
        except KeyboardInterrupt:
            self._discard()
            raise

    def _receive(self, size: int, deadline: float) -> bytes:
        while time.monotonic() < deadline:
            self._check_usage()
            with suppress(TimeoutError):
                return self._channel.recv(size)
        raise TimeoutError

    def _check_usage(self) -> None:
        """Watch what the kernel cannot limit for us: a folder's total size and, except on Linux, memory."""
        size = 0
        for count, path in enumerate(self._scratch.rglob("*"), start=1):
            with suppress(FileNotFoundError):
                size += path.lstat().st_size
            if count > MAX_FILES or size > self._limits.scratch_mb * wire.MB:
                raise _LostError(f"OSError: the code wrote more than {self._limits.scratch_mb} MB or {MAX_FILES} files")
        if sys.platform != "linux":
            libraries = psutil.Process(self._process.ppid()).memory_info().rss
            if self._process.memory_info().rss - libraries > self._limits.memory_mb * wire.MB:
                raise _LostError(OUT_OF_MEMORY)

    def _tidy(self, text: str) -> str:
        """Make text the same on every run, valid as UTF-8, and no longer than the limit."""
        most = self._limits.output_chars
        overflowed = len(text) >= wire.kept_chars(most)
        text = ADDRESS.sub("0x...", self._worker.without_paths(text)).encode(errors="replace").decode()
        cut = f"{text[:most]}\n[cut: only the first {most} characters are shown]"
        return cut if overflowed or text[most:] else text

    def _end(self, lost: _LostError | None = None) -> str:
        """End the process, and say why it was lost."""
        pid, self._pid = self._pid, None
        try:
            status = self._worker.end(pid) if pid else 0
        finally:
            self._channel.close()
        causes = {-signal.SIGPROF: TIMED_OUT, wire.MEMORY_STATUS: OUT_OF_MEMORY}
        return str(lost or "") or causes.get(status, CRASHED)

    def _discard(self) -> None:
        with suppress(UserError):  # a worker that has stopped took its processes with it
            self._end()
