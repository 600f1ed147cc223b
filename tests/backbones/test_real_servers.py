"""SmolLM2-135M on a real llama-server and a real Ollama, each started here on loopback: ``make test-servers``."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

import httpx2
import pytest

from balmslab import UserError
from balmslab.backbones import journal, weights

pytestmark = pytest.mark.servers
CONTEXT = 1024
SMALL = {"channels": "few", "channel_sets": {"few": ["sleep_minutes", "resting_hr"]}, "concurrency": 1}
SMALL |= {"retries": 1, "timeout": 120}


class RealServer:
    def __init__(self, program, folder):
        assert shutil.which(program), f"{program} is not on PATH"
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            self.port = unused.getsockname()[1]
        self.program, self.folder, self.url = program, folder, f"http://127.0.0.1:{self.port}"
        self.file = weights.locate("HuggingFaceTB/SmolLM2-135M-Instruct")
        ollama = {"HOST": self.url, "NO_CLOUD": "1", "MODELS": str(folder), "CONTEXT_LENGTH": str(CONTEXT)}
        self.environment = os.environ | {"HOME": str(folder)} | {f"OLLAMA_{key}": v for key, v in ollama.items()}
        served = {"model": "openai/small", "api_base": f"{self.url}/v1"}
        self.backbone = {"model": "ollama_chat/small", "api_base": self.url} if program == "ollama" else served

    def start(self):
        options = f"--host 127.0.0.1 --port {self.port} --ctx-size {CONTEXT} --threads 1 --model".split()
        command = ["ollama", "serve"] if self.program == "ollama" else [self.program, *options, self.file]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, process_group=0)
        while not self._is_ready():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.1)
        if self.program == "ollama" and not (recipe := self.folder / "Modelfile").exists():
            recipe.write_text(f"FROM {self.file}\nPARAMETER num_thread 1\n")
            subprocess.run(["ollama", "create", "small", "-f", recipe], env=self.environment, check=True)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _is_ready(self):
        try:
            return httpx2.get(f"{self.url}/v1/models", trust_env=False).is_success and (
                self.program == "ollama" or httpx2.get(f"{self.url}/health", trust_env=False).is_success
            )
        except httpx2.TransportError:
            return False


@pytest.fixture(scope="module", params=["llama-server", "ollama"])
def real(request, tmp_path_factory):
    running = RealServer(request.param, tmp_path_factory.mktemp("server"))
    try:
        running.start()
        yield running
    finally:
        running.kill()


def test_a_run_gives_scores(make_run, real):
    predictions = make_run(backbones=real.backbone, limit=2, **SMALL).predict_agents()
    assert predictions["failure"].tolist() == ["", ""]
    assert predictions["prediction"].between(1, 5).all()


def test_a_prompt_that_is_too_long_is_a_lasting_failure(make_run, real):
    run = make_run(backbones=real.backbone, limit=1, sim_days=160, lookback=150, **SMALL)
    assert run.predict_agents().loc[0, "failure"].startswith("prompt too long")
    assert [record["result"]["transient"] for record in journal.read(run.folder.journal)] == [False]


def test_a_server_killed_midway_stops_the_run_and_the_next_one_finishes(make_run, real, monkeypatch):
    run, send = make_run(backbones=real.backbone, limit=3, seed=1, **SMALL), httpx2.Client.send

    def kill_when_asked(event, _):
        if event == "http11.receive_response_headers.started":
            real.kill()

    def send_and_kill(self, request, **options):
        if run.folder.journal.exists():
            request.extensions["trace"] = kill_when_asked
        return send(self, request, **options)

    with monkeypatch.context() as patch:
        patch.setattr(httpx2.Client, "send", send_and_kill)
        with pytest.raises(UserError, match="Is the server running"):
            run.predict_agents()
    assert len(list(journal.read(run.folder.journal))) == 1
    real.start()
    assert not run.predict_agents()["failed"].any()
    assert len(list(journal.read(run.folder.journal))) == 3
