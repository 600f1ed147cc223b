"""Features that are computed once for all cases are those of each case alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balmslab import Cube, Run, simulate
from balmslab.baselines.features.reports import describe_reports
from balmslab.baselines.features.sensors import describe_sensors
from balmslab.benchmark.grid import new_baseline
from balmslab.cases.batch import OneCase, Rows
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import folds
from balmslab.cases.protocols import select
from balmslab.cases.setting import Setting


def untidy(seed):
    """Some reports have no time, some are filed days late or on the day before, and some nights are logged late."""
    rng, tree = np.random.default_rng(seed), simulate(people=3, days=30, seed=seed).tree.copy(deep=True)
    times, woke = tree["reports"]["time"].to_numpy(), tree["daily"]["woke_at"].to_numpy()
    times += rng.choice([0, 0, 0, -14, 20, 60], len(times)).astype("timedelta64[h]")
    times[rng.random(len(times)) < 0.1] = np.datetime64("NaT")
    woke += rng.choice([0, 0, 50], woke.shape).astype("timedelta64[h]")
    return Cube(tree)


@settings(max_examples=15)
@given(
    seed=st.integers(0, 99),
    inputs=st.sampled_from(["sensors", "sensors+history+mood"]),
    cutoff=st.sampled_from(["report_time", "end_of_day"]),
    lookback=st.sampled_from([1, 14, 40]),
    horizon=st.sampled_from([0, 1, 7]),
)
def test_every_case_has_the_same_features_alone(seed, **setting):
    cube = untidy(seed)
    cases = Cases(cube, select(cube, "stress"), "stress", Setting(**setting))
    together, alone = Rows(cases, np.arange(len(cases))), [OneCase(cases[row]) for row in range(len(cases))]
    sensors, reports = together.of_sensors(describe_sensors), together.of_reports(describe_reports)
    np.testing.assert_allclose(sensors, np.vstack([each.of_sensors(describe_sensors) for each in alone]), rtol=1e-6)
    np.testing.assert_allclose(reports, np.vstack([each.of_reports(describe_reports) for each in alone]), rtol=1e-6)


@pytest.mark.parametrize("name", ["last", "person_median", "arima", "ridge", "personal", "boosting"])
def test_a_baseline_predicts_a_case_alone_as_in_its_fold(name):
    (cases,) = Run(sim_days=30, inputs="sensors+history+mood").cases
    system, fold = new_baseline(name), next(folds(cases))
    system.fit(fold.training)
    together = pd.DataFrame(map(vars, system.predict_batch(Rows(cases, fold.rows)))).drop(columns="distribution")
    alone = pd.DataFrame(vars(system.predict(cases[row])) for row in fold.rows.tolist()).drop(columns="distribution")
    assert together["estimate"].nunique() > 1
    pd.testing.assert_frame_equal(together, alone, atol=1e-5)
