"""The report's first screen, and what a notebook shows of a run, a cube and results."""

import pandas as pd
import pytest
from support.finished import published
from support.tables import diary

import balmslab
from balmslab import Results, Run, UserError, plots
from balmslab.report import overview

HOSTILE = "<img src=x>"


def answered(make_run, server, rationale, **keys):
    server.script = lambda call: {"reasoning": rationale, "score": 5}
    (run := make_run(cot=True, **keys)).predict_agents()
    return Results(run)


def test_an_agent_is_held_against_the_baseline_on_its_own_cases(make_run, server):
    results = answered(make_run, server, "Steps were 17 on day 2.", limit=30)
    rows = results.predictions.assign(error=lambda rows: (rows["label"] - rows["prediction"]).abs())
    own = rows.query("system == 'health_llm'")
    rival = rows[(rows["system"] == "median") & rows["case"].isin(own["case"])]
    (agent,) = overview.agents(results)
    assert agent.beat.headline == "No, it did worse."
    assert f"{own['error'].mean():.3f} points on average, against {rival['error'].mean():.3f} for" in agent.beat.detail
    assert "100% of its answers were the same" in agent.beat.detail
    claims = results.audit.claims.query("verdict != 'unverifiable'")
    assert agent.truth.headline == f"{len(claims)} of {len(claims)} checked claims were false."


def test_no_false_claim_among_a_few_is_no_rate_and_no_praise(make_run, server):
    run = make_run(cot=True)
    run.agent_rows, steps = {"stress": pd.Index([12]).to_numpy()}, run.cases[0][12].window["steps"].iloc[0]
    server.script = lambda call: {"reasoning": f"Steps were {steps:.0f} on day 1.", "score": 3}
    run.predict_agents()
    truth = overview.agents(Results(run))[0].truth
    assert (truth.headline, truth.tone) == ("None of 1 checked claim was false.", "too few cases")
    assert "too few to give a rate" in truth.detail
    assert not truth.detail.startswith("That is 0%")
    assert "The checker caught 2 of 2 faults planted" in truth.detail  # another figure, and another day


def test_an_agent_that_claims_nothing_is_not_called_truthful(make_run, server):
    (agent,) = overview.agents(answered(make_run, server, "They seem calm."))
    assert agent.truth.headline == "Nothing to check."


@pytest.mark.parametrize(
    ("keys", "headline"),
    [
        ({"sim_effect": 3}, "Yes."),
        ({"sim_effect": 3, "target": "low_day"}, "Yes."),
        ({"sim_effect": 0}, "Not shown."),
        ({"sim_people": 4}, "Too few people to say."),
        ({"baselines": []}, "Not tested."),
    ],
)
def test_whether_the_sensors_help(tmp_path, keys, headline):
    results = Results(Run(**{"baselines": ["ridge"], "sim_days": 60, "lookback": 3, "out": tmp_path} | keys))
    assert overview.sensors(results).headline == headline


def test_the_title_names_the_study(tmp_path):
    keys = diary(tmp_path / "Night nurses.csv") | {"out": tmp_path / "run"}
    assert overview.title(Run(**keys)) == "Predicting stress in Night nurses"
    assert overview.study_name(Run(**keys), anonymous=True) == "this study"
    assert overview.study_name(Run(**keys, study_name="REST-2"), anonymous=True) == "REST-2"


def test_a_run_is_shown_without_reading_its_data(tmp_path):
    html = Run(dataset="table", data=HOSTILE, target="stress", scale=[1, 5], out=tmp_path / "run")._repr_html_()
    assert "&lt;img src=x&gt;" in html
    assert not list(tmp_path.iterdir())


def test_a_cube_and_results_are_shown_with_text_as_text(tmp_path):
    scale = {"min": 1, "max": 5, "low": HOSTILE, "high": "tense"}
    run = Run(**diary(tmp_path / "diary.csv") | {"scale": scale}, study_name=HOSTILE, out=tmp_path / "run")
    results = published(run)
    for shown, expected in [
        (run.cube, "<td>steps</td>"),
        (results, "median"),
        (balmslab.load(run.folder.path), "median"),
    ]:
        html = shown._repr_html_()
        assert expected in html
        assert "&lt;img" in html
        assert HOSTILE not in html
    assert "Do the sensors help? Not tested." in repr(results)


def test_one_channel_is_named_without_a_list():
    figure = plots.person(balmslab.simulate(), "sim07", "steps")
    assert [axes.get_ylabel() for axes in figure.axes] == ["steps", "stress"]


def test_cannot_replay_says_what_to_set(make_run):
    with pytest.raises(UserError, match=r"Cannot replay.*replay=False"):
        make_run(replay=True).predict_agents()


def test_an_agent_that_never_answered_is_given_no_score(make_run, server):
    server.script = lambda call: "no answer"
    (run := make_run()).predict_agents()
    (agent,) = overview.agents(Results(run))
    assert str(agent.beat) == "It failed too often to say. It gave no usable answer to 5 of 5 cases."
