"""Our side of the warm worker, which forks a process for each session and never sees a frame."""

import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from math import inf
from pathlib import Path

from balmslab.errors import UserError
from balmslab.sandbox import libraries
from balmslab.sandbox.inside import wire

# `inside` is imported as a package of its own, so that nothing else of balmslab is loaded or left on the path.
BOOTSTRAP = "import sys; sys.path.append(sys.argv.pop()); from inside.server import main; sys.path.pop(); main()"

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONTZPATH": "",  # time zones come from the tzdata package, whatever the system has
    "LC_ALL": "C",
    "TZ": "UTC",
    # One thread keeps sums in one order and makes forking safe.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    # These allocators would reserve address space that counts against the memory limit.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_ARENA_MAX": "1",
}


@dataclass(frozen=True)
class Limits:
    """Times and output count for each piece of code; memory and scratch space for the whole session.

    Processor time is the limit that ordinary code meets, so that a busy machine does not change a result.
    The clock catches code that only waits. Memory counts on top of the loaded libraries, and includes the frames.
    """

    cpu_seconds: float = 10
    wall_seconds: float = 60
    memory_mb: int = 1024
    output_chars: int = 4000
    scratch_mb: int = 16

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            kinds, wanted = ((int, float), "number") if name.endswith("seconds") else ((int,), "whole number")
            if not isinstance(value, kinds) or not 0 < value < inf:
                raise UserError(f"The sandbox limit {name} must be a positive {wanted}, not {value!r}.")


class StartError(Exception):
    """A session's process failed before it ran any code."""


class Worker:
    """Any thread may call any method. After ``close``, or if the worker is killed, requests raise ``UserError``."""

    def __init__(self, confined: bool, limits: Limits) -> None:
        self.limits = limits
        self.folder = Path(tempfile.mkdtemp(prefix="balmslab-sandbox-")).resolve()
        self._lock = threading.Lock()
        self._tickets = itertools.count(1)
        self._control, theirs = socket.socketpair()
        self._control.settimeout(None)  # whatever default another library has set
        origins = libraries.locate()
        self._paths = _path_patterns(self.folder, origins)
        settings = {"control": theirs.fileno(), "confined": confined, "libraries": origins, "limits": asdict(limits)}
        with theirs, tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", BOOTSTRAP, json.dumps(settings), str(Path(__file__).parent)],
                env=ENVIRONMENT | {name: os.environ[name] for name in wire.LOADER_VARIABLES if name in os.environ},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C and a kernel's interrupt are for us to handle
            )
            theirs.close()
            try:
                if self._control.recv(len(wire.READY)) != wire.READY:
                    log.seek(0)
                    lines = log.read().decode(errors="replace").splitlines() or ["it was killed"]
                    raise UserError(f"The sandbox could not start Python with pandas: {lines[-1]}")
            except BaseException:
                self._process.kill()
                self.close()
                raise

    def fork(self, channel: socket.socket) -> int:
        """Start a process that talks over ``channel``. Its id stays reserved until ``end``, even if it dies."""
        pid = self._ask(wire.FORK, [channel.fileno()])
        if pid < 0:
            raise UserError(f"The sandbox could not start a process: {os.strerror(-pid)}.")
        return pid

    def end(self, pid: int) -> int:
        """Kill a process, remove its scratch folder, and return its exit status (negative for a signal)."""
        return self._ask(pid, [])

    def without_paths(self, text: str) -> str:
        """Replace the folders that differ between runs or machines."""
        for pattern, name in self._paths:
            text = pattern.sub(name, text)
        return text

    def close(self) -> None:
        with self._lock:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)  # felt at once, even if a fork of ours holds a copy
            self._control.close()
        self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _ask(self, request: int, descriptors: list[int]) -> int:
        with self._lock:
            ticket = next(self._tickets)
            with suppress(OSError):
                socket.send_fds(self._control, [wire.CONTROL.pack(ticket, request)], descriptors)
                while packet := self._control.recv(wire.CONTROL.size, socket.MSG_WAITALL):
                    answered, answer = wire.CONTROL.unpack(packet)
                    if answered == ticket:  # otherwise it answers a request that Ctrl-C cut short
                        return int(answer)
        raise UserError("The sandbox's worker has stopped: it was closed, or the system killed it. Run again.")


def _path_patterns(folder: Path, origins: dict[str, str]) -> list[tuple[re.Pattern[str], str]]:
    homes = {sysconfig.get_path("stdlib")}
    homes.update(str(Path(origins[name]).parents[1]) for name in libraries.OFFERED if name in origins)
    longest_first = sorted(homes, key=len, reverse=True)
    return [
        (re.compile(re.escape(str(folder)) + r"(/\d+)?"), "<scratch>"),
        (re.compile("|".join(map(re.escape, longest_first))), "<lib>"),
    ]
