import json
import socket
import threading
import time

import pytest
from support.server import Http, Say, follow_schema, in_turn

from balmslab import UserError, publish

KEY = "sk-made-up-for-this-test-0123456789"
KEYED = {"api_key_env": "OUR_KEY"}


def test_a_served_model_is_called_at_chat_completions_with_a_schema(make_run, server):
    predictions = make_run(cot=True, limit=1).predict_agents()
    (call,) = server.calls
    assert call.path == "/v1/chat/completions"
    assert (call.body["model"], call.body["max_tokens"], call.body["temperature"]) == ("scripted", 1024, 0)
    assert call.body["response_format"]["type"] == "json_schema"
    assert list(call.fields) == ["reasoning", "score"]
    assert call.fields["score"]["enum"] == [1, 2, 3, 4, 5]
    assert predictions.loc[0, ["prediction", "rationale"]].tolist() == list(follow_schema(call).values())[::-1]


def test_anthropic_is_called_in_its_own_format(make_run, server, monkeypatch):
    monkeypatch.setenv("OUR_KEY", KEY)
    backbone = {"model": "anthropic/claude-test", "api_base": server.url.removesuffix("/v1")} | KEYED
    assert not make_run(backbones=backbone, target="anxiety", limit=1).predict_agents()["failed"].any()
    (call,) = server.calls
    assert (call.path, call.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert call.fields == {"score": {"type": "integer"}}  # it rejects bounds
    assert "seed" not in call.body


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_binary_answer_is_read(make_run, server, provider):
    server.script = lambda call: {"score": 1}
    run = make_run(target="low_day", backbones=server.backbone | {"model": f"{provider}/scripted"}, limit=1)
    assert run.predict_agents().loc[0, ["prediction", "failed"]].tolist() == [1, False]


def test_an_entry_can_turn_the_schema_off(make_run, server):
    server.script = lambda call: 'Here it is:\n```json\n{"score": 4}\n```'
    predictions = make_run(backbones=server.backbone | {"response_format": "none"}, limit=1).predict_agents()
    assert "response_format" not in server.calls[0].body
    assert predictions["prediction"].tolist() == [4]


@pytest.mark.parametrize(
    "text", ['<think>Perhaps {"score": 1}.</think>{"score": 4}', '{"score": 1}</think>{"score": 4}']
)
def test_a_draft_in_the_thinking_is_not_the_answer(make_run, server, text):
    server.script = lambda call: text
    prediction = make_run(limit=1).predict_agents().iloc[0]
    assert prediction["prediction"] == 4
    assert '{"score": 1}' in json.loads(prediction["trace"])[0]["thinking"]


@pytest.mark.parametrize(
    ("reply", "failure", "target"),
    [
        ("I would say three.", "unreadable", "stress"),
        ("", "unreadable", "stress"),
        ('{"score": 42}', "unreadable", "stress"),
        ('{"score": true}', "unreadable", "stress"),
        ('{"rating": 3}', "unreadable", "stress"),
        ('{"score": NaN}', "unreadable", "anxiety"),
        ('{"score": 101}', "off the scale", "anxiety"),
        ('{"score": 4', "unreadable", "anxiety"),
        ('<think>{"score": 2}', "unreadable", "stress"),
        (Say('{"score": 2}', cut_off=True), "cut off", "stress"),
        (Say('{"score": 2}', prompt_tokens=32), "too long", "stress"),
        (Http(400, '{"error": {"message": "This model\'s maximum context length is 8 tokens"}}'), "too long", "stress"),
    ],
)
def test_a_bad_reply_is_one_call_and_one_recorded_failure(make_run, server, reply, failure, target):
    server.script = lambda call: reply
    for _ in range(2):
        prediction = make_run(limit=1, target=target).predict_agents().iloc[0]
        assert prediction["failed"]
        assert failure in prediction["failure"]
    assert len(server.calls) == 1


def test_passing_faults_are_retried_and_retry_after_is_honoured(make_run, server):
    faults = Http(429, headers={"Retry-After": 1}), Http(503), Http(200, "<html>"), Http(500, after=1)
    server.script = in_turn(*faults)
    assert not make_run(limit=1, timeout=0.5).predict_agents()["failed"].any()
    assert len(server.calls) == 5
    assert server.calls[1].time - server.calls[0].time >= 1


def test_a_call_that_exhausts_its_retries_fails_now_and_is_asked_again_by_the_next_run(make_run, server):
    server.script = in_turn({"score": 3}, Http(500))
    keys = {"limit": 2, "retries": 0, "concurrency": 1}
    assert make_run(**keys).predict_agents()["failed"].tolist() == [False, True]
    assert make_run(**keys, replay=True).predict_agents()["failed"].tolist() == [False, True]
    assert not make_run(**keys).predict_agents()["failed"].any()
    assert len(server.calls) == 3


@pytest.mark.parametrize(("status", "message"), [(401, "refused the key"), (404, "not found"), (400, "HTTP 400")])
def test_a_mistake_that_dooms_every_call_stops_the_run_at_once(make_run, server, monkeypatch, status, message):
    monkeypatch.setenv("OUR_KEY", KEY)
    server.script = lambda call: Http(status, json.dumps({"error": {"message": f"Not with {KEY}"}}))
    with pytest.raises(UserError, match=message) as error:
        make_run(limit=None, concurrency=4, backbones=server.backbone | KEYED).predict_agents()
    assert len(server.calls) <= 4 + 2 * (status == 400)  # which could be about one prompt, until three have met it
    assert KEY not in str(error.value)


def test_a_server_that_goes_bad_stops_the_run(make_run, server):
    server.script = lambda call: Http(500) if len(server.calls) > 1 else {"score": 3}
    with pytest.raises(UserError, match="keeps failing"):
        make_run(limit=None, retries=0, concurrency=1).predict_agents()
    assert len(server.calls) == 9


def test_an_unreachable_server_is_named(make_run):
    with socket.socket() as unused:  # bound by this test, and not listening
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(UserError, match=f"Cannot reach openai/x at {address}"):
            make_run(backbones={"model": "openai/x", "api_base": address}).predict_agents()


def test_a_new_model_behind_the_same_name_is_not_mixed_with_the_old(make_run, server):
    make_run(limit=1).predict_agents()
    server.script = lambda call: Say('{"score": 3}', model="scripted-v2")
    with pytest.raises(UserError, match="is now 'scripted-v2'"):
        make_run(limit=2).predict_agents()


def test_the_key_reaches_no_file_even_if_the_model_says_it(make_run, server, monkeypatch):
    monkeypatch.setenv("OUR_KEY", KEY)
    server.script = lambda call: {"reasoning": f"You sent {call.headers['authorization']}", "score": 3}
    run = make_run(cot=True, backbones=server.backbone | KEYED)
    assert set(run.predict_agents()["rationale"]) == {"You sent Bearer [key]"}
    publish(run)
    assert not [file for file in run.folder.path.rglob("*.*") if KEY.encode() in file.read_bytes()]


def test_a_proxy_in_the_environment_does_not_carry_loopback_calls(make_run, server, monkeypatch):
    with type(server)() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        make_run(limit=1).predict_agents()
    assert (len(server.calls), len(proxy.calls)) == (1, 0)


@pytest.mark.parametrize("tokens", [1, 10, 100])
def test_a_placeholder_for_a_token_count_is_not_taken_for_a_cut_prompt(make_run, server, tokens):
    server.script = lambda call: Say('{"score": 2}', prompt_tokens=tokens)
    assert not make_run(limit=1, lookback=20).predict_agents()["failed"].any()


def test_a_refused_first_prompt_does_not_keep_the_others_from_being_asked(make_run, server):
    server.script = lambda call: Http(400) if len(server.calls) == 1 else {"score": 2}
    assert make_run(concurrency=1).predict_agents()["failed"].tolist() == [True, False, False, False, False]


def test_no_more_calls_are_in_flight_than_concurrency_allows(make_run, server):
    together, waiting, most = threading.Barrier(4, timeout=60), [], []

    def script(call):
        waiting.append(call)
        together.wait()
        time.sleep(0.05)  # for a fifth to arrive, if one could
        most.append(len(waiting))
        together.wait()
        waiting.remove(call)
        return {"score": 3}

    server.script = script
    assert not make_run(concurrency=4, limit=12).predict_agents()["failed"].any()
    assert max(most) == 4
