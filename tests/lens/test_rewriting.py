import pytest
from support.server import follow_schema

from balmslab import UserError
from balmslab.judges.judge import Grade
from balmslab.lens.predicting import LensStudy
from balmslab.lens.rewriting import gate_tier, objection
from balmslab.report.lens import LensResults
from balmslab.study.context import Context

METRICS = [metric.name for metric in gate_tier().metrics]


def graded(usual=5, **scores):
    return [Grade(name, score=scores.get(name, usual)) for name in METRICS]


@pytest.mark.parametrize(
    ("panel", "why"),
    [
        ([graded(4), graded(4)], ""),
        ([graded(4), graded(4, fluency=3)], "the total is under 20"),
        ([graded(5), graded(4, fluency=1, coverage=1, confidence=1)], ""),
        ([graded(5, confidence=1), graded(4, fluency=1, coverage=1, confidence=5)], "the total is under 20"),
        ([graded(), graded(), graded(hallucination=3, confidence=1)], "hallucination is under the floor"),
        ([graded(), graded(factual_alignment=3)], "factual alignment is under the floor"),
        ([graded(), graded(), graded(None)], ""),
        ([graded(), graded(None), graded(None)], "fewer than 2 judges gave usable scores"),
    ],
)
def test_the_gate(panel, why):
    assert objection(panel) == why


@pytest.fixture
def study(shapes_run, server):
    def make(**keys):
        judges = [server.backbone | {"model": f"openai/judge{number}"} for number in (1, 2)]
        run = shapes_run(**({"sim_people": 4, "lens_rewriter": server.backbone, "judges": judges} | keys))
        run.ingest()
        return LensStudy(Context(run), run.cases[0])

    return make


def rewriter_and_judges(call):
    """The rewriter softens what is severe and invents a cause for what is moderate. The judges notice the second."""
    if "rewording" in call.fields:
        text = call.text.rpartition("Note:\n")[2].replace("were", "seemed").replace("severe", "mild")
        return {"rewording": text + " It was their job." * ("moderate" in text)}
    scores = {name: 5 for name in call.fields if name.endswith("_score")}
    return follow_schema(call) | scores | {"hallucination_score": 1 if "their job" in call.text else 5}


def test_only_a_faithful_rewording_replaces_its_template(study, server):
    server.script = rewriter_and_judges
    made = study()
    for pair in made.pairs:
        assert pair.rewritten == (bool(pair.bands) and max(pair.bands.values()) < 2) == ("seemed" in pair.answer)
    assert set(made.rewrites["objection"]) == {
        "",
        "it does not state the same bands",
        "hallucination is under the floor",
    }
    server.calls.clear()
    assert [pair.answer for pair in study(replay=True).pairs] == [pair.answer for pair in made.pairs]
    assert not server.calls


def test_an_unusable_rewording_keeps_the_template(study, server):
    server.script = lambda call: "no JSON here"
    assert not any(pair.rewritten for pair in study().pairs)


def test_a_rewriter_needs_a_panel(study, server):
    with pytest.raises(UserError, match="at least 2 `judges`"):
        study(judges=[server.backbone]).pairs  # noqa: B018
    assert not server.calls


@pytest.mark.parametrize("look", [LensResults.plot_case, lambda lens: lens.tokens])
def test_no_rewording_is_journalled_in_a_folder_that_is_not_the_runs(lens_run, server, tmp_path, look):
    judges = [server.backbone | {"model": f"openai/judge{number}"} for number in (1, 2)]
    (notes := tmp_path / "run" / "notes.txt").parent.mkdir()
    notes.touch()
    with pytest.raises(UserError, match="has its own files"):
        look(LensResults(lens_run(lens_rewriter=server.backbone, judges=judges)))
    assert list(notes.parent.iterdir()) == [notes]
