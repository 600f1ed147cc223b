"""Nothing that comes after a case's cutoff may change a prompt or a prediction for it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.planted import run_on
from support.server import ScriptedServer, keep_analysing

from balmslab import Cube, simulate
from balmslab.agents import AGENTS
from balmslab.benchmark.agents import Bench
from balmslab.cases.protocols import select
from balmslab.sandbox.on_demand import OnDemand
from balmslab.study.context import Context

SETTINGS = {
    "inputs": st.sampled_from(["sensors", "sensors+history", "sensors+history+mood"]),
    "cutoff": st.sampled_from(["report_time", "end_of_day"]),
    "lookback": st.sampled_from([2, 5]),
    "horizon": st.sampled_from([0, 0, 1, 3]),
}


def with_another_future(cube, row, cutoff, seed, horizon=0):
    """A copy in which the person's sensors after the cutoff, this label and all their later reports are different."""
    rng, tree, report = np.random.default_rng(seed), cube.tree.copy(deep=True), select(cube, "stress").iloc[row]
    person = cube.daily.indexes["participant"].get_loc(report["participant"])
    day = np.timedelta64(1, "D")
    until = np.datetime64(report["time"] if cutoff == "report_time" else report["date"] + day) - horizon * day
    dates = cube.daily["date"].to_numpy()

    def scramble(values, later):
        values[later] = np.where(rng.random(later.sum()) < 0.2, np.nan, rng.integers(1, 9000, later.sum()))

    for name, series in tree["daily"].data_vars.items():
        ends = cube.daily["woke_at"].to_numpy()[person] if name == "sleep_minutes" else dates + day
        scramble(series.to_numpy()[person], ends > until)
    for series in tree["intraday"].data_vars.values():
        scramble(series.to_numpy()[person], dates[:, None] + np.timedelta64(3, "h") * np.arange(1, 9) > until)
    reports = tree["reports"]
    own = (reports["participant"] == report["participant"]).to_numpy()
    for item, scale in cube.scales.items():
        this_too = (reports["time"] == report["time"]).to_numpy() & (item != "mood")
        changed = own & ((reports["time"] > (until if horizon else report["time"])).to_numpy() | this_too)
        values = reports[item].to_numpy()
        values[changed] = scale.min + (values[changed] - scale.min + rng.integers(1, scale.size)) % scale.size
    return Cube(tree)


@settings(max_examples=10)
@given(people=st.sampled_from([1, 4, 24]), where=st.floats(0.01, 1), seed=st.integers(0, 99), **SETTINGS)
def test_no_baseline_sees_the_future(tmp_path_factory, people, where, seed, **setting):
    cube = simulate(people=people, days=32, seed=seed)
    row = round(where * (cube.reports.sizes["report"] - 1))
    before, after = (
        run_on(each, tmp_path_factory.mktemp("run"), **setting)
        .predict_baselines()
        .groupby(["system", "variant"])
        .nth(row)
        for each in (cube, with_another_future(cube, row, setting["cutoff"], seed, setting["horizon"]))
    )
    assert (before["label"] != after["label"]).all()
    assert before[["prediction", "estimate"]].equals(after[["prediction", "estimate"]])


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Gives the sorted prompts and the prediction of one agent for one case, from an empty journal."""
    with ScriptedServer(keep_analysing) as server, OnDemand() as sandbox:

        def ask(cube, row, agent, variant="plain", **setting):
            folder = tmp_path_factory.mktemp("run")
            keys = {"agents": agent, "backbones": server.backbone, "max_steps": 2, "cot": True, "variants": variant}
            run = run_on(cube, folder, **keys, **setting, calibration_cases=8)
            server.calls.clear()
            with Context(run).client(run.params.backbones[0]) as client:
                table, *_ = Bench(run.params, client, sandbox).predict_all(run.cases, {"stress": np.array([row])})
            assert not table["failed"].any()
            assert not any("was not the JSON" in call.text for call in server.calls)
            return sorted(call.text for call in server.calls), table[["prediction", "rationale"]].to_dict()

        yield ask


@pytest.mark.parametrize("agent", AGENTS)
@settings(max_examples=5)
@given(row=st.integers(0, 25), seed=st.integers(0, 99), variant=st.sampled_from(["plain", "shuffled_days"]), **SETTINGS)
def test_no_agent_sees_the_future(ask, agent, row, seed, **setting):
    cube = simulate(people=3, days=16, seed=seed)
    changed = with_another_future(cube, row, setting["cutoff"], seed, setting["horizon"])
    assert ask(cube, row, agent, **setting) == ask(changed, row, agent, **setting)


@pytest.mark.parametrize("agent", AGENTS)
def test_the_same_change_is_seen_when_it_comes_before_the_cutoff(ask, agent):
    cube, setting = simulate(people=3, days=16), {"cutoff": "end_of_day", "lookback": 5}
    changed = with_another_future(cube, 5, "report_time", 0)
    assert ask(cube, 7, agent, **setting)[0] != ask(changed, 7, agent, **setting)[0]
