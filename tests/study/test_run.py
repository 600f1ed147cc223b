import errno
import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from support.pmdata import study, wellness, write
from support.server import follow_schema, keep_analysing

from balmslab import Prediction, Run, System, UserError, publish
from balmslab.study import folder


def results_in(path):
    files = [file for file in path.rglob("*.*") if "stages" not in file.parts and file.name != "journal.jsonl"]
    return {file.name: file.read_bytes() for file in files}


def test_the_guard_stops_real_data_before_any_stage_that_could_send_them(make_run, tmp_path):
    run = make_run(dataset="pmdata", data=study(tmp_path / "data"), backbones="anthropic/claude-test")
    with pytest.raises(UserError, match="allow_remote"):
        run.check()


def test_calls_in_flight_are_bounded(make_run, server):
    lock, in_flight, most = threading.Lock(), set(), []

    def script(call):
        with lock:
            in_flight.add(id(call))
            most.append(len(in_flight))
        time.sleep(0.05)
        in_flight.remove(id(call))
        return follow_schema(call)

    server.script = script
    make_run(limit=20, concurrency=3).predict_agents()
    assert 1 < max(most) <= 3


def test_a_dry_run_foretells_the_calls_and_touches_nothing(make_run, server):
    run = make_run(agents=["health_llm", "rag", "raptor", "phia"], max_steps=2, limit=30, lookback=2, channels="phone")
    estimate = run.estimate().set_index("system")
    assert not server.calls
    assert not run.folder.path.exists()
    server.script = lambda call: keep_analysing(call) | ({"code": "print(1)"} if "code" in call.fields else {})
    spent = run.predict_agents().groupby("system")[["calls", "shared_calls", "tokens", "shared_tokens"]].sum()
    assert estimate["calls"].to_dict() == (spent["calls"] + spent["shared_calls"]).to_dict()
    assert (estimate["tokens"] / (spent["tokens"] + spent["shared_tokens"])).between(0.5, 2.5).all()


def test_a_later_stage_never_takes_an_earlier_one_of_other_data_or_params(tmp_path):
    keys = {"dataset": "pmdata", "data": study(tmp_path / "data"), "baselines": [], "out": tmp_path / "run"}
    first = Run(**keys)
    first.ingest()
    first.predict_baselines()
    assert set(Run(**keys, lookback=3).predictions()["lookback"]) == {3}
    write(tmp_path / "data" / "p01", "pmsys/wellness.csv", wellness(("2021-01-05T08:00", 5)))
    assert len(Run(**keys).predictions()) == 21


def test_scoring_never_calls_a_model(make_run, server):
    with pytest.raises(UserError, match="never finished"):
        make_run().predictions()
    assert not server.calls


def test_a_copied_folder_replays_with_neither_the_data_nor_the_model(make_run, server, tmp_path):
    run = make_run(dataset="pmdata", data=study(tmp_path / "data"), agents=["health_llm", "rag"])
    run.predict_agents()
    first = publish(run).leaderboard
    shutil.rmtree(tmp_path / "data")
    copy = shutil.copytree(run.folder.path, tmp_path / "copy", ignore=shutil.ignore_patterns("stages"))
    server.calls.clear()
    again = publish(Run(copy / "params.yaml", out=copy, replay=True)).leaderboard
    pd.testing.assert_frame_equal(again.drop(columns="seconds"), first.drop(columns="seconds"))
    assert not server.calls
    assert json.loads((copy / "manifest.json").read_bytes())["models"] == {"openai/scripted": "scripted"}


def test_a_disk_that_fills_while_publishing_leaves_the_earlier_results(make_run, monkeypatch):
    run = make_run(agents=[])
    publish(run)
    before, write_bytes = results_in(run.folder.path), Path.write_bytes

    def filling(path, *args, **options):
        if path.name == "report.html":
            raise OSError(errno.ENOSPC, "full")
        return write_bytes(path, *args, **options)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(UserError, match="No space left"):
        publish(make_run(agents=[], seed=1))
    assert results_in(run.folder.path) == before


def test_a_second_run_cannot_enter_a_folder_in_use(make_run, server, monkeypatch):
    monkeypatch.setattr(folder, "_PATIENCE", 0.1)
    with make_run().locked(), ThreadPoolExecutor() as other, pytest.raises(UserError, match="Another run is"):
        other.submit(make_run().predict_agents).result()
    assert not server.calls


class Highest(System):
    def predict(self, case):
        return Prediction(case.scale.max if case.date.day_of_week else None, failure="Mondays")


def test_a_users_baseline_runs_and_its_failures_count_as_the_training_median(make_run):
    predictions = make_run(agents=[], baselines=Highest).predict_baselines()
    own, median = (rows.reset_index() for _, rows in predictions.groupby("system", sort=False))
    assert own["failed"].any()
    assert own["prediction"].equals(median["prediction"].where(own["failed"], 5))


class Wild(System):
    def predict(self, case):
        return Prediction(42.5)


def test_a_baselines_answer_off_the_scale_is_a_failure(make_run):
    predictions = make_run(agents=[], baselines=Wild).predict_baselines()
    assert predictions.groupby("system", sort=False)["failed"].mean().tolist() == [1, 0]


def test_a_folders_replay_keeps_its_own_cube_when_the_raw_data_have_changed(tmp_path):
    keys = {"dataset": "pmdata", "data": study(tmp_path / "data"), "baselines": [], "out": tmp_path / "run"}
    first = publish(Run(**keys)).run.cube.digest
    write(tmp_path / "data" / "p01", "pmsys/wellness.csv", wellness(("2021-01-05T08:00", 5)))
    assert Run(tmp_path / "run" / "params.yaml", out=tmp_path / "run", replay=True).ingest().digest == first
    assert Run(**keys, replay=True).ingest().digest != first


def test_a_table_inside_which_the_run_lies_reads_the_same_twice_and_keeps_a_days_reports_in_order(tmp_path):
    rows = [f"a,2024-03-0{day},{stress},{7000 + day},2.5{day}" for day in range(1, 8) for stress in (5, 1, 3)]
    write(tmp_path, "study.csv", "\n".join(["id,date,stress,steps,uv_index", *rows]))
    keys = {"dataset": "table", "data": tmp_path, "target": "stress", "scale": [1, 5], "baselines": []}
    run = Run(**keys, sensors=["steps", "uv_index"], inputs="sensors + history", lookback=3, out=tmp_path / "results")
    cube = run.ingest()
    run.predict_baselines()
    assert run.read().digest == cube.digest
    assert set(cube.channels) == {"steps", "uv_index"}
    assert run.cases[0].table["label"].tolist() == [5, 1, 3] * 7
    assert "order of the file" in cube.summary()
    assert run.cases[0][10].reported[:2].tolist() == [3, 3]


def test_a_scale_that_the_data_do_not_have_is_refused(make_run):
    make_run(scale=[1, 5]).check()
    with pytest.raises(UserError, match="`scale` is for reading a table"):
        make_run(scale=[0, 10]).check()
