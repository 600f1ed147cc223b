"""scikit-learn's estimators, boosting and Chronos, and the control that each reader of sensors gets."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.planted import planted, run_on

import balmslab
from balmslab import Results, Run, UserError
from balmslab.baselines.chronos import MODEL
from balmslab.baselines.personal import Personal


def board_of(kind, folder, *baselines, **keys):
    results = Results(run_on(planted(kind, 1, people=6, days=90)[0], folder, baselines=list(baselines), **keys))
    return results.leaderboard.set_index(["system", "variant"]), repr(results.verdicts)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("RidgeCV", "RidgeCV"),
        ("sklearn.linear_model.BayesianRidge", "BayesianRidge"),
        ("sklearn.linear_model:BayesianRidge", "BayesianRidge"),
        (make_pipeline(StandardScaler(), LogisticRegression(C=0.05)), "Pipeline"),
    ],
)
def test_an_estimator_is_taken_by_name_or_as_an_instance_and_gets_a_control(given, name, tmp_path):
    board, _ = board_of("same_day", tmp_path, given)
    assert board.loc[(name, ""), "sensor_gain"] > 0.03
    assert board.loc[(name, "no_sensors"), "verdict"] == ""


def test_an_estimators_settings_are_part_of_what_a_result_is_kept_by(tmp_path):
    errors = [
        board_of("same_day", tmp_path, KNeighborsRegressor(k))[0].loc["KNeighborsRegressor", "mae"] for k in (1, 30)
    ]
    assert errors[0][""] > errors[1][""]


def test_boosting_finds_a_threshold(tmp_path):
    assert board_of("threshold", tmp_path, "boosting")[0].loc[("boosting", ""), "sensor_gain"] > 0.1


def test_what_is_no_baseline_is_refused(tmp_path):
    with pytest.raises(UserError, match="Unknown baseline 'RandomForest'"):
        Run(baselines="RandomForest")
    with pytest.raises(UserError, match="scikit-learn estimator"):
        board_of("noise", tmp_path, "sklearn.preprocessing:StandardScaler")


class Rule(balmslab.System):
    def predict(self, case):
        sleep = case.past["sleep_minutes"]
        return balmslab.Prediction(float(case.scale.nearest(3 - np.nan_to_num(sleep.iloc[-1] - sleep.mean()) / 75)))


class Brittle(Rule):
    def predict(self, case):
        return super().predict(case) if case.recorded() else case.window["sleep_minutes"]


class Middle(balmslab.System):
    def predict(self, case):
        return balmslab.Prediction(3.0)


def test_a_users_baseline_gets_a_control_if_and_only_if_it_reads_sensors(tmp_path):
    board, text = board_of("same_day", tmp_path, Rule(), Middle(), Brittle(), Personal(), inputs="sensors+history")
    controlled = {system for system, variant in board.index if variant}
    assert controlled == {"Rule", "Brittle", "Personal", "personal"}
    assert board.loc[("Rule", "no_sensors"), "mae"] == board.loc[("Middle", ""), "mae"]
    assert "no test of whether the sensors help Brittle" in text


def test_chronos_forecasts_each_case_as_it_would_that_history_alone(tmp_path):
    chronos, torch = pytest.importorskip("chronos"), pytest.importorskip("torch")
    run = Run(out=tmp_path, baselines="chronos", inputs="sensors+history", target="anxiety", sim_people=2, sim_days=30)
    own = run.predict_baselines().query("system == 'chronos'")
    labels = torch.tensor(run.cases[0][9].history.labels, dtype=torch.float32)
    deciles, _ = chronos.BaseChronosPipeline.from_pretrained(MODEL).predict_quantiles(labels, prediction_length=1)
    assert own["estimate"].iloc[9] == pytest.approx(deciles.mean().item(), abs=0.01)
    assert (own["fallback"] != "").sum() == 6
