"""A recorded backbone beside a live one, as the quickstart has."""

import pytest
from support.finished import published
from support.server import ScriptedServer

from balmslab import Results, Run, UserError
from balmslab.backbones import weights


@pytest.fixture
def beside(make_run, server, tmp_path):
    """Gives a run whose second backbone was recorded from a server that has since gone."""
    with ScriptedServer() as gone:
        other = gone.backbone | {"model": "openai/other"}
        (lender := make_run(backbones=[other], out=tmp_path / "lender")).predict_agents()
    both = {"backbones": [server.backbone, other | {"recorded": True}], "replies_from": lender.folder.journal}
    return lambda **keys: make_run(**both | keys)


def test_its_rows_are_marked_and_cost_nothing(beside, server):
    assert beside().estimate()["calls"].tolist() == [5, 0]
    beside().predict_agents()
    assert "openai/other, recorded" in set(published(beside()).leaderboard["backbone"])
    assert len(server.calls) == 5


@pytest.mark.parametrize("keys", [{"limit": 6}, {"lookback": 4}, {"agents": ["health_llm", "phia"], "max_steps": 1}])
def test_it_is_left_out_of_a_run_that_it_does_not_cover(beside, server, capsys, keys):
    (run := beside(probes=1, **keys)).predict_agents()
    run.audit()
    assert set(Results(run).leaderboard["backbone"]) == {"", server.backbone["model"]}
    assert "openai/other is left out" in capsys.readouterr().err


def test_it_cannot_stand_alone(make_run):
    with pytest.raises(UserError, match="beside a live one"):
        make_run(backbones=[{"model": "openai/other", "recorded": True}])


def test_the_quickstarts_recording_covers_it_and_has_true_and_false_claims(tmp_path, server, monkeypatch):
    monkeypatch.setattr(weights, "locate", lambda name: pytest.fail(f"{name} would be downloaded"))
    recorded = Run("params/quickstart.yaml").params.backbones[1]
    run = Run("params/quickstart.yaml", backbones=[server.backbone, recorded], baselines=[], out=tmp_path)
    run.predict_agents()
    claims = Results(run).audit.claims
    assert {"supported", "wrong_day"} <= set(claims["verdict"][claims["backbone"].str.endswith("recorded")])
