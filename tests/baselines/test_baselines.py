from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.arima.estimators.hannan_rissanen import hannan_rissanen
from statsmodels.tsa.arima.model import ARIMA

from balmslab import Results, Run
from balmslab.baselines import arima
from balmslab.baselines.simple import Last, PersonMedian
from balmslab.cases.case import History
from balmslab.cases.folds import folds


def scores(tmp_path, **keys):
    run = Run(out=tmp_path, **keys)
    return Results(run).leaderboard.query("variant == '' and samples == 'all'").set_index("system")


def predict(system, labels):
    (cases,) = Run(sim_people=3, sim_days=10, inputs="sensors+history").cases
    system.fit(next(folds(cases)).training)
    dates = cases[0].date.to_datetime64() - np.arange(len(labels), 0, -1).astype("timedelta64[D]")
    return system.predict(replace(cases[0], history=History(dates, np.array(labels, dtype=float), {})))


def test_history_baselines_use_the_persons_own_reports():
    assert (predict(Last(), [1, 1, 5]).value, predict(PersonMedian(), [1, 1, 5]).value) == (5, 1)
    assert "no earlier report" in predict(Last(), []).fallback


@pytest.mark.parametrize(("labels", "why"), [([], "no earlier"), ([2, 4], "under 10"), ([4] * 30, "not varied")])
def test_arima_says_when_something_stood_in_for_it(labels, why, capfd):
    prediction = predict(arima.Arima(), labels)
    assert why in prediction.fallback
    assert prediction.value in (3, 4)
    assert capfd.readouterr().err == ""


def test_arima_follows_an_alternating_series_that_the_last_report_gets_wrong():
    labels = np.tile([1, 4], 20) + np.random.default_rng(0).integers(0, 2, 40)
    assert predict(arima.Arima(), labels).value < 3


def test_the_fit_and_the_forecasts_are_those_of_statsmodels():
    rng, counts = np.random.default_rng(0), np.array([12, 30, 58])
    series = np.array([3 + np.convolve(rng.normal(size=60), [0.5, 0.4, 0.3], "valid") for _ in counts])
    series *= np.arange(58) < counts[:, None]
    for labels, count, ours in zip(series, counts, arima.hannan_rissanen(series, counts), strict=True):
        theirs, _ = hannan_rissanen(labels[:count], ar_order=1, ma_order=1, unbiased=False)
        assert ours == pytest.approx([theirs.ar_params[0], theirs.ma_params[0]])
    fit = ARIMA(series[-1], order=(1, 0, 1)).fit()
    forecasts = arima.forecast(series[[-1] * 3], counts[[-1] * 3], np.array([1, 2, 3]), *fit.params[1:3])
    assert forecasts == pytest.approx(fit.forecast(3), abs=1e-3)


def test_maximum_likelihood_is_statsmodels_own_fit():
    labels = np.tile([1, 4], 20) + np.random.default_rng(0).integers(0, 2, 40)
    expected = ARIMA(labels, order=(1, 0, 1)).fit().forecast()[0]
    assert predict(arima.MaximumLikelihoodArima(), labels).estimate == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_ridge_shows_a_lift_when_the_effect_is_strong_and_none_when_it_is_zero(tmp_path, seed):
    strong, zero = (scores(tmp_path, baselines="ridge", sim_effect=e, seed=seed).loc["ridge"] for e in (1.5, 0))
    assert strong["verdict"] == "better"
    assert strong["sensor_gain_low"] > 0
    assert strong["mae"] > strong["mae_best"]
    assert zero["verdict"] != "better"
    assert not zero["sensor_gain_low"] > 0


@pytest.mark.parametrize(("target", "people"), [("anxiety", 1), ("low_day", 2), ("stress", 4)])
def test_every_baseline_but_the_mean_answers_on_the_scale(tmp_path, target, people):
    run = Run(out=tmp_path, target=target, sim_people=people, sim_days=30, inputs="sensors+history+mood")
    predictions = run.predict_baselines()
    assert run.scale.holds(predictions.query("system != 'mean'")["prediction"]).all()
    assert set(predictions.groupby(["system", "variant"]).size()) == {len(run.cases[0])}


def test_the_comparator_runs_unasked_and_history_baselines_only_with_history(tmp_path):
    assert set(scores(tmp_path, baselines="last", sim_days=10).index) == {"median"}


def test_pmdata_gives_the_papers_samples_and_the_reference_scores(tmp_path, real_data):
    keys = {"data": real_data("pmdata"), "agents": [], "inputs": "sensors+history"}
    board = Results(Run("params/pmdata.yaml", out=tmp_path, **keys)).leaderboard.query("variant == ''")
    mae = board.set_index("system")["mae"]
    assert set(board["n"]) == {1448}
    assert (round(mae["mean"], 2), round(mae["median"], 3)) == (0.48, 0.434)
    assert mae["arima"] <= 0.42
