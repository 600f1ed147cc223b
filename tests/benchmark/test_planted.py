"""Verdicts find a planted signal, and stay quiet on noise. benchmarks/planted.py tries more seeds."""

import numpy as np
import pandas as pd
import pytest
from support.planted import FIVE, found, planted, run_on

import balmslab
from balmslab import Results, Scale, build_cube


def board_of(cube, folder, **keys):
    return Results(run_on(cube, folder, **keys)).leaderboard.set_index(["system", "variant"])


@pytest.mark.parametrize(
    "kind", ["same_day", "lagged", "lagged_5", "between_person", "threshold", "u_shaped", "rare_event"]
)
def test_a_planted_signal_is_found(kind, tmp_path):
    outcome = found(kind, 1000, tmp_path)
    assert (outcome["sensors_help"], outcome["better"]) == (True, True)


@pytest.mark.parametrize("kind", ["noise", "noise_rare"])
@pytest.mark.parametrize(("seed", "track"), [(1000, "sensors"), (1001, "sensors"), (1002, "sensors+history")])
def test_noise_is_not(kind, seed, track, tmp_path):
    assert not found(kind, seed, tmp_path, track)["sensors_help"]


def test_a_reading_shortly_before_each_of_four_reports_a_day_is_found(tmp_path):
    rng = np.random.default_rng(0)
    days = pd.MultiIndex.from_product([list("abcdefgh"), pd.date_range("2024-01-01", periods=20)])
    days = days.to_frame(index=False, name=["participant", "date"])
    slots = days.merge(pd.DataFrame({"slot": range(48)}), how="cross")
    slots["heart_rate"] = 75 + 8 * (z := rng.normal(size=len(slots)))
    before = slots["slot"].isin([19, 25, 33, 41])  # each report is at the end of the next slot
    reports = slots[before].assign(stress=FIVE.nearest(3 + 0.85 * z[before] + rng.normal(0, 0.45, before.sum())))
    reports["time"] = reports["date"] + pd.to_timedelta(30 * reports["slot"] + 65, "min")
    daily = slots.groupby(["participant", "date"], as_index=False)["heart_rate"].mean()
    cube = build_cube("planted", daily=daily, intraday=slots, reports=reports, scales={"stress": FIVE})
    rule = (FIVE.nearest(3 + 0.85 * z[before]) - reports["stress"]).abs().mean()
    for track, system in (("sensors", "ridge"), ("sensors+history", "personal")):
        assert board_of(cube, tmp_path, inputs=track).loc[(system, ""), "mae"] < 1.15 * rule


def test_the_profile_is_read_and_its_gain_is_not_the_sensors(tmp_path):
    rng, (cube, reports) = np.random.default_rng(0), planted("noise", 0, days=20)
    people = pd.DataFrame({"participant": reports["participant"].unique(), "shift": ["day", "night"] * 15})
    nights = reports.merge(people)["shift"] == "night"
    reports["stress"] = FIVE.nearest(2 + 2 * nights + rng.normal(0, 0.5, len(reports)))
    daily = cube.daily.to_dataframe().reset_index()
    cube = build_cube("planted", daily=daily, reports=reports, scales={"stress": FIVE}, profiles=people)
    ridge = board_of(cube, tmp_path).loc["ridge", ""]
    assert (ridge["verdict"], ridge["mae"] < 0.45, ridge["sensor_gain_low"] > 0) == ("better", True, False)


def test_a_rare_event_is_judged_on_auroc_and_a_constant_has_a_half(tmp_path):
    class Guess(balmslab.System):
        def fit(self, training):
            self.rate = training.labels.mean()

        def predict(self, case):
            return balmslab.Prediction(0.0, estimate=self.rate)

    cube, _ = planted("rare_event", 1001, people=12)
    board = board_of(cube, tmp_path, baselines=["mean", "ridge", Guess()])
    ridge = board.loc["ridge", ""]
    assert board.loc[["mean", "median", "Guess"], "auroc"].tolist() == [0.5] * 3
    assert (ridge["metric"], ridge["verdict"], ridge["rank"]) == ("auroc", "better", 1)
    assert 0.5 < ridge["auroc_low"] < ridge["auroc"] < ridge["auroc_high"]
    assert ridge["lift"] == pytest.approx(ridge["auroc"] - 0.5)
    assert not board["mode_collapse"].any()


def test_one_signal_is_found_among_hundreds_of_columns(tmp_path):
    rng, (cube, reports) = np.random.default_rng(0), planted("same_day", 0, people=6, days=80)
    daily = cube.daily.to_dataframe().reset_index()
    daily = daily.join(pd.DataFrame(rng.normal(size=(len(daily), 600))).add_prefix("noise_"))
    wide = build_cube("planted", daily=daily, reports=reports, scales={"stress": Scale(min=1, max=5)})
    narrow_gain, wide_gain = (board_of(each, tmp_path).loc[("ridge", ""), "sensor_gain"] for each in (cube, wide))
    assert wide_gain > 0.7 * narrow_gain > 0.07
    assert balmslab.plots.coverage(wide).get_figheight() < 10
