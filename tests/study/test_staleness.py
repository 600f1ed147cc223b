"""A stage is redone when its data, params or code change, and only then."""

import json
import sys
import threading
import time

import pandas as pd
import pytest
from support.finished import finished
from support.notebooks import code_cells, run_cells
from support.server import Http, follow_schema
from support.tables import diary

import balmslab
from balmslab import Prediction, Results, Run, System, UserError

SMALL = {"sim_people": 5, "sim_days": 12, "lookback": 3, "out": "run"}
CONSTANT = """
import balmslab

class Constant(balmslab.System):
    def predict(self, case):
        {body}
"""


@pytest.fixture(autouse=True)
def in_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    for module in ("mine", "helpers", "mine.systems", "mine.levels", "early"):
        sys.modules.pop(module, None)


def answers_of(results, system):
    return set(results.predictions.loc[results.predictions["system"].str.endswith(system), "prediction"])


def manifest(tmp_path):
    return json.loads((tmp_path / "run" / "manifest.json").read_bytes())


@pytest.mark.parametrize("ingests_again", [True, False])
def test_a_changed_data_file_gives_its_own_results_on_the_same_run_and_on_a_fresh_one(tmp_path, ingests_again):
    keys = diary(tmp_path / "diary.csv") | {"out": "run"}
    run = Run(**keys)
    run.ingest()
    before = balmslab.publish(run)
    diary(tmp_path / "diary.csv", shift=2)
    if ingests_again:
        run.ingest()
    after = balmslab.publish(run)

    labels = pd.read_csv(tmp_path / "diary.csv")["stress"].tolist()
    assert after.predictions["label"].tolist() == labels == Results(Run(**keys)).predictions["label"].tolist()
    assert manifest(tmp_path)["data"]["sha256"] == Run(**keys).read().digest
    assert before.run.cases[0].table["label"].tolist() == before.predictions["label"].tolist() != labels


def test_a_file_that_is_only_renamed_is_noticed(tmp_path):
    (folder := tmp_path / "data").mkdir()
    keys = diary(tmp_path / "diary.csv") | {"data": folder, "out": "run"}
    rows = pd.read_csv(tmp_path / "diary.csv")
    rows.to_csv(folder / "wave1.csv", index=False)
    Run(**keys).ingest()
    (folder / "wave1.csv").rename(folder / "wave1.bak")
    with pytest.raises(UserError):
        Run(**keys).predictions()


def test_an_edited_baseline_gives_its_new_score_under_its_new_hash(tmp_path):
    hashes = []
    for answer in (2, 4):
        (tmp_path / "mine.py").write_text(CONSTANT.format(body=f"return balmslab.Prediction({answer})"))
        assert answers_of(balmslab.publish(Run(**SMALL, baselines="mine:Constant")), "Constant") == {answer}
        hashes.append(manifest(tmp_path)["sources"]["mine"])
    assert len(set(hashes)) == 2


@pytest.mark.parametrize(
    ("body", "file", "text"),
    [
        ("import helpers; return balmslab.Prediction(helpers.answer())", "helpers.py", "def answer(): return {}"),
        ("from helpers import ANSWER; return balmslab.Prediction(ANSWER)", "helpers.py", "ANSWER = {}"),
        ("return balmslab.Prediction(int(__import__('pathlib').Path('answer.txt').read_text()))", "answer.txt", "{}"),
    ],
)
def test_so_does_an_edit_to_a_module_or_a_file_that_it_uses(tmp_path, body, file, text):
    (tmp_path / "mine.py").write_text(CONSTANT.format(body=body))
    run, path = Run(**SMALL, baselines="mine:Constant"), list(sys.path)
    for answer in (2, 4):
        (tmp_path / file).write_text(text.format(answer))
        assert answers_of(Results(run), "Constant") == {answer}
    assert sys.path == path


def test_two_workspaces_have_a_module_of_one_name(tmp_path, monkeypatch):
    for answer in (2, 4):
        (folder := tmp_path / str(answer)).mkdir()
        monkeypatch.chdir(folder)
        (folder / "mine.py").write_text(CONSTANT.format(body=f"return balmslab.Prediction({answer})"))
        assert answers_of(Results(Run(**SMALL, baselines="mine:Constant")), "Constant") == {answer}


def test_a_notebooks_baseline_follows_its_cell_and_the_variables_that_it_uses(tmp_path):
    define, score = CONSTANT.format, "seen.append(balmslab.Results(run).predictions['prediction'].iloc[0])"
    cells = [
        define(body="return balmslab.Prediction(level)"),
        f"level, seen = 1, []\nrun = balmslab.Run(**{SMALL}, baselines=Constant)\n{score}",
        f"level = 2\n{score}",
        define(body="return balmslab.Prediction(level + 1)") + score,
    ]
    assert run_cells(tmp_path, cells)[0]["seen"] == [1, 2, 3]


def test_an_edited_instruction_in_the_tutorial_is_never_given_the_old_score(tmp_path, server):
    agent = code_cells("own_agent")[0].source
    edited = agent.replace("You estimate how", "You guess how")
    start = f"run = balmslab.Run(**{SMALL}, baselines=[], agents=Changes, backbones={server.backbone}, limit=3)"
    server.script = lambda call: {"score": 5 if "You guess" in call.text else 1}
    with pytest.raises(UserError, match="replay=False"):
        run_cells(tmp_path, [agent, start, "run.predict_agents()", edited, "balmslab.publish(run)"])
    variables, _ = run_cells(tmp_path, [edited, start, "run.predict_agents()", "results = balmslab.Results(run)"])
    assert answers_of(variables["results"], "Changes") == {5}


FITS = []


class Counted(System):
    def fit(self, training):
        FITS.append(len(training))

    def predict(self, case):
        return Prediction(3)


def test_a_key_redoes_just_the_stages_that_read_it(make_run, tmp_path):
    def redone(**keys):
        before = {file: file.stat().st_mtime_ns for file in tmp_path.glob("run/stages/*.parquet")}
        run = make_run(**{"baselines": Counted, "cot": True, "probes": 1} | keys)
        run.predict_baselines()
        finished(run)
        return {
            file.stem for file in tmp_path.glob("run/stages/*.parquet") if before.get(file) != file.stat().st_mtime_ns
        }

    FITS.clear()
    assert redone() == {"baselines", "agents", "claims", "trace_faults", "planted_faults", "probes"}
    assert redone(concurrency=2, optimiser="gepa", lens_patch=4) == set()
    assert redone(max_steps=3) == {"agents", "probes"}  # whose tables are the same, so the audit stands
    assert redone(max_steps=3, limit=4) == {"agents", "claims", "trace_faults", "planted_faults"}
    assert len(FITS) == 2 * 5  # with its control
    assert redone(max_steps=3, limit=4, baselines="mean") == {"baselines", "claims", "trace_faults", "planted_faults"}


def test_a_call_that_met_a_passing_fault_is_made_again(make_run, server):
    run = make_run(retries=0, concurrency=1)
    server.script = lambda call: Http(503) if len(server.calls) == 2 else follow_schema(call)
    assert run.predict_agents()["failed"].sum() == run.predictions()["failed"].sum() == 1
    assert not run.predict_agents()["failed"].any()
    assert len(server.calls) == 6


def test_without_its_journal_a_run_asks_again(make_run, server):
    run = make_run()
    run.predict_agents()
    run.folder.journal.unlink()
    server.script = lambda call: {"score": 2}
    assert set(run.predict_agents()["prediction"]) == {2}


def test_a_damaged_table_is_made_again(make_run):
    run = make_run(agents=[])
    first = run.predict_baselines()
    (run.folder.path / "stages" / "baselines.parquet").write_text("cut short")
    assert run.predict_baselines()["prediction"].equals(first["prediction"])


def test_an_edited_reader_reads_again(tmp_path):
    for people in (3, 4):
        reader = f"import balmslab\ndef read(source): return balmslab.simulate(people={people}, days=9)"
        (tmp_path / "mine.py").write_text(reader)
        run = Run(dataset="mine:read", out="run")
        assert run.cube.daily.sizes["participant"] == people
        run.ingest()


def test_each_stage_declares_all_the_code_that_it_runs(make_run, server, monkeypatch):
    """A stage's key holds the code that it declares, so an edit to any other would leave a stale table."""
    from balmslab.study import experiment, provenance

    everywhere = ["data", "cases", "study", "errors", "files", "plugins", "progress", "benchmark.experiment"]
    keys = ["benchmark.params", "benchmark.feature", "benchmark.grid", "judges.params", "support.params"]
    keys.append("lens.feature")  # which only says whether the table of predictions has a part of its own
    called, compute, undeclared = set(), experiment.Experiment._compute, {}

    def note(frame, event, _):
        if event == "call" and frame.f_code.co_name != "<module>" and frame.f_code.co_flags & 1:
            called.add(frame.f_globals.get("__name__", ""))

    def watched(run, stage, key, live):
        run.check()
        __import__(stage.compute.partition(":")[0])
        called.clear()
        threading.setprofile(note), sys.setprofile(note)
        with monkeypatch.context() as patch:
            patch.setattr(type(run), "check", lambda *_, **__: None)  # these two can only stop a stage
            patch.setattr(type(run), "backbones", lambda _: [])
            receipt = compute(run, stage, key, live=live)
        threading.setprofile(None), sys.setprofile(None)
        declared = [
            stage.compute.partition(":")[0],
            *(f"balmslab.{each}" for each in [*stage.code, *everywhere, *keys]),
        ]
        ran = {name for name in called if name.startswith("balmslab.")}
        undeclared[stage.name] = {name for name in ran if not any(f"{name}.".startswith(f"{d}.") for d in declared)}
        assert all(map(provenance.source, stage.code))
        return receipt

    monkeypatch.setattr(experiment.Experiment, "_compute", watched)
    server.script = lambda call: (
        follow_schema(call) | {f: "Steps were 5 on day 2." for f in call.fields if f == "reasoning"}
    )
    agents = {"agents": ["health_llm", "phia", "grounded"], "max_steps": 1, "calibration_cases": 1, "cot": True}
    run = make_run(**agents, sim_people=3, sim_days=9, baselines="ridge", limit=1, probes=1, judges=server.backbone)
    run.predict_baselines()
    finished(run)
    audit = ["claims", "trace_faults", "planted_faults", "probes"]
    assert undeclared == {name: set() for name in ["baselines", "agents", *audit, "judgements"]}


@pytest.mark.parametrize(
    "later",
    [
        "level = 2\nfirst.leaderboard",
        "level = 2\nsecond = balmslab.Results(run)\nlevel = 3\nbalmslab.Results(run)\nsecond.leaderboard\nlevel = 2",
    ],
)
def test_looking_at_earlier_results_after_an_edit_does_not_hide_the_edit(tmp_path, later):
    first = f"level = 1\nrun = balmslab.Run(**{SMALL}, baselines=Constant)\nfirst = balmslab.Results(run)"
    cells = [CONSTANT.format(body="return balmslab.Prediction(level)"), first, later, "last = balmslab.Results(run)"]
    assert answers_of(run_cells(tmp_path, cells)[0]["last"], "Constant") == {2}


@pytest.mark.parametrize(
    ("body", "file", "text"),
    [
        ("from .levels import level", "mine/levels.py", "level = 2"),
        ("level = 1\n        try: level = int(open('level').read())\n        except OSError: pass", "level", "2"),
    ],
)
def test_a_relative_import_and_a_file_that_was_absent_are_followed(tmp_path, body, file, text):
    (package := tmp_path / "mine").mkdir()
    (package / "__init__.py").touch()
    (package / "levels.py").write_text("level = 1")
    (package / "systems.py").write_text(CONSTANT.format(body=f"{body}\n        return balmslab.Prediction(level)"))
    run = Run(**SMALL, baselines="mine.systems:Constant")
    assert answers_of(Results(run), "Constant") == {1}
    (tmp_path / file).write_text(text)
    assert answers_of(Results(run), "Constant") == {2}


def test_an_edit_between_the_users_own_import_and_the_first_run_is_taken_up(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    (tmp_path / "early.py").write_text(CONSTANT.format(body="return balmslab.Prediction(1)"))
    from early import Constant

    time.sleep(0.02)
    (tmp_path / "early.py").write_text(CONSTANT.format(body="return balmslab.Prediction(2)"))
    assert answers_of(Results(Run(**SMALL, baselines=Constant)), "Constant") == {2}
