"""The first short calls, the sandbox's check, and the dry run."""

import socket
from collections import Counter

import pytest
from support.server import Http, follow_schema

from balmslab import UserError, support
from balmslab.backbones.prices import price
from balmslab.backbones.spec import Backbone
from balmslab.report import terminal


def named(server, name):
    return server.backbone | {"model": f"openai/{name}"}


@pytest.mark.parametrize("key", ["judges", "backbones", "claim_reader"])
def test_a_model_that_is_called_later_is_tried_before_anything_is_paid_for(make_run, server, key):
    server.greet = lambda call: Http(404)
    later = named(server, "misspelt")
    keys = {key: [server.backbone, later] if key == "backbones" else later}
    with pytest.raises(UserError, match=r"misspelt .* was not found"):
        make_run(cot=True, **keys).predict_agents()
    assert (len(server.greetings), len(server.calls)) == (1, 0)


def test_so_is_the_judge_of_a_study_of_support_replies(server, tmp_path):
    server.greet = lambda call: Http(503)
    models = {"backbones": server.backbone, "judges": named(server, "judge")}
    study = support.Study(support_questions="example", retries=0, out=tmp_path / "study", **models)
    with pytest.raises(UserError, match="did not answer a first short call"):
        study.perform("agents")
    assert not server.calls


def test_each_is_tried_once_and_a_finished_run_tries_none(make_run, server):
    keys = {"backbones": [server.backbone, named(server, "second")], "judges": named(server, "judge")}
    for limit in (1, 2):
        make_run(limit=limit, **keys).predict_agents()
    make_run(limit=2, **keys | {"judges": named(server, "new")}).predict_agents()
    assert [call.body["model"] for call in server.greetings] == ["second", "judge"]
    assert {call.body["max_tokens"] for call in server.greetings} == {32}


def test_the_sandbox_is_checked_before_the_first_call(make_run, server, monkeypatch):
    def refuse(_):
        raise UserError("It cannot be confined.")

    monkeypatch.setattr("balmslab.sandbox.sandbox.Sandbox.__enter__", refuse)
    with pytest.raises(UserError, match="cannot be confined"):
        make_run(agents=["health_llm", "phia"]).predict_agents()
    assert not server.calls
    assert len(make_run().predict_agents()) == 5


def test_a_dry_run_counts_judges_probes_and_the_claim_reader(make_run, server):
    models = {"judges": named(server, "judge"), "claim_reader": named(server, "reader")}
    run = make_run(cot=[False, True], probes=1, limit=3, lookback=8, **models)
    expected = run.estimate().groupby("backbone")["calls"].sum().to_dict()
    assert not server.calls + server.greetings
    server.script = lambda call: "{}" if call.body["model"] == "reader" else follow_schema(call)
    run.predict_agents()
    run.audit()
    assert expected == Counter(f"openai/{call.body['model']}" for call in server.calls)


def test_a_dry_run_counts_repairs(make_run, server):
    run = make_run(agents=["grounded"], calibration_cases=0, limit=2, lookback=8)
    expected = run.estimate()["calls"].sum()
    server.script = lambda call: follow_schema(call) | {"evidence": [], "interpretation": "Nothing stands out."}
    run.predict_agents()
    assert (expected, len(server.calls)) == (6, 4)


def test_a_dry_run_prices_hosted_models_with_no_network(make_run, server, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    hosted = ["openai/gpt-4.1-mini", "anthropic/claude-haiku-4-5", "gemini/gemini-2.5-flash"]
    table = make_run(backbones=[*hosted, "openai/unlisted", named(server, "gpt-4.1")], judges=hosted[0]).estimate()
    assert table["usd"].gt(0).tolist() == [True, True, True, False, False, True]
    printed = terminal.estimate(table)
    assert f"about ${table['usd'].sum():.2f}" in printed
    assert "leaves out openai/unlisted, openai/gpt-4.1," in printed
    assert "<NA>" not in printed
    assert price(Backbone(model=hosted[0]), 1000, 1e6, 1e5) == pytest.approx(0.40 + 0.16)
