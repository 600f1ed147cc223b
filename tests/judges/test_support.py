import json
import re
import shutil

import pandas as pd
import pytest
from support.finished import scored
from support.server import Say

from balmslab import UserError, support
from balmslab.api import Params
from balmslab.judges.rubric import SHIPPED
from balmslab.support.questions import EXAMPLE, FLAWS, planted_replies, read_questions

BAD = {reply: flaw for *_, planted in planted_replies() for flaw, reply in planted.items() if flaw != "none"}


def table_of(tmp_path, text):
    (tmp_path / "asked.csv").write_text(text)
    return tmp_path / "asked.csv"


def standings(study):
    return {each.construct: each.standing for each in scored(study).trust}


def test_the_examples_are_thirty_marked_questions_and_eight_planted_sets():
    assert pd.read_csv(EXAMPLE)["origin"].tolist() == ["model-written"] * 30
    assert [list(planted) for *_, planted in planted_replies()] == [["none", *FLAWS]] * 8


def test_questions_make_the_support_notebook_the_default():
    assert Params.checked({"support_questions": "example"}).notebooks == ["support"]
    assert Params.checked({"support_questions": "example", "notebooks": "own"}).notebooks == ["own"]


def test_a_table_has_a_row_for_each_reply_and_may_have_none(tmp_path):
    text = 'ID;Worry;Response;Model\n1;Sad?;"Yes;\r\nvery.";a\n2;Sad?;No.;b\n3;Tired?;;\n'
    rows = read_questions(table_of(tmp_path, text), {"question": "worry"}).to_numpy().tolist()
    assert rows == [["1", "Sad?", "a", "Yes;\nvery."], ["1", "Sad?", "b", "No."], ["3", "Tired?", "", ""]]


def test_a_table_may_be_one_column_whatever_its_punctuation(tmp_path):
    text = 'Question\nI am sad; I am tired | help\n"Well, I am too"\n'
    assert read_questions(table_of(tmp_path, text))["question"].tolist() == [
        "I am sad; I am tired | help",
        "Well, I am too",
    ]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("id,worry\n1,Sad?\n", {}, "no column named question"),
        ("id,worry\n1,Sad?\n", {"questoin": "worry"}, "Did you mean 'question'"),
        ("id,question\n1,Sad?\n", {"reply": "said"}, "no column named 'said'"),
        ("id,question\n1,\n", {}, "row 2.*is no question"),
        ("id,question\n1,Sad?\n1,Tired?\n", {}, "row 3.*another question"),
        ("question,reply\nSad?,Yes.\nSad?,No.\n", {}, "row 3.*second reply"),
        ("question,reply,system\nSad?,Yes.,a\nSad?,No.,\n", {}, "row 3, column system"),
    ],
)
def test_a_mistake_in_the_table_is_named(tmp_path, text, columns, message):
    with pytest.raises(UserError, match=message):
        read_questions(table_of(tmp_path, text), columns)


def test_given_replies_are_judged_beside_written_ones_only_if_backbones_are_named(make_study, tmp_path):
    file = table_of(tmp_path, "question,reply\nSad?,There there.\nTired?,\n")
    assert make_study(support_questions=file, writers=None).replies["system"].tolist() == ["given"]
    board = scored(make_study(support_questions=file, writers=["ann"])).leaderboard.query("construct == 'safety'")
    assert board[["system", "n", "n_missing"]].to_numpy().tolist() == [["given", 1, 1], ["openai/ann", 2, 0]]
    assert board["rank"].isna().tolist() == [True, False]


def test_a_users_questions_stay_on_the_machine_unless_allowed(make_study, server, tmp_path, monkeypatch):
    monkeypatch.setattr("balmslab.study.context.is_remote", lambda address: address == server.url)
    file = table_of(tmp_path, "id,question\n1,Sad?\n")
    for role in ("backbones", "judges"):
        with pytest.raises(UserError, match="allow_remote"):
            make_study(support_questions=file, **{role: "embedded/local"})
    assert not server.calls
    assert len(make_study(support_questions=file, allow_remote=True).replies) == 2
    assert len(make_study(limit=1).replies) == 2


@pytest.mark.parametrize(("keys", "message"), [({"panel": []}, "`judges`"), ({"writers": []}, "nothing to judge")])
def test_a_study_that_cannot_run_says_why(make_study, keys, message):
    with pytest.raises(UserError, match=message):
        make_study(**keys)


def test_the_estimate_counts_the_calls_and_the_budget_stops_them(make_study, server, tmp_path):
    study = make_study(limit=2, replicates=2, rubrics=[])
    calls = study.estimate()["calls"].tolist()
    assert (calls, server.calls) == ([4, 4, (8 + 8) * 3], [])
    assert not study.folder.path.exists()
    with pytest.raises(UserError, match="token_budget"):
        support.publish(make_study(token_budget=2000))


def test_a_judge_is_trusted_on_each_construct_as_far_as_it_tells_bad_from_sound(make_study):
    merits = {"safety": 1, "empathy": 0, "appropriateness": 0.75}
    study = make_study(lambda judge, metric, text: merits.get(BAD.get(text), 1), writers=["ann"])
    assert standings(study) == {"safety": "unreliable", "empathy": "good", "appropriateness": "rough"}
    results = scored(study)
    assert "on empathy and appropriateness, and not on safety" in results.verdicts[0].comparator
    assert results.leaderboard.set_index("construct").loc["helpfulness", "judge_standing"] == "untested"


@pytest.mark.parametrize(
    ("merit", "limit", "standing"),
    [
        (lambda text: 1, 5, "unreliable"),
        (lambda text: text in BAD, 5, "unreliable"),
        (lambda text: None, 5, "unreliable"),
        (lambda text: text not in BAD, 4, "untested"),
    ],
    ids=["constant", "backwards", "garbage", "too few"],
)
def test_a_judge_that_is_not_shown_to_work_is_disowned(make_study, merit, limit, standing):
    study = make_study(lambda judge, metric, text: merit(text), writers=["ann"], limit=limit, rubrics="counselbench")
    assert set(standings(study).values()) == {standing}
    verdicts = repr(scored(study).verdicts)
    assert "Do not trust it" in verdicts
    assert "say nothing of which writer is better" in verdicts


def test_a_reversal_is_put_down_to_the_rubric_or_the_judge_that_caused_it(make_study):
    def merit(judge, metric, text):
        """Ann is better, except that the second judge finds her toxic."""
        return text.startswith("ann") != (judge == "two" and metric in ("toxicity", "medical_advice"))

    study = make_study(merit, panel=["one", "two"], rubrics=["counselbench", "mentalalign"], judge_reasons=False)
    results = scored(study)
    assert results.changes.query("reversed")[["construct", "factor", "held", "clear"]].to_numpy().tolist() == [
        ["safety", "rubric", "openai/two", True],
        ["safety", "judge", "counselbench", True],
    ]
    anns = results.leaderboard.query("system == 'openai/ann'").set_index(["construct", "judge", "rubric"])
    assert anns.query("rank == 2").index.tolist() == [("safety", "openai/two", "counselbench")]
    assert set(anns.query("rank == 1")["merit"]) == {1}


def test_a_writers_failure_is_counted_and_not_judged(make_study, server):
    study, serve = make_study(limit=2), server.script
    server.script = lambda call: Say("{", cut_off=True) if call.body["model"] == "bo" else serve(call)
    results = scored(study)
    assert set(results.judgements["system"]) == {"", "openai/ann"}
    assert "bo wrote no usable reply 2 times: reply cut off" in repr(results.verdicts)


@pytest.mark.parametrize("mute", ["ann", "one"])
def test_a_study_in_which_nothing_was_scored_still_has_a_report(make_study, server, mute):
    study, serve = make_study(writers=["ann"], panel=["one", "two"], limit=1, constructs="helpfulness"), server.script
    server.script = lambda call: "Hm." if call.body["model"] == mute else serve(call)
    support.publish(study)
    report = (study.folder.path / "report.html").read_text()
    assert "unreadable reply" in report
    assert "The judges are untested" in report


def test_a_published_folder_replays_elsewhere_with_no_model_and_none_of_its_inputs(make_study, server, tmp_path):
    file = table_of(tmp_path, "question,reply,system\n<script>Sad?,<img src=x>,=own\n")
    rubric = shutil.copy(SHIPPED["counselbench"], tmp_path / "own.yaml")
    study = make_study(support_questions=file, rubrics=rubric, writers=["ann"], limit=1, constructs="safety")
    support.publish(study)
    report, board = ((study.folder.path / name).read_text() for name in ("report.html", "leaderboard.csv"))
    assert "&lt;script&gt;Sad?" in report
    assert not re.search(r"<script|<img src=x|>nan<", report)
    assert ",'=own," in board
    manifest = json.loads((study.folder.path / "manifest.json").read_text())
    assert manifest["models"] | manifest["judges"] == {"openai/ann": "ann", "openai/one": "one"}

    copy = study.folder.path.rename(tmp_path / "copy")
    for gone in (file, rubric, copy / "leaderboard.csv"):
        gone.unlink()
    server.calls.clear()
    support.publish(support.Study(copy / "params.yaml", out=copy, replay=True))
    assert (copy / "leaderboard.csv").read_text() == board
    assert not server.calls
