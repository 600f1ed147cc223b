import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.forecasters import at_random, forecaster, knowing
from support.server import follow_schema
from support.traces import events

from balmslab import Results, Scale
from balmslab.agents.grounded import forecast
from balmslab.agents.grounded.facts import gather
from balmslab.agents.grounded.references import Figures
from balmslab.agents.programs import Program
from balmslab.evidence.cases import window_of

HISTORY = {"agents": "grounded", "inputs": "sensors+history", "lookback": 14, "sim_days": 30, "calibration_cases": 0}
ROW = 20
VERSION_1 = Path(__file__).parents[1] / "stored" / "v1" / "grounded_program.json"
TRUE = "Sleep duration was {sleep_minutes@13} minutes on day 13, against a usual {sleep_minutes@usual}."


def writer(evidence, interpretation="", repairs=(), lookups=()):
    def script(call):
        if "lookups" in call.fields:
            return {
                "lookups": [dict(zip(["tool", "channel", "first_day", "last_day"], w, strict=True)) for w in lookups]
            }
        if "sentences" in call.fields:
            return {"sentences": list(repairs)}
        return follow_schema(call) | {"evidence": list(evidence), "interpretation": interpretation}

    return script


def one_case(make_run, **keys):
    run = make_run(**HISTORY | keys)
    run.agent_rows = {"stress": np.array([ROW])}
    return run


def frame_of(case):
    return case.window.assign(stress=case.reported).set_axis(range(1, case.lookback + 1))


def with_model(run):
    """The plain agent's rationales, and its row of the leaderboard."""
    run.predict_agents()
    results, plain = Results(run), "backbone != '' and variant == ''"
    return results.audit.rationales.query(plain), results.leaderboard.query(plain).iloc[0]


def prompts(rationales):
    return [call["messages"][-1]["content"] for call in events(rationales.iloc[0], "call")]


def test_every_reference_is_what_plain_pandas_computes(make_run):
    """The checker both filters and grades this agent, so here each figure is found again without it."""
    cases, compared = make_run(**HISTORY | {"sim_days": 60}).cases[0], 0
    for row in range(15, len(cases), 17):
        case = cases[row]
        frame, figures = frame_of(case), Figures(case, window_of(case))
        for name in window_of(case).names:
            series = frame[name]
            expected = {"5": series[5], "3-9": series.loc[3:9].mean(), "max": series.max(), "min": series.min()}
            expected |= {"usual": series.loc[:13].mean(), "sd": series.loc[:13].std()}
            if name != "stress" and frame[[name, "stress"]].dropna().nunique().min() > 1:
                expected["r"] = series.corr(frame["stress"], min_periods=4)
            if name == "steps" and np.isnan(series[14]):
                today = case.intraday["steps"].loc[case.date :].dropna()
                expected["so_far"] = today.sum() if len(today) else np.nan
            for which, value in expected.items():
                figure = float(figures.figure(f"{name}@{which}") or "nan")
                assert figure == pytest.approx(value, rel=0.0051, abs=0.0051, nan_ok=True), (case.id, name, which)
                compared += not np.isnan(value)
    assert compared > 300


def test_the_facts_that_code_states_are_what_plain_pandas_computes(make_run):
    cases, kinds = make_run(**HISTORY | {"sim_days": 60}).cases[0], set()
    figure = (
        r"(averaged|stood at|a mean of|peaked at|a low of) ([\d.]+)[^\d]*?(?: (?:on|over) days? (\d+)(?: to (\d+))?)"
    )
    for row in range(0, len(cases), 5):
        case = cases[row]
        frame = frame_of(case)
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


def test_the_model_sees_a_dated_table_its_baselines_the_day_so_far_and_the_priors_chances(make_run):
    run = one_case(make_run)
    case, shown = run.cases[0][ROW], prompts(with_model(run)[0])[0]
    frame = frame_of(case)
    assert f"13 | {case.dates[12]:%A %Y-%m-%d} | {frame['steps'][13]:.0f} |" in shown
    assert re.search(r"\n14 \| .* \| not in yet \|.* \| to predict\n", shown)
    assert f"usual | mean of days 1-13 | {frame['steps'].loc[:13].mean():.0f} |" in shown
    assert f"Steps by {case.cutoff:%H:%M} on day 14: {{steps@so_far}} = " in shown
    assert re.search(r"chances: \d+% for 1, \d+% for 2, \d+% for 3, \d+% for 4, \d+% for 5\.", shown)


def test_the_models_own_words_stand_with_the_figures_filled_in_and_its_interpretation_marked(make_run, server):
    server.script = writer([TRUE, "Her evenings look rather restless."], "All told, the day looks a demanding one.")
    run = one_case(make_run)
    sleep, (rationales, row) = frame_of(run.cases[0][ROW])["sleep_minutes"], with_model(run)
    assert (
        rationales["rationale"]
        .item()
        .startswith(
            f"Sleep duration was {sleep[13]:.0f} minutes on day 13, against a usual {sleep.loc[:13].mean():.0f}. "
            "Interpretation, not checked: Her evenings look rather restless. All told, the day looks a demanding one. "
            "The predicted score of"
        )
    )
    assert row[["fault_rate", "dropped_rate", "worded_rate"]].tolist() == [0, 0, 0.75]
    assert len(prompts(rationales)) == 2


def test_a_false_sentence_goes_back_once_with_the_reason(make_run, server):
    server.script = writer(["Sleep duration was {sleep_minutes@4} minutes on day 13."], repairs=[TRUE])
    rationales, row = with_model(one_case(make_run))
    assert re.search(r"cannot stand: it is false: \d+ min is days? 4.*, not day 13", prompts(rationales)[-1])
    assert row[["draft_fault_rate", "redraft_fault_rate", "dropped_rate", "fault_rate"]].tolist() == [1, 0, 0, 0]
    assert "against a usual" in rationales["rationale"].item()


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Steps were 987654 on day 3.", "it is false"),
        ("Her strain index is 987654.", "the figure 987654 could not be checked"),
        ("Steps were {steps@987654} that day.", "refers to no known figure"),
        ("That makes {steps@3}, or 987654.", "it does not say in words what {steps@3} is a figure of"),
        ("That is a sign of depression.", "it gives a diagnosis"),
        ("She should try melatonin.", "it gives advice"),
    ],
)
def test_a_sentence_that_stays_faulty_is_dropped_and_counted(make_run, server, sentence, reason):
    server.script = writer([TRUE, sentence], repairs=[sentence])
    rationales, row = with_model(one_case(make_run))
    assert reason in prompts(rationales)[-1]
    assert not re.search("987654|depression|melatonin", rationales["rationale"].item())
    assert (len(prompts(rationales)), row["dropped_rate"], row["fault_rate"]) == (3, 0.5, 0)


def test_a_sentence_that_is_false_only_after_another_is_dropped(make_run, server):
    server.script = writer(
        [TRUE, "Steps were {steps@3} on day 3.", "That day, sleep duration was {sleep_minutes@4} minutes."]
    )
    rationales, row = with_model(one_case(make_run))
    assert "That day" not in rationales["rationale"].item()
    assert (row["fault_rate"], row["dropped_rate"]) == (0, 1 / 3)


def test_the_tools_reach_the_whole_look_back_and_say_what_they_cannot_do(make_run, server):
    server.script = writer(
        [], lookups=[("change", "Sleep duration", 4, 6), ("mean", "no_such", 1, 2), ("values", "steps", 50, 99)]
    )
    run = one_case(make_run)
    sleep, shown = frame_of(run.cases[0][ROW])["sleep_minutes"], prompts(with_model(run)[0])[1]
    assert f"{{sleep_minutes@1-3}} = {sleep.loc[1:3].mean():.0f}" in shown
    assert f"{{sleep_minutes@4-6}} = {sleep.loc[4:6].mean():.0f}" in shown
    assert "There is no channel 'no_such'.\nThe days run from 1 to 14." in shown


def test_similar_days_come_with_their_reports_and_a_correlation_can_be_cited(make_run, server):
    lookups = [("similar_days", "sleep_minutes", 1, 14), ("correlation", "sleep_minutes", 1, 14)]
    server.script = writer(["Sleep duration is correlated with stress (r = {sleep_minutes@r})."], lookups=lookups)
    run = one_case(make_run)
    frame, (rationales, _) = frame_of(run.cases[0][ROW]), with_model(run)
    rated = frame.dropna(subset=["stress", "sleep_minutes"])
    nearest = (rated["sleep_minutes"] - frame["sleep_minutes"].dropna().iloc[-1]).abs()[::-1].idxmin()
    assert re.search(
        rf": day {nearest} \(.*?, {{stress@{nearest}}} = {frame['stress'][nearest]:.0f}\)", prompts(rationales)[1]
    )
    assert f"(r = {frame['sleep_minutes'].corr(frame['stress']):.2f})" in rationales["rationale"].item()


def test_a_backbone_that_knows_more_than_the_prior_gains_and_a_useless_one_does_no_harm(make_run, server):
    keys = HISTORY | {"calibration_cases": 24, "limit": 30, "lookback": 3, "channels": "phone"}
    server.script = forecaster(knowing(make_run(**keys).cases[0], "label"))
    run = make_run(**keys)
    _, helped = with_model(run)
    unblended = Results(run).leaderboard.query("variant == 'unblended'").iloc[0]
    assert (helped["lift_against"], helped["lift_low"] > 0, unblended["mae"]) == ("personal", True, 0)

    server.script = forecaster(at_random)
    run = make_run(**keys, backbones=server.backbone | {"model": "openai/useless"})
    _, useless = with_model(run)
    assert useless["lift"] >= -1 / 30
    assert Results(run).leaderboard.query("variant == 'unblended'")["mae"].item() > 1


def test_the_unblended_row_costs_no_call(make_run, server):
    run = make_run(**HISTORY, limit=3)
    assert run.predict_agents().query("variant == 'unblended'")["rationale"].tolist() == ["", "", ""]
    assert sum("probabilities" in call.fields for call in server.calls) == 3


def test_the_weight_follows_the_evidence_and_is_nothing_on_few_trials():
    scale, certain = Scale(min=1, max=2), np.array([0.0, 1.0])

    def weight(right, wrong):
        labels = [2.0] * right + [1.0] * wrong
        return forecast.learn([forecast.Trial(np.array([0.5, 0.5]), certain, label) for label in labels], scale)

    assert weight(900, 100) == pytest.approx(0.8, abs=0.01)  # as much as makes the blend calibrated
    assert weight(13, 7) == 0.5
    assert weight(8, 12) == pytest.approx(0.19, abs=0.01)
    assert weight(10, 40) < 0.001
    assert weight(7, 0) == 0


def test_a_wide_scale_is_asked_for_in_ten_bands():
    scale = Scale(min=0, max=100)
    assert forecast.band_names(scale)[:2] == ["0 to 10", "11 to 20"]
    spread = forecast.distribution([0, 30, 0, 0, 0, 0, 0, 0, 0, 10], scale)
    assert (spread[11:21].sum(), spread[91:].sum()) == pytest.approx((0.75, 0.25))
    assert forecast.distribution([50, 50], scale) is forecast.distribution([0] * 10, scale) is None


def test_a_backbone_that_gives_only_garbage_leaves_the_prior_and_says_so(make_run, server):
    server.script = lambda call: "no JSON"
    rationales, row = with_model(make_run(**HISTORY))
    assert (row["n_failed"], row["lift"], row["worded_rate"]) == (0, 0, 0)
    assert rationales["fallback"].str.startswith("the prior").all()
    assert (rationales["supported"] >= 3).all()


def test_the_rationale_says_when_data_are_thin_and_when_reports_decide(make_run):
    run = make_run(**HISTORY, sim_effect=0, sim_people=8)
    run.agent_rows = {"stress": np.flatnonzero(run.cases[0].table["participant"] == "sim1")}
    texts = run.predict_agents().query("variant == 'no_model'")["rationale"].tolist()
    assert ("data are thin" in texts[1], "data are thin" in texts[-1]) == (True, False)
    assert any("mostly on the person's own recent reports" in text for text in texts)


def test_personal_the_control_and_the_unblended_model_are_always_beside_it(make_run):
    run = make_run(agents="grounded", calibration_cases=0, limit=2)
    run.predict_agents()
    rows = set(Results(run).leaderboard[["system", "variant"]].itertuples(index=False, name=None))
    assert rows >= {("personal", ""), ("grounded", ""), ("grounded", "no_model"), ("grounded", "unblended")}


def test_the_prompt_does_not_grow_with_the_look_back(make_run):
    run = make_run(**HISTORY | {"lookback": [14, 365], "sim_people": 3, "sim_days": 380})
    run.agent_rows = {"stress": run.cases[0].table.groupby("participant").tail(1).index.to_numpy()}
    predictions = run.predict_agents().query("backbone != ''").to_dict("records")
    calls = [(p["lookback"], call["prompt_tokens"]) for p in predictions for call in events(p, "call")]
    tokens = pd.DataFrame(calls).groupby(0)[1].sum()
    assert tokens[365] <= 1.1 * tokens[14]


def test_a_version_1_program_keeps_its_examples(make_run):
    old = Program.open(VERSION_1).state["weigh"]["demos"][0]
    run = one_case(make_run, programs=str(VERSION_1))
    row = run.predict_agents().query(f"variant == '{VERSION_1.stem}'").iloc[0]
    _, example, answer, *_ = events(row, "call")[1]["messages"]
    assert old["facts"] in example["content"]
    assert json.loads(answer["content"])["probabilities"][old["score"] - 1] == 100
    assert not row["failed"]
