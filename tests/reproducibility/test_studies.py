"""Two studies of support replies. The scripted judge likes the replies of one writer."""

import itertools
import json
from unittest import mock

import pytest
from support.server import Say, follow_schema

from balmslab import UserError
from balmslab.reproducibility.comparison import compare
from balmslab.support import publishing
from balmslab.support.study import Study


@pytest.fixture
def studied(server, tmp_path):
    numbers = itertools.count()

    def make(favourite="ann", writers=("ann", "bo"), **keys):
        def serve(call):
            name, text = call.body["model"], call.text.splitlines()[-1]
            if "reply" in call.fields:
                return {"reply": f"{name} says: {text}"}
            score = 4 + len(text) % 2 if text.startswith(f'"{favourite}') else 1
            scores = {field: score for field in call.fields if field.endswith("_score")}
            return Say(json.dumps(follow_schema(call) | scores), model=f"likes-{favourite}")

        server.script = serve
        backbones, judges = (
            [server.backbone | {"model": f"openai/{n}"} for n in each] for each in (writers, ["judge"])
        )
        usual = {"support_questions": "example", "limit": 6, "rubrics": "counselbench", "constructs": "empathy"}
        study = Study(
            **usual | {"backbones": backbones, "judges": judges, "out": tmp_path / f"s{next(numbers)}"} | keys
        )
        with mock.patch.object(publishing, "_render", return_value={}):
            publishing.publish(study)
        return study.folder.path

    return make


def named(comparison):
    return [(change.kind, change.subject) for change in comparison.changes]


def test_a_new_judge_behind_the_same_name_reverses_the_ranking(studied):
    comparison = compare(studied("ann"), studied("bo"))
    assert named(comparison) == [("model", "openai/judge")]
    assert comparison.differences["flipped"].tolist() == [1, 1]
    assert comparison.rankings[0].firm == [("openai/ann", "openai/bo")]
    assert "Beyond noise in both runs: openai/bo overtook openai/ann." in repr(comparison)


def test_one_writer_is_paired_with_another_and_edited_instructions_are_a_prompt(studied):
    comparison = compare(studied(writers=["ann"]), studied(writers=["bo"], support_instructions="Be brief.", limit=7))
    assert set(named(comparison)) == {("prompt", "support_instructions"), ("params", "backbones"), ("params", "limit")}
    (row,) = comparison.differences.itertuples()
    assert (row.n, row.b, row.touched_by) == (6, 1, "prompt, system")


def test_an_edited_table_of_questions(studied, tmp_path, done):
    table, folders = tmp_path / "questions.csv", []
    for rows in ("1,Sad?,Rest.\n2,Tired?,Sleep.\n3,Cross?,Walk.", "1,So sad?,Rest.\n2,Tired?,Nap."):
        table.write_text(f"id,question,reply\n{rows}\n")
        folders.append(studied(support_questions=table, writers=[]))
    (change,) = compare(*folders).changes
    assert (change.kind, change.detail.split("; ")) == (
        "data",
        ["the text of 1 question changed", "the given replies to 1 question changed", "only A has 1 question"],
    )
    with pytest.raises(UserError, match="s0 is a study of support replies and"):
        compare(done(agents=[]), folders[0])
