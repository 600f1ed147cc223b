import io
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from balmslab import Results, Run
from balmslab.display import words
from balmslab.display.tables import to_csv

CONTRACT = """system backbone cot inputs cutoff lookback channels variant replicate samples n n_failed mae mae_low
mae_high mae_answered lift lift_low lift_high lift_against mode_rate tokens seconds"""


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Gives the results of the median beside one made-up agent, whose rows are a function of the median's."""
    run = Run(out=tmp_path_factory.mktemp("run"), baselines=[])
    median = run.predict_baselines()
    return lambda agent: Results(run, pd.concat([median, agent(median.assign(system="agent", backbone="openai/x"))]))


def off_by_one(rows, share):
    rng = np.random.default_rng(0)
    step = rng.choice([-1, 1], len(rows)) * (rng.random(len(rows)) < share)
    return rows.assign(prediction=(rows["prediction"] + step).clip(1, 5))


@pytest.mark.parametrize(
    ("agent", "verdict", "collapsed", "sentence"),
    [
        (lambda rows: rows.assign(prediction=rows["best"]), "better", False, "Better than median: the agent agent"),
        (lambda rows: rows.assign(prediction=1.0), "worse", True, "Mode collapse"),
        (lambda rows: rows, "no better", True, "No system is shown to beat median"),
        (
            lambda rows: rows.iloc[::100].assign(samples="limited"),
            "too few cases",
            True,
            "every participant gives the same figure",
        ),
        (lambda rows: rows.iloc[::300].assign(samples="limited"), "too few cases", False, "needs 5 participants"),
        (lambda rows: off_by_one(rows, 0.005), "no better", True, "No better: the agent agent"),
        (
            lambda rows: off_by_one(rows.iloc[::70].assign(samples="limited"), 0.6),
            "too few cases",
            False,
            "or more would have shown",
        ),
        (
            lambda rows: rows.head(9).assign(samples="limited", prediction=[2.0, 3, 4] * 3),
            "too few cases",
            False,
            "needs 5 participants",
        ),
        (lambda rows: rows.assign(prediction=rows["best"], failed=rows.index < 50), "unranked", False, "50 of 908"),
    ],
)
def test_verdicts(scored, agent, verdict, collapsed, sentence):
    results = scored(agent)
    row = results.leaderboard.query("system == 'agent'").iloc[0]
    assert (row["verdict"], row["mode_collapse"]) == (verdict, collapsed)
    assert pd.isna(row["rank"]) == (verdict == "unranked")
    assert sentence in repr(results.verdicts)


def test_a_limited_agent_meets_the_baselines_on_its_own_cases(scored):
    results = scored(lambda rows: rows.iloc[::10].assign(samples="limited", prediction=2.0))
    board = results.leaderboard.set_index(["system", "samples"])
    labels = results.predictions.query("system == 'agent'")["label"]
    assert set(CONTRACT.split()) <= set(results.leaderboard)
    assert board["n"].to_dict() == {("median", "all"): 908, ("median", "limited"): 91, ("agent", "limited"): 91}
    assert board.loc[("agent", "limited"), "lift"] == pytest.approx(abs(labels - 3).mean() - abs(labels - 2).mean())


def test_a_lucky_lead_among_many_systems_does_not_survive_the_correction(scored):
    def crowd(rows):
        """The oracle, and 60 agents that are as often a little nearer than the median as a little farther."""
        rng, towards = np.random.default_rng(1), np.sign(rows["label"] - rows["prediction"])
        steps = (towards * rng.uniform(-0.5, 0.5, len(rows)) for _ in range(60))
        guessers = [rows.assign(system=f"g{n}", prediction=rows["prediction"] + step) for n, step in enumerate(steps)]
        return pd.concat([rows.assign(prediction=rows["best"]), *guessers])

    results = scored(crowd)
    leading, text = results.leaderboard.query("lift_low > 0").set_index("system"), repr(results.verdicts)
    assert len(leading) > 1
    assert leading.query("verdict == 'better'").index.tolist() == ["agent"]
    assert re.search(r"Better than median: the agent agent, lift \S+ \(\S+ to \S+ corrected p [<=] 0.00\d\)\.\n", text)
    assert "a lead that luck could explain among 61 comparisons" in text


def test_a_system_is_counted_once_and_a_control_not_at_all(scored):
    def agents(rows):
        few = rows.iloc[::10].assign(system="few", samples="limited", prediction=2.0)
        return pd.concat([rows.assign(prediction=rows["best"]), few, few.assign(variant="other_person")])

    board = scored(agents).leaderboard.set_index(["system", "variant", "samples"])
    assert board["n_compared"][board["n_compared"] > 0].to_dict() == {
        ("agent", "", "all"): 2,
        ("few", "", "limited"): 2,
        ("agent", "", "limited"): 1,
    }
    assert board.loc[("few", "other_person", "limited"), "verdict"] == ""


def test_text_in_a_csv_is_no_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"text": ["=1+1", "@x", "-2", "sensors+history"], "lift": -0.5})
    read = pd.read_csv(io.StringIO(to_csv(table)))
    assert read["text"].tolist() == ["'=1+1", "'@x", "'-2", "sensors+history"]
    assert set(read["lift"]) == {-0.5}


def test_an_interval_keeps_its_sign_in_rounding():
    row = SimpleNamespace(gain=0.0081, gain_low=0.00004, gain_high=12.0, lift=0.0, lift_low=-0.0002, lift_high=0.01)
    assert words.interval(row, "gain", signed=True) == "+0.01 (+0.00004 to +12.0)"
    assert words.interval(row, "lift", signed=True) == "+0.000 (-0.0002 to +0.010)"


def test_a_control_has_no_verdict_and_a_baseline_no_mode_collapse(tmp_path):
    board = Results(Run(out=tmp_path, inputs="sensors+history", target="low_day", sim_days=30)).leaderboard
    assert board.query("variant == 'no_sensors'")["verdict"].tolist() == ["", ""]
    assert board["mode_rate"].max() > 0.75
    assert not board["mode_collapse"].any()
