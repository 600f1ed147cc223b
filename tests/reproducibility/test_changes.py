"""One change is planted between two runs, and must be named: it, and nothing that merely follows from it."""

import json
import sys

import pytest
from support.pmdata import records, study, write
from support.server import Say, follow_schema, keep_analysing

from balmslab.agents import health_llm, raptor, wording
from balmslab.judges.rubric import SHIPPED
from balmslab.reproducibility.comparison import compare

# The later prompts of these three quote the model's own replies, and grounded's quote a model fitted to other people.
AGENTS = {"agents": ["health_llm", "raptor", "phia", "grounded"], "max_steps": 2, "calibration_cases": 3, "limit": 4}


def named(comparison):
    return [(change.kind, change.subject) for change in comparison.changes]


def touched(comparison):
    rows = comparison.differences.query("metric == 'mae'")
    return dict(zip(rows["name"], rows["touched_by"], strict=True))


def another_model(reported):
    def script(call):
        answer = keep_analysing(call) | {name: "Other words." for name in ("thought", "summary") if name in call.fields}
        return Say(
            json.dumps(answer | ({"score": answer["score"] % 5 + 1} if "score" in answer else {})), model=reported
        )

    return script


def edit_resting_hr(data, *people):
    days = [f"2021-01-{day:02d}" for day in range(4, 24)]
    for person in people:
        write(data / person, "fitbit/resting_heart_rate.json", records((day, {"value": 80.0}) for day in days))


def test_the_same_run_twice_differs_in_nothing(done):
    comparison = compare(done(cot=True), done(cot=True, concurrency=1))
    assert (comparison.changes, comparison.refused) == ([], {})
    assert not comparison.differences[["difference", "flipped"]].any().any()
    assert "Nothing that a manifest records" in repr(comparison)


def test_a_new_model_behind_the_same_name_whether_or_not_the_server_says_so(done, server):
    server.script = keep_analysing
    before = done(**AGENTS)
    for reported, evidence in [("scripted-2", '"scripted" in A, "scripted-2" in B'), ("scripted", "got another reply")]:
        server.script = another_model(reported)
        comparison = compare(before, done(**AGENTS))
        assert named(comparison) == [("model", "openai/scripted")]
        assert evidence in comparison.changes[0].detail
        assert {name for name, kinds in touched(comparison).items() if kinds} == {
            *AGENTS["agents"],
            "grounded (unblended)",
        }
        assert comparison.differences.set_index(["name", "metric"]).loc[("health_llm", "mae"), "flipped"] == 1


def test_a_new_model_behind_the_judges_name(done, server):
    keys = {"cot": True, "limit": 2, "judges": [server.backbone | {"model": "openai/judge"}]}
    before = done(**keys)
    server.script = lambda call: Say(json.dumps(follow_schema(call)), model=call.body["model"].replace("judge", "new"))
    comparison = compare(before, done(**keys))
    assert named(comparison) == [("model", "openai/judge")]
    rows = comparison.differences
    assert set(zip(rows["judge"], rows["touched_by"], strict=True)) == {("", ""), ("openai/judge", "model")}


def test_other_replies_from_a_sampled_model_are_not_called_a_new_model(done, server):
    before = done(replicates=2)
    server.script = another_model("scripted")
    assert named(compare(before, done(replicates=2))) == [("sampling", "openai/scripted")]


def test_edited_instructions(done, monkeypatch):
    before = done(agents=["health_llm", "rag"])
    monkeypatch.setattr(health_llm, "ReadWindow", health_llm.ReadWindow.with_instructions("You read sensor data."))
    comparison = compare(before, done(agents=["health_llm", "rag"]))
    assert named(comparison) == [("prompt", "health_llm")]
    assert '"You read sensor data." in B' in comparison.changes[0].detail
    assert touched(comparison) == {"median": "", "health_llm": "prompt", "rag": ""}


def test_an_edit_to_how_the_data_are_worded(done, monkeypatch):
    before = done()
    monkeypatch.setattr(wording, "describe_calendar", lambda case: "The last day is the target day.")
    comparison = compare(before, done())
    assert named(comparison) == [("prompt", "health_llm")]
    assert "The last day is the target day." in comparison.changes[0].detail


def test_an_edit_to_a_prompt_that_no_trace_shows(done, monkeypatch):
    before = done(agents="raptor")
    monkeypatch.setattr(raptor, "SummariseDay", raptor.SummariseDay.with_instructions("Sum up the day."))
    assert named(compare(before, done(agents="raptor"))) == [("prompt", "raptor")]


def test_an_edited_data_file(done, tmp_path):
    keys = AGENTS | {"dataset": "pmdata", "data": study(tmp_path / "data", people=3)}
    before = done(**keys)
    edit_resting_hr(tmp_path / "data", "p02")
    after = done(**keys)
    comparison = compare(before, after)
    assert named(comparison) == [("data", "pmdata")]
    assert comparison.changes[0].detail == "20 values of 1 participant changed, in resting_hr"
    assert set(touched(comparison).values()) == {"data"}
    sent = [json.loads((run / "manifest.json").read_bytes())["prompts"]["health_llm"] for run in (before, after)]
    assert sent[0]["sha256"] != sent[1]["sha256"]


@pytest.mark.parametrize(
    ("people", "module", "name", "edited"),
    [
        (["p02"], wording, "describe_calendar", lambda case: "The last day is the target day."),
        (["p01", "p02"], health_llm, "ReadWindow", health_llm.ReadWindow.with_instructions("You read sensor data.")),
    ],
)
def test_an_edited_data_file_does_not_hide_an_edited_prompt(done, tmp_path, monkeypatch, people, module, name, edited):
    keys = {"dataset": "pmdata", "data": study(tmp_path / "data")}
    before = done(**keys)
    edit_resting_hr(tmp_path / "data", *people)
    monkeypatch.setattr(module, name, edited)
    assert named(compare(before, done(**keys))) == [("data", "pmdata"), ("prompt", "health_llm")]


def test_an_edited_rubric(done, server, tmp_path):
    rubric, text = tmp_path / "ours.yaml", SHIPPED["balms"].read_text()
    keys = {"cot": True, "limit": 2, "judges": [server.backbone], "rubrics": [rubric]}
    rubric.write_text(text)
    before = done(**keys)
    rubric.write_text("# A comment moves no score.\n" + text)
    assert compare(before, done(**keys)).changes == []

    head, tail = text.split("name: clarity")
    rubric.write_text(f"{head}name: clarity{tail.replace('[1, 5]', '[1, 10]', 1)}")
    comparison = compare(before, done(**keys))
    assert named(comparison) == [("rubric", "balms")]
    assert "clarity was edited; both call themselves version" in comparison.changes[0].detail
    assert comparison.refused == {"balms.clarity": "its scale is [1, 5] in A, [1, 10] in B"}
    kinds = comparison.differences.drop_duplicates("metric", keep="last").set_index("metric")["touched_by"]
    assert ("balms.clarity" in kinds, kinds["balms.overall"], kinds["mae"]) == (False, "rubric", "")


def test_a_changed_key_is_no_edited_prompt(done):
    before = done()
    for keys, expected in [
        ({"lookback": 6, "limit": 8}, [("params", "lookback"), ("params", "limit")]),
        ({"channel_sets": {"all": ["steps"]}}, [("params", "channel_sets")]),
        ({"replicates": 2, "target": "stress"}, [("decoding", "openai/scripted"), ("params", "replicates")]),
    ]:
        assert named(compare(before, done(**keys))) == expected


def test_an_edit_to_a_users_own_module(done, tmp_path, monkeypatch):
    source = "from balmslab import *\nclass Flat(System):\n    def predict(self, case): return Prediction({})\n"
    monkeypatch.syspath_prepend(tmp_path)
    folders = []
    for answer in ("2", "4.0"):
        (tmp_path / "our_flat.py").write_text(source.format(answer))
        folders.append(done(agents=[], baselines="our_flat:Flat"))
        del sys.modules["our_flat"]
    comparison = compare(*folders)
    assert named(comparison) == [("code", "our_flat")]
    assert touched(comparison) == {"our_flat:Flat": "code", "median": ""}
