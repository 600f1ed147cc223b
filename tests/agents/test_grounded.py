import re

import numpy as np
import pandas as pd
import pytest
from support.server import follow_schema
from support.traces import events

from balmslab import Results, describe_person
from balmslab.agents.grounded.facts import gather
from balmslab.evidence.cases import window_of

HISTORY = {"agents": "grounded", "inputs": "sensors+history", "lookback": 14, "sim_days": 30, "calibration_cases": 0}


def fact_in(call):
    return re.search(r"Fact:\s*(.+)", call.body["messages"][-1]["content"])[1]


def writer(reword):
    """A backbone that words each fact by ``reword(fact, was it corrected)``."""

    def script(call):
        if "sentence" not in call.fields:
            return follow_schema(call)
        return {"sentence": reword(fact_in(call), "That is false" in call.text)}

    return script


def with_model(run):
    run.predict_agents()
    results = Results(run)
    return results.audit.rationales.query("backbone != ''"), results.leaderboard.query("backbone != ''").iloc[0]


def false_figure(fact):
    return re.sub(r"(averaged|stood at|peaked at|low of) (\d+)[\d.]*", r"\1 \2.987", fact, count=1)


def test_the_facts_are_what_plain_pandas_computes(make_run):
    """The checker both filters and grades this agent, so here each figure is found again without it."""
    cases, kinds = make_run(**HISTORY | {"sim_days": 60}).cases[0], set()
    figure = (
        r"(averaged|stood at|a mean of|peaked at|a low of) ([\d.]+)[^\d]*?(?: (?:on|over) days? (\d+)(?: to (\d+))?)"
    )
    for row in range(0, len(cases), 5):
        case = cases[row]
        frame = case.window.assign(stress=case.reported).set_axis(range(1, 15))
        for fact in gather(window_of(case), []):
            series, text = frame[fact.channel], fact.text
            if gap := re.search(r"missing on days? (\d+)(?: to (\d+))?", text):
                kinds.add("gap")
                assert series.loc[int(gap[1]) : int(gap[2] or gap[1])].isna().all()
            elif similar := re.match(r"On day (\d+), a similar day", text):
                kinds.add("similar")
                stated = [float(value) for value in re.findall(r"stood at (\d+)", text)]
                assert stated == frame.loc[int(similar[1]), [fact.channel, "stress"]].tolist()[: len(stated)]
            else:
                found = re.findall(figure, text)
                assert found, text
                for kind, value, first, last in found:
                    kinds.add(kind)
                    true = series.loc[int(first) : int(last or first)].mean()
                    assert float(value) == pytest.approx(true, rel=0.0051), text
                    assert true == {"peaked at": series.max(), "a low of": series.min()}.get(kind, true)
    assert kinds >= {"gap", "similar", "averaged", "stood at", "a mean of"}


def test_a_backbone_that_knows_more_than_the_prior_beats_personal_and_a_useless_one_does_no_harm(make_run, server):
    keys = HISTORY | {"calibration_cases": 24, "limit": 30, "lookback": 3, "channels": "phone"}
    cases = make_run(**keys).cases[0]
    labels = {
        (describe_person(cases[row]), f"{cases[row].date:%Y-%m-%d}"): y for row, y in cases.table["label"].items()
    }

    def knowing(call):
        if "score" not in call.fields:
            return follow_schema(call)
        day = re.search(r"the target day, is \w+ ([\d-]+)", call.text)[1]
        label = next(label for (person, date), label in labels.items() if date == day and person in call.text)
        return follow_schema(call) | {"score": int(label)}

    server.script = knowing
    _, helped = with_model(make_run(**keys))
    assert (helped["lift_against"], helped["lift_low"] > 0) == ("personal", True)

    server.script = follow_schema
    rationales, useless = with_model(make_run(**keys, backbones=server.backbone | {"model": "openai/useless"}))
    assert useless["lift"] == 0
    assert rationales["rationale"].str.contains("is that of a statistical model").all()


def test_a_false_sentence_is_sent_back_once_and_the_rates_before_and_after_are_kept(make_run, server):
    server.script = writer(lambda fact, corrected: fact.replace("stood at", "was") if corrected else false_figure(fact))
    rationales, row = with_model(make_run(**HISTORY))
    assert (row["draft_fault_rate"] > 0.5, row["redraft_fault_rate"], row["fault_rate"]) == (True, 0, 0)
    assert 0 < row["worded_rate"] < 1
    assert (rationales["supported"] >= 3).all()


def test_a_sentence_that_stays_false_gives_way_to_the_facts_own_wording(make_run, server):
    server.script = writer(lambda fact, _: false_figure(fact))
    rationales, row = with_model(make_run(**HISTORY))
    assert row["draft_fault_rate"] == row["redraft_fault_rate"] > 0.5
    assert (row["fault_rate"], row["worded_rate"]) == (0, 0)
    assert not rationales["rationale"].str.contains(".987", regex=False).any()


@pytest.mark.parametrize("ending", [", a sign of depression.", ", so they should try melatonin.", ", with 17 naps."])
def test_no_diagnosis_advice_or_unchecked_figure_reaches_the_rationale(make_run, server, ending):
    server.script = writer(lambda fact, _: fact.removesuffix(".") + ending)
    rationales, _ = with_model(make_run(**HISTORY, limit=2))
    assert len(rationales) == 2
    assert not rationales["rationale"].str.contains(ending.split()[-1], regex=False).any()


def test_a_capable_model_looks_up_a_fact_and_cites_it(make_run, server):
    def script(call):
        if "lookups" in call.fields:
            wanted = [("mean", "sleep_minutes", 2, 4), ("mean", "no_such", 1, 2), ("peak", "steps", 1, 99)]
            return {
                "lookups": [dict(zip(["tool", "channel", "first_day", "last_day"], w, strict=True)) for w in wanted]
            }
        return follow_schema(call) | ({"enough": False, "evidence": [7]} if "enough" in call.fields else {})

    server.script = script
    run = make_run(**HISTORY)
    run.agent_rows = {"stress": np.array([20])}
    mean = run.cases[0][20].window["sleep_minutes"].iloc[1:4].mean()
    assert f"averaged {mean:.0f} min over days 2 to 4" in run.predict_agents()["rationale"][0]


def test_a_backbone_that_gives_only_garbage_leaves_the_prior_and_says_so(make_run, server):
    server.script = lambda call: "no JSON"
    rationales, row = with_model(make_run(**HISTORY))
    assert (row["n_failed"], row["lift"]) == (0, 0)
    assert rationales["fallback"].str.startswith("the prior").all()
    assert np.isnan(row["draft_fault_rate"])


def test_the_rationale_says_when_data_are_thin_and_when_reports_decide(make_run):
    run = make_run(**HISTORY, sim_effect=0, sim_people=8)
    run.agent_rows = {"stress": np.flatnonzero(run.cases[0].table["participant"] == "sim1")}
    texts = run.predict_agents().query("variant == 'no_model'")["rationale"].tolist()
    assert ("data are thin" in texts[1], "data are thin" in texts[-1]) == (True, False)
    assert any("mostly on the person's own recent reports" in text for text in texts)


def test_personal_and_the_variant_with_no_model_are_always_beside_it(make_run):
    run = make_run(agents="grounded", calibration_cases=0, limit=2)
    run.predict_agents()
    rows = set(Results(run).leaderboard[["system", "variant"]].itertuples(index=False, name=None))
    assert rows >= {("personal", ""), ("grounded", ""), ("grounded", "no_model")}


def test_the_prompt_does_not_grow_with_the_look_back(make_run):
    run = make_run(**HISTORY | {"lookback": [14, 365], "sim_people": 3, "sim_days": 380})
    run.agent_rows = {"stress": run.cases[0].table.groupby("participant").tail(1).index.to_numpy()}
    predictions = run.predict_agents().query("backbone != ''").to_dict("records")
    calls = [(p["lookback"], call["prompt_tokens"]) for p in predictions for call in events(p, "call")]
    tokens = pd.DataFrame(calls).groupby(0)[1].sum()
    assert tokens[365] <= 1.2 * tokens[14]
