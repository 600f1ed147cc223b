import re

import dspy
import numpy as np
import pytest
from support.pmdata import study
from support.server import follow_schema
from support.traces import analyst, events

import balmslab
from balmslab import UserError
from balmslab.agents import AGENTS, embedder


def on_row(make_run, row, cube=None, **keys):
    """The run, made to predict just the case in ``row``."""
    run = make_run(**keys)
    if cube:
        run.cube = cube
    run.agent_rows = {"stress": np.array([row])}
    return run


def test_every_agent_runs_on_every_track_with_and_without_chain_of_thought(make_run, server):
    tracks = ["sensors", "sensors+history", "sensors+mood"]
    run = make_run(agents=list(AGENTS), cot=[False, True], inputs=tracks, limit=2, max_steps=2, calibration_cases=0)
    predictions = run.predict_agents().query("backbone != '' and variant == ''")
    assert len(predictions) == len(AGENTS) * 2 * 3 * 2
    assert not predictions["failed"].any()
    assert (predictions.query("cot")["rationale"] != "").all()
    for prediction in predictions.to_dict("records"):
        prompt = events(prediction, "call")[0]["messages"][-1]["content"]
        assert "from 1 (very relaxed) to 5 (very stressed)" in prompt
        assert ("In the same report they gave mood" in prompt) == (prediction["inputs"] == "sensors+mood")


def test_health_llm_shows_each_channel_and_only_a_history_track_shows_reports(make_run, server):
    run = on_row(make_run, 10, inputs=["sensors", "sensors+history"], channels="wearable")
    run.predict_agents()
    plain, history = (call.text for call in server.calls)
    sleep = ", ".join("NaN" if np.isnan(v) else f"{v:.0f}" for v in run.cases[0][10].window["sleep_minutes"])
    assert f"Sleep duration (min): [{sleep}]" in plain
    assert "Screen time" not in plain
    assert ("Earlier reports" in plain, "Earlier reports" in history) == (False, True)


def test_retrieval_finds_a_planted_similar_day_and_it_carries_its_label(make_run, server):
    cube = balmslab.simulate(people=1, days=40, seed=1)
    keys = {"agents": ["rag", "raptor"], "cutoff": "end_of_day", "lookback": 21, "inputs": "sensors+history"}
    target, planted = cube.reports["date"].to_numpy()[[30, 20]]
    for series in cube.tree["daily"].data_vars.values():
        series.loc[:, planted] = series.loc[:, target].to_numpy()
    for prediction in on_row(make_run, 30, cube, **keys).predict_agents().to_dict("records"):
        (retrieval,) = events(prediction, "retrieval")
        assert len(retrieval["retrieved"]) == 3
        assert retrieval["retrieved"][0]["cosine"] == pytest.approx(1)
        nearest = (
            events(prediction, "call")[-1]["messages"][-1]["content"].split("Similar records:\n")[1].split("\n")[0]
        )
        assert str(planted)[:10] in nearest
        assert nearest.endswith(f"on that day: {cube.reports['stress'][20]:g})")


def test_the_embeddings_are_of_meaning():
    query, alike, unlike = embedder.embed(["I slept badly", "a restless night", "the train was on time"])
    assert query @ alike > query @ unlike + 0.1


def test_raptor_summarises_a_day_once_and_reports_that_cost_apart(make_run, server, monkeypatch):
    keys = {"agents": "raptor", "sim_people": 1, "sim_days": 12, "limit": None, "cot": [False, True]}
    predictions = make_run(**keys).predict_agents()
    summaries = [call.text for call in server.calls if "summary" in call.fields]
    assert len(summaries) == len(set(summaries)) <= 11
    assert "06:00-09:00: Steps" in summaries[0]
    assert predictions.groupby("cot")["shared_calls"].sum().tolist() == [len(summaries)] * 2
    assert set(predictions["calls"]) == {1}

    monkeypatch.setattr(embedder, "embed", None)  # a replay needs no embedding model either
    assert make_run(**keys, replay=True).predict_agents().equals(predictions)


def test_a_day_whose_summary_fails_keeps_its_leaves(make_run, server):
    server.script = lambda call: "no JSON" if "summary" in call.fields else follow_schema(call)
    prediction = on_row(make_run, 10, agents="raptor").predict_agents().iloc[0]
    assert not prediction["failed"]
    assert {chunk["level"] for chunk in events(prediction, "retrieval")[0]["retrieved"]} <= {"day", "slot"}


def test_correct_pandas_over_several_steps_gives_the_right_answer(make_run, server):
    short = "(daily['sleep_minutes'] < daily['sleep_minutes'].mean()).sum()"
    server.script = analyst("print(daily.columns.tolist(), len(intraday))", f"print({short})")
    run = on_row(make_run, 12, agents=["phia", "phia_repl"])
    sleep = run.cases[0][12].window["sleep_minutes"]
    predictions = run.predict_agents()
    assert predictions["prediction"].tolist() == [(sleep < sleep.mean()).sum()] * 2 != [1, 1]
    assert set(predictions["ended"]) == {"finished"}


def test_the_papers_contract_loses_state_and_silent_results_and_the_repl_does_not(make_run, server):
    server.script = analyst("n = len(daily)", "n - 1", "len(daily) - 1")
    paper, repl = on_row(make_run, 12, agents=["phia", "phia_repl"]).predict_agents().to_dict("records")
    assert [(step["output"], step["error"]) for step in events(paper, "code")][1:] == [
        ("", "NameError: name 'n' is not defined"),
        ("", None),
    ]
    assert (paper["prediction"], repl["prediction"]) == (1, 4)


def test_a_code_agent_is_made_to_answer_at_the_step_limit(make_run, server):
    server.script = analyst(*["print(2)"] * 9)
    prediction = on_row(make_run, 12, agents="phia", max_steps=3).predict_agents().iloc[0]
    assert prediction[["ended", "calls", "prediction"]].tolist() == ["step limit", 4, 2]


def test_the_controls_change_the_sensors_and_nothing_else(make_run, server):
    on_row(make_run, 10, variants=["plain", "other_person", "shuffled_days"], inputs="sensors+history").predict_agents()
    plain, other, shuffled = (call.text.splitlines() for call in server.calls)
    assert plain[:-7] == other[:-7] == shuffled[:-7]
    assert plain[-1] == other[-1] == shuffled[-1]  # the person's own earlier reports

    def steps(lines):
        return re.findall(r"\d+|NaN", lines[-7])

    assert sorted(steps(other)) != sorted(steps(plain)) == sorted(steps(shuffled))
    assert steps(plain) != steps(shuffled)


def test_the_papers_wording_gives_pmdata_stress_as_0_to_5_with_no_meaning(make_run, server, tmp_path):
    server.script = lambda call: {"score": 0}
    keys = {"dataset": "pmdata", "data": study(tmp_path / "data"), "variants": "paper_scale", "limit": 1}
    prediction = make_run(**keys).predict_agents().iloc[0]
    assert "from 0 to 5." in server.calls[0].text
    assert "relaxed" not in server.calls[0].text
    assert prediction["prediction"] == 1
    assert "off the real one" in prediction["fallback"]


class Learner(dspy.Module):
    def fit(self, training):
        self.seen = set(training.participants)

    def forward(self, case):
        return dspy.Prediction(score=5 if case.participant in self.seen else 2, rationale="mine")


def test_a_users_agent_is_fitted_on_other_people(make_run):
    predictions = make_run(agents=Learner).predict_agents()
    assert set(predictions["prediction"]) == {2}
    assert set(predictions["rationale"]) == {"mine"}


@pytest.mark.parametrize(("name", "message"), [("no_such_module:A", "Cannot load"), ("json:loads", "dspy.Module")])
def test_an_address_that_is_no_agent_is_refused(make_run, name, message):
    with pytest.raises(UserError, match=message):
        make_run(agents=name).predict_agents()


def prompts_of(run):
    """Each cell's first prompt for its one case."""
    rows = run.predict_agents().to_dict("records")
    return {(row["system"], row["variant"]): events(row, "call")[0]["messages"][-1]["content"] for row in rows}


def test_a_variant_changes_only_the_agents_that_have_its_part_of_the_prompt(make_run):
    keys = {"variants": ["plain", "dated_table", "sandbox_rules"], "max_steps": 1, "limit": 1}
    run = make_run(agents=["health_llm", "phia", "phia_repl"], inputs="sensors+history", **keys)
    case, shown = run.cases[0][run.agent_rows["stress"][0]], prompts_of(run)
    ruled = [(agent, variant) for agent in ("phia", "phia_repl") for variant in ("", "sandbox_rules")]
    assert list(shown) == [("health_llm", ""), ("health_llm", "dated_table"), *ruled]
    assert (
        f"\n4 | {case.dates[3]:%A %Y-%m-%d} | {case.window['steps'].iloc[3]:.0f} | "
        in shown["health_llm", "dated_table"]
    )
    assert "NaN" not in shown["health_llm", "dated_table"]
    assert "no variable lasts" in shown["phia", "sandbox_rules"]
    assert "Variables last" in shown["phia_repl", "sandbox_rules"]
    assert shown["phia", ""] == shown["phia_repl", ""]
