"""A cube's sensors, and which of their values were known at a cutoff."""

import copy
from collections.abc import Collection
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from balmslab.cases.arrays import DAY, PAST_DAYS, SLOT_DAYS, Array, SensorArrays, slots_ended
from balmslab.data.cube import Cube

Moments = NDArray[np.datetime64]


class Sensors:
    """People are given by their position in the cube, and days by theirs in its calendar, which may be negative."""

    def __init__(self, cube: Cube, names: Collection[str]) -> None:
        daily, intraday = cube.daily, cube.intraday or xr.Dataset()
        self.days: Moments = daily["date"].to_numpy()
        self.daily = {name: daily.variables[name].values.astype(float, copy=False) for name in names if name in daily}
        self.slots = {name: intraday.variables[name].values for name in names if name in intraday}
        self._clocks = {name: daily.variables[name].attrs.get("known_at", "") for name in self.daily}
        ends = np.broadcast_to(self.days + DAY, (daily.sizes["participant"], len(self.days)))
        self._known_at = {"": ends} | {
            clock: np.where(np.isnat(times := daily[clock].to_numpy()), ends, times)
            for clock in set(self._clocks.values()) - {""}
        }

    def daily_past(self, person: int, last: int, cutoff: np.datetime64, lookback: int) -> dict[str, Array]:
        """Each channel from the start of the study to the day ``last``, and at least ``lookback`` days long."""
        days = slice(max(last + 1, 0))
        known = {clock: times[person, days] <= cutoff for clock, times in self._known_at.items()}
        past = {n: np.where(known[self._clocks[n]], own[person, days], np.nan) for n, own in self.daily.items()}
        return {name: _at_least(lookback, values) for name, values in past.items()}

    def slot_past(self, person: int, last: int, cutoff: np.datetime64, lookback: int) -> dict[str, NDArray[np.float32]]:
        """As ``daily_past``, in days by slots. A slot is known once it has ended."""
        found = {}
        for name, own in self.slots.items():
            past = own[person, : max(last + 1, 0)].astype(np.float32)
            past.reshape(-1)[max(self._slots_known(last, cutoff), 0) :] = np.nan
            found[name] = _at_least(lookback, past)
        return found

    def arrays(self, person: int, last: NDArray[np.intp], cutoffs: Moments, lookback: int) -> SensorArrays:
        """The same for several of one person's cutoffs."""
        days = last[:, None] - np.arange(np.clip(last.max() + 1, 0, max(PAST_DAYS, lookback)))
        daily = np.full((len(last), len(self.daily), days.shape[1]), np.nan)
        known = {c: (days >= 0) & (t[person, days.clip(0)] <= cutoffs[:, None]) for c, t in self._known_at.items()}
        for place, (name, own) in enumerate(self.daily.items()):
            np.copyto(daily[:, place], own[person, days.clip(0)], where=known[self._clocks[name]])
        size, ended = self._slots_a_day, self._slots_known(last, cutoffs)
        positions = ended[:, None] - 1 - np.arange(SLOT_DAYS * size)
        slots = np.full((len(last), len(self.slots), positions.shape[1]), np.nan)
        for place, own in enumerate(self.slots.values()):
            values = own[person].astype(np.float32).ravel()
            np.copyto(slots[:, place], values[positions.clip(0)], where=positions >= 0)
        return SensorArrays(daily, slots, size, ended - last * size, lookback)

    def blank(self) -> "Sensors":
        """The same channels, with every value missing."""
        blank = copy.copy(self)
        blank.daily, blank.slots = (
            {name: np.broadcast_to(np.nan, own.shape) for name, own in kind.items()}
            for kind in (self.daily, self.slots)
        )
        return blank

    def keep_shared(self, other: "Sensors") -> None:
        """Drop from both what one lacks. Slots of different lengths are not shared."""
        daily = [name for name in self.daily if name in other.daily]
        slots = [name for name in self.slots if name in other.slots and self._slots_a_day == other._slots_a_day]
        for each in (self, other):
            each.daily, each.slots = {n: each.daily[n] for n in daily}, {n: each.slots[n] for n in slots}

    @property
    def _slots_a_day(self) -> int:
        return next((own.shape[2] for own in self.slots.values()), 1)

    def _slots_known(self, last: Any, cutoff: Any) -> Any:
        """Counted from the start of the study."""
        return last * self._slots_a_day + slots_ended(cutoff - (self.days[0] + last * DAY), self._slots_a_day)


def _at_least(days: int, past: NDArray[Any]) -> NDArray[Any]:
    short = days - len(past)
    return past if short <= 0 else np.concatenate([np.full((short, *past.shape[1:]), np.nan, past.dtype), past])
