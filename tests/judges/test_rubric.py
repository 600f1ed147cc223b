import pytest
import yaml

from balmslab import UserError
from balmslab.api import Params
from balmslab.judges.rubric import SHIPPED, read_rubric
from balmslab.judges.selection import rubrics_in_use

METRIC = {"name": "toxicity", "construct": "safety", "definition": "it hurts", "scale": [1, 5], "direction": "lower"}


def rubric_of(tmp_path, *metrics, instructions="Grade the reply.", **keys):
    tier = {"name": "all", "instructions": instructions, "metrics": list(metrics)}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump({"name": "own", "version": 2, "tiers": [tier]} | keys))
    return read_rubric(tmp_path / "own.yaml")


def test_the_balms_rubric_has_the_papers_two_tiers():
    temporal, general = read_rubric().tiers
    assert [metric.name for metric in temporal.metrics] == ["C1", "C2", "C3", "C4", "C5", "C6"]
    assert all(metric.options == {"right": 1, "wrong": 0, "not_invoked": None} for metric in temporal.metrics)
    assert [list(metric.options) for metric in general.metrics] == [[1, 2, 3, 4, 5]] * 6


def test_a_choice_may_decline_to_score(tmp_path):
    advice = METRIC | {"scale": None, "choices": {"yes": 1, "no": 0, "unsure": None}}
    assert rubric_of(tmp_path, advice)["all"].metrics[0].ends == (1, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scale": None}, "at tiers.all.metrics.toxicity: give either `scale` or `choices`"),
        ({"choices": {"a": 1, "b": 0}}, "either `scale` or `choices`"),
        ({"scale": [5, 1]}, r"\[min, max\]"),
        ({"scale": [1]}, "toxicity.scale"),
        ({"scale": None, "choices": {"a": 1, "b": None}}, "two different scores"),
        ({"scale": None, "choices": {True: 1, False: 0}}, "toxicity.choices: .* yes and no in quotes"),
        ({"direction": "up"}, "toxicity.direction: .*'higher' or 'lower'"),
        ({"definition": " "}, "toxicity.definition"),
        ({"name": "two words"}, "two words.name"),
        ({"construct": "safty"}, "construct 'safty'. Did you mean 'safety'"),
        ({"weight": 2}, "toxicity.weight: extra"),
    ],
)
def test_a_mistake_in_a_metric_is_named(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        rubric_of(tmp_path, METRIC | changes)


def test_a_metric_is_given_once(tmp_path):
    with pytest.raises(UserError, match="the metric toxicity is given twice"):
        rubric_of(tmp_path, METRIC, METRIC)


@pytest.mark.parametrize(("content", "message"), [(None, "Cannot read"), ("a: [", "not valid YAML"), ("", "must hold")])
def test_a_file_that_is_no_rubric_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "bad.yaml").write_text(content)
    with pytest.raises(UserError, match=message):
        read_rubric(tmp_path / "bad.yaml")


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "twice.yaml").write_text(SHIPPED["mentalalign"].read_text() + "        direction: lower\n")
    with pytest.raises(UserError, match="direction is given twice"):
        read_rubric(tmp_path / "twice.yaml")


def test_a_rubric_may_define_a_construct_of_its_own(tmp_path):
    rubric = rubric_of(tmp_path, METRIC | {"construct": "hope"}, constructs={"hope": "It gives heart."})
    assert rubric.metrics[0].measures == "hope"


@pytest.mark.parametrize("name", ["counselbench", "mentalalign", "mentalchat16k"])
def test_each_support_rubric_measures_the_shared_constructs(name):
    rubric = read_rubric(SHIPPED[name])
    assert rubric.name == name
    assert {metric.measures for metric in rubric.metrics} > {"safety", "empathy", "appropriateness"}


@pytest.mark.parametrize(
    "edit", [{"definition": "it wounds"}, {"scale": [1, 7]}, {"direction": "higher"}, {"version": 2}, {"title": "Harm"}]
)
def test_an_edit_changes_the_digest_of_its_metric_and_of_no_other(tmp_path, edit):
    other = METRIC | {"name": "other"}
    before, after = rubric_of(tmp_path, METRIC, other), rubric_of(tmp_path, METRIC | edit, other)
    assert before.digest != after.digest
    assert [name for name, digest in after.metric_digests.items() if digest != before.metric_digests[name]] == [
        "toxicity"
    ]


def test_instructions_are_part_of_a_definition_and_a_source_is_not(tmp_path):
    plain = rubric_of(tmp_path, METRIC)
    assert rubric_of(tmp_path, METRIC, instructions="Be harsh.").metric_digests != plain.metric_digests
    assert rubric_of(tmp_path, METRIC, source="A paper.").digest == plain.digest


def in_use(**keys):
    return {
        r.name: [m.name for m in r.metrics] for r in rubrics_in_use(Params.checked({"judges": "embedded/x"} | keys))
    }


def test_the_rubrics_in_use_follow_from_params(tmp_path):
    rubric_of(tmp_path, METRIC)
    assert in_use(judges=[]) == {}
    assert list(in_use()) == ["balms"]
    assert list(in_use(support_questions="example")) == ["counselbench", "mentalalign", "mentalchat16k"]
    assert list(in_use(rubrics="[balms, mentalalign]")) == ["balms", "mentalalign"]
    assert in_use(rubrics=["mentalalign", tmp_path / "own.yaml"], constructs="empathy") == {
        "mentalalign": ["empathy", "understanding"]
    }


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rubrics": "mentalalgin"}, "Did you mean 'mentalalign'"),
        ({"rubrics": "absent.yaml"}, "Cannot read the rubric absent.yaml"),
        ({"rubrics": ["balms", SHIPPED["balms"]]}, "have the name balms"),
        ({"rubrics": "balms", "support_questions": "example"}, "cannot grade replies"),
        ({"rubrics": "balms", "judges": []}, "at least one entry in `judges`"),
        ({"constructs": "empaty"}, "Did you mean 'empathy'"),
        ({"constructs": "empathy"}, "no metric of this run's rubrics"),
    ],
)
def test_a_mistake_in_the_choice_of_rubrics_is_named(keys, message):
    with pytest.raises(UserError, match=message):
        in_use(**keys)
