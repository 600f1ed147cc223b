"""Runs on a real Dask scheduler, with two worker processes on loopback."""

import os
import signal
import socket
import threading
import time
from contextlib import closing

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support import studies
from support.server import keep_analysing

from balmslab import Run, UserError
from balmslab.study import cluster as clusters
from balmslab.study.cluster import Cluster
from balmslab.study.jobs import run_jobs

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
CLOCKED = ["seconds", "shared_seconds", "trace"]


@pytest.fixture(scope="module")
def dask():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def scheduler(dask):
    dask.wait_for_workers(2, timeout=120)
    return dask.scheduler.address


def tasks_done(dask):
    return dask.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


def assert_alike(spread, local):
    pd.testing.assert_frame_equal(spread.drop(columns=CLOCKED), local.drop(columns=CLOCKED), check_exact=True)


def test_agents_equal_the_local_runs_and_no_call_is_repeated_though_a_worker_is_killed(
    dask, scheduler, make_run, server, tmp_path
):
    keys = {"agents": ["health_llm", "phia", "raptor", "grounded"], "inputs": "sensors+history", "cot": True}
    keys |= {"max_steps": 2, "calibration_cases": 2, "limit": 4, "lookback": 3}
    server.script = keep_analysing
    local = make_run(out=tmp_path / "local", **keys).predict_agents()
    asked, server.calls = sorted(call.text for call in server.calls), []
    pids, once, before = dask.run(os.getpid), threading.Lock(), tasks_done(dask)

    def kill_a_busy_worker(call):
        if "Step 1" in call.text and once.acquire(blocking=False):
            os.kill(pids[next(worker for worker, tasks in dask.processing().items() if tasks)], signal.SIGKILL)
        return keep_analysing(call)

    server.script = kill_a_busy_worker
    spread = make_run(scheduler=scheduler, **keys).predict_agents()
    assert once.locked()
    assert tasks_done(dask) - before >= len(spread)
    assert_alike(spread, local)
    assert sorted(call.text for call in server.calls) == asked
    assert_alike(make_run(scheduler="tcp://127.0.0.1:1", replay=True, **keys).predict_agents(), local)


def test_folds_equal_the_local_runs(dask, scheduler, make_run):
    keys, before = {"baselines": ["ridge", "personal"], "inputs": "sensors+history"}, tasks_done(dask)
    assert_alike(make_run(scheduler=scheduler, **keys).predict_baselines(), make_run(**keys).predict_baselines())
    assert tasks_done(dask) - before >= 5 * 5


@pytest.mark.parametrize("name", ["pmdata", "diversityone"])
def test_raw_streams_give_the_same_cube(dask, scheduler, tmp_path, name):
    keys, before = {"dataset": name, **getattr(studies, name)(tmp_path)}, tasks_done(dask)
    spread, local = Run(scheduler=scheduler, **keys).read(), Run(**keys).read()
    assert spread.digest == local.digest
    assert str(spread.notes) == str(local.notes)
    assert tasks_done(dask) - before > 2


def test_a_job_whose_worker_dies_is_done_by_another(scheduler, tmp_path):
    def die_once(job):
        if job == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return job**2

    with closing(Cluster(scheduler, may_leave=False, patience=120)) as cluster:
        assert list(cluster.map(die_once, range(6))) == [0, 1, 4, 9, 16, 25]
    assert (tmp_path / "died").exists()


def test_a_spent_budget_stops_the_run_and_frees_the_workers(dask, scheduler, make_run):
    with pytest.raises(UserError, match="token_budget is 100"):
        make_run(scheduler=scheduler, token_budget=100).predict_agents()
    deadline = time.monotonic() + 60
    while any(dask.run(lambda dask_worker: len(dask_worker.state.tasks)).values()):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_users_own_module_is_found_in_the_workspace_or_named(scheduler, make_run, tmp_path, monkeypatch):
    code = "import balmslab\nclass Three(balmslab.System):\n    def predict(self, case): return balmslab.Prediction(3)"
    (tmp_path / "only_here.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=r"lacks code that this run uses.*only_here"):
        make_run(scheduler=scheduler, baselines=["only_here:Three"]).predict_baselines()
    monkeypatch.chdir(tmp_path)
    assert set(make_run(scheduler=scheduler, baselines=["only_here:Three"]).predict_baselines()["failed"]) == {False}


def test_jobs_and_conversations_reach_every_worker(scheduler):
    def slow(job):
        time.sleep(0.2)
        return os.getpid()

    both_began = threading.Barrier(2, timeout=60)
    with closing(Cluster(scheduler, may_leave=False, patience=60)) as cluster:
        assert len(set(cluster.map(slow, range(20)))) == 2
        converse = cluster.with_callback(lambda ask, job: (ask(job), os.getpid()), lambda _: both_began.wait())
        assert len({pid for _, pid in run_jobs(converse, [0, 1], 2, str)}) == 2


def test_workers_off_this_machine_get_no_real_data(dask, scheduler, monkeypatch):
    monkeypatch.setattr(clusters, "_LOOPBACK", ["::1"])  # so that these workers pass for distant ones
    before = tasks_done(dask)
    with (
        closing(Cluster(scheduler, may_leave=False, patience=60)) as cluster,
        pytest.raises(UserError, match=r"off this machine.*allow_remote"),
    ):
        list(cluster.map(str, [1]))
    assert tasks_done(dask) == before


def test_a_scheduler_with_no_workers_is_waited_for_until_the_timeout(make_run, capsys):
    with LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(UserError, match="no worker for 1 s"):
        make_run(scheduler=empty.scheduler_address, timeout=1).predict_baselines()
    assert "Waiting for a worker" in capsys.readouterr().err


def test_a_scheduler_that_goes_away_is_named():
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as brief,
        closing(Cluster(brief.scheduler_address, may_leave=True, patience=60)) as cluster,
    ):
        threading.Timer(0.5, brief.close).start()
        with pytest.raises(UserError, match="Lost the Dask scheduler"):
            list(cluster.map(str, [1]))


def test_a_scheduler_that_is_not_there_is_named(make_run, monkeypatch):
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="Cannot reach the Dask scheduler"):
            make_run(scheduler=f"127.0.0.1:{unused.getsockname()[1]}").predict_baselines()
