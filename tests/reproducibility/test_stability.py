"""Stability, with a scripted model whose answers depend on one source at a time."""

import zlib

import pytest
from support.server import follow_schema

from balmslab import Results, publish
from balmslab.agents.variants import PARAPHRASES, shown
from balmslab.agents.wording import describe_task
from balmslab.backbones.engine import own_seed
from balmslab.reproducibility.figures import repeats, variance
from balmslab.reproducibility.stability import stability

REPEATED = {"variants": ["plain", "paraphrase_1", "paraphrase_2", "other_person"], "replicates": 2}


def of(run, metric):
    run.predict_agents()
    run.audit()
    found = stability(Results(run))
    return found, found.sources[found.sources["metric"] == metric].set_index("source")


@pytest.mark.parametrize(
    ("source", "score"),
    [
        ("case", lambda call: 1 + zlib.crc32(call.text.partition("Window:\n")[2].encode()) % 5),
        ("wording", lambda call: 5 if "How did" in call.text else 1),
        ("replicate", lambda call: 1 + 2 * own_seed(call.body["seed"], call.body["messages"])),
    ],
)
def test_the_one_source_that_matters_gets_all_the_variance(make_run, server, source, score):
    server.script = lambda call: {"score": score(call)}
    found, answers = of(make_run(**REPEATED), "answer")
    assert answers["levels"].to_dict() == {"case": 5, "wording": 3, "replicate": 2}
    assert answers["share"].to_dict() == {each: float(each == source) for each in answers.index}
    expected = {"case": (0, 0), "wording": (4 / 3**0.5, 0), "replicate": (0, 2**0.5)}[source]
    assert answers["sd_of_mean"].iloc[1:].tolist() == pytest.approx(expected, abs=1e-6)
    assert "5 cases, 3 wordings and 2 replicates." in repr(found)
    assert len(found.repeats) == 6


def test_a_lenient_judge_is_a_source_of_the_judged_scores_alone(make_run, server):
    def script(call):
        lenient = call.body["model"] == "lenient"
        return follow_schema(call) | {name: 2 + 2 * lenient for name in call.fields if name.endswith("_score")}

    server.script = script
    judges = [server.backbone | {"model": f"openai/{name}"} for name in ("strict", "lenient")]
    run = make_run(cot=True, replicates=2, judges=judges, rubrics="counselbench", constructs="empathy")
    found, empathy = of(run, "counselbench.empathy")
    assert empathy["share"].to_dict() == {"case": 0, "replicate": 0, "judge": 1}
    assert set(found.sources.query("source == 'judge'")["metric"]) == {"counselbench.empathy"}
    assert [text.get_text() for text in variance(Results(run)).legends[0].get_texts()] == ["case", "replicate", "judge"]


def test_an_agent_with_one_answer_has_no_shares_and_a_failure_is_no_answer(make_run, server):
    server.script = lambda call: "no" if zlib.crc32(call.text.encode()) % 5 == 0 else {"score": 2}
    found, answers = of(make_run(**REPEATED), "answer")
    assert found.repeats["n_failed"].any()
    assert answers["share"].isna().all()
    assert "never varies" in repr(found)


def test_a_run_without_repeats_says_how_to_get_some(make_run):
    for run in (make_run(), make_run(agents=[])):
        found, _ = of(run, "mae")
        assert (bool(found), variance(Results(run)), repeats(Results(run))) == (False, None, None)
        assert "Nothing was repeated" in repr(found)


def test_each_paraphrase_states_the_item_and_the_scale_in_its_own_words(make_run):
    (cases,) = make_run().cases
    tasks = {describe_task(shown(cases, 0, variant, 0)) for variant in ("", *PARAPHRASES)}
    assert len(tasks) == 1 + len(PARAPHRASES)
    assert all("stress" in task and str(cases[0].scale) in task for task in tasks)


def test_the_report_has_a_section_on_stability(make_run):
    run = make_run(replicates=2)
    run.predict_agents()
    publish(run)
    assert "5 cases and 2 replicates." in (run.folder.path / "report.html").read_text()
    assert (run.folder.path / "figures" / "variance.png").exists()
