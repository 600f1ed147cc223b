"""What stands beside a fault rate: the claims behind it, the checker's own recall, and a second reader."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import balmslab
from balmslab import Results, publish
from balmslab.cli import app
from balmslab.errors import UserError

HOSTILE = "<b>bold</b>"


def one_case(make_run, **keys):
    run = make_run(cot=True, **keys)
    run.agent_rows = {"stress": np.array([12])}
    return run, run.cases[0][12].window["steps"].tolist()


def row_of(run):
    run.predict_agents()
    run.audit()
    return Results(run).leaderboard.query("system == 'health_llm'").iloc[0]


def test_recall_counts_faults_planted_in_unread_places_too(make_run, server):
    run, steps = one_case(make_run)
    text = f"Steps were {steps[0]:.0f} on day 1. The strain index is 71, and the load is 38."
    server.script = lambda call: {"reasoning": text, "score": 3}
    row = row_of(run)
    assert row[["checked_claims", "unread_claims", "fault_rate"]].tolist() == [1, 2, 0]
    assert row[["planted_faults", "checker_recall"]].tolist() == [4, 0.5]
    assert "50% of 4" in Results(run).audit.summary["planted faults caught"].iloc[0]
    publish(run)
    assert balmslab.load(run.folder.path).audit.planted["caught"].tolist() == [True, True, False, False]


def test_a_rationale_with_nothing_to_plant_in_has_no_recall(make_run, server):
    server.script = lambda call: {"reasoning": "They seem fine.", "score": 3}
    row = row_of(one_case(make_run)[0])
    assert np.isnan(row["checker_recall"])
    assert row["planted_faults"] == 0


def test_a_looping_reply_does_not_swamp_the_fault_rate(make_run, server):
    run, steps = one_case(make_run)
    true = " ".join(f"Steps were {steps[day]:.0f} on day {day + 1}." for day in range(2))
    server.script = lambda call: {"reasoning": f"{true} " + "Sleep was 900 min on day 2. " * 40, "score": 3}
    assert row_of(run)[["checked_claims", "fault_rate"]].tolist() == [3, pytest.approx(1 / 3)]


def reading(quote, figure, when):
    return {"quote": quote, "kind": "reading", "channel": "steps", "when": when, "figure": figure}


def test_a_claim_reader_sees_no_values_is_journalled_and_its_disagreements_are_reported(make_run, server):
    run, steps = one_case(make_run, claim_reader=server.backbone)
    first, second = (f"{steps[day]:.0f}" for day in range(2))
    text = f"Steps were {first} on day 1 {HOSTILE}. Steps were {second} on day 2."
    claims = [reading(f"{first} on day 1 {HOSTILE}", first, "day 2"), reading(f"{second} on day 2", second, "day 2")]
    prompts = []

    def script(call):
        if "claims" not in call.fields:
            return {"reasoning": text, "score": 3}
        prompts.append(call.text)
        return {"claims": claims}

    server.script = script
    row = row_of(run)
    assert row[["fault_rate", "reader_fault_rate", "reader_disagreement"]].tolist() == [0, 0.5, 0.5]
    assert f"{steps[2]:.0f}" not in prompts[0]
    publish(run)
    report = (run.folder.path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;bold" in report.partition('id="disagreements"')[2].partition("</table>")[0]
    (run.folder.stages / "reader_claims.parquet").unlink()
    assert row_of(run)["reader_disagreement"] == 0.5
    assert len(prompts) == 1


def test_an_unusable_reply_of_the_reader_is_counted_and_stops_nothing(make_run, server):
    run, _ = one_case(make_run, claim_reader=server.backbone)
    server.script = lambda call: "no JSON" if "claims" in call.fields else {"reasoning": "Fine.", "score": 3}
    assert np.isnan(row_of(run)["reader_fault_rate"])
    assert Results(run).audit.reader_summary["unusable replies"].tolist() == ["1"]


@pytest.fixture
def texts(tmp_path):
    window = {"dates": ["2024-03-04", "2024-03-05"], "channels": [{"name": "steps", "values": [8200, 6100]}]}
    (tmp_path / "texts.jsonl").write_text(json.dumps(window | {"text": "Steps were 8,200 on day 1."}))
    return tmp_path / "texts.jsonl"


def test_the_command_adds_the_readers_claims_and_asks_once(texts, server):
    asked = []
    server.script = lambda call: asked.append(call) or {"claims": [reading("8,200 on day 1", "8,200", "day 2")]}
    for _ in range(2):
        result = CliRunner().invoke(app, ["check", str(texts), "--claim-reader", json.dumps(server.backbone)])
        record = json.loads(result.stdout)
        assert [claim["verdict"] for claim in record["claims"] + record["reader_claims"]] == ["supported", "wrong_day"]
        assert [each["text"] for each in record["disagreements"]] == ["8,200 on day 1"]
    assert len(asked) == 1


@pytest.mark.parametrize(("reader", "message"), [("openai/some-model", "allow_remote"), ("{a: [", "neither")])
def test_the_command_sends_nothing_off_the_machine_unasked(texts, reader, message, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setattr("balmslab.audit.reading.connect", None)
    error = CliRunner().invoke(app, ["check", str(texts), "--claim-reader", reader]).exception
    assert isinstance(error, UserError)
    assert message in str(error)
    assert list(texts.parent.iterdir()) == [texts]


def test_a_run_on_real_data_refuses_a_remote_reader(make_run, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setattr(balmslab.Run, "simulated", False)
    with pytest.raises(UserError, match="allow_remote"):
        make_run(claim_reader="openai/some-model").check()


def test_each_target_and_horizon_is_checked_against_its_own_window(make_run, server):
    run = make_run(cot=True, target=["stress", "mood"], horizon=[0, 2], limit=2, probes=1)
    server.script = lambda call: {"reasoning": "Steps were 1,234 on day 1. Steps were 1,234 yesterday.", "score": 3}
    run.predict_agents()
    run.audit()
    claims = Results(run).audit.claims
    for cases in run.cases:
        own = claims[(claims["target"] == cases.target) & (claims["horizon"] == cases.setting.horizon)]
        first, second = (own[own["start"] == start] for start in sorted(set(own["start"])))
        windows = [cases[row].window["steps"].iloc[0] for row in run.agent_rows[cases.target]]
        np.testing.assert_array_equal(first["true"].astype(float), windows)
        assert (second["verdict"] == "unverifiable").all() == bool(cases.setting.horizon)
