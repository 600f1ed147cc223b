"""Cutting cases out of a cube. This is the one place that decides what was known when."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from balmslab.cases.case import Case, History
from balmslab.cases.setting import Setting, channel_set
from balmslab.data.cube import Cube
from balmslab.errors import UserError

_DAY = np.timedelta64(1, "D")
Features = Callable[[Case], NDArray[np.float64]]


class Cases:
    """The cases of ``table`` (see ``protocols.select``) under one setting.

    A case is cut when it is asked for, by position or by id, so memory grows with the cube and not with the cases.
    """

    def __init__(
        self,
        cube: Cube,
        table: pd.DataFrame,
        target: str,
        setting: Setting,
        channel_sets: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._items = list(map(cube.item, setting.items))
        if target in self._items:
            raise UserError(f"The track {setting.inputs} would show {target}, which is the target.")
        self.dataset, self.table, self.target, self.setting = cube.dataset, table, target, setting
        self.scales = {item: cube.scale(item) for item in (target, *self._items)}
        names = channel_set(cube, setting.channels, channel_sets or {})
        daily, intraday, reports = cube.daily, cube.intraday or xr.Dataset(), cube.reports
        self._channels = {name: cube.channels[name] for name in names}
        self._daily = {name: daily[name].to_numpy().astype(float, copy=False) for name in names if name in daily}
        self._slots = {name: intraday[name].to_numpy() for name in names if name in intraday}
        self._days = daily["date"].to_numpy()
        self._known_at = {
            name: np.where(np.isnat(times := daily[clock].to_numpy()), self._days + _DAY, times)
            for name in self._daily
            if (clock := daily[name].attrs.get("known_at"))
        }
        self._people = {person: row for row, person in enumerate(daily.indexes["participant"])}
        self._profiles, self.simulated = _profiles(cube), cube.simulated
        self._reports = {name: reports[name].to_numpy() for name in ("participant", "date", "time", *self.scales)}
        self._answered = self._answered_reports()
        self._ids, self._report_of = table["case"].to_numpy(), table["report"].to_numpy()
        self._rows = pd.Index(self._ids, dtype=object)
        self._features: dict[Features, NDArray[np.float64]] = {}

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, which: int | str) -> Case:
        row = self._rows.get_loc(which) if isinstance(which, str) else which
        report = self._report_of[row]
        person, date, time = (self._reports[name][report] for name in ("participant", "date", "time"))
        today = int((date - self._days[0]) // _DAY)
        if self.setting.cutoff == "end_of_day":
            cutoff = date + _DAY
        else:  # a report filed after midnight for the day before sees that whole day, and no more
            cutoff = date if np.isnat(time) else min(time, date + _DAY)
        return Case(
            id=self._ids[row],
            simulated=self.simulated,
            participant=str(person),
            date=pd.Timestamp(date),
            cutoff=pd.Timestamp(cutoff),
            lookback=self.setting.lookback,
            target=self.target,
            scales=dict(self.scales),
            profile=dict(self._profiles.get(person, {})),
            channels=dict(self._channels),
            daily={name: self._daily_past(name, self._people[person], today, cutoff) for name in self._daily},
            slots={name: self._slot_past(name, self._people[person], today, cutoff) for name in self._slots},
            history=self._history(person, date, time),
            items={item: float(self._reports[item][report]) for item in self._items},
        )

    def features(self, describe: Features) -> NDArray[np.float64]:
        """``describe`` of every case, one row each, computed once for all folds."""
        if describe not in self._features:
            self._features[describe] = np.array([describe(self[row]) for row in range(len(self))])
        return self._features[describe]

    def _daily_past(self, name: str, person: int, today: int, cutoff: np.datetime64) -> NDArray[np.float64]:
        past = self._daily[name][person, : today + 1].copy()
        if name in self._known_at:
            past[self._known_at[name][person, : today + 1] > cutoff] = np.nan
        elif self._days[today] + _DAY > cutoff:
            past[-1] = np.nan
        return self._padded(past)

    def _slot_past(self, name: str, person: int, today: int, cutoff: np.datetime64) -> NDArray[np.float32]:
        past = self._slots[name][person, : today + 1].astype(np.float32)
        finished = (cutoff - self._days[today]) * past.shape[1] // _DAY
        past[-1, max(finished, 0) :] = np.nan
        return self._padded(past)

    def _padded(self, past: NDArray[Any]) -> NDArray[Any]:
        short = self.setting.lookback - len(past)
        return past if short <= 0 else np.concatenate([np.full((short, *past.shape[1:]), np.nan, past.dtype), past])

    def _answered_reports(self) -> dict[str, NDArray[np.intp]]:
        """For each person, the positions of their reports that answer the target, in order of time."""
        reports = pd.DataFrame(self._reports).dropna(subset=self.target).sort_values(["date", "time"], kind="stable")
        return {str(person): own.index.to_numpy() for person, own in reports.groupby("participant")}

    def _history(self, person: str, date: np.datetime64, time: np.datetime64) -> History:
        own = self._answered[person] if self.setting.history else np.array([], dtype=int)
        dates, times = self._reports["date"][own], self._reports["time"][own]
        # Comparing with NaT is false: with no time of day, only reports of earlier days count as earlier.
        earlier = own[((dates < date) & ~(times >= time)) | ((dates == date) & (times < time))]
        return History(
            dates=self._reports["date"][earlier],
            labels=self._reports[self.target][earlier].astype(float),
            items={item: self._reports[item][earlier].astype(float) for item in self._items},
        )


def _profiles(cube: Cube) -> dict[str, dict[str, str | float]]:
    traits = cube.participants.to_dataframe().to_dict("index") if cube.participants.data_vars else {}
    return {
        str(person): {str(name): value for name, value in own.items() if pd.notna(value) and value != ""}
        for person, own in traits.items()
    }
