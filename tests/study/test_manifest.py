import json
import os
import shutil
import subprocess

import pandas as pd
from support.command import command
from support.finished import finished
from support.pmdata import study
from support.server import keep_analysing

from balmslab import Results, Run, Scale
from balmslab.agents.health_llm import HealthLLM
from balmslab.agents.programs import Program
from balmslab.backbones.engine import own_seed
from balmslab.judges.rubric import SHIPPED
from balmslab.study import provenance


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def test_it_records_the_decoding_that_the_server_saw_and_no_secret_or_participant(make_run, server, monkeypatch):
    monkeypatch.setenv("OUR_KEY", "sk-not-for-files")
    backbone = server.backbone | {"api_key_env": "OUR_KEY", "max_tokens": 333}
    judge = backbone | {"model": "openai/judge", "temperature": 1}
    run = make_run(cot=True, replicates=2, seed=7, limit=2, backbones=[backbone], judges=[judge], rubrics="mentalalign")
    folder = finished(run)
    manifest = manifest_of(folder)

    assert (manifest["models"], manifest["judges"]) == ({"openai/scripted": "scripted"}, {"openai/judge": "judge"})
    for model, role in {"scripted": "openai/scripted", "judge": "openai/judge as judge"}.items():
        sent = [call.body for call in server.calls if call.body["model"] == model]
        recorded = manifest["decoding"][role]
        assert {(body["temperature"], body["max_tokens"]) for body in sent} == {(recorded["temperature"], 333)}
        seeds = {own_seed(body["seed"], body["messages"]) if body["temperature"] else body["seed"] for body in sent}
        assert sorted(seeds) == recorded["seeds"]

    assert "sk-not-for-files" in server.calls[0].headers["authorization"]
    assert not [file for file in folder.rglob("*.*") if b"sk-not-for-files" in file.read_bytes()]
    assert not [person for person in run.cube.daily.indexes["participant"] if person in json.dumps(manifest)]


def test_the_commit_is_that_of_a_tracked_workspace_and_owns_up_to_edits(tmp_path, monkeypatch):
    def git(*words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *identity, *words], check=True, capture_output=True, text=True).stdout.strip()

    monkeypatch.chdir(tmp_path)
    git("init")
    (tmp_path / "agent.py").write_text("one")
    (tmp_path / "venv").mkdir()
    monkeypatch.setattr(provenance, "PACKAGE", tmp_path / "venv")
    assert provenance.commits() == {}
    git("add", "agent.py")
    git("commit", "-m", "Add an agent")
    assert provenance.commits() == {"workspace": (head := git("rev-parse", "HEAD"))}
    (tmp_path / "agent.py").write_text("two")
    assert provenance.commits() == {"workspace": f"{head}+edits"}
    monkeypatch.setenv("PATH", "")
    assert provenance.commits() == {}


def test_a_folder_alone_on_another_machine_replays_to_the_same_leaderboard(make_run, server, tmp_path):
    """That machine has no raw data, rubric file, model, embedder or cache of any kind, and the server stays silent."""
    here, there = tmp_path / "here", tmp_path / "there"
    keys = {"dataset": "pmdata", "data": study(here / "data", people=5, days=10), "inputs": "sensors+history"}
    keys |= {"agents": ["raptor", "phia", "grounded"], "cot": True, "max_steps": 1, "calibration_cases": 2, "limit": 3}
    keys |= {"judges": [server.backbone], "rubrics": shutil.copy(SHIPPED["mentalalign"], here / "ours.yaml")}
    server.script = keep_analysing
    first = finished(make_run(**keys))
    copy = shutil.copytree(first, there / "copy", ignore=shutil.ignore_patterns("stages", "leaderboard.csv"))
    shutil.rmtree(here)
    server.calls.clear()

    bare = os.environ | dict.fromkeys(["HF_HOME", "XDG_CACHE_HOME"], str(there / "empty")) | {"HF_HUB_OFFLINE": "1"}
    words = command("run", "copy", "--replay", notebooks="05_report")
    done = subprocess.run(words, cwd=there, env=bare, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert not server.calls

    before, after = (pd.read_csv(folder / "leaderboard.csv") for folder in (first, copy))
    timed_anew = before["backbone"].isna()  # a baseline is run again, on that machine's clock
    pd.testing.assert_frame_equal(*(b.assign(seconds=b["seconds"].mask(timed_anew)) for b in (before, after)))
    of_the_machine = {"created": None, "commits": None, "files": None}  # ``finished`` draws no figures
    assert manifest_of(copy) | of_the_machine == manifest_of(first) | of_the_machine


def test_a_compiled_program_travels_in_the_folder(make_run, tmp_path):
    state = HealthLLM(Scale(min=1, max=5)).dump_state()
    about = {"agent": "health_llm", "cot": False, "dataset": "other", "target": "stress", "optimiser": "few_shot"}
    Program(**about, participants=[], state=state).save(file := tmp_path / "tuned.json")
    first = finished(make_run(agents=[], programs=[file]))
    file.unlink()
    copy = shutil.copytree(first, tmp_path / "copy", ignore=shutil.ignore_patterns("stages"))
    assert "tuned" in set(Results(Run(copy / "params.yaml", out=copy, replay=True)).leaderboard["variant"])
