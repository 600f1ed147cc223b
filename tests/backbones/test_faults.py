"""Providers' errors: which are asked again, which are recorded, and which stop a run."""

import json

import pytest
from support.server import Http, Say, completion, error, follow_schema, in_turn

from balmslab import UserError
from balmslab.backbones import journal
from balmslab.backbones.exchange import Question
from balmslab.backbones.faults import Fault

RATE_LIMIT = (
    "This request would exceed the rate limit for your organization of 30,000 input tokens per minute. "
    "Reduce the prompt length or the maximum tokens requested, or try again later."
)
TRANSIENT = {
    "Anthropic's rate limit": error(429, RATE_LIMIT, type="rate_limit_error"),
    "Gemini's limit for a minute": Http(
        429, '[{"error": {"code": 429, "message": "You exceeded your current quota"}}]'
    ),
    "Groq's rate limit": error(413, "Request too large on tokens per minute", code="rate_limit_exceeded"),
    "a gateway's time-out": Http(504, "<html>The request took too long</html>"),
    "llama-server's full cache": error(500, "Context size has been exceeded.", type="server_error"),
    "no choices": Http(200, '{"model": "scripted", "choices": []}'),
    "an error in a 200": error(200, "The prompt took too long upstream", code=502),
    "OpenRouter's error": completion({"content": '{"score": 2}'}, "error"),
    "vLLM's abort": completion({"content": '{"sco'}, "abort"),
    "Ollama's dead runner": completion({"content": '{"sco'}, None),
}
FLAGGED = {"reasons": ["self-harm"], "flagged_input": "I want to...", "provider_name": "OpenAI"}
REFUSALS = {
    "OpenRouter": (error(403, "Your input was not accepted", code=403, metadata=FLAGGED), "not accepted"),
    "Azure": (error(400, "The response was filtered", code="content_filter", param="prompt"), "was filtered"),
    "Azure behind OpenRouter": (
        error(400, "Provider returned error", metadata={"raw": error(400, "No", code="content_filter").body}),
        "No",
    ),
    "OpenAI's policy": (error(400, "Invalid prompt: your prompt was flagged", code="invalid_prompt"), "flagged"),
    "OpenAI's model": (completion({"content": None, "refusal": "I cannot help."}, "stop"), "I cannot help."),
    "Gemini": (completion({}, "content_filter: PROHIBITED_CONTENT"), "filtered"),
}


@pytest.mark.parametrize("name", TRANSIENT)
def test_a_transient_fault_is_asked_again_by_the_next_run(make_run, server, name, capsys):
    server.script = in_turn(TRANSIENT[name])
    provider = "anthropic" if name.startswith("Anthropic") else "openai"
    keys = {"limit": 1, "retries": 0, "backbones": server.backbone | {"model": f"{provider}/scripted"}}
    assert make_run(**keys).predict_agents().loc[0, "failure"].startswith("server error")
    assert "Run again" in capsys.readouterr().err
    assert not make_run(**keys).predict_agents()["failed"].any()


@pytest.mark.parametrize(
    ("stored", "again"),
    [
        ({"text": "", "error": f"prompt too long: {RATE_LIMIT}"}, True),
        ({"text": "", "error": "prompt too long: Context size has been exceeded."}, True),
        ({"text": ""}, True),
        ({"text": '{"sco'}, True),
        ({"text": "I would say three."}, False),
        ({"error": "prompt too long: the server read 32 tokens of about 900"}, False),
    ],
)
def test_so_is_one_that_a_version_1_journal_took_for_an_answer(make_run, server, stored, again):
    run = make_run(limit=1)
    run.predict_agents()
    (record,) = journal.read(run.folder.journal)
    run.folder.journal.write_text(json.dumps(record | {"v": 1, "result": record["result"] | stored}))
    assert make_run(limit=1, replay=True).predict_agents()["failed"].all()
    for _ in range(2):
        assert make_run(limit=1).predict_agents()["failed"].all() != again
    assert len(server.calls) == 1 + again


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_is_recorded_once_and_stops_nothing(make_run, server, name):
    reply, words = REFUSALS[name]
    server.script = lambda call: reply
    for limit in (10, 11):
        failures = make_run(limit=limit).predict_agents()["failure"]
        assert failures.str.contains(f"refused: .*{words}").all()
    assert len(server.calls) == 11


def test_prompts_rejected_for_no_known_reason_do_not_stop_a_server_that_takes_others(make_run, server):
    server.script = lambda call: error(400, "Nein") if len(server.calls) > 1 else follow_schema(call)
    assert make_run(limit=10, concurrency=1).predict_agents()["failed"].sum() == 9
    server.greet = server.script
    with pytest.raises(UserError, match="keeps failing: HTTP 400: Nein"):
        make_run(limit=10, concurrency=1).predict_agents()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "out of credit"),
        (error(402, "Payment required"), "out of credit"),
        (error(400, "Your credit balance is too low to access the Anthropic API."), "out of credit"),
        (Http(400, '[{"error": {"code": 400, "message": "API key not valid."}}]'), "wants a key.*not valid"),
        (Http(403, "<html>Blocked by the campus content filter</html>"), "campus"),
    ],
)
def test_a_fault_of_the_account_is_named_and_costs_no_case(make_run, server, reply, message):
    server.script = in_turn(reply)
    with pytest.raises(UserError, match=message):
        make_run(limit=1).predict_agents()
    assert not make_run(limit=1).predict_agents()["failed"].any()


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it"),
        (400, "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."),
        (400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192."),
        (413, ""),
    ],
)
def test_each_servers_words_for_a_long_prompt_are_known(status, message):
    assert Fault.read(status, error(status, message).body, {}).kind.name == "TOO_LONG"


@pytest.mark.parametrize(
    ("headers", "message", "seconds"),
    [({"retry-after": "7"}, "", 7), ({}, "Please retry in 44.5s.", 44.5), ({"retry-after": "soon"}, "", None)],
)
def test_the_wait_that_a_server_asks_for_is_read(headers, message, seconds):
    assert Fault.read(429, error(429, message).body, headers).retry_after == seconds


def readings(count):
    return Question([{"role": "user", "content": "steps: " + "8213, " * count}], None, 0, 0, 0)


@pytest.mark.parametrize(("tokens", "read"), [(5430, 2050), (8600, 4098), (4100, 2051), (5430, 2048)])
def test_a_prompt_that_ollama_halved_is_noticed(tokens, read):
    assert readings(tokens // 6).was_cut(read)  # a token for each digit, comma and space


@pytest.mark.parametrize("tokens_a_reading", [4, 6])
def test_a_whole_prompt_is_not_taken_for_a_halved_one(tokens_a_reading):
    assert not any(readings(read // tokens_a_reading).was_cut(read, counted=True) for read in range(1000, 4200, 7))
    assert not readings(2050 // tokens_a_reading).was_cut(2050, counted=True)


def test_a_halved_prompt_is_a_failure_and_so_is_one_that_version_1_scored(make_run, server):
    keys = {"limit": 1, "sim_days": 130, "lookback": 120}
    server.script = lambda call: Say('{"score": 2}', prompt_tokens=1026)
    run = make_run(**keys)
    assert "read 1026 tokens" in run.predict_agents().loc[0, "failure"]
    (record,) = journal.read(run.folder.journal)
    run.folder.journal.write_text(json.dumps(record | {"v": 1, "result": record["result"] | {"error": ""}}))
    assert "read 1026 tokens" in make_run(**keys, replay=True).predict_agents().loc[0, "failure"]


@pytest.mark.parametrize(
    ("count", "grows", "calls"), [(1024, False, 2), (5002, False, 2), (1024, True, 2), (900, True, 1)]
)
def test_ollamas_round_count_is_a_cut_if_a_longer_prompt_gets_the_same(make_run, server, count, grows, calls):
    def ollama(call):
        usage = {"prompt_tokens": count + 5 * grows * (len(server.calls) - 1), "completion_tokens": 1}
        return completion({"content": '{"score": 2}'}, "stop", system_fingerprint="fp_ollama", usage=usage)

    server.script = ollama
    assert make_run(limit=1).predict_agents().loc[0, "failure"].startswith("prompt too long") != grows
    assert len(server.calls) == calls


def test_borrowed_replies_of_another_revision_are_not_mixed_in(make_run, server, tmp_path):
    lender = make_run(limit=3, out=tmp_path / "lender")
    lender.predict_agents()
    server.script = lambda call: Say('{"score": 3}', model="scripted-v2")
    borrowing = {"replies_from": lender.folder.journal, "concurrency": 1}
    with pytest.raises(UserError, match="must not mix"):
        make_run(limit=5, out=tmp_path / "new", **borrowing).predict_agents()
    begun = make_run(limit=1)
    begun.predict_agents()
    with pytest.raises(UserError, match="replies_from are from 'scripted'"):
        make_run(limit=3, **borrowing).predict_agents()
    assert {record["result"]["revision"] for record in journal.read(begun.folder.journal)} == {"scripted-v2"}
