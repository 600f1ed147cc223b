"""A simulated cohort whose truth is known. docs/simulator.md describes the model."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from balmslab.data.build import build_cube
from balmslab.data.cube import Cube
from balmslab.data.notes import Notes
from balmslab.data.scale import Scale
from balmslab.data.source import Source

Days = NDArray[np.float64]  # one row a person, one column a day

START = "2024-01-01"
SLOTS = 8
SCALES = {
    "stress": Scale(min=1, max=5, low="very relaxed", high="very stressed", better="low"),
    "mood": Scale(min=1, max=5, low="very bad mood", high="very good mood", better="high"),
    "anxiety": Scale(min=0, max=100, low="not at all anxious", high="extremely anxious", better="low"),
    "low_day": Scale(min=0, max=1, low="an ordinary day", high="a low day", better="low"),
}
# An item is centre + slope * (strain + noise), rounded to its scale.
_ITEMS = {"stress": (3, 0.8), "mood": (3, -0.8), "anxiety": (40, 14), "low_day": (0.1, 0.5)}
_NOISE = 0.45
# A channel is its typical value * exp(sd between people + sd between days * (habit mix + own noise)).
_CHANNELS = {
    "steps": (8000, 0.25, 0.30, {"activity": 1.0}),
    "active_minutes": (40, 0.30, 0.35, {"activity": 0.9}),
    "resting_hr": (62, 0.10, 0.03, {"sleep": -0.5, "activity": -0.2}),
    "sleep_minutes": (420, 0.06, 0.12, {"sleep": 1.0}),
    "screen_minutes": (210, 0.30, 0.25, {"phone": 1.0}),
    "unlock_count": (70, 0.30, 0.20, {"phone": 0.8}),
}
_WEEKEND = {"activity": -0.5, "sleep": 0.6, "phone": 0.3}
# Habit, days of lag, and weight in the strain. All three are over by the time of a morning's report.
_DRIVERS = [("sleep", 0, -0.7), ("activity", 1, -0.45), ("phone", 2, 0.35)]
_DAY_SHAPE = np.array([0.2, 0.3, 5, 8, 8, 9, 7, 2.5])


def read(source: Source) -> Cube:
    return simulate(people=source.sim_people, days=source.sim_days, effect=source.sim_effect, seed=source.seed)


def simulate(*, people: int = 12, days: int = 90, effect: float = 1.0, seed: int = 0) -> Cube:
    """Simulate a cohort whose reports follow sleep, activity and phone use.

    Args:
        people, days: The size of the cohort.
        effect: How strongly the reports follow. At 0 the sensors, gaps included, are independent of them.
        seed: The same seed gives the same cohort.

    Returns:
        A cube with the items stress, mood, anxiety and low_day. Each report carries ``best_<item>``, the answer of an
        oracle that knows everything but that report's own noise: no system can expect a lower MAE.

    >>> balmslab.simulate(people=3, days=20)
    simulated (no real people): 3 participants, 2024-01-01 to 2024-01-20, 6 channels, 46 reports
    """
    rng = np.random.default_rng(seed)
    dates = pd.date_range(START, periods=days)
    shape, weekday = (people, days), dates.day_of_week.to_numpy()
    habits = {
        name: _ar1(rng, shape, 0.3) * 0.9 + _change_point(rng, shape, 0.6) + shift * (weekday >= 5)
        for name, shift in _WEEKEND.items()
    }
    own_strain = (
        rng.normal(0, 0.45, (people, 1))
        + rng.normal(0, 0.12, (people, 7))[:, weekday]
        + _ar1(rng, shape, 0.9) * 0.15
        + _change_point(rng, shape, 0.3)
    )
    strain = own_strain + effect * sum(weight * _lagged(habits[name], lag) for name, lag, weight in _DRIVERS)

    ids = np.array([f"sim{number:0{len(str(people))}d}" for number in range(1, people + 1)])
    grid = pd.MultiIndex.from_product([ids, dates], names=["participant", "date"]).to_frame(index=False)
    woke = grid["date"] + _minutes(rng.normal(420, 30, shape) + 70 * (weekday >= 5))
    daily = grid.assign(woke_at=woke, **_sensors(rng, habits, effect * strain))
    reports = grid.assign(time=woke + _minutes(10 + np.minimum(rng.exponential(120, shape), 720)))
    for item, (centre, slope) in _ITEMS.items():
        reports[item] = SCALES[item].nearest(centre + slope * (strain + rng.normal(0, _NOISE, shape))).ravel()
        reports[f"best_{item}"] = SCALES[item].nearest(centre + slope * strain).ravel()
    answered = rng.random(shape) > expit(-1.9 + 0.5 * strain)  # bad days go unreported more often
    reports = reports[answered.ravel()]

    notes = Notes()
    notes.add("missing", "reports", "skipped, more often on bad days", (~answered).sum())
    notes.add("missing", "watch days", "not worn, more often on inactive days", daily["steps"].isna().sum())
    notes.add("missing", "phone days", "not logged, in runs", daily["screen_minutes"].isna().sum())
    cube = build_cube(
        "simulated",
        daily=daily,
        intraday=_slots(rng, daily),
        slots=SLOTS,
        reports=reports,
        scales=SCALES,
        profiles=pd.DataFrame(
            {"participant": ids, "age": rng.integers(19, 60, people), "gender": rng.choice(["female", "male"], people)}
        ),
        known_at={"sleep_minutes": "woke_at"},
        notes=notes,
        provenance={"simulated": 1, "effect": effect, "seed": seed},
    )
    for item in SCALES:  # the rows are in the cube's order already: by participant, then date
        cube.tree["reports"].coords[f"best_{item}"] = ("report", reports[f"best_{item}"].to_numpy())
    return cube


def _sensors(rng: Generator, habits: dict[str, Days], felt: Days) -> dict[str, NDArray[np.float64]]:
    people, _ = shape = felt.shape
    watch_off = rng.random(shape) < expit(-3.6 - 0.5 * habits["activity"] + 0.3 * felt + _ar1(rng, shape, 0.8))
    phone_off = rng.random(shape) < expit(-4.6 + 1.8 * _ar1(rng, shape, 0.85))
    channels = {}
    for name, (typical, between, within, mix) in _CHANNELS.items():
        own_noise = np.sqrt(1 - sum(weight**2 for weight in mix.values())) * rng.normal(size=shape)
        level = sum(weight * habits[habit] for habit, weight in mix.items()) + own_noise
        values = np.round(typical * np.exp(rng.normal(0, between, (people, 1)) + within * level))
        channels[name] = np.where(phone_off if "phone" in mix else watch_off, np.nan, values).ravel()
    return channels


def _slots(rng: Generator, daily: pd.DataFrame) -> pd.DataFrame:
    """Each day's steps and screen time, dealt over its slots so that they add up to it."""
    slots = daily[["participant", "date"]].merge(pd.DataFrame({"slot": range(SLOTS)}), how="cross")
    for name in ("steps", "screen_minutes"):
        totals = daily[name].to_numpy()[:, None]
        reached = np.round(totals * rng.dirichlet(_DAY_SHAPE, len(daily)).cumsum(axis=1))
        slots[name] = np.diff(reached, prepend=0).ravel()
    return slots


def _ar1(rng: Generator, shape: tuple[int, ...], correlation: float) -> Days:
    """A stationary first-order autoregression with unit variance."""
    series = rng.normal(size=shape)
    for day in range(1, shape[1]):
        series[:, day] = correlation * series[:, day - 1] + np.sqrt(1 - correlation**2) * series[:, day]
    return series


def _change_point(rng: Generator, shape: tuple[int, ...], sd: float) -> Days:
    """For half of the people, one lasting shift."""
    people, days = shape
    size = rng.normal(0, sd, (people, 1)) * (rng.random((people, 1)) < 0.5)
    return size * (np.arange(days) >= rng.integers(days // 4, days - days // 4, (people, 1)))


def _lagged(series: Days, lag: int) -> Days:
    return np.pad(series, ((0, 0), (lag, 0)))[:, : series.shape[1]]


def _minutes(values: Days) -> pd.TimedeltaIndex:
    return pd.to_timedelta(np.round(values).ravel(), unit="min")
