"""The notebooks, through the command line and through plain papermill."""

import json
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from support.command import balmslab, command, interrupt
from support.faults import Faulty
from support.notebooks import papermill
from support.server import Http, ScriptedServer

from balmslab import Cube, Results, Run

ROOT = Path(__file__).parents[1]
SMALL = {"sim_people": 5, "sim_days": 12, "lookback": 3, "inputs": "sensors", "baselines": ["mean"], "out": "run"}


def results_in(folder):
    return {f: f.read_bytes() for f in folder.rglob("*.*") if "stages" not in f.parts and f.name != "journal.jsonl"}


def test_a_run_from_an_empty_folder_and_then_one_that_fails(tmp_path, server):
    done = balmslab(tmp_path, "run", **SMALL, backbones=[server.backbone], limit=5)
    assert done.returncode == 0, done.stderr
    assert all(words in done.stdout for words in ["missing: ", "health_llm + CoT", "SIMULATED", "run/report.html"])
    held = {file.name for file in (tmp_path / "run").iterdir()}
    assert held >= {"params.yaml", "manifest.json", "cube.nc", "journal.jsonl", "predictions.parquet", "notebooks"}

    before, server.script = results_in(tmp_path / "run"), lambda call: Http(401)
    failed = balmslab(tmp_path, "run", **SMALL, backbones=[server.backbone], seed=1)
    assert (failed.returncode, len(failed.stderr.splitlines())) == (2, 1), failed.stderr
    assert "wants a key" in failed.stderr
    assert results_in(tmp_path / "run") == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "absent.yaml"], "absent.yaml"),
        (["run", "--set", "lookbak=3"], "Did you mean 'lookback'?"),
        (["run", "--set", "limit"], "KEY=VALUE"),
        (["run", "params/pmdata.yaml", "--set", "data=nowhere"], "nowhere, which does not exist"),
        (["ingest", "--out", "."], "is no cube"),
        (["ingest", "--set", "dataset=pmdata", "--out", "cube.nc"], "needs `data`"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(tmp_path, words, message):
    failed = balmslab(tmp_path, *words)
    assert (failed.returncode, len(failed.stderr.splitlines())) == (2, 1)
    assert message in failed.stderr


def test_ingest_and_a_dry_run(tmp_path):
    assert "missing: " in balmslab(tmp_path, "ingest", "--out", "new/cube.nc", sim_people=2).stdout
    assert Cube.open(tmp_path / "new" / "cube.nc").daily.sizes["participant"] == 2
    assert "In all: 5 calls" in balmslab(tmp_path, "run", "--dry-run", limit=5, agents=["health_llm"]).stdout
    assert [file.name for file in tmp_path.iterdir()] == ["new"]


def test_plain_papermill_takes_a_params_file_and_refuses_an_unknown_key(tmp_path):
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(SMALL))
    done = papermill(tmp_path, "05_report", "-f", "p.yaml")
    assert done.returncode == 0, done.stderr
    assert set(pd.read_csv(tmp_path / "run" / "leaderboard.csv")["system"]) == {"mean", "median"}

    before = results_in(tmp_path / "run")
    failed = papermill(tmp_path, "01_ingest", "-f", "p.yaml", "-p", "lookbak", "14")
    assert failed.returncode != 0
    assert failed.stderr.strip().endswith("UserError: Unknown params key 'lookbak'. Did you mean 'lookback'?")
    assert results_in(tmp_path / "run") == before


def test_a_run_on_a_faulty_server_survives_a_kill_and_a_ctrl_c(tmp_path):
    keys = SMALL | {"agents": ["health_llm", "rag", "raptor", "phia"], "cot": [False, True], "limit": 25}
    keys |= {"max_steps": 2, "timeout": 2, "concurrency": 4}
    with ScriptedServer(Faulty(hang=2.5)) as server:
        keys["backbones"] = [server.backbone]
        words = command("run", **keys)
        interrupt(tmp_path, words, lambda: len(server.calls) > 40)
        status, errors = interrupt(tmp_path, words, lambda: len(server.calls) > 150, signal.SIGINT)
        assert (status, "Traceback" in errors) == (130, False)
        assert balmslab(tmp_path, "run", **keys).returncode == 0
        assert len(server.script.faults) == 6
        assert server.script.repeats <= 2 * keys["concurrency"]

        undisturbed = Run(**keys | {"out": tmp_path / "undisturbed"})
        undisturbed.predict_agents()
    columns = ["system", "cot", "case", "prediction", "failure", "tokens"]
    survived = pd.read_parquet(tmp_path / "run" / "predictions.parquet")
    pd.testing.assert_frame_equal(survived[columns], Results(undisturbed).predictions[columns])
    assert set(survived.query("backbone != ''").groupby(["system", "cot"])["case"].nunique()) == {25}


def test_the_wheel_carries_the_notebooks_and_params(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert balmslab(tmp_path / "site", "init", tmp_path / "workspace").returncode == 0  # the current folder comes first
    assert (tmp_path / "site" / "balmslab" / "display" / "page.html").exists()
    for name in ("notebooks", "params"):
        shipped = {file.name for file in (tmp_path / "site" / "balmslab" / "workspace" / name).iterdir()}
        assert shipped == {file.name for file in (tmp_path / "workspace" / name).iterdir()}
        assert shipped == {file.name for file in (ROOT / name).iterdir() if file.is_file()}


@pytest.mark.parametrize("file", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda file: file.name)
def test_notebooks_are_committed_with_outputs_and_the_standard_kernel(file):
    notebook = json.loads(file.read_bytes())
    assert notebook["metadata"]["kernelspec"]["name"] == "python3"
    assert all(cell["execution_count"] for cell in notebook["cells"] if cell["cell_type"] == "code")
    assert any(cell.get("outputs") for cell in notebook["cells"])


def test_nbval_fails_on_a_changed_number(tmp_path):
    shutil.copytree(ROOT / "params", tmp_path / "params")
    text = (ROOT / "notebooks" / "01_ingest.ipynb").read_text()
    (tmp_path / "changed.ipynb").write_text(text.replace("908 cases", "909 cases"))
    words = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "changed.ipynb"]
    assert "1 failed" in subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
