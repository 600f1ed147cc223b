"""The channel vocabulary: one name, unit and wording for a signal, whichever dataset brings it."""

import re
from dataclasses import dataclass
from typing import Literal

Origin = Literal["wearable", "phone", "diary", "other"]


@dataclass(frozen=True)
class Channel:
    """What a daily or sub-day series measures.

    Attributes:
        long_name: Its name in prompts and figures, where ``units`` follows it.
        source: ``wearable``, ``phone``, ``other``, or ``diary`` for one that is logged by hand, and so is no sensor.

    >>> balmslab.Channel("Skin temperature", "°C", "wearable").units
    '°C'
    """

    long_name: str
    units: str = ""
    source: Origin = "other"


CHANNELS = {
    "steps": Channel("Steps", "steps", "wearable"),
    "calories": Channel("Calories burned", "kcal", "wearable"),
    "distance_km": Channel("Distance", "km", "wearable"),
    "heart_rate": Channel("Mean heart rate", "bpm", "wearable"),
    "resting_hr": Channel("Resting heart rate", "bpm", "wearable"),
    "hrv_rmssd": Channel("Heart rate variability", "ms", "wearable"),
    "blood_oxygen": Channel("Blood oxygen saturation", "%", "wearable"),
    "sleep_minutes": Channel("Sleep duration", "min", "wearable"),
    "sleep_efficiency": Channel("Sleep efficiency", "%", "wearable"),
    "sleep_score": Channel("Sleep score", "points", "wearable"),
    "deep_sleep_minutes": Channel("Deep sleep", "min", "wearable"),
    "active_minutes": Channel("Active minutes", "min", "wearable"),
    "sedentary_minutes": Channel("Sedentary time", "min", "wearable"),
    "screen_minutes": Channel("Screen time", "min", "phone"),
    "unlock_count": Channel("Phone unlocks", "count", "phone"),
    "outgoing_calls": Channel("Outgoing calls", "count", "phone"),
    "location_entropy": Channel("Location entropy", "nats", "phone"),
    "bluetooth_devices": Channel("Bluetooth devices", "count", "phone"),
    "wifi_scans": Channel("Wi-Fi scans", "count", "phone"),
}
# Signals that devices give, and of which the claim checker knows nothing but their names.
_DEVICES = {
    "lightly_active_minutes": Channel("Light activity", "min", "wearable"),
    "moderately_active_minutes": Channel("Moderate activity", "min", "wearable"),
    "very_active_minutes": Channel("Vigorous activity", "min", "wearable"),
    "exercise_minutes": Channel("Recorded exercise", "min", "wearable"),
    "fat_burn_minutes": Channel("Time in the fat-burn heart rate zone", "min", "wearable"),
    "cardio_minutes": Channel("Time in the cardio heart rate zone", "min", "wearable"),
    "peak_minutes": Channel("Time in the peak heart rate zone", "min", "wearable"),
    "active_calories": Channel("Calories burned by activity", "kcal", "wearable"),
    "floors": Channel("Floors climbed", "count", "wearable"),
    "rem_sleep_minutes": Channel("REM sleep", "min", "wearable"),
    "light_sleep_minutes": Channel("Light sleep", "min", "wearable"),
    "awake_minutes": Channel("Time awake at night", "min", "wearable"),
    "in_bed_minutes": Channel("Time in bed", "min", "wearable"),
    "nap_minutes": Channel("Naps", "min", "wearable"),
    "sleep_heart_rate": Channel("Mean heart rate in sleep", "bpm", "wearable"),
    "sleep_resting_hr": Channel("Resting heart rate in the sleep score", "bpm", "wearable"),
    "hrv_sdnn": Channel("Heart rate variability (SDNN)", "ms", "wearable"),
    "respiratory_rate": Channel("Breathing rate", "breaths/min", "wearable"),
    "skin_temp": Channel("Skin temperature", "degrees", "wearable"),
}
VOCABULARY = CHANNELS | _DEVICES
_TOTALS = {"steps", "kcal", "km", "min", "count"}


def adds_up(name: str) -> bool:
    """Whether a day's readings of a channel make a total, as steps do, and not a mean, as heart rates do."""
    if name in VOCABULARY:
        return VOCABULARY[name].units in _TOTALS
    return bool(re.search(r"(^|_)(total|minutes|mins|steps|kcal|km|distance|sum(?!mary)[a-z]*|count[a-z]*)($|_)", name))
