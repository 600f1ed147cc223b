"""A run of consecutive days, with one series of values a channel."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ValidationError

from balmslab.data.channels import CHANNELS, Channel
from balmslab.data.scale import Scale
from balmslab.errors import UserError, unknown

Days = Sequence[int]
"""Day numbers, counted from 1 for the oldest date: ``range(1, 8)``, or ``(6, 7, 13, 14)``."""

_LARGEST = 1e100  # squares and sums of such values are still finite


@dataclass(frozen=True, eq=False, init=False)
class Series:
    """One channel's daily values, oldest first, with NaN for a missing day.

    Only a self-report has a ``scale``. ``slots``, if there are any, are days by equal parts of a day from midnight.
    """

    name: str
    label: str
    unit: str
    values: NDArray[np.float64]
    scale: Scale | None
    slots: NDArray[np.float64] | None

    def __init__(
        self,
        name: str,
        label: str,
        unit: str,
        values: ArrayLike,
        scale: Scale | None = None,
        slots: ArrayLike | None = None,
    ) -> None:
        array = np.array(values, dtype=float)
        if array.ndim != 1 or (np.abs(array) > _LARGEST).any():
            raise UserError(f"Channel {name!r} needs one finite number or gap a day.")
        array.flags.writeable = False
        parts = None if slots is None else np.array(slots, dtype=float)
        if parts is not None and (parts.ndim != 2 or len(parts) != len(array) or not parts.size):
            raise UserError(f"The slots of channel {name!r} need one list of numbers a day.")
        vars(self).update(name=name, label=label, unit=unit, values=array, scale=scale, slots=parts)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def recorded(self) -> Mapping[int, float]:
        """The value of each day that has one, oldest first."""
        return {day: value for day, value in enumerate(self.values.tolist(), 1) if not math.isnan(value)}


@dataclass(frozen=True, eq=False)
class Window:
    """Consecutive dates and the channels recorded on them. The target day is ``horizon`` days after the last."""

    dates: tuple[date, ...]
    channels: tuple[Series, ...]
    horizon: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.horizon, bool) or not isinstance(self.horizon, int) or self.horizon < 0:
            raise UserError(f"A horizon is a whole number of days, 0 or more, and not {self.horizon!r:.40}.")
        if not self.dates:
            raise UserError("A window needs at least one date.")
        for earlier, later in pairwise(self.dates):
            if (later - earlier).days != 1:
                raise UserError(f"Dates must be consecutive days, oldest first, but {later} follows {earlier}.")
        seen = set()
        for series in self.channels:
            if len(series) != len(self):
                raise UserError(f"Channel {series.name!r} has {len(series)} values for {len(self)} dates.")
            if series.name in seen:
                raise UserError(f"Channel {series.name!r} appears twice.")
            seen.add(series.name)

    def __len__(self) -> int:
        return len(self.dates)

    def __getitem__(self, name: str) -> Series:
        for series in self.channels:
            if series.name == name:
                return series
        raise unknown("channel", name, self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(series.name for series in self.channels)

    @property
    def days(self) -> range:
        """Every day number."""
        return range(1, len(self) + 1)

    def last(self, count: int) -> range:
        """The final ``count`` days, the target day included; all of them if the window is shorter."""
        return self.days[max(len(self) - count, 0) :]

    def day_of(self, when: date) -> int | None:
        """The day number of a date, or None outside the window."""
        day = (when - self.dates[0]).days + 1
        return day if day in self.days else None

    def weekdays(self, *weekdays: int) -> tuple[int, ...]:
        """The days that fall on any of these weekdays, where Monday is 0."""
        first = self.dates[0].weekday()
        return tuple(day for day in self.days if (first + day - 1) % 7 in weekdays)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Read ``{"dates": [...], "channels": [{"name", "label", "unit", "values", "scale", "slots"}]}``.

        Dates are ISO strings and ``None`` is a missing day. A label or unit left out comes from the channel
        vocabulary. A forecast's record also has ``horizon``. Other keys are ignored.
        """
        if not isinstance(record, Mapping):
            raise UserError("A window is an object with 'dates' and 'channels'.")
        dates = tuple(_date(entry) for entry in _list(record, "dates", "A window"))
        channels = tuple(_series(entry) for entry in _list(record, "channels", "A window"))
        return cls(dates, channels, record.get("horizon", 0))

    def to_record(self) -> dict[str, Any]:
        """The record that ``from_record`` reads, ready for JSON."""
        record = {"dates": [when.isoformat() for when in self.dates], "channels": [_entry(s) for s in self.channels]}
        return {**record, "horizon": self.horizon} if self.horizon else record


def _list(record: Mapping[str, Any], key: str, owner: str) -> Sequence[Any]:
    entries = record.get(key)
    if isinstance(entries, np.ndarray):
        entries = entries.tolist()
    if not isinstance(entries, list | tuple):
        raise UserError(f"{owner} needs a list under {key!r}.")
    return entries


def _date(entry: Any) -> date:
    if isinstance(entry, date):
        return date(entry.year, entry.month, entry.day)
    try:
        return date.fromisoformat(entry)
    except (TypeError, ValueError):
        raise UserError(f"{entry!r:.40} is not a date such as '2021-03-01'.") from None


def _series(entry: Any) -> Series:
    name = entry.get("name") if isinstance(entry, Mapping) else None
    if not isinstance(name, str) or not name.strip():
        raise UserError("Each channel is an object with a 'name' and 'values'.")
    known = CHANNELS.get(name, Channel(name))
    label, unit = entry.get("label") or known.long_name, entry.get("unit")
    unit = known.units if unit is None else unit
    if not (isinstance(label, str) and isinstance(unit, str)):
        raise UserError(f"The label and unit of channel {name!r} must be text.")
    values = [_value(value, name) for value in _list(entry, "values", f"Channel {name!r}")]
    return Series(name, label, unit, values, _scale(entry.get("scale"), name), _slots(entry, name))


def _slots(entry: Mapping[str, Any], name: str) -> list[list[float]] | None:
    if entry.get("slots") is None:
        return None
    days = _list(entry, "slots", f"Channel {name!r}")
    if not all(isinstance(day, list | tuple) and len(day) == len(days[0]) for day in days):
        raise UserError(f"The slots of channel {name!r} need one list a day, all of one length.")
    return [[_value(value, name) for value in day] for day in days]


def _value(value: Any, name: str) -> float:
    if value is None:
        return math.nan
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) > _LARGEST:
        raise UserError(f"Channel {name!r} holds {value!r:.40}; give a finite number, or null for a missing day.")
    return float(value)


def _scale(entry: Any, name: str) -> Scale | None:
    try:
        return None if entry is None else Scale.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
        raise UserError(f"The scale of channel {name!r} is not valid: {cause}.") from None


def _entry(series: Series) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": series.name, "label": series.label, "unit": series.unit}
    entry["values"] = _plain(series.values)
    if series.scale is not None:
        entry["scale"] = series.scale.model_dump(exclude_defaults=True)
    if series.slots is not None:
        entry["slots"] = [_plain(day) for day in series.slots]
    return entry


def _plain(values: NDArray[np.float64]) -> list[float | None]:
    return [None if math.isnan(value) else int(value) if value.is_integer() else value for value in values.tolist()]
