"""Configured instances, and a user's own metrics and figures."""

import dspy
import matplotlib.pyplot as plt
import numpy as np
import pytest
from support.finished import finished

import balmslab
from balmslab import Prediction, Results, Run, System, UserError
from balmslab.agents.health_llm import HealthLLM
from balmslab.baselines.ridge import Ridge

SCALE = balmslab.Scale(min=1, max=5)


class Constant(System):
    def __init__(self, answer, name=None):
        self.answer, self.name, self.folds = answer, name, 0

    def fit(self, training):
        self.folds += 1

    def predict(self, case):
        return Prediction(self.answer, estimate=self.folds)


def mae(labels):
    return 0


def answers(table):
    return table.groupby("system", sort=False)["prediction"].unique().map(list).to_dict()


def test_each_instance_is_a_row_and_each_fold_has_a_copy(make_run):
    given = [Constant(1), Constant(2), Constant(5, name="highest")]
    table = make_run(baselines=given).predict_baselines().query("system != 'median'")
    assert answers(table) == {"Constant #1": [1], "Constant #2": [2], "highest": [5]}
    assert set(table["estimate"]) == {1}
    assert given[0].folds == 0


def test_an_instance_that_is_set_otherwise_runs_again_and_compare_says_so(make_run, tmp_path):
    run = make_run(agents=[], baselines=(system := Constant(1)))
    finished(run)
    system.answer = 4
    assert answers(balmslab.load(finished(run)).predictions)["Constant"] == [4]
    (change,) = balmslab.compare(next(tmp_path.glob("run/earlier/*")), tmp_path / "run").changes
    assert (change.kind, change.subject) == ("code", "Constant")


def test_an_instance_of_a_built_in_class_gives_its_numbers(make_run):
    table = make_run(baselines=["ridge", Ridge(sensors=False)]).predict_baselines()
    own, control = (table.query(rows)["estimate"].tolist() for rows in ("system == 'Ridge'", "variant == 'no_sensors'"))
    assert own == control


def test_an_agent_instance_keeps_its_own_instructions_and_chain_of_thought(make_run, server):
    agent = HealthLLM(SCALE, cot=True)
    agent.answer.signature = agent.answer.signature.with_instructions("Be brief.")
    run = make_run(agents=agent, cot=[False, True], probes=1)
    assert run.predict_agents().groupby(["system", "cot"]).size().to_dict() == {("HealthLLM", True): 5}
    run.audit()
    assert ["Be brief." in call.text for call in server.calls] == [True] * 5


def test_any_agent_can_name_its_baselines_and_have_a_control_with_no_model(make_run, server):
    class Blend(dspy.Module):
        baselines = ("mean",)

        def __init__(self, scale):
            self.inner = HealthLLM(scale)

        def drop_model(self):
            self.inner = None

        def forward(self, case):
            return self.inner(case=case) if self.inner else dspy.Prediction(score=3)

    run = make_run(agents=Blend)
    run.predict_agents()
    cells = set(run.predictions()[["system", "variant"]].itertuples(index=False, name=None))
    assert cells == {("mean", ""), ("median", ""), ("Blend", ""), ("Blend", "no_model")}
    assert len(server.calls) == 5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"baselines": Constant(1, name="median")}, "listed as median"),
        ({"baselines": [3]}, "`baselines`"),
        ({"baselines": HealthLLM(SCALE)}, "subclass of balmslab.System"),
        ({"agents": Constant(1)}, "subclass of dspy.Module"),
        ({"agents": HealthLLM(SCALE), "variants": "paper_scale"}, "no paper_scale variant"),
        ({"metrics": "rmse"}, "Unknown metric 'rmse'"),
        ({"metrics": lambda truth: 0}, "Unknown argument of a metric 'truth'"),
        ({"metrics": mae}, "has a column mae"),
    ],
)
def test_a_mistake_is_named(make_run, keys, message):
    with pytest.raises(UserError, match=message):
        finished(make_run(**keys))


def test_a_folder_does_not_replay_an_instance_as_its_bare_class(make_run):
    folder = finished(make_run(agents=[], baselines=Constant(2)))
    with pytest.raises(UserError, match="Constant was passed from Python"):
        Results(Run(folder / "params.yaml", out=folder, replay=True))


def test_a_metric_and_a_figure_are_one_function_each(make_run):
    def rmse(labels, predictions):
        return np.sqrt(np.mean((labels - predictions) ** 2))

    def labels(results):
        return results.predictions["label"].plot.hist()

    results = balmslab.publish(run := make_run(agents=[], baselines=Constant(5), metrics=rmse, figures=labels))
    expected = np.sqrt(((run.cases[0].table["label"] - 5) ** 2).mean())
    for board in (results.leaderboard, balmslab.load(run.folder.path).leaderboard):
        assert board.set_index("system").loc["Constant", "rmse"] == pytest.approx(expected, rel=1e-5)
    report = (run.folder.path / "report.html").read_text()
    assert all(part in report for part in (">rmse</th>", f">{expected:.3f}</td>", 'alt="own labels"'))
    assert (run.folder.path / "figures" / "own_labels.png").exists()
    assert not plt.get_fignums()
