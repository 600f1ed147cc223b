import gc
import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings
from support.server import ScriptedServer

import balmslab
from balmslab.backbones.providers import PROVIDERS

signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with Ctrl-C ignored
os.environ["TQDM_DISABLE"] = "1"
os.environ.setdefault("MPLBACKEND", "agg")
for provider in PROVIDERS.values():  # no test may reach a developer's own account or gateway
    for variable in (*provider.key_variables, *provider.address_variables):
        os.environ.pop(variable, None)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks through all the libraries that the tests have imported


@pytest.fixture(scope="session")
def real_data():
    """Gives the folder of a public dataset, kept beside the repository, or skips the test."""

    def folder(name):
        path = ROOT.parent / "shared" / "data" / name
        if not path.exists():
            pytest.skip(f"../shared/data/{name} is not here")
        return path

    return folder


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running


@pytest.fixture
def make_run(tmp_path, server):
    """Gives a small simulated run of health_llm on the scripted server, with any keys changed."""

    def make(**keys):
        small = {"sim_people": 5, "sim_days": 20, "lookback": 5, "baselines": [], "limit": 5, "out": tmp_path / "run"}
        return balmslab.Run(**(small | {"agents": ["health_llm"], "backbones": [server.backbone]} | keys))

    return make


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not found:
        pytest.skip("no Chromium or Chrome is on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
    yield page
    page.close()
    assert not trouble
