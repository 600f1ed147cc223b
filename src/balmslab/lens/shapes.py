"""A simulated cohort whose reports show in the shape of its series and in nothing else.

Each series is drawn with no regard to the reports, and then rotated in time by an amount that they set. A rotation
keeps every value, so no mean, spread, total or count of gaps can tell one report from another.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.data.build import build_cube
from balmslab.data.cube import Cube
from balmslab.data.simulated import SCALES, START
from balmslab.data.source import Source

SLOTS = 48
WEEK = 7
_SLOTS_A_POINT = 5  # of stress: the day's activity comes two and a half hours later
_DAYS_A_POINT = 1.5  # of mood: the worse it is, the more recent the week's short night
_MISSING = 0.04


def read(source: Source) -> Cube:
    """The reader of ``dataset: balmslab.lens.shapes:read``. People report on the last day of each week."""
    rng = np.random.default_rng(source.seed)
    people, weeks, effect = source.sim_people, source.sim_days // WEEK, source.sim_effect
    scales = {item: SCALES[item] for item in ("stress", "mood")}
    stress, mood = (
        scale.nearest(3 + rng.normal(0, 0.4, (people, 1)) + rng.normal(0, 1.2, (people, weeks)))
        for scale in scales.values()
    )

    days = (people, weeks, WEEK)
    busy = 15 + 450 * np.exp(-(((np.arange(SLOTS) - 26) / 7) ** 2))
    steps = busy * rng.lognormal(0, 0.25, (people, 1, 1, 1)) * rng.lognormal(0, 0.4, (*days, SLOTS))
    delay = effect * _SLOTS_A_POINT * (stress[..., None] - 3)
    later = delay + rng.normal(0, 1, (people, 1, 1)) + rng.normal(0, 1.5, days)
    sleep = rng.normal(440, 25, (people, 1, 1)) + rng.normal(0, 25, days) - 130 * (np.arange(WEEK) == 0)
    short_night = np.clip(3 + effect * _DAYS_A_POINT * (3 - mood) + rng.normal(0, 0.5, mood.shape), 0, WEEK - 1)
    for series in (steps, sleep):
        series[rng.random(series.shape) < _MISSING] = np.nan

    ids = [f"sim{number:0{len(str(people))}d}" for number in range(1, people + 1)]
    dates = pd.date_range(START, periods=weeks * WEEK)
    return build_cube(
        "shapes",
        daily=_grid(participant=ids, date=dates).assign(sleep_minutes=_rotated(sleep, short_night)),
        intraday=_grid(participant=ids, date=dates, slot=range(SLOTS)).assign(steps=_rotated(steps, later)),
        slots=SLOTS,
        reports=_grid(participant=ids, date=dates[WEEK - 1 :: WEEK]).assign(stress=stress.ravel(), mood=mood.ravel()),
        scales=scales,
        provenance={"simulated": 1, "effect": effect, "seed": source.seed},
    )


def _rotated(series: NDArray[np.float64], by: NDArray[np.float64]) -> NDArray[np.float64]:
    length = series.shape[-1]
    source = (np.arange(length) - np.round(by).astype(int)[..., None]) % length
    return np.take_along_axis(series, source, axis=-1).round().ravel()


def _grid(**axes: object) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
