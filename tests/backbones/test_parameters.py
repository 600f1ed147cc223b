"""Parameters that a server refuses, reasoning models, and replies that need more room."""

import json
import random
from typing import Annotated, Literal

import dspy
import pytest
from pydantic import BaseModel, Field
from support.finished import finished
from support.server import Http, Say, completion, error, follow_schema

from balmslab import UserError
from balmslab.backbones.adapter import PlainAdapter
from balmslab.backbones.budget import Budget
from balmslab.backbones.client import Client, connect
from balmslab.backbones.exchange import CUT_OFF, Question, Reply
from balmslab.backbones.journal import Journal
from balmslab.backbones.spec import Backbone

PROSE = " ".join(random.Random(0).choices(dir(dspy) + dir(json), k=400))


def reasoning_model(call):
    """As Azure's: it refuses two parameters, and thinks for 2,000 unseen tokens."""
    if "max_tokens" in call.body:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        return error(400, message, param="max_tokens")
    if "temperature" in call.body:
        return error(400, "Unsupported value: 'temperature' does not support 0.0 with this model.", param="temperature")
    if (cap := call.body["max_completion_tokens"]) < 2000:
        return Say("", cut_off=True, completion_tokens=cap)
    return follow_schema(call)


def test_a_reasoning_model_works_unset_as_agent_and_judge_and_the_manifest_says_how(make_run, server):
    server.script = server.greet = reasoning_model
    judge = server.backbone | {"model": "openai/judge"}
    keys = {"cot": True, "limit": 3, "concurrency": 1, "judges": [judge], "rubrics": "mentalalign"}
    folder = finished(run := make_run(**keys))
    assert not run.table("predictions")["failed"].any()
    assert set(run.table("judgements")["unscored"]) == {""}
    assert sum(call.body["model"] == "scripted" for call in server.calls) == 3 + 3  # each lesson is learned once
    decoding = json.loads((folder / "manifest.json").read_bytes())["decoding"]
    sent = {"temperature": None, "max_tokens": 16384, "max_tokens_field": "max_completion_tokens"}
    assert [sent.items() <= each.items() for each in decoding.values()] == [True, True]

    server.calls.clear()
    for replay in (True, False):
        (folder / "stages" / "agents.json").unlink()
        finished(make_run(**keys, replay=replay))
        assert json.loads((folder / "manifest.json").read_bytes())["decoding"] == decoding
    assert not server.calls


def test_a_judge_takes_its_entrys_temperature(make_run, server):
    judges = [server.backbone | {"model": "openai/warm", "temperature": 1}, server.backbone | {"model": "openai/plain"}]
    finished(make_run(cot=True, limit=1, replicates=2, judges=judges, rubrics="mentalalign"))
    temperatures = {call.body["model"]: call.body["temperature"] for call in server.calls}
    assert temperatures == {"scripted": 0.7, "warm": 1, "plain": 0}


GEMINI = [{"error": {"code": 400, "message": 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'}}]
MISTRAL = {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"], "msg": "Extra inputs are not permitted"}]}


@pytest.mark.parametrize(
    ("provider", "parameter", "refusal"),
    [
        ("openai", "seed", Http(400, json.dumps(GEMINI))),
        ("openai", "seed", Http(422, json.dumps(MISTRAL))),
        ("openai", "reasoning_effort", error(400, '"m" does not support thinking')),
        ("openai", "response_format", error(400, "This response_format type is unavailable now")),
        ("anthropic", "temperature", error(400, "`temperature` is deprecated for this model.")),
        ("anthropic", "temperature", error(400, "`temperature` may only be set to 1 when thinking is enabled.")),
    ],
)
def test_a_refused_parameter_is_left_out_and_said_once(make_run, server, capsys, provider, parameter, refusal):
    server.script = lambda call: refusal if parameter in call.body else {"score": 3}
    backbone = server.backbone | {"model": f"{provider}/scripted", "reasoning_effort": "low"}
    assert not make_run(backbones=backbone, retries=0).predict_agents()["failed"].any()
    assert capsys.readouterr().err.count(f"leave {parameter} out") == 1
    assert {"temperature", "response_format", "thinking"} & set(server.calls[-1].body)


@pytest.mark.parametrize(
    "message", ["Invalid schema for response_format 'answer': 'oneOf' is not permitted.", "Unknown role near top_k"]
)
def test_another_rejection_changes_nothing_and_is_shown(make_run, server, message):
    server.script = lambda call: Http(400, json.dumps([{"error": {"message": message}}]))
    with pytest.raises(UserError, match=f"HTTP 400: {message}"):
        make_run(concurrency=1).predict_agents()
    assert len({tuple(call.body) for call in server.calls}) == 1


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("openai/m", {"reasoning_effort": "high"}),
        ("openrouter/m", {"reasoning": {"effort": "high"}}),
        ("anthropic/claude-opus-4-7", {"thinking": {"type": "adaptive"}}),
    ],
)
def test_effort_is_sent_in_the_providers_own_words_and_asks_afresh(make_run, server, model, expected):
    for effort in (None, "high"):
        make_run(backbones=server.backbone | {"model": model, "reasoning_effort": effort}, limit=1).predict_agents()
    assert [expected.items() <= call.body.items() for call in server.calls] == [False, True]


def test_a_cap_that_does_not_fit_beside_the_prompt_is_left_to_the_server(make_run, server):
    message = "This model's maximum context length is 1200 tokens. However, you requested 1024 output tokens."
    server.script = lambda call: error(400, message) if "max_tokens" in call.body else follow_schema(call)
    assert not make_run(limit=1).predict_agents()["failed"].any()


@pytest.mark.parametrize(
    ("cut", "max_tokens", "caps"),
    [
        (Say(PROSE, cut_off=True, completion_tokens=1024), None, [1024, 16384]),
        (error(400, "Could not finish the message because max_tokens was reached."), None, [1024, 16384]),
        (completion({"reasoning_content": PROSE}, "length"), None, [1024, 16384]),
        (Say("I slept well. " * 300, cut_off=True, completion_tokens=1024), None, [1024]),
        (Say(PROSE, cut_off=True, completion_tokens=1024), 1024, [1024]),
    ],
)
def test_only_a_default_cap_is_raised_and_not_for_a_loop(make_run, server, cut, max_tokens, caps):
    server.script = lambda call: cut if call.body["max_tokens"] == 1024 else follow_schema(call)
    predictions = make_run(backbones=server.backbone | {"max_tokens": max_tokens}, limit=1).predict_agents()
    assert [call.body["max_tokens"] for call in server.calls] == caps
    assert predictions["failed"].all() == (len(caps) == 1)


class Looping:
    """An embedded model that repeats itself on some prompts, for as long as its schema lets it."""

    def __init__(self):
        self.limits = []

    def ask(self, question):
        self.limits.append(limit := question.schema["properties"]["reasoning"].get("maxLength"))
        if question.text == "loop" and not limit:
            return Reply("So it is. " * 300, completion_tokens=1024, error=CUT_OFF)
        return Reply(PROSE[:limit])

    def revision(self):
        return None


def test_an_embedded_rationale_is_cut_short_only_if_it_loops(tmp_path):
    def ask(text, *, replay=False, **entry):
        journal = Journal(tmp_path / "journal.jsonl", replay=replay)
        client = Client(Backbone(model="embedded/m", **entry), model, journal, Budget())
        schema = {"type": "object", "properties": {"reasoning": {"type": "string"}}}
        return len(client.ask(Question([{"role": "user", "content": text}], schema, 0, 1024, 0, True)).text)

    model = Looping()
    for replay in (False, True):
        assert (ask("long", replay=replay), ask("loop", replay=replay)) == (len(PROSE), 400)
    assert model.limits == [None, None, 400]
    assert ask("stored", max_chars=400) == ask("stored", replay=True) == 400
    assert ask("stored") == len(PROSE)


def test_anthropic_is_sent_no_bound_at_any_depth(server):
    class Part(BaseModel):
        minimum: Annotated[int, Field(ge=1, lt=9)] | None
        names: Annotated[list[Annotated[str, Field(max_length=5)]], Field(min_length=2, max_length=3)]

    model = connect(Backbone(model="anthropic/m", api_base=server.url), timeout=60, retries=0)
    server.script = lambda call: "{}"
    model.ask(Question([{"role": "user", "content": "Hello"}], Part.model_json_schema(), 0, 9, 0))
    model.close()
    assert server.calls[0].fields == {
        "minimum": {"anyOf": [{"type": "integer"}, {"type": "null"}], "title": "Minimum"},
        "names": {"items": {"type": "string"}, "title": "Names", "type": "array"},
    }


def test_a_choice_in_another_letter_case_is_read():
    class Step(BaseModel):
        tool: Literal["mean", "trend"] | None

    class Act(dspy.Signature):
        note: str = dspy.OutputField()
        action: Literal["run_code", "finish"] = dspy.OutputField()
        steps: list[Step] = dspy.OutputField()

    read = PlainAdapter().parse(Act, '{"note": "Finish", "action": "Finish", "steps": [{"tool": "Mean"}]}')
    assert read == {"note": "Finish", "action": "finish", "steps": [Step(tool="mean")]}
