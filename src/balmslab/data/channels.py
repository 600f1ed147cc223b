"""The channel vocabulary: one name, unit and wording for a signal, whichever dataset brings it."""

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
