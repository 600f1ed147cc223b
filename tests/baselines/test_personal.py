from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from balmslab.baselines.personal import Personal
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import Training, folds, in_order
from balmslab.cases.protocols import select
from balmslab.cases.setting import Setting
from balmslab.data.build import build_cube
from balmslab.data.scale import Scale
from balmslab.data.simulated import simulate
from balmslab.errors import UserError
from balmslab.stats.calibration import central_interval

pytestmark = pytest.mark.filterwarnings("error")
FIVE = Scale(min=1, max=5)


def cases_of(cube, target="stress", inputs="sensors+history", **setting):
    return Cases(cube, select(cube, target), target, Setting(inputs, **setting))


def study(labels, scale=FIVE, **channels):
    """Cases from people-by-days arrays. Whole target days are seen."""
    people, days = np.shape(labels)
    grid = pd.MultiIndex.from_product(
        [[f"p{number}" for number in range(people)], pd.date_range("2024-01-01", periods=days)],
        names=["participant", "date"],
    ).to_frame(index=False)
    channels = channels or {"steps": np.random.default_rng(0).normal(8000, 900, (people, days))}
    cube = build_cube(
        "table",
        daily=grid.assign(**{name: np.ravel(values) for name, values in channels.items()}),
        reports=grid.assign(time=grid["date"] + pd.Timedelta(hours=20), stress=np.ravel(labels).astype(float)),
        scales={"stress": scale},
    )
    return cases_of(cube, cutoff="end_of_day")


def held_out(cases, sensors=True, people=1):
    """A model fitted without the first people, their cases, and their labels."""
    out = cases.table["participant"].isin(cases.table["participant"].unique()[:people]).to_numpy()
    model = Personal(sensors)
    model.fit(Training(cases, (order := in_order(cases))[~out[order]]))
    return model, [cases[row] for row in np.flatnonzero(out).tolist()], cases.table["label"].to_numpy()[out]


def error(model, cases, labels):
    return np.abs([model.predict(case).value for case in cases] - labels).mean()


@pytest.fixture(scope="module")
def cohort():
    return simulate(people=10, days=60, seed=200)


@pytest.fixture(scope="module")
def fitted(cohort):
    return held_out(cases_of(cohort))


def test_sensors_close_most_of_the_gap_to_the_oracle_and_intervals_cover(cohort):
    cases = cases_of(cohort, "anxiety")
    model, tested, labels = held_out(cases, people=4)
    best = np.abs(cases.table["best"][: len(labels)] - labels).mean()
    without = error(*held_out(cases, sensors=False, people=4))
    assert (without - error(model, tested, labels)) / (without - best) > 0.6
    low, high = central_interval([model.predict(case).distribution for case in tested], tested[0].scale)
    assert 0.72 < ((low <= labels) & (labels <= high)).mean() < 0.9


def test_many_useless_channels_neither_hurt_nor_hide_a_real_one():
    rng = np.random.default_rng(1)
    noise = {f"noise_{number}": rng.normal(size=(10, 50)) for number in range(20)}
    real, scale = rng.normal(size=(10, 50)), Scale(min=0, max=100)
    labels = scale.nearest(50 + 10 * np.roll(real, 1, axis=1) + rng.normal(0, 5, real.shape))

    def error_with(sensors=True, **channels):
        return error(*held_out(study(labels, scale, **channels), sensors, people=3))

    without, alone = error_with(False), error_with(real=real)
    assert alone < 0.6 * without
    assert error_with(**noise) < 1.04 * without
    assert error_with(real=real, copy=real, flat=np.ones((10, 50)), **noise) < 1.05 * alone


def test_the_value_is_the_median_and_the_estimate_the_mean(fitted):
    model, cases, _ = fitted
    for case in cases:
        prediction, points = model.predict(case), case.scale.points
        assert prediction.estimate == pytest.approx(prediction.distribution @ points)
        assert prediction.value == points[(np.abs(points[:, None] - points) @ prediction.distribution).argmin()]
        assert not prediction.fallback


@pytest.mark.parametrize(
    ("target", "inputs", "lookback", "kinds"),
    [
        ("stress", "sensors+history+mood", 14, {"history", "weekday", "item", "channel"}),
        ("anxiety", "sensors+history", 2, {"history", "weekday", "channel"}),
        ("low_day", "sensors", 1, {"weekday", "channel"}),
    ],
)
def test_drivers_add_up_to_the_estimate(cohort, target, inputs, lookback, kinds):
    model, cases, _ = held_out(cases_of(cohort, target, inputs, lookback=lookback))
    seen = set()
    for case in cases[::3]:
        drivers = model.drivers(case)
        effects = [driver.effect for driver in drivers]
        assert model.reference(cases[0]) + sum(effects) == pytest.approx(model.predict(case).estimate)
        assert effects == sorted(effects, key=abs, reverse=True)
        assert all(1 <= day <= lookback for driver in drivers for day in driver.days)
        for driver in (driver for driver in drivers if driver.kind == "channel" and driver.days):
            assert case.window[driver.name].iloc[np.array(driver.days) - 1].notna().all()
        seen |= {driver.kind for driver in drivers}
    assert seen - {"profile"} == kinds


def test_a_planted_short_night_is_the_first_driver_and_raises_stress(fitted):
    model, cases, _ = fitted
    case = cases[-1]
    usual = {name: np.append(series[:-7], [np.nanmean(series)] * 7) for name, series in case.daily.items()}
    short = usual | {"sleep_minutes": np.append(usual["sleep_minutes"][:-1], 280)}
    first = model.drivers(replace(case, daily=short))[0]
    assert (first.kind, first.name, first.days) == ("channel", "sleep_minutes", (14,))
    before, after = (model.predict(replace(case, daily=daily)).estimate for daily in (usual, short))
    assert first.effect > 0.5
    assert first.effect == pytest.approx(after - before, rel=0.25)


def test_a_new_person_has_no_history_driver_and_an_old_one_names_the_days_of_reports(fitted):
    model, cases, _ = fitted
    assert "history" not in {driver.kind for driver in model.drivers(cases[0])}
    (history,) = (driver for driver in model.drivers(cases[-1]) if driver.kind == "history")
    assert history.days == tuple(np.flatnonzero(~np.isnan(cases[-1].reported)) + 1)


def test_the_control_reads_no_channel(cohort):
    model, cases, _ = held_out(cases_of(cohort), sensors=False)
    assert model.predict(cases[-1]).estimate == model.predict(replace(cases[-1], daily={})).estimate


def test_an_absent_channel_is_a_missing_one_whatever_the_order(fitted):
    model, cases, _ = fitted
    case = cases[-1]
    blank = case.daily | {"sleep_minutes": case.daily["sleep_minutes"] * np.nan}
    absent = {name: case.daily[name] for name in reversed(case.daily) if name != "sleep_minutes"}
    assert model.drivers(replace(case, daily=absent)) == model.drivers(replace(case, daily=blank))
    assert not any(d.days for d in model.drivers(replace(case, daily={}, slots={})) if d.kind == "channel")


def test_a_blank_item_moves_nothing(cohort):
    model, cases, _ = held_out(cases_of(cohort, inputs="sensors+history+mood"))
    assert "item" not in {driver.kind for driver in model.drivers(replace(cases[-1], items={"mood": np.nan}))}


@pytest.mark.parametrize(
    "scale", [Scale(min=0, max=1), Scale(min=-1, max=1, step=0.25), Scale(min=0, max=100, step=0.1)], ids=str
)
def test_constant_training_labels_leave_an_unseen_label_possible(scale):
    labels = np.full((4, 30), scale.min)
    labels[0] = scale.max
    model, cases, _ = held_out(study(labels, scale))
    new, known = model.predict(cases[0]), model.predict(cases[-1])
    assert new.value == scale.min
    assert (new.distribution >= 0).all()
    assert new.distribution.sum() == pytest.approx(1)
    assert 0 < new.distribution[-1] < known.distribution[-1]
    assert known.value == scale.max


def test_a_study_of_one_says_what_stood_in_during_its_first_week():
    cases, model, predictions = study(np.full((1, 40), 4)), Personal(), []
    for fold in folds(cases):
        model.fit(fold.training)
        predictions += [model.predict(cases[row]) for row in fold.rows.tolist()]
    assert (predictions[0].value, predictions[0].fallback) == (3, "middle of the scale: no training cases yet")
    assert predictions[6].fallback == "person's recent reports: no training cases yet"
    assert {prediction.value for prediction in predictions[2:]} == {4}
    assert not any(prediction.fallback for prediction in predictions[7:])


def test_a_fit_forgets_the_one_before_and_threads_agree(cohort, fitted):
    fresh, cases, _ = fitted
    model, *_ = held_out(cases_of(cohort, "anxiety", "sensors+mood"))
    with pytest.raises(UserError, match="another target or track"):
        model.predict(cases[0])
    model.fit(next(folds(cases_of(cohort))).training)
    with ThreadPoolExecutor(4) as pool:
        estimates = [prediction.estimate for prediction in pool.map(model.predict, cases)]
    assert estimates == pytest.approx([fresh.predict(case).estimate for case in cases])


def test_two_training_people_who_are_alike_do_not_hide_a_third_who_differs():
    scale = Scale(min=0, max=100)
    labels = scale.nearest(np.random.default_rng(2).normal([[70], [30], [30]], 8, (3, 30)))
    model, cases, _ = held_out(study(labels, scale))
    assert model.predict(cases[-1]).value > 60
