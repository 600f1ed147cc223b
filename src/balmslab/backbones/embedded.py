"""A model that balmslab serves to itself with llama.cpp, on loopback and behind a one-time key."""

import http.client
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from balmslab.backbones import llama, weights
from balmslab.backbones.endpoint import Endpoint
from balmslab.backbones.exchange import Question, Reply
from balmslab.backbones.spec import Backbone
from balmslab.errors import UserError

_START_SECONDS = 600


class Embedded:
    """Starts the server at the first question, so that a finished run never loads the model."""

    def __init__(self, spec: Backbone, name: str, *, timeout: float, retries: int) -> None:
        self._spec, self._name, self._timeout, self._retries = spec, name, timeout, retries
        self._process: subprocess.Popen[bytes] | None = None
        self._endpoint: Endpoint | None = None
        self._turn, self._closed = threading.Lock(), False

    def revision(self) -> str | None:
        return weights.revision(self._name)

    def ask(self, question: Question) -> Reply:
        with self._turn:  # one at a time: the cores are the limit, and the shared start of each prompt stays cached
            self._endpoint = self._endpoint or self._start()
            reply = self._endpoint.ask(question)
        return replace(reply, revision=self._loaded_revision)

    def close(self) -> None:
        """End the server at once, even in the middle of a call or of its start, which another thread is waiting on."""
        self._closed = True
        if self._endpoint:
            self._endpoint.close()
        if self._process:
            self._process.communicate()  # closes its standard input, and waits

    @cached_property
    def _loaded_revision(self) -> str:
        return self.revision() or ""

    def _start(self) -> Endpoint:
        file, key = weights.locate(self._name), secrets.token_urlsafe(24)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", llama.__name__, str(file), str(port), str(self._spec.context)],
                env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ, llama.KEY_VARIABLE: key},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # an interrupt would make llama.cpp wait for the end of its reply
            )
            deadline = time.monotonic() + _START_SECONDS
            while self._closed or not _healthy(port):
                if self._closed:
                    self.close()
                    raise UserError("The run was stopped.")
                if self._process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise _did_not_start(file, log.read().decode(errors="replace"))
                time.sleep(0.05)
        return Endpoint(self._spec, f"http://127.0.0.1:{port}/v1", key, timeout=self._timeout, retries=self._retries)


def _healthy(port: int) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=2)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()


def _did_not_start(file: Path, log: str) -> UserError:
    lines = log.strip().splitlines() or ["It gave no reason."]
    cause = next((line for line in lines if any(w in line.lower() for w in ("error", "invalid", "failed"))), lines[-1])
    return UserError(f"llama.cpp could not serve {file}: {cause}")
