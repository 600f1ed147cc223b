"""Simulated studies with one planted signal among channels of noise, and what a run says of them."""

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from balmslab import Results, Run, Scale, build_cube

CHANNELS = {
    "steps": (8000, 1200, 1500),  # the mean, and the standard deviations between people and between days
    "sleep_minutes": (420, 25, 45),
    "resting_hr": (62, 6, 2),
    "screen_minutes": (240, 35, 45),
    "hrv_rmssd": (50, 7, 7),
    "active_minutes": (60, 9, 11),
}
FIVE, YES_OR_NO = Scale(min=1, max=5), Scale(min=0, max=1)


def _lag(days, lag):
    return np.pad(days, ((0, 0), (lag, 0)))[:, : days.shape[1]]


# Each gives the signal from the channels' standardised days and levels, and their values. The label is 3 plus the
# signal, a person's own level and noise.
KINDS = {
    "same_day": lambda day, level, value: -0.6 * day["sleep_minutes"],
    "lagged": lambda day, level, value: -0.6 * _lag(day["steps"], 2),
    "lagged_5": lambda day, level, value: 0.6 * _lag(day["screen_minutes"], 5),
    "between_person": lambda day, level, value: 0.6 * level["resting_hr"] + 0 * day["steps"],
    "threshold": lambda day, level, value: 1.6 * (value["sleep_minutes"] < 380) - 0.4,
    "u_shaped": lambda day, level, value: 1.0 * (np.abs(day["sleep_minutes"]) - 0.8),
    "rare_event": lambda day, level, value: 0.45 * day["screen_minutes"],
    "rare_event_faint": lambda day, level, value: 0.25 * day["screen_minutes"],
    "noise": lambda day, level, value: 0 * day["steps"],
    "noise_rare": lambda day, level, value: 0 * day["steps"],
}


def planted(kind, seed, people=30, days=60):
    """A cube, and for each report what an oracle expects: it knows the signal, and with history the person's level."""
    rng, shape = np.random.default_rng([seed, *kind.encode()]), (people, days)
    day, level, value = {}, {}, {}
    for name, (mean, between, within) in CHANNELS.items():
        shocks = rng.normal(size=(people, days + 1))
        day[name], level[name] = 0.95 * shocks[:, 1:] + 0.3 * shocks[:, :-1], rng.normal(size=(people, 1))
        value[name] = (mean + between * level[name] + within * day[name]).clip(min=1)
    signal, own = KINDS[kind](day, level, value), rng.normal(0, 0.3, (people, 1))
    latent = signal + own + rng.normal(0, 0.6, shape)
    rare = "rare" in kind
    label = latent > norm.ppf(0.95) * latent.std() if rare else FIVE.nearest(3 + latent)
    ids, dates = [f"sim{number}" for number in range(people)], pd.date_range("2024-01-01", periods=days)
    grid = pd.MultiIndex.from_product([ids, dates], names=["participant", "date"]).to_frame(index=False)
    worn = rng.random(people * days) > 0.05
    daily = grid.assign(**{name: np.where(worn, each.ravel(), np.nan) for name, each in value.items()})
    reports = grid.assign(stress=label.ravel().astype(float))
    scales = {"stress": YES_OR_NO if rare else FIVE}
    cube = build_cube("planted", daily=daily, reports=reports, scales=scales, provenance={"simulated": 1})
    return cube, reports.assign(sensors=signal.ravel(), history=(signal + own).ravel())


def run_on(cube, folder, **keys):
    run = Run(out=folder, **keys)
    run.cube = cube
    return run


def found(kind, seed, folder, inputs="sensors"):
    """What the verdicts claim, and the share of the comparator's error that the oracle saves."""
    cube, truth = planted(kind, seed)
    results = Results(run_on(cube, folder, inputs=inputs))
    comparator, expected = results.leaderboard.query("is_comparator").iloc[0], truth[inputs.rpartition("+")[2]]
    if comparator["metric"] == "auroc":
        share = 1 - (1 - roc_auc_score(truth["stress"], expected)) / (1 - comparator["auroc"])
    else:
        share = 1 - (FIVE.nearest(3 + expected) - truth["stress"]).abs().mean() / comparator["mae"]
    if "history" in inputs:  # there the comparator reads the sensors too, so the error to save is its control's
        control = results.leaderboard.query("system == 'personal' and variant == 'no_sensors'").iloc[0]
        errors = [1 - row["auroc"] if row["metric"] == "auroc" else row["mae"] for row in (comparator, control)]
        share = 1 - (1 - share) * errors[0] / errors[1]
    text = repr(results.verdicts)
    return {"oracle_share": share, "sensors_help": "The sensors help" in text, "better": "Better than" in text}
