"""What is no reading: an impossible value, or a day on which the device was not worn."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from balmslab.data.channels import VOCABULARY, Channel
from balmslab.data.notes import Notes

_LONGEST_DAY = 1500  # minutes, when the clocks go back
# The least and the most that a day can have, by channel and otherwise by unit.
_POSSIBLE = {
    "sleep_minutes": (1, 1440),
    "in_bed_minutes": (1, 1440),
    "sleep_efficiency": (1, 100),
    "sleep_score": (1, 100),
    "blood_oxygen": (51, 100),
    "calories": (1e-9, 25_000),
    "steps": (0, 200_000),
    "respiratory_rate": (3, 70),
    "skin_temp": (-15, 115),  # in either unit, or as a change from the usual
    "bpm": (20, 250),
    "ms": (1, 500),
    "min": (0, _LONGEST_DAY),
    "kcal": (0, 25_000),
    "km": (0, 1000),
}
_PULSE = ["heart_rate", "resting_hr"]
_OF_THE_NIGHT = ["sleep_minutes", "in_bed_minutes", "deep_sleep_minutes", "rem_sleep_minutes", "light_sleep_minutes"]
_ACTIVITY = [
    "steps", "calories", "active_calories", "distance_km", "floors", "sedentary_minutes", "active_minutes",
    "lightly_active_minutes", "moderately_active_minutes", "very_active_minutes", "exercise_minutes",
    "fat_burn_minutes", "cardio_minutes", "peak_minutes",
]  # fmt: skip
_MOVEMENT = ["steps", "distance_km"]


def possible(channel: str) -> tuple[float, float]:
    if channel not in VOCABULARY:
        return -np.inf, np.inf
    return _POSSIBLE.get(channel) or _POSSIBLE.get(VOCABULARY[channel].units, (0, np.inf))


def without_impossible(channel: str, values: pd.Series, notes: Notes, *, whole_days: bool = True) -> pd.Series:
    """A reading of part of a day may be 0, where the day's could not."""
    low, high = possible(channel)
    if not whole_days and channel in ("sleep_minutes", "in_bed_minutes", "calories"):
        low = 0
    wrong = (values < low) | (values > high)
    notes.add("dropped", f"values of {channel}", "no reading, since no person has such a value", wrong.sum())
    return values.mask(wrong)


def only_readings(
    daily: pd.DataFrame, intraday: pd.DataFrame | None, channels: Mapping[str, Channel], notes: Notes
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The two frames of ``build_cube``, missing where they hold no reading."""
    own = [name for name in daily if name in VOCABULARY and channels[name].units == VOCABULARY[name].units]
    values = daily[own].astype(float)
    if "sleep_minutes" in own:
        night = values.columns.intersection([*_OF_THE_NIGHT, "awake_minutes"])
        values[night] = values[night].mask((values[night] == 0) & values["sleep_minutes"].eq(0).to_numpy()[:, None])
    for name in own:
        values[name] = without_impossible(name, values[name], notes)

    unworn = _unworn(values)
    why = "not worn: 1,440 sedentary minutes, or no step and no heart rate"
    notes.add("dropped", "days of activity", why, unworn.sum())
    for name in values.columns.intersection(_ACTIVITY):
        # Steps on a day that the tracker calls sedentary came from the phone.
        values[name] = values[name].mask(unworn & ~(values[name] > 0) if name in _MOVEMENT else unworn)
    others = [name for name in daily if name not in own and name in channels and channels[name].source == "wearable"]
    cleaned = daily.assign(**values, **{name: daily[name].mask(unworn & (daily[name] == 0)) for name in others})
    if intraday is None or intraday.empty:
        return cleaned, intraday

    days = pd.MultiIndex.from_frame(daily[["participant", "date"]])
    of_slots, slots = pd.MultiIndex.from_frame(intraday[["participant", "date"]]), {}
    for name in intraday.columns.intersection(own):
        slots[name] = without_impossible(name, intraday[name], notes, whole_days=False)
        if name in _ACTIVITY:
            slots[name] = slots[name].mask(of_slots.isin(days[daily[name].notna() & cleaned[name].isna()]))
    return cleaned, intraday.assign(**slots)


def _unworn(values: pd.DataFrame) -> pd.Series:
    """A tracker in a drawer reports a day of rest: no steps, all sedentary, and a basal calorie burn."""
    day = values.reindex(columns=["steps", "sedentary_minutes", *_PULSE])
    return (day["sedentary_minutes"] >= 1440) | ((day["steps"] == 0) & day[_PULSE].isna().all(axis=1))
