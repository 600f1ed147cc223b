"""Horizons, several targets, subgroups, comparisons and planning."""

import numpy as np
import pandas as pd
import pytest
from support import command
from support.planted import planted, run_on
from support.server import ScriptedServer

import balmslab
from balmslab import Results, Run, UserError, describe_person, describe_window
from balmslab.stats.power import people_needed, variance_components
from balmslab.stats.scores import mean_score


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    keys = {"target": ["stress", "low_day"], "horizon": [0, 7], "subgroups": ["gender", "age"], "sim_days": 40}
    with ScriptedServer() as server:
        keys |= {"agents": "health_llm", "cot": [False, True], "backbones": server.backbone, "limit": 12}
        run = Run(out=tmp_path_factory.mktemp("run"), baselines="ridge", **keys)
        run.predict_agents()
    return balmslab.publish(run)


def test_a_forecast_sees_neither_sensors_nor_reports_after_its_cutoff():
    now, ahead = (cases[20] for cases in Run(sim_people=1, inputs="sensors+history+mood", horizon=[0, 3]).cases)
    assert (ahead.date, ahead.cutoff) == (now.date, now.cutoff - pd.Timedelta(days=3))
    assert ahead.dates[-1] == now.dates[-4] >= ahead.history.dates[-1]
    assert ahead.past["steps"].iloc[:-1].equals(now.past["steps"].iloc[:-4])
    assert np.isnan([ahead.window["steps"].iloc[-1], ahead.items["mood"]]).all()
    assert f"The target day is day 17, {now.date:%A %Y-%m-%d}." in describe_window(ahead)


def test_a_signal_that_lags_two_days_is_found_up_to_two_days_ahead(tmp_path):
    board = Results(run_on(planted("lagged", 0, days=40)[0], tmp_path, horizon=[1, 2, 7])).leaderboard
    assert board.query("system == 'ridge' and verdict == 'better'")["horizon"].tolist() == [1, 2]


def test_each_target_scores_as_it_does_alone_and_is_corrected_for_the_others(published, tmp_path):
    alone = Results(Run(out=tmp_path, baselines="ridge", target="low_day", sim_days=40)).leaderboard.iloc[0]
    board = published.leaderboard.query("samples == 'all' and system == 'ridge' and variant == '' and horizon == 0")
    among = board.set_index("target").loc["low_day"]
    assert board["metric"].tolist() == ["mae", "auroc"]
    assert (among["auroc"], among["sensor_gain_p"]) == (alone["auroc"], alone["sensor_gain_p"])
    assert among["sensor_gain_p_holm"] >= 3 * alone["sensor_gain_p_holm"]


def test_each_target_of_a_table_has_its_own_scale_and_none_is_a_sensor(tmp_path):
    table = planted("noise", 0, people=3, days=9)[1][["participant", "date", "stress"]]
    table.assign(steps=np.arange(27) * 99 + 900, craving=np.arange(27) * 3).to_csv(tmp_path / "study.csv", index=False)
    keys = {"dataset": "table", "data": tmp_path / "study.csv", "target": ["stress", "craving"], "scale": [1, 5]}
    with pytest.raises(UserError, match="craving"):
        Run(**keys).read()
    run = Run(**keys, items={"craving": [0, 100]}, out=tmp_path / "run")
    assert list(run.ingest().channels) == ["steps"]
    assert {target: scale.max for target, scale in run.scales.items()} == {"stress": 5, "craving": 100}


def test_groups_divide_the_cases_and_count_their_people(published):
    board, table = (t.query("samples == 'all' and is_comparator") for t in (published.leaderboard, published.subgroups))
    assert list(table) == ["by", "group", *board]
    own = table.query("target == 'stress' and horizon == 0")
    assert own.groupby("by")["n"].sum().to_dict() == dict.fromkeys(
        ["age", "earlier_reports", "gender"], board["n"].iloc[0]
    )
    assert own.query("by == 'age'")["n_participants"].sum() == 12
    first = (
        published.predictions.query("system == 'median' and target == 'stress' and horizon == 0")
        .groupby("participant")
        .head(1)
    )
    assert own.iloc[0][["group", "n", "mae"]].tolist() == [
        "0",
        12,
        pytest.approx((first["label"] - first["prediction"]).abs().mean()),
    ]


def test_a_column_of_subgroups_reaches_no_system_even_from_a_saved_cube(tmp_path):
    table = planted("noise", 0, people=6, days=9)[1][["participant", "date", "stress"]]
    table = table.assign(steps=np.arange(54) * 99 + 900, age=30, diagnosis=np.repeat(["MDD", "none"], 27))
    table.to_csv(tmp_path / "study.csv", index=False)
    keys = {"dataset": "table", "data": tmp_path / "study.csv", "target": "stress", "scale": [1, 5]}
    results = balmslab.publish(Run(**keys, subgroups="diagnosis", baselines=[], out=tmp_path / "run"))
    assert results.subgroups.query("by == 'diagnosis'")["group"].tolist() == ["MDD", "none"]
    for run in (results.run, Run(dataset="cube", data=tmp_path / "run" / "cube.nc")):
        assert describe_person(run.cases[0][0]) == "age 30"
    with pytest.raises(UserError, match="diagnosis"):
        Run(dataset="cube", data=tmp_path / "run" / "cube.nc", subgroups="diagnosi").check()


def test_each_pair_is_compared_once_on_the_cases_that_both_have(published):
    pairs = published.comparisons.query("target == 'stress' and horizon == 0").set_index(["a", "b"])
    ridge = published.leaderboard.query("system == 'ridge' and variant == ''").iloc[0]
    assert sorted(pairs["n"]) == [12] * 5 + [ridge["n"]]
    row = pairs.loc["ridge", "median"]
    assert [-row["difference"], -row["difference_low"], row["p"]] == pytest.approx(
        ridge[["lift", "lift_high", "lift_p"]].tolist()
    )
    assert row["p_holm"] > row["p"]


def test_the_report_answers_each_question_and_the_folder_keeps_the_tables(published):
    folder = published.run.folder.path
    page, loaded = (folder / "report.html").read_text(), balmslab.load(folder)
    for sentence in (
        "the sensors help for stress and low_day",
        "By days ahead",
        "By earlier reports",
        "By gender",
        "No agent is shown to beat another",
        "To detect a gain of",
    ):
        assert sentence in page
    assert {"targets", "horizon", "cold_start", "subgroups", "comparisons", "planning"} <= loaded.figures.keys()
    assert [each.comparator for each in loaded.verdicts] == [each.comparator for each in published.verdicts]
    for name in ("subgroups", "comparisons"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(published, name), check_dtype=False, rtol=1e-4)


def test_a_study_of_the_planned_size_finds_the_gain_four_times_in_five():
    rng = np.random.default_rng(0)

    def differences(people, each, gain=0.0):
        person = np.repeat(np.arange(people), each)
        return gain + rng.normal(0, 0.1, people)[person] + rng.normal(0, 0.5, len(person)), person

    between, within = variance_components(*differences(400, 30))
    people = people_needed(0.08, between + within / 14)
    assert 0.72 < np.mean([mean_score(*differences(people, 14, 0.08)).estimate.low > 0 for _ in range(400)]) < 0.88


def test_a_smaller_gain_takes_more_people(published):
    large, small = (published.plan(gain).query("name == 'ridge'").iloc[0] for gain in (0.1, 0.05))
    assert small["people"] == pytest.approx(4 * large["people"], rel=0.05)
    assert "cases_each,people,cases" in command.balmslab(published.run.folder.path, "plan", ".", "--gain", 0.1).stdout
    with pytest.raises(UserError, match="above 0"):
        published.plan(0)
